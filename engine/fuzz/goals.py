"""What the search tries to make happen, and the distance from it that guides the search."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from canonlog.compiler import (
    ID,
    Check,
    Combination,
    DomainSpec,
    Exists,
    FieldValue,
    Invalid,
    Number,
    Path,
    Rule,
    Scope,
    Value,
    distance,
    identity,
    is_number,
    members,
    order,
    placed,
    plain,
    shaped,
    with_claims,
)
from canonlog.engine.errors import InputError
from canonlog.engine.fuzz.moves import as_date
from canonlog.engine.fuzz.sandbox import Sandbox, StatePair, TriedMove
from canonlog.engine.store import Ledger, checked_text

_IS_THERE = Combination((Exists(Path((ID,))), Exists(Path((ID,), before=True))), needs_all=False)


@dataclass(frozen=True, eq=False)
class Goal:
    """Something to make happen. It has, once some instance of every part passes its check."""

    parts: tuple[Rule, ...]

    @cached_property
    def each_change(self) -> bool:
        return any(part.judged_each_change for part in self.parts)

    def demands(self, part: Rule) -> Check:
        """Give the part's check, of an entity that may be yet to be created."""
        checks = [_IS_THERE] if part.subject else []
        return Combination((*checks, *filter(None, [part.check])), needs_all=True)

    def is_met_by(self, trial: TriedMove) -> bool:
        """Whether a move makes it happen."""
        return any(map(self._is_met_at, trial.moments(each_change=self.each_change)))

    def is_met_in(self, scope: Scope) -> bool:
        """Whether it has happened in a scope."""
        return all(_some_instance_passes(part, scope) for part in self.parts)

    def _is_met_at(self, moment: StatePair) -> bool:
        """It was not met earlier, so it is enough to start from the instances that were touched."""
        scope = moment.scope
        is_woken = any(part.reads_caller for part in self.parts) or any(
            _passes(part, scope, subject)
            for part in self.parts
            for subject in moment.subjects(part)
        )
        return is_woken and self.is_met_in(scope)


def _some_instance_passes(part: Rule, scope: Scope) -> bool:
    states = [scope.after, scope.before] if part.reads_before else [scope.after]
    return any(_passes(part, scope, one) for state in states for one in part.instances(state))


def _passes(part: Rule, scope: Scope, subject: str | None) -> bool:
    return part.check is not None and part.check.holds(scope.about(subject))


class Subgoal(NamedTuple):
    """That a check should hold of an entity, or that it should fail."""

    check: Check
    subject: str | None
    holds: bool = True

    def distance(self, scope: Scope) -> float:
        """Give 0 once it is met. An unmet test counts about 1, and less as its numbers near."""
        parts, needs_all = self._split()
        if parts:
            distances = (part.distance(scope) for part in parts)
            return sum(distances) if needs_all else min(distances)
        scope = scope.about(self.subject)
        if self.check.holds(scope) == self.holds:
            return 0
        misses = [_miss(reading, gaps) for reading, gaps in self._misses(scope)] or [1]
        return sum(misses) if self.holds else min(misses)

    def unmet_tests(self, scope: Scope) -> list["Subgoal"]:
        """List the single tests that stand in the way."""
        if not self.distance(scope):
            return []
        parts, _ = self._split()
        return [test for part in parts for test in part.unmet_tests(scope)] if parts else [self]

    def gaps(self, scope: Scope) -> list[Number]:
        """List by how much a single test's numbers, or its dates in days, are apart."""
        return [gap for _, gaps in self._misses(scope.about(self.subject)) for gap in gaps]

    def _split(self) -> tuple[list["Subgoal"], bool]:
        parts, needs_all = self.check.split(self.holds)
        return [Subgoal(check, self.subject, holds) for check, holds in parts], needs_all

    def _misses(self, scope: Scope) -> Iterator[tuple[FieldValue, list[Number]]]:
        for found, targets in self.check.misses(scope, self.holds):
            yield found, [gap for target in targets for gap in _apart(found.value, target)]


def _apart(a: Value, b: Value) -> list[Number]:
    if isinstance(b, list):
        return [len(set(map(identity, members(a))) ^ set(map(identity, b)))]
    if is_number(a) and is_number(b):
        return [distance(a, b)]
    if order(a, b) is not None and (first := as_date(a)) and (second := as_date(b)):
        return [abs((first - second).days)]
    return []


def _miss(reading: FieldValue, gaps: list[Number]) -> float:
    if reading.is_cut:
        return 1.5  # A link must be made before the value at its end can be right.
    return 1 - 0.5 / (1 + math.log1p(min(*gaps, 1e300))) if gaps else 1


def sandbox_of(
    ledger: Ledger, never: Sequence[Any] = (), by: Sequence[str] = ("user",)
) -> tuple[Sandbox, dict[Goal, Any]]:
    """Copy a world to a sandbox, with a goal for each of `never` and of the domain's claims.

    Each goal comes with its claim as written.
    """
    callers = [checked_text(name, "by") for name in by or ["user"]]
    with ledger.view() as (_, domain, state):
        try:
            written = plain([*never, *(domain.document.get("never") or [])])
            specs = placed(shaped(DomainSpec, {"never": written}).never, ("never",))
            domain, claims = with_claims(domain, specs, state)
        except Invalid as invalid:
            raise InputError("a claim cannot be used", invalid.diagnostics) from None
        parts = [part for claim in claims for part in claim]
        goals = {Goal(claim): text for claim, text in zip(claims, written, strict=True)}
        return Sandbox(domain, state, callers, parts), goals
