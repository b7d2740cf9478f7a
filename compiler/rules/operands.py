"""Operands: the values that a check reads, and what must be watched for them to change."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, Protocol

from canonlog.compiler.ids import Glob
from canonlog.compiler.index import ID, reference_key
from canonlog.compiler.rules.watches import ANY_FIELD, Back, Everyone, Forward, Only, Watch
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


class Scope(NamedTuple):
    """Everything that one instance of a check may read."""

    schema: Schema
    before: State
    after: State
    subject: str | None
    caller: Mapping[str, Value]

    @classmethod
    def of(cls, schema: Schema, state: State, subject: str | None = None) -> "Scope":
        """One state, with no transaction."""
        return cls(schema, state, state, subject, {})

    @property
    def earlier(self) -> "Scope":
        return Scope(self.schema, self.before, self.before, self.subject, self.caller)

    def about(self, subject: str | None) -> "Scope":
        return Scope(self.schema, self.before, self.after, subject, self.caller)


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

    def values(self, scope: Scope) -> list[Value]:
        """Those of `read`. A check that holds needs no more, and most do."""
        return [reading.value for reading in self.read(scope)]

    @abstractmethod
    def watches(self) -> Iterable[Watch]: ...

    @abstractmethod
    def describe(self, subject: str | None) -> str: ...


@dataclass(frozen=True)
class Constant(Operand):
    value: Value

    def read(self, scope: Scope) -> list[Reading]:
        return [Reading(self.value)]

    def values(self, scope: Scope) -> list[Value]:
        return [self.value]

    def watches(self) -> Iterable[Watch]:
        return ()

    def describe(self, subject: str | None) -> str:
        return show(self.value)


@dataclass(frozen=True)
class Caller(Operand):
    """`$by` or `$operation`."""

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

    @property
    def dotted(self) -> str:
        return ".".join(self.fields)

    def read(self, scope: Scope) -> list[Reading]:
        return self.read_in(scope.before if self.before else scope.after, scope)

    def values(self, scope: Scope) -> list[Value]:
        state = scope.before if self.before else scope.after
        value: Value = self.anchor or scope.subject
        for name in self.fields:
            entity = state.entity(holder := value) if type(value) is str else None
            if entity is None or name in (ID, ANY_FIELD):
                return super().values(scope)  # Not a plain walk from one entity to the next.
            value = entity.get(name)
        field = scope.schema.field(holder, name) if name in scope.schema.decimal_names else None
        return [field.load(value) if field else value]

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
        start = (Only(Glob(self.anchor)), Everyone()) if self.anchor else ()
        for depth, name in enumerate(self.fields):
            yield Watch(name, (*map(Back, reversed(self.fields[:depth])), *start))

    def describe(self, subject: str | None) -> str:
        start = self.anchor or subject
        return f"{start}.{self.dotted}" if start else self.dotted


def _targets(schema: Schema, via: Reading) -> list[Value]:
    if via.value is None and via.entity and via.field:
        field = schema.field(via.entity, via.field)
        return [] if field and field.is_many else [None]
    return via.value if isinstance(via.value, list) else [via.value]


def _read_field(schema: Schema, state: State, target: Value, name: str, via: Reading) -> Reading:
    if not isinstance(target, str):
        return Reading(None, via.entity, via.field, is_cut=True)
    target = nfc(target)
    entity = state.entity(target)
    if entity is None or name == ID:
        return Reading(None if entity is None else target, target, name)
    if name == ANY_FIELD:
        return Reading(entity, target, name)
    field, stored = schema.field(target, name), entity.get(name)
    return Reading(field.load(stored) if field else stored, target, name)


@dataclass(frozen=True)
class Size(Operand):
    path: Path

    def read(self, scope: Scope) -> list[Reading]:
        return [
            reading if reading.is_cut else reading._replace(value=len(members(reading.value)))
            for reading in self.path.read(scope)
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
    def holds(self, scope: Scope) -> bool: ...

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
        start = (Only(Glob(self.anchor)), Everyone()) if self.anchor else ()
        watches = [*self.member_watches(), Watch(self.by, (Only(self.over),))]
        return [watch.then(Forward(self.by), *start) for watch in watches]

    def describe(self, subject: str | None) -> str:
        what = f"the total of {self.amount.describe(None)} over" if self.amount else "the number of"
        group = f" whose {self.by} is {self.anchor or subject}" if self.by else ""
        return f"{what} {'matching ' if self.where else ''}{self.over.pattern}{group}"


def is_count(operand: Operand) -> bool:
    return isinstance(operand, Size) or (isinstance(operand, Total) and operand.amount is None)
