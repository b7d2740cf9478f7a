"""Compile a branch's history again with some edits, in memory, and write out the result.

`replay` only reads. It passes over a step that breaks, so that one run finds them all. Every
number in what it reports is that of an event on the branch being revised.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from canonlog.compiler import Diagnostic, Effect, bind_domain
from canonlog.engine.errors import StoreError
from canonlog.engine.store.events import DOMAIN_KINDS, Event
from canonlog.engine.store.ledger import Ledger
from canonlog.engine.store.revision import shifts
from canonlog.engine.store.revision.blame import AsIf
from canonlog.engine.store.revision.imports import acts, whole_effect, write_parts
from canonlog.engine.store.revision.merging import rebased
from canonlog.engine.store.revision.outcomes import Result, moved_outcomes
from canonlog.engine.store.revision.references import pinned
from canonlog.engine.store.revision.steps import Breach, Edit, Step, breach, steps_of
from canonlog.engine.store.revision.timeline import Happening, Timeline, Trial
from canonlog.engine.store.states import domain_of
from canonlog.engine.store.writer import Writer, seed_at


@dataclass(frozen=True)
class StepFinding:
    """`because` is the earlier broken event without whose failure this one would hold."""

    step: Step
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


@dataclass
class Replay:
    """`steps` are those that hold, from the first edit on."""

    steps: list[Step] = field(default_factory=list)
    broken: list[StepFinding] = field(default_factory=list)
    warnings: list[StepFinding] = field(default_factory=list)


def replay(ledger: Ledger, edits: Sequence[Edit]) -> Replay:
    """Of two edits that replace one event, the later counts."""
    first = min(edit.seq for edit in edits)
    original = Timeline()
    for act in acts(ledger.events(1, first - 1)):
        original.take(_happening(act))
    reserved = {entity_id for event in ledger.events(first) for entity_id in event.effect.creates}
    rehearsal = _Rehearsal(ledger.branch, edits, original, reserved)
    for act in acts(ledger.events(first)):
        rehearsal.take(act)
    return rehearsal.result


def recorded_steps(ledger: Ledger, last: int) -> Iterator[Step]:
    """The steps that make a branch's first events again, just as they are."""
    domain = bind_domain({})
    for act in acts(ledger.events(1, last)):
        domain = _happening(act).new_domain or domain
        yield replace(Step.repeating(act, domain), allow_violations=True)


def write_steps(writer: Writer, steps: Iterable[Step]) -> None:
    """Append steps that hold, renumbering their flashbacks. The caller flushes the writer."""
    # For each step, its number and that of the event that it became.
    written: list[tuple[int, int]] = []
    start = writer.head.seq
    for step in steps:
        document = step.document
        if step.as_of is not None:
            earlier = bisect_right(written, step.as_of, key=lambda numbers: numbers[0])
            as_of = written[earlier - 1][1] if earlier else min(step.as_of, start)
            document = document | {"as_of": as_of}
        if step.is_domain:
            domain = bind_domain(document)
            receipt = writer.evolve(domain, step.by, allow_violations=step.allow_violations)
            writer.flush()  # A flashback finds its domain in the store.
        elif step.parts:
            receipt = write_parts(
                writer,
                step.parts,
                step.by,
                step.occasion.now,
                allow_violations=step.allow_violations,
            )
        else:
            receipt = writer.submit(
                document,
                step.by,
                allow_violations=step.allow_violations,
                remarks=step.remarks,
                about=step.about,
                occasion=step.occasion,
            )
        if not receipt.ok:
            raise StoreError(f"event {step.seq} could not be written again", receipt.diagnostics)
        written.append((step.seq, writer.head.seq))


