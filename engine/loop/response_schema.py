"""The JSON Schema of a reply, cut to a context and valid in OpenAI's strict mode."""

from typing import Any

from canonlog.compiler.fields import NUMERIC, Field
from canonlog.compiler.ids import type_of
from canonlog.engine.context.context import Context
from canonlog.engine.loop.wire import NO_CLAIM, placeholders
from canonlog.engine.model.model import JsonSchema

MAX_ENUM_VALUES = 1000

_STRING: JsonSchema = {"type": "string"}
_NULL: JsonSchema = {"type": "null"}
_SCALARS: list[JsonSchema] = [_STRING, {"type": "number"}, {"type": "boolean"}]
_MIXED: JsonSchema = {"type": ["string", "number", "boolean"]}
_BY_KIND: dict[str, JsonSchema] = {
    "int": {"type": "integer"},
    "float": {"type": "number"},
    "bool": {"type": "boolean"},
    "decimal": {"type": "string", "pattern": r"^-?[0-9]+(\.[0-9]+)?$"},
    "date": {"type": "string", "pattern": r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$"},
}


def response_schema(context: Context, *, with_text: bool) -> JsonSchema:
    schema = _Schema(context, with_text, list_ids=True).build()
    if _enum_values(schema) > MAX_ENUM_VALUES:
        schema = _Schema(context, with_text, list_ids=False).build()
    return schema


class _Schema:
    def __init__(self, context: Context, with_text: bool, *, list_ids: bool) -> None:
        self._context = context
        self._with_text = with_text
        self._list_ids = list_ids and bool(context.types)
        self._definitions: dict[str, JsonSchema] = {}
        self._numbers: dict[tuple[str, ...], int] = {}

    def build(self) -> JsonSchema:
        types = self._context.types
        if self._list_ids:
            changes = [
                c for name in types for field in types[name] for c in self._changes(name, field)
            ]
        else:
            anything = {"anyOf": [*_SCALARS, _NULL, _array({"anyOf": _SCALARS})]}
            ops = ["set", "append", "remove", "add"]
            changes = [self._change(_STRING, _STRING, ops, anything, claim=anything)]
        new_ids = self._enum([i for name in types for i in placeholders(name)])
        old_ids = self._enum(list(self._context.entities))
        parts = {
            "creates": _array(_object({"id": new_ids, "name": _STRING})),
            "state_changes": _array({"anyOf": changes}),
            "deletes": _array(old_ids),
            "decline": {"anyOf": [_NULL, _STRING]},
        }
        root = _object({"text": _STRING} | parts if self._with_text else parts)
        return root | {"$defs": self._definitions} if self._definitions else root

    def _changes(self, type_name: str, field: Field) -> list[JsonSchema]:
        entity, name, value = self._ids((type_name,)), self._enum([field.name]), self._value(field)
        if field.is_set:
            return [self._change(entity, name, ["append", "remove"], value)]
        claim = {"anyOf": [value, _NULL, self._enum([NO_CLAIM])]}
        settable = {"anyOf": [value, _NULL]} if field.nullable else value
        changes = [self._change(entity, name, ["set"], settable, claim=claim)]
        if field.kind in NUMERIC:
            changes.append(self._change(entity, name, ["add"], value))
        return changes

    def _change(
        self,
        entity: JsonSchema,
        field: JsonSchema,
        ops: list[str],
        value: JsonSchema,
        claim: JsonSchema | None = None,
    ) -> JsonSchema:
        keys = {"object": entity, "field": field, "op": _STRING | {"enum": ops}}
        keys |= {"from": claim, "to": value} if claim else {"to": value}
        return _object(keys | {"quote": {"anyOf": [_STRING, _NULL]}} if self._with_text else keys)

    def _value(self, field: Field) -> JsonSchema:
        if field.kind == "ref":
            return self._ids(field.targets or tuple(self._context.types))
        if field.kind == "enum":
            is_text = all(isinstance(value, str) for value in field.values)
            return (_STRING if is_text else _MIXED) | {"enum": list(field.values)}
        return _BY_KIND.get(field.kind, _STRING)

    def _ids(self, type_names: tuple[str, ...]) -> JsonSchema:
        """Listed once and referred to, since every mention would count towards the enum limit."""
        name = f"ids{self._numbers.setdefault(type_names, len(self._numbers))}"
        existing = [i for i in self._context.entities if type_of(i) in type_names]
        self._definitions[name] = self._enum(
            existing + [i for t in type_names for i in placeholders(t)]
        )
        return {"$ref": f"#/$defs/{name}"}

    def _enum(self, values: list[str]) -> JsonSchema:
        return _STRING | {"enum": values} if values and self._list_ids else _STRING


def _object(properties: dict[str, JsonSchema]) -> JsonSchema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _array(items: JsonSchema) -> JsonSchema:
    return {"type": "array", "items": items}


def _enum_values(node: Any) -> int:
    if isinstance(node, dict):
        listed = node.get("enum")
        return len(listed) if isinstance(listed, list) else _enum_values(list(node.values()))
    return sum(map(_enum_values, node)) if isinstance(node, list) else 0
