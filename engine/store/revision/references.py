"""A name in an old transaction goes on meaning the entity that it meant then."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from canonlog.compiler import (
    Diagnostic,
    Domain,
    Effect,
    Fault,
    Field,
    Layer,
    Location,
    Resolver,
    nfc,
    path_of,
    show,
)
from canonlog.engine.store.revision.steps import Step
from canonlog.engine.store.revision.timeline import Timeline


class Names:
    """Resolves as a transaction with this effect did: what it creates has its names already."""

    def __init__(self, timeline: Timeline, effect: Effect) -> None:
        # What an action created was not yet there to be the namesake of its own argument.
        listed = {i: new for i, new in effect.creates.items() if i not in effect.created_by}
        states = (Layer(timeline.state, timeline.domain.index, c) for c in (listed, effect.creates))
        self._resolvers = [Resolver(state, suggestions=0) for state in states]

    def meaning(self, text: str, types: tuple[str, ...] = ()) -> str | None:
        for resolve in self._resolvers:
            with suppress(Fault):
                return resolve(text, types)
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
    for at, text, types in _references(step.document, original.domain, then):
        meant = then.meaning(text, types)
        if meant in (None, nfc(text)) or meant == (means := now.meaning(text, types)):
            continue
        document = document if warnings else deepcopy(document)
        reduce(getitem, at[:-1], document)[at[-1]] = meant
        message = f"{show(text)} meant {meant}, and would now mean {means or 'no one entity'}"
        help = "its ID was written in place of the name"
        warnings.append(Diagnostic("name-moved", message, path_of(at), "warning", meant, help=help))
    return replace(step, document=document) if warnings else step, warnings


def _references(document: dict[str, Any], domain: Domain, names: Names) -> Iterator[_Reference]:
    for index, new in enumerate(document.get("creates", ())):
        for name, value in new.items() if isinstance(new, dict) else ():
            field = domain.schema.field(nfc(new["id"]), nfc(name))
            yield from _in_value(field, value, ("creates", index, name))
    for index, call in enumerate(document.get("actions", ())):
        for name, value in call.get("args", {}).items():
            param = domain.actions[call["name"]].params[name]
            # An argument may be a bare number: order 1001 is order:1001.
            given = str(value) if type(value) is int else value
            yield from _in_value(param, given, ("actions", index, "args", name))
    for index, change in enumerate(document.get("state_changes", ())):
        at = ("state_changes", index)
        yield _Reference((*at, "object"), change["object"])
        if entity_id := names.meaning(change["object"]):
            field = domain.schema.field(entity_id, nfc(change["field"]))
            for key in ("from", "to"):
                yield from _in_value(field, change.get(key), (*at, key))
    for index, text in enumerate(document.get("deletes", ())):
        yield _Reference(("deletes", index), text)


def _in_value(field: Field | None, value: Any, at: Location) -> Iterator[_Reference]:
    if field is None or field.kind != "ref":
        return
    if isinstance(value, str):
        yield _Reference(at, value, field.targets)
    elif isinstance(value, list):
        for index, member in enumerate(value):
            yield from _in_value(field, member, (*at, index))
