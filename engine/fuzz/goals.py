"""What the search aims at: claims, and the distance from one."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from msgspec import structs

from canonlog.compiler import (
    ID,
    OWNER,
    Check,
    Exists,
    Fault,
    FieldValue,
    Invalid,
    Number,
    Path,
    Rule,
    Scope,
    Value,
    as_date,
    distance,
    identity,
    is_number,
    members,
    plain,
    with_claims,
)
from canonlog.engine.errors import InputError
from canonlog.engine.fuzz.sandbox import Sandbox, StatePair, TriedMove
from canonlog.engine.store import Ledger, checked_text

_FAR = 1_000


@dataclass(frozen=True, eq=False)
class Goal:
    """Something to make happen. It has, once some instance of every part passes its check."""

    parts: tuple[Rule, ...]
    # The instances that pass in the sandbox's first state, for a part and, if it matters, a caller.
    _passing_at_start: dict[object, list[str | None]] = field(default_factory=dict, init=False)

    @cached_property
    def each_change(self) -> bool:
        return any(part.judged_each_change for part in self.parts)

    def is_met_by(self, trial: TriedMove) -> bool:
        """Whether a move makes it happen."""
        moments = trial.moments(each_change=self.each_change)
        return any(self._is_met_at(moment, trial) for moment in moments)

    def distance_of(self, trial: TriedMove) -> float:
        """Give how far a move was from making it happen, by the instances that the move touched."""
        moment = trial.whole
        subgoals = (
            [Subgoal(p.check, i) for i in moment.subjects(p) if p.check] for p in self.parts
        )
        return sum(min((s.distance(moment.scope) for s in each), default=_FAR) for each in subgoals)

    def is_met_in(self, scope: Scope) -> bool:
        """Whether it is so in one state. This reads every instance."""
        return all(any(_passes(p, scope, i) for i in p.instances(scope.after)) for p in self.parts)

    def _is_met_at(self, moment: StatePair, trial: TriedMove) -> bool:
        """It was not met earlier, so some part must pass by what was touched, or by who calls."""
        scope = moment.scope
        left = [p for p in self.parts if not any(_passes(p, scope, i) for i in moment.subjects(p))]
        if len(left) == len(self.parts) and not any(part.reads_caller for part in left):
            return False
        return all(
            any(_passes(part, scope, subject) for subject in self._untouched(part, scope, trial))
            for part in left
        )

    def _untouched(self, part: Rule, scope: Scope, trial: TriedMove) -> Iterable[str | None]:
        """Those that may pass all the same: they did at the start, or a move has reached them."""
        if part.subject is None:
            return [None]
        if part.reads_caller and part.reads_before:
            return ()  # It is about what the caller does to an entity.
        now = trial.result.state
        first = Scope(scope.schema, now.base, now.base, None, scope.caller)
        key = part, part.reads_caller and (scope.caller["$by"], scope.caller["$operation"])
        if key not in self._passing_at_start:
            instances = part.instances(now.base)
            self._passing_at_start[key] = [i for i in instances if _passes(part, first, i)]
        touches = {
            (entity_id, name): ()
            for entity_id, entity in now.entities.items()
            for name in (ID, *(entity or ()), *(now.base.entity(entity_id) or ()))
        }
        reached = part.subjects_touched(touches, structs.replace(first, after=scope.after))
        still_there = (
            i for i in self._passing_at_start[key] if scope.after.entity(i or "") is not None
        )
        return chain(reached, still_there)


def _passes(part: Rule, scope: Scope, subject: str | None) -> bool:
    return part.check is not None and part.check.holds(scope.about(subject))


def is_about_a_creation(part: Rule) -> bool:
    """Whether it can pass only for an entity that was not there before."""

    def needs_new(check: Check, holds: bool) -> bool:
        parts, needs_all = check.split(holds)
        if parts:
            return (any if needs_all else all)(needs_new(*each) for each in parts)
        is_id_before = isinstance(check, Exists) and check.operand == Path((ID,), before=True)
        return is_id_before and not holds

    return part.check is not None and needs_new(part.check, True)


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
    if (first := as_date(a)) and (second := as_date(b)):
        return [abs((first - second).days)]
    return []


def _miss(reading: FieldValue, gaps: list[Number]) -> float:
    if reading.is_cut:
        return 1.5  # A link must be made before the value at its end can be right.
    return 1 - 0.5 / (1 + math.log1p(min(*gaps, 1e300))) if gaps else 1


def sandbox_of(
    ledger: Ledger, never: Sequence[Any] = (), by: Sequence[str] = (), role: str | None = None
) -> tuple[Sandbox, dict[Goal, Any]]:
    """Copy a world to a sandbox, with a goal for each of `never` and of the domain's claims.

    Each goal comes with its claim as written.
    """
    callers = [checked_text(name, "by") for name in by]
    with ledger.view() as (_, domain, state):
        try:
            written = plain([*never, *(domain.document.get("never") or [])])
            domain, claims = with_claims(domain, written, state)
        except Invalid as invalid:
            raise InputError("a claim cannot be used", invalid.diagnostics) from None
        parts = [part for claim in claims for part in claim]
        goals = {Goal(claim): text for claim, text in zip(claims, written, strict=True)}
        try:
            return Sandbox(domain, state, parts, callers, None if role == OWNER else role), goals
        except Fault as fault:
            raise InputError(f"{fault.message}: {fault.help}") from None
