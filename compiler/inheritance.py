"""`extends`: a domain written as its differences from another.

The result is validated, and not the differences, so whatever is not of the shape expected here is
passed on as it is.
"""

from collections.abc import Callable, Iterator
from typing import Any

from canonlog.compiler.diagnostics import mistake, suggest
from canonlog.compiler.values import members, show

_Merge = Callable[[Any, Any], Any]

LISTED_BY_ID = ("constraints", "triggers")
# What a field has by virtue of its type, and so loses with it.
_OF_THE_TYPE = ("of", "to", "values", "default", "derived")


def extend_domain(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Merge a domain document into the one that it extends.

    Own list items come first, so that a mistake's path still points into the user's file.
    """
    without, actions = own.get("without") or [], base.get("actions") or {}
    rules = {rule["id"]: rule for key in LISTED_BY_ID for rule in base.get(key) or []}
    roles = base.get("roles") or {}
    for index, name in enumerate(without):
        if name not in (known := [*rules, *actions, *roles]):
            message = f"{own['extends']} has no constraint, trigger, action or role {show(name)}"
            raise mistake(("without", index), message, suggest(name, known))

    base = base | {"actions": {name: a for name, a in actions.items() if name not in without}}
    base["roles"] = {n: _stripped(r or {}, without) for n, r in roles.items() if n not in without}
    merged = base | {key: value for key, value in own.items() if value is not None}
    for key, merge in _MERGES.items():
        merged[key] = merge(base.get(key), own.get(key))
    for key in ("roles", "play"):
        if not merged[key]:
            del merged[key]  # Worlds from before there were such keys keep the same document.
    for key in LISTED_BY_ID:
        inherited = {rule["id"]: rule for rule in base.get(key) or [] if rule["id"] not in without}
        merged[key] = _rules(inherited, own.get(key) or [])
    if isinstance(claims := own.get("never") or [], list):
        merged["never"] = [*claims, *_still_promised(base.get("never") or [], rules, merged)]
    return {key: value for key, value in merged.items() if key not in ("extends", "without")}


def _each(merge: _Merge = lambda base, own: own) -> _Merge:
    """Joins two mappings, with `merge` for a name that both have."""

    def joined(base: Any, own: Any) -> Any:
        if not isinstance(own or {}, dict):
            return own
        base, own = base or {}, own or {}
        return base | {key: merge(base[key], v) if key in base else v for key, v in own.items()}

    return joined


def _key_by_key(base: dict[str, Any], own: Any, stale: tuple[str, ...] = ()) -> Any:
    """Null takes a key away."""
    if not isinstance(own, dict):
        return own
    kept = {key: value for key, value in base.items() if key not in stale}
    return {key: value for key, value in (kept | own).items() if value is not None}


def _type(base: Any, own: Any) -> Any:
    if not isinstance(own or {}, dict):
        return own
    base, own = base or {}, own or {}
    fields = _each(_field)(base.get("fields"), own.get("fields"))
    return base | own | ({"fields": fields} if fields or "fields" in own else {})


def _field(base: dict[str, Any], own: Any) -> Any:
    keys = [key for key in ("type", "of") if isinstance(own, dict) and key in own and key in base]
    is_retyped = any(own[key] != base[key] for key in keys)
    return _key_by_key(base, own, _OF_THE_TYPE if is_retyped else ())


def _action(base: dict[str, Any], own: Any) -> Any:
    """With parameters and statements of its own, it is another action under the old name."""
    is_whole = isinstance(own, dict) and "params" in own and "do" in own
    return own if is_whole else _key_by_key(base, own)


def _stripped(role: dict[str, Any], dropped: list[str]) -> dict[str, Any]:
    return role | {"may": [name for name in role.get("may") or [] if name not in dropped]}


def _role(base: dict[str, Any], own: Any) -> Any:
    """`may` is replaced, so that it can shrink. `sees` is merged, and false takes a type away."""
    if not isinstance(own or {}, dict):
        return own
    return base | (own or {}) | {"sees": _each()(base.get("sees"), (own or {}).get("sees"))}


_MERGES: dict[str, _Merge] = {
    "types": _each(_type),
    "entities": _each(_each()),
    "actions": _each(_action),
    "roles": _each(_role),
    **dict.fromkeys(("assertions", "severity", "book", "play"), _each()),
}


def _rules(inherited: dict[str, dict[str, Any]], own: Any) -> Any:
    if not isinstance(own, list):
        return own
    rules = []
    for rule in own:
        name = rule.get("id") if isinstance(rule, dict) else None
        if isinstance(name, str) and name in inherited:
            # A structured check says by itself which entities it is about, and when.
            stale = ("for", "when") if _names_an_object(rule.get("check")) else ()
            rule = _key_by_key(inherited.pop(name), rule, stale)
        rules.append(rule)
    return [*rules, *inherited.values()]


def _names_an_object(check: Any) -> bool:
    if isinstance(check, list):
        return any(map(_names_an_object, check))
    return isinstance(check, dict) and ("object" in check or _names_an_object([*check.values()]))


def _still_promised(
    claims: list[Any], rules: dict[str, dict[str, Any]], merged: dict[str, Any]
) -> Iterator[Any]:
    """Those of the base's claims whose rules are all still there, if only in other words."""
    kept = [rule for key in LISTED_BY_ID for rule in members(merged[key]) if isinstance(rule, dict)]
    substances = [rule | {"rule": None} for rule in kept]
    for claim in claims:
        needed = members(claim.get("rests_on")) if isinstance(claim, dict) else []
        if all(rules[name] | {"rule": None} in substances for name in needed):
            yield claim
