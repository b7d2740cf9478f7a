"""A transaction under way: its edits are tried and judged, and its actions and triggers run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import islice

from msgspec import Struct

from canonlog.compiler.creation import EntityRequest, create, fresh_id
from canonlog.compiler.diagnostics import (
    Diagnostic,
    Fault,
    Location,
    SetBy,
    passes,
    path_of,
    suggest,
)
from canonlog.compiler.dice import Dice
from canonlog.compiler.documents import MAX_VALUES
from canonlog.compiler.domain import Domain
from canonlog.compiler.draft import Draft, touches_of
from canonlog.compiler.effect import Change, Effect
from canonlog.compiler.explaining import explained
from canonlog.compiler.fields import Field, Resolve, apply_operation
from canonlog.compiler.judge import RuleJudge, summarize
from canonlog.compiler.names import AlreadyReported, Resolver
from canonlog.compiler.rules.declarations import Action, Procedure, RequirementFailed, Trigger
from canonlog.compiler.rules.operands import Constant
from canonlog.compiler.rules.tree import Scope, WorkBudget
from canonlog.compiler.rules.watches import Touches
from canonlog.compiler.state import ID, Layer, State, reference_key
from canonlog.compiler.transaction import ActionCall, CompileContext
from canonlog.compiler.values import Entity, Value, members, show, to_json
from canonlog.compiler.viewpoint import Viewpoint

_REFERRERS_SHOWN = 10


class Aborted(Exception):
    """The transaction cannot go on, for a reason that has been reported."""


class Provenance(Struct, frozen=True):
    """Why the next edits are made: the part of the transaction to blame, and what is recorded."""

    at: Location = ()
    quote: str | None = None
    span: tuple[int, int] | None = None
    cause: str | None = None
    call: int | None = None


class Execution:
    """One transaction's draft, edits and diagnostics. Statements use it as their `StateEditor`."""

    def __init__(
        self, domain: Domain, state: State, caller: Mapping[str, Value], context: CompileContext
    ) -> None:
        self.domain = domain
        self.draft = Draft(domain, state)
        self.judge = RuleJudge(domain, caller, self.draft.start)
        self.dice = Dice(context.seed)
        self.diagnostics: list[Diagnostic] = []
        self.unmet: RequirementFailed | None = None
        self.provenance = Provenance()
        self._context = context
        self._work = WorkBudget()
        self._refused_ids: set[str] = set()
        self.resolve = Resolver(self.draft.now, self._refused_ids)
        # Actions and rules work on the whole state. What the caller writes means only what is seen.
        self.seen, self.resolve_seen = None, self.resolve
        self._written: set[str] = set()
        if not context.is_owner:
            observer = context.observer(caller["$by"])
            self.seen = Viewpoint(domain, self.draft.now, observer, self._written)
            may_create = self.seen.role is None or self.seen.role.may_edit
            self.resolve_seen = Resolver(self.seen, self._refused_ids if may_create else None)
        if not context.suggests:
            self.resolve.suggestions = self.resolve_seen.suggestions = self.judge.explains = 0
        self._creates: dict[str, Entity] = {}
        self._changes: list[Change] = []
        self._deletes: dict[str, Entity] = {}
        self._created_by: dict[str, str] = {}
        self._deleted_by: dict[str, str] = {}
        self._values_recorded = 0

    def effect(self) -> Effect:
        """Give all that has been done so far."""
        changes, rolls = tuple(self._changes), tuple(self.dice.rolls)
        causes = self._created_by, self._deleted_by
        return self.draft.with_derived(
            Effect(self._creates, changes, self._deletes, *causes, rolls)
        )

    def scope(self, before: State, subject: str | None = None) -> Scope:
        """Give what a statement reads: the draft as it is at each moment."""
        schema, draft, caller = self.domain.schema, self.draft, self.judge.caller
        work, dice = self._work, self.dice
        return Scope(schema, before, draft.now, subject, caller, {}, work, dice, draft.start)

    def report(self, fault: Fault, at: Location, **evidence: Value) -> None:
        """Record a fault, at the severity that the domain gives it."""
        if not isinstance(fault, AlreadyReported):
            severity = self.domain.severity(fault.code)
            self.diagnostics.append(fault.at(at, severity=severity, **evidence))

    def add_written(self, requests: Sequence[EntityRequest]) -> None:
        """Create the entities that the caller wrote, which may refer only to what is seen."""
        if self.seen is None:
            self.add(requests)
            return
        with_new = Layer(self.seen, self.domain.index, {r.id: r.fields for r in requests})
        self.add(requests, Resolver(with_new, self._refused_ids))
        self._written.update(self._creates)

    def add(self, requests: Iterable[EntityRequest], resolve: Resolve | None = None) -> bool:
        """Create entities as one step. Gives whether all of them were sound."""
        creation = create(self.domain, self.draft.now, requests, resolve)
        self.diagnostics += creation.diagnostics
        self._refused_ids |= creation.refused_ids
        if creation.refused_ids:
            self.judge.skip(None, ID)
        for entity_id, name in creation.refused_fields:
            self.judge.skip(entity_id, name)
        self._creates |= creation.entities
        self._step(creation.entities, touches_of(creation.entities, creation.places))
        return passes(creation.diagnostics)

    def set(self, entity_id: str, field: Field, new: Value) -> None:
        """Give a field a value that is in its stored form."""
        entity, why = self.draft.now.entity(entity_id) or {}, self.provenance
        if field.same(old := entity.get(field.name), new):
            return
        # Each append records the whole set, so many of them cost far more than they look.
        self._values_recorded += len(members(new))
        if self._values_recorded > MAX_VALUES:
            message = f"the changes would record more than {MAX_VALUES:,} values"
            raise Fault("too-large", message, "append many members as one list")
        change = Change(entity_id, field.name, old, new, why.quote, why.span, why.cause, why.call)
        self._changes.append(change)
        self._step({entity_id: {**entity, field.name: new}}, {(entity_id, field.name): why.at})

    def remove(self, places: Mapping[str, Location]) -> bool:
        """Delete entities as one step. Gives whether all of them could be."""
        now = self.draft.now
        doomed = {i: now.entity(i) or {} for i in places if self._can_delete(i, places)}
        if doomed:
            self._deletes |= doomed
            self._step(dict.fromkeys(doomed), touches_of(doomed, places))
        return len(doomed) == len(places)

    def writable(self, entity_id: str, name: str) -> tuple[Field, Value]:
        """Give a field that may be written, and its present value. Raises a Fault."""
        field = self.domain.schema.require_field(entity_id, name).require_writable()
        return field, (self.draft.now.entity(entity_id) or {}).get(field.name)

    def who_set(self, entity_id: str, name: str, at: Location) -> tuple[SetBy | None, str | None]:
        """Give the event that set a field or, as help, the part other than `at` that just did."""
        if not (earlier := self.draft.touches.get((entity_id, name))):
            return self.draft.start.set_by(entity_id, name), None
        return None, None if earlier == at else f"{path_of(earlier)} of this transaction made it so"

    def change(self, entity_id: str, name: str, op: str, value: Value) -> None:
        field, old = self.writable(entity_id, name)
        self.set(entity_id, field, apply_operation(op, field, old, value, self.resolve))

    def create(self, type_name: str, fields: dict[str, Value]) -> str:
        is_open = self.seen is None or self.seen.sees_every(type_name)
        series = "" if is_open else sha256(self.judge.caller["$by"].encode()).hexdigest()[:10]
        entity_id = fresh_id(type_name, fields, self.draft.now, self._context, series)
        given = {name: value for name, value in fields.items() if name != "id"}
        if not self.add([EntityRequest(entity_id, given, self.provenance.at)]):
            raise Aborted
        self._created_by[entity_id] = self.provenance.cause or ""
        return entity_id

    def delete(self, entity_ids: Sequence[str]) -> None:
        """Delete entities. One that is gone is passed over, as a loop may meet it twice."""
        now = self.draft.now
        existing = [i for i in entity_ids if type(i) is str and now.entity(i) is not None]
        if not self.remove(dict.fromkeys(existing, self.provenance.at)):
            raise Aborted
        self._deleted_by |= dict.fromkeys(existing, self.provenance.cause or "")

    def refresh(self) -> None:
        self.draft.refresh()

    def _step(self, entities: Mapping[str, Entity | None], touches: Touches) -> None:
        after, touches = self.draft.propose(entities, touches)
        self.diagnostics += self.judge.step(self.draft.now, after, touches)
        self.draft.accept(after, touches)

    def _can_delete(self, entity_id: str, leaving: Mapping[str, Location]) -> bool:
        holders = self.draft.now.find(reference_key(entity_id))
        others = (holder for holder in holders if holder not in leaving)
        staying = (holder for holder in others if self._has_stored_reference(holder, entity_id))
        if referrers := list(islice(staying, _REFERRERS_SHOWN)):
            message = f"{entity_id} cannot be deleted: it is referred to by {show(referrers)}"
            help = "change those references in the same transaction"
            fault = Fault("still-referenced", message, help)
            self.report(fault, leaving[entity_id], object=entity_id)
            self.judge.skip(entity_id, ID)
        return not referrers

    def _has_stored_reference(self, holder: str, target: str) -> bool:
        """A derived field's reference does not count, since it goes by itself."""
        schema = self.domain.schema
        if not schema.derived_names:
            return True
        entries = self.domain.index.entries(holder, self.draft.now.entity(holder))
        fields = (name for key, name in entries if key == reference_key(target))
        return not all(schema.is_derived(holder, name) for name in fields)


