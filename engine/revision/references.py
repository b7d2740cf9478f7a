"""A name in an old transaction goes on meaning the entity that it meant then."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from canonlog.compiler.diagnostics import Diagnostic, Fault, Location, path_of
from canonlog.compiler.effect import Effect
from canonlog.compiler.names import Resolver
from canonlog.compiler.schema import Schema
from canonlog.compiler.state import Layer
from canonlog.compiler.values import nfc, show
from canonlog.engine.revision.steps import Step
from canonlog.engine.revision.timeline import Timeline


class Names:
    """Resolves as a transaction with this effect did: what it creates has its names already."""

    def __init__(self, timeline: Timeline, effect: Effect) -> None:
        state = Layer(timeline.state, timeline.domain.index, effect.creates)
        self._resolve = Resolver(state, suggestions=0)

    def meaning(self, text: str, types: tuple[str, ...] = ()) -> str | None:
        try:
            return self._resolve(text, types)
        except Fault:
            return None


class _Reference(NamedTuple):
    at: Location
    text: str
    types: tuple[str, ...] = ()


def pinned(
    step: Step, effect: Effect, original: Timeline, revised: Timeline
) -> tuple[Step, list[Diagnostic]]:
    """With the ID in place of each name that would now mean something else, or nothing."""
    then, now = Names(original, effect), Names(revised, effect)
    document, warnings = step.document, list[Diagnostic]()
    for at, text, types in _references(step.document, original.domain.schema, then):
        meant = then.meaning(text, types)
        if meant in (None, nfc(text)) or meant == (means := now.meaning(text, types)):
            continue
        document = document if warnings else deepcopy(document)
        reduce(getitem, at[:-1], document)[at[-1]] = meant
        message = f"{show(text)} meant {meant}, and would now mean {means or 'no one entity'}"
        help = "its ID was written in place of the name"
        warnings.append(Diagnostic("name-moved", message, path_of(at), "warning", meant, help=help))
    return replace(step, document=document) if warnings else step, warnings


def _references(document: dict[str, Any], schema: Schema, names: Names) -> Iterator[_Reference]:
    for index, new in enumerate(document.get("creates", ())):
        if isinstance(new, dict):
            for name, value in new.items():
                yield from _in_value(schema, nfc(new["id"]), name, value, ("creates", index, name))
    for index, change in enumerate(document.get("state_changes", ())):
        at = ("state_changes", index)
        yield _Reference((*at, "object"), change["object"])
        if entity_id := names.meaning(change["object"]):
            for key in ("from", "to"):
                yield from _in_value(
                    schema, entity_id, change["field"], change.get(key), (*at, key)
                )
    for index, text in enumerate(document.get("deletes", ())):
        yield _Reference(("deletes", index), text)


def _in_value(
    schema: Schema, entity_id: str, name: str, value: Any, at: Location
) -> Iterator[_Reference]:
    field = schema.field(entity_id, nfc(name))
    if field is None or field.kind != "ref":
        return
    if isinstance(value, str):
        yield _Reference(at, value, field.targets)
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from _in_value(schema, entity_id, name, member, (*at, index))
