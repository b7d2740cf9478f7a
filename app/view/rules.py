"""The domain as the page shows it: its types, and its rules as they were written."""

from collections.abc import Iterator
from typing import Any

from canonlog.compiler import Domain, Field, members, show
from canonlog.engine.text import dump_json
from canonlog.world import World


def rules_of(world: World) -> dict[str, Any]:
    """Return the types, actions, triggers, derived fields and constraints that may be seen."""
    domain = world.compiled_domain()
    rules = _as_written(domain) if world.observer.is_owner else _in_words(world)
    return {"types": _types(domain), **rules}


def _as_written(domain: Domain) -> dict[str, Any]:
    return {
        "actions": list(_actions(domain)),
        "triggers": list(_triggers(domain)),
        "derived": list(_derived(domain)),
        "rules": list(_constraints(domain)),
    }


def _in_words(world: World) -> dict[str, Any]:
    return {
        "actions": [_entry(each["name"], each["description"], {}) for each in world.actions()],
        "triggers": [_entry(each["id"], each["rule"], {}) for each in world.triggers()],
        "derived": [],
        "rules": [_entry(each["id"], each["rule"], {}) | each for each in world.rules()],
    }


def _types(domain: Domain) -> list[dict[str, Any]]:
    return [
        {"name": name, "about": kind.description, "fields": list(map(_field, kind.fields.values()))}
        for name, kind in domain.schema.types.items()
    ]


def _field(field: Field) -> dict[str, Any]:
    marks = {"isOrdered": field.is_ordered, "isDerived": field.derived, "isHidden": field.hidden}
    words = {"ask": field.ask, "says": field.says}
    default = {"default": bool(field.default)} if field.kind == "bool" else {}
    return {"name": field.name, "kind": field.kind, **words, **marks, **default}


def _actions(domain: Domain) -> Iterator[dict[str, Any]]:
    for action, spec in zip(domain.actions.values(), domain.spec.actions.values(), strict=True):
        params = ", ".join(
            f"{name}: {param.in_words}"
            + (f" = {show(param.default)}" if param.nullable or param.default is not None else "")
            for name, param in action.params.items()
        )
        yield _entry(action.name, action.description, {"takes": params or None, "do": spec.do})


def _triggers(domain: Domain) -> Iterator[dict[str, Any]]:
    for trigger, parts in zip(domain.triggers, domain.document.get("triggers") or (), strict=True):
        yield _entry(trigger.id, trigger.condition.words, parts)


def _derived(domain: Domain) -> Iterator[dict[str, Any]]:
    for type_name, spec in domain.spec.types.items():
        for name, field in spec.fields.items():
            if field.derived is not None:
                yield _entry(f"{type_name}.{name}", None, {"is": field.derived})


def _constraints(domain: Domain) -> Iterator[dict[str, Any]]:
    for rule, parts in zip(domain.rules, domain.document.get("constraints") or (), strict=True):
        is_enforced = rule.check is not None
        marks = {"enforced": is_enforced, "audited": is_enforced and rule.reads_state_alone}
        yield _entry(rule.id, rule.words, parts) | {"severity": rule.severity, **marks}


def _entry(name: str, words: str | None, parts: dict[str, Any]) -> dict[str, Any]:
    """Its `source` is labelled lines: expressions as they were written, and a check as JSON."""
    source = [
        ("and" if position else label, _printed(part))
        for label in ("takes", "for", "when", "check", "do", "is")
        for position, part in enumerate(members(parts.get(label)))
    ]
    return {"id": name, "words": words, "source": source}


def _printed(part: object) -> str:
    return part.rstrip() if isinstance(part, str) else dump_json(part).decode()
