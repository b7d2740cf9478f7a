"""A domain's example, in the forms that a planner is to reply in."""

from collections import defaultdict
from typing import Any

from canonlog.compiler.ids import type_of
from canonlog.compiler.values import show
from canonlog.engine.book.conventions import Example
from canonlog.engine.book.plan import document
from canonlog.engine.book.text import clip
from canonlog.engine.files import json_text
from canonlog.engine.model.model import Message

_STYLE = {
    "register": "plain and exact",
    "spelling": "British",
    "sentences": "mostly short, with a long one now and then",
    "pacing": "steady",
    "restricted_words": ["suddenly", "tapestry"],
}
_BEAT_KEYS = ("instruction", "entities", "viewpoint", "state_changes", "opening", "closing")


def bible_exchange(example: Example | None, *, with_language: bool) -> list[Message]:
    if example is None:
        return []
    entities: defaultdict[str, list[Any]] = defaultdict(list)
    for entity_id, fields in example.entities.items():
        entities[type_of(entity_id)].append({k: fields.get(k) for k in ("name", "definition")})
    reply = {"language": "en"} if with_language else {}
    reply |= {"title": example.title}
    return [
        {"role": "user", "content": f"Premise: {example.premise}\nSet up this book."},
        {
            "role": "assistant",
            "content": _json(reply | {"entities": entities, "style": _STYLE}, 450),
        },
    ]


def beat_line(example: Example | None) -> str:
    if example is None:
        return ""
    beat = document(example.beat)
    return f"A BEAT of another book: {_json({k: beat[k] for k in _BEAT_KEYS if k in beat}, 200)}"


def values_of(example: Example | None, field: str) -> str:
    entities = example.entities.values() if example else ()
    values = dict.fromkeys(show(fields[field]) for fields in entities if field in fields)
    return f" (such as {' or '.join(values)})" if values else ""


def _json(data: object, tokens: int) -> str:
    return clip(json_text.dumps(data).decode(), tokens)
