"""The plan of a book. Models, plan files and the log all hold it in this one shape."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Self, TypeAlias, TypeVar, cast

from pydantic import BeforeValidator, Field

from canonlog.compiler import ActionCall, ListOrBlank, MappingOrBlank, Shape, StateChange, nfc
from canonlog.engine.text import dump_json

MIN_BEAT_WORDS, _USUAL_BEAT_WORDS, MAX_BEAT_WORDS = 300, 1000, 1300
FEWEST_WORDS = 50
MAX_BEATS, MAX_CHAPTERS, MAX_ARCS = 10, 12, 20
MAX_ARCS_IN_ALL = 100  # With sequels, or in a plan file.
MAX_IN_PLAY, MAX_CHANGES = 12, 12
_LINE = 300
LANGUAGE_TAG = r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}$"


def _as_text(value: object) -> object:
    """In YAML, `title: 1984` is a number and `opening:` is null."""
    return "" if value is None else str(value) if type(value) is int else value


Line: TypeAlias = Annotated[str, Field(max_length=_LINE), BeforeValidator(_as_text)]
Paragraph: TypeAlias = Annotated[str, Field(max_length=1500), BeforeValidator(_as_text)]
Changes: TypeAlias = Annotated[ListOrBlank[StateChange], Field(max_length=MAX_CHANGES)]
Calls: TypeAlias = Annotated[ListOrBlank[ActionCall], Field(max_length=MAX_CHANGES)]
Step: TypeAlias = ActionCall | StateChange
Cast: TypeAlias = MappingOrBlank[dict[str, MappingOrBlank[dict[str, Any]]]]


class _Copyable(Shape):
    """A shape that can be copied with changes."""

    def but(self, **changes: Any) -> Self:
        """Return a copy with some fields replaced."""
        return self.model_copy(update=changes)


class Brief(_Copyable):
    """What the author asked for. It `follows` that many chapters, if a manuscript was ingested."""

    premise: str
    words: int = Field(ge=FEWEST_WORDS)
    beat_words: int = Field(default=_USUAL_BEAT_WORDS, ge=MIN_BEAT_WORDS, le=MAX_BEAT_WORDS)
    chapters: int | None = Field(default=None, ge=1)
    follows: int = Field(default=0, ge=0)
    title: Line = ""
    author: Line = ""
    language: str | None = Field(default=None, pattern=LANGUAGE_TAG)
    style: Paragraph = ""
    # A sample of the author's prose.
    voice: str = ""
    restricted_words: list[Line] = Field(default_factory=list, max_length=60)


class Style(_Copyable):
    """The rules of style that every writer is given."""

    # `register` is taken by every class, so only the document has that name.
    register_: Line = Field(default="", alias="register")
    spelling: Line = ""
    sentences: Line = ""
    notes: Paragraph = ""
    restricted_words: ListOrBlank[Line] = Field(default_factory=list, max_length=80)


class Metadata(_Copyable):
    """What holds for the whole book: its title, language and style.

    The `blurb` is the premise less its secrets, for a writer whose viewpoint lacks one.
    """

    title: Line
    author: Line = ""
    language: str = Field(default="und", pattern=LANGUAGE_TAG)
    words: int | None = Field(default=None, ge=FEWEST_WORDS)
    blurb: Paragraph = ""
    pacing: Line = ""
    style: MappingOrBlank[Style] = Field(default_factory=Style)


class Beat(_Copyable):
    """The plan of one passage: what comes in it, who is in it, and what it changes."""

    instruction: Paragraph
    words: int | None = Field(default=None, ge=FEWEST_WORDS, le=MAX_BEAT_WORDS)
    viewpoint: str | None = None
    entities: ListOrBlank[str] = Field(default_factory=list, max_length=MAX_IN_PLAY)
    opening: Line = ""
    closing: Line = ""
    actions: Calls = Field(default_factory=list)
    state_changes: Changes = Field(default_factory=list)

    @property
    def steps(self) -> list[Step]:
        """All that it does, in the order in which a transaction does it."""
        return [*self.actions, *self.state_changes]

    def with_steps(self, steps: Iterable[Step]) -> Self:
        """Return a copy that has these steps instead."""
        return self.but(**by_kind(steps))

    def with_ends_of(self, sentences: Sequence[str]) -> Self:
        """Return a copy whose opening and closing, if it has them, are those of a text."""
        first, last = sentences[0][:_LINE], sentences[-1][:_LINE]
        return self.but(opening=self.opening and first, closing=self.closing and last)


class Chapter(_Copyable):
    """The plan of a chapter. With no `beats` it is not yet outlined.

    Here and in an arc, `key_actions` are compiled to `key_changes`: they say where the part must
    end up, and leave the way there to the level below.
    """

    title: Line
    purpose: Paragraph = ""
    words: int | None = Field(default=None, ge=FEWEST_WORDS)
    key_actions: Calls = Field(default_factory=list)
    key_changes: Changes = Field(default_factory=list)
    beats: ListOrBlank[Beat] = Field(default_factory=list, max_length=100)


class Arc(_Copyable):
    """The plan of a run of chapters, with the minor cast that it adds as `entities`."""

    title: Line
    summary: Paragraph = ""
    words: int | None = Field(default=None, ge=FEWEST_WORDS)
    key_actions: Calls = Field(default_factory=list)
    key_changes: Changes = Field(default_factory=list)
    entities: Cast = Field(default_factory=dict)
    chapters: ListOrBlank[Chapter] = Field(default_factory=list, max_length=500)


class Plan(_Copyable):
    """The Bible, with as much of the tree under it as there is."""

    metadata: Metadata
    global_entities: Cast = Field(default_factory=dict)
    macro_arc: list[Arc] = Field(min_length=1, max_length=MAX_ARCS_IN_ALL)


class Retcon(_Copyable):
    """Something that `was` so in a book, and from the beat `since` on is not.

    With no `was`, it is the author's wish. `cues` are words that an allusion to it might use. It
    `is_traced` once the plans and text after it have been read for what rests on it.
    """

    since: str
    was: str = ""
    now: str
    cues: list[str] = Field(default_factory=list)
    is_traced: bool = False


# What one planning node makes.
Part: TypeAlias = Plan | Arc | Chapter
P = TypeVar("P", bound=Part)
K = TypeVar("K", Arc, Chapter)


def by_kind(steps: Iterable[Step]) -> dict[str, list[Step]]:
    """Sort steps under the keys that a beat and a transaction have for them."""
    kinds: dict[str, list[Step]] = {"actions": [], "state_changes": []}
    for step in steps:
        kinds["actions" if isinstance(step, ActionCall) else "state_changes"].append(step)
    return kinds


def children_key(part: Part) -> str:
    """Return the name of the field that holds a part's children."""
    return {Plan: "macro_arc", Arc: "chapters", Chapter: "beats"}[type(part)]


