"""Try a step on a history in memory, and tell which earlier step it breaks because of."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from msgspec import structs

from canonlog.compiler import (
    ID,
    MAX_FAULTS,
    BulkLoad,
    Diagnostic,
    Domain,
    Draft,
    Effect,
    Entity,
    Fault,
    Invalid,
    Layer,
    Number,
    StaleFields,
    State,
    Timeline,
    Transaction,
    Value,
    Verdict,
    as_warnings,
    bind_domain,
    compile_evolution,
    compile_transaction,
    mistake,
    same,
    shaped,
    show,
)
from canonlog.engine.store.events import Event
from canonlog.engine.store.revision.steps import (
    RevisionStep,
    vanished_entities,
    violation_key,
    whole_effect,
    without_derived,
)
from canonlog.engine.store.states import domain_of


class AppliedEvent(NamedTuple):
    """What a `Timeline` needs of an event. All of an import is one."""

    seq: int
    by: str
    id: str | None
    effect: Effect
    new_domain: Domain | None = None

    @classmethod
    def of(cls, group: Sequence[Event]) -> "AppliedEvent":
        """Make it from one of `event_groups`."""
        event = group[0]
        effect = whole_effect([each.effect for each in group]) if event.load else event.effect
        domain = domain_of(event.body) if event.sets_domain else None
        return cls(event.seq, event.by, event.id, effect, domain)

    def apply_to(self, timeline: Timeline, tallies: Mapping[str, Number] | None = None) -> None:
        """Make it the timeline's next event."""
        seq, by, id, effect, domain = self
        timeline.apply(effect, tallies, seq=seq, by=by, id=id, domain=domain)


class StepResult(NamedTuple):
    """What a step would do, whether or not it passes, and the entities on which that depends."""

    step: RevisionStep
    verdict: Verdict
    event: AppliedEvent
    read: set[str]

    @property
    def was_cut_short(self) -> bool:
        """Whether an action or a trigger failed, so that the rest of the step was never tried."""
        return any(error.action or error.code == "requirement" for error in self.verdict.errors)


def try_step(timeline: Timeline, step: RevisionStep) -> StepResult:
    """Compile a step on a timeline. A violation that was admitted is admitted again, no other."""
    result = _try(timeline, step)
    errors = result.verdict.errors
    if errors and all(violation_key(error) in step.admitted for error in errors):
        return _try(timeline, replace(step, allow_violations=True))
    return result


def is_same_value(timeline: Timeline, entity_id: str, name: str, a: Value, b: Value) -> bool:
    """Whether two values are the same to a field, which may be one that the domain lacks."""
    field = timeline.domain.schema.field(entity_id, name)
    return (field.same if field else same)(a, b)


def _try(timeline: Timeline, step: RevisionStep) -> StepResult:
    domain, state = timeline.domain, _Watched(timeline)
    event = AppliedEvent(step.seq, step.by, None, Effect())
    try:
        if step.parts:
            verdict = _compile_import(domain, state, step)
        elif step.is_domain:
            new = bind_domain(step.document)
            verdict = compile_evolution(domain, new, state, allow_violations=step.allow_violations)
            event = event._replace(new_domain=new)
        else:
            verdict, state = _compile_transaction(timeline, step)
            event = event._replace(id=step.id)
    except Invalid as invalid:
        return StepResult(step, Verdict(invalid.diagnostics), event, set())
    return StepResult(step, verdict, event._replace(effect=verdict.effect), state.read)


def _compile_transaction(timeline: Timeline, step: RevisionStep) -> tuple[Verdict, "_Watched"]:
    transaction = shaped(Transaction, step.document)
    if transaction.id in timeline.seqs_by_id:
        message = f"event {timeline.seqs_by_id[transaction.id]} has the id {show(transaction.id)}"
        raise mistake(("id",), message, "drop one, or give it a new id", "duplicate-id")
    if (as_of := transaction.as_of) is not None:
        if not 1 <= as_of < step.seq:
            message = f"there is no event {as_of} yet: the log runs from 1 to {step.seq - 1}"
            raise mistake(("as_of",), message, code="unknown-event")
        timeline = timeline.branch(as_of)
    verdict = compile_transaction(
        timeline.domain,
        state := _Watched(timeline),
        transaction,
        by=step.by,
        context=step.context,
        allow_violations=step.allow_violations,
    )
    # A flashback's tallies are those of the past.
    return verdict if as_of is None else Verdict(verdict.diagnostics, verdict.effect), state


