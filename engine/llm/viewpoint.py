"""What one character may be shown: no secret that they lack, and no hidden field."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from canonlog.compiler import (
    Action,
    Diagnostic,
    Domain,
    Entity,
    Rule,
    State,
    Value,
    is_id,
    members,
    type_of,
)
from canonlog.engine.text import named_in

# An ID may hold spaces and marks, and a message may cut it short. So this is only its start.
_START_OF_AN_ID = re.compile(r"[^\s\"\[(,]+:[^\s\"\]),;.?:…\\]+")


@dataclass(frozen=True)
class Viewpoint:
    """A state as one viewer may see it. With no viewer, everything is seen."""

    domain: Domain
    state: State
    viewer: str | None = None

    def sees(self, value: Value) -> bool:
        """Whether a value is anything but a secret that the viewer lacks."""
        if self.viewer in (None, value) or not is_id(value) or not self._known_through(value):
            return True
        own = self.state.entity(self.viewer or "") or {}
        return any(value in members(own.get(name)) for name in self._known_through(value))

    def sees_field(self, entity_id: str, name: str) -> bool:
        """Whether a field is shown to the viewer."""
        field = self.domain.schema.field(entity_id, name)
        return self.viewer is None or not (field and field.hidden)

    def sees_rule(self, rule: Rule) -> bool:
        """Whether a rule can be shown without naming a secret, in its check or its words."""
        return self._sees_all(rule.named_ids, rule.words)

    def sees_action(self, action: Action) -> bool:
        """Whether an action can be shown without naming a secret."""
        return self._sees_all(action.named_ids, action.description)

    def entity(self, entity_id: str) -> Entity:
        """Gives an entity without what the viewer may not see."""
        return {
            name: list(filter(self.sees, value)) if isinstance(value, list) else value
            for name, value in (self.state.entity(entity_id) or {}).items()
            if self.sees_field(entity_id, name) and self.sees(value)
        }

    def evidence(self, diagnostic: Diagnostic) -> Diagnostic:
        """Gives a diagnostic, or a blank one if it would tell the viewer too much."""
        if self.viewer is None:
            return diagnostic
        said = f"{diagnostic.message} {diagnostic.help}"
        starts = _START_OF_AN_ID.findall(said) + members(diagnostic.object)
        secrets = (
            i for start in filter(self._known_through, starts) for i in self.state.ids(start)
        )
        reads, named_ids = _grounds(diagnostic, self.domain)
        fields = (field for t in self.domain.schema.types.values() for field in t.fields.values())
        is_safe = self._sees_all([*secrets, *named_ids], said) and not any(
            field.hidden and field.name in reads for field in fields
        )
        if is_safe:
            # A quote may come from a scene that the viewer was not in.
            return replace(diagnostic, set_by=None)
        message = "this cannot happen, for a reason that the viewpoint does not know"
        return Diagnostic(diagnostic.code, message, diagnostic.path, diagnostic.severity)

    def _sees_all(self, entity_ids: Iterable[str], text: str | None) -> bool:
        if self.viewer is None:
            return True
        named = named_in(text or "", self.state, overlapping=True)  # No name may hide a secret's.
        return all(map(self.sees, [*entity_ids, *named]))

    def _known_through(self, text: str) -> Collection[str]:
        """The viewer's fields that hold such an ID once known. Empty if it is no secret."""
        entity_type = self.domain.schema.types.get(type_of(text))
        return entity_type.known_through if entity_type else ()


def _grounds(found: Diagnostic, domain: Domain) -> tuple[Collection[str | None], Collection[str]]:
    """The fields that were read to find a fault, and the IDs that were named.

    Of an action that is all of it, since even which requirement failed can tell of a hidden field.
    """
    for rule in (*domain.rules, *domain.assertions.values()):
        if rule.id == found.constraint:
            return {watch.field for watch in rule.reads}, rule.named_ids
    if action := domain.actions.get(found.action or ""):
        return {*action.reads, found.field}, action.named_ids
    if found.code == "requirement":
        reads = {name for trigger in domain.triggers for name in trigger.reads}
        return reads, {i for trigger in domain.triggers for i in trigger.named_ids}
    return {found.field}, ()
