"""Something that the search tries to make happen, and how it knows that it has."""

from dataclasses import dataclass
from functools import cached_property

from canonlog.compiler import ID, Check, Combination, Exists, Path, Rule, Scope
from canonlog.engine.fuzz.sandbox import Moment, Trial

_IS_THERE = Combination((Exists(Path((ID,))), Exists(Path((ID,), before=True))), needs_all=False)


@dataclass(frozen=True, eq=False)
class Goal:
    """It has happened once some instance of every part passes that part's check."""

    parts: tuple[Rule, ...]

    @cached_property
    def each_change(self) -> bool:
        return any(part.judged_each_change for part in self.parts)

    def demands(self, part: Rule) -> Check:
        """The part's check, of an entity that may be yet to be created."""
        checks = [_IS_THERE] if part.subject else []
        return Combination((*checks, *filter(None, [part.check])), needs_all=True)

    def is_met_by(self, trial: Trial) -> bool:
        return any(map(self._is_met_at, trial.moments(each_change=self.each_change)))

    def is_met_in(self, scope: Scope) -> bool:
        return all(_some_instance_passes(part, scope) for part in self.parts)

    def _is_met_at(self, moment: Moment) -> bool:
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
