"""State as the compiler reads it, the index by which it is searched, and a scratch layer."""

import heapq
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeAlias

from canonlog.compiler.diagnostics import SetBy
from canonlog.compiler.schema import Glob, Schema, bare, is_id, type_of
from canonlog.compiler.values import Entity, Number, Value, are_plain_texts, identity, members, nfc

# A key, and the field in which the entity has it.
Entry: TypeAlias = tuple[str, str]

ID = "$id"
_NAMING = ("name", "aliases")
_MAX_KEY_LENGTH = 300
_MANY_REFERENCES = 32


def fold(name: str) -> str:
    """Normalise a name's letter case, spacing, width and apostrophes, for matching."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("’", "'").split())


def name_key(name: str) -> str:
    """Give the key of the entities that have a name."""
    return "~" + fold(name)


def reference_key(entity_id: str) -> str:
    """Give the key of the entities that refer to one."""
    return "@" + nfc(entity_id)


def value_key(value: Value) -> str:
    """Give the key of a unique field's value. It is cut short, so compare each match in full."""
    return "=" + identity(value)[:_MAX_KEY_LENGTH]


@dataclass(frozen=True)
class Index:
    """Works out an entity's index entries: its names, references and unique values."""

    schema: Schema
    unique_fields: frozenset[str]

    def entries(self, entity_id: str, entity: Entity | None) -> set[Entry]:
        """Give all the entries of an entity."""
        if entity is None:
            return set()
        entries = {(name_key(bare(entity_id)), ID)}
        for name in self._indexed_fields.get(type_of(entity_id), entity):
            if name in entity:
                entries |= self._field_entries(entity_id, name, entity[name])
        return entries

    def difference(
        self, entity_id: str, old: Entity | None, new: Entity | None
    ) -> tuple[set[Entry], set[Entry]]:
        """Give the entries to remove and to add when an entity goes from `old` to `new`."""
        if old is None or new is None:
            return self.entries(entity_id, old), self.entries(entity_id, new)
        had: set[Entry] = set()
        has: set[Entry] = set()
        for name in self._indexed_fields.get(type_of(entity_id), new):
            if (was := old.get(name)) is (now := new.get(name)):
                continue
            both = was + now if type(was) is list and type(now) is list else None
            if both and self.has_many_references(entity_id, name, both):
                had_ids, has_ids = set(members(was)), set(members(now))
                was, now = list(had_ids - has_ids), list(has_ids - had_ids)
            had |= self._field_entries(entity_id, name, was)
            has |= self._field_entries(entity_id, name, now)
        return had - has, has - had

    def has_many_references(self, entity_id: str, name: str, stored: Value) -> bool:
        """Whether a value is a long list whose only entries are one for each ID in it."""
        if not isinstance(stored, list) or len(stored) < _MANY_REFERENCES:
            return False
        field = self.schema.field(entity_id, name)
        is_by_value = name in _NAMING or name in self.unique_fields
        return bool(field and field.kind == "ref" and not is_by_value and are_plain_texts(stored))

    @cached_property
    def _indexed_fields(self) -> dict[str, list[str]]:
        by_value = {*_NAMING, *self.unique_fields}
        return {
            name: [f.name for f in t.fields.values() if f.kind == "ref" or f.name in by_value]
            for name, t in self.schema.types.items()
        }

    def _field_entries(self, entity_id: str, name: str, stored: Value) -> set[Entry]:
        field = self.schema.field(entity_id, name)
        if field is None:
            return set()
        entries = set()
        for value in members(field.load(stored)):
            if field.kind in ("ref", "any") and is_id(value):
                entries.add((reference_key(value), name))
            if name in _NAMING and isinstance(value, str):
                entries.add((name_key(value), name))
            if name in self.unique_fields:
                entries.add((value_key(value), name))
        return entries


class State(Protocol):
    """What the compiler may ask of a world at one event."""

    def entity(self, entity_id: str) -> Entity | None:
        """The entity's fields, or None if it does not exist now."""

    def was_deleted(self, entity_id: str) -> bool:
        """Whether the entity once existed, and does not now."""

    def ids(self, prefix: str = "") -> Iterable[str]:
        """The existing IDs that start with `prefix`, in order."""

    def find(self, key: str, field: str | None = None) -> Iterable[str]:
        """The entities that have an index entry, in order."""

    def tally(self, key: str) -> Number | None:
        """The running value of a count or total, if one is kept."""

    def set_by(self, entity_id: str, field: str) -> SetBy | None:
        """The event that last set a field, if that is known."""


