"""An event holds a whole domain, but what it meant is the difference from the one before."""

from typing import Any

from canonlog.compiler import LISTED_BY_ID
from canonlog.engine.store.revision.steps import is_same_document

_ABSENT = object()


def rebased(
    later: dict[str, Any], old_base: dict[str, Any], base: dict[str, Any]
) -> dict[str, Any]:
    """`base`, with the edits that led from `old_base` to `later`. Where they clash, those win."""
    if is_same_document(old_base, base):
        return later
    sides = later, old_base, base
    lists = [key for key in LISTED_BY_ID if any(key in side for side in sides)]
    merged: dict[str, Any] = _merged(*(_keyed(side, lists) for side in sides))
    return merged | {key: list(merged[key].values()) for key in lists}


def _keyed(domain: dict[str, Any], lists: list[str]) -> dict[str, Any]:
    return domain | {key: {each["id"]: each for each in domain.get(key) or ()} for key in lists}


def _merged(later: Any, old_base: Any, base: Any) -> Any:
    if _is_same(later, old_base):
        return base
    if not isinstance(later, dict) or not isinstance(base, dict):
        return later
    sides = later, old_base if isinstance(old_base, dict) else {}, base
    merged = {key: _merged(*(side.get(key, _ABSENT) for side in sides)) for key in later | base}
    return {key: value for key, value in merged.items() if value is not _ABSENT}


def _is_same(a: Any, b: Any) -> bool:
    return a is b if a is _ABSENT or b is _ABSENT else is_same_document(a, b)
