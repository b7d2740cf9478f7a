"""Entity IDs (`type:name`), the globs that select them, and the types that a domain declares."""

import fnmatch
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from canonlog.compiler.diagnostics import Fault, suggest
from canonlog.compiler.fields import Field
from canonlog.compiler.values import Entity, Value, nfc, show

MAX_ID_LENGTH = 200

_CONTROL = r"\x00-\x1f\x7f-\x9f\u2028\u2029"
_NAME = rf"[^\s:.*?${_CONTROL}][^\s:.*?{_CONTROL}]*"
_ID = re.compile(rf"{_NAME}:(?!\s)[^*?{_CONTROL}]+(?<!\s)")


def is_id(text: object) -> bool:
    """Whether `text` has the form `type:name`."""
    return isinstance(text, str) and len(text) <= MAX_ID_LENGTH and bool(_ID.fullmatch(text))


def is_name(text: str) -> bool:
    """Whether `text` can name a type or a field."""
    return len(text) <= MAX_ID_LENGTH and bool(re.fullmatch(_NAME, text))


def type_of(entity_id: str) -> str:
    """Give the part of an ID before the colon."""
    return entity_id.partition(":")[0]


def bare(entity_id: str) -> str:
    """Give the part of an ID after the colon."""
    return entity_id.partition(":")[2]


def id_of(type_name: str, key: object) -> str:
    """Make an ID of a type from a key, which may have the prefix already."""
    return nfc(f"{type_name}:{str(key).removeprefix(f'{type_name}:')}")


def unknown_type(name: str, known: Iterable[str]) -> Fault:
    """Make the Fault for a type that is not among `known`."""
    return Fault("unknown-type", f"there is no type {show(name)}", suggest(name, known))


@dataclass(frozen=True)
class Glob:
    """An ID in which `*` stands for any characters, and `?` for one."""

    pattern: str

    @cached_property
    def prefix(self) -> str:
        """What every match starts with."""
        return re.split(r"[*?]", self.pattern, maxsplit=1)[0]

    @cached_property
    def is_one_id(self) -> bool:
        return self.prefix == self.pattern

    def matches(self, entity_id: str) -> bool:
        """Whether an ID matches."""
        if self._is_open_ended:
            return entity_id.startswith(self.prefix)
        return self._regex.match(entity_id) is not None

    def may_match_type(self, name: str) -> bool:
        """Whether some ID of a type could match."""
        if ":" in self.pattern:
            return Glob(type_of(self.pattern)).matches(name)
        return f"{name}:".startswith(self.prefix)

    @cached_property
    def _is_open_ended(self) -> bool:
        return self.pattern == self.prefix + "*"

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile(fnmatch.translate(self.pattern.replace("[", "[[]")))


COMMON_FIELDS = {
    "name": Field("name", "text", nullable=True),
    "aliases": Field("aliases", "text", is_many=True, nullable=True),
    "definition": Field("definition", "text", nullable=True),
}


@dataclass(frozen=True)
class EntityType:
    """One declared type and its fields."""

    fields: Mapping[str, Field]
    # A secret type's entities are hidden from a viewpoint that has them in none of these fields.
    known_through: tuple[str, ...] = ()
    description: str | None = None


@dataclass(frozen=True)
class Schema:
    """A domain's types. With none it is open: any prefix, field, scalar or list of scalars."""

    types: Mapping[str, EntityType]

    @property
    def all_fields(self) -> list[Field]:
        return [field for each in self.types.values() for field in each.fields.values()]

    @cached_property
    def loaded_names(self) -> frozenset[str]:
        """The names of the fields whose stored form is not the value that checks see."""
        return frozenset(field.name for field in self.all_fields if field.needs_loading)

    @cached_property
    def derived_names(self) -> frozenset[str]:
        return frozenset(field.name for field in self.all_fields if field.derived)

    def is_derived(self, entity_id: str, name: str) -> bool:
        """Whether an entity's field is derived."""
        field = self.field(entity_id, name) if name in self.derived_names else None
        return field is not None and field.derived

    def without_derived(self, entity_id: str, entity: Entity) -> Entity:
        """Give an entity without its derived fields."""
        if self.derived_names.isdisjoint(entity):
            return entity
        return {name: v for name, v in entity.items() if not self.is_derived(entity_id, name)}

    def field(self, entity_id: str, name: str) -> Field | None:
        """Give an entity's field, or None if its type has no such field."""
        if not self.types:
            return COMMON_FIELDS.get(name) or _open_field(name)
        entity_type = self.types.get(type_of(entity_id))
        return entity_type.fields.get(name) if entity_type else None

    def require_field(self, entity_id: str, name: str) -> Field:
        """Give an entity's field, or raise a Fault with advice."""
        if field := self.field(entity_id, nfc(name)):
            return field
        entity_type = self.types.get(type_of(entity_id))
        help = suggest(name, entity_type.fields) if entity_type else None
        if not self.types:
            help = "a field's name has no spaces and none of . : * ?, and does not start with $"
        raise Fault("unknown-field", f"{entity_id} has no field {show(name)}", help)

    def require_id(self, text: str) -> str:
        """Give `text` as an ID of a known type, which need not exist, or raise a Fault."""
        if not is_id(text):
            help = f"write type:name, without * or ?, in at most {MAX_ID_LENGTH} characters"
            raise Fault("schema", f"{show(text)} is not an ID", help)
        name = type_of(entity_id := nfc(text))
        if self.types and name not in self.types:
            raise unknown_type(name, self.types)
        return entity_id

    def defaults(self, entity_id: str) -> dict[str, Value]:
        """Give the values with which a new entity starts."""
        entity_type = self.types.get(type_of(entity_id))
        fields = entity_type.fields.values() if entity_type else ()
        return {field.name: field.default for field in fields if field.default is not None}


def _open_field(name: str) -> Field | None:
    return Field(name, "any", nullable=True) if is_name(name) else None
