"""A transaction as a model writes it: its JSON Schema, and the way to what the compiler takes.

OpenAI's strict mode has no optional or dynamic keys. So arguments go by position, "no claim" is a
word, and a new entity is asked for under a placeholder ID. Beside a domain's actions stand three
calls for what none of them does: `create`, `edit` and `delete`. A schema gives the reply's shape
and little more: the prompt has the names, and the compiler checks them.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from canonlog.compiler import (
    NUMERIC,
    OPERATORS,
    Action,
    Diagnostic,
    Field,
    Transaction,
    mistake,
    type_of,
)
from canonlog.engine.llm import (
    NULL,
    STRING,
    JsonSchema,
    PromptContext,
    Reply,
    array_of,
    json_in,
    none_or_some,
    object_of,
    one_of,
    scalar_of,
    text_of,
)
from canonlog.engine.play.selectors import MULTIPLY

NO_CLAIM = "unstated"
KEYS = frozenset({*Transaction.model_fields, "decline"})
CREATE, EDIT, DELETE = "create", "edit", "delete"

_PLACEHOLDER = re.compile(r"[^:]+:new\d+")
_PARAMS = {CREATE: ("type", "name"), EDIT: ("entity", "field", "op", "value"), DELETE: ("entity",)}
_MAX_ENUM_VALUES = 1000
_MOST_CHANGES = 30
_MOST_CONDITIONS = 6
_MOST_OF_THE_REST = 10
_LONGEST_VALUE = 500
_LONGEST_TEXT = 1900
_OPS = ("set", "add", "append", "remove")
_SCALAR: JsonSchema = {"type": ["string", "number", "boolean", "null"]}
_SELECTOR: JsonSchema = {"$ref": "#/$defs/selector"}


class ReplyForm(Enum):
    """Whether a reply has a text, and quotes from it."""

    BARE = auto()
    TOLD = auto()
    QUOTED = auto()

    def keys(self, main: str) -> tuple[str, ...]:
        """The keys of a reply in the order in which they are written, `main` being its changes."""
        # A model tells a change well once it has chosen it, and lists a scene's changes badly.
        first = {
            ReplyForm.BARE: [main],
            ReplyForm.TOLD: [main, "text"],
            ReplyForm.QUOTED: ["text", main],
        }[self]
        return (*first, "creates", "deletes", "decline")


def _placeholders(type_name: str) -> list[str]:
    """Lists the IDs under which a model may ask for new entities of a type."""
    return [f"{type_name}:new{number}" for number in (1, 2, 3)]


def is_placeholder(entity_id: str) -> bool:
    """Whether an ID stands for one that is yet to be made from a name."""
    return bool(_PLACEHOLDER.fullmatch(entity_id))


def transaction_from(reply: dict[str, Any], actions: Mapping[str, Action]) -> dict[str, Any]:
    """Turns a reply into a transaction's document. A plain transaction passes through unchanged.

    Raises Invalid for arguments that cannot be named. Other mistakes are left to the compiler.
    """
    document = {k: v for k, v in reply.items() if k != "decline" and not (k in KEYS and v is None)}
    if isinstance(calls := document.get("actions"), list):
        document["actions"] = []
        for index, call in enumerate(calls):
            key, item = _classified(call, index, actions)
            if isinstance(listed := document.get(key, []), list):
                document[key] = [*listed, item]
    for key in ("actions", "state_changes"):
        if isinstance(document.get(key), list):
            document[key] = list(map(_without_blanks, document[key]))
    return {key: value for key, value in document.items() if key not in KEYS or value != []}


def _classified(call: Any, index: int, actions: Mapping[str, Action]) -> tuple[str, Any]:
    """The list of a transaction in which a call belongs, and what stands there for it."""
    if not isinstance(call, dict) or not isinstance(name := call.get("name"), str):
        return "actions", call
    if name in actions:
        return "actions", call | {
            "args": _named_arguments(call, tuple(actions[name].params), index)
        }
    if name not in _PARAMS:
        return "actions", call | {"args": {}}  # Its name is the fault to report.
    args = _named_arguments(call, _PARAMS[name], index)
    if not isinstance(args, dict) or args.keys() != set(_PARAMS[name]):
        usage = f"call it as {name}({', '.join(_PARAMS[name])})"
        raise mistake(("actions", index), f"{name} has the wrong arguments", usage, "bad-argument")
    if name == CREATE:
        return "creates", {"id": f"{args['type']}:new{index + 1}", "name": args["name"]}
    if name == DELETE:
        return "deletes", args["entity"]
    change = {"object": args["entity"], "field": args["field"], "op": args["op"]}
    return "state_changes", change | {"to": args["value"], "quote": call.get("quote")}


def _named_arguments(call: dict[str, Any], params: tuple[str, ...], index: int) -> Any:
    args = call.get("args") or []
    if not isinstance(args, list):
        return args
    if len(args) > len(params):
        usage = f"call it as {call['name']}({', '.join(params)})"
        message = f"{call['name']} is given too many arguments"
        raise mistake(("actions", index), message, usage, "bad-argument")
    return dict(zip(params, args, strict=False))


def _without_blanks(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    return {key: value for key, value in item.items() if not _says_nothing(key, value, item)}


def _says_nothing(key: str, value: Any, item: dict[str, Any]) -> bool:
    if key == "from":
        return value == NO_CLAIM or item.get("op") not in (None, "", "set")
    return key in ("quote", "op") and not value


class Proposal(NamedTuple):
    """What a model puts forward in one attempt."""

    answer: dict[str, Any]
    remarks: tuple[Diagnostic, ...] = ()
    # Why the model will not do it.
    declined: str | None = None

    @property
    def lists_its_changes(self) -> bool:
        """Whether it has a list of changes. An empty one says that nothing changes."""
        return any(isinstance(self.answer.get(key), list) for key in ("actions", "state_changes"))


def proposal_in(reply: Reply) -> Proposal:
    """Reads a reply as a whole transaction. Raises Invalid."""
    if reply.refusal:
        return Proposal({}, declined=f"the model refused: {reply.refusal}")
    answer = json_in(reply, KEYS)
    reason = answer.get("decline")
    return Proposal(answer, declined=f"the model declined: {reason}" if reason else None)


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
    new_id = one_of([i for name in context.types for i in _placeholders(name)])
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
        value = one_of(existing + [_placeholders(name)[0] for name in types])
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
