"""Have a model design a game's starting world from a premise."""

import json
from collections.abc import Iterator
from typing import Any

from canonlog.compiler import Diagnostic, Domain, Invalid, show, type_of
from canonlog.engine.errors import CanonlogError, InputError, RejectedError
from canonlog.engine.llm import (
    STRING,
    Ask,
    Checked,
    Model,
    ModelAttempt,
    Request,
    array_of,
    ask_and_check,
    ask_for_json,
    conversation,
    joined,
    json_in,
    object_of,
    objects_in,
    one_line,
    text_in,
    text_of,
)
from canonlog.engine.play.game.perception import Perception
from canonlog.engine.play.game.settings import play_settings
from canonlog.engine.store import checked_text, scratch_world

_DIRECTIONS = """\
Design a small adventure for one player from the premise: 5 to 8 places that can all be reached, 3 \
to 5 others with wants of their own, some things, an obstacle or two, a secret that can be \
found out, and a goal that ends the story. Write in the premise's language.
Reply in JSON: {"title": TITLE, "player": ID, "entities": [{"id": "TYPE:short-name", "name": NAME, \
"definition": TEXT, "fields": [{"field": FIELD, "value": VALUE}]}]}
The player sees a name and a definition on meeting it, so those give no secret away, nor does an \
ID. Give only the fields that differ from their defaults. A reference is an ID. The types:"""
_NAMING = "Invent one {about} for this story, with a short name and one sentence that describes it."

_VALUE = {"type": ["string", "number", "boolean", "null"]}
_FIELD = object_of({"field": STRING, "value": {"anyOf": [_VALUE, array_of(STRING, 12)]}})
_ENTITY = {"id": STRING, "name": STRING, "definition": STRING, "fields": array_of(_FIELD, 16)}
_WORLD = object_of(
    {"title": STRING, "player": STRING, "entities": array_of(object_of(_ENTITY), 60)}
)
_REPLY_TOKENS = 6000
_TEMPERATURE = 0.8


def design_world(model: Model, base: Domain, premise: str, attempts: int = 3) -> dict[str, Any]:
    """Gives `base` with a cast for a premise. Raises RejectedError if none keeps its rules."""
    if not (premise := one_line(checked_text(premise, "the premise"))):
        raise InputError("the premise is empty")
    request = Request(
        conversation(joined(_DIRECTIONS, *_type_lines(base), gap="\n"), f"Premise: {premise}"),
        _WORLD,
        _REPLY_TOKENS,
        _TEMPERATURE,
    )

    def propose(ask: Ask, last: ModelAttempt[dict[str, Any]]) -> Checked[dict[str, Any]]:
        if model.capabilities.is_small:
            title, player, cast = premise, *_named_skeleton(model, base, premise)
        else:
            asked = last.follow_up(request, "Give the whole world again.")
            reply = json_in(ask(asked), frozenset(_WORLD["properties"]))
            title, player = text_in(reply, "title"), text_in(reply, "player")
            cast = dict(map(_entity, objects_in(reply, "entities")))
        given = base.document.get("entities") or {}
        return _playable(
            base.document
            | {"name": title or premise, "description": premise}
            | {"entities": given | {i: (given.get(i) or {}) | own for i, own in cast.items()}}
            | {"play": base.spec.play | {"player": player, "opening": None}}
        ), ()

    try:
        return ask_and_check(model, propose, attempts)
    except Invalid as invalid:
        raise RejectedError("no world was made", invalid.diagnostics) from None


def _type_lines(base: Domain) -> Iterator[str]:
    for name, kind in base.spec.types.items():
        yield f"{name}: {kind.description or ''}"
        for key, spec in kind.fields.items():
            if spec.description:  # The others are the game's own bookkeeping.
                field = base.schema.require_field(f"{name}:", key)
                default = "" if spec.default is None else f", default {show(spec.default)}"
                yield f"  {key} ({field.in_words}{default}): {spec.description}"


def _entity(item: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    fields = {text_in(each, "field"): each.get("value") for each in objects_in(item, "fields")}
    named = {key: item[key] for key in ("name", "definition") if item.get(key)}
    return text_in(item, "id"), {k: v for k, v in fields.items() if v is not None} | named


def _named_skeleton(model: Model, base: Domain, premise: str) -> tuple[str, dict[str, Any]]:
    """A small model cannot hold a world together, so it only names the parts of a ready one."""
    if not (skeleton := play_settings(base).skeleton):
        raise InputError("a small model needs `play.skeleton` in the domain to make a world")
    schema = object_of({"name": text_of(40), "description": text_of(200)})
    cast: dict[str, Any] = {}
    for entity_id, fields in skeleton.items():
        about = fields.get("definition") or type_of(entity_id)
        taken = json.dumps([each["name"] for each in cast.values()], ensure_ascii=False)
        said = conversation(_NAMING.format(about=about), f"Story: {premise}\nTaken: {taken}")
        reply = ask_for_json(model, Request(said, schema, 120, _TEMPERATURE), dict)
        named = {"name": text_in(reply, "name"), "definition": text_in(reply, "description")}
        cast[entity_id] = fields | named
    return next(iter(skeleton)), cast


def _playable(document: dict[str, Any]) -> dict[str, Any]:
    """Raises Invalid unless a world can be made of it, with its player somewhere."""
    document = {k: v for k, v in document.items() if k not in ("extends", "without")}
    try:
        with scratch_world(document) as ledger, ledger.view() as (_, domain, state):
            is_placed = Perception(domain, state, document["play"]["player"]).place
    except CanonlogError as error:
        raise Invalid(error.diagnostics or [Diagnostic("bad-reply", error.message)]) from None
    if not is_placed:
        raise Invalid([Diagnostic("bad-reply", "the player must be an entity that is in a place")])
    return document
