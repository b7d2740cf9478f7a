"""Play actions: get a call accepted, vary it, and follow up whatever it does that is new."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import lt
from random import Random
from typing import NamedTuple

from canonlog.compiler import Action, Scope, Value, is_id, members, type_of
from canonlog.engine.fuzz.arguments import ArgumentPicker
from canonlog.engine.fuzz.blame import Blame
from canonlog.engine.fuzz.experience import Experience
from canonlog.engine.fuzz.goals import Goal, Subgoal
from canonlog.engine.fuzz.moves import MoveEdit, SearchMove
from canonlog.engine.fuzz.sandbox import Position, Sandbox, TriedMove

_MENDS = 4
_DRAWS = 2
_VARIATIONS = 3
_MORE_VARIATIONS = 6
_FOLLOW_UPS = 12
_FAVOUR = 3


class _Call(NamedTuple):
    picker: ArgumentPicker
    by: str


@dataclass
class CallWalk:
    """One walk of calls through the sandbox, which ends early if it has no `tries` left."""

    sandbox: Sandbox
    random: Random
    tries: int
    experience: Experience = field(default_factory=Experience)
    on_trial: Callable[[TriedMove], None] = lambda trial: None
    claims: Sequence[Goal] = ()
    # The parts of one of those claims, each about the entity that the walk starts from.
    aims: Sequence[Subgoal] = ()
    # The entities that the claim names outright.
    named: Sequence[str] = ()
    # Whether to follow up every call, since some holes open only after much of the same.
    is_persistent: bool = False
    _made: set[tuple[SearchMove, ...]] = field(default_factory=set)

    def play(self, position: Position, actions: list[Action], favoured: list[Action]) -> None:
        """Find one call that is accepted, and explore the calls beside it and after it."""
        weights = [
            self.experience.promise(a.name) * (_FAVOUR if a in favoured else 1) for a in actions
        ]
        subjects = self._subjects(position)
        by = self.sandbox.callers.near(
            subjects[0] if subjects else None, position.links, self.random
        )
        [action] = self.random.choices(actions, weights)
        for _ in range(_DRAWS):
            call = self._drawn(position, action, by, {})
            if self.random.random() < call.picker.hope():
                call, trial = self._mended(call)
                if trial and trial.verdict.ok:
                    self._explore(call, trial, actions)
                return

    def call(self, position: Position, action: Action, by: str, *, is_wild: bool) -> TriedMove:
        """Draw one call and mend it. If `is_wild`, then vary it in a way that may be refused."""
        tried: list[TriedMove] = []
        self.on_trial = tried.append
        call, _ = self._mended(self._drawn(position, action, by, {}))
        if is_wild:
            self._attempt(self._varied(call))
        return tried[-1]

    def _explore(self, call: _Call, trial: TriedMove, actions: list[Action]) -> None:
        """Vary a call for as long as that shows something new, or comes nearer to some claim."""
        nearest = [claim.distance_of(trial) for claim in self.claims]
        is_new = self._follow(call, trial, actions, depth=1)
        left = _MORE_VARIATIONS if is_new else _VARIATIONS
        while (left := left - 1) >= 0 and self.tries > 0:
            other, tried = self._mended(self._varied(call), mends=0)
            if tried and tried.verdict.ok:
                distances = [claim.distance_of(tried) for claim in self.claims]
                is_nearer = any(map(lt, distances, nearest))
                if self._follow(other, tried, actions, depth=1) or is_nearer:
                    call, left = other, _MORE_VARIATIONS
                nearest = list(map(min, distances, nearest))

    def _follow(self, call: _Call, trial: TriedMove, actions: list[Action], depth: int) -> bool:
        """If a call did something new or came nearer, go on from it. Gives whether it was new."""
        effect, seen = trial.verdict.effect, self.experience.times_seen(trial)
        if not (effect.creates or effect.changes or effect.deletes):
            return not seen
        is_nearer = self._distance(trial.result) < self._distance(trial.origin)
        is_new = self.random.random() < 1 / (1 + seen) ** 2 / depth**3
        if not (is_new or is_nearer or self.is_persistent):
            return False
        order = self.random.sample(actions, min(len(actions), _FOLLOW_UPS))
        if not is_new and self.random.random() < 0.75:
            order = [call.picker.action, *order[:1]]
        named = [*call.picker.arguments.values(), *effect.creates]
        for action in order:
            is_repeat = action is call.picker.action and self.random.random() < 0.5
            given = call.picker.arguments if is_repeat else self._carried_over(action, named)
            later = self._drawn(trial.result, action, call.by, given)
            if self.random.random() < later.picker.hope():
                later, tried = self._mended(later)
                if tried and tried.verdict.ok:
                    self._follow(later, tried, actions, depth + 1)
        return not seen

    def _carried_over(self, action: Action, named: list[Value]) -> dict[str, Value]:
        """One argument that is an entity which the call before named or made, mostly the first."""
        fitting = [
            {name: value}
            for name, param in action.params.items()
            for value in named
            if is_id(value) and not param.is_many and type_of(value) in param.targets
        ]
        return self.random.choice(fitting[: self.random.choice([1, 1, 1, None])]) if fitting else {}

    def _drawn(
        self, position: Position, action: Action, by: str, given: Mapping[str, Value]
    ) -> _Call:
        last = position.trail[-1].call if position.trail else None
        named = [v for value in (last.arguments.values() if last else ()) for v in members(value)]
        anchors = {
            name: [i for i in ids if is_id(i) and position.state.entity(i) is not None]
            for name, ids in (("$by", [by]), ("$aim", self._subjects(position)), ("$last", named))
        }
        picker = ArgumentPicker(
            self.sandbox, position, self.random, self.experience, action, anchors
        )
        picker.draw_all(given)
        return _Call(picker, by)

    def _varied(self, call: _Call) -> _Call:
        """With another caller or another argument. With neither, it still meets other dice."""
        names, callers = list(call.picker.sources), self.sandbox.callers.names
        if not names or (len(callers) > 1 and self.random.random() < 0.05):
            return call._replace(by=self.random.choice(callers))
        return call._replace(picker=call.picker.varied(self._one_of(call, names)))

    def _mended(self, call: _Call, mends: int = _MENDS) -> tuple[_Call, TriedMove | None]:
        """Try a call, and while it is refused, change what is blamed."""
        trial, name = self._attempt(call), None
        while trial and not trial.verdict.ok:
            picker, blame = call.picker, Blame.of(trial.verdict, call.picker.arguments)
            picker.note_refused(blame.of_wrong_sort)
            if name and name not in blame.params:
                picker.note_source(name, has_passed=True)
            if name := self._one_of(call, blame.params) if blame.params else None:
                picker.note_source(name, has_passed=False)
            if (mends := mends - 1) < 0:
                return call, trial
            if blame.reads_caller and (not name or self.random.random() < 0.3):
                callers = self.sandbox.callers.some(blame.hints, self.random)
                call, name = call._replace(by=self.random.choice(callers)), None
            elif name:
                call = call._replace(picker=picker.mended(name, blame.hints))
            trial = self._attempt(call)
        if trial:
            call.picker.note_accepted()
        return call, trial

    def _one_of(self, call: _Call, names: list[str]) -> str:
        """Mostly one that was drawn late, since the rest need not then be drawn again."""
        order = list(call.picker.sources)
        return self.random.choices(names, [1 + 3 * order.index(name) for name in names])[0]

    def _attempt(self, call: _Call) -> TriedMove | None:
        """None if the tries are spent, or the walk has made this very move here before."""
        sandbox, position = self.sandbox, call.picker.position
        move = SearchMove((MoveEdit.call(call.picker.action.name, call.picker.arguments),))
        if call.by != sandbox.callers.usual:
            move = move.with_caller("$by", call.by)
        operations = sandbox.pool.named("$operation")
        if operations and sandbox.may_edit and self.random.random() < 0.1:
            move = move.with_caller("$operation", self.random.choice(operations))
        move = sandbox.with_dice(move, self.random)
        if self.tries <= 0 or (*position.trail, move) in self._made:
            return None
        self._made.add((*position.trail, move))
        self.tries -= 1
        trial = sandbox.attempt(position, move)
        self.on_trial(trial)
        return trial

    def _subjects(self, position: Position) -> list[str]:
        subjects = [*self.named, *(aim.subject for aim in self.aims if aim.subject)]
        return [subject for subject in subjects if position.state.entity(subject) is not None]

    def _distance(self, position: Position) -> float:
        scope = Scope.of(self.sandbox.domain.schema, position.state)
        return sum(aim.distance(scope) for aim in self.aims)
