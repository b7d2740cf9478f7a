"""The gate for outside data: plain values within limits, then the shape that a model describes."""

import math
import re
from collections.abc import Mapping, Sized
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from canonlog.compiler.diagnostics import Diagnostic, Invalid, Location, mistake, path_of, suggest
from canonlog.compiler.values import identity, show

MAX_DEPTH = 64
MAX_VALUES = 2_000_000
MAX_TEXT = 10_000_000
MAX_FAULTS = 200
INTEGERS = range(-(2**63), 2**63)

_SURROGATE = re.compile("[\ud800-\udfff]")


class Shape(BaseModel):
    """The base of every document's model: strict, frozen, and with no unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


S = TypeVar("S", bound=Shape)


def plain(data: object) -> Any:
    """Copy `data` as values that JSON stores and reads back unchanged. Raises Invalid."""
    return _Copier().copy(data, ())


def shaped(shape: type[S], data: Any) -> S:
    """Validate `data` as a model. Raises Invalid, with each mistake in plain words."""
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        details = error.errors(include_url=False)[:MAX_FAULTS]
        raise Invalid(_explain(shape, detail) for detail in details) from None


class _Copier:
    _values = 1

    def copy(self, data: object, at: Location) -> Any:
        if isinstance(data, dict):
            return self._mapping(data, at)
        if isinstance(data, list | tuple):
            self._enter(data, at)
            return [self.copy(item, (*at, index)) for index, item in enumerate(data)]
        if isinstance(data, str):
            return _text(data, at)
        if isinstance(data, Mapping):
            return self._mapping(data, at)
        if isinstance(data, set | frozenset):
            return sorted(self.copy(list(data), at), key=identity)
        if isinstance(data, Shape):
            return self.copy(data.model_dump(by_alias=True, exclude_unset=True), at)
        if isinstance(data, Enum):
            return self.copy(data.value, at)
        return _scalar(data, at)

    def _mapping(self, data: Mapping[Any, Any], at: Location) -> dict[str, Any]:
        """Most keys and values are plain as they stand, and need no call of their own."""
        self._enter(data, at)
        copy = {}
        for key, item in data.items():
            if not (type(key) is str and key.isascii() and len(key) <= MAX_TEXT):
                key = _key(key, at)
            if type(item) is str:
                is_plain = item.isascii() and len(item) <= MAX_TEXT
            else:
                is_plain = item in INTEGERS if type(item) in (int, bool) else item is None
            copy[key] = item if is_plain else self.copy(item, (*at, key))
        return copy

    def _enter(self, collection: Sized, at: Location) -> None:
        if len(at) >= MAX_DEPTH and collection:
            raise mistake(at[:3], f"nesting is deeper than {MAX_DEPTH} levels", code="too-large")
        self._values += len(collection)
        if self._values > MAX_VALUES:
            raise mistake((), f"there are more than {MAX_VALUES:,} values", code="too-large")


def _text(text: str, at: Location) -> str:
    if len(text) > MAX_TEXT:
        raise mistake(at, f"a text is longer than {MAX_TEXT:,} characters", code="too-large")
    if not text.isascii() and (found := _SURROGATE.search(text)):
        raise mistake(at, f"a text holds the lone surrogate U+{ord(found[0]):04X}")
    return str.__str__(text)


def _key(key: object, at: Location) -> str:
    if not isinstance(key, str):
        raise mistake(at, f"a key must be text, not {type(key).__name__}")
    return _text(key, at)


def _scalar(data: object, at: Location) -> Any:
    if data is None or isinstance(data, bool):
        return data
    if isinstance(data, int):
        if int(data) not in INTEGERS:
            raise mistake(at, "an integer is too large for 64 bits")
        return int(data)
    if isinstance(data, float | Decimal):
        return _fraction(data, at)
    if isinstance(data, date):
        return data.isoformat()
    raise mistake(at, f"a {type(data).__name__} cannot be stored")


def _fraction(number: float | Decimal, at: Location) -> float | Decimal:
    if Decimal(number).is_nan():
        raise mistake(at, "NaN is not a number that can be stored")
    if math.isinf(number):
        raise mistake(at, "a number is infinite, or too large to store")
    if isinstance(number, float):
        return float(number)
    if len(number.as_tuple().digits) > 400 or abs(number.adjusted()) > 400:
        raise mistake(at, "a number has more than 400 digits")
    return number


_EXPECTED = {
    "bool_type": "true or false",
    "dict_type": "a mapping of keys to values",
    "int_type": "a whole number",
    "list_type": "a list",
    "model_type": "a mapping of keys to values",
    "string_type": "text",
}


def _explain(shape: type[Shape], detail: ErrorDetails) -> Diagnostic:
    # A union's tags, written <like-this>, name a branch and not a place in the document.
    at = tuple(part for part in detail["loc"] if not re.fullmatch(r"<\w+>", str(part)))
    given, help = detail["input"], None
    name = next((part for part in reversed(at) if isinstance(part, str)), "the document")
    if detail["type"] == "extra_forbidden":
        message = f"unknown key {show(name)}"
        help = suggest(name, _keys_at(shape, at[:-1]))
    elif detail["type"] == "missing":
        message = f"the key {show(name)} is missing"
    elif detail["type"] == "literal_error":
        message = f"{show(given)} is not a known {name}"
        help = suggest(str(given), re.findall(r"'([^']*)'", detail["ctx"]["expected"]))
    elif detail["type"] in _EXPECTED:
        message = f"{name} must be {_EXPECTED[detail['type']]}, not {show(given)}"
    else:
        message = f"{name}: {detail['msg'].removeprefix('Value error, ')}"
    return Diagnostic("schema", message, path_of(at), help=help)


@cache
def _json_schema(shape: type[Shape]) -> dict[str, Any]:
    return shape.model_json_schema()


def _keys_at(shape: type[Shape], at: Location) -> list[str]:
    """The keys allowed at a place, found by following it through the JSON Schema."""
    root = _json_schema(shape)

    def branches(node: Any) -> list[dict[str, Any]]:
        if not isinstance(node, dict):
            return []
        if "$ref" in node:
            return branches(root["$defs"][node["$ref"].rpartition("/")[2]])
        options = [*node.get("anyOf", ()), *node.get("oneOf", ())]
        return [node, *(branch for option in options for branch in branches(option))]

    def child(node: dict[str, Any], part: str | int) -> Any:
        if isinstance(part, int):
            return node.get("items")
        return node.get("properties", {}).get(part, node.get("additionalProperties"))

    nodes = branches(root)
    for part in at:
        nodes = [branch for node in nodes for branch in branches(child(node, part))]
    return [key for node in nodes for key in node.get("properties", ())]
