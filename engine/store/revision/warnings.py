"""Warnings for a step that still holds after a revision, and yet means or does something else."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from canonlog.compiler import (
    DERIVED,
    Change,
    Diagnostic,
    Domain,
    Effect,
    Entity,
    Fault,
    Field,
    Layer,
    Location,
    Resolver,
    Timeline,
    Value,
    exact,
    is_number,
    nfc,
    path_of,
    same,
    show,
    subtract,
    without,
)
from canonlog.engine.store.revision.steps import RevisionStep
from canonlog.engine.store.revision.trying import is_same_value


class _Meanings:
    """Resolves as a transaction with this effect did: what it creates has its names already."""

    def __init__(self, timeline: Timeline, effect: Effect) -> None:
        # What an action created was not yet there to be the namesake of its own argument.
        listed = {i: new for i, new in effect.creates.items() if i not in effect.created_by}
        states = (Layer(timeline, timeline.domain.index, c) for c in (listed, effect.creates))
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


def pin_names(
    step: RevisionStep, effect: Effect, original: Timeline, revised: Timeline
) -> tuple[RevisionStep, list[Diagnostic]]:
    """Put the ID in place of each name that would now mean something else, and warn of it."""
    then, now = _Meanings(original, effect), _Meanings(revised, effect)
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


def _references(document: dict[str, Any], domain: Domain, names: _Meanings) -> Iterator[_Reference]:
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


def moved_starts(
    step: RevisionStep, effect: Effect, original: Timeline, revised: Timeline
) -> Iterator[Diagnostic]:
    """Warn of changes that claimed no `from`, and that now start from another value."""
    # Actions come first, and a change that follows one starts from what that left.
    seen = {(c.object, c.field) for c in effect.changes if c.call is not None}
    names = _Meanings(original, effect)
    for index, change in enumerate(step.document.get("state_changes", ())):
        entity_id, name = names.meaning(change["object"]) or "", nfc(change["field"])
        is_first = (entity_id, name) not in seen
        seen.add((entity_id, name))
        then, now = original.entity(entity_id), revised.entity(entity_id)
        if "from" in change or not is_first or then is None or now is None:
            continue
        old, new = then.get(name), now.get(name)
        if not is_same_value(revised, entity_id, name, old, new):
            yield Diagnostic(
                "start-moved",
                f"{entity_id}.{name} now starts from {show(new)}, not {show(old)}",
                path_of(("state_changes", index)),
                "warning",
                entity_id,
                name,
                expected=old,
                actual=new,
                set_by=revised.set_by(entity_id, name),
            )


def newly_overwritten(recorded: Effect, effect: Effect) -> Iterator[Diagnostic]:
    """Warn of values that a change of domain or an import once left alone, and now replaces."""
    known = {(change.object, change.field) for change in recorded.changes}
    for c in effect.changes:
        if c.old is not None and not c.is_consequence and (c.object, c.field) not in known:
            message = f"it now also takes {c.object}.{c.field} from {show(c.old)} to {show(c.new)}"
            yield Diagnostic("overwritten", message, "", "warning", c.object, c.field)


def moved_outcomes(
    was: Effect, effect: Effect, original: Timeline, revised: Timeline
) -> Iterator[Diagnostic]:
    """Warn where an action or a trigger leads to something other than it did.

    A field that ends where it did, or moves as it did, is no news. Nor is a derived one.
    """
    then, now = was.fold(original.entity), effect.fold(revised.entity)
    yield from _unmatched(was.created_by, effect.created_by, "no longer creates")
    yield from _unmatched(effect.created_by, was.created_by, "now creates")
    yield from _unmatched(was.deleted_by, effect.deleted_by, "no longer deletes")
    yield from _unmatched(effect.deleted_by, was.deleted_by, "now deletes")
    changes = {(c.object, c.field): c for c in (*_caused(was), *_caused(effect))}
    unmatched = was.created_by.keys() ^ effect.created_by.keys()
    for place, change in changes.items():
        if change.object in unmatched:
            continue
        first, again = _move(original, then, *place), _move(revised, now, *place)
        field = revised.domain.schema.field(*place)
        if first and again and field and not field.derived and not _alike(field, first, again):
            yield _moved(change, first.new, again.new)


def _move(
    before: Timeline, touched: Mapping[str, Entity | None], entity_id: str, name: str
) -> Change | None:
    """A field's values before and after an event. None if the entity is not there in the end."""
    old = before.entity(entity_id)
    if (new := touched.get(entity_id, old)) is None:
        return None
    return Change(entity_id, name, (old or {}).get(name), new.get(name))


def _unmatched(
    causes: Mapping[str, str], others: Mapping[str, str], verb: str
) -> Iterator[Diagnostic]:
    for entity_id, cause in causes.items():
        if entity_id not in others:
            yield Diagnostic(
                "outcome-moved", f"{cause} {verb} {entity_id}", "", "warning", entity_id
            )


def _caused(effect: Effect) -> Iterator[Change]:
    """What actions and triggers wrote, the first values of what they created included."""
    for entity_id, cause in effect.created_by.items():
        for name, value in effect.creates[entity_id].items():
            yield Change(entity_id, name, None, value, cause=cause)
    yield from (change for change in effect.changes if change.cause not in (None, DERIVED))


def _alike(field: Field, first: Change, again: Change) -> bool:
    if field.same(first.new, again.new):
        return True
    a, b = _distance(field, first), _distance(field, again)
    return a is not None and b is not None and all(map(same, a, b))


def _distance(field: Field, move: Change) -> list[Value] | None:
    """What a number gained, or the members that came and those that went. Else there is none."""
    old, new = field.load(move.old), field.load(move.new)
    if field.is_many:
        return [without(new or [], old or []), without(old or [], new or [])]
    return [subtract(exact(new), exact(old))] if is_number(old) and is_number(new) else None


def _moved(change: Change, was: Value, now: Value) -> Diagnostic:
    place = f"{change.object}.{change.field}"
    return Diagnostic(
        "outcome-moved",
        f"{change.cause} now leaves {place} at {show(now)}, not {show(was)}",
        "" if change.call is None else path_of(("actions", change.call)),
        "warning",
        change.object,
        change.field,
        expected=was,
        actual=now,
    )
