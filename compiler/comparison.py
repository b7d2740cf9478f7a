"""Which rules one domain has that another lacks, or has otherwise."""

from typing import Any

from canonlog.compiler.documents import plain
from canonlog.compiler.spec import DomainSpec
from canonlog.compiler.values import show


def rule_changes(old: DomainSpec, new: DomainSpec) -> dict[str, list[str]]:
    """Each is named by its kind and its ID, as in "constraint no-debt"."""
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