class Empty:
    """The state with no entities."""

    def entity(self, entity_id: str) -> Entity | None:
        return None

    def was_deleted(self, entity_id: str) -> bool:
        return False

    def ids(self, prefix: str = "") -> Iterable[str]:
        return ()

    def find(self, key: str, field: str | None = None) -> Iterable[str]:
        return ()

    def tally(self, key: str) -> Number | None:
        return None

    def set_by(self, entity_id: str, field: str) -> SetBy | None:
        return None


class _MemoryIndex:
    """The index entries of a layer's own entities, worked out when they are asked for."""

    def __init__(self, index: Index, entities: Mapping[str, Entity | None]) -> None:
        self.stale = set(entities)
        self._index, self._entities = index, entities
        self._entries: dict[str, set[Entry]] = {}
        self._holders: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        # By entity and field. A long list is searched, where each change would index it again.
        self._long_lists: dict[str, dict[str, set[str]]] = {}

    def find(self, key: str, field: str | None) -> set[str]:
        self._catch_up()
        found = {holder for holder, name in self._holders.get(key, ()) if field in (None, name)}
        if self._long_lists and is_id(target := key[1:]) and key == reference_key(target):
            for holder, lists in self._long_lists.items():
                if any(target in ids for name, ids in lists.items() if field in (None, name)):
                    found.add(holder)
        return found

    def _catch_up(self) -> None:
        for entity_id in self.stale:
            for key, name in self._entries.get(entity_id, ()):
                self._holders[key].discard((entity_id, name))
            self._entries[entity_id] = self._index.entries(entity_id, self._short_part(entity_id))
            for key, name in self._entries[entity_id]:
                self._holders[key].add((entity_id, name))
        self.stale.clear()

    def _short_part(self, entity_id: str) -> Entity | None:
        """Sets an entity's long lists aside, and gives the rest."""
        entity, is_long = self._entities[entity_id], self._index.has_many_references
        self._long_lists.pop(entity_id, None)
        lists = [(name, value) for name, value in (entity or {}).items() if type(value) is list]
        if entity and (long := {name: set(v) for name, v in lists if is_long(entity_id, name, v)}):
            self._long_lists[entity_id] = long
            return {name: value for name, value in entity.items() if name not in long}
        return entity


class Layer:
    """A state with some entities replaced, None meaning deleted. The base is never written."""

    def __init__(
        self, base: State, index: Index, entities: Mapping[str, Entity | None] | None = None
    ) -> None:
        self.base = base
        self.entities: dict[str, Entity | None] = {**entities} if entities else {}
        self.tallies: dict[str, Number] = {}
        self._index = index
        self._own_index: _MemoryIndex | None = None  # Most transactions never search.

    def update(self, entities: Mapping[str, Entity | None], tallies: Mapping[str, Number]) -> None:
        """Replace more entities, and the tallies that moved with them."""
        self.entities.update(entities)
        if tallies:
            self.tallies.update(tallies)
        if self._own_index:
            self._own_index.stale.update(entities)

    def entity(self, entity_id: str) -> Entity | None:
        if entity_id in self.entities:
            return self.entities[entity_id]
        return self.base.entity(entity_id)

    def was_deleted(self, entity_id: str) -> bool:
        if entity_id in self.entities:
            return self.entities[entity_id] is None
        return self.base.was_deleted(entity_id)

    def ids(self, prefix: str = "") -> Iterable[str]:
        own = (i for i, e in self.entities.items() if e is not None and i.startswith(prefix))
        return self._over(self.base.ids(prefix), own)

    def find(self, key: str, field: str | None = None) -> Iterable[str]:
        self._own_index = self._own_index or _MemoryIndex(self._index, self.entities)
        return self._over(self.base.find(key, field), self._own_index.find(key, field))

    def tally(self, key: str) -> Number | None:
        return self.tallies[key] if key in self.tallies else self.base.tally(key)

    def set_by(self, entity_id: str, field: str) -> SetBy | None:
        return self.base.set_by(entity_id, field)

    def _over(self, inherited: Iterable[str], own: Iterable[str]) -> Iterable[str]:
        return heapq.merge((i for i in inherited if i not in self.entities), sorted(own))


def matching(state: State, glob: Glob) -> Iterator[str]:
    """Give the existing IDs that match a glob, in order."""
    return filter(glob.matches, state.ids(glob.prefix))


def all_entities(state: State, glob: Glob | None = None) -> Iterator[tuple[str, Entity]]:
    """Give every existing entity with its ID, or those that match a glob."""
    for entity_id in matching(state, glob) if glob else state.ids():
        yield entity_id, state.entity(entity_id) or {}
