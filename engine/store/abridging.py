"""Store a small change of a long set or list as excerpts, and make it whole again for readers.

The log and the history hold the abridged form, which `Effect.fold` takes as it is.
"""

from collections.abc import Callable, Iterator
from zlib import crc32

from msgspec import structs

from canonlog.compiler import Change, Effect, State, Value, excerpts_of, is_excerpt, spliced
from canonlog.engine.errors import StoreError
from canonlog.engine.store.projections import DAMAGED_PROJECTION

# Up to this length, a list is stored whole.
_SHORT = 16

# The whole value of an entity's field, just before an event.
_ValueBefore = Callable[[str, str, int], Value]


def abridged(effect: Effect, before: State, seq: int) -> Effect:
    """Give the effect of event `seq` as it is stored: the same object, if it has no long list."""
    for change in effect.changes:
        if type(change.old) is list and len(change.old) > _SHORT:
            return structs.replace(effect, changes=tuple(_abridged(effect, before, seq)))
    return effect


def _abridged(effect: Effect, before: State, seq: int) -> Iterator[Change]:
    values: dict[tuple[str, str], Value] = {}
    for position, change in enumerate(effect.changes):
        entity = effect.creates.get(change.object) or before.entity(change.object) or {}
        value = values.get(place := (change.object, change.field), entity.get(change.field))
        values[place] = change.new
        # What an observer saw of a set may be in another order than what was noted of it.
        is_long = type(value) is list and len(value) > _SHORT and value == change.old
        is_whole = not is_long or _is_landmark(seq, position, len(change.old))
        yield change if is_whole else _in_excerpts(change)


def is_abridged(effect: Effect) -> bool:
    """Whether any change of an effect is told by excerpts."""
    return any(is_excerpt(change.new) for change in effect.changes)


class Expander:
    """Makes whole the effects of events that follow each other. It looks each list up once."""

    def __init__(self, value_before: _ValueBefore) -> None:
        self._value_before = value_before
        self._values: dict[str, dict[str, Value]] = {}

    def whole(self, effect: Effect, seq: int) -> Effect:
        """Give the next event's effect with whole values: the same object, if it had them."""
        for entity_id in effect.creates.keys() & self._values.keys():
            del self._values[entity_id]
        if is_abridged(effect):
            return structs.replace(effect, changes=tuple(self._changes(effect, seq)))
        for change in effect.changes if self._values else ():
            self._values.get(change.object, {}).pop(change.field, None)
        return effect

    def _changes(self, effect: Effect, seq: int) -> Iterator[Change]:
        for change in effect.changes:
            entity_id, name = change.object, change.field
            known = self._values.setdefault(entity_id, {**effect.creates.get(entity_id, {})})
            if is_excerpt(change.new):
                old = known.get(name) or self._value_before(entity_id, name, seq)
                if not isinstance(old, list):
                    raise StoreError(DAMAGED_PROJECTION)
                change = structs.replace(change, old=old, new=spliced(old, change.old, change.new))
            known[name] = change.new
            yield change


def _is_landmark(seq: int, position: int, length: int) -> bool:
    """About one in `length` changes stays whole, so that a past value is never far from one."""
    return crc32(b"%d %d" % (seq, position)) % length == 0


def _in_excerpts(change: Change) -> Change:
    if not isinstance(change.new, list):
        return change
    old, new = excerpts_of(change.old, change.new)
    is_shorter = len(old["members"]) < len(change.old)
    return structs.replace(change, old=old, new=new) if is_shorter else change
