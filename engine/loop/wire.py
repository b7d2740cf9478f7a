"""The form in which a model is asked for a transaction, and the way back from it.

OpenAI's strict mode has no optional or dynamic keys. So "no claim" is a word, and a new entity is
asked for under a placeholder ID that the enums can already hold.
"""

import re
from collections.abc import Iterator
from enum import Enum
from itertools import count
from typing import Any

from canonlog.compiler.ids import type_of
from canonlog.compiler.index import fold
from canonlog.compiler.state import State
from canonlog.compiler.transaction import Transaction

NO_CLAIM = "unstated"
KEYS = frozenset({*Transaction.model_fields, "decline"})

_PLACEHOLDER = re.compile(r"[^:]+:new\d")


class Form(Enum):
    """The keys of a reply, in the order in which they are written."""

    BARE = ("state_changes", "creates", "deletes", "decline")
    # A model tells a change well once it has chosen it, and lists a scene's changes badly.
    TOLD = ("state_changes", "text", "creates", "deletes", "decline")
    QUOTED = ("text", "state_changes", "creates", "deletes", "decline")


def placeholders(type_name: str) -> list[str]:
    return [f"{type_name}:new{number}" for number in (1, 2, 3)]


def transaction_from(reply: dict[str, Any], state: State) -> dict[str, Any]:
    """A plain transaction passes through unchanged. What is malformed is left to the compiler."""
    document = {k: v for k, v in reply.items() if k != "decline" and not (k in KEYS and v is None)}
    names = _new_ids(_listed(document, "creates"), state)

    def renamed(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(renamed, value))
        return names.get(value, value) if isinstance(value, str) else value

    for key in ("creates", "state_changes"):
        if isinstance(document.get(key), list):
            document[key] = [
                {k: renamed(v) for k, v in item.items() if not _says_nothing(k, v, item)}
                if isinstance(item, dict)
                else item
                for item in document[key]
            ]
    return {key: value for key, value in document.items() if key not in KEYS or value != []}


def _says_nothing(key: str, value: Any, change: dict[str, Any]) -> bool:
    if key == "from" and "object" in change:
        return value == NO_CLAIM or (value is None and change.get("op") not in (None, "set"))
    return key in ("quote", "op") and "object" in change and not value


def _new_ids(creates: list[dict[str, Any]], state: State) -> dict[str, str]:
    """Each placeholder gets an ID made from its name. If that ID is taken, the compiler says so."""
    names: dict[str, str] = {}
    for new in creates:
        placeholder, name = new.get("id"), new.get("name")
        if isinstance(placeholder, str) and _PLACEHOLDER.fullmatch(placeholder):
            options = ids_for(type_of(placeholder), name if isinstance(name, str) else "")
            names[placeholder] = next(
                i for i in options if i not in names.values() and not state.was_deleted(i)
            )
    return names


def ids_for(type_name: str, name: str) -> Iterator[str]:
    """The IDs that a new entity may take, best first."""
    stem = f"{type_name}:{slug_of(name) or 'unnamed'}"
    return (stem if n == 1 else f"{stem}-{n}" for n in count(1))


def slug_of(name: str) -> str:
    return "-".join(re.findall(r"\w+", fold(name)))[:60].rstrip("-")


def _listed(document: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = document.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
