"""What a domain declares, ready to run: rules, actions, triggers and derived fields."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol, TypeAlias

from msgspec import structs

from canonlog.compiler.diagnostics import Fault, Severity, suggest
from canonlog.compiler.fields import Field, Resolve
from canonlog.compiler.rules.aggregates import Total, Unique
from canonlog.compiler.rules.checks import Combination, Exists, Not, all_of
from canonlog.compiler.rules.each_member import EachMember
from canonlog.compiler.rules.operands import Constant, Path
from canonlog.compiler.rules.tree import Check, CheckFailure, Evaluator, Operand, Scope, Test
from canonlog.compiler.rules.watches import Only, Touches, Watch, Watchlist
from canonlog.compiler.schema import Glob, is_id, type_of
from canonlog.compiler.state import ID, State, matching
from canonlog.compiler.values import Entity, Value, in_order, show

# Whether a guard held, by its spelling and its subject.
GuardResults: TypeAlias = dict[tuple[str, str | None], bool]


@dataclass(frozen=True, eq=False)
class Rule:
    """A bound constraint, with an instance for each entity that `subject` matches, or just one."""

    id: str
    words: str | None
    severity: Severity = "error"
    subject: Glob | None = None
    guards: tuple[Check, ...] = ()
    check: Check | None = None
    reads: tuple[Watch, ...] = ()
    # The reads that can make it fail: with a `changed` guard, that guard's alone.
    triggers: tuple[Watch, ...] = ()
    named_ids: frozenset[str] = frozenset()
    reads_before: bool = False
    reads_caller: bool = False
    reads_now: bool = False
    reads_self: bool = False
    judged_each_change: bool = False
    # Each guard's closure, by its spelling. Equality would take a guard on `true` for one on `1`.
    _guards: dict[str, Test] = field(init=False, repr=False)
    _passes: Test = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_guards", {repr(guard): guard.holds for guard in self.guards})
        object.__setattr__(self, "_passes", self.check.holds if self.check else lambda scope: True)

    @cached_property
    def reads_state_alone(self) -> bool:
        return not (self.reads_before or self.reads_caller)

    @property
    def reads_other_entities(self) -> bool:
        """Whether an instance depends on more than its own subject."""
        return isinstance(self.check, Unique) or any(watch.route for watch in self.reads)

    @cached_property
    def violation(self) -> Check:
        """The check that holds exactly where the rule, which must have a check, is broken."""
        assert self.check
        return Combination((*self.guards, Not(self.check)), needs_all=True)

    @cached_property
    def fulfilment(self) -> Check:
        """The check that its subject exists, or did before the change, and passes its check."""
        is_there = Exists(Path((ID,))), Exists(Path((ID,), before=True))
        checks: list[Check] = [Combination(is_there, needs_all=False)] if self.subject else []
        return all_of([*checks, *filter(None, [self.check])])

    def instances(self, state: State) -> Iterable[str | None]:
        """List the subject of each instance, which is None for a rule that has no subject."""
        if self.subject is None:
            return [None]
        if self.subject.is_one_id:
            return filter(lambda named: self.applies_to(named, state), [self.subject.pattern])
        return matching(state, self.subject)

    def applies_to(self, entity_id: str, state: State) -> bool:
        """Whether it has an instance for an entity. Deleting a named one is no escape."""
        if self.subject is None or not self.subject.matches(entity_id):
            return False
        return state.entity(entity_id) is not None or (
            self.subject.is_one_id and state.was_deleted(entity_id)
        )

    def tests(self) -> Iterator[Check]:
        """Yield the checks in it that combine no others, with those in its counts and totals."""
        return _tests_in((*self.guards, self.check) if self.check else ())

    def subjects_due(self, blamed: Collection[str | None], scope: Scope) -> Iterable[str | None]:
        """List the instances to judge again, of the entities `blamed` (None: all)."""
        if self.subject is None:
            return [None]
        # A rule about what happens also has a say on an entity that is being deleted.
        after, before = scope.after, scope.after if self.reads_state_alone else scope.before
        if None in blamed:
            states = [after] if before is after else [after, before]
            return sorted({subject or "" for state in states for subject in self.instances(state)})
        due = []
        for one in blamed:
            if one and (self.applies_to(one, after) or self.applies_to(one, before)):
                due.append(one)
        due.sort()
        return due

    @cached_property
    def each_member(self) -> EachMember | None:
        """Its check as a test of each member of a set, if its earlier failures are excused."""
        return EachMember.of(self.check) if self.reads_state_alone and not self.guards else None

    def subjects_touched(self, touches: Touches, scope: Scope) -> Iterable[str | None]:
        """List the instances that read something which changed."""
        due = self._watchlist.readers(touches, scope.before, scope.after)
        return self.subjects_due(due.get(self, {}), scope)

    @cached_property
    def _watchlist(self) -> "Watchlist[Rule]":
        return Watchlist([(self, self.reads)])

    def failures(self, scope: Scope, tried: GuardResults | None = None) -> list[CheckFailure]:
        """Judge one instance. Rules that are judged on the same states may share `tried`."""
        tried = {} if tried is None else tried
        try:
            for spelling, guard in self._guards.items():
                if (holds := tried.get(key := (spelling, scope.subject))) is None:
                    holds = tried[key] = guard(scope)
                if not holds:
                    return []
            return [] if self._passes(scope) or not self.check else self.check.failures(scope)
        except Fault as fault:
            # A rule that cannot be worked out has failed, and no earlier failure excuses that.
            return [CheckFailure(fault.message, scope.subject, cause=object())]


def _tests_in(checks: Iterable[Check]) -> Iterator[Check]:
    for check in checks:
        if combined := check.split(True)[0]:
            yield from _tests_in(part for part, _ in combined)
        else:
            yield check
            yield from _tests_in(c for total in check.find(Total) for c in total.where)


@dataclass(frozen=True, eq=False)
class Condition:
    """The test of an `assert` or an `if`, with its text."""

    check: Check
    text: str
    # It is an `assert` that every call meets, with its arguments as given and nothing changed yet.
    is_precondition: bool = False


@dataclass(eq=False)
class RequirementFailed(Exception):
    """Raised where an `assert` fails, to end the transaction."""

    check: Check
    message: Operand
    # The parts of its test, by their text.
    parts: Mapping[str, Operand]
    scope: Scope


class StateEditor(Protocol):
    """The transaction under way. Each method raises a Fault if what is asked cannot be done."""

    @property
    def resolve(self) -> Resolve: ...

    def change(self, entity_id: str, name: str, op: str, value: Value) -> None:
        """Apply `set`, `append`, `remove` or `add` to a field."""

    def create(self, type_name: str, fields: dict[str, Value]) -> str:
        """Create an entity, and give its ID."""

    def delete(self, entity_ids: Sequence[str]) -> None:
        """Delete entities."""

    def refresh(self) -> None:
        """Bring derived fields up to date."""


# It may write to its scope's `names`.
Statement: TypeAlias = Callable[[StateEditor, Scope], None]


@dataclass(frozen=True, eq=False)
class Procedure:
    """A `do`, and what it may touch, with all that the actions which it calls may."""

    body: Statement
    reads: frozenset[str]
    # Each is a type and one of its fields.
    writes: frozenset[tuple[str, str]]
    creates: frozenset[str]
    deletes: frozenset[str]
    named_ids: frozenset[str]
    rolls: bool
    reads_now: bool
    depth: int
    conditions: tuple[Condition, ...]
    # A type, a field, and a value that it is set to or created with: `...` if that is worked out.
    assigns: frozenset[tuple[str, str, Value]]

    def run(self, editor: StateEditor, scope: Scope, names: dict[str, Value]) -> None:
        """Run its statements, with `names` as their local names."""
        self.body(editor, structs.replace(scope, names=names))


@dataclass(frozen=True, eq=False)
class Action(Procedure):
    """A named procedure with parameters, which a transaction may call."""

    name: str
    description: str | None
    params: Mapping[str, Field]
    confirm: bool = False

    def require_param(self, name: str) -> Field:
        """Give a parameter's type. Raises a Fault if there is no such parameter."""
        if name not in self.params:
            help = suggest(name, self.params) or "it takes none"
            raise Fault("bad-argument", f"{self.name} has no parameter {show(name)}", help)
        return self.params[name]

    def argument(self, name: str, given: Value, resolve: Resolve) -> Value:
        """Give an argument as statements see it. Null counts as not given."""
        param = self.require_param(name)
        if given is None:
            given = param.default
        if given is None and not param.nullable:
            raise Fault("bad-argument", f"{self.name} needs {show(name)}", f"call it as {self}")
        if param.kind == "ref" and type(given) is int:
            given = str(given)  # Order 1001 is order:1001.
        return param.load(param.store(given, resolve))

    def __str__(self) -> str:
        params = (f"{name}: {param.in_words}" for name, param in self.params.items())
        return f"{self.name}({', '.join(params)})"


