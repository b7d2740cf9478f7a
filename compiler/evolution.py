"""Compile a change of domain. A new world is the change from an empty domain and an empty state."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from canonlog.compiler.creation import EntityRequest, create
from canonlog.compiler.diagnostics import (
    Diagnostic,
    Fault,
    Invalid,
    Location,
    Mistakes,
    SetBy,
    located,
)
from canonlog.compiler.documents import plain
from canonlog.compiler.domain import Domain
from canonlog.compiler.draft import Draft, StaleFields
from canonlog.compiler.effect import Change, Effect, Verdict, as_warnings
from canonlog.compiler.fields import NUMERIC, Resolve
from canonlog.compiler.judge import audit_state
from canonlog.compiler.names import Resolver
from canonlog.compiler.spec import DomainSpec
from canonlog.compiler.state import Empty, Layer, State, all_entities
from canonlog.compiler.values import Value, is_number, nfc, same, show


def compile_evolution(
    old: Domain, new: Domain, state: State, *, allow_violations: bool = False
) -> Verdict:
    """Judge a change of domain. Raises Invalid if the new starting entities are faulty."""
    after = _Reindexed(state, new)
    requests = [
        EntityRequest(entity_id, fields, ("entities", entity_id))
        for entity_id, fields in new.spec.entities.items()
        if entity_id not in old.spec.entities and state.entity(nfc(entity_id)) is None
    ]
    creation = create(new, after, requests)
    if creation.diagnostics:
        raise Invalid(creation.diagnostics)
    after.update(creation.entities, {})

    resolve = Resolver(after)
    edits, warnings = _edited_starting_values(old, new, state, resolve)
    values = dict(_refitted(old, new, state, resolve)) | edits
    changes = (
        Change(entity_id, name, (state.entity(entity_id) or {}).get(name), value)
        for (entity_id, name), value in values.items()
    )
    effect = Effect(creation.entities, tuple(changes))
    if new.derivations:
        everything: StaleFields = {derivation: {None: ()} for derivation in new.derivations}
        with located(("types",)):
            effect = Draft(new, _Reindexed(state, new), everything).take(effect)
    after.update(effect.fold(after.entity), {})

    found = audit_state(new, after)
    if allow_violations:
        found = as_warnings(found, tuple({diagnostic.code for diagnostic in found}))
    else:
        found = _without_inherited(found, old, state)
    return Verdict((*found, *warnings, *_unknown_ids(new, after)), effect)


class _Reindexed(Layer):
    """The whole state in memory, because the stored index was made for the old domain."""

    def __init__(self, state: State, domain: Domain) -> None:
        super().__init__(Empty(), domain.index, dict(all_entities(state)))
        self._stored = state

    def was_deleted(self, entity_id: str) -> bool:
        return self._stored.was_deleted(entity_id)

    def set_by(self, entity_id: str, field: str) -> SetBy | None:
        return self._stored.set_by(entity_id, field)


def _refitted(
    old: Domain, new: Domain, state: State, resolve: Resolve
) -> Iterator[tuple[tuple[str, str], Value]]:
    """New defaults, and values in the form of their new types. The audit finds what won't fit."""
    for entity_id, entity in all_entities(state):
        for name, value in (new.schema.defaults(entity_id) | dict(entity)).items():
            with suppress(Fault):
                field = new.schema.require_field(entity_id, name)
                # A decimal is stored as text, which no other kind of number would take.
                was = old.schema.field(entity_id, name) if field.kind in NUMERIC else None
                if field.kind == "text" and is_number(value):
                    value = show(value)
                stored = field.store(was.load(value) if was else value, resolve)
                if not field.derived and not same(stored, entity.get(name)):
                    yield (entity_id, name), stored


