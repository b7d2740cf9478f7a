"""A value as a person types it on a command line."""

from contextlib import suppress

from canonlog.compiler import Field, Invalid, Value
from canonlog.engine.text.json_text import parse_json


def typed_value(typed: str, field: Field) -> Value:
    """JSON where the field could hold that, so that a room called 7 needs no quotes."""
    with suppress(Invalid):
        value = parse_json(typed)
        takes_text = field.kind in ("text", "ref") or typed in field.values
        if not takes_text or value is None or (field.is_many and isinstance(value, list)):
            return value
    return typed
