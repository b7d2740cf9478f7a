"""Operands that read one entity at a time: constants, paths, and what expressions add."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain

from canonlog.compiler.rules.tree import Check, Evaluator, FieldValue, Operand, Scope
from canonlog.compiler.rules.watches import ANY_FIELD, Back, Route, Watch, from_entity
from canonlog.compiler.schema import Schema, is_id
from canonlog.compiler.state import ID, State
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

_OF_THE_WHOLE = frozenset((ID, ANY_FIELD))


@dataclass(frozen=True)
class Constant(Operand):
    """A literal."""

    value: Value

    def read(self, scope: Scope) -> list[FieldValue]:
        return [FieldValue(self.value)]

    def build(self) -> Evaluator:
        value = self.value
        return lambda scope: value

    @property
    def literals(self) -> Sequence[Value]:
        return members(self.value)

    def routes(self) -> Iterable[Route]:
        return [from_entity(value) for value in members(self.value) if is_id(value)]

    def describe(self, subject: str | None) -> str:
        return show(self.value)


@dataclass(frozen=True)
class Caller(Operand):
    """`$by`, `$operation` or `$now`."""

    name: str

    def read(self, scope: Scope) -> list[FieldValue]:
        return [FieldValue(scope.caller.get(self.name))]

    @property
    def field_names(self) -> Sequence[str]:
        return [self.name]

    def place(self, scope: Scope) -> tuple[str | None, str | None]:
        return scope.subject, self.name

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

    @property
    def field_names(self) -> Sequence[str]:
        return self.fields

    def read(self, scope: Scope) -> list[FieldValue]:
        return self.read_in(scope.before if self.before else scope.after, scope)

    def build(self) -> Evaluator:
        fields, anchor, before = self.fields, self.anchor, self.before

        def walk(scope: Scope) -> Value:
            state = scope.before if before else scope.after
            value: Value = anchor or scope.subject
            for name in fields:
                value = field_value(scope.schema, state, value, name)
            return scope.paid(value) if scope.work else value

        return walk

    def read_in(self, state: State, scope: Scope) -> list[FieldValue]:
        """Read it in a given state."""
        readings = [FieldValue(self.anchor or scope.subject)]
        for name in self.fields:
            readings = [
                _read_field(scope.schema, state, target, name, via)
                for via in readings
                for target in _targets(scope.schema, via)
            ]
        return readings

    def fields_read(self, scope: Scope) -> Iterable[list[FieldValue]]:
        ends = range(1, len(self.fields) + 1)
        return (replace(self, fields=self.fields[:end]).read(scope) for end in ends)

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

    def place(self, scope: Scope) -> tuple[str | None, str | None]:
        return self.anchor or scope.subject, self.dotted


def field_value(schema: Schema, state: State, holder: Value, name: str) -> Value:
    """Give a field as checks see it, or null if `holder` is no entity."""
    entity = state.entity(holder) if type(holder) is str else None
    if entity is None:
        return None
    if name in _OF_THE_WHOLE:
        return holder if name == ID else entity
    if name in schema.loaded_names and (field := schema.field(holder, name)):
        return field.load(entity.get(name))
    return entity.get(name)


def _targets(schema: Schema, via: FieldValue) -> list[Value]:
    if via.value is None and via.entity and via.field:
        field = schema.field(via.entity, via.field)
        return [] if field and field.is_many else [None]
    return via.value if isinstance(via.value, list) else [via.value]


def _read_field(
    schema: Schema, state: State, target: Value, name: str, via: FieldValue
) -> FieldValue:
    if not isinstance(target, str):
        return FieldValue(None, via.entity, via.field, is_cut=True)
    target = nfc(target)
    return FieldValue(field_value(schema, state, target, name), target, name)


@dataclass(frozen=True)
class SetSize(Operand):
    """The number of members of a set or a list."""

    path: Path
    is_count = takes_collection = True

    @property
    def is_single(self) -> bool:
        return self.path.is_single

    def read(self, scope: Scope) -> list[FieldValue]:
        return [
            each if each.is_cut else each._replace(value=len(members(scope.paid(each.value))))
            for each in self.path.read(scope)
        ]

    def place(self, scope: Scope) -> tuple[str | None, str | None]:
        return self.path.place(scope)

    def describe(self, subject: str | None) -> str:
        return f"the size of {self.path.describe(subject)}"


@dataclass(frozen=True)
class Arithmetic(Operand):
    """The sum or the product of a structured check's terms."""

    terms: tuple[Operand, ...]
    is_product: bool

    def read(self, scope: Scope) -> list[FieldValue]:
        values = [reading.value for operand in self.terms for reading in operand.read(scope)]
        if not all(map(is_number, values)):
            return [FieldValue(None)]
        combine, start = (multiply, 1) if self.is_product else (add, 0)
        numbers: list[Number] = [start, *map(exact, values)]
        return [FieldValue(reduce(combine, numbers))]

    def describe(self, subject: str | None) -> str:
        sign = " × " if self.is_product else " + "
        return "(" + sign.join(operand.describe(subject) for operand in self.terms) + ")"


