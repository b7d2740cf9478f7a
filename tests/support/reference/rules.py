"""Whom a constraint is about, and when it is judged, from docs/domains.md."""

import json

from tests.support.reference import checks
from tests.support.reference.expressions import Reading, names_in
from tests.support.reference.values import listed, matching

OF_STEPS = {"changed", "transition"}
OF_MORE_THAN_STATE = OF_STEPS | {
    "unchanged", "monotonic", "before", "at_start", "$by", "$operation", "$now",
}  # fmt: skip


class Rule:
    def __init__(self, model, written):
        self.model, self.id, self.check = model, written["id"], written["check"]
        self.guards, self.is_error = listed(written.get("when")), "severity" not in written
        parts = [*self.guards, self.check]
        words = set().union(*map(_words, parts))
        self.each_change = bool(words & OF_STEPS)
        self.is_about_state = not words & OF_MORE_THAN_STATE
        self.subject = written.get("for") or checks.subject(self.check)
        if not (self._is_about_one or any(map(self._reads_its_entity, parts))):
            self.subject = None

    @property
    def _is_about_one(self):
        return not self.subject or (":" in self.subject and "*" not in self.subject)

    def _reads_its_entity(self, part):
        if type(part) is not str:
            return checks.reads_its_entity(part)
        fields = {name for fields in self.model.types.values() for name in fields}
        return bool(names_in(part) & {"self", *fields})

    def fails(self, scene):
        ids = scene.after if self.is_about_state else scene.before | scene.after
        subjects = [self.subject] if self._is_about_one else matching(ids, self.subject)
        return any(
            self.applies(me, scene) and not self._holds(self.check, me, scene) for me in subjects
        )

    def applies(self, me, scene):
        is_new = me not in scene.before
        return all(
            self._holds(guard, me, scene) and not (is_new and checks.spares_the_new(guard))
            for guard in self.guards
        )

    def _holds(self, check, me, scene):
        if type(check) is str:
            return Reading(self.model, scene, me).of(check)
        return checks.Checker(self).holds(check, me, scene)


def _words(check):
    """The names in an expression, or the texts in a structured check."""
    if type(check) is not str:
        return set(json.dumps(check, default=str).split('"'))
    return {f"${name}" if name in ("by", "operation", "now") else name for name in names_in(check)}
