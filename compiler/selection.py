"""Select entities by what they hold: `stage=Won`, `close_value>=1000`, `account.sector=retail`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from canonlog.compiler.binding.checks import CheckBinder
from canonlog.compiler.binding.operands import Frame
from canonlog.compiler.binding.types import field_at, types_matching
from canonlog.compiler.diagnostics import Fault, Invalid
from canonlog.compiler.fields import NUMERIC, TIMES, Field
from canonlog.compiler.names import Resolver
from canonlog.compiler.rules.checks import COMPARISONS
from canonlog.compiler.rules.operands import Path
from canonlog.compiler.rules.tree import Scope, Test
from canonlog.compiler.schema import Glob, Schema, type_of
from canonlog.compiler.spec import CheckSpec
from canonlog.compiler.state import State, fold, matching, reference_key
from canonlog.compiler.values import Value, has_member, members, nfc, order, show

OPERATORS = ("=", "!=", "<", "<=", ">", ">=", "~")

_FILTER = re.compile(r"\s*([^\s=!<>~]+)\s*(!=|<>|<=|>=|==|=|<|>|~)(.*)", re.DOTALL)
_AND = re.compile(r"\sand\s(?=[^\s=!<>~]+\s*[=!<>~])", re.IGNORECASE)


class Filter(NamedTuple):
    """A comparison of a field with a value, as a person writes it. A blank stands for no value."""

    path: str
    operator: str
    value: str

    def __str__(self) -> str:
        return f"{self.path} {self.operator} {show(self.value)}"


class ValueNotation(NamedTuple):
    """How values are written in filters, which is for the caller to say."""

    # Gives a value of the field as it is stored, or None for no value. Raises a Fault.
    read: Callable[[str, Field], Value]
    write: Callable[[Value], str]


def parse_filters(written: str) -> list[Filter]:
    """Parse one filter, or several joined by `and`. Raises a Fault."""
    filters = []
    for text in _AND.split(written):
        if not (found := _FILTER.fullmatch(text)):
            help = f"write FIELD=VALUE, with one of {' '.join(OPERATORS)}"
            raise Fault("syntax", f"{show(text)} is not a condition", help)
        operator = {"==": "=", "<>": "!="}.get(found[2], found[2])
        value = re.sub(r"""^(["'])(.*)\1$""", r"\2", found[3].strip())
        filters.append(Filter(nfc(found[1]), operator, nfc(value)))
    return filters


def select(
    schema: Schema,
    state: State,
    glob: Glob,
    conditions: Sequence[Filter | CheckSpec],
    notation: ValueNotation,
) -> Iterator[str]:
    """Yield the IDs that match a glob and meet every condition.

    Of the types that the glob spans, those to which the conditions cannot apply are left out. If
    that is all of them, it raises a Fault.
    """
    if not conditions:
        return matching(state, glob)
    names, binder = types_matching(schema, glob), _TestBinder(schema, state, notation)
    tests: dict[str, list[Test]] = {}
    faults = []
    for name in names or ["*"]:
        try:
            tests[name] = [binder.test(each, Glob(f"{name}:*")) for each in conditions]
        except Fault as fault:
            faults.append(fault)
        except Invalid as invalid:
            first = invalid.diagnostics[0]
            faults.append(Fault(first.code, first.message, first.help))
    if not tests:
        raise min(
            faults, key=lambda f: (f.code == "unknown-field", "did you mean" not in str(f.help))
        )
    scope = Scope.of(schema, state)
    ids = (i for name in sorted(tests) for i in binder.candidates(glob, name, conditions))
    return (
        i
        for i in filter(glob.matches, ids)
        if all(test(scope.about(i)) for test in tests[type_of(i) if names else "*"])
    )


@dataclass(frozen=True)
class _TestBinder:
    schema: Schema
    state: State
    notation: ValueNotation

    def candidates(
        self, glob: Glob, type_name: str, conditions: Sequence[Filter | CheckSpec]
    ) -> Iterable[str]:
        """List the entities of a type that may fit: by the index, if a reference is asked for."""
        if type_name == "*":
            return self.state.ids(glob.prefix)
        fields = self.schema.types[type_name].fields
        for path, operator, text in (each for each in conditions if isinstance(each, Filter)):
            field = fields.get(path)
            if field and field.kind == "ref" and operator == "=" and text not in ("", "null"):
                found = self.state.find(reference_key(str(self._value(text, field))), path)
                return (each for each in found if type_of(each) == type_name)
        return self.state.ids(max(glob.prefix, f"{type_name}:", key=len))

    def test(self, condition: Filter | CheckSpec, glob: Glob) -> Test:
        if isinstance(condition, CheckSpec):
            return self._check(condition, glob)
        names = tuple("$id" if name == "id" else name for name in condition.path.split("."))
        path = Path(names)
        holds = self._comparer(condition, field_at(self.schema, glob, names))
        return lambda scope: holds([m for found in path.read(scope) for m in members(found.value)])

    def _check(self, spec: CheckSpec, glob: Glob) -> Test:
        binder = CheckBinder(self.schema, Resolver(self.state))
        check = binder.check(spec, Frame(glob), ())
        if binder.totals or binder.unique_fields:
            raise Fault("schema", "a condition cannot be unique, nor count or total a whole world")
        return check.holds

    def _comparer(self, condition: Filter, field: Field | None) -> Callable[[list[Value]], bool]:
        path, operator, text = condition
        signs, _ = COMPARISONS.get(operator, ((), ""))
        if signs and field and field.kind not in (*NUMERIC, *TIMES):
            raise Fault("wrong-type", f"{operator} needs a number or a date, and {path} is neither")
        if operator == "~":
            sought = fold(text)
            return lambda values: any(sought in fold(self.notation.write(v)) for v in values)
        if not text or (text == "null" and not (field and text in field.values)):
            if signs:
                raise Fault("wrong-type", f"{path} {operator} needs a value")
            return lambda values: any(value != "" for value in values) == (operator == "!=")
        meant = [self._value(text, field.member)] if field else self._open_values(path, text)
        if signs:
            return lambda values: any(order(v, each) in signs for v in values for each in meant)
        return lambda values: any(has_member(meant, v) for v in values) == (operator == "=")

    def _open_values(self, path: str, text: str) -> list[Value]:
        """In an open domain, 7 may be a number or a text."""
        meant: list[Value] = [text]
        for field in (Field(path, "decimal"), Field(path, "bool"), Field(path, "ref")):
            with suppress(Fault):
                meant.append(self._value(text, field))
        return meant

    def _value(self, text: str, field: Field) -> Value:
        if field.kind == "ref":
            ids = (f"{name}:{text}" for name in field.targets)
            keyed = [i for i in ids if self.state.entity(i) is not None]
            return keyed[0] if len(keyed) == 1 else Resolver(self.state)(text, field.targets)
        if (value := self.notation.read(text, field)) is None:
            raise Fault("wrong-type", f"{show(text)} is not a value of {field.name}")
        return field.load(value)
