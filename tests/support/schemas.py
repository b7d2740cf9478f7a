"""OpenAI's documented rules for a strict response schema."""

import jsonschema

_KEYWORDS = {
    "$defs", "$ref", "additionalProperties", "anyOf", "description", "enum", "items", "maxItems",
    "maxLength", "maximum", "minItems", "minLength", "minimum", "pattern", "properties", "required",
    "title", "type",
}  # fmt: skip


def _nodes(schema):
    yield schema
    children = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for child in (*children, *schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from _nodes(child)


def enum_values(schema):
    return sum(len(node.get("enum", ())) for node in _nodes(schema))


def strict_mode_faults(schema):
    jsonschema.Draft202012Validator.check_schema(schema)
    faults = [] if schema.get("type") == "object" else ["the root is not an object"]
    for node in _nodes(schema):
        faults += [f"{key} is not supported" for key in node.keys() - _KEYWORDS]
        if not node.keys() & {"type", "anyOf", "$ref"} or [] in (
            node.get("anyOf"),
            node.get("enum"),
        ):
            faults.append(f"{node} allows anything or nothing")
        is_closed = node.get("additionalProperties") is False
        has_all = set(node.get("required", ())) == set(node.get("properties", ()))
        if node.get("type") == "object" and not (is_closed and has_all):
            faults.append(f"{node} has optional or dynamic keys")
    return faults + ["too many enum values"] * (enum_values(schema) > 1000)
