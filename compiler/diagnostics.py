"""A diagnostic says what is wrong, where, on what evidence, and what might mend it."""

import difflib
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from dataclasses import field as dataclass_field
from enum import Enum
from typing import Any, Literal, Self, TypeAlias

from msgspec import convert, to_builtins

from canonlog.compiler.evidence import Evidence
from canonlog.compiler.values import Value, show

Severity: TypeAlias = Literal["error", "warning"]
Location: TypeAlias = tuple[str | int, ...]

_EXAMPLES = 3
_CAUSES_PER_COLUMN = 10


class _Absent(Enum):
    ABSENT = "absent"

    def __bool__(self) -> bool:
        return False


# Null is a value like any other, so "does not apply" needs a mark of its own.
ABSENT = _Absent.ABSENT


@dataclass(frozen=True, slots=True)
class SetBy:
    """The event that last set a field."""

    seq: int
    by: str
    quote: str | None


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One error or warning, with its place, its evidence and advice on mending it."""

    code: str
    message: str
    path: str = ""
    severity: Severity = "error"
    object: str | None = None
    field: str | None = None
    constraint: str | None = None
    expected: Value = ABSENT
    actual: Value = ABSENT
    set_by: SetBy | None = None
    help: str | None = None
    file: str | None = None
    line: int | None = None
    # The words of a text that it is about.
    quote: str | None = None
    column: int | None = None
    action: str | None = None
    # Of a failed requirement: each part of its test as written, and the value that it had.
    values: Mapping[str, Value] | None = None
    # The rule as the domain words it, for one who may not see the evidence. It is not stored.
    words: str | None = dataclass_field(default=None, compare=False, repr=False)
    # What puts it in words for a person. A model is told the IDs of `message` instead.
    evidence: Evidence | None = dataclass_field(default=None, compare=False, repr=False)

    def to_json(self) -> dict[str, Any]:
        """Give it as JSON, without the keys that do not apply."""
        data = {
            spec.name: value
            for spec in fields(self)
            if spec.compare and (value := getattr(self, spec.name)) is not spec.default
        }
        if self.set_by:
            data["set_by"] = asdict(self.set_by)
        return {"code": self.code, "severity": self.severity, "path": self.path} | data

    def to_stored_json(self) -> dict[str, Any]:
        """Give it as JSON with its evidence, so that it can be put in words later."""
        return self.to_json() | ({"evidence": to_builtins(self.evidence)} if self.evidence else {})

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """Read what `to_json` or `to_stored_json` gave. What a subclass added is passed over."""
        data = {spec.name: data[spec.name] for spec in fields(cls) if spec.name in data}
        if "evidence" in data:
            data = data | {"evidence": convert(data["evidence"], Evidence)}
        if "set_by" in data:
            data = data | {"set_by": SetBy(**data["set_by"])}
        return cls(**data)


class Fault(Exception):
    """An error that has no location yet. The caller that knows where it is adds that."""

    def __init__(self, code: str, message: str, help: str | None = None) -> None:
        super().__init__(message)
        self.code, self.message, self.help = code, message, help

    def at(self, location: Location, **evidence: Any) -> Diagnostic:
        """Make a diagnostic of it."""
        return Diagnostic(self.code, self.message, path_of(location), help=self.help, **evidence)


class Invalid(Exception):
    """A document that cannot be taken, with everything that is wrong in it."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__("; ".join(diagnostic.message for diagnostic in self.diagnostics))


def mistake(at: Location, message: str, help: str | None = None, code: str = "schema") -> Invalid:
    """Make an Invalid with one diagnostic."""
    return Invalid([Diagnostic(code, message, path_of(at), help=help)])


@contextmanager
def located(at: Location) -> Iterator[None]:
    """Turn a Fault into an Invalid at a place in a document."""
    try:
        yield
    except Fault as fault:
        raise Invalid([fault.at(at)]) from None


class Mistakes:
    """Gathers the mistakes of a document's parts, so that one pass reports them all."""

    def __init__(self) -> None:
        self._found: list[Diagnostic] = []

    @contextmanager
    def at(self, location: Location) -> Iterator[None]:
        """Run a block, and keep any Fault or Invalid from it for later."""
        try:
            with located(location):
                yield
        except Invalid as invalid:
            self._found += invalid.diagnostics

    def raise_any(self) -> None:
        """Raise Invalid if there was any mistake."""
        if self._found:
            raise Invalid(self._found)


def passes(diagnostics: Iterable[Diagnostic]) -> bool:
    """Whether none of the diagnostics is an error."""
    return all(diagnostic.severity != "error" for diagnostic in diagnostics)


def path_of(location: Location) -> str:
    """Write a location as text: `("state_changes", 0, "to")` is `state_changes[0].to`."""
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
    return "".join(parts).removeprefix(".")


def nearest(word: str, options: Iterable[str], likeness: float = 0.6) -> str | None:
    """Find the option that is spelt most like `word`, if any is close."""
    by_folded = {option.casefold(): option for option in options}
    matches = difflib.get_close_matches(word[:200].casefold(), by_folded, n=1, cutoff=likeness)
    return by_folded[matches[0]] if matches else None


def suggest(word: str, options: Iterable[str]) -> str | None:
    """Give help for a word that is not among `options`: the nearest, or else all of them."""
    options = list(options)
    if near := nearest(word, options):
        return f"did you mean {show(near)}?"
    return f"choose from {show(options, 400)}" if options else None


@dataclass(frozen=True, slots=True)
class Cause(Diagnostic):
    """The first diagnostic of a group, with the count of all and a few examples."""

    count: int = 0
    examples: tuple[dict[str, Any], ...] = ()


@dataclass
class _Group:
    examples: list[Diagnostic]
    count: int = 0

    def cause(self) -> Cause:
        first = self.examples[0]
        own = {spec.name: getattr(first, spec.name) for spec in fields(first)}
        if self.count > 1:
            is_alike = all(each.message == first.message for each in self.examples)
            own["message"] = (
                f"{self.count:,} rows{'' if is_alike else ', such as'}: {first.message}"
            )
        shown = ("line", "object", "message")
        told = ({key: v for key in shown if (v := getattr(d, key))} for d in self.examples)
        return Cause(**own, count=self.count, examples=tuple(told))


class Causes:
    """Groups diagnostics by code, file, and field or constraint, to tell many rows as one."""

    def __init__(self) -> None:
        self._groups: dict[Hashable, dict[str | None, _Group]] = {}

    def add(self, found: Diagnostic, value: str | None = None) -> None:
        """Count a diagnostic. Each distinct `value` makes a group of its own, up to a limit."""
        about = found.constraint or found.field
        by_value = self._groups.setdefault((found.code, found.severity, found.file, about), {})
        if value not in by_value and len(by_value) >= _CAUSES_PER_COLUMN:
            value = None
        group = by_value.setdefault(value, _Group([]))
        group.count += 1
        if group.count <= _EXAMPLES:
            group.examples.append(found)

    def commonest_first(self) -> list[Cause]:
        """List the groups, the largest first."""
        groups = [group for by_value in self._groups.values() for group in by_value.values()]
        return [group.cause() for group in sorted(groups, key=lambda group: -group.count)]
