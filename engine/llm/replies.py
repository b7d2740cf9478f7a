"""Find the JSON in a reply, whatever a model has put around it."""

import json
import re
from typing import Any

from canonlog.compiler import Diagnostic, Invalid
from canonlog.engine.llm.model import JsonSchema, Reply
from canonlog.engine.text import parse_json_at

_OBJECT_START = re.compile(r'\{\s*["}]')
_MAX_CANDIDATES = 20


def json_in(reply: Reply, keys: frozenset[str]) -> dict[str, Any]:
    """The last object that has any of `keys`, or else the first. Raises Invalid."""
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
    return Invalid([Diagnostic("bad-reply", message, help=help)])