@dataclass(frozen=True, eq=False)
class Trigger(Procedure):
    """A procedure that runs by itself once the check of `condition`, its `when`, holds."""

    condition: Rule

    @property
    def id(self) -> str:
        return self.condition.id


@dataclass(frozen=True, eq=False)
class Derivation:
    """How one field of one type gets its value."""

    entities: Glob
    field: Field
    operand: Operand

    @property
    def watches(self) -> list[Watch]:
        return [Watch(ID, (Only(self.entities),)), *self.operand.watches()]

    def updates(self, scope: Scope, stale: Collection[str | None]) -> dict[str, Entity]:
        """Give those `stale` entities (None: all) whose value was wrong, put right."""
        field, updated = self.field, dict[str, Entity]()
        evaluate = as_value_of(field, self.operand)
        named = (i for i in stale if i and self.entities.matches(i))
        for entity_id in matching(scope.after, self.entities) if None in stale else sorted(named):
            if (entity := scope.after.entity(entity_id)) is None:
                continue
            try:
                value = field.store(evaluate(scope.about(entity_id)), _of_type)
            except Fault as fault:
                message = f"{entity_id}.{field.name} cannot be derived: {fault.message}"
                raise Fault(fault.code, message) from None
            if not field.same(entity.get(field.name), value):
                updated[entity_id] = {**entity, field.name: value}
        return updated


def _of_type(reference: str, types: tuple[str, ...]) -> str:
    """In an import it may name a row that is yet to come, so only its form is checked."""
    if not is_id(reference) or (types and type_of(reference) not in types):
        raise Fault("wrong-type", f"{show(reference)} is no {' or '.join(types) or 'entity'}")
    return reference


def as_value_of(field: Field, operand: Operand) -> Evaluator:
    """Make the closure for a value that goes in a field. A collection's members are in order."""
    value = operand.evaluate
    if not field.is_many or isinstance(operand, Constant):
        return value
    return lambda scope: in_order(value(scope))
