"""Field types: which values a field takes, their stored form, and the operations on them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import filterfalse
from typing import Literal, NamedTuple, TypeAlias

from canonlog.compiler.diagnostics import Fault, nearest
from canonlog.compiler.documents import INTEGERS
from canonlog.compiler.values import (
    Ordered,
    Value,
    add,
    are_plain_texts,
    as_date,
    as_datetime,
    exact,
    identity,
    is_number,
    members,
    same,
    show,
    stored_datetime,
    without,
)

ScalarType: TypeAlias = Literal[
    "text", "int", "float", "decimal", "bool", "date", "datetime", "enum", "ref"
]
Kind: TypeAlias = Literal[ScalarType, "duration", "any"]
# Turns a reference as written into an ID of one of the given types, or raises a Fault.
Resolve: TypeAlias = Callable[[str, tuple[str, ...]], str]

MAX_DECIMAL_DIGITS = 60
NUMERIC = ("int", "float", "decimal")
TIMES = ("date", "datetime")

_USE_SET = 'use "op": "set"'
_DECIMAL = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)", re.ASCII)
_STORED_DECIMAL = re.compile(r"(?:0|-?[1-9]\d{0,29})(?:\.\d{1,30})?", re.ASCII)


def as_written(reference: str, types: tuple[str, ...]) -> str:
    """Resolve a reference to itself, for a caller that deals in IDs or resolves them later."""
    return reference


@dataclass(frozen=True)
class Field:
    """The type of a field, of an action's parameter, or of an expression.

    A set or a list has the kind of its members. The kind `any` belongs to open domains, and
    `duration` to expressions.
    """

    name: str
    kind: Kind
    is_many: bool = False
    nullable: bool = False
    values: tuple[Value, ...] = ()
    targets: tuple[str, ...] = ()
    default: Value = None
    hidden: bool = False
    ask: str | None = None
    says: str | None = None
    is_ordered: bool = False
    derived: bool = False

    @cached_property
    def member(self) -> "Field":
        return replace(self, is_many=False, is_ordered=False, nullable=False)

    @property
    def is_required(self) -> bool:
        """Whether a value must be given for it."""
        return not self.nullable and self.default is None

    @property
    def collection(self) -> str:
        return "list" if self.is_ordered else "set"

    @property
    def in_words(self) -> str:
        """Its type in short, such as `int`, `set of fact` or `"open"|"shut"`."""
        options = self.targets or [show(value) for value in self.values] or [self.kind]
        return (f"{self.collection} of " if self.is_many else "") + "|".join(options)

    @property
    def samples(self) -> tuple[Value, ...]:
        """A few plain values of its kind, or an enum's own."""
        return self.values or KINDS[self.kind].samples

    @cached_property
    def stored_as_it_is(self) -> type | None:
        """The Python type, if any, of which every value is already in its stored form."""
        return None if self.is_many else {"text": str, "bool": bool}.get(self.kind)

    @cached_property
    def needs_loading(self) -> bool:
        """Whether its stored form is not the value that checks see."""
        return self.kind == "decimal" or self.is_ordered

    def require_writable(self) -> "Field":
        """Give the field, or raise a Fault if it is derived."""
        if self.derived:
            message = f"{self.name} is derived, and cannot be written"
            raise Fault("derived-field", message, "change the fields that it follows from")
        return self

    def store(self, value: Value, resolve: Resolve) -> Value:
        """Give the stored form of `value`. Raises a Fault if the field cannot hold it."""
        if value is None:
            if self.nullable:
                return None
            raise Fault("wrong-type", f"{self.name} is not nullable, and cannot be set to null")
        if isinstance(value, list) and (self.is_many or self.kind == "any"):
            stored = [self.store_member(member, resolve) for member in value]
            return stored if self.is_ordered else list(_by_identity(self, stored).values())
        if self.is_many:
            message = f"{self.name} is a {self.collection}, and takes a list, not {show(value)}"
            raise Fault("wrong-type", message, 'to add one member, use "op": "append"')
        return self.store_member(value, resolve)

    def store_member(self, value: Value, resolve: Resolve) -> Value:
        """Give the stored form of a single value, or of one member of a set or a list."""
        if self.kind == "ref" and isinstance(value, str):
            return resolve(value, self.targets)
        stored = self._store_scalar(value)
        if stored is None:
            message = f"{self.name} takes {KINDS[self.kind].takes}, not {show(value)}"
            raise Fault("wrong-type", message, self._enum_help(value))
        return stored

    def load(self, stored: Value) -> Value:
        """Give a stored value as checks see it. One that no longer fits is passed as it is."""
        if self.is_ordered and isinstance(stored, list):
            return Ordered(map(self.member.load, stored))
        if self.kind != "decimal":
            return stored
        if isinstance(stored, list):
            return [self.load(member) for member in stored]
        return Decimal(stored) if isinstance(stored, str) and _DECIMAL.fullmatch(stored) else stored

    def same(self, a: Value, b: Value) -> bool:
        """Whether two stored values are equal."""
        return same(self.load(a), self.load(b)) if self.needs_loading else same(a, b)

    def _store_scalar(self, value: Value) -> Value:
        if self.kind == "enum":
            if type(value) is str and value in self.values:
                return value
            return next((option for option in self.values if same(option, value)), None)
        return KINDS[self.kind].store(value)

    def _enum_help(self, value: Value) -> str | None:
        if self.kind != "enum":
            return None
        near = nearest(str(value), map(str, self.values))
        allowed = f"the allowed values are {show(list(self.values), 400)}"
        return f"did you mean {show(near)}? {allowed}" if near else allowed


