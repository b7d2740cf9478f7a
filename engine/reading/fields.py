"""Which entities and fields are read from prose, and the words in which a field is asked about."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import Annotated, Any, Self, TypeAlias

from pydantic import BeforeValidator, Discriminator, Tag
from pydantic import Field as Key

from canonlog.compiler import (
    COMMON_FIELDS,
    NUMERIC,
    Diagnostic,
    Domain,
    Entity,
    Field,
    Invalid,
    Shape,
    State,
    Value,
    is_number,
    mistake,
    nfc,
    shaped,
    show,
    suggest,
    type_of,
)
from canonlog.engine.errors import InputError
from canonlog.engine.text import PartialNameFinder, name_of, named_in

_BLANK = re.compile(r"\{(subject|value)\}")
_LISTABLE = ("ref", "enum", "bool")
# Past this many of a type, an entity is found only by a whole name.
_COPIED_PER_TYPE = 1000

_OneOrEach: TypeAlias = Annotated[
    Annotated[str, Tag("<one>")] | Annotated[dict[str, str], Tag("<each>")],
    Discriminator(lambda value: "<each>" if isinstance(value, dict) else "<one>"),
]
# A file's fractions arrive exact.
_Fraction: TypeAlias = Annotated[
    float, BeforeValidator(lambda v: float(v) if isinstance(v, Decimal) else v)
]


class ReadingSpec(Shape):
    """Yes-or-no questions by which a field is read from prose, with {subject} and {value}."""

    happens: _OneOrEach | None = Key(
        None, description="Does it take this value, or leave its default? Or one for each value."
    )
    rises: str | None = Key(None, description="Does a number go up by this much?")
    falls: str | None = Key(None, description="Does a number go down by this much?")
    passes: bool = Key(False, description="Not used. Worlds of the first release may have it.")
    ends: str | None = Key(None, description="Does it lose its value, or return to its default?")
    holds: str | None = Key(None, description="Has it this value, however that came about?")
    offstage: bool = Key(False, description="It may change without the text telling of it.")
    among: dict[str, Any] = Key({}, description="Only entities with these values are asked of.")
    sure: _Fraction = Key(
        0.7, gt=0, lt=1, description="The odds of a yes at which `happens` is believed."
    )


@dataclass(frozen=True, eq=False)
class FieldWording:
    """A field, whether it is read from prose, and its yes-or-no questions."""

    field: Field
    spec: ReadingSpec
    is_read: bool

    @property
    def is_listable(self) -> bool:
        """Whether its possible values can be named before the text is read."""
        return self.field.kind in _LISTABLE

    @property
    def is_count(self) -> bool:
        return self.field.kind in NUMERIC and not self.field.is_many

    @property
    def can_be_emptied(self) -> bool:
        """Asked with no wording of its own, "does it stop?" is a yes at every change."""
        return self.field.nullable and bool(self.spec.ends)

    @property
    def resting_value(self) -> Value:
        """What `ends` brings it back to."""
        return bool(self.field.default) if self.field.kind == "bool" else None

    def happens(self, subject: str, value: str) -> str:
        """Ask whether the field takes a value."""
        own = self.spec.happens
        if isinstance(own, dict):
            own = own.get(value)
        elif not (self.is_listable or "{value}" in (own or "")):
            own = None
        return _filled(own or f"Does it come about that {self._says}?", subject, value)

    def shifts(self, subject: str, amount: Decimal) -> str:
        """Ask whether a count rises or falls by an amount."""
        own, verb = (self.spec.rises, "rise") if amount > 0 else (self.spec.falls, "fall")
        plain = f"Does the {self._label} of {{subject}} {verb} by {{value}}?"
        return _filled(own or plain, subject, show(abs(amount)))

    def ends(self, subject: str, value: str) -> str:
        """Ask whether the field loses a value."""
        return _filled(
            self.spec.ends or f"Does it stop being so that {self._says}?", subject, value
        )

    def holds(self, subject: str, value: str) -> str:
        """Ask whether the field has a value, however that came about."""
        return _filled(self.spec.holds or f"Is it so that {self._says}?", subject, value)

    def changes(self, subject: str) -> str:
        """Ask whether a field changes at all, where its new value is free text."""
        own = self.spec.happens
        if not isinstance(own, str) or "{value}" in own:
            own = f"Does the {self._label} of {{subject}} change?"
        return _filled(own, subject, "")

    def says(self, subject: str, value: str) -> str:
        """State that the field has a value."""
        return _filled(self._says, subject, value)

    @property
    def meaning(self) -> str:
        """What its domain says of it, with X for the entity and Y for the value."""
        own = self.spec.happens
        said = [self.field.says or self.field.ask or (own if isinstance(own, str) else "")]
        said += (f"{value}: {ask}" for value, ask in (own.items() if isinstance(own, dict) else ()))
        return " ".join(_filled(" ".join(said), "X", "Y").split())

    @property
    def _label(self) -> str:
        return self.field.name.replace("_", " ")

    @property
    def _says(self) -> str:
        verb = "includes" if self.field.is_many else "is"
        return self.field.says or f"the {self._label} of {{subject}} {verb} {{value}}"


def wording_of(domain: Domain, entity_id: str, name: str, current: Value = None) -> FieldWording:
    """Give a field's wording. In an open domain, its `current` value stands for its type."""
    field = domain.schema.require_field(entity_id, name)
    if field.kind == "any":
        field = _as_it_looks(field, current)
    declared = reading_settings(domain).get((type_of(entity_id), field.name), True)
    spec = declared if isinstance(declared, ReadingSpec) else ReadingSpec.model_validate({})
    has_an_answer = field.kind in (*_LISTABLE, *NUMERIC) or bool(field.ask or spec.happens)
    is_read = declared is not False and has_an_answer and not (field.hidden or field.derived)
    return FieldWording(field, spec, is_read and field.name not in COMMON_FIELDS)


