"""Have a model draft one planning node."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from canonlog.compiler import Diagnostic, Empty, Layer, State
from canonlog.engine.book import layout
from canonlog.engine.book.plan import Arc, Cast, Chapter, Metadata, Part, Plan
from canonlog.engine.book.planning import answers
from canonlog.engine.book.planning.asking import Answer, Asker
from canonlog.engine.book.planning.compiling import compile_plan
from canonlog.engine.book.planning.prompts import CHANGES_OF_A_BEAT, PlanPrompt, PlanPrompts
from canonlog.engine.book.planning.rereading import reread
from canonlog.engine.book.planning.slots import Slot
from canonlog.engine.book.records import PlanDraft
from canonlog.engine.book.state import BookState

_KEY_CHANGES_OF_AN_ARC, _KEY_CHANGES_OF_A_CHAPTER = 3, 4


@dataclass
class Planner:
    """For the first of `slots`."""

    book: BookState
    slots: Sequence[Slot]
    asker: Asker

    def draft(self, earlier: PlanDraft | None = None) -> PlanDraft:
        """Raises Invalid if no reply could be used at all."""
        entry = self.slots[0].entry
        if (
            isinstance(entry, Arc)
            and len(layout.chapter_budgets(self.book.brief, entry.words or 0)) == 1
        ):
            return PlanDraft(_as_one_chapter(entry), self.asker.by)
        question, read = self._question(earlier.part if earlier else None)

        def judged(answer: Answer) -> tuple[PlanDraft, Sequence[Diagnostic]]:
            part = read(answer)
            faults = compile_plan(self.book, self.slots, part, self.asker.by).faults
            return PlanDraft(part, self.asker.by, faults), faults

        return self.asker.ask(question, judged, earlier.faults if earlier else ())

    def _question(self, earlier: Part | None) -> tuple[PlanPrompt, Callable[[Answer], Part]]:
        entry, questions = self.slots[0].entry, PlanPrompts(self.book, self.slots)
        if isinstance(entry, Chapter):
            return self._outline(questions, entry, earlier)
        if isinstance(entry, Arc):
            return self._arc(questions, entry, earlier if isinstance(earlier, Arc) else None)
        return self._root(questions)

    def _root(self, questions: PlanPrompts) -> tuple[PlanPrompt, Callable[[Answer], Plan]]:
        """Entities are named in a call of their own, so that the next can offer them as enums."""
        brief, conventions = self.book.brief, self.book.conventions

        def read_bible(answer: Answer) -> tuple[tuple[Metadata, Cast], Sequence[Diagnostic]]:
            cast = answers.cast_in(answer, conventions, self._state({}))
            return (answers.metadata_in(answer, brief, cast), cast), ()

        if self.book.sequel:
            brief, metadata, cast = self.book.sequel, self.book.metadata, self._newcomers(questions)
        else:
            metadata, cast = self.asker.ask(questions.bible(), read_bible)
        budgets = layout.arc_budgets(brief)
        changes = _KEY_CHANGES_OF_AN_ARC if len(budgets) > 1 else 0
        return questions.parts(metadata, cast, len(budgets), changes), lambda answer: Plan(
            metadata=metadata,
            global_entities=answers.started(answer, cast, conventions, self._state(cast)),
            macro_arc=answers.arcs_in(answer, budgets, conventions),
        )

    def _arc(
        self, questions: PlanPrompts, arc: Arc, earlier: Arc | None
    ) -> tuple[PlanPrompt, Callable[[Answer], Arc]]:
        brief, conventions = self.book.brief, self.book.conventions
        budgets = layout.chapter_budgets(brief, arc.words or 0)
        state, cast = self._state({}), {}
        if earlier:
            cast = {i: new for i, new in earlier.entities.items() if state.entity(i) is None}
        else:
            cast = self._newcomers(questions)
        beats = layout.beat_count(brief, budgets[0])
        changes = self._room(min(_KEY_CHANGES_OF_A_CHAPTER, beats + 1), len(budgets))
        question = questions.parts(self.book.metadata, cast, len(budgets), changes)
        return question, lambda answer: arc.but(
            entities=answers.started(answer, cast, conventions, self._state(cast)),
            chapters=answers.chapters_in(answer, budgets, conventions),
        )

    def _outline(
        self, questions: PlanPrompts, chapter: Chapter, earlier: Part | None
    ) -> tuple[PlanPrompt, Callable[[Answer], Chapter]]:
        words, conventions = chapter.words or 0, self.book.conventions
        count = layout.beat_count(self.book.brief, words)
        # The author's text keeps its place.
        is_fixed = any(layout.is_within(p, self.slots[0].path) for p in self.book.own_texts)
        if is_fixed and isinstance(earlier, Chapter):
            count = len(earlier.beats)
        question = questions.outline(count, self._room(CHANGES_OF_A_BEAT, count))

        def read(answer: Answer) -> Chapter:
            beats = answers.beats_in(answer, count, words, conventions, is_fixed=is_fixed)
            return chapter.but(beats=reread(conventions, self.slots[0], beats, self.asker.model))

        return question, read

    def _newcomers(self, questions: PlanPrompts) -> Cast:
        conventions, state = self.book.conventions, self._state({})
        return self.asker.ask(
            questions.minor_cast(), lambda answer: (answers.cast_in(answer, conventions, state), ())
        )

    def _room(self, usual: int, parts: int) -> int:
        """Enough changes for each part that together they can reach the key changes."""
        return max(usual, math.ceil(len(self.slots[0].goals) / parts) + 1)

    def _state(self, cast: Cast) -> State:
        return Layer(
            Empty(), self.book.conventions.domain.index, {**self.slots[0].entities, **cast}
        )


def _as_one_chapter(arc: Arc) -> Arc:
    """A model could only say again what the root has said."""
    chapter = Chapter(title=arc.title, purpose=arc.summary, words=arc.words)
    return arc.but(chapters=[chapter.but(key_changes=arc.key_changes)])
