"""The JSON Schema of a reply, cut to a context and valid in OpenAI's strict mode."""

from typing import Any

from canonlog.compiler.fields import NUMERIC, Field
from canonlog.compiler.ids import type_of
from canonlog.engine.context.context import Context
from canonlog.engine.loop.wire import NO_CLAIM, Form, placeholders
from canonlog.engine.model.model import JsonSchema
from canonlog.engine.model.schemas import NULL, STRING, array_of, object_of, scalar_of, text_of

MAX_ENUM_VALUES = 1000

_MOST_CHANGES = 30
_MOST_OF_THE_REST = 10
_LONGEST_VALUE = 500
_LONGEST_TEXT = 1900
_SCALARS: list[JsonSchema] = [STRING, {"type": "number"}, {"type": "boolean"}]


def response_schema(context: Context, form: Form) -> JsonSchema:
    schema = _Schema(context, form, list_ids=True).build()
    if _enum_values(schema) > MAX_ENUM_VALUES:
        schema = _Schema(context, form, list_ids=False).build()
    return schema


class _Schema:
    def __init__(self, context: Context, form: Form, *, list_ids: bool) -> None:
        self._context = context
        self._form = form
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
            anything = {"anyOf": [*_SCALARS, NULL, array_of({"anyOf": _SCALARS}, _MOST_CHANGES)]}
            ops = ["set", "append", "remove", "add"]
            changes = [self._change(STRING, STRING, ops, anything, claim=anything)]
        new_ids = self._enum([i for name in types for i in placeholders(name)])
        name = text_of(_LONGEST_VALUE)
        old_ids = self._enum(list(self._context.entities))
        parts = {
            "state_changes": array_of({"anyOf": changes}, _MOST_CHANGES),
            "creates": _seldom(object_of({"id": new_ids, "name": name})),
            "deletes": _seldom(old_ids),
            "text": text_of(_LONGEST_TEXT),
            "decline": {"anyOf": [NULL, text_of(_LONGEST_VALUE)]},
        }
        root = object_of({key: parts[key] for key in self._form.value})
        return root | {"$defs": self._definitions} if self._definitions else root

    def _changes(self, type_name: str, field: Field) -> list[JsonSchema]:
        entity, name, value = self._ids((type_name,)), self._enum([field.name]), self._value(field)
        if field.is_set:
            return [self._change(entity, name, ["append", "remove"], value)]
        claim = {"anyOf": [value, NULL, self._enum([NO_CLAIM])]}
        settable = {"anyOf": [value, NULL]} if field.nullable else value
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
        keys = {"field": field, "object": entity, "op": STRING | {"enum": ops}}
        keys |= {"from": claim, "to": value} if claim else {"to": value}
        return object_of(keys | {"quote": STRING} if self._form is Form.QUOTED else keys)

    def _value(self, field: Field) -> JsonSchema:
        if field.kind == "ref":
            return self._ids(field.targets or tuple(self._context.types))
        return scalar_of(field, _LONGEST_VALUE)

    def _ids(self, type_names: tuple[str, ...]) -> JsonSchema:
        """Listed once and referred to, since every mention would count towards the enum limit."""
        name = f"ids{self._numbers.setdefault(type_names, len(self._numbers))}"
        existing = [i for i in self._context.entities if type_of(i) in type_names]
        self._definitions[name] = self._enum(
            existing + [i for t in type_names for i in placeholders(t)]
        )
        return {"$ref": f"#/$defs/{name}"}

    def _enum(self, values: list[str]) -> JsonSchema:
        return STRING | {"enum": values} if values and self._list_ids else STRING


def _seldom(item: JsonSchema) -> JsonSchema:
    """Null for none, because a small model that has opened a list will put something in it."""
    return {"anyOf": [NULL, array_of(item, _MOST_OF_THE_REST)]}


def _enum_values(node: Any) -> int:
    if isinstance(node, dict):
        listed = node.get("enum")
        return len(listed) if isinstance(listed, list) else _enum_values(list(node.values()))
    return sum(map(_enum_values, node)) if isinstance(node, list) else 0