def _int(value: Value) -> int | None:
    if type(value) is int:
        return value if value in INTEGERS else None
    if is_number(value) and value == int(value) and int(value) in INTEGERS:
        return int(value)
    return None


def _float(value: Value) -> float | None:
    return float(value) if is_number(value) and abs(float(value)) != float("inf") else None


def _decimal(value: Value) -> str | None:
    if type(value) is str and _STORED_DECIMAL.fullmatch(value):
        return value
    if isinstance(value, str) and _DECIMAL.fullmatch(value):
        value = Decimal(value)
    if not is_number(value):
        return None
    number = Decimal(exact(value))
    text = f"{number if number else number.copy_abs():f}"
    return text if sum(map(str.isdigit, text)) <= MAX_DECIMAL_DIGITS else None


def _date(value: Value) -> str | None:
    return value if as_date(value) else None


def _datetime(value: Value) -> str | None:
    instant = as_datetime(value)
    return stored_datetime(instant) if instant else None


def _any(value: Value) -> Value:
    if isinstance(value, str | bool):
        return value
    return _int(value) if isinstance(value, int) else _float(value)


def _only(kind: type) -> Callable[[Value], Value]:
    return lambda value: value if isinstance(value, kind) else None


class _KindTraits(NamedTuple):
    # What a field of this kind takes, in a message.
    takes: str
    # Gives the stored form, or None for a value that does not fit.
    store: Callable[[Value], Value] = lambda value: None
    # What an expression's messages call it. Values of different families are never equal.
    family: str | None = None
    # Values to try where a domain suggests none.
    samples: tuple[Value, ...] = ()


_DECIMAL_IN_WORDS = f'a decimal such as "19.99", of at most {MAX_DECIMAL_DIGITS} digits'
KINDS: dict[Kind, _KindTraits] = {
    "text": _KindTraits("text", _only(str), "text", ("x", "y")),
    "int": _KindTraits("a whole number of at most 64 bits", _int, "a number", (0, 1)),
    "float": _KindTraits("a number", _float, "a number", (0, 1)),
    "decimal": _KindTraits(_DECIMAL_IN_WORDS, _decimal, "a number", (0, 1)),
    "bool": _KindTraits("true or false", _only(bool), "true or false", (True, False)),
    "date": _KindTraits("a date written YYYY-MM-DD", _date, "a date", ("2030-01-01",)),
    "datetime": _KindTraits(
        "a time written 2026-03-01T09:30:00Z", _datetime, "a datetime", ("2030-01-01T00:00:00Z",)
    ),
    "duration": _KindTraits("a duration such as days(3)", family="a duration"),
    "enum": _KindTraits("one of its listed values"),
    "ref": _KindTraits("the ID of an entity", family="an entity"),
    "any": _KindTraits(
        "text, a number, true, false, or a list of these", _any, None, (True, False, 0, 1, "x")
    ),
}


def apply_operation(op: str, field: Field, old: Value, operand: Value, resolve: Resolve) -> Value:
    """Give a field's stored value after `set`, `append`, `remove` or `add`. Raises a Fault."""
    if op == "set":
        return field.store(operand, resolve)
    if op == "add":
        return _add(field, old, operand, resolve)
    if not field.is_many and not (field.kind == "any" and isinstance(old, list | None)):
        message = f"{op} needs a set or a list, and {field.name} is neither"
        raise Fault("wrong-type", message, _USE_SET)
    given = operand if isinstance(operand, list) else [operand]
    stored = [field.store_member(member, resolve) for member in given]
    if field.is_ordered and op == "append":
        return [*members(old), *stored]
    if field.is_ordered:
        return field.store(without(field.load(members(old)), field.load(stored)), as_written)
    if not field.needs_loading and are_plain_texts(both := [*members(old), *stored]):
        kept = dict.fromkeys(both)
        return list(kept if op == "append" else filterfalse(set(stored).__contains__, kept))
    named, had = _by_identity(field, stored), _by_identity(field, members(old))
    if op == "append":
        return [*had.values(), *(member for key, member in named.items() if key not in had)]
    return [member for key, member in had.items() if key not in named]


def _add(field: Field, old: Value, operand: Value, resolve: Resolve) -> Value:
    current = field.load(old)
    if field.is_many or field.kind not in (*NUMERIC, "any"):
        help = 'use "op": "append"' if field.is_many else _USE_SET
        raise Fault("wrong-type", f"add needs a number, and {field.name} is not one", help)
    if not is_number(current):
        help = f"{_USE_SET}, or give the field a default"
        raise Fault("wrong-type", f"{field.name} is {show(old)}, so nothing can be added", help)
    amount = field.load(field.store_member(operand, resolve))
    if not is_number(amount):
        raise Fault("wrong-type", f"add takes a number, not {show(operand)}")
    return field.store_member(add(exact(current), exact(amount)), resolve)


def _by_identity(field: Field, stored: list[Value]) -> dict[str, Value]:
    return {identity(field.load(member)): member for member in stored}