def call_action(run: Execution, call: ActionCall) -> None:
    """Run one of a transaction's actions. Raises Aborted if it fails."""
    action = run.domain.actions.get(call.name)
    if action is None:
        help = suggest(call.name, run.domain.actions) or "this domain has no actions"
        fault = Fault("unknown-action", f"there is no action {show(call.name)}", help)
        run.report(fault, (*run.provenance.at, "name"))
        raise Aborted
    arguments = _arguments(run, action, call.args)
    _perform(run, action, run.scope(run.draft.start), arguments, action=action.name)


def _perform(
    run: Execution, procedure: Procedure, scope: Scope, names: dict[str, Value], action: str | None
) -> None:
    """Raises Aborted if it fails."""
    try:
        procedure.run(run, scope, names)
        return
    except RequirementFailed as unmet:
        run.unmet = unmet
        run.diagnostics.append(_requirement(run, unmet, action))
    except Fault as fault:
        fault.message = f"{run.provenance.cause}: {fault.message}"
        run.report(fault, run.provenance.at, action=action)
    raise Aborted


def _arguments(run: Execution, action: Action, given: Mapping[str, Value]) -> dict[str, Value]:
    arguments, wanted = {}, dict.fromkeys([*given, *action.params])
    # A misspelt name is one fault, and not also a missing argument.
    for name in [name for name in given if name not in action.params] or wanted:
        try:
            arguments[name] = action.argument(name, given.get(name), run.resolve_seen)
        except Fault as fault:
            run.report(fault, (*run.provenance.at, "args", name), action=action.name)
    if len(arguments) < len(wanted):
        raise Aborted
    return arguments


