"""The transaction, which is the one form in which anybody asks for a change, and its quotes."""

import hashlib
import unicodedata
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Discriminator, Field, Tag, model_validator

from canonlog.compiler.documents import Shape
from canonlog.compiler.values import show


def _without_default(schema: dict[str, Any]) -> None:
    del schema["default"]


class StateChange(Shape):
    """One change to one field."""

    object: str = Field(description="An ID, or a name or alias that fits one entity.")
    field: str
    op: Literal["set", "append", "remove", "add"] = "set"
    from_: Any = Field(
        None,
        alias="from",
        description="A claim about the current value. Null is a claim too.",
        json_schema_extra=_without_default,
    )
    to: Any = Field(description="The new value; the member to append or remove; the amount to add.")
    quote: str | None = Field(None, description="The words of `text` that show this change.")

    @property
    def claims_from(self) -> bool:
        return "from_" in self.model_fields_set

    def __init__(self, /, **data: Any) -> None:
        """`from` is a keyword, so Python callers write `from_`. Documents must not."""
        if "from_" in data:
            data["from"] = data.pop("from_")
        super().__init__(**data)

    # Without this, pydantic would send documents through __init__ as well.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    @model_validator(mode="after")
    def _only_set_claims(self) -> Self:
        if self.claims_from and self.op != "set":
            raise ValueError(f'"from" goes only with "op": "set", not "{self.op}"')
        return self


class ActionCall(Shape):
    """One of the domain's actions, with its arguments."""

    name: str
    args: dict[str, Any] = Field(default_factory=dict)
    quote: str | None = Field(default=None, description="The words of `text` that show it done.")

    def __str__(self) -> str:
        arguments = (f"{name}={show(value)}" for name, value in self.args.items())
        return f"{self.name}({', '.join(arguments)})"


class Detail(Shape):
    """An open-ended statement, for what no field holds: a scar's side, an age, who was told."""

    statement: str = Field(min_length=1)
    about: list[str] = Field(default_factory=list, description="The IDs of those it concerns.")
    kind: str | None = None
    speaker: str | None = Field(default=None, description="The ID of one who only says so.")
    quote: str | None = Field(default=None, description="The words of `text` that state it.")
    replaces: str | None = Field(
        default=None, description="An earlier detail that is no longer so."
    )

    @property
    def id(self) -> str:
        """A name that follows from its words, and so is the same on every branch."""
        words = f"{self.statement}\n{' '.join((self.quote or '').split())}"
        return f"detail:{hashlib.sha256(words.encode()).hexdigest()[:8]}"


class NewEntity(Shape):
    """An ID, with the entity's first values beside it."""

    model_config = ConfigDict(extra="allow")

    id: str


_Create = Annotated[
    Annotated[str, Tag("<id>")] | Annotated[NewEntity, Tag("<entity>")],
    Discriminator(lambda value: "<id>" if isinstance(value, str) else "<entity>"),
]


class Transaction(Shape):
    """Creates, then actions and changes in order, then deletes: all of them or none."""

    id: str | None = Field(
        None, min_length=1, max_length=500, description="Makes it safe to submit this twice."
    )
    operation: str | None = Field(None, description="A label, which rules read as $operation.")
    text: str | None = Field(None, description="The prose that quotes are taken from.")
    as_of: int | None = Field(None, description="Marks a flashback to the state at this event.")
    creates: list[_Create] = Field(default_factory=list)
    actions: list[ActionCall] = Field(default_factory=list)
    state_changes: list[StateChange] = Field(default_factory=list)
    deletes: list[str] = Field(default_factory=list)
    details: list[Detail] = Field(default_factory=list)
    retracts: list[str] = Field(default_factory=list, description="Details that were never so.")
    assertions: list[str] = Field(
        default_factory=list, description="Named checks that must hold of the result."
    )

    @property
    def changes_state(self) -> bool:
        return bool(self.creates or self.actions or self.state_changes or self.deletes)


@dataclass(frozen=True)
class Observer:
    """Who is looking: the caller `by` in a role, a character's ID, or both.

    With neither it is the owner, who sees all.
    """

    role: str | None = None
    by: str = "user"
    character: str | None = None

    @property
    def is_owner(self) -> bool:
        return self.role is None and self.character is None


@dataclass(frozen=True)
class CompileContext:
    """The clock, the chance and the caller's standing that a transaction is compiled with.

    The same transaction, on the same state and in the same context, has the same effect.
    """

    now: str | None = None
    seed: str = ""
    # When a transaction is compiled again, `create` gives the IDs that it gave before, since later
    # events name them. For the same reason it gives none that those events are to take.
    earlier_ids: tuple[str, ...] = ()
    reserved_ids: Container[str] = ()
    # Whether to look for what an unknown name may have meant, which costs a search of the state.
    suggests: bool = True
    # The caller may ask only what the role may, and name only what it and the character see.
    role: str | None = None
    character: str | None = None

    @property
    def is_owner(self) -> bool:
        """Whether the caller sees all."""
        return self.role is None and self.character is None

    def observer(self, by: str) -> Observer:
        """Give the caller as an observer."""
        return Observer(self.role, by, self.character)


_QUOTATION_MARKS = frozenset("\"'`‘’‚‛“”„‟«»‹›「」『』〝〞＂＇ʼ")


class QuotedText:
    """A text in which quotes are looked for, white space and quotation marks aside."""

    def __init__(self, text: str) -> None:
        self._text = text

    def span(self, quote: str) -> tuple[int, int] | None:
        """Find where a quote first occurs, counted in code points."""
        wanted, _ = _significant(quote)
        if not wanted:
            return None
        if (start := _find_whole(self._text, quote)) >= 0:
            return start, start + len(quote)
        letters, positions = self._letters
        start = _find_whole(letters, wanted)
        return None if start < 0 else (positions[start], positions[start + len(wanted) - 1] + 1)

    @cached_property
    def _letters(self) -> tuple[str, list[int]]:
        return _significant(self._text)


def _find_whole(text: str, part: str) -> int:
    """Never ending between a letter and its accent: "cafe" is not in "café"."""
    start = text.find(part)
    while start >= 0 and unicodedata.combining(text[(end := start + len(part)) : end + 1] or " "):
        start = text.find(part, end)
    return start


def _significant(text: str) -> tuple[str, list[int]]:
    """The characters that count, decomposed so that both Unicode forms match, and their places."""
    letters: list[str] = []
    positions: list[int] = []
    for position, character in enumerate(text):
        if not character.isspace() and character not in _QUOTATION_MARKS:
            decomposed = unicodedata.normalize("NFD", character)
            letters += decomposed
            positions += [position] * len(decomposed)
    return "".join(letters), positions
