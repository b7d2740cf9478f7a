"""A domain's `book` section: all that tells a novel from a manual."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field as Limits

from canonlog.compiler import (
    COMMON_FIELDS,
    Domain,
    Entity,
    Fault,
    Field,
    Invalid,
    Mistakes,
    Shape,
    StateChange,
    has_member,
    shaped,
    show,
    suggest,
    type_of,
)
from canonlog.engine.book.plan import Beat, Cast, Line
from canonlog.engine.errors import InputError


class PlanExample(Shape):
    """Part of some other book's plan. Without one, a small model copies the words of the task."""

    premise: Line
    title: Line
    entities: Cast = Limits(max_length=8)
    beat: Beat


class BookSpec(Shape):
    """The `book` section as a domain's file has it."""

    form: str = Limits(default="a book", max_length=100)
    planning: str = Limits(default="", max_length=600)
    writing: str = Limits(default="", max_length=600)
    # Whether the text has headings, lists and code. If not, it has only emphasis and scene breaks.
    markdown: bool = False
    example: PlanExample | None = None
    # How many of a type a short book's Bible may add. One, if the type is not listed.
    cast: dict[str, Annotated[int, Limits(ge=0, le=10)]] = Limits(default_factory=dict)
    fixed: list[str] = Limits(default_factory=list)
    earned: list[str] = Limits(default_factory=list)
    viewpoint: str | None = None
    chapter: str | None = None
    first_use: str | None = None
    loose_ends: dict[str, list[Any]] = Limits(default_factory=dict)


class Conventions:
    """A domain with its checked `book` section, and what follows from the two."""

    def __init__(self, domain: Domain) -> None:
        """Raises InputError if the domain cannot have a book."""
        if not domain.schema.types:
            raise InputError("a book needs a domain with types, such as narrative or manual")
        if domain.spec.require_quotes:
            raise InputError("a book cannot have `require_quotes`: a plan has no text to quote")
        try:
            self.domain, self.spec = domain, shaped(BookSpec, domain.document.get("book") or {})
            self._check()
        except Invalid as invalid:
            found = (replace(d, path=f"book.{d.path}") for d in invalid.diagnostics)
            raise InputError("the domain's `book` section cannot be used", found) from None
        # The types that a planner deals in, and how many of each a short book may add.
        self.shares = {t: self.spec.cast.get(t, 1) for t in domain.schema.types if self.is_cast(t)}

    def is_cast(self, entity_id: str) -> bool:
        """Tell whether an entity or a type is the planner's. The clock is not: code keeps it."""
        return type_of(entity_id) != type_of(self.spec.chapter or "")

    def is_fixed(self, type_name: str, field: str) -> bool:
        """Tell whether a field is closed to a model's plan."""
        clock, _, counter = (self.spec.chapter or "").rpartition(".")
        is_counter = (type_name, field) == (type_of(clock), counter)
        return is_counter or f"{type_name}.{field}" in self.spec.fixed

    def describing_fields(self, type_name: str) -> list[str]:
        """Return the fixed texts, such as pronouns, that are asked for with an entity's name."""
        fields = self._fields(type_name, without=[]) if type_name in self.shares else []
        texts = (field.name for field in fields if field.kind == "text" and not field.is_many)
        return [name for name in texts if f"{type_name}.{name}" in self.spec.fixed]

    def starting_fields(self, type_name: str) -> list[Field]:
        """Return the fields that a planner may give a new entity a first value of."""
        described = (f"{type_name}.{name}" for name in self.describing_fields(type_name))
        return self._fields(type_name, without=[*self.spec.earned, *described])

    def changeable_fields(self, type_name: str) -> list[Field]:
        """Return the fields that a planner may change."""
        return self._fields(type_name, without=self.spec.fixed)

    def tick(self, chapters: int) -> list[StateChange]:
        """Return the change that moves the domain's clock on by a number of chapters."""
        if not self.spec.chapter or not chapters:
            return []
        clock, _, field = self.spec.chapter.rpartition(".")
        return [StateChange(object=clock, field=field, op="add", to=chapters)]

    def awaits_first_use(self, entity_id: str, entity: Entity | None) -> bool:
        """Tell whether an entity is one that the book must introduce, and has not yet."""
        name = self.spec.first_use
        if entity is None or not name or not self.domain.schema.field(entity_id, name):
            return False
        return entity.get(name) is not True

    def loose_ends(self, entity_id: str, entity: Entity) -> list[str]:
        """Return the fields of an entity that should not be as they are when the book ends."""
        prefix, ends = f"{type_of(entity_id)}.", self.spec.loose_ends
        own = (place.removeprefix(prefix) for place in ends if place.startswith(prefix))
        return [name for name in own if has_member(ends[prefix + name], entity.get(name))]

    def _fields(self, type_name: str, without: list[str]) -> list[Field]:
        fields = self.domain.schema.types[type_name].fields.values()
        own = (field for field in fields if field.name not in COMMON_FIELDS and not field.derived)
        return [field for field in own if f"{type_name}.{field.name}" not in without]

    def _check(self) -> None:
        spec, types = self.spec, self.domain.schema.types
        fields = {f"{t}.{name}": field for t in types for name, field in types[t].fields.items()}
        flags = [field.name for field in fields.values() if field.kind == "bool"]
        counters = [
            f"{entity_id}.{field.name}"
            for entity_id in self.domain.spec.entities
            for place, field in fields.items()
            if place.startswith(f"{type_of(entity_id)}.") and field.kind == "int"
        ]
        named: list[tuple[str, Iterable[str | None], Iterable[str], str]] = [
            ("cast", spec.cast, types, "a type"),
            ("viewpoint", [spec.viewpoint], types, "a type"),
            ("fixed", spec.fixed, fields, "a TYPE.FIELD"),
            ("earned", spec.earned, fields, "a TYPE.FIELD"),
            ("loose_ends", spec.loose_ends, fields, "a TYPE.FIELD"),
            ("first_use", [spec.first_use], flags, "a bool field"),
            ("chapter", [spec.chapter], counters, "an int ID.FIELD"),
        ]
        mistakes = Mistakes()
        for key, names, known, what in named:
            for name in names:
                with mistakes.at((key,)):
                    if name is not None and name not in known:
                        message = f"{show(name)} is not {what} of this domain"
                        raise Fault("schema", message, suggest(name, known))
        mistakes.raise_any()
