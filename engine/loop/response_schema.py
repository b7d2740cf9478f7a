"""The JSON Schema of a reply, cut to a context and valid in OpenAI's strict mode."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from canonlog.compiler.fields import NUMERIC, Field
from canonlog.compiler.ids import type_of
from canonlog.engine.context.context import Context
from canonlog.engine.loop.selectors import MULTIPLY
from canonlog.engine.loop.wire import NO_CLAIM, Form, placeholders
from canonlog.engine.model.model import JsonSchema
from canonlog.engine.model.schemas import (
    NULL,
    STRING,
    array_of,
    none_or_some,
    object_of,
    scalar_of,
    text_of,
)
from canonlog.engine.tables.selection import OPERATORS

MAX_ENUM_VALUES = 1000

_MOST_CHANGES = 30
_MOST_CONDITIONS = 6
_MOST_OF_THE_REST = 10
_LONGEST_VALUE = 500
_LONGEST_TEXT = 1900
_SCALARS: list[JsonSchema] = [STRING, {"type": "number"}, {"type": "boolean"}]


def response_schema(context: Context, form: Form, subjects: Collection[str] = ()) -> JsonSchema:
    """With `subjects`, it is for a small model: only these can change, and in a few ways.

    Left free, it changes whoever is listed first, and then everyone else until it is cut off.
    """
    schema = _Schema(context, form, subjects, list_ids=True).build()
    if _enum_values(schema) > MAX_ENUM_VALUES:
        schema = _Schema(context, form, subjects, list_ids=False).build()
    return schema


class _Schema:
    def __init__(
        self, context: Context, form: Form, subjects: Collection[str], *, list_ids: bool
    ) -> None:
        self._subjects = subjects
        self._context = context
        self._form = form
        self._list_ids = list_ids and bool(context.types)
        self._definitions: dict[str, JsonSchema] = {}
        self._numbers: dict[tuple[str, ...], int] = {}

    def build(self) -> JsonSchema:
        types = self._context.types
        selectors = {name: self._selector(name) for name in self._context.populous if name in types}
        if self._list_ids:
            changes = [
                c for name in types for field in types[name] for c in self._changes(name, field)
            ]
            for type_name, selector in selectors.items():
                changes += (c for f in types[type_name] for c in self._changes_to_many(selector, f))
        else:
            anything = {"anyOf": [*_SCALARS, NULL, array_of({"anyOf": _SCALARS}, _MOST_CHANGES)]}
            ops = ["set", "append", "remove", "add"]
            changes = [self._change(STRING, STRING, ops, anything, claim=anything)]
            changes += (
                self._change(s, STRING, [*ops, MULTIPLY], anything) for s in selectors.values()
            )
        new_ids = self._enum([i for name in types for i in placeholders(name)])
        name = text_of(_LONGEST_VALUE)
        old_ids = self._enum(list(self._context.entities))
        most = min(len(self._subjects) + 1, _MOST_CHANGES) if self._subjects else _MOST_CHANGES
        parts = {
            "state_changes": array_of({"anyOf": changes}, most),
            "creates": none_or_some(object_of({"id": new_ids, "name": name}), _MOST_OF_THE_REST),
            "deletes": none_or_some(
                {"anyOf": [old_ids, *selectors.values()]} if selectors else old_ids,
                _MOST_OF_THE_REST,
            ),
            "text": text_of(_LONGEST_TEXT),
            "decline": {"anyOf": [NULL, text_of(_LONGEST_VALUE)]},
        }
        root = object_of({key: parts[key] for key in self._form.value})
        return root | {"$defs": self._definitions} if self._definitions else root

    def _changes(self, type_name: str, field: Field) -> list[JsonSchema]:
        entity, name, value = self._ids((type_name,)), self._enum([field.name]), self._value(field)
        if self._subjects:
            own = [i for i in self._subjects if type_of(i) == type_name]
            entity = self._enum([*own, *placeholders(type_name)])
        if field.is_many:
            return [self._change(entity, name, ["append", "remove"], value)]
        claim = {"anyOf": [value, NULL, self._enum([NO_CLAIM])]}
        settable = {"anyOf": [value, NULL]} if field.nullable else value
        changes = [self._change(entity, name, ["set"], settable, claim=claim)]
        if field.kind in NUMERIC:
            changes.append(self._change(entity, name, ["add"], value))
        return changes

    def _changes_to_many(self, selector: JsonSchema, field: Field) -> Iterator[JsonSchema]:
        name, value = self._enum([field.name]), self._value(field)
        if field.is_many:
            yield self._change(selector, name, ["append", "remove"], value)
            return
        yield self._change(
            selector, name, ["set"], {"anyOf": [value, NULL]} if field.nullable else value
        )
        if field.kind in NUMERIC:
            yield self._change(selector, name, ["add", MULTIPLY], {"type": "number"})

    def _selector(self, type_name: str) -> JsonSchema:
        """A condition is on one of the type's own fields, or on one a reference away."""
        types = self._context.types
        conditions = [_condition(STRING, OPERATORS, {"anyOf": _SCALARS})]
        if self._list_ids:
            fields = types[type_name]
            conditions = [
                _condition(self._enum([f.name]), _operators(f), self._value(f)) for f in fields
            ]
            further = (
                f"{f.name}.{g.name}" for f in fields for t in f.targets for g in types.get(t, ())
            )
            if paths := list(dict.fromkeys(further)):
                conditions.append(_condition(self._enum(paths), OPERATORS, {"anyOf": _SCALARS}))
        name = f"selector{self._context.populous.index(type_name)}"
        where = array_of({"anyOf": conditions}, _MOST_CONDITIONS)
        self._definitions[name] = object_of(
            {"type": STRING | {"enum": [type_name]}, "where": where}
        )
        return {"$ref": f"#/$defs/{name}"}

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


def _condition(field: JsonSchema, operators: Sequence[str], value: JsonSchema) -> JsonSchema:
    op = STRING | {"enum": list(operators)}
    return object_of({"field": field, "op": op, "value": {"anyOf": [value, NULL]}})


def _operators(field: Field) -> Sequence[str]:
    if field.kind in (*NUMERIC, "date"):
        return [operator for operator in OPERATORS if operator != "~"]
    return ["=", "!=", "~"] if field.kind == "text" else ["=", "!="]


def _enum_values(node: Any) -> int:
    if isinstance(node, dict):
        listed = node.get("enum")
        return len(listed) if isinstance(listed, list) else _enum_values(list(node.values()))
    return sum(map(_enum_values, node)) if isinstance(node, list) else 0
