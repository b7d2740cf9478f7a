"""One step of an instruction, and who in it could fill each of a verb's parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from canonlog.compiler import Field, fold, names_of, type_of
from canonlog.engine.play.steps.cast import Cast, Mention
from canonlog.engine.play.steps.verbs import Verb
from canonlog.engine.text import (
    DETERMINERS,
    HEDGES,
    NEGATIONS,
    NUMBER_WORDS,
    PHRASAL_HEDGES,
    POLITE_HEDGES,
    REQUEST_OPENERS,
    SUCCESS_VERBS,
    is_form_of,
    words,
)


@dataclass(frozen=True)
class Step:
    text: str
    cast: Cast
    # Whom the steps before it spoke of, in order.
    earlier: Sequence[str] = ()

    @cached_property
    def mentions(self) -> list[Mention]:
        return self.cast.mentions(self.text, self.earlier)

    @cached_property
    def strangers(self) -> list[str]:
        return self.cast.strangers(self.text)

    @cached_property
    def plain_words(self) -> list[str]:
        """Its words, less the names."""
        named = {n for mention in self.mentions for n in range(mention.start, mention.end)}
        return [word for n, word in enumerate(words(self.text)) if n not in named]

    @cached_property
    def opening(self) -> list[str]:
        """The words before its object, among which is its verb. One after an article is a noun."""
        said = words(self.text)
        end = min((m.start for m in self.mentions[1:] if m.start > 2), default=len(said))
        head = list(takewhile(lambda word: word != "that", said[:end]))
        return [w for n, w in enumerate(head) if not (n and head[n - 1] in DETERMINERS)]

    def is_hedged_by(self, word: str) -> bool:
        """Whether the word says that what follows it is not done."""
        said = self.opening
        if word not in said:
            return False
        after = said[said.index(word) + 1 :]
        hedges = HEDGES - POLITE_HEDGES if self._is_request else HEDGES
        phrasal = {verb for verb, particle in PHRASAL_HEDGES if particle in after[:1]}
        return any(is_form_of(word, hedge) for hedge in hedges | phrasal | NEGATIONS)

    def is_infinitive(self, word: str) -> bool:
        """As "go" is in "orders Ben to go", which does not say that he does."""
        said = words(self.text)
        before = said[: said.index(word)]
        if self._is_request or before[-1:] != ["to"]:
            return False
        return not any(is_form_of(w, verb) for w in before for verb in SUCCESS_VERBS)

    @property
    def _is_request(self) -> bool:
        """Whether it is put to the engine, so that "I want to" and "can you" mean "do"."""
        return not self.cast.viewer and not REQUEST_OPENERS.isdisjoint(words(self.text)[:2])

    @property
    def has_a_number(self) -> bool:
        return any(word[0].isdigit() or word in NUMBER_WORDS for word in self.plain_words)

    def says(self, phrase: str) -> bool:
        return f" {' '.join(words(phrase))} " in f" {' '.join(words(self.text))} "

    def named_for(self, param: Field) -> list[Mention]:
        """The mentions of a parameter's type, or else what is picked out in a roundabout way."""
        if named := [m for m in self.mentions if not param.targets or m.type in param.targets]:
            return named
        options = self.cast.of_type(param.targets)
        end = len(words(self.text))
        # "The Northgate deal", and "we lost Northgate" where deals have no names of their own.
        others = {i for mention in self.mentions for i in mention.ids}
        linked = [
            i
            for i in options
            if not others.isdisjoint(self.cast.targets(i))
            and (fold(type_of(i)) in self.plain_words or not names_of(self.cast.entities[i]))
        ]
        label = " or ".join(param.targets)
        return [Mention(self.cast.likeliest(linked, others), label, end, end)] if linked else []

    def implied_for(self, param: Field, verb: Verb, given: Sequence[str]) -> list[str]:
        """Who does it, where the step does not say: "drop the key" is said to its holder."""
        if param is not verb.references[0]:
            return []
        options = self.cast.of_type(param.targets)
        if verb.edits and len(options) == 1:
            return options
        if words(self.text)[:1] in (["after"], ["having"]):  # Its subject is yet to come.
            return [i for i in self.cast.named if i in options and i not in given][:1]
        known = (i for i in given if i in self.cast.entities)
        targets = dict.fromkeys(target for i in known for target in self.cast.targets(i))
        implied = [i for i in targets if i in options and i not in given]
        viewer = [i for i in options if i == self.cast.viewer and given and i not in given]
        return viewer or implied

    def misfits(self, verb: Verb) -> int | None:
        """Counts the parameters that are filled badly or not at all, and the types left over.

        None if the verb is about entities, and the step names none that it could take.
        """
        taken, missing = list[Mention](), list[Field]()
        for param in verb.references:
            if free := [m for m in self.named_for(param) if m not in taken]:
                taken.append(free[0])
            elif is_required(param):
                missing.append(param)
        given = [mention.ids[0] for mention in taken]
        if missing and self.implied_for(doer := verb.references[0], verb, given):
            # Whoever is named then takes the doer's rival part.
            missing = [param for param in missing if param.targets != doer.targets]
        if missing and not taken:
            return None
        used = {type_of(i) for entity in given for i in (entity, *self._stood_for(entity))}
        # A verb may leave out who does it, as "destroy the key" does.
        objects = [m for m in self.mentions if not (taken and m.start <= 1)]
        spare = [m for m in objects if m.type not in used and not (m.is_loose or m.is_source)]
        # To leave out where something goes is the worse misfit.
        unexplained = len({m.type for m in spare}) + any(m.is_goal for m in spare)
        strained = any(m.is_source and not m.is_goal for m in taken[1:])
        return max(len(missing) - len(self.strangers[:1]), 0) + unexplained + strained

    def _stood_for(self, entity_id: str) -> list[str]:
        """Those through which an entity was picked out, if it was not named."""
        is_named = any(entity_id in mention.ids for mention in self.mentions)
        return [] if is_named else self.cast.targets(entity_id)


def is_required(param: Field) -> bool:
    return not param.nullable and param.default is None
