"""`extends`: a domain written as its differences from another."""

from typing import Any

from canonlog.compiler.diagnostics import mistake, suggest
from canonlog.compiler.values import show

# Below this depth, what the user wrote replaces what the base has: a field, a value, an action.
_MERGED_TO_DEPTH = {
    "types": 3, "entities": 2, "actions": 1, "assertions": 1, "severity": 1, "book": 1,
}  # fmt: skip
_LISTED_BY_ID = ("constraints", "triggers")


def extend(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Own list items come first, so that a mistake's path still points into the user's file."""
    without, actions = own.get("without") or [], base.get("actions") or {}
    rules = [rule["id"] for key in _LISTED_BY_ID for rule in base.get(key) or []]
    for index, name in enumerate(without):
        if name not in (*rules, *actions):
            message = f"{own['extends']} has no constraint, trigger or action {show(name)}"
            raise mistake(("without", index), message, suggest(name, [*rules, *actions]))

    base = base | {"actions": {name: a for name, a in actions.items() if name not in without}}
    merged = base | {key: value for key, value in own.items() if value is not None}
    left_out = set(without)
    for key in _LISTED_BY_ID:
        listed = own.get(key) or []
        left_out |= (dropped := {*without, *(rule["id"] for rule in listed)})
        merged[key] = listed + [rule for rule in base.get(key) or [] if rule["id"] not in dropped]
    # What the base believes cannot happen is no longer promised once its rules are taken away.
    promised = [] if left_out.intersection(rules) else base.get("never") or []
    merged["never"] = (own.get("never") or []) + promised
    for key, depth in _MERGED_TO_DEPTH.items():
        merged[key] = _merged(base.get(key), own.get(key), depth)
    return {key: value for key, value in merged.items() if key not in ("extends", "without")}


def _merged(base: Any, own: Any, depth: int) -> Any:
    if depth == 0 or not isinstance(base or {}, dict) or not isinstance(own or {}, dict):
        return own
    base = base or {}
    return base | {
        key: _merged(base[key], value, depth - 1) if key in base else value
        for key, value in (own or {}).items()
    }
