"""Operands: the values that a check reads, and what must be watched for them to change."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple, Protocol, TypeAlias

from canonlog.compiler.ids import Glob, is_id
from canonlog.compiler.index import ID, reference_key
from canonlog.compiler.rules.scope import Scope
from canonlog.compiler.rules.watches import (
    ANY_FIELD,
    Back,
    Everyone,
    Forward,
    Only,
    Route,
    Watch,
    from_entity,
)
from canonlog.compiler.schema import Schema
from canonlog.compiler.state import State, matching
from canonlog.compiler.values import (
    Number,
    Value,
    add,
    exact,
    is_number,
    members,
    multiply,
    nfc,
    show,
)

Evaluator: TypeAlias = Callable[[Scope], Value]


class Reading(NamedTuple):
    """A value, and the entity and field that hold it, if any do."""

    value: Value
    entity: str | None = None
    field: str | None = None
    # The path ended early, and `field` is the link that was null.
    is_cut: bool = False
    # The value is one of several in the field.
    is_member: bool = False


class Operand(ABC):
    @abstractmethod
    def read(self, scope: Scope) -> list[Reading]:
        """One reading, or one for each member where a path goes through a set."""

    @property
    def is_single(self) -> bool:
        """Whether there is always exactly one reading."""
        return True

    @cached_property
    def evaluate(self) -> Evaluator:
        """Gives the value of a single operand. A check that holds needs no more, and most do."""
        return self.build()

    def build(self) -> Evaluator:
        return lambda scope: self.read(scope)[0].value

    @abstractmethod
    def watches(self) -> Iterable[Watch]: ...

    def routes(self) -> Iterable[Route]:
        """The ways from an entity that this may yield back to the instances for which it does."""
        return ()

    @abstractmethod
    def describe(self, subject: str | None) -> str: ...

    def label(self, scope: Scope) -> str:
        """How a diagnostic names it."""
        return self.describe(scope.subject)

    def origin(self, scope: Scope) -> str | None:
        """Where its value came from, for a diagnostic that holds another value against it."""
        return None


@dataclass(frozen=True)
class Constant(Operand):
    value: Value

    def read(self, scope: Scope) -> list[Reading]:
        return [Reading(self.value)]

    def build(self) -> Evaluator:
        value = self.value
        return lambda scope: value

    def watches(self) -> Iterable[Watch]:
        return ()

    def routes(self) -> Iterable[Route]:
        return [from_entity(value) for value in members(self.value) if is_id(value)]

    def describe(self, subject: str | None) -> str:
        return show(self.value)


@dataclass(frozen=True)
class Caller(Operand):
    """`$by`, `$operation` or `$now`."""

    name: str

    def read(self, scope: Scope) -> list[Reading]:
        return [Reading(scope.caller.get(self.name))]

    def watches(self) -> Iterable[Watch]:
        return ()

    def describe(self, subject: str | None) -> str:
        return self.name


@dataclass(frozen=True)
class Path(Operand):
    """Fields walked from the subject, or from a fixed entity."""

    fields: tuple[str, ...]
    anchor: str | None = None
    before: bool = False
    # Whether the types say that no link of it is a set.
    has_single_links: bool = False

    @property
    def is_single(self) -> bool:
        return self.has_single_links or len(self.fields) == 1

    @property
    def dotted(self) -> str:
        return ".".join(self.fields)

    def read(self, scope: Scope) -> list[Reading]:
        return self.read_in(scope.before if self.before else scope.after, scope)

    def build(self) -> Evaluator:
        fields, anchor, before = self.fields, self.anchor, self.before

        def walk(scope: Scope) -> Value:
            state = scope.before if before else scope.after
            value: Value = anchor or scope.subject
            for name in fields:
                value = field_value(scope.schema, state, value, name)
            return scope.paid(value)

        return walk

    def read_in(self, state: State, scope: Scope) -> list[Reading]:
        readings = [Reading(self.anchor or scope.subject)]
        for name in self.fields:
            readings = [
                _read_field(scope.schema, state, target, name, via)
                for via in readings
                for target in _targets(scope.schema, via)
            ]
        return readings

    def watches(self) -> Iterable[Watch]:
        return [Watch(name, self._back(depth)) for depth, name in enumerate(self.fields)]

    def routes(self) -> Iterable[Route]:
        return [self._back(len(self.fields) - (self.fields[-1] == ID))]

    def _back(self, depth: int) -> Route:
        start = from_entity(self.anchor) if self.anchor else ()
        return *map(Back, reversed(self.fields[:depth])), *start

    def describe(self, subject: str | None) -> str:
        start = self.anchor or subject
        return f"{start}.{self.dotted}" if start else self.dotted

    def origin(self, scope: Scope) -> str | None:
        return self.label(scope) + (" before" if self.before else "")


def field_value(schema: Schema, state: State, holder: Value, name: str) -> Value:
    """A field as checks see it. It is null if `holder` is no entity."""
    entity = state.entity(holder) if type(holder) is str else None
    if entity is None:
        return None
    if name in (ID, ANY_FIELD):
        return holder if name == ID else entity
    field = schema.field(holder, name) if name in schema.loaded_names else None
    return field.load(entity.get(name)) if field else entity.get(name)


def _targets(schema: Schema, via: Reading) -> list[Value]:
    if via.value is None and via.entity and via.field:
        field = schema.field(via.entity, via.field)
        return [] if field and field.is_many else [None]
    return via.value if isinstance(via.value, list) else [via.value]


def _read_field(schema: Schema, state: State, target: Value, name: str, via: Reading) -> Reading:
    if not isinstance(target, str):
        return Reading(None, via.entity, via.field, is_cut=True)
    target = nfc(target)
    return Reading(field_value(schema, state, target, name), target, name)


@dataclass(frozen=True)
class Size(Operand):
    path: Path

    @property
    def is_single(self) -> bool:
        return self.path.is_single

    def read(self, scope: Scope) -> list[Reading]:
        return [
            each if each.is_cut else each._replace(value=len(members(scope.paid(each.value))))
            for each in self.path.read(scope)
        ]

    def watches(self) -> Iterable[Watch]:
        return self.path.watches()

    def describe(self, subject: str | None) -> str:
        return f"the size of {self.path.describe(subject)}"


@dataclass(frozen=True)
class Arithmetic(Operand):
    operands: tuple[Operand, ...]
    is_product: bool

    def read(self, scope: Scope) -> list[Reading]:
        values = [reading.value for operand in self.operands for reading in operand.read(scope)]
        if not all(map(is_number, values)):
            return [Reading(None)]
        combine, start = (multiply, 1) if self.is_product else (add, 0)
        numbers: list[Number] = [start, *map(exact, values)]
        return [Reading(reduce(combine, numbers))]

    def watches(self) -> Iterable[Watch]:
        return [watch for operand in self.operands for watch in operand.watches()]

    def describe(self, subject: str | None) -> str:
        sign = " × " if self.is_product else " + "
        return "(" + sign.join(operand.describe(subject) for operand in self.operands) + ")"


class Condition(Protocol):
    @property
    def holds(self) -> Callable[[Scope], bool]: ...

    def watches(self) -> Iterable[Watch]: ...


@dataclass(frozen=True)
class Total(Operand):
    """A sum over entities; with no `amount`, a count of them.

    Without `by` it spans the world, so its value is kept as a running tally under `key`.
    """

    key: str
    over: Glob
    amount: Operand | None
    where: tuple[Condition, ...]
    by: str | None
    anchor: str | None
    before: bool

    def read(self, scope: Scope) -> list[Reading]:
        state = scope.before if self.before else scope.after
        if self.by is None:
            return [Reading(state.tally(self.key))]
        group = state.find(reference_key(self.anchor or scope.subject or ""), self.by)
        return [Reading(self.sum(scope.schema, state, group))]

    def recount(self, schema: Schema, state: State) -> Number:
        return self.sum(schema, state, matching(state, self.over))

    def sum(self, schema: Schema, state: State, entity_ids: Iterable[str]) -> Number:
        total: Number = 0
        for entity_id in filter(self.over.matches, entity_ids):
            scope = Scope.of(schema, state, entity_id)
            if state.entity(entity_id) is None or not all(c.holds(scope) for c in self.where):
                continue
            for reading in self.amount.read(scope) if self.amount else [Reading(1)]:
                if is_number(reading.value):
                    total = add(total, exact(reading.value))
        return total

    def member_watches(self) -> list[Watch]:
        """These lead to the entities whose share of the sum may have changed."""
        watches = [Watch(ID), *(watch for check in self.where for watch in check.watches())]
        watches += self.amount.watches() if self.amount else ()
        return [watch.then(Only(self.over)) for watch in watches]

    def watches(self) -> Iterable[Watch]:
        if self.by is None:
            return [watch.then(Everyone()) for watch in self.member_watches()]
        start = from_entity(self.anchor) if self.anchor else ()
        watches = [*self.member_watches(), Watch(self.by, (Only(self.over),))]
        return [watch.then(Forward(self.by), *start) for watch in watches]

    def describe(self, subject: str | None) -> str:
        what = f"the total of {self.amount.describe(None)} over" if self.amount else "the number of"
        group = f" whose {self.by} is {self.anchor or subject}" if self.by else ""
        return f"{what} {'matching ' if self.where else ''}{self.over.pattern}{group}"


def is_count(operand: Operand) -> bool:
    return isinstance(operand, Size) or (isinstance(operand, Total) and operand.amount is None)
