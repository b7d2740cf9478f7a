"""What the compiler needs to look up by value. A store keeps these entries without reading them."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from canonlog.compiler.schema import Schema, bare, is_id, type_of
from canonlog.compiler.values import Entity, Value, identity, members, nfc

# A key, and the field in which the entity has it.
Entry: TypeAlias = tuple[str, str]

ID = "$id"
_NAMING = ("name", "aliases")
_MAX_KEY_LENGTH = 300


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
        for name, stored in new.items():
            if stored is not old.get(name):
                had |= self._field_entries(entity_id, name, old.get(name))
                has |= self._field_entries(entity_id, name, stored)
        return had - has, has - had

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
        values = members(field.load(stored))
        keys = []
        if field.kind in ("ref", "any"):
            keys += [reference_key(value) for value in values if is_id(value)]
        if name in _NAMING:
            keys += [name_key(value) for value in values if isinstance(value, str)]
        if name in self.unique_fields:
            keys += map(value_key, values)
        return {(key, name) for key in keys}
