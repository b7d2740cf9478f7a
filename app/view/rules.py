"""The domain's part of the page: its actions, triggers, derived fields and constraints."""

from typing import Any

from canonlog.compiler import Domain, members, show
from canonlog.engine.text import dump_json


def rules_content(domain: Domain) -> dict[str, Any]:
    """Each entry has an `id`, its `words` if it has any, and its `source` as labelled lines."""
    return {
        "actions": _actions(domain),
        "triggers": _triggers(domain),
        "derived": _derived(domain),
        "rules": _constraints(domain),
    }


def _actions(domain: Domain) -> list[dict[str, Any]]:
    entries = []
    for action, spec in zip(domain.actions.values(), domain.spec.actions.values(), strict=True):
        params = [
            f"{name}: {param.in_words}"
            + (f" = {show(param.default)}" if param.nullable or param.default is not None else "")
            for name, param in action.params.items()
        ]
        source = _source({"takes": ", ".join(params) or None, "do": spec.do})
        entries.append({"id": action.name, "words": action.description, "source": source})
    return entries


def _triggers(domain: Domain) -> list[dict[str, Any]]:
    written = domain.document.get("triggers") or ()
    return [
        {"id": trigger.id, "words": trigger.condition.words, "source": _source(parts)}
        for trigger, parts in zip(domain.triggers, written, strict=True)
    ]


def _derived(domain: Domain) -> list[dict[str, Any]]:
    return [
        {"id": f"{type_name}.{name}", "words": None, "source": _source({"is": field.derived})}
        for type_name, spec in domain.spec.types.items()
        for name, field in spec.fields.items()
        if field.derived is not None
    ]


def _constraints(domain: Domain) -> list[dict[str, Any]]:
    written = domain.document.get("constraints") or ()
    return [
        {
            "id": rule.id,
            "words": rule.words,
            "source": _source(parts),
            "severity": rule.severity,
            "enforced": rule.check is not None,
            "audited": rule.check is not None and rule.reads_state_alone,
        }
        for rule, parts in zip(domain.rules, written, strict=True)
    ]


def _source(parts: dict[str, Any]) -> list[tuple[str, str]]:
    """Expressions and statements as they were written, and a structured check as JSON."""
    return [
        ("and" if position else label, _printed(part))
        for label in ("takes", "for", "when", "check", "do", "is")
        for position, part in enumerate(members(parts.get(label)))
    ]


def _printed(part: object) -> str:
    return part.rstrip() if isinstance(part, str) else dump_json(part).decode()