class _Rehearsal:
    def __init__(
        self, branch: str, edits: Sequence[Edit], original: Timeline, reserved_ids: set[str]
    ) -> None:
        """`original` has been taken up to the first edit, and `reserved_ids` are created later."""
        self.result = Replay()
        self._branch = branch
        self._inserts = [edit for edit in edits if edit.is_insert]
        self._replacements = {edit.seq: edit for edit in edits if not edit.is_insert}
        self._is_dry = any(edit.hides_dice for edit in edits)
        self._reserved_ids = reserved_ids
        self._original, self._revised = original, original.until(min(e.seq for e in edits))
        self._as_if: AsIf | None = None

    def take(self, act: Sequence[Event]) -> None:
        happening = _happening(act)
        domain = happening.new_domain or self._original.domain
        repeat, recorded = Step.repeating(act, domain), act[0].diagnostics
        if repeat.parts:  # An import's warnings are not stored.
            recorded = self._original.try_out(repeat).verdict.diagnostics
        mild = {rule.id for rule in domain.rules if rule.severity != "error"}
        admitted = frozenset(breach(d) for d in recorded if d.constraint not in mild)
        repeat = replace(repeat, admitted=admitted)
        for place, edit in self._edits_at(act[0]):
            for step in steps_of(edit, repeat, self._branch):
                step = self._settled(step, place, hides_dice=edit.hides_dice)
                if trial := self._attempt(step):
                    self._keep(trial, trial.verdict.diagnostics)
        if repeat.seq not in self._replacements:
            repeat = self._settled(repeat, act[0].hash, hides_dice=self._is_dry)
            self._repeat(repeat, happening.effect, set(map(breach, recorded)))
        self._original.take(happening)

    def _edits_at(self, event: Event) -> Iterator[tuple[str, Edit]]:
        """Each with a name for its place, which no later edit will change."""
        for number, edit in enumerate(edit for edit in self._inserts if edit.seq == event.seq):
            yield f"insert {number} before {event.hash}", edit
        if event.seq in self._replacements:
            yield event.hash, self._replacements[event.seq]

    def _settled(self, step: Step, place: str, *, hides_dice: bool) -> Step:
        """With nothing left to chance, so that it is written just as it was rehearsed."""
        seed = step.occasion.seed or seed_at(f"{place}.{step.position or 0}", hides_dice=hides_dice)
        occasion = replace(step.occasion, seed=seed, reserved_ids=self._reserved_ids)
        return replace(step, occasion=occasion)

    def _repeat(self, step: Step, effect: Effect, known: set[Breach]) -> None:
        timelines = self._original, self._revised
        found: list[Diagnostic] = []
        if step.is_domain:
            # On what was meant, so that it does not quietly undo an earlier one that is broken.
            base = (self._as_if.timeline if self._as_if else self._revised).domain.document
            document = rebased(step.document, self._original.domain.document, base)
            step = replace(step, document=document)
        else:
            moved = list(shifts.moved_starts(step, effect, *timelines))
            step, found = pinned(step, effect, *timelines)
            found += moved
        if (anchor := self._replacements.get(step.as_of or 0)) and not anchor.documents:
            found.append(shifts.lost_anchor(anchor.seq))
        if trial := self._attempt(step):
            if step.is_domain or step.parts:
                found += shifts.overwritten(effect, trial.verdict.effect)
            else:
                then, now = map(Result, (effect, trial.verdict.effect), timelines)
                found += moved_outcomes(then, now)
            found += (d for d in trial.verdict.diagnostics if breach(d) not in known)
            self._keep(trial, found)

    def _attempt(self, step: Step) -> Trial | None:
        """None if the step is broken."""
        trial = _trial(self._revised, step)
        is_broken, because = not trial.verdict.ok, None
        if is_broken and not self._as_if:
            self._as_if = AsIf(self._revised.until(step.seq))
        if self._as_if:
            hoped = _trial(self._as_if.timeline, step)
            if is_broken and hoped.verdict.ok:
                because = self._as_if.culprit(trial, hoped, self._revised)
            self._as_if.take(hoped, is_broken=is_broken)
        if is_broken:
            self.result.broken.append(StepFinding(step, tuple(trial.errors), because))
        return None if is_broken else trial

    def _keep(self, trial: Trial, found: Sequence[Diagnostic]) -> None:
        self._revised.take(trial.happening, trial.verdict.tallies)
        self.result.steps.append(trial.step)
        if found:
            self.result.warnings.append(StepFinding(trial.step, tuple(found)))


def _trial(timeline: Timeline, step: Step) -> Trial:
    """A violation that was admitted is admitted again, and no other."""
    trial = timeline.try_out(step)
    if trial.errors and all(breach(error) in step.admitted for error in trial.errors):
        return timeline.try_out(replace(step, allow_violations=True))
    return trial


def _happening(act: Sequence[Event]) -> Happening:
    event = act[0]
    effect = whole_effect([each.effect for each in act]) if event.load else event.effect
    domain = domain_of(event.body) if event.kind in DOMAIN_KINDS else None
    return Happening(event.seq, event.by, event.id, effect, domain)
