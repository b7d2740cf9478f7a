"""Find the tables in nested JSON: lists of objects, and objects that are keyed by ID."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import inflection

from canonlog.compiler import MAX_DEPTH

JsonObject: TypeAlias = dict[str, Any]
# The keys that lead to a value, through plain objects.
KeyPath: TypeAlias = tuple[str, ...]

# As the names of fields seldom are, and IDs, codes, addresses and dates nearly always.
_LIKE_AN_ID = re.compile(r"[\d@#:/.]")


def tables_in(document: Any, depth: int = 0) -> dict[str, Any]:
    """Find the tables that a document wraps, by name. A record is told from these by its `id`."""
    if not isinstance(document, dict) or depth > MAX_DEPTH or _is_keyed_by_id(document):
        return {}
    if any(key.lower().endswith("id") for key in _scalars(document)):
        return {}
    tables = {n: v for n, v in document.items() if _are_objects(v) or _is_map(n, v)}
    if any(tables.values()) or len(tables) == len(document):
        return tables
    if _are_alike(document) or any(_scalars(document)):
        return {}
    inner = [found for value in document.values() for found in tables_in(value, depth + 1).items()]
    return dict(inner) if len(dict(inner)) == len(inner) else {}


def is_all_nested(record: JsonObject) -> bool:
    """Tell whether an object, if it were read as one row, would be a whole table in a few cells."""
    return bool(record) and not any(_scalars(record))


def holds_only_objects(value: Any) -> bool:
    """Tell whether a value is an object of objects. Some of them may be null."""
    return isinstance(value, dict) and _are_objects(present := _present(value)) and bool(present)


def nests_in(record: JsonObject, path: KeyPath = ()) -> Iterator[tuple[KeyPath, bool]]:
    """Yield where a record holds other records, and whether they are in a list."""
    for key, value in record.items():
        if (value and _are_objects(value)) or _is_map(key, value):
            yield (*path, key), isinstance(value, list)
        elif isinstance(value, dict) and len(path) < MAX_DEPTH:
            yield from nests_in(value, (*path, key))


def nested_records(value: Any, *, is_list: bool) -> list[tuple[str, JsonObject]] | None:
    """List the records in a value, each with its position or key. None if it holds other things.

    Programs write an empty list for an empty map, and a list of one object as that object.
    """
    if value is None or value in ([], {}):
        return []
    if not is_list:
        return (
            [(k, v) for k, v in value.items() if v is not None]
            if holds_only_objects(value)
            else None
        )
    listed = [value] if isinstance(value, dict) else value
    return [(str(n), each) for n, each in enumerate(listed, 1)] if _are_objects(listed) else None


def leaves(
    record: JsonObject, stops_at: Callable[[KeyPath, Any], bool], path: KeyPath = ()
) -> Iterator[tuple[str, Any]]:
    """Yield each value under a header such as address.city, but none where it `stops_at`."""
    for key, value in record.items():
        if stops_at(here := (*path, key), value):
            continue
        if isinstance(value, dict) and len(path) < MAX_DEPTH:
            yield from leaves(value, stops_at, here)
        else:
            yield ".".join(here), value


def repeats_of(key: str, record: JsonObject) -> list[str]:
    """List the fields in which a record repeats the key that it is under."""
    return [name for name in _scalars(record) if str(record[name]) == key]


def _is_map(name: str, value: Any) -> bool:
    """`addresses: {home: {...}, work: {...}}` is one, and `contact: {phone: {...}}` is not."""
    return _is_keyed_by_id(value) or (_are_alike(value) and inflection.singularize(name) != name)


def _is_keyed_by_id(value: Any) -> bool:
    return holds_only_objects(value) and all(
        _LIKE_AN_ID.search(key) or repeats_of(key, each or {}) for key, each in value.items()
    )


def _are_alike(value: Any) -> bool:
    if not holds_only_objects(value):
        return False
    first, *others = _present(value)
    return bool(others and set(first).intersection(*others))


def _are_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def _present(value: Mapping[str, Any]) -> list[Any]:
    return [each for each in value.values() if each is not None]


def _scalars(record: JsonObject) -> Iterator[str]:
    return (key for key, value in record.items() if not isinstance(value, list | dict))