class _Watched(Layer):
    """A state that notes which entities are read."""

    def __init__(self, timeline: Timeline) -> None:
        super().__init__(timeline, timeline.domain.index)
        self.read: set[str] = set()

    def entity(self, entity_id: str) -> Entity | None:
        self.read.add(entity_id)
        return self.base.entity(entity_id)


def _compile_import(domain: Domain, state: State, step: RevisionStep) -> Verdict:
    load = BulkLoad(domain, state, step.by, state.set_by, step.context.now)
    after = Layer(state, domain.index)
    found: list[Diagnostic] = []
    effects = []
    for part in step.parts:
        found += islice(vanished_entities(part, after), MAX_FAULTS)
        verdict = load.part(after, part.rows)
        after.update(verdict.effect.fold(after.entity), verdict.tallies)
        found += verdict.diagnostics
        effects.append(verdict.effect)
    verdict = load.last_part(after)
    after.update(verdict.effect.fold(after.entity), verdict.tallies)
    effects.append(verdict.effect)
    found += islice(load.dangling(after), MAX_FAULTS)
    found += as_warnings(load.violations(after), ("constraint",) if step.allow_violations else ())
    return Verdict(tuple(found), whole_effect(effects), after.tallies)


class Blame:
    """Tells which steps break only because an earlier one did.

    It keeps the history in which every broken step did what it could, in spite of its faults. One
    whose action failed could do nothing, and so does what it did the first time. A step that fails
    in the revised history and passes in this one has no fault of its own.
    """

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._broken: list[int] = []
        self._broken_domain: int | None = None
        # The latest broken step that changed each field of each entity.
        self._changers: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def take(self, result: StepResult, *, is_broken: bool) -> None:
        """Apply a step that was tried on this history, whether or not it passed."""
        timeline, event = self.timeline, result.event
        if result.was_cut_short and result.step.recorded:
            effect = _transplanted(result.step.recorded, timeline.domain, timeline)
            (event := event._replace(effect=effect)).apply_to(timeline)
        else:
            event.apply_to(timeline, result.verdict.tallies)
        if event.new_domain:
            self._broken_domain = event.seq if is_broken else None
        if is_broken:
            self._note(event)

    def culprit(self, failed: StepResult, passed: StepResult, revised: Timeline) -> int:
        """Of the broken steps whose changes this one read, pick the latest that a fault names."""
        faulted = {(error.object, error.field) for error in failed.verdict.errors}
        suspects = [
            ((entity_id, name) in faulted, seq)
            for entity_id in passed.read
            for name, seq in self._changers.get(entity_id, {}).items()
            if self._differs(entity_id, name, revised)
        ]
        if self._broken_domain:
            suspects.append((False, self._broken_domain))
        last = failed.step.as_of or failed.step.seq
        in_time = [suspect for suspect in suspects if suspect[1] <= last]
        return max(in_time or [(False, seq) for seq in self._broken if seq <= last])[1]

    def _note(self, event: AppliedEvent) -> None:
        effect = event.effect
        self._broken.append(event.seq)
        for entity_id in (*effect.creates, *effect.deletes):
            self._changers[entity_id][ID] = event.seq
        for change in effect.changes:
            self._changers[change.object][change.field] = event.seq

    def _differs(self, entity_id: str, name: str, revised: Timeline) -> bool:
        here, there = self.timeline.entity(entity_id), revised.entity(entity_id)
        if here is None or there is None:
            return here is not there
        return not is_same_value(revised, entity_id, name, here.get(name), there.get(name))


def _transplanted(effect: Effect, domain: Domain, state: State) -> Effect:
    """As much of the effect as `state` has the entities for, with derived fields that fit it."""
    own = without_derived(effect, domain.schema)
    creates = {i: new for i, new in own.creates.items() if state.entity(i) is None}
    changes = (c for c in own.changes if c.object in creates or state.entity(c.object) is not None)
    own = structs.replace(own, creates=creates, changes=tuple(changes))
    # A draft does not follow what an effect deletes, and so must look at everything.
    stale: StaleFields = {each: {None: ()} for each in domain.derivations} if own.deletes else {}
    with suppress(Fault):
        return Draft(domain, state, stale).take(own)
    return own
