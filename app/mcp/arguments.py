"""Meet clients that send as a string any argument whose schema has no plain `type`."""

from dataclasses import replace
from typing import Any

from canonlog.compiler import Invalid
from canonlog.engine.text import parse_json


def plainly_typed(schema: dict[str, Any]) -> dict[str, Any]:
    """Gives each argument one `type`. An optional one is left out, rather than given as null."""
    arguments = {name: _typed(each, schema) for name, each in schema["properties"].items()}
    return schema | {"properties": arguments}


def unquoted(arguments: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """Reads as JSON each string that stands where the schema wants another type. Raises Invalid."""
    read = dict(arguments)
    for name, wanted in schema["properties"].items():
        if isinstance(read.get(name), str) and wanted.get("type", "string") != "string":
            try:
                read[name] = parse_json(read[name])
            except Invalid as invalid:
                raise Invalid(replace(found, path=name) for found in invalid.diagnostics) from None
    return read


def _typed(argument: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    forms = [form for form in argument.get("anyOf", ()) if form != {"type": "null"}]
    if len(forms) == 1:
        argument = forms[0] | {k: v for k, v in argument.items() if k != "anyOf" and v is not None}
    named = schema.get("$defs", {}).get(argument.get("$ref", "").rpartition("/")[2], {})
    return argument | ({"type": named["type"]} if "type" in named else {})
