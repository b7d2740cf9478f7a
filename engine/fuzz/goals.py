"""What the search aims at: claims, gaps in the coverage, and the distance from either."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from canonlog.compiler import (
    Check,
    Diagnostic,
    FieldValue,
    Glob,
    Invalid,
    Number,
    Path,
    Rule,
    Scope,
    Total,
    Transition,
    Value,
    as_date,
    distance,
    has_member,
    identity,
    is_number,
    matching,
    members,
    plain,
    show,
    with_claims,
)
from canonlog.engine.errors import InputError
from canonlog.engine.fuzz.sandbox import Sandbox, StatePair, TriedMove
from canonlog.engine.store import Ledger, checked_text


@dataclass(frozen=True, eq=False)
class Goal:
    """Something to make happen. It has, once some instance of every part passes its check."""

    parts: tuple[Rule, ...]

    @cached_property
    def each_change(self) -> bool:
        return any(part.judged_each_change for part in self.parts)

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
    if (first := as_date(a)) and (second := as_date(b)):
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
            domain, claims = with_claims(domain, written, state)
        except Invalid as invalid:
            raise InputError("a claim cannot be used", invalid.diagnostics) from None
        parts = [part for claim in claims for part in claim]
        goals = {Goal(claim): text for claim, text in zip(claims, written, strict=True)}
        return Sandbox(domain, state, callers, parts), goals


class Coverage:
    """Tracks which rules have fired, and which states of a `transition` were reached."""

    def __init__(self, sandbox: Sandbox, claims: Sequence[Rule]) -> None:
        self._sandbox, self._claims = sandbox, claims
        self._unfired = {rule.id: rule for rule in sandbox.domain.rules if rule.check}
        self._machines = [
            _TransitionCoverage(sandbox, rule, test, test.operand)
            for rule in self._unfired.values()
            for test in replace(rule, guards=()).tests()
            if isinstance(test, Transition) and isinstance(test.operand, Path)
        ]

    def note(self, trial: TriedMove) -> None:
        """Record what a tried move showed."""
        for diagnostic in trial.verdict.diagnostics:
            self._unfired.pop(diagnostic.constraint or "", None)
        if trial.verdict.ok:
            for machine in self._machines:
                machine.note(trial)

    def goals(self) -> list[Goal]:
        """List the goals that would add to the coverage."""
        broken = [_goal(rule, rule.violation) for rule in self._unfired.values()]
        return broken + [goal for machine in self._machines for goal in machine.goals()]

    def warnings(self, tries: int) -> Iterator[Diagnostic]:
        """Report what was never seen."""
        for index, rule in enumerate(self._sandbox.domain.rules):
            for code, message, help in self._of_rule(rule, tries):
                at = f"constraints[{index}]"
                yield Diagnostic(code, message, at, "warning", constraint=rule.id, help=help)
        rules = (*self._sandbox.domain.rules, *self._claims)
        for glob, users in _globs(rules).items():
            if next(matching(self._sandbox.start.state, glob), None) is None:
                message = f"{glob.pattern} matches no entity, and is used by {', '.join(users)}"
                yield Diagnostic("matches-nothing", message, "", "warning", glob.pattern)
        named = self._sandbox.pool.named("$by")
        if untried := [name for name in named if name not in self._sandbox.callers]:
            message = f"nothing was tried as {show(untried)}, whom the rules name"
            yield Diagnostic("untried-caller", message, "", "warning", help="add --by for each")

    def _of_rule(self, rule: Rule, tries: int) -> Iterator[tuple[str, str, str | None]]:
        if rule.check is None:
            yield "not-enforced", f"{rule.id} has no check, so nothing enforces it", None
        if rule.id in self._unfired:
            help = "its guard may never hold, or its check may never fail"
            yield "never-fired", f"{rule.id} never fired in {tries:,} tries", help
        for machine in self._machines:
            for state in machine.unreached() if machine.rule is rule else ():
                message = f"{machine.path.dotted} never reached {show(state)} in {tries:,} tries"
                yield "unreached-state", f"{rule.id}: {message}", None


class _TransitionCoverage:
    """With no `initial` an entity may be created in any state, which does not count as reaching it.

    Only the states at the start of the search, the default, or else the first one written, do.
    """

    def __init__(self, sandbox: Sandbox, rule: Rule, transition: Transition, path: Path) -> None:
        self.rule, self.path, self._transition = rule, path, transition
        schema, state = sandbox.domain.schema, sandbox.start.state
        scopes = (Scope.of(schema, state, subject) for subject in rule.instances(state))
        self._reached = {identity(r.value) for scope in scopes for r in path.read(scope)}
        self._reached.add(identity(None))
        field = schema.field(path.anchor or (rule.subject or Glob("")).prefix, path.dotted)
        default = field.load(field.default) if field else None
        usual = list(transition.states[:1]) if default is None else [default]
        self._next = {identity(None): usual, **transition.allowed}

    def note(self, trial: TriedMove) -> None:
        for moment in trial.steps if self.unreached() else ():
            for subject in moment.subjects(self.rule):
                for old, new in self._transition.moves(moment.scope.about(subject)):
                    is_entry = has_member(self._next[identity(None)], new.value)
                    if identity(old) in self._reached and (old is not None or is_entry):
                        self._reached.add(identity(new.value))

    def unreached(self) -> list[Value]:
        return [s for s in self._transition.states if identity(s) not in self._reached]

    def goals(self) -> Iterator[Goal]:
        """Each step from a state that was reached to one that was not."""
        unreached = self.unreached()
        for old in (None, *self._transition.states):
            following = self._next.get(identity(old), []) if identity(old) in self._reached else []
            for new in (state for state in following if has_member(unreached, state)):
                yield _goal(self.rule, self._transition.step(old, new))


def _goal(rule: Rule, check: Check) -> Goal:
    return Goal((replace(rule, guards=(), check=check),))


def _globs(rules: Sequence[Rule]) -> dict[Glob, dict[str, None]]:
    """Each glob, and the rules that use it."""
    users: dict[Glob, dict[str, None]] = {}
    for rule in rules:
        counted = (total.over for test in rule.tests() for total in test.find(Total))
        for glob in filter(None, (rule.subject, *counted)):
            users.setdefault(glob, {})[rule.id] = None
    return users
