"""Try a plan on a state in memory. What the compiler refuses is noted and left out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from canonlog.compiler import (
    COMMON_FIELDS,
    DERIVED,
    ActionCall,
    Change,
    CompileContext,
    Diagnostic,
    Effect,
    Fault,
    Location,
    Resolver,
    StateChange,
    Timeline,
    Transaction,
    Verdict,
    path_of,
    shaped,
    show,
)
from canonlog.engine.book import records
from canonlog.engine.book.changes import (
    as_state_changes,
    changed_fields,
    describe_step,
    explicit_fields,
    unmet_goals,
)
from canonlog.engine.book.conventions import Conventions
from canonlog.engine.book.plan import MAX_CHANGES, Cast, Step, by_kind
from canonlog.engine.book.planning.schemas import why_unplannable
from canonlog.engine.book.planning.slots import Slot
from canonlog.engine.store import checked_time


class AcceptedSteps(NamedTuple):
    """The steps that the compiler took, as one transaction, and what came of them."""

    steps: list[Step]
    effect: Effect

    @property
    def calls(self) -> list[ActionCall]:
        return [step for step in self.steps if isinstance(step, ActionCall)]


class Rehearsal:
    """A dry run of the plan for the first of `slots`. `faults` gathers what failed.

    The plan must leave the key changes of the `later` slots possible.
    """

    def __init__(
        self,
        conventions: Conventions,
        slots: Sequence[Slot],
        by: str,
        context: CompileContext | None = None,
    ) -> None:
        self.conventions, self.schema = conventions, conventions.domain.schema
        self.slot, self.later, self._by = slots[0], slots[1:], by
        self.state = Timeline(conventions.domain, self.slot.entities)
        self.faults: list[Diagnostic] = []
        self._context = context or CompileContext(now=checked_time())
        self._goals = {(goal.object, goal.field) for goal in self.slot.goals}

    def register(self, cast: Cast, at: Location) -> Cast:
        """Create those of a cast that do not exist, and give them as they were stored."""
        new = {i: fields for i, fields in cast.items() if self.state.entity(i) is None}
        verdict = self._compile(self.state, cast=new)
        if not verdict.ok:
            places = {f"creates[{n}]": path_of((*at, i)) for n, i in enumerate(new)}
            self.faults += (_moved(d, places, path_of(at)) for d in verdict.errors)
            verdict = self._compile(self.state, cast=self._what_passes(new))
        self.state.apply(verdict.effect)
        created = verdict.effect.creates
        return {i: explicit_fields(self.schema, i, created[i]) for i in created}

    def amend(self, cast: Cast, at: Location) -> list[StateChange]:
        """Give the changes by which those that exist become as `cast` has them."""
        done: list[Change] = []
        for entity_id, fields in cast.items():
            if (entity := self.state.entity(entity_id)) is not None:
                names = changed_fields(self.schema, entity_id, fields, entity)
                stated = (name for name in names if name in fields)
                changes = [StateChange(object=entity_id, field=n, to=fields[n]) for n in stated]
                done += self.perform(changes, (*at, entity_id)).effect.changes
        return as_state_changes(self.schema, done, claims=False)

    def identified(self, call: ActionCall) -> ActionCall:
        """Give the call with full IDs. What fits no entity is left for the compiler to refuse."""
        action, args = self.conventions.domain.actions.get(call.name), dict(call.args)
        for name, given in call.args.items():
            if action and (param := action.params.get(name)) and param.kind == "ref":
                with suppress(Fault):
                    args[name] = action.argument(name, given, Resolver(self.state, suggestions=0))
        return call.model_copy(update={"args": args})

    def perform(
        self,
        steps: Sequence[Step],
        at: Location,
        places: Sequence[Location] = (),
        goals: Sequence[StateChange] = (),
    ) -> AcceptedSteps:
        """Take as many of the steps as pass together, and then of the `goals` that they miss.

        `at` is their part of the plan, and `places` are where it has the last of them, or all.
        """
        effect, faults = self._try(steps) if steps else (Effect(), [])
        done = AcceptedSteps(list(steps), effect)
        if faults:
            self.faults += _placed(faults, steps, at, places)
            done = self._extended(AcceptedSteps([], Effect()), steps)
        after = self.state.entities | done.effect.fold(self.state.entity) if goals else {}
        if missed := unmet_goals(goals, after):
            self.faults += map(_missed, missed)
            room = MAX_CHANGES - (len(done.steps) - len(done.calls))
            done = self._extended(done, missed[: max(room, 0)])
        self.state.apply(done.effect)
        return done

    def _extended(self, done: AcceptedSteps, steps: Iterable[Step]) -> AcceptedSteps:
        """Each step is added if it can be, and otherwise passed over in silence."""
        for step in steps:
            effect, faults = self._try(more := [*done.steps, step])
            done = done if faults else AcceptedSteps(more, effect)
        return done

    def _what_passes(self, cast: Cast) -> Cast:
        """Names first, so that the other fields have something to refer to."""
        kept: Cast = {}
        pieces = [
            *((i, {n: v for n, v in cast[i].items() if n in COMMON_FIELDS}) for i in cast),
            *((i, {n: v}) for i in cast for n, v in cast[i].items() if n not in COMMON_FIELDS),
        ]
        for entity_id, fields in pieces:
            more = kept | {entity_id: kept.get(entity_id, {}) | fields}
            if self._compile(self.state, cast=more).ok:
                kept = more
        return kept

    def _try(self, steps: Sequence[Step]) -> tuple[Effect, list[Diagnostic]]:
        if unplannable := list(self._unplannable(steps)):
            return Effect(), unplannable
        verdict = self._compile(self.state, steps)
        return verdict.effect, verdict.errors or list(self._blocked_plans(verdict.effect))

    def _unplannable(self, steps: Sequence[Step]) -> Iterator[Diagnostic]:
        for index, call in enumerate(step for step in steps if isinstance(step, ActionCall)):
            action = self.conventions.domain.actions.get(call.name)
            if action and (reason := why_unplannable(action, self.slot)):
                message, at = f"it cannot be planned here: {reason}", ("actions", index)
                yield Diagnostic("cannot-be-planned", message, path_of(at), action=call.name)

    def _blocked_plans(self, effect: Effect) -> Iterator[Diagnostic]:
        """What cannot be undone must leave every later key change possible."""
        for change in effect.changes:
            is_goal = (change.object, change.field) in self._goals
            if is_goal or change.cause == DERIVED or isinstance(change.new, list):
                continue
            concerned = [slot for slot in self.later if _concerns(slot, change.object)]
            if concerned and self._is_irreversible(change, effect):
                yield from self._first_blocked(change, concerned)

    def _is_irreversible(self, change: Change, effect: Effect) -> bool:
        after = Timeline(self.conventions.domain, effect.fold(self.state.entity), self.state)
        undo = StateChange(object=change.object, field=change.field, to=change.old)
        return change.old is not None and not self._compile(after, [undo]).ok

    def _first_blocked(self, change: Change, slots: list[Slot]) -> Iterator[Diagnostic]:
        domain = self.conventions.domain
        for slot in slots:
            entity = {**(slot.entities.get(change.object) or {}), change.field: change.new}
            state = Timeline(domain, slot.entities | {change.object: entity})
            errors = self._compile(state, [*slot.tick, *slot.goals]).errors
            if errors and self._compile(Timeline(domain, slot.entities), slot.tick + slot.goals).ok:
                place = f"{change.object}.{change.field}"
                needed = "; ".join(map(describe_step, slot.goals))
                message = f"{place} cannot go back from {show(change.new)}, and {slot.path} needs"
                help = "leave this change out"
                yield Diagnostic("blocks-later-plan", f"{message}: {needed}", help=help)
                return
            if any((g.object, g.field) == (change.object, change.field) for g in slot.goals):
                return

    def _compile(
        self, state: Timeline, steps: Sequence[Step] = (), cast: Cast | None = None
    ) -> Verdict:
        document = records.transaction(steps, cast) | {"operation": records.OPERATION}
        return state.compile(shaped(Transaction, document), by=self._by, context=self._context)


def _concerns(slot: Slot, entity_id: str) -> bool:
    return any(entity_id in (goal.object, goal.to) for goal in slot.goals)


def _missed(goal: StateChange) -> Diagnostic:
    message = f"this key change is not in force at the end: {describe_step(goal)}"
    return Diagnostic("key-change-missed", message, "key_changes")


def _placed(
    faults: Iterable[Diagnostic], steps: Sequence[Step], at: Location, places: Sequence[Location]
) -> Iterator[Diagnostic]:
    """A fault of a call quotes the call, since a model is not shown its earlier answer."""
    by_path = {f"{key}[{n}]": s for key, own in by_kind(steps).items() for n, s in enumerate(own)}
    in_plan = dict(zip(map(id, reversed(steps)), reversed(places), strict=False))
    paths = {path: path_of(in_plan[id(s)]) for path, s in by_path.items() if id(s) in in_plan}
    for fault in faults:
        step = by_path.get(fault.path.partition(".")[0])
        message = f"{step}: {fault.message}" if isinstance(step, ActionCall) else fault.message
        yield _moved(replace(fault, message=message), paths, path_of(at))


def _moved(fault: Diagnostic, places: Mapping[str, str], otherwise: str) -> Diagnostic:
    """From its place in a transaction to its place in the plan."""
    head, dot, rest = fault.path.partition(".")
    return replace(fault, path=places[head] + dot + rest if head in places else otherwise)
