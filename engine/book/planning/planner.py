"""Have a model draft one planning node, and send its faults back a bounded number of times."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from canonlog.compiler.diagnostics import Diagnostic, Invalid
from canonlog.compiler.state import Empty, Layer, State
from canonlog.engine.book import layout
from canonlog.engine.book.book import Book
from canonlog.engine.book.plan import Arc, Cast, Chapter, Metadata, Part, Plan
from canonlog.engine.book.planning import answers
from canonlog.engine.book.planning.fitting import fit
from canonlog.engine.book.planning.prompts import Question, Questions
from canonlog.engine.book.planning.slots import Slot
from canonlog.engine.book.records import Draft
from canonlog.engine.model.model import Model, Patience
from canonlog.engine.model.replies import json_in

T = TypeVar("T")
Answer: TypeAlias = Mapping[str, Any]

_KEY_CHANGES_OF_AN_ARC, _KEY_CHANGES_OF_A_CHAPTER, _CHANGES_OF_A_BEAT = 3, 4, 3


@dataclass
class Planner:
    """For the first of `slots`. Unless it `is_strict`, any plan will do that can be read."""

    book: Book
    slots: Sequence[Slot]
    model: Model
    attempts: int
    is_strict: bool
    on_bounce: Callable[[Sequence[Diagnostic]], None]
    _patience: Patience = field(default_factory=Patience)

    def draft(self, earlier: Draft | None = None) -> Draft:
        """The attempt with the fewest faults. Raises Invalid if no reply could be used at all."""
        question, read = self._question(earlier.part if earlier else None)
        by = f"model:{self.model.name}"

        def judged(answer: Answer) -> tuple[Draft, Sequence[Diagnostic]]:
            part = read(answer)
            faults = fit(self.book, self.slots, part, by).faults
            return Draft(part, by, faults), faults if self.is_strict else ()

        return self._ask(question, judged, earlier.faults if earlier else ())

    def _question(self, earlier: Part | None) -> tuple[Question, Callable[[Answer], Part]]:
        entry, questions = self.slots[0].entry, Questions(self.book, self.slots)
        if isinstance(entry, Chapter):
            return self._outline(questions, entry)
        if isinstance(entry, Arc):
            return self._arc(questions, entry, earlier if isinstance(earlier, Arc) else None)
        return self._root(questions)

    def _root(self, questions: Questions) -> tuple[Question, Callable[[Answer], Plan]]:
        """Entities are named in a call of their own, so that the next can offer them as enums."""
        brief, conventions = self.book.brief, self.book.conventions

        def read_bible(answer: Answer) -> tuple[tuple[Metadata, Cast], Sequence[Diagnostic]]:
            cast = answers.cast_in(answer, conventions, self._state({}))
            return (answers.metadata_in(answer, brief, cast), cast), ()

        metadata, cast = self._ask(questions.bible(), read_bible)
        budgets = layout.arc_budgets(brief)
        changes = _KEY_CHANGES_OF_AN_ARC if len(budgets) > 1 else 0
        return questions.parts(metadata, cast, len(budgets), changes), lambda answer: Plan(
            metadata=metadata,
            global_entities=answers.started(answer, cast, conventions, self._state(cast)),
            macro_arc=answers.arcs_in(answer, budgets, conventions),
        )

    def _arc(
        self, questions: Questions, arc: Arc, earlier: Arc | None
    ) -> tuple[Question, Callable[[Answer], Arc]]:
        brief, conventions = self.book.brief, self.book.conventions
        budgets = layout.chapter_budgets(brief, arc.words or 0)
        state, cast = self._state({}), {}
        if earlier:
            cast = {i: new for i, new in earlier.entities.items() if state.entity(i) is None}
        elif len(budgets) > 1:
            cast = self._ask(
                questions.minor_cast(), lambda a: (answers.cast_in(a, conventions, state), ())
            )
        beats = layout.beat_count(brief, budgets[0])
        changes = self._room(min(_KEY_CHANGES_OF_A_CHAPTER, beats + 1), len(budgets))
        question = questions.parts(self.book.metadata, cast, len(budgets), changes)
        return question, lambda answer: arc.but(
            entities=answers.started(answer, cast, conventions, self._state(cast)),
            chapters=answers.chapters_in(answer, budgets, conventions),
        )

    def _outline(
        self, questions: Questions, chapter: Chapter
    ) -> tuple[Question, Callable[[Answer], Chapter]]:
        words, conventions = chapter.words or 0, self.book.conventions
        count = layout.beat_count(self.book.brief, words)
        question = questions.outline(count, self._room(_CHANGES_OF_A_BEAT, count))
        return question, lambda a: chapter.but(beats=answers.beats_in(a, count, words, conventions))

    def _room(self, usual: int, parts: int) -> int:
        """Enough changes for each part that together they can reach the key changes."""
        return max(usual, math.ceil(len(self.slots[0].goals) / parts) + 1)

    def _ask(
        self,
        question: Question,
        read: Callable[[Answer], tuple[T, Sequence[Diagnostic]]],
        faults: Sequence[Diagnostic] = (),
    ) -> T:
        best: tuple[T, Sequence[Diagnostic]] | None = None
        for attempt in range(self.attempts):
            if attempt:
                self.on_bounce(faults)
            reply = self.model.complete(question.request(faults), self._patience)
            try:
                result, faults = read(json_in(reply, answers.KEYS))
            except Invalid as invalid:
                refusal = Diagnostic("declined", f"the model refused: {reply.refusal}")
                faults = [refusal] if reply.refusal else invalid.diagnostics
                continue
            if best is None or len(faults) < len(best[1]):
                best = result, faults
            if not faults:
                break
        if best is None:
            raise Invalid(faults)
        return best[0]

    def _state(self, cast: Cast) -> State:
        return Layer(
            Empty(), self.book.conventions.domain.index, {**self.slots[0].entities, **cast}
        )
