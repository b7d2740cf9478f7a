"""What one character may be shown: no secret that they lack, and no hidden field."""

import re
from dataclasses import dataclass, replace

from canonlog.compiler.diagnostics import Diagnostic
from canonlog.compiler.ids import is_id, type_of
from canonlog.compiler.rules.rule import Rule
from canonlog.compiler.schema import Schema
from canonlog.compiler.state import State
from canonlog.compiler.values import Entity, Value, members
from canonlog.engine.context.mentions import named_in

# An ID may hold spaces and marks, and a message may cut it short. So this is only its start.
_START_OF_AN_ID = re.compile(r"[^\s\"\[(,]+:[^\s\"\]),;.?:…\\]+")


@dataclass(frozen=True)
class Viewpoint:
    """With no viewer, everything is seen."""

    schema: Schema
    state: State
    viewer: str | None = None

    def sees(self, value: Value) -> bool:
        entity_type = self.schema.types.get(type_of(value)) if is_id(value) else None
        if self.viewer in (None, value) or not entity_type or not entity_type.known_through:
            return True
        own = self.state.entity(self.viewer or "") or {}
        return any(value in members(own.get(name)) for name in entity_type.known_through)

    def sees_field(self, entity_id: str, name: str) -> bool:
        field = self.schema.field(entity_id, name)
        return self.viewer is None or not (field and field.hidden)

    def sees_rule(self, rule: Rule) -> bool:
        """A rule that names a secret, in its check or in its words, would give it away."""
        if self.viewer is None:
            return True
        return all(map(self.sees, [*rule.named_ids, *named_in(rule.words or "", self.state)]))

    def entity(self, entity_id: str) -> Entity:
        return {
            name: list(filter(self.sees, value)) if isinstance(value, list) else value
            for name, value in (self.state.entity(entity_id) or {}).items()
            if self.sees_field(entity_id, name) and self.sees(value)
        }

    def evidence(self, diagnostic: Diagnostic, rules: tuple[Rule, ...]) -> Diagnostic:
        """The diagnostic, or a blank one if it would tell the viewer too much."""
        if self.viewer is None:
            return diagnostic
        starts = _START_OF_AN_ID.findall(f"{diagnostic.message} {diagnostic.help}")
        starts += members(diagnostic.object)
        secrets = (i for start in filter(self._is_secret, starts) for i in self.state.ids(start))
        rule = next((rule for rule in rules if rule.id == diagnostic.constraint), None)
        read = {watch.field for watch in rule.reads} if rule else {diagnostic.field}
        fields = (field for t in self.schema.types.values() for field in t.fields.values())
        is_safe = (
            all(map(self.sees, secrets))
            and (rule is None or self.sees_rule(rule))
            and not any(field.hidden and field.name in read for field in fields)
        )
        if is_safe:
            # A quote may come from a scene that the viewer was not in.
            return replace(diagnostic, set_by=None)
        message = "this cannot happen, for a reason that the viewpoint does not know"
        return Diagnostic(diagnostic.code, message, diagnostic.path, diagnostic.severity)

    def _is_secret(self, text: str) -> bool:
        entity_type = self.schema.types.get(type_of(text))
        return bool(entity_type and entity_type.known_through)
