"""The JSON Schema of a reply, valid in OpenAI's strict mode.

It gives the reply's shape and little more. The prompt has the names, and the compiler checks them.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from canonlog.compiler import NUMERIC, OPERATORS, Action, Field, type_of
from canonlog.engine.llm import (
    NULL,
    STRING,
    JsonSchema,
    PromptContext,
    array_of,
    none_or_some,
    object_of,
    one_of,
    scalar_of,
    text_of,
)
from canonlog.engine.play.replies import ReplyForm, placeholders
from canonlog.engine.play.selectors import MULTIPLY

_MAX_ENUM_VALUES = 1000
_MOST_CHANGES = 30
_MOST_CONDITIONS = 6
_MOST_OF_THE_REST = 10
_LONGEST_VALUE = 500
_LONGEST_TEXT = 1900
_OPS = ("set", "add", "append", "remove")
_SCALAR: JsonSchema = {"type": ["string", "number", "boolean", "null"]}
_SELECTOR: JsonSchema = {"$ref": "#/$defs/selector"}


def calls_schema(actions: Iterable[Action], form: ReplyForm, with_selectors: bool) -> JsonSchema:
    """Builds the schema for a domain with actions: one list of calls, with positional arguments."""
    values = [_SCALAR]
    if any(param.is_many for action in actions for param in action.params.values()):
        values.append(array_of(_SCALAR, _MOST_CHANGES))
    if with_selectors:
        values.append(_SELECTOR)
    call = _item({"name": STRING, "args": {"type": "array", "items": _any_of(values)}}, form)
    root = _reply(form, "actions", {"actions": array_of(call, _MOST_CHANGES)})
    return root | {"$defs": {"selector": _selector(STRING, STRING)}} if with_selectors else root


def edits_schema(context: PromptContext, form: ReplyForm, populous: Sequence[str]) -> JsonSchema:
    """Builds the schema for a domain without actions: any change to any of the fields shown."""
    fields = {field.name: None for own in context.types.values() for field in own}
    entity = {"anyOf": [STRING, _SELECTOR]} if populous else STRING
    ops = (*_OPS, MULTIPLY) if populous else _OPS
    change = _change(_named(fields), entity, ops, _SCALAR, form, claims=True)
    root = _edits(form, array_of(change, _MOST_CHANGES), STRING, entity)
    return root | {"$defs": {"selector": _selector(STRING, STRING)}} if populous else root


def narrow_schema(
    context: PromptContext, form: ReplyForm, subjects: Collection[str], selectable: Sequence[str]
) -> JsonSchema | None:
    """Builds a small model's schema: only `subjects` and selections change, to fitting values.

    Left free, it changes whoever is listed first, and then everyone else until it is cut off. None
    if there is nothing to narrow it to, or too much to list.
    """
    changes = list(_fitting_changes(context, form, subjects, selectable))
    if not changes:
        return None
    new_id = one_of([i for name in context.types for i in placeholders(name)])
    listed = array_of(_any_of(changes), min(len(subjects) + len(selectable) + 1, _MOST_CHANGES))
    root = _edits(form, listed, new_id, _entities(subjects, bool(selectable)))
    if selectable:
        selector = _selector(_named(selectable), _named(_paths(context, selectable)))
        root |= {"$defs": {"selector": selector}}
    return root if _enum_values(root) <= _MAX_ENUM_VALUES else None


def _edits(
    form: ReplyForm, changes: JsonSchema, new_id: JsonSchema, doomed: JsonSchema
) -> JsonSchema:
    new = object_of({"id": new_id, "name": text_of(_LONGEST_VALUE)})
    parts = {
        "state_changes": changes,
        "creates": none_or_some(new, _MOST_OF_THE_REST),
        "deletes": none_or_some(doomed, _MOST_OF_THE_REST),
    }
    return _reply(form, "state_changes", parts)


def _fitting_changes(
    context: PromptContext, form: ReplyForm, subjects: Collection[str], selectable: Sequence[str]
) -> Iterator[JsonSchema]:
    """The fields of a type that take the same values share a form of change."""
    for type_name, fields in context.types.items():
        own = [i for i in subjects if type_of(i) == type_name]
        is_selectable = type_name in selectable
        alike: dict[str, tuple[list[str], Sequence[str], JsonSchema]] = {}
        for field in fields if own or is_selectable else ():
            kind = _ops(field, is_selectable), _value(field, context)
            alike.setdefault(repr(kind), ([], *kind))[0].append(field.name)
        for names, ops, value in alike.values():
            entity, claims = _entities(own, is_selectable), bool(own) and ops == ("set",)
            yield _change(one_of(names), entity, ops, value, form, claims=claims)


def _entities(ids: Collection[str], with_selector: bool) -> JsonSchema:
    return _any_of([one_of(list(ids))] * bool(ids) + [_SELECTOR] * with_selector)


def _ops(field: Field, is_selectable: bool) -> Sequence[str]:
    if field.is_many:
        return ("append", "remove")
    if field.kind in NUMERIC:
        return ("set", "add", MULTIPLY) if is_selectable else ("set", "add")
    return ("set",)


def _value(field: Field, context: PromptContext) -> JsonSchema:
    value = scalar_of(field, _LONGEST_VALUE)
    if field.kind in NUMERIC:  # A factor need not be of the field's kind.
        value = {"type": "number"}
    elif field.kind == "ref":
        types = field.targets or tuple(context.types)
        existing = [i for i in context.entities if type_of(i) in types]
        value = one_of(existing + [placeholders(name)[0] for name in types])
    return {"anyOf": [value, NULL]} if field.nullable and not field.is_many else value


def _paths(context: PromptContext, populous: Sequence[str]) -> dict[str, None]:
    """A condition is on one of a type's own fields, or on one a reference away."""
    own = [field for name in populous for field in context.types.get(name, ())]
    further = (
        f"{f.name}.{g.name}" for f in own for t in f.targets for g in context.types.get(t, ())
    )
    return dict.fromkeys([*(field.name for field in own), *further])


