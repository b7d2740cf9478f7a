"""Have a model draft one planning node: the Bible, an arc, or a chapter's outline."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from canonlog.compiler import Diagnostic, StateChange, type_of
from canonlog.engine.book import layout
from canonlog.engine.book.changes import named_ids, without_claims
from canonlog.engine.book.conventions import Conventions
from canonlog.engine.book.plan import (
    MAX_CHANGES,
    Arc,
    Beat,
    Cast,
    Chapter,
    Metadata,
    Part,
    Plan,
    Step,
    children,
)
from canonlog.engine.book.planning import answers
from canonlog.engine.book.planning.answers import Answer, AnswerParser
from canonlog.engine.book.planning.caps import PlanCaps
from canonlog.engine.book.planning.compiling import compile_plan
from canonlog.engine.book.planning.prompts import PlanPrompt, PlanPrompts
from canonlog.engine.book.planning.rehearsal import Rehearsal
from canonlog.engine.book.planning.slots import Slot
from canonlog.engine.book.readers import changes_told
from canonlog.engine.book.records import PlanDraft
from canonlog.engine.book.state import BookState
from canonlog.engine.llm import (
    Ask,
    Checked,
    Model,
    ModelAttempt,
    RetryBudget,
    ask_and_check,
    json_in,
)

T = TypeVar("T")


@dataclass
class PlanAsker:
    """Puts one node's prompts to a model. Unless it `is_strict`, any readable answer will do."""

    model: Model
    attempts: int
    is_strict: bool
    on_bounce: Callable[[Sequence[Diagnostic]], None]
    _retries: RetryBudget = field(default_factory=RetryBudget)

    @property
    def by(self) -> str:
        return f"model:{self.model.name}"

    @property
    def caps(self) -> PlanCaps:
        return PlanCaps.of(self.model)

    def ask(
        self,
        question: PlanPrompt,
        read: Callable[[Answer], Checked[T]],
        faults: Sequence[Diagnostic] = (),
    ) -> T:
        """Return the answer with the fewest faults. Raises Invalid if no reply could be used.

        `faults` are those of an earlier draft, which the first attempt is told of.
        """

        def propose(ask: Ask, last: ModelAttempt[T]) -> Checked[T]:
            return read(json_in(ask(question.request(last.faults or faults)), answers.KEYS))

        return ask_and_check(
            self.model,
            propose,
            self.attempts,
            should_retry=lambda attempt: self.is_strict or attempt.result is None,
            on_retry=lambda attempt: self.on_bounce(attempt.faults),
            retries=self._retries,
        )


