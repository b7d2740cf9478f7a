"""Pick entities by what they hold: `stage=Won`, `close_value>=1000`, `account.sector=retail`."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from canonlog.compiler import (
    NUMERIC,
    TIMES,
    CheckBinder,
    CheckSpec,
    Fault,
    Field,
    Frame,
    Glob,
    Invalid,
    Path,
    Resolver,
    Schema,
    Scope,
    State,
    Total,
    Value,
    field_at,
    fold,
    has_member,
    matching,
    members,
    nfc,
    order,
    shaped,
    show,
    type_of,
    types_matching,
)
from canonlog.engine.tables.spelling import spelled
from canonlog.engine.tables.values.numbers import POINT
from canonlog.engine.tables.values.readers import Notation, reader_for
from canonlog.engine.text import parse_json

OPERATORS = ("=", "!=", "<", "<=", ">", ">=", "~")

_Test: TypeAlias = Callable[[Scope], bool]
_COMPARISON = re.compile(r"\s*([^\s=!<>~]+)\s*(!=|<>|<=|>=|==|=|<|>|~)(.*)", re.DOTALL)
_AND = re.compile(r"\sand\s(?=[^\s=!<>~]+\s*[=!<>~])", re.IGNORECASE)
_ORDERS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


class Comparison(NamedTuple):
    """`value` is written as in a cell. A blank one stands for no value."""

    path: str
    operator: str
    value: str

    def __str__(self) -> str:
        return f"{self.path} {self.operator} {show(self.value)}"


Condition: TypeAlias = Comparison | CheckSpec


def parse_conditions(written: Sequence[str]) -> list[Condition]:
    """Each is a comparison, several joined by `and`, or a check as JSON. Raises a Fault."""
    conditions: list[Condition] = []
    for text in written:
        if text.lstrip().startswith("{"):
            with _as_fault():
                conditions.append(shaped(CheckSpec, parse_json(text)))
        else:
            conditions += map(_comparison, _AND.split(text))
    return conditions


def select(
    schema: Schema, state: State, glob: Glob, conditions: Sequence[Condition]
) -> Iterator[str]:
    """Of the types that `glob` spans, those that the conditions cannot apply to are left out."""
    if not conditions:
        return matching(state, glob)
    names = types_matching(schema, glob)
    tests: dict[str, list[_Test]] = {}
    faults = []
    for name in names or ["*"]:
        try:
            tests[name] = [_bind(each, Glob(f"{name}:*"), schema, state) for each in conditions]
        except Fault as fault:
            faults.append(fault)
    if not tests:
        raise min(
            faults, key=lambda f: (f.code == "unknown-field", "did you mean" not in str(f.help))
        )
    scope = Scope.of(schema, state)
    ids = (i for name in sorted(tests) for i in state.ids(_narrower(glob.prefix, name)))
    return (
        i
        for i in filter(glob.matches, ids)
        if all(test(scope.about(i)) for test in tests[type_of(i) if names else "*"])
    )


def _narrower(prefix: str, type_name: str) -> str:
    return prefix if type_name == "*" else max(prefix, f"{type_name}:", key=len)


def _comparison(text: str) -> Comparison:
    if not (found := _COMPARISON.fullmatch(text)):
        help = f"write FIELD=VALUE, with one of {' '.join(OPERATORS)}"
        raise Fault("syntax", f"{show(text)} is not a condition", help)
    value = re.sub(r"""^(["'])(.*)\1$""", r"\2", found[3].strip())
    return Comparison(nfc(found[1]), {"==": "=", "<>": "!="}.get(found[2], found[2]), nfc(value))


def _bind(condition: Condition, glob: Glob, schema: Schema, state: State) -> _Test:
    if isinstance(condition, CheckSpec):
        totals: dict[str, Total] = {}
        binder = CheckBinder(schema, Resolver(state), totals, set())
        with _as_fault():
            check = binder.check(condition, Frame(glob), ())
        if totals or binder.unique_fields:
            raise Fault("schema", "a condition cannot be unique, nor count or total a whole world")
        return check.holds
    names = tuple("$id" if name == "id" else name for name in condition.path.split("."))
    path, field = Path(names), field_at(schema, glob, names)
    holds = _Comparer.of(condition, field, state).holds
    return lambda scope: holds([m for found in path.read(scope) for m in members(found.value)])


@dataclass(frozen=True)
class _Comparer:
    operator: str
    # In an open domain, 7 may be a number or a text.
    meanings: list[Value]

    @classmethod
    def of(cls, condition: Comparison, field: Field | None, state: State) -> "_Comparer":
        path, operator, text = condition
        if operator in _ORDERS and field and field.kind not in (*NUMERIC, *TIMES):
            raise Fault("wrong-type", f"{operator} needs a number or a date, and {path} is neither")
        if operator == "~":
            return cls(operator, [fold(text)])
        if not text or (text == "null" and not (field and text in field.values)):
            if operator in _ORDERS:
                raise Fault("wrong-type", f"{path} {operator} needs a value")
            return cls(operator, [])
        if field:
            return cls(operator, [read_value(text, field.member, state)])
        meanings: list[Value] = [text]
        for each in (Field(path, "decimal"), Field(path, "bool"), Field(path, "ref")):
            with suppress(Fault):
                meanings.append(read_value(text, each, state))
        return cls(operator, meanings)

    def holds(self, values: list[Value]) -> bool:
        if self.operator == "~":
            return any(self.meanings[0] in fold(spelled(value)) for value in values)
        if self.operator in _ORDERS:
            wanted = _ORDERS[self.operator]
            return any(order(v, meaning) in wanted for v in values for meaning in self.meanings)
        if not self.meanings:
            return any(value != "" for value in values) == (self.operator == "!=")
        return any(has_member(self.meanings, value) for value in values) == (self.operator == "=")


def read_value(text: str, field: Field, state: State) -> Value:
    """As checks see it."""

    def resolve(cell: object) -> str:
        keyed = [i for name in field.targets if state.entity(i := f"{name}:{text}") is not None]
        return keyed[0] if len(keyed) == 1 else Resolver(state)(text, field.targets)

    try:
        value = reader_for(field, Notation(POINT, is_coerced=True), resolve)(text)
    except Fault as fault:
        if field.kind in ("ref", "enum"):
            raise
        help = "write it YYYY-MM-DD" if field.kind in TIMES else None
        raise Fault(fault.code, fault.message, help) from None
    if value is None:
        raise Fault("wrong-type", f"{show(text)} is not a value of {field.name}")
    return field.load(value)


@contextmanager
def _as_fault() -> Iterator[None]:
    try:
        yield
    except Invalid as invalid:
        first = invalid.diagnostics[0]
        raise Fault(first.code, first.message, first.help) from None
