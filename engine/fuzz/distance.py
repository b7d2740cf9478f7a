"""How far a check is from coming out as wanted. This is the slope that the search goes down."""

import math
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from canonlog.compiler import (
    Check,
    Combination,
    Equals,
    Not,
    Number,
    Predicate,
    Reading,
    Scope,
    StepCheck,
    Transition,
    Value,
    exact,
    identity,
    is_number,
    members,
    order,
    subtract,
)


class Want(NamedTuple):
    """That a check should hold of an entity, or that it should fail."""

    check: Check
    subject: str | None
    holds: bool = True

    def distance(self, scope: Scope) -> float:
        """0 once it is met. A test that is not met counts about 1, and less as its numbers near."""
        if parts := self._parts():
            distances = (part.distance(scope) for part in parts)
            return sum(distances) if self._needs_all() else min(distances)
        scope = scope.about(self.subject)
        if self.check.holds(scope) == self.holds:
            return 0
        misses = [_miss(reading, gaps) for reading, gaps in self._misses(scope)] or [1]
        return sum(misses) if self.holds else min(misses)

    def unmet_tests(self, scope: Scope) -> list["Want"]:
        """The single tests that stand in the way."""
        if not self.distance(scope):
            return []
        parts = self._parts()
        return [test for part in parts for test in part.unmet_tests(scope)] if parts else [self]

    def gaps(self, scope: Scope) -> list[Number]:
        """By how much a single test's numbers, or its dates in days, are apart."""
        return [gap for _, gaps in self._misses(scope.about(self.subject)) for gap in gaps]

    def _parts(self) -> list["Want"]:
        if isinstance(self.check, Not):
            return [Want(self.check.check, self.subject, not self.holds)]
        parts = self.check.checks if isinstance(self.check, Combination) else ()
        return [Want(part, self.subject, self.holds) for part in parts]

    def _needs_all(self) -> bool:
        return isinstance(self.check, Combination) and self.check.needs_all == self.holds

    def _misses(self, scope: Scope) -> Iterator[tuple[Reading, list[Number]]]:
        test = self.check
        if isinstance(test, Predicate):
            for reading, against in test.cases(scope):
                if test.test(reading.value, against) != self.holds:
                    yield reading, _gaps(test, reading.value, against)
        elif isinstance(test, StepCheck):
            for old, new in test.moves(scope):
                if test.allows(old, new.value) != self.holds:
                    yield new, [] if isinstance(test, Transition) else _apart(old, new.value)


def _gaps(test: Predicate, actual: Value, against: Value) -> list[Number]:
    if isinstance(test, Equals) and isinstance(against, list):
        return [len(set(map(identity, members(actual))) ^ set(map(identity, against)))]
    others = against if isinstance(against, tuple | list) else [against]
    return [gap for other in others for gap in _apart(actual, other)]


def _apart(a: Value, b: Value) -> list[Number]:
    if is_number(a) and is_number(b):
        return [max(subtract(exact(a), exact(b)), subtract(exact(b), exact(a)))]
    if order(a, b) is not None and (first := as_date(a)) and (second := as_date(b)):
        return [abs((first - second).days)]
    return []


def as_date(value: Value) -> date | None:
    try:
        return date.fromisoformat(value) if order(value, value) is not None else None
    except (TypeError, ValueError):
        return None


def _miss(reading: Reading, gaps: list[Number]) -> float:
    if reading.is_cut:
        return 1.5  # A link must be made before the value at its end can be right.
    return 1 - 0.5 / (1 + math.log1p(min(*gaps, 1e300))) if gaps else 1
