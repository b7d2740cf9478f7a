"""Structured output: the parts of a reply's schema, and finding the JSON in a reply.

Schemas are valid in OpenAI's strict mode. Arrays and strings take a bound, because a small model at
temperature 0 repeats itself for as long as its grammar lets it.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from canonlog.compiler import Diagnostic, Field, Invalid
from canonlog.engine.llm.model import JsonSchema, Reply
from canonlog.engine.llm.prompting import clip
from canonlog.engine.text import parse_json_at

STRING: JsonSchema = {"type": "string"}
NULL: JsonSchema = {"type": "null"}

_BY_KIND: dict[str, JsonSchema] = {
    "int": {"type": "integer"},
    "float": {"type": "number"},
    "bool": {"type": "boolean"},
    "decimal": {"type": "string", "pattern": r"^-?[0-9]+(\.[0-9]+)?$"},
    "date": {"type": "string", "pattern": r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$"},
    "datetime": {"type": "string", "format": "date-time"},
}

_OBJECT_START = re.compile(r'\{\s*["}]')
_MAX_CANDIDATES = 20


def object_of(properties: dict[str, JsonSchema]) -> JsonSchema:
    """An object with exactly these keys, all required."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def array_of(items: JsonSchema, most: int) -> JsonSchema:
    """An array of up to `most` items."""
    return {"type": "array", "items": items, "maxItems": most}


def none_or_some(items: JsonSchema, most: int) -> JsonSchema:
    """An array or null, since a small model that has opened a list will put something in it."""
    return {"anyOf": [NULL, array_of(items, most)]}


def one_of(texts: Sequence[str]) -> JsonSchema:
    """One of a fixed list of texts."""
    return STRING | {"enum": list(texts)}


def text_of(most: int) -> JsonSchema:
    """A text of up to `most` characters."""
    return STRING | {"maxLength": most}


def scalar_of(field: Field, longest_text: int) -> JsonSchema:
    """One value of a field, or one member of it. A reference is any text."""
    if field.kind == "enum":
        is_text = all(isinstance(value, str) for value in field.values)
        kinds = "string" if is_text else ["string", "number", "boolean"]
        return {"type": kinds, "enum": list(field.values)}
    return _BY_KIND.get(field.kind) or text_of(longest_text)


def json_in(reply: Reply, keys: frozenset[str]) -> dict[str, Any]:
    """Finds a reply's last JSON object that has any of `keys`, else its first. Raises Invalid."""
    if reply.refusal:
        raise unusable(f"the model refused: {reply.refusal}")
    if reply.is_cut_off:
        raise unusable("the reply was cut off at the token limit", "give a shorter reply")
    text = reply.text.strip()
    if not text:
        raise unusable("the reply was empty")
    objects = _objects(text)
    if not objects:
        raise unusable("the reply holds no JSON object")
    if text.startswith("[") and len(objects) > 1:
        raise unusable("the reply is a list, not one JSON object")
    return next((found for found in reversed(objects) if keys & found.keys()), objects[0])


def objects_in(reply: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    """Gives the objects that a reply lists under a key. Raises Invalid if it is no such list."""
    listed = reply.get(key) or []
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise unusable(f'"{key}" must be a list of objects')
    return listed


def text_in(item: Mapping[str, Any], key: str, tokens: int = 120) -> str:
    """Gives a text of a reply on one line, or nothing if it is not a text."""
    return clip(value, tokens) if isinstance(value := item.get(key), str) else ""


def fits_schema(text: str, schema: JsonSchema) -> bool:
    """Whether the text is one JSON value, of the form and within the limits that were asked."""
    from jsonschema import Draft202012Validator

    try:
        return Draft202012Validator(schema).is_valid(json.loads(text))
    except (ValueError, RecursionError):
        return False


def _objects(text: str) -> list[dict[str, Any]]:
    """A broken object is a fault. Looking inside it would pass off a part as the whole."""
    objects: list[dict[str, Any]] = []
    end = 0
    while (start := _OBJECT_START.search(text, end)) and len(objects) < _MAX_CANDIDATES:
        try:
            found, end = parse_json_at(text, start.start())
        except Invalid as invalid:
            raise unusable(invalid.diagnostics[0].message) from None
        objects.append(found)
    return objects


def unusable(message: str, help: str = "reply with one JSON object") -> Invalid:
    """Makes the error for a reply that cannot be used."""
    return Invalid([Diagnostic("bad-reply", message, help=help)])