@dataclass
class Planner:
    """Drafts the plan of the first of `slots`, or mends an `earlier` draft of it."""

    book: BookState
    slots: Sequence[Slot]
    asker: PlanAsker
    earlier: PlanDraft | None

    def __post_init__(self) -> None:
        self._slot = self.slots[0]
        self._parser = AnswerParser(self.book.conventions, self._slot, self.asker.caps)
        self._prompts = PlanPrompts(self.book, self.slots, self.asker.caps)

    def draft(self) -> PlanDraft:
        """Ask the model for the plan. Raises Invalid if no reply could be used."""
        if (entry := self._slot.entry) is None:
            return self._root()
        return self._arc(entry) if isinstance(entry, Arc) else self._outline(entry)

    def _ask(self, question: PlanPrompt, read: Callable[[Answer], Part]) -> PlanDraft:
        def compiled(answer: Answer) -> Checked[PlanDraft]:
            part = read(answer)
            _, faults = compile_plan(self.book, self.slots, part, self.asker.by)
            return PlanDraft(part, self.asker.by, faults), faults

        return self.asker.ask(question, compiled, self.earlier.faults if self.earlier else ())

    def _root(self) -> PlanDraft:
        """Entities are named in a call of their own, so that the next can offer them as enums."""
        brief = self.book.sequel or self.book.brief

        def read_bible(answer: Answer) -> Checked[tuple[Metadata, Cast]]:
            cast = self._parser.cast(answer)
            return (answers.parse_metadata(answer, brief, cast), cast), ()

        def read(answer: Answer) -> Plan:
            started = self._parser.starting_values(answer, cast)
            arcs = self._parser.parts(answer, Arc, budgets)
            return Plan(metadata=metadata, global_entities=started, macro_arc=arcs)

        if self.book.sequel:
            metadata, cast = self.book.metadata, self._minor_cast()
        else:
            metadata, cast = self.asker.ask(self._prompts.bible(), read_bible)
        budgets = layout.arc_budgets(brief)
        changes = self.asker.caps.steps_of_an_arc if len(budgets) > 1 else 0
        return self._ask(self._prompts.parts(metadata, cast, len(budgets), changes), read)

    def _arc(self, arc: Arc) -> PlanDraft:
        budgets = layout.chapter_budgets(self.book.brief, arc.words or 0)
        if len(budgets) == 1:  # A model could only say again what the root has said.
            only = Chapter(title=arc.title, purpose=arc.summary, words=arc.words)
            only = only.but(key_changes=arc.key_changes)
            return PlanDraft(arc.but(chapters=[only]), self.asker.by)
        if self.earlier and isinstance(was := self.earlier.part, Arc):
            cast = {i: new for i, new in was.entities.items() if self._slot.entities.get(i) is None}
        else:
            cast = self._minor_cast()

        def read(answer: Answer) -> Arc:
            started = self._parser.starting_values(answer, cast)
            chapters = self._parser.parts(answer, Chapter, budgets)
            return arc.but(entities=started, chapters=chapters)

        beats = layout.beat_count(self.book.brief, budgets[0])
        caps = self.asker.caps
        changes = self._room(
            min(caps.steps_of_a_chapter, beats * caps.steps_of_a_beat // 3 + 1), len(budgets)
        )
        return self._ask(self._prompts.parts(self.book.metadata, cast, len(budgets), changes), read)

    def _outline(self, chapter: Chapter) -> PlanDraft:
        words, conventions = chapter.words or 0, self.book.conventions
        count = layout.beat_count(self.book.brief, words)
        # The author's text keeps its place.
        is_fixed = any(layout.is_within(p, self._slot.path) for p in self.book.own_texts)
        if is_fixed and self.earlier:
            count = len(children(self.earlier.part))

        def read(answer: Answer) -> Chapter:
            beats = self._parser.beats(answer, count, words, is_fixed=is_fixed)
            return chapter.but(beats=reread(conventions, self._slot, beats, self.asker.model))

        changes = self._room(self.asker.caps.steps_of_a_beat, count)
        return self._ask(self._prompts.outline(count, changes), read)

    def _minor_cast(self) -> Cast:
        return self.asker.ask(self._prompts.minor_cast(), lambda a: (self._parser.cast(a), ()))

    def _room(self, usual: int, parts: int) -> int:
        """Enough changes for each part that together they can reach the key changes."""
        return max(usual, math.ceil(len(self._slot.goals) / parts) + 1)


def reread(conventions: Conventions, slot: Slot, beats: Sequence[Beat], model: Model) -> list[Beat]:
    """Read the changes of a small model's beats from their instructions.

    Such a model writes "Nell gives Marlow the key", and lists a change to what he knows. A listed
    step is kept only if the reading has not settled its field, and it makes a key change or is
    about those whom the instruction speaks of.
    """
    if not model.capabilities.is_small:
        return list(beats)
    rehearsal, done = Rehearsal(conventions, [slot], f"model:{model.name}"), []
    for beat in beats:
        entities = rehearsal.state.entities
        cast = {i: e for i, e in entities.items() if e is not None and conventions.is_cast(i)}
        told, spoken_of = changes_told(model, conventions.domain, cast, beat.instruction)
        read = [change for change in told if _is_changeable(conventions, change)]
        listed: list[Step] = [*map(rehearsal.identified, beat.actions), *beat.state_changes]
        kept = (
            step
            for step in without_claims(listed)
            if not any(_touches(conventions, step, change) for change in read)
            if spoken_of >= set(named_ids([step]))
            or any(_makes(conventions, step, goal) for goal in slot.goals)
        )
        done.append(beat.with_steps([*read, *kept][:MAX_CHANGES]))
        rehearsal.perform(done[-1].steps, ())
    return done


def _touches(conventions: Conventions, step: Step, change: StateChange) -> bool:
    """Whether the step may write where the change does."""
    if isinstance(step, StateChange):
        return (step.object, step.field) == (change.object, change.field)
    action = conventions.domain.actions.get(step.name)
    is_its_field = action is not None and (type_of(change.object), change.field) in action.writes
    return is_its_field and change.object in named_ids([step])


def _makes(conventions: Conventions, step: Step, goal: StateChange) -> bool:
    if isinstance(step, StateChange):
        return [step] == without_claims([goal])
    return _touches(conventions, step, goal) and set(named_ids([step])) >= set(named_ids([goal]))


def _is_changeable(conventions: Conventions, change: StateChange) -> bool:
    fields = conventions.changeable_fields(type_of(change.object))
    return any(field.name == change.field for field in fields)
