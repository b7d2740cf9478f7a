"""Find the people, places and things that a text has and the world lacks."""

import re
from collections.abc import Callable, Iterator
from itertools import filterfalse
from typing import Any, NamedTuple

from canonlog.compiler import ids_for, members, names_of, type_of
from canonlog.engine.llm import Message, Request, array_of, json_in, object_of, text_of, unusable
from canonlog.engine.reading.reader import Reader
from canonlog.engine.reading.stage import Stage
from canonlog.engine.text import (
    AUXILIARIES,
    FUNCTION_WORDS,
    name_of,
    sentence_spans,
    words,
)

_MOST_OF_A_TYPE = 5
_BAR_FOR_A_TYPE = 0.8
_LONGEST_NAME = 50
_MOST_WORDS_IN_A_NAME = 6
_INSTRUCTIONS = """\
List who and what takes part in the passage. Copy each name exactly as the passage has it, and \
leave out what is only spoken of in passing. Reply with one JSON object of lists, by kind:"""


class Naming(NamedTuple):
    """A new entity's name, or a known one's alias, with the sentence that has it."""

    object: str
    name: str
    is_new: bool
    quote: str

    def to_change(self) -> dict[str, Any]:
        how = {"field": "name"} if self.is_new else {"field": "aliases", "op": "append"}
        return {"object": self.object, **how, "to": self.name, "quote": self.quote}


def discover(
    reader: Reader, text: str, stage: Stage, was_deleted: Callable[[str], bool]
) -> tuple[list[Naming], Stage]:
    """What was found, and the stage with it. A name counts only if the text has it."""
    found: list[Naming] = []
    sentences = [text[slice(*span)] for span in sentence_spans(text)]
    for type_name, name in _proposals(reader, text, stage):
        quote = next((s for s in sentences if _spelled(name) in _spelled(s)), None)
        taken = (n for entity in stage.entities.values() for n in names_of(entity))
        if quote is None or _spelled(name) in map(_spelled, taken):
            continue
        if reader.is_small and not _is_of_its_type(reader, quote, stage, type_name, name):
            continue
        alike = [i for i in stage.name_finder().named(name) if type_of(i) == type_name]
        if len(alike) == 1 and _is_the_same(reader, quote, stage, alike[0], name):
            naming, entity = Naming(alike[0], name, False, quote), stage.entities[alike[0]]
            entity = {**entity, "aliases": [*(entity.get("aliases") or ()), name]}
        else:
            free = (i for i in ids_for(type_name, name) if i not in stage.entities)
            naming = Naming(next(filterfalse(was_deleted, free)), name, True, quote)
            entity = {**stage.domain.schema.defaults(naming.object), "name": name}
        found.append(naming)
        stage = Stage(stage.domain, {**stage.entities, naming.object: entity})
    return found, stage


def _discoverable(stage: Stage) -> dict[str, str]:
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
    types, one_line = _discoverable(stage), " ".join(text.split())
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
    for type_name in types:
        for name in members(reply.get(type_name)):
            if isinstance(name, str) and _could_be_a_name(name):
                yield type_name, " ".join(name.split())


def _could_be_a_name(text: str) -> bool:
    """A small model will offer a whole sentence."""
    said = set(words(text))
    is_short = len(text) <= _LONGEST_NAME and len(text.split()) <= _MOST_WORDS_IN_A_NAME
    return is_short and bool(said - FUNCTION_WORDS) and said.isdisjoint(AUXILIARIES)


def _spelled(text: str) -> str:
    return f" {' '.join(words(text))} "


def _is_of_its_type(reader: Reader, text: str, stage: Stage, type_name: str, name: str) -> bool:
    """A small model fills every list that it is given, but can be asked about what it put there."""
    kind = re.split("[.,;]", _discoverable(stage)[type_name])[0]
    return reader.is_so(f"Is {name} {kind[:1].lower()}{kind[1:]}?", text, stage, _BAR_FOR_A_TYPE)


def _is_the_same(reader: Reader, text: str, stage: Stage, entity_id: str, name: str) -> bool:
    known = name_of(entity_id, stage.entities[entity_id])
    if set(words(name)) - FUNCTION_WORDS <= set(words(known)):
        return True
    return reader.is_so(f'Is "{name}" another way to say "{known}"?', text, stage)
