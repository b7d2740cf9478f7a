"""The facts behind a failed check, and what would meet it, as data that can be put in words."""

from typing import Any, Literal, TypeAlias

from msgspec import Struct

# How a field stands to a value. A set or a list `is` each of its members.
Relation: TypeAlias = Literal[
    "is", "one of", "less than", "at most", "more than", "at least", "stays"
]


class Statement(Struct, frozen=True, omit_defaults=True):
    """That a field of an entity has a value or, unless it `holds`, that it has not."""

    entity: str
    field: str
    value: Any = None
    holds: bool = True
    relation: Relation = "is"
    # The field's own wording and type.
    says: str | None = None
    kind: str = "any"
    is_many: bool = False
    # The transaction makes it so. If not, `since` may have the event that did: seq, by and quote.
    is_new: bool = False
    since: tuple[int, str, str | None] | None = None


class Evidence(Struct, frozen=True, omit_defaults=True):
    """All that is needed to tell a diagnostic to a person, from the state that was judged."""

    # The end of the diagnostic's message, and its help, where the facts say the same.
    reason: str = ""
    help: str | None = None
    facts: tuple[Statement, ...] = ()
    # Each is one way to meet the check, and has all that must then be so.
    remedies: tuple[tuple[Statement, ...], ...] = ()
    # What the facts cannot say, such as that a sum is too large, in the compiler's own words.
    computed: tuple[str, ...] = ()
    # Of each entity that is mentioned and has a name.
    names: dict[str, str] = {}