@dataclass(frozen=True)
class Expression(Operand):
    """An operand that only an expression can have, with its `text`. It has exactly one value."""

    text: str

    @abstractmethod
    def build(self) -> Evaluator: ...

    def read(self, scope: Scope) -> list[FieldValue]:
        return [FieldValue(self.evaluate(scope))]

    def describe(self, subject: str | None) -> str:
        return self.text

    def origin(self, scope: Scope) -> str | None:
        return self.text


class Subject(Expression):
    """`self`."""

    def build(self) -> Evaluator:
        return lambda scope: scope.subject

    def routes(self) -> Iterable[Route]:
        return [()]


@dataclass(frozen=True)
class Local(Expression):
    """A parameter, or a name that a loop or an assignment has given."""

    ways_back: tuple[Route, ...] = ()
    # The other local names that it was worked out from.
    follows: tuple[str, ...] = field(default=(), compare=False)

    def build(self) -> Evaluator:
        name = self.text
        return lambda scope: scope.paid(scope.names.get(name))

    def routes(self) -> Iterable[Route]:
        return self.ways_back


@dataclass(frozen=True)
class Attribute(Expression):
    """A field of whichever entity `holder` yields."""

    holder: Operand
    name: str
    before: bool = False
    # It is only followed, and an entity that is new has no earlier reference to follow.
    is_link: bool = False

    @property
    def field_names(self) -> Sequence[str]:
        return [self.name]

    def build(self) -> Evaluator:
        holder, value_in = self.holder.evaluate, self._value_in
        return lambda scope: value_in(holder(scope), scope)

    def read(self, scope: Scope) -> list[FieldValue]:
        [via] = self.holder.read(scope)
        if not isinstance(via.value, str):
            return [FieldValue(None, via.entity, via.field, is_cut=True)]
        return [FieldValue(self._value_in(via.value, scope), nfc(via.value), self.name)]

    def fields_read(self, scope: Scope) -> Iterable[list[FieldValue]]:
        return [self.read(scope)]

    def watches(self) -> Iterable[Watch]:
        return [*super().watches(), *(Watch(self.name, route) for route in self.holder.routes())]

    def routes(self) -> Iterable[Route]:
        hop = () if self.name == ID else (Back(self.name),)
        return [(*hop, *route) for route in self.holder.routes()]

    def label(self, scope: Scope) -> str:
        [reading] = self.read(scope)
        return self.text if reading.is_cut or self.before else f"{reading.entity}.{self.name}"

    def origin(self, scope: Scope) -> str | None:
        return self.label(scope)

    def _value_in(self, holder: Value, scope: Scope) -> Value:
        if not isinstance(holder, str):
            return None
        holder = nfc(holder)
        is_earlier = self.before and not (self.is_link and scope.before.entity(holder) is None)
        state = scope.before if is_earlier else scope.after
        return scope.paid(field_value(scope.schema, state, holder, self.name))


@dataclass(frozen=True)
class Formula(Expression):
    """Anything that is worked out from other values: arithmetic, a function, a choice."""

    inputs: tuple[Operand | Check, ...]
    closure: Evaluator = field(repr=False)
    # What it reads by itself, and the ways back from the entities that it finds by itself.
    own_watches: tuple[Watch, ...] = ()
    own_routes: tuple[Route, ...] = ()
    before: bool = False

    def build(self) -> Evaluator:
        return self.closure

    def watches(self) -> Iterable[Watch]:
        return [*super().watches(), *self.own_watches]

    def routes(self) -> Iterable[Route]:
        inherited = (part.routes() for part in self.inputs if isinstance(part, Operand))
        return list(dict.fromkeys(chain(self.own_routes, *inherited)))

    def label(self, scope: Scope) -> str:
        return f"{self.text}, for {scope.subject}," if scope.subject else self.text