def _edited_starting_values(
    old: Domain, new: Domain, state: State, resolve: Resolve
) -> tuple[dict[tuple[str, str], Value], list[Diagnostic]]:
    """An edit in the file takes effect unless the log has since given the field another value."""
    edits, warnings, mistakes = {}, [], Mistakes()
    for written_id, fields in new.spec.entities.items():
        entity_id = nfc(written_id)
        if (entity := state.entity(entity_id)) is None:
            continue
        earlier = old.schema.defaults(entity_id) | old.spec.entities.get(written_id, {})
        for name, value in fields.items():
            if same(value, earlier.get(name)):
                continue
            at = ("entities", written_id, name)
            with mistakes.at(at):
                field = new.schema.require_field(entity_id, name).require_writable()
                wanted, current = field.store(value, resolve), entity.get(field.name)
                began_as = earlier.get(name)
                with suppress(Fault):
                    began_as = field.store(began_as, resolve)
                if field.same(current, wanted):
                    continue
                if field.same(current, began_as):
                    edits[entity_id, field.name] = wanted
                else:
                    warnings.append(_overtaken(entity_id, field.name, current, at))
    mistakes.raise_any()
    return edits, warnings


def _overtaken(entity_id: str, name: str, current: Value, at: Location) -> Diagnostic:
    message = f"{entity_id}.{name} stays {show(current)}: the log has changed it since the start"
    fault = Fault("overtaken", message, "change it with a transaction")
    return fault.at(at, severity="warning", object=entity_id, field=name)


def _without_inherited(found: list[Diagnostic], old: Domain, state: State) -> list[Diagnostic]:
    """Violations admitted earlier block nothing, a change of domain included."""
    if not found:
        return found
    earlier = {_violation_key(d) for d in audit_state(old, state) if d.severity == "error"}
    return [d for d in found if _violation_key(d) not in earlier]


def _violation_key(d: Diagnostic) -> str:
    """Without the message, since rewording a rule makes no new violation."""
    return repr((d.code, d.constraint, d.object, d.field, d.expected, d.actual))


def _unknown_ids(domain: Domain, state: State) -> Iterator[Diagnostic]:
    users: list[tuple[str, frozenset[str], str, str | None]] = [
        *((r.id, r.named_ids, f"constraints[{n}]", r.id) for n, r in enumerate(domain.rules)),
        *((r.id, r.named_ids, f"assertions.{r.id}", r.id) for r in domain.assertions.values()),
        *((a.name, a.named_ids, f"actions.{a.name}", None) for a in domain.actions.values()),
        *((t.id, t.named_ids, f"triggers[{n}]", None) for n, t in enumerate(domain.triggers)),
    ]
    for name, named_ids, path, constraint in users:
        for entity_id in sorted(named_ids):
            try:
                Resolver(state)(entity_id)
            except Fault as fault:
                message = f"{name} names {entity_id}, which does not exist"
                found = Diagnostic(fault.code, message, path, "warning", entity_id)
                yield replace(found, constraint=constraint, help=fault.help)


def rule_changes(old: DomainSpec, new: DomainSpec) -> dict[str, list[str]]:
    """List the rules that `new` adds, changes and removes, as in "constraint no-debt"."""
    had, has = _rules(old), _rules(new)
    return {
        "adds": [name for name in has if name not in had],
        "changes": [name for name in has if name in had and had[name] != has[name]],
        "removes": [name for name in had if name not in has],
    }


def _rules(spec: DomainSpec) -> dict[str, Any]:
    """All in a domain that decides what is allowed, what follows, or what a viewpoint sees."""
    rules: dict[str, Any] = {
        **{f"constraint {rule.id}": rule for rule in spec.constraints},
        **{f"trigger {trigger.id}": trigger for trigger in spec.triggers},
        **{f"action {name}": action for name, action in spec.actions.items()},
        **{f"role {name}": role for name, role in spec.roles.items()},
        **{f"assertion {name}": check for name, check in spec.assertions.items()},
        **{f"claim {show(plain(claim), 100)}": claim for claim in spec.never},
        **{f"severity of {code}": severity for code, severity in spec.severity.items()},
        "require_quotes": spec.require_quotes,
    }
    for type_name, entity_type in spec.types.items():
        rules[f"secret type {type_name}"] = entity_type.secret
        for name, field in entity_type.fields.items():
            rules[f"derived field {type_name}.{name}"] = field.derived
            rules[f"hidden field {type_name}.{name}"] = field.hidden
    return {name: rule for name, rule in rules.items() if rule}
