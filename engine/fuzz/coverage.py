"""What a search has exercised: rules, states and actions, and warnings of what it has not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from canonlog.compiler import (
    Action,
    Check,
    Diagnostic,
    Glob,
    Path,
    Rule,
    Scope,
    Total,
    Transition,
    Value,
    Verdict,
    has_member,
    identity,
    matching,
    show,
)
from canonlog.engine.fuzz.goals import Goal
from canonlog.engine.fuzz.impossible import why_impossible
from canonlog.engine.fuzz.sandbox import Sandbox, TriedMove


class Coverage:
    """Tracks which rules fired, which states were reached, and which actions succeeded."""

    def __init__(self, sandbox: Sandbox, claims: Sequence[Rule]) -> None:
        self._sandbox, self._claims = sandbox, claims
        # Actions are meant to keep the rules, so only raw changes are expected to fire them.
        rules = sandbox.domain.rules if sandbox.may_edit else ()
        self._unfired = {rule.id: rule for rule in rules if rule.check}
        self.actions = {
            name: ActionRecord(a, why_impossible(sandbox, a)) for name, a in sandbox.actions.items()
        }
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
        if call := trial.move.call:
            self.actions[call.object].note(trial.verdict)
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
        yield from (record.warning() for record in self.actions.values() if not record.accepted)
        rules = (*self._sandbox.domain.rules, *self._claims)
        for glob, users in _globs(rules).items():
            if next(matching(self._sandbox.start.state, glob), None) is None:
                message = f"{glob.pattern} matches no entity, and is used by {', '.join(users)}"
                yield Diagnostic("matches-nothing", message, "", "warning", glob.pattern)
        named = self._sandbox.pool.named("$by")
        if untried := [name for name in named if name not in self._sandbox.callers.names]:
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


@dataclass
class ActionRecord:
    """How the calls of one action went."""

    action: Action
    # The proof, if there is one, that no call can succeed.
    impossible: str | None
    tries: int = 0
    accepted: int = 0
    # The refusal of the call that got furthest, and how many of the action's conditions precede it.
    _furthest: tuple[int, Diagnostic] | None = None

    def note(self, verdict: Verdict) -> None:
        """Record one call."""
        self.tries += 1
        self.accepted += verdict.ok
        if self.accepted:
            return
        checks, refusal = [each.check for each in self.action.conditions], verdict.errors[0]
        # Rules and triggers come after the action's own conditions, and its arguments before.
        passed = -1 if ".args." in refusal.path else len(checks)
        if unmet := verdict.unmet:
            passed = next((n for n, check in enumerate(checks) if check is unmet.check), passed)
        if self._furthest is None or passed > self._furthest[0]:
            self._furthest = passed, refusal

    def warning(self) -> Diagnostic:
        """Say why no call succeeded."""
        name, help = self.action.name, None
        if self.impossible:
            code, message = "impossible-action", f"{name} can never succeed: {self.impossible}"
        elif self._furthest:
            code, help = "unreached-action", "that is no proof that it cannot"
            message = f"{name} was refused in {self.tries:,} of {self.tries:,} calls"
            message += f"; the furthest was stopped by: {self._furthest[1].message}"
        else:
            code, message, help = "unreached-action", f"{name} was never called", "raise --tries"
        return Diagnostic(code, message, f"actions.{name}", "warning", help=help, action=name)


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
