"""An entry of lore, as it is stored: an entity whose every field is hidden."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from canonlog.compiler import Entity

# Which of the secondary keys must be named. The order is that of SillyTavern's numbers.
LOGICS = ("any", "not_all", "none", "all")

CHARACTER, PLACE = "char", "loc"

_MACRO = re.compile(r"(?P<char>{{char}}|<bot>|<char>)|{{user}}|<user>", re.IGNORECASE)


def _stored(kind: str, default: Any, description: str, **more: Any) -> Any:
    spec = {"type": kind, **more, "hidden": True, "reading": False, "description": description}
    if kind != "list":
        spec |= {"nullable": True} if default is None else {"default": default}
    return field(default=default, metadata=spec)


@dataclass(frozen=True)
class Entry:
    """A text for a model, and what brings it in."""

    title: str = _stored("text", "", "For people. No model is shown it.")
    content: str = _stored("text", "", "What the model is shown.")
    enabled: bool = _stored("bool", True, "If not, it never comes in.")
    constant: bool = _stored("bool", False, "It comes in with no key.")
    keys: tuple[str, ...] = _stored("list", (), "One must be named. /This/i is a pattern.")
    secondary_keys: tuple[str, ...] = _stored("list", (), "Tested by `logic`.")
    logic: str = _stored("enum", "any", "How many of them must be named.", values=list(LOGICS))
    case_sensitive: bool = _stored("bool", False, "Whether a key's case counts.")
    whole_words: bool = _stored("bool", True, "A key of one word is not found inside another.")
    scan_depth: int = _stored("int", 2, "How many lines and scenes are searched.")
    leads_on: bool = _stored("bool", False, "Its content is searched for other entries' keys.")
    named_in: str = _stored(
        "enum", "either", "Where its keys count.", values=["either", "story", "lore"]
    )
    order: float = _stored("float", 100.0, "The lower comes first in a prompt.")
    priority: float | None = _stored("float", None, "The lower is dropped first. Else by order.")
    when: str | None = _stored("text", None, "An expression that must hold. `by` is the player.")
    secret: bool | None = _stored("bool", None, "True keeps it from every viewpoint.")
    # Not a reference, which would make lore a part of what is near a character.
    about: str | None = _stored("text", None, "The ID of one whose presence brings it in.")
    greeting: str | None = _stored("text", None, "The scene in which the player meets them.")
    has_met: bool = _stored("bool", False, "Whether that scene has been told.")

    @classmethod
    def of(cls, entity: Entity) -> Self:
        """Reads an entity of the type."""
        given = {each.name: entity.get(each.name) for each in fields(cls)}
        values: dict[str, Any] = {k: tuple(v) if type(v) is list else v for k, v in given.items()}
        return cls(**{name: value for name, value in values.items() if value is not None})

    def to_entity(self) -> dict[str, Any]:
        """Gives its fields, for a transaction."""
        return {k: list(v) if type(v) is tuple else v for k, v in vars(self).items()}


def lore_type() -> dict[str, Any]:
    """Gives the type, as a domain declares it."""
    return {
        "description": "A text that a model is shown when its keys are named.",
        "fields": {each.name: dict(each.metadata) for each in fields(Entry)},
    }


def with_names(text: str, names: Mapping[str, str], spell: Callable[[str], str] = str) -> str:
    """Puts the names given for `char` and `user` in place of their macros, in one pass."""

    def name(macro: re.Match[str]) -> str:
        key = "char" if macro["char"] else "user"
        return spell(names[key]) if key in names else macro[0]

    return _MACRO.sub(name, text)
