"""Checks on a state. Each says whether it holds and, only when asked, on what evidence."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import TypeAlias

from canonlog.compiler.diagnostics import ABSENT
from canonlog.compiler.rules.operands import (
    Caller,
    Constant,
    Operand,
    Path,
    Reading,
    Size,
    is_count,
)
from canonlog.compiler.rules.scope import Scope
from canonlog.compiler.rules.watches import Watch
from canonlog.compiler.values import (
    Number,
    Value,
    add,
    exact,
    has_member,
    identity,
    is_number,
    order,
    same,
    show,
    subtract,
    to_json,
)


@dataclass(frozen=True)
class Finding:
    """The evidence that a check failed."""

    message: str
    object: str | None
    field: str | None
    source: Reading
    expected: Value = ABSENT
    actual: Value = ABSENT
    help: str | None = None
    # Two findings with one cause are the same fault, unless `excess` has grown.
    cause: Hashable = None
    excess: Number = 0


Test: TypeAlias = Callable[[Scope], bool]


class Check(ABC):
    @cached_property
    def holds(self) -> Test:
        """The check as a closure, which is built once and asks nothing of the tree again."""
        return self.build()

    @abstractmethod
    def build(self) -> Test: ...

    @abstractmethod
    def findings(self, scope: Scope, wanted: bool = True) -> list[Finding]:
        """Why the check does not come out as `wanted`."""

    @abstractmethod
    def watches(self) -> Iterable[Watch]: ...


@dataclass(frozen=True)
class Not(Check):
    check: Check

    def build(self) -> Test:
        holds = self.check.holds
        return lambda scope: not holds(scope)

    def findings(self, scope: Scope, wanted: bool = True) -> list[Finding]:
        vacuous = "a check that must fail holds, because its path leads to no entity"
        found = self.check.findings(scope, not wanted)
        return found or [Finding(vacuous, scope.subject, None, Reading(None))]

    def watches(self) -> Iterable[Watch]:
        return self.check.watches()


@dataclass(frozen=True)
class Combination(Check):
    checks: tuple[Check, ...]
    needs_all: bool

    def build(self) -> Test:
        tests, combine = [check.holds for check in self.checks], all if self.needs_all else any
        return lambda scope: combine(test(scope) for test in tests)

    def findings(self, scope: Scope, wanted: bool = True) -> list[Finding]:
        failing = [check for check in self.checks if check.holds(scope) != wanted]
        found = [finding for check in failing for finding in check.findings(scope, wanted)]
        if self.needs_all == wanted or not found:
            return found
        message = "; or else ".join(finding.message for finding in found)
        cause, excess = tuple(f.cause for f in found), reduce(add, (f.excess for f in found))
        return [replace(found[0], message=message, cause=cause, excess=excess)]

    def watches(self) -> Iterable[Watch]:
        return [watch for check in self.checks for watch in check.watches()]


# One comparison: what was read, and what it is held against.
Case: TypeAlias = tuple[Reading, Value]


@dataclass(frozen=True)
class Predicate(Check):
    """A test of one operand, which must pass for every member where that goes through a set."""

    operand: Operand
    against: Operand

    @abstractmethod
    def test(self, actual: Value, against: Value) -> bool: ...

    @abstractmethod
    def demand(self, against: Value) -> str:
        """The words that follow "must" or "must not"."""

    def cases(self, scope: Scope) -> Iterator[Case]:
        others = self.against.read(scope)
        return ((reading, other.value) for reading in self.readings(scope) for other in others)

    def readings(self, scope: Scope) -> list[Reading]:
        return self.operand.read(scope)

    def build(self) -> Test:
        if not (self.operand.is_single and self.against.is_single):
            return self.holds_in_each_case
        test, actual, against = self.test, self.operand.evaluate, self.against.evaluate
        return lambda scope: test(actual(scope), against(scope))

    def holds_in_each_case(self, scope: Scope) -> bool:
        return all(self.test(reading.value, against) for reading, against in self.cases(scope))

    def findings(self, scope: Scope, wanted: bool = True) -> list[Finding]:
        return [
            self.finding(scope, reading, against, wanted)
            for reading, against in self.cases(scope)
            if self.test(reading.value, against) != wanted
        ]

    def finding(self, scope: Scope, reading: Reading, against: Value, wanted: bool) -> Finding:
        must = "must" if wanted == self.is_positive else "must not"
        source = self.against.origin(scope)
        message = (
            f"{self.operand.label(scope)} "
            f"{'has a member that is' if reading.is_member else 'is'} {show(reading.value)}, "
            f"but {must} {self.demand(against)}{f' ({source})' if source else ''}"
        )
        excess = self.excess(reading.value, against) if wanted and is_count(self.operand) else None
        compared = (identity(reading.value) if self.value_is_cause else None, identity(against))
        return Finding(
            message,
            *place(self.operand, scope),
            source=reading,
            expected=self.expected(against),
            actual=to_json(reading.value),
            cause=(id(self), reading.entity, compared if excess is None else None),
            excess=excess or 0,
        )

    @property
    def is_positive(self) -> bool:
        return True

    @property
    def value_is_cause(self) -> bool:
        return True

    def expected(self, against: Value) -> Value:
        return to_json(against)

    def excess(self, actual: Value, against: Value) -> Number | None:
        """How far a count is from passing, for checks where that has a meaning."""
        return None

    def watches(self) -> Iterable[Watch]:
        return [*self.operand.watches(), *self.against.watches()]


def place(operand: Operand, scope: Scope) -> tuple[str | None, str | None]:
    """The object and field that a diagnostic about `operand` names."""
    if isinstance(operand, Size):
        operand = operand.path
    if isinstance(operand, Path):
        return operand.anchor or scope.subject, operand.dotted
    if isinstance(operand, Caller):
        return scope.subject, operand.name
    [reading] = operand.read(scope)
    return reading.entity or scope.subject, reading.field


@dataclass(frozen=True)
class Signed(Predicate):
    """Unlike `Not`, a negative predicate still speaks of every member of a set."""

    positive: bool

    @property
    def is_positive(self) -> bool:
        return self.positive


class Equals(Signed):
    def test(self, actual: Value, against: Value) -> bool:
        return same(actual, against) == self.positive

    def demand(self, against: Value) -> str:
        return f"be {show(against)}"

    def excess(self, actual: Value, against: Value) -> Number | None:
        if self.positive and is_number(actual) and is_number(against):
            return _distance(actual, against)
        return None


class Contains(Signed):
    def test(self, actual: Value, against: Value) -> bool:
        return (isinstance(actual, list) and has_member(actual, against)) == self.positive

    def demand(self, against: Value) -> str:
        return f"contain {show(against)}"

    @property
    def value_is_cause(self) -> bool:
        return False  # The set's other members have no part in the fault.


class OfEachMember(Predicate):
    """It holds on null, and each member of a set passes or fails by itself."""

    def build(self) -> Test:
        return self.holds_in_each_case

    def readings(self, scope: Scope) -> list[Reading]:
        return [member for reading in self.operand.read(scope) for member in _spread(reading)]


def _spread(reading: Reading) -> list[Reading]:
    if not isinstance(reading.value, list):
        return [reading]
    each = [reading._replace(value=member, is_member=True) for member in reading.value]
    return each or [reading._replace(value=None)]


class In(OfEachMember):
    def test(self, actual: Value, against: Value) -> bool:
        return actual is None or has_member(against, actual)

    def demand(self, against: Value) -> str:
        return f"be one of {show(against)}"


@dataclass(frozen=True)
class Exists(Predicate):
    against: Operand = Constant(None)  # noqa: RUF009

    def test(self, actual: Value, against: Value) -> bool:
        return actual not in (None, "", [])

    def demand(self, against: Value) -> str:
        return "have a value"

    def expected(self, against: Value) -> Value:
        return ABSENT


@dataclass(frozen=True)
class Range(OfEachMember):
    """`against` is the lower bound. A bound that is null does not bind."""

    upper: Operand

    def cases(self, scope: Scope) -> Iterator[Case]:
        highs = self.upper.read(scope)
        return ((read, (low, high.value)) for read, low in super().cases(scope) for high in highs)

    def test(self, actual: Value, against: Value) -> bool:
        low, high = against
        return actual is None or (
            (low is None or order(actual, low) in (0, 1))
            and (high is None or order(actual, high) in (-1, 0))
        )

    def demand(self, against: Value) -> str:
        low, high = against
        if low is None or high is None:
            return f"be at most {show(high)}" if low is None else f"be at least {show(low)}"
        return f"be from {show(low)} to {show(high)}"

    def expected(self, against: Value) -> Value:
        bounds = zip(("min", "max"), against, strict=True)
        return {name: to_json(bound) for name, bound in bounds if bound is not None}

    def excess(self, actual: Value, against: Value) -> Number | None:
        bounds = filter(is_number, against if is_number(actual) else ())
        return min((_distance(actual, bound) for bound in bounds), default=None)

    def watches(self) -> Iterable[Watch]:
        return [*super().watches(), *self.upper.watches()]


class Truthy(Exists):
    """As in Python: null, false, zero, and an empty text or collection are not true."""

    def test(self, actual: Value, against: Value) -> bool:
        return bool(actual)

    def demand(self, against: Value) -> str:
        return "be true, or have a value"


class Among(Signed):
    """Unlike `In`, it takes null for a value like any other."""

    def test(self, actual: Value, against: Value) -> bool:
        return (isinstance(against, list) and has_member(against, actual)) == self.positive

    def demand(self, against: Value) -> str:
        return f"be one of {show(against)}"


# For each sign: the orders that pass, and the words for it.
_COMPARISONS = {
    "<": ((-1,), "less than"),
    "<=": ((-1, 0), "at most"),
    ">": ((1,), "more than"),
    ">=": ((0, 1), "at least"),
}


@dataclass(frozen=True)
class Comparison(Predicate):
    """Unlike `Range`, it fails on null."""

    sign: str

    def test(self, actual: Value, against: Value) -> bool:
        return order(actual, against) in _COMPARISONS[self.sign][0]

    def demand(self, against: Value) -> str:
        return f"be {_COMPARISONS[self.sign][1]} {show(against)}"

    def excess(self, actual: Value, against: Value) -> Number | None:
        return _distance(actual, against) if is_number(actual) and is_number(against) else None


def _distance(a: Value, b: Value) -> Number:
    return max(subtract(exact(a), exact(b)), subtract(exact(b), exact(a)))
