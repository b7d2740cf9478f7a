"""A domain's example, as an earlier exchange. One that stands in the task itself is copied."""

from collections import defaultdict
from typing import Any

from canonlog.compiler import type_of
from canonlog.engine.book.conventions import Conventions
from canonlog.engine.book.plan import document
from canonlog.engine.book.planning.repertoire import AllowedSteps
from canonlog.engine.llm import Message, clip
from canonlog.engine.text import dump_json

_STYLE = {
    "register": "plain and exact",
    "spelling": "British",
    "sentences": "mostly short, with a long one now and then",
    "pacing": "steady",
    "restricted_words": ["suddenly", "tapestry"],
}
_BEAT_KEYS = (
    "instruction",
    "entities",
    "viewpoint",
    "actions",
    "state_changes",
    "opening",
    "closing",
)


def of_a_bible(conventions: Conventions, *, with_language: bool) -> list[Message]:
    if (example := conventions.spec.example) is None:
        return []
    entities: defaultdict[str, list[Any]] = defaultdict(list)
    for entity_id, fields in example.entities.items():
        keys = ["name", "definition", *conventions.describing_fields(type_of(entity_id))]
        entities[type_of(entity_id)].append({key: fields.get(key) for key in keys})
    reply = {"title": example.title, "entities": entities, "style": _STYLE}
    language = {"language": "en"} if with_language else {}
    return _exchange(example.premise, "Set up this book.", language | reply, 450)


def of_a_beat(conventions: Conventions, repertoire: AllowedSteps) -> list[Message]:
    if (example := conventions.spec.example) is None:
        return []
    offered = {"actions": repertoire.actions, "state_changes": repertoire.has_fields}
    beat = {key: None for key in offered if offered[key]} | document(example.beat)
    reply = {"beats": [{key: beat[key] for key in _BEAT_KEYS if key in beat}]}
    return _exchange(example.premise, "Outline one beat.", reply, 280)


def _exchange(premise: str, task: str, reply: object, tokens: int) -> list[Message]:
    return [
        {"role": "user", "content": f"Another book. Premise: {clip(premise, 40)}\n{task}"},
        {"role": "assistant", "content": clip(dump_json(reply).decode(), tokens)},
    ]