def _requirement(run: Execution, unmet: RequirementFailed, action: str | None) -> Diagnostic:
    run.dice.stop()
    scope, at = unmet.scope, run.provenance.at
    failures = unmet.check.failures(scope)
    first = failures[0]
    readings = {text: part.read(scope)[0] for text, part in unmet.parts.items()}
    sources = [failure.source for failure in failures] + list(readings.values())
    places = ((each.entity, each.field) for each in sources if each.entity and each.field)
    entity_id, name = next(places, (None, None))
    set_by, help = run.who_set(entity_id, name, at) if entity_id and name else (None, None)
    reason = summarize(failures)
    found = Diagnostic(
        "requirement",
        f"{str(unmet.message.evaluate(scope)).rstrip('. ')}: {reason}",
        path_of(at),
        object=entity_id,
        field=name,
        expected=first.expected,
        actual=first.actual,
        set_by=set_by,
        help=help,
        action=action,
        values={text: to_json(reading.value) for text, reading in readings.items()},
        words=str(unmet.message.value) if isinstance(unmet.message, Constant) else None,
    )
    return explained(found, reason, unmet.check, scope) if run.judge.explains else found


_MAX_ROUNDS = 100


def fire_triggers(run: Execution) -> None:
    """Fire triggers in rounds, until none is due.

    A round answers what the round before it changed, and the first answers the transaction. So
    `changed(x)` is true once for each change. Raises a Fault if they do not settle, and Aborted if
    one fails.
    """
    before: State = run.draft.start
    for number in range(_MAX_ROUNDS + 1):
        run.refresh()
        if not (due := list(_due(run, before, is_first=number == 0))):
            return
        if number == _MAX_ROUNDS:
            names = ", ".join(dict.fromkeys(trigger.id for trigger, _, _ in due))
            message = f"triggers are still firing after {_MAX_ROUNDS} rounds: {names}"
            raise Fault("unsettled", message, "a trigger's do should make its when false")
        start_of_round = run.draft.snapshot()
        for trigger, subject, at in due:
            run.refresh()
            # One that fired earlier in this round may have taken away the reason.
            if _holds(trigger, scope := run.scope(before, subject)):
                run.provenance = Provenance(at, cause=f"trigger {trigger.id}")
                _perform(run, trigger, scope, {}, action=None)
        before = start_of_round


def _due(
    run: Execution, before: State, *, is_first: bool
) -> Iterator[tuple[Trigger, str | None, Location]]:
    """Each instance whose `when` holds, with the part of the transaction that woke it."""
    domain, draft = run.domain, run.draft
    woken = domain.trigger_readers.readers(draft.net_touches(before), before, draft.now)
    for trigger in domain.triggers:
        rule, blamed = trigger.condition, woken.get(trigger, {})
        # Time passes, and the caller differs, without any field being touched.
        if is_first and (rule.reads_now or (rule.reads_caller and rule.subject is None)):
            blamed = {None: (), **blamed}
        for subject in rule.subjects_due(blamed, run.scope(before)) if blamed else ():
            if _holds(trigger, run.scope(before, subject)):
                yield trigger, subject, blamed.get(subject, blamed.get(None, ()))


def _holds(trigger: Trigger, scope: Scope) -> bool:
    """Never of a deleted entity, whose `do` could only fail and so forbid the delete."""
    check, subject = trigger.condition.check, scope.subject
    is_there = subject is None or scope.after.entity(subject) is not None
    return is_there and check is not None and check.holds(scope)