def _change(
    field: JsonSchema,
    entity: JsonSchema,
    ops: Sequence[str],
    value: JsonSchema,
    form: ReplyForm,
    *,
    claims: bool,
) -> JsonSchema:
    keys = {"field": field, "object": entity, "op": one_of(ops)}
    return _item(keys | ({"from": _SCALAR, "to": value} if claims else {"to": value}), form)


def _selector(type_name: JsonSchema, path: JsonSchema) -> JsonSchema:
    condition = object_of({"field": path, "op": one_of(OPERATORS), "value": _SCALAR})
    return object_of({"type": type_name, "where": array_of(condition, _MOST_CONDITIONS)})


def _item(keys: dict[str, JsonSchema], form: ReplyForm) -> JsonSchema:
    return object_of(keys | {"quote": STRING} if form is ReplyForm.QUOTED else keys)


def _reply(form: ReplyForm, main: str, parts: dict[str, JsonSchema]) -> JsonSchema:
    parts |= {"text": text_of(_LONGEST_TEXT), "decline": {"anyOf": [NULL, text_of(_LONGEST_VALUE)]}}
    return object_of({key: parts[key] for key in form.keys(main) if key in parts})


def _named(names: Collection[str]) -> JsonSchema:
    return one_of(list(names)) if names else STRING


def _any_of(options: list[JsonSchema]) -> JsonSchema:
    return options[0] if len(options) == 1 else {"anyOf": options}


def _enum_values(node: Any) -> int:
    if isinstance(node, dict):
        listed = node.get("enum")
        return len(listed) if isinstance(listed, list) else _enum_values(list(node.values()))
    return sum(map(_enum_values, node)) if isinstance(node, list) else 0
