"""`extends`: a domain written as its differences from another."""

from typing import Any

from canonlog.compiler.diagnostics import mistake, suggest
from canonlog.compiler.values import show

# Below this depth, what the user wrote replaces what the base has: a field, a value, an assertion.
_MERGED_TO_DEPTH = {"types": 3, "entities": 2, "assertions": 1, "severity": 1, "book": 1}


def extend(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Own list items come first, so that a mistake's path still points into the user's file."""
    inherited = {constraint["id"]: constraint for constraint in base.get("constraints") or []}
    for index, name in enumerate(own.get("without") or []):
        if name not in inherited:
            message = f"{own['extends']} has no constraint {show(name)}"
            raise mistake(("without", index), message, suggest(name, inherited))
    constraints = own.get("constraints") or []
    left_out = {*(own.get("without") or []), *(constraint["id"] for constraint in constraints)}

    merged = base | {key: value for key, value in own.items() if value is not None}
    merged["constraints"] = constraints + [c for i, c in inherited.items() if i not in left_out]
    # What the base believes cannot happen is no longer promised once its rules are taken away.
    promised = [] if left_out & inherited.keys() else base.get("never") or []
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
