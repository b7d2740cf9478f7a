"""Find the people, places and things that a text has and the world lacks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from canonlog.compiler.ids import type_of
from canonlog.compiler.names import names_of
from canonlog.compiler.values import Entity
from canonlog.engine.context.mentions import words
from canonlog.engine.loop.wire import slug_of
from canonlog.engine.model.model import Message, Request
from canonlog.engine.model.replies import json_in, unusable
from canonlog.engine.model.schemas import array_of, object_of, text_of
from canonlog.engine.reading.english import FUNCTION_WORDS
from canonlog.engine.reading.mentions import Mentions, name_of
from canonlog.engine.reading.reader import Reader
from canonlog.engine.reading.stage import Stage

_MOST_OF_A_TYPE = 5
_LONGEST_NAME = 50
_INSTRUCTIONS = """\
List who and what takes part in the passage. Copy each name exactly as the passage has it, and \
leave out what is only spoken of in passing. Reply with one JSON object of lists, by kind:"""


@dataclass
class Discovery:
    entities: dict[str, Entity] = field(default_factory=dict)
    aliases: list[tuple[str, str]] = field(default_factory=list)

    def added_to(self, stage: Stage) -> Stage:
        entities = {**stage.entities, **self.entities}
        for entity_id, alias in self.aliases:
            entity = entities[entity_id]
            entities[entity_id] = {**entity, "aliases": [*(entity.get("aliases") or ()), alias]}
        return Stage(stage.domain, entities)

    def creates(self) -> list[dict[str, Any]]:
        return [{"id": i, "name": entity["name"]} for i, entity in self.entities.items()]

    def changes(self) -> list[dict[str, Any]]:
        return [
            {"object": entity_id, "field": "aliases", "op": "append", "to": alias, "quote": alias}
            for entity_id, alias in self.aliases
        ]


def discover(
    reader: Reader, text: str, stage: Stage, was_deleted: Callable[[str], bool]
) -> Discovery:
    """A name counts only if the text has it."""
    found = Discovery()
    for type_name, name in _proposals(reader, text, stage):
        known = found.added_to(stage)
        if any(words(name) == words(n) for e in known.entities.values() for n in names_of(e)):
            continue
        alike = [i for i in Mentions(known).named(name) if type_of(i) == type_name]
        if len(alike) == 1 and _is_the_same(reader, text, known, alike[0], name):
            found.aliases.append((alike[0], name))
            continue
        stem = f"{type_name}:{slug_of(name)}"
        options = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
        entity_id = next(i for i in options if i not in known.entities and not was_deleted(i))
        found.entities[entity_id] = {**stage.domain.schema.defaults(entity_id), "name": name}
    return found


def discoverable(stage: Stage) -> dict[str, str]:
    """The types whose entities a text can name, each with what it is."""
    declared = stage.domain.spec.types
    if not declared:
        return {name: name for name in map(type_of, stage.entities)}
    nameable = {name: spec for name, spec in declared.items() if not spec.secret}
    # Where some types refer to others, one that stands apart (a clock, a plot thread) is the
    # author's bookkeeping, and no text names its entities.
    linked = {
        related
        for name, entity_type in stage.domain.schema.types.items()
        for field in entity_type.fields.values()
        if field.kind == "ref"
        for related in (name, *field.targets)
    }
    return {n: spec.description or n for n, spec in nameable.items() if n in linked or not linked}


def _proposals(reader: Reader, text: str, stage: Stage) -> Iterator[tuple[str, str]]:
    types, one_line = discoverable(stage), " ".join(text.split())
    if not types:
        return
    kinds = "\n".join(f'"{name}": {" ".join(about.split())}' for name, about in types.items())
    messages: list[Message] = [
        {"role": "system", "content": f"{_INSTRUCTIONS}\n{kinds}"},
        {"role": "user", "content": f"Passage: {one_line}"},
    ]
    schema = object_of(dict.fromkeys(types, array_of(text_of(_LONGEST_NAME), _MOST_OF_A_TYPE)))
    reply = json_in(reader.call(Request(messages, schema)), frozenset(types))
    if not reply.keys() & types.keys():
        raise unusable("the reply lists no kind of entity")
    said = f" {' '.join(words(one_line))} "
    for type_name in types:
        for name in reply[type_name] if isinstance(reply.get(type_name), list) else ():
            parts = words(name) if isinstance(name, str) and len(name) <= _LONGEST_NAME else []
            if set(parts) - FUNCTION_WORDS and f" {' '.join(parts)} " in said and slug_of(name):
                yield type_name, " ".join(name.split())


def _is_the_same(reader: Reader, text: str, stage: Stage, entity_id: str, name: str) -> bool:
    known = name_of(entity_id, stage.entities[entity_id])
    if set(words(name)) - FUNCTION_WORDS <= set(words(known)):
        return True
    return reader.is_so(f'Is "{name}" another way to say "{known}"?', text, stage)
