"""The plain way to read: show the state and the passage, and ask for a list of the changes."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from canonlog.compiler import Invalid, QuotedText, Value, has_member, members, type_of
from canonlog.engine.llm import (
    NULL,
    STRING,
    JsonSchema,
    Message,
    Model,
    Request,
    RetryBudget,
    array_of,
    entity_line,
    json_in,
    object_of,
    text_of,
)
from canonlog.engine.reading import ONLY_WHAT_HAPPENS, Stage, readable

_EXAMPLES = {
    "char:abe location=loc:well\nchar:nora location=loc:well\nobj:compass holder=char:nora\n\n"
    "Passage: Nora slipped the compass to Abe. He wished that he were at the mill.": [
        {
            "field": "holder",
            "object": "obj:compass",
            "to": "char:abe",
            "quote": "slipped the compass",
        }
    ],
    "char:abe location=loc:well\nobj:lamp holder=char:abe\n\n"
    'Passage: "Take my lamp," said Abe. Nora would not touch it.': None,
}


class Found(NamedTuple):
    object: str
    field: str
    value: Value
    span: tuple[int, int] | None


def list_the_changes(model: Model, text: str, stage: Stage) -> list[Found]:
    """It gets the same entities as the reader does, and a schema with only legal changes,
    in the form that serves a small model best in `do`."""
    mentions = stage.name_finder()
    ids = sorted(mentions.named(text) | mentions.described(text))
    if not (kinds := list(_kinds_of_change(ids, stage))):
        return []
    state = "\n".join(entity_line(entity_id, stage.entities[entity_id]) for entity_id in ids)
    task = f"List the changes that the passage makes to the state, as JSON. {ONLY_WHAT_HAPPENS}"
    messages: list[Message] = [{"role": "system", "content": task}]
    for shown, changes in _EXAMPLES.items():
        messages.append({"role": "user", "content": shown})
        messages.append({"role": "assistant", "content": json.dumps({"changes": changes})})
    messages.append({"role": "user", "content": f"{state}\n\nPassage: {text}"})
    some_or_none = {"anyOf": [NULL, array_of({"anyOf": kinds}, 3)]}
    request = Request(messages, object_of({"changes": some_or_none}), 400)
    try:
        listed = json_in(model.complete(request, RetryBudget()), frozenset({"changes"})).get(
            "changes"
        )
    except Invalid:
        return []
    return list(_real_changes([c for c in members(listed) if isinstance(c, dict)], text, stage))


def _kinds_of_change(ids: list[str], stage: Stage) -> Iterator[JsonSchema]:
    for entity_id in ids:
        for wording in readable(stage.domain, entity_id, stage.entities[entity_id]):
            field = wording.field
            targets = [i for i in ids if type_of(i) in field.targets]
            values: list[JsonSchema] = [STRING | {"enum": targets}] if targets else []
            values += [{"type": "boolean"}] * (field.kind == "bool") + [
                NULL
            ] * wording.can_be_emptied
            if values:
                place = {"field": _only(field.name), "object": _only(entity_id)}
                yield object_of(place | {"to": {"anyOf": values}, "quote": text_of(60)})


def _only(value: str) -> JsonSchema:
    return STRING | {"enum": [value]}


def _real_changes(listed: list[dict[str, Any]], text: str, stage: Stage) -> Iterator[Found]:
    """A change to the value that a field has already is not held against it."""
    latest: dict[tuple[str, str], Value] = {}
    for change in listed:
        place, value = (str(change.get("object")), str(change.get("field"))), change.get("to")
        current = latest.get(place, stage.entities.get(place[0], {}).get(place[1]))
        if not (has_member(members(current), value) or (not current and not value)):
            latest[place] = value
            yield Found(*place, value, QuotedText(text).span(str(change.get("quote"))))