@lru_cache(maxsize=8)
def reading_settings(domain: Domain) -> dict[tuple[str, str], ReadingSpec | bool]:
    """Validate each field's `reading`, and give it by type and field. Raises InputError."""
    settings: dict[tuple[str, str], ReadingSpec | bool] = {}
    faults: list[Diagnostic] = []
    for type_name, type_spec in domain.spec.types.items():
        for name, spec in type_spec.fields.items():
            field = domain.schema.require_field(f"{nfc(type_name)}:", name)
            try:
                settings[nfc(type_name), field.name] = _validated(spec.reading, field)
            except Invalid as invalid:
                at = f"types.{type_name}.fields.{name}.reading"
                faults += (
                    replace(d, path=f"{at}.{d.path}".rstrip(".")) for d in invalid.diagnostics
                )
    if faults:
        raise InputError("the domain's `reading` settings cannot be used", faults)
    return settings


def _validated(written: Any, field: Field) -> ReadingSpec | bool:
    if isinstance(written, bool):
        return written
    if not isinstance(written, dict):
        raise mistake((), f"reading must be true or false, not {show(written)}")
    spec, known = shaped(ReadingSpec, written), list(map(str, field.values))
    if isinstance(spec.happens, dict):
        if not known:
            raise mistake(("happens",), "only an enum can have a question for each value")
        for value in spec.happens:
            if value not in known:
                message = f"{show(value)} is not one of its values"
                raise mistake(("happens", value), message, suggest(value, known))
    return spec


def readable(domain: Domain, entity_id: str, entity: Entity) -> Iterator[FieldWording]:
    """Yield an entity's fields that are read from prose: in an open domain, those that it has."""
    entity_type = domain.schema.types.get(type_of(entity_id))
    fields: Mapping[str, object] = entity_type.fields if entity_type else entity
    for name in fields:
        if domain.schema.field(entity_id, name):
            wording = wording_of(domain, entity_id, name, entity.get(name))
            if wording.is_read:
                yield wording


def nameable_types(domain: Domain, entity_ids: Iterable[str] = ()) -> dict[str, str]:
    """Map each type whose entities a text can bring in to what it is.

    Where some types refer to others, one that stands apart (a clock, a plot thread) is the author's
    bookkeeping. An open domain has the types of its entities.
    """
    types = domain.schema.types
    if not types:
        return {name: name for name in map(type_of, entity_ids)}
    linked = {
        related
        for name, entity_type in types.items()
        for field in entity_type.fields.values()
        if field.kind == "ref"
        for related in (name, *field.targets)
    }
    return {n: each.description or n for n, each in types.items() if n in linked or not linked}


@dataclass(frozen=True)
class StateCopy:
    """The entities that a text is read against, copied so that no lock is held during a call."""

    domain: Domain
    entities: Mapping[str, Entity]

    @classmethod
    def for_text(cls, text: str, domain: Domain, state: State) -> Self:
        """Copy all of a small world, and of a large one at least those whom the text names."""
        prefixes = [f"{name}:" for name in domain.schema.types] or [""]
        ids = chain(
            *(islice(state.ids(p), _COPIED_PER_TYPE) for p in prefixes), named_in(text, state)
        )
        return cls(domain, {entity_id: state.entity(entity_id) or {} for entity_id in ids})

    @cached_property
    def names(self) -> PartialNameFinder:
        return PartialNameFinder(self.entities, self.domain.schema)

    def is_secret(self, entity_id: str) -> bool:
        """Tell whether an entity is of a type that only some know of."""
        entity_type = self.domain.schema.types.get(type_of(entity_id))
        return bool(entity_type and entity_type.known_through)

    def in_words(self, value: Value) -> str:
        """Write a value for prose, and an entity by its name."""
        if isinstance(value, list):
            return ", ".join(map(self.in_words, value))
        if isinstance(value, str) and value in self.entities:
            return name_of(value, self.entities[value])
        return " ".join(value.split()) if isinstance(value, str) else show(value)

    def statement(self, entity_id: str, name: str, value: Value) -> str:
        """Say that a field has a value, in the domain's words."""
        wording, subject = wording_of(self.domain, entity_id, name, value), self.in_words(entity_id)
        if value is None or value == []:
            return f"{subject} has no {name.replace('_', ' ')}"
        if isinstance(value, bool) and (said := wording.says("\0", "")).endswith(": "):
            said = said.removesuffix(": ")  # From "X is alive: true", which is no sentence.
            denied = said.replace(" is ", " is not ", 1) if " is " in said else f"{said}: no"
            return (said if value else denied).replace("\0", subject)
        return wording.says(subject, self.in_words(value))


def _as_it_looks(field: Field, current: Value) -> Field:
    """An open domain declares no types, so a field's present value must stand for its type."""
    is_many = isinstance(current, list)
    sample = current[0] if is_many and current else current
    if isinstance(sample, bool):
        return Field(field.name, "bool", default=sample)
    if isinstance(sample, str) and type_of(sample) != sample:
        return Field(field.name, "ref", is_many, True, targets=(type_of(sample),))
    if is_number(sample) and not is_many:
        return Field(field.name, "int" if isinstance(sample, int) else "float")
    return Field(field.name, "text", is_many, True)


def _filled(template: str, subject: str, value: str) -> str:
    """In one pass, so that braces in a name stay as they are."""
    return _BLANK.sub(lambda blank: subject if blank[1] == "subject" else value, template)
