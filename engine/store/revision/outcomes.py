"""An action or a trigger can still hold, and yet lead to something other than it did."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from canonlog.compiler import (
    DERIVED,
    Change,
    Diagnostic,
    Effect,
    Field,
    Value,
    exact,
    is_number,
    path_of,
    same,
    show,
    subtract,
    without,
)
from canonlog.engine.store.revision.timeline import Timeline


class _Move(NamedTuple):
    """A field's values before and after an event."""

    old: Value
    new: Value


class Result:
    """What an effect makes of the state of a timeline that has not yet taken it."""

    def __init__(self, effect: Effect, timeline: Timeline) -> None:
        self.effect, self.timeline = effect, timeline
        self._after = effect.fold(timeline.state.entity)

    def move(self, entity_id: str, name: str) -> _Move | None:
        """None if the entity is not there in the end."""
        before = self.timeline.state.entity(entity_id)
        after = self._after.get(entity_id, before)
        return None if after is None else _Move((before or {}).get(name), after.get(name))


def moved_outcomes(then: Result, now: Result) -> Iterator[Diagnostic]:
    """A field that ends where it did, or moves as it did, is no news. Nor is a derived one."""
    was, effect = then.effect, now.effect
    yield from _unmatched(was.created_by, effect.created_by, "no longer creates")
    yield from _unmatched(effect.created_by, was.created_by, "now creates")
    yield from _unmatched(was.deleted_by, effect.deleted_by, "no longer deletes")
    yield from _unmatched(effect.deleted_by, was.deleted_by, "now deletes")
    changes = {(c.object, c.field): c for c in (*_caused(was), *_caused(effect))}
    unmatched = was.created_by.keys() ^ effect.created_by.keys()
    for place, change in changes.items():
        if change.object in unmatched:
            continue
        first, again = then.move(*place), now.move(*place)
        field = now.timeline.domain.schema.field(*place)
        if first and again and field and not field.derived and not _alike(field, first, again):
            yield _moved(change, first.new, again.new)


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


def _alike(field: Field, first: _Move, again: _Move) -> bool:
    if field.same(first.new, again.new):
        return True
    a, b = _distance(field, first), _distance(field, again)
    return a is not None and b is not None and all(map(same, a, b))


def _distance(field: Field, move: _Move) -> list[Value] | None:
    """What a number gained, or the members that came and those that went. Else there is none."""
    old, new = map(field.load, move)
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
