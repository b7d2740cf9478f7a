"""A diagnostic says what is wrong, where, on what evidence, and what might mend it."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from enum import Enum
from typing import Any, Literal, Self, TypeAlias

from canonlog.compiler.values import Value, show

Severity: TypeAlias = Literal["error", "warning"]
Location: TypeAlias = tuple[str | int, ...]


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

    def to_json(self) -> dict[str, Any]:
        data = {
            spec.name: value
            for spec in fields(self)
            if (value := getattr(self, spec.name)) is not spec.default
        }
        if self.set_by:
            data["set_by"] = asdict(self.set_by)
        return {"code": self.code, "severity": self.severity, "path": self.path} | data

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        if "set_by" in data:
            data = data | {"set_by": SetBy(**data["set_by"])}
        return cls(**data)


class Fault(Exception):
    """Raised by a helper that knows what is wrong, for a caller that knows where."""

    def __init__(self, code: str, message: str, help: str | None = None) -> None:
        super().__init__(message)
        self.code, self.message, self.help = code, message, help

    def at(self, location: Location, **evidence: Any) -> Diagnostic:
        return Diagnostic(self.code, self.message, path_of(location), help=self.help, **evidence)


class Invalid(Exception):
    """A document that cannot be taken, with everything that is wrong in it."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__("; ".join(diagnostic.message for diagnostic in self.diagnostics))


def mistake(at: Location, message: str, help: str | None = None, code: str = "schema") -> Invalid:
    return Invalid([Diagnostic(code, message, path_of(at), help=help)])


@contextmanager
def located(at: Location) -> Iterator[None]:
    """Turns a Fault into a mistake at a place in a document."""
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
        try:
            with located(location):
                yield
        except Invalid as invalid:
            self._found += invalid.diagnostics

    def raise_any(self) -> None:
        if self._found:
            raise Invalid(self._found)


def passes(diagnostics: Iterable[Diagnostic]) -> bool:
    return all(diagnostic.severity != "error" for diagnostic in diagnostics)


def path_of(location: Location) -> str:
    """`("state_changes", 0, "to")` is written `state_changes[0].to`."""
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
    return "".join(parts).removeprefix(".")


def nearest(word: str, options: Iterable[str]) -> str | None:
    by_folded = {option.casefold(): option for option in options}
    matches = difflib.get_close_matches(word[:200].casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def suggest(word: str, options: Iterable[str]) -> str | None:
    """Help for a word that is not among `options`: the nearest, or else all of them."""
    options = list(options)
    if near := nearest(word, options):
        return f"did you mean {show(near)}?"
    return f"choose from {show(options, 400)}" if options else None