def children(part: Part | Beat) -> list[Any]:
    """Return the parts one level under a part."""
    return [] if isinstance(part, Beat) else list(getattr(part, children_key(part)))


def with_children(part: P, parts: Iterable[Arc | Chapter | Beat]) -> P:
    """Return a copy of a part that has these children instead."""
    return cast(P, part.but(**{children_key(part): list(parts)}))


def summary_of(part: Arc | Chapter) -> str:
    """Return what comes in a part: an arc's `summary`, or a chapter's `purpose`."""
    return part.summary if isinstance(part, Arc) else part.purpose


def total_words(part: Part | Beat) -> int:
    """Return a part's length: that of the parts under it, if it has any."""
    own = 0 if isinstance(part, Plan) else part.words or 0
    return sum(map(total_words, children(part))) or own


def fingerprint(inputs: object) -> str:
    """Hash plain data. An editor that saves accents decomposed changes no hash."""
    text = nfc(dump_json(inputs, sort_keys=True).decode())
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def document(shape: Shape) -> dict[str, Any]:
    """Return a shape as plain data, less what says nothing, with its keys in their order."""
    if isinstance(shape, StateChange):
        return shape.model_dump(by_alias=True, exclude_unset=True)
    data = {}
    for name, field in type(shape).model_fields.items():
        value = getattr(shape, name)
        if isinstance(value, list):
            value = [document(item) if isinstance(item, Shape) else item for item in value]
        elif isinstance(value, Shape):
            value = document(value)
        if value or field.is_required():
            data[field.alias or name] = value
    return data
