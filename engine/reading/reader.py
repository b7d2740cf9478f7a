"""Text and state in; changes out, each with the sentence that shows it."""

from collections.abc import Sequence

from canonlog.compiler import Entity
from canonlog.engine.llm import Model, Reply, Request, RetryBudget
from canonlog.engine.reading.asking.asker import Asker
from canonlog.engine.reading.asking.singly import Singly
from canonlog.engine.reading.asking.together import Together
from canonlog.engine.reading.inquiry import Inquiry
from canonlog.engine.reading.passages import Passage, passages
from canonlog.engine.reading.questions import Move, Question
from canonlog.engine.reading.reading import Reading, Redefinition, Seen, Sighting
from canonlog.engine.reading.stage import Stage
from canonlog.engine.reading.weighing import Finding


class Reader:
    """Its methods raise Invalid for a reply that cannot be used, and ModelError for none."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.calls = 0
        self.is_small = model.capabilities.is_small
        self.asker: Asker = Singly(self.call) if self.is_small else Together(self.call)

    def call(self, request: Request) -> Reply:
        self.calls += 1
        return self._model.complete(request, RetryBudget())

    def read(
        self, text: str, stage: Stage, *, before: str = "", expected: Sequence[Move] = ()
    ) -> Reading:
        """`expected` moves are asked about even where nothing in the text would raise them."""
        entities, reading, awaited = dict(stage.entities), Reading(), list(expected)
        for passage in passages(text, before, stage, self.asker.portion):
            inquiry = Inquiry(self.asker, self.call, passage, Stage(stage.domain, entities))
            findings, redefined = inquiry.run(awaited)
            for finding in findings:
                if sighting := _taken(finding, passage, text, entities):
                    reading.sightings.append(sighting)
                    met = next(filter(finding.move.is_like, awaited), None)
                    if met and finding.seen is not Seen.PERHAPS:
                        awaited.remove(met)
            for entity_id, sentence in redefined:
                span, meaning = passage.sentences[sentence].span, entities[entity_id]["definition"]
                reading.redefinitions.append(
                    Redefinition(entity_id, meaning, span, text[slice(*span)])
                )
        return reading

    def is_so(self, question: str, text: str, stage: Stage, bar: float = 0.5) -> bool:
        """Whether any passage of the text gives a yes these odds."""
        for passage in passages(text, "", stage, self.asker.portion):
            asked = Question(question, passage.bearing_on()[-1:], bar)
            if (answer := self.asker.answers(passage, [asked]).get(asked)) and answer.is_sure:
                return True
        return False


def _taken(
    finding: Finding, passage: Passage, text: str, entities: dict[str, Entity]
) -> Sighting | None:
    """Moves `entities` on, unless the finding is unsure. None if it would change nothing."""
    move, span = finding.move, passage.sentences[finding.sentence].span
    entity, field = entities[move.object], move.wording.field
    old = entity.get(field.name)
    if not move.is_open:
        new = move.applied_to(old)
        if field.same(old, new):
            return None
        if finding.seen is not Seen.PERHAPS:
            entities[move.object] = {**entity, field.name: new}
    return Sighting(move, finding.seen, old, span, text[slice(*span)])
