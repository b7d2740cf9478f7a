"""Work backwards from what is wanted: make the move, and if a rule objects, first satisfy that."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from canonlog.compiler import is_number, type_of
from canonlog.engine.fuzz.goals import Goal, Subgoal
from canonlog.engine.fuzz.moves import Edits, MoveEdit, SearchMove, as_first_value
from canonlog.engine.fuzz.remedies import NO_HELP, Remedy, RemedyFinder
from canonlog.engine.fuzz.sandbox import Position, Sandbox, StatePair, TriedMove

_MAX_DEPTH = 100
_ROUNDS_PER_MOVE = 20
_FAILURES_PER_MOVE = 3
_PROBES = 2


class _Obstacle(NamedTuple):
    subgoal: Subgoal
    moment: StatePair
    # Whether a further edit would fall within the moment, as it does unless that is a single step.
    is_open: bool
    is_goal: bool = False


@dataclass
class _Plan:
    """A move as it grows from the edits that are its purpose."""

    move: SearchMove
    purpose: Edits
    # A value is changed only once, or two rules could pull it back and forth for ever.
    revised: list[MoveEdit] = field(default_factory=list)

    def amend(self, edits: Edits, *, is_purpose: bool) -> None:
        creates = self.move.creates
        edits = tuple(as_first_value(e) if e.is_change and creates(e.object) else e for e in edits)
        self.revised += (e for e in edits if any(map(e.replaces, self.move.edits)))
        self.move = self.move.amended(edits)
        if is_purpose:
            self.purpose = SearchMove(self.purpose).amended(edits).edits


@dataclass
class EditSuccessRates:
    """How often edits were accepted, so that a field which rules freeze is soon left alone."""

    _tried: Counter[object] = field(default_factory=Counter)
    _made: Counter[object] = field(default_factory=Counter)

    def note(self, edit: MoveEdit, *, was_made: bool) -> None:
        """Record one attempt at an edit."""
        for key in _keys(edit):
            self._tried[key] += 1
            self._made[key] += was_made

    def rate(self, edit: MoveEdit) -> float:
        """Estimate the chance that an edit can be made."""
        this, kind = ((self._made[key] + 1) / (self._tried[key] + 1) for key in _keys(edit))
        return this * kind


def _keys(edit: MoveEdit) -> tuple[object, object]:
    return edit, (edit.op, type_of(edit.object), edit.field)


@dataclass
class DirectedWalk:
    """One walk through the sandbox, which ends when it has no `tries` left."""

    sandbox: Sandbox
    position: Position
    random: Random
    tries: int
    success: EditSuccessRates = field(default_factory=EditSuccessRates)
    on_trial: Callable[[TriedMove], None] = lambda trial: None
    # Who makes the moves that name no caller, if not the sandbox's usual one.
    by: str | None = None
    # The edits that are waiting on others. None of them can be its own precondition.
    _pending: list[MoveEdit] = field(default_factory=list)

    def reach(self, goal: Goal, subjects: Sequence[str | None]) -> None:
        """Try to make a goal happen, with one entity for each of its parts."""
        subgoals = [Subgoal(p.fulfilment, s) for p, s in zip(goal.parts, subjects, strict=True)]

        def unmet(trial: TriedMove) -> _Obstacle | None:
            moments = trial.moments(each_change=goal.each_change)
            moment = min(moments, key=lambda m: sum(each.distance(m.scope) for each in subgoals))
            left = [subgoal for subgoal in subgoals if subgoal.distance(moment.scope)]
            is_open = not goal.each_change or not moment.touches
            return _Obstacle(self.random.choice(left), moment, is_open, True) if left else None

        self._make(SearchMove(), _MAX_DEPTH, unmet, rounds=self.tries)

    def make(self, move: SearchMove, depth: int) -> bool:
        """Get a move accepted, after others to a `depth`. It may be added to or altered."""
        start, waiting = self.position, len(self._pending)
        self._pending += move.edits
        was_made = self._make(move, depth, lambda trial: None, _ROUNDS_PER_MOVE)
        del self._pending[waiting:]
        if not was_made:
            self.position = start
        return was_made

    def _make(
        self,
        move: SearchMove,
        depth: int,
        unmet: Callable[[TriedMove], _Obstacle | None],
        rounds: int,
    ) -> bool:
        plan, failures = _Plan(move, move.edits), 0
        # Some holes open only to several changes in one transaction.
        is_all_at_once = self.random.random() < (0.05 if move.edits else 0.33)
        for _ in range(rounds):
            if self.tries <= 0 or failures > _FAILURES_PER_MOVE:
                break
            trial = self._attempt(plan.move)
            obstacle = unmet(trial)
            if obstacle is None and trial.verdict.ok:
                self.position = trial.result
                return True
            obstacle = obstacle or self._objection(trial)
            if obstacle is None or self.tries <= 0:
                break
            remedies = self._ranked(obstacle, plan)
            if not remedies:
                failures += 1
            elif not remedies[0].is_earlier:
                plan.amend(remedies[0].edits, is_purpose=obstacle.is_goal)
            elif is_all_at_once and not obstacle.is_goal:
                plan.move = plan.move.preceded_by(remedies[0].edits)
            elif not self._prepare(remedies, plan.move, depth):
                failures += 1
                # What the rules refuse by itself, they may allow in passing.
                edits = remedies[0].edits
                if depth == 0 or _needs(plan.move, edits) or self.random.random() < 0.25:
                    plan.move = plan.move.preceded_by(edits)
        return False

    def _attempt(self, move: SearchMove) -> TriedMove:
        self.tries -= 1
        if self.by:
            move = move.with_caller("$by", move.caller(self.by)["$by"])
        trial = self.sandbox.attempt(self.position, self.sandbox.with_dice(move, self.random))
        self.on_trial(trial)
        return trial

    def _prepare(self, remedies: list[Remedy], move: SearchMove, depth: int) -> bool:
        """Make an earlier move: one that is allowed as things stand, or else the likeliest."""
        first = remedies[0]
        if depth == 0 or _needs(move, first.edits):
            return False
        rivals = [r for r in remedies[1:] if r.is_earlier and r.distance <= first.distance]
        for remedy in [first, *rivals[:_PROBES]] if rivals else []:
            if self.tries <= 0:
                return False
            if (trial := self._attempt(_first_step(remedy.edits))).verdict.ok:
                self.position = trial.result
                self.success.note(remedy.edits[-1], was_made=True)
                return True
        was_made = self.make(_first_step(first.edits), depth - 1)
        if was_made or self.tries > 0:
            self.success.note(first.edits[-1], was_made=was_made)
        return was_made

    def _objection(self, trial: TriedMove) -> _Obstacle | None:
        """One of the rules that refused the move. For any other fault there is no remedy."""
        errors = trial.verdict.errors
        if any(error.code != "constraint" for error in errors):
            return None
        name = self.random.choice(errors).constraint
        rule = next(rule for rule in self.sandbox.domain.rules if rule.id == name)
        for moment in trial.moments(each_change=rule.judged_each_change):
            for subject in moment.subjects(rule):
                subgoal = Subgoal(rule.violation, subject, holds=False)
                if subgoal.distance(moment.scope):
                    return _Obstacle(subgoal, moment, not rule.judged_each_change)
        return None

    def _ranked(self, obstacle: _Obstacle, plan: _Plan) -> list[Remedy]:
        """In a random order that favours the promising."""
        finder = RemedyFinder(self.sandbox, obstacle.moment, self.random)
        tests = obstacle.subgoal.unmet_tests(obstacle.moment.scope)
        found: list[Remedy] = []
        self.random.shuffle(tests)
        for test in tests[:_FAILURES_PER_MOVE]:
            remedies = finder.towards(obstacle.subgoal, test)
            found += (remedy for remedy in remedies if self._suits(remedy, obstacle, plan))
            if any(remedy.distance < NO_HELP for remedy in found):
                break
        best = min((remedy.distance for remedy in found), default=0)
        # An edit that does as well beforehand reads better that way.
        can_be_earlier = {(r.edits, r.distance) for r in found if r.is_earlier}

        def draw(remedy: Remedy) -> float:
            weight = self._weight(remedy, plan)
            if remedy.distance > best:
                weight *= 0.1 if remedy.distance < NO_HELP else 0.0005
            if not remedy.is_earlier and (remedy.edits, remedy.distance) in can_be_earlier:
                weight *= 0.2
            return self.random.expovariate(weight)

        return sorted(found, key=draw)

    def _suits(self, remedy: Remedy, obstacle: _Obstacle, plan: _Plan) -> bool:
        edit, move = remedy.edits[-1], plan.move
        if edit in self._pending or edit in move.edits:
            return False
        if edit.op == "delete" and any(edit.object in (e.object, e.value) for e in move.edits):
            return False
        is_set_already = any(map(edit.replaces, move.edits))
        if remedy.is_earlier:
            return obstacle.is_goal or not is_set_already or any(map(edit.replaces, plan.purpose))
        if is_set_already:
            was = (self.position.state.entity(edit.object) or {}).get(edit.field)
            return edit.value != was and not any(map(edit.replaces, plan.revised))
        return obstacle.is_open or edit.op == "caller" or move.creates(edit.object)

    def _weight(self, remedy: Remedy, plan: _Plan) -> float:
        edit = remedy.edits[-1]
        weight = self.success.rate(edit) / len(remedy.edits) ** 2
        if edit.op == "delete":
            return weight * 0.3
        if not any(map(edit.replaces, plan.purpose)):
            return weight
        is_astray = not remedy.is_earlier or self._overshoots(edit, plan.purpose)
        return weight * 0.01 if is_astray else weight

    def _overshoots(self, edit: MoveEdit, purpose: Edits) -> bool:
        """Whether a step on the way to a number lies farther off than the number itself."""
        field = self.sandbox.domain.schema.field(edit.object, edit.field)
        target = next((aim.value for aim in purpose if edit.replaces(aim)), None)
        now = (self.position.state.entity(edit.object) or {}).get(edit.field)
        values = [field.load(value) for value in (now, edit.value, target) if field]
        if not values or not all(map(is_number, values)):
            return False
        start, step, end = map(float, values)
        return not min(start, end) <= step <= max(start, end)


def _needs(move: SearchMove, edits: Edits) -> bool:
    """Whether the edits concern an entity that is there only once the move has created it."""
    return any(move.creates(named) for edit in edits for named in (edit.object, edit.value))


def _first_step(edits: Edits) -> SearchMove:
    """Of several changes only the first, since the next may depend on its being made."""
    move = SearchMove().amended(edits)
    changes = [edit for edit in move.edits if edit.is_change]
    if edits[-1].op == "delete":
        return move
    return SearchMove(tuple(edit for edit in move.edits if edit not in changes[1:]))
