"""Parts of a response schema that is valid in OpenAI's strict mode.

Arrays and strings take a bound, because a small model at temperature 0 repeats itself for as long
as its grammar lets it.
"""

from collections.abc import Sequence

from canonlog.compiler import Field
from canonlog.engine.llm.model import JsonSchema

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


def object_of(properties: dict[str, JsonSchema]) -> JsonSchema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def array_of(items: JsonSchema, most: int) -> JsonSchema:
    return {"type": "array", "items": items, "maxItems": most}


def none_or_some(items: JsonSchema, most: int) -> JsonSchema:
    """Null for none, because a small model that has opened a list will put something in it."""
    return {"anyOf": [NULL, array_of(items, most)]}


def one_of(texts: Sequence[str]) -> JsonSchema:
    return STRING | {"enum": list(texts)}


def text_of(most: int) -> JsonSchema:
    return STRING | {"maxLength": most}


def scalar_of(field: Field, longest_text: int) -> JsonSchema:
    """One value of a field, or one member of it. A reference is any text."""
    if field.kind == "enum":
        is_text = all(isinstance(value, str) for value in field.values)
        kinds = "string" if is_text else ["string", "number", "boolean"]
        return {"type": kinds, "enum": list(field.values)}
    return _BY_KIND.get(field.kind) or text_of(longest_text)
