"""Compile a branch's history again with some edits, in memory.

It passes over a step that breaks, so that one run finds them all. Every number in what it reports
is that of an event on the branch being revised.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from canonlog.compiler import LISTED_BY_ID, Diagnostic, Effect, Timeline
from canonlog.engine.store.events import Event
from canonlog.engine.store.ledger import Ledger
from canonlog.engine.store.revision.steps import (
    Edit,
    RevisionStep,
    ViolationKey,
    event_groups,
    is_same_document,
    steps_of,
    violation_key,
)
from canonlog.engine.store.revision.trying import AppliedEvent, Blame, StepResult, try_step
from canonlog.engine.store.revision.warnings import (
    moved_outcomes,
    moved_starts,
    newly_overwritten,
    pin_names,
)
from canonlog.engine.store.writer import seed_at

_ABSENT = object()


@dataclass(frozen=True)
class StepFinding:
    """A step that breaks or has warnings, and its diagnostics.

    `because` is the earlier broken event without whose failure this one would hold.
    """

    step: RevisionStep
    diagnostics: tuple[Diagnostic, ...]
    because: int | None = None

    @property
    def seq(self) -> int:
        return self.step.seq

    def to_json(self) -> dict[str, Any]:
        return {
            "seq": self.seq,
            "because": self.because,
            "diagnostics": [found.to_json() for found in self.diagnostics],
            "domain" if self.step.is_domain else "transaction": self.step.document,
        }


class Replay:
    """A branch's history, tried with edits. Of two that replace one event, the later counts.

    `steps` are those that hold, from the first edit on.
    """

    def __init__(self, ledger: Ledger, edits: Sequence[Edit]) -> None:
        self.steps: list[RevisionStep] = []
        self.broken: list[StepFinding] = []
        self.warnings: list[StepFinding] = []
        self._branch = ledger.branch
        self._inserts = [edit for edit in edits if edit.is_insert]
        self._replacements = {edit.seq: edit for edit in edits if not edit.is_insert}
        self._is_dry = any(edit.hides_dice for edit in edits)
        self._blame: Blame | None = None
        first = min(edit.seq for edit in edits)
        self._reserved_ids = {i for event in ledger.events(first) for i in event.effect.creates}
        self._original = Timeline()
        for group in event_groups(ledger.events(1, first - 1)):
            AppliedEvent.of(group).apply_to(self._original)
        self._revised = self._original.branch()
        for group in event_groups(ledger.events(first)):
            self._take(group)

    def _take(self, group: Sequence[Event]) -> None:
        applied = AppliedEvent.of(group)
        domain = applied.new_domain or self._original.domain
        repeat, recorded = RevisionStep.repeating(group, domain), group[0].diagnostics
        if repeat.parts:  # An import's warnings are not stored.
            recorded = try_step(self._original, repeat).verdict.diagnostics
        mild = {rule.id for rule in domain.rules if rule.severity != "error"}
        admitted = frozenset(violation_key(d) for d in recorded if d.constraint not in mild)
        repeat = replace(repeat, admitted=admitted)
        for place, edit in self._edits_at(group[0]):
            for step in steps_of(edit, repeat, self._branch):
                step = self._settled(step, place, hides_dice=edit.hides_dice)
                if tried := self._attempt(step):
                    self._keep(tried, tried.verdict.diagnostics)
        if repeat.seq not in self._replacements:
            repeat = self._settled(repeat, group[0].hash, hides_dice=self._is_dry)
            self._repeat(repeat, applied.effect, set(map(violation_key, recorded)))
        applied.apply_to(self._original)

    def _edits_at(self, event: Event) -> Iterator[tuple[str, Edit]]:
        """Each with a name for its place, which no later edit will change."""
        for number, edit in enumerate(edit for edit in self._inserts if edit.seq == event.seq):
            yield f"insert {number} before {event.hash}", edit
        if event.seq in self._replacements:
            yield event.hash, self._replacements[event.seq]

    def _settled(self, step: RevisionStep, place: str, *, hides_dice: bool) -> RevisionStep:
        """With nothing left to chance, so that it is written just as it was tried."""
        seed = step.context.seed or seed_at(f"{place}.{step.position or 0}", hides_dice=hides_dice)
        context = replace(step.context, seed=seed, reserved_ids=self._reserved_ids)
        return replace(step, context=context)

    def _repeat(self, step: RevisionStep, effect: Effect, known: set[ViolationKey]) -> None:
        timelines = self._original, self._revised
        found: list[Diagnostic] = []
        if step.is_domain:
            # On what was meant, so that it does not quietly undo an earlier one that is broken.
            base = (self._blame.timeline if self._blame else self._revised).domain.document
            document = _rebased(step.document, self._original.domain.document, base)
            step = replace(step, document=document)
        else:
            moved = list(moved_starts(step, effect, *timelines))
            step, found = pin_names(step, effect, *timelines)
            found += moved
        if (anchor := self._replacements.get(step.as_of or 0)) and not anchor.documents:
            message = (
                f"it looks back to event {anchor.seq}, which was dropped, and so to the one before"
            )
            found.append(Diagnostic("flashback-moved", message, "as_of", "warning"))
        if tried := self._attempt(step):
            if step.is_domain or step.parts:
                found += newly_overwritten(effect, tried.verdict.effect)
            else:
                found += moved_outcomes(effect, tried.verdict.effect, *timelines)
            found += (d for d in tried.verdict.diagnostics if violation_key(d) not in known)
            self._keep(tried, found)

    def _attempt(self, step: RevisionStep) -> StepResult | None:
        """None if the step is broken."""
        tried = try_step(self._revised, step)
        is_broken, because = not tried.verdict.ok, None
        if is_broken and not self._blame:
            self._blame = Blame(self._revised.branch())
        if self._blame:
            hoped = try_step(self._blame.timeline, step)
            if is_broken and hoped.verdict.ok:
                because = self._blame.culprit(tried, hoped, self._revised)
            self._blame.take(hoped, is_broken=is_broken)
        if is_broken:
            self.broken.append(StepFinding(step, tuple(tried.verdict.errors), because))
        return None if is_broken else tried

    def _keep(self, tried: StepResult, found: Sequence[Diagnostic]) -> None:
        tried.event.apply_to(self._revised, tried.verdict.tallies)
        self.steps.append(tried.step)
        if found:
            self.warnings.append(StepFinding(tried.step, tuple(found)))


def _rebased(
    later: dict[str, Any], old_base: dict[str, Any], base: dict[str, Any]
) -> dict[str, Any]:
    """`base`, with the edits that led from `old_base` to `later`. Where they clash, those win."""
    if is_same_document(old_base, base):
        return later
    sides = later, old_base, base
    lists = [key for key in LISTED_BY_ID if any(key in side for side in sides)]
    merged: dict[str, Any] = _merged(*(_keyed(side, lists) for side in sides))
    return merged | {key: list(merged[key].values()) for key in lists}


def _keyed(domain: dict[str, Any], lists: list[str]) -> dict[str, Any]:
    return domain | {key: {each["id"]: each for each in domain.get(key) or ()} for key in lists}


def _merged(later: Any, old_base: Any, base: Any) -> Any:
    if _is_same(later, old_base):
        return base
    if not isinstance(later, dict) or not isinstance(base, dict):
        return later
    sides = later, old_base if isinstance(old_base, dict) else {}, base
    merged = {key: _merged(*(side.get(key, _ABSENT) for side in sides)) for key in later | base}
    return {key: value for key, value in merged.items() if value is not _ABSENT}


def _is_same(a: Any, b: Any) -> bool:
    return a is b if a is _ABSENT or b is _ABSENT else is_same_document(a, b)
