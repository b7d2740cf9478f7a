"""Checks on one state: comparisons of operands, and `not`, `all` and `any`."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import TypeAlias

from canonlog.compiler.diagnostics import ABSENT
from canonlog.compiler.rules.operands import Constant
from canonlog.compiler.rules.tree import Check, CheckFailure, FieldValue, Operand, Scope, Test
from canonlog.compiler.values import (
    Number,
    Value,
    add,
    distance,
    has_member,
    identity,
    is_number,
    order,
    same,
    show,
    to_json,
)


@dataclass(frozen=True)
class Not(Check):
    """Holds where its check fails."""

    check: Check

    def build(self) -> Test:
        holds = self.check.holds
        return lambda scope: not holds(scope)

    def failures(self, scope: Scope, wanted: bool = True) -> list[CheckFailure]:
        vacuous = "a check that must fail holds, because its path leads to no entity"
        found = self.check.failures(scope, not wanted)
        return found or [CheckFailure(vacuous, scope.subject)]

    def split(self, wanted: bool) -> tuple[list[tuple[Check, bool]], bool]:
        return [(self.check, not wanted)], True


@dataclass(frozen=True)
class Combination(Check):
    """Holds if all of its checks do, or if any does."""

    checks: tuple[Check, ...]
    needs_all: bool

    def build(self) -> Test:
        tests, needs_all = [check.holds for check in self.checks], self.needs_all

        def holds(scope: Scope) -> bool:
            for test in tests:
                if test(scope) != needs_all:
                    return not needs_all
            return needs_all

        return holds

    def failures(self, scope: Scope, wanted: bool = True) -> list[CheckFailure]:
        failing = [check for check in self.checks if check.holds(scope) != wanted]
        found = [failure for check in failing for failure in check.failures(scope, wanted)]
        if self.needs_all == wanted or not found:
            return found
        message = "; or else ".join(failure.message for failure in found)
        cause, excess = tuple(f.cause for f in found), reduce(add, (f.excess for f in found))
        return [replace(found[0], message=message, cause=cause, excess=excess)]

    def split(self, wanted: bool) -> tuple[list[tuple[Check, bool]], bool]:
        return [(check, wanted) for check in self.checks], self.needs_all == wanted


def all_of(checks: Sequence[Check]) -> Check:
    """Combine checks into one that needs them all."""
    return checks[0] if len(checks) == 1 else Combination(tuple(checks), needs_all=True)


# One comparison: what was read, and what it is held against.
_Case: TypeAlias = tuple[FieldValue, Value]


@dataclass(frozen=True)
class Predicate(Check):
    """A test of one operand, which must pass for every member where that goes through a set."""

    operand: Operand
    against: Operand
    positive = True
    _verb = "be"
    _value_is_cause = True

    @abstractmethod
    def _test(self, actual: Value, against: Value) -> bool: ...

    def _demand(self, against: Value) -> str:
        """The words that follow "must" or "must not"."""
        return f"{self._verb} {show(against)}"

    def _cases(self, scope: Scope) -> Iterator[_Case]:
        others = self.against.read(scope)
        return ((reading, other.value) for reading in self._values(scope) for other in others)

    def _values(self, scope: Scope) -> list[FieldValue]:
        return self.operand.read(scope)

    def build(self) -> Test:
        if not (self.operand.is_single and self.against.is_single):
            return self._holds_in_each_case
        test, actual, against = self._test, self.operand.evaluate, self.against.evaluate
        if isinstance(self.against, Constant):
            value = self.against.value
            return lambda scope: test(actual(scope), value)
        return lambda scope: test(actual(scope), against(scope))

    def _holds_in_each_case(self, scope: Scope) -> bool:
        return all(self._test(reading.value, against) for reading, against in self._cases(scope))

    def failures(self, scope: Scope, wanted: bool = True) -> list[CheckFailure]:
        return [
            self._failure(scope, reading, against, wanted)
            for reading, against in self._cases(scope)
            if self._test(reading.value, against) != wanted
        ]

    def _failure(
        self, scope: Scope, reading: FieldValue, against: Value, wanted: bool
    ) -> CheckFailure:
        must = "must" if wanted == self.positive else "must not"
        source = self.against.origin(scope)
        message = (
            f"{self.operand.label(scope)} "
            f"{'has a member that is' if reading.is_member else 'is'} {show(reading.value)}, "
            f"but {must} {self._demand(against)}{f' ({source})' if source else ''}"
        )
        excess = self._excess(reading.value, against) if wanted and self.operand.is_count else None
        compared = (identity(reading.value) if self._value_is_cause else None, identity(against))
        return CheckFailure(
            message,
            *self.operand.place(scope),
            source=reading,
            expected=self._expected(against),
            actual=to_json(reading.value),
            cause=(id(self), reading.entity, compared if excess is None else None),
            excess=excess or 0,
        )

    def _expected(self, against: Value) -> Value:
        return to_json(against)

    def _excess(self, actual: Value, against: Value) -> Number | None:
        """How far a count is from passing, for checks where that has a meaning."""
        return None

    def misses(self, scope: Scope, wanted: bool) -> Iterable[tuple[FieldValue, list[Value]]]:
        for reading, against in self._cases(scope):
            if self._test(reading.value, against) != wanted:
                yield reading, self._compared_with(against)

    def _compared_with(self, against: Value) -> list[Value]:
        return list(against) if isinstance(against, list | tuple) else [against]


@dataclass(frozen=True)
class _Negatable(Predicate):
    """Unlike `Not`, a negative predicate still speaks of every member of a set."""

    positive: bool = True


class Equals(_Negatable):
    """Holds if two values are the same."""

    def _test(self, actual: Value, against: Value) -> bool:
        return same(actual, against) == self.positive

    def _excess(self, actual: Value, against: Value) -> Number | None:
        if self.positive and is_number(actual) and is_number(against):
            return distance(actual, against)
        return None

    def _compared_with(self, against: Value) -> list[Value]:
        return [against]


class Contains(_Negatable):
    """Holds if a set or a list has a member."""

    takes_collection = True
    _verb = "contain"
    _value_is_cause = False  # The set's other members have no part in the fault.

    def _test(self, actual: Value, against: Value) -> bool:
        return (isinstance(actual, list) and has_member(actual, against)) == self.positive


class _OfEachMember(Predicate):
    """It holds on null, and each member of a set passes or fails by itself."""

    def build(self) -> Test:
        return self._holds_in_each_case

    def _values(self, scope: Scope) -> list[FieldValue]:
        return [member for reading in self.operand.read(scope) for member in _spread(reading)]


def _spread(reading: FieldValue) -> list[FieldValue]:
    if not isinstance(reading.value, list):
        return [reading]
    each = [reading._replace(value=member, is_member=True) for member in reading.value]
    return each or [reading._replace(value=None)]


class In(_OfEachMember):
    """Holds if a value is among those listed."""

    _verb = "be one of"

    def _test(self, actual: Value, against: Value) -> bool:
        return actual is None or has_member(against, actual)


@dataclass(frozen=True)
class Exists(Predicate):
    """Holds if a value is neither null nor empty."""

    against: Operand = Constant(None)  # noqa: RUF009

    def _test(self, actual: Value, against: Value) -> bool:
        return actual not in (None, "", [])

    def _demand(self, against: Value) -> str:
        return "have a value"

    def _expected(self, against: Value) -> Value:
        return ABSENT


@dataclass(frozen=True)
class Range(_OfEachMember):
    """Holds if a value is from `against` to `upper`. A bound that is null does not bind."""

    upper: Operand

    def _cases(self, scope: Scope) -> Iterator[_Case]:
        highs = self.upper.read(scope)
        return ((read, (low, high.value)) for read, low in super()._cases(scope) for high in highs)

    def _test(self, actual: Value, against: Value) -> bool:
        low, high = against
        return actual is None or (
            (low is None or order(actual, low) in (0, 1))
            and (high is None or order(actual, high) in (-1, 0))
        )

    def _demand(self, against: Value) -> str:
        low, high = against
        if low is None or high is None:
            return f"be at most {show(high)}" if low is None else f"be at least {show(low)}"
        return f"be from {show(low)} to {show(high)}"

    def _expected(self, against: Value) -> Value:
        bounds = zip(("min", "max"), against, strict=True)
        return {name: to_json(bound) for name, bound in bounds if bound is not None}

    def _excess(self, actual: Value, against: Value) -> Number | None:
        bounds = filter(is_number, against if is_number(actual) else ())
        return min((distance(actual, bound) for bound in bounds), default=None)


class Truthy(Exists):
    """Holds as in Python: not of null, false, zero, or an empty text or collection."""

    def _test(self, actual: Value, against: Value) -> bool:
        return bool(actual)

    def _demand(self, against: Value) -> str:
        return "be true, or have a value"


class Among(_Negatable):
    """Holds if a value is in a collection. Unlike `In`, it treats null as any other value."""

    _verb = "be one of"

    def _test(self, actual: Value, against: Value) -> bool:
        return (isinstance(against, list) and has_member(against, actual)) == self.positive


# For each sign: the orders that pass, and the words for it.
COMPARISONS = {
    "<": ((-1,), "less than"),
    "<=": ((-1, 0), "at most"),
    ">": ((1,), "more than"),
    ">=": ((0, 1), "at least"),
}


@dataclass(frozen=True)
class Inequality(Predicate):
    """`<`, `<=`, `>` or `>=`. Unlike `Range`, it fails on null."""

    sign: str

    def _test(self, actual: Value, against: Value) -> bool:
        return order(actual, against) in COMPARISONS[self.sign][0]

    def _demand(self, against: Value) -> str:
        return f"be {COMPARISONS[self.sign][1]} {show(against)}"

    def _excess(self, actual: Value, against: Value) -> Number | None:
        return distance(actual, against) if is_number(actual) and is_number(against) else None
