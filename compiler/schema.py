"""A domain's types: which entities may exist, and which fields each has."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from canonlog.compiler.diagnostics import Fault, suggest
from canonlog.compiler.fields import Field
from canonlog.compiler.ids import checked_id, is_name, type_of
from canonlog.compiler.values import Entity, Value, nfc, show

COMMON_FIELDS = {
    "name": Field("name", "text", nullable=True),
    "aliases": Field("aliases", "text", is_many=True, nullable=True),
    "definition": Field("definition", "text", nullable=True),
}


@dataclass(frozen=True)
class EntityType:
    fields: Mapping[str, Field]
    # A secret type's entities are hidden from a viewpoint that has them in none of these fields.
    known_through: tuple[str, ...] = ()
    description: str | None = None


@dataclass(frozen=True)
class Schema:
    """With no types it is open: any prefix, any field, any scalar or list of scalars."""

    types: Mapping[str, EntityType]

    @cached_property
    def loaded_names(self) -> frozenset[str]:
        """Of the fields whose stored form is not the value that checks see."""
        fields = (field for each in self.types.values() for field in each.fields.values())
        return frozenset(
            field.name for field in fields if field.kind == "decimal" or field.is_ordered
        )

    @cached_property
    def derived_names(self) -> frozenset[str]:
        fields = (field for each in self.types.values() for field in each.fields.values())
        return frozenset(field.name for field in fields if field.derived)

    def is_derived(self, entity_id: str, name: str) -> bool:
        field = self.field(entity_id, name) if name in self.derived_names else None
        return field is not None and field.derived

    def without_derived(self, entity_id: str, entity: Entity) -> Entity:
        if self.derived_names.isdisjoint(entity):
            return entity
        return {name: v for name, v in entity.items() if not self.is_derived(entity_id, name)}

    def field(self, entity_id: str, name: str) -> Field | None:
        if not self.types:
            return COMMON_FIELDS.get(name) or _open_field(name)
        entity_type = self.types.get(type_of(entity_id))
        return entity_type.fields.get(name) if entity_type else None

    def require_field(self, entity_id: str, name: str) -> Field:
        if field := self.field(entity_id, nfc(name)):
            return field
        entity_type = self.types.get(type_of(entity_id))
        help = suggest(name, entity_type.fields) if entity_type else None
        if not self.types:
            help = "a field's name has no spaces and none of . : * ?, and does not start with $"
        raise Fault("unknown-field", f"{entity_id} has no field {show(name)}", help)

    def require_id(self, text: str) -> str:
        """`text` as an ID of a known type, whether or not the entity exists."""
        entity_id = checked_id(text)
        name = type_of(entity_id)
        if self.types and name not in self.types:
            raise Fault("unknown-type", f"there is no type {show(name)}", suggest(name, self.types))
        return entity_id

    def defaults(self, entity_id: str) -> dict[str, Value]:
        entity_type = self.types.get(type_of(entity_id))
        fields = entity_type.fields.values() if entity_type else ()
        return {field.name: field.default for field in fields if field.default is not None}


def _open_field(name: str) -> Field | None:
    return Field(name, "any", nullable=True) if is_name(name) else None
