"""Resolve what an author wrote (an ID, one without its prefix, a name, an alias) to one entity."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from itertools import count, islice

from canonlog.compiler.diagnostics import Fault, nearest
from canonlog.compiler.schema import MAX_ID_LENGTH, bare, is_id, type_of
from canonlog.compiler.state import State, fold, name_key
from canonlog.compiler.values import Entity, members, nfc, show

_MAX_CANDIDATES = 1000
# Short names are alike by chance: "sword" and "story" come to 0.6.
_LIKENESS = 0.65


def names_of(entity: Entity) -> list[str]:
    """List an entity's name and aliases."""
    names = members(entity.get("name")) + members(entity.get("aliases"))
    return [name for name in names if isinstance(name, str)]


def slug_of(name: str) -> str:
    """Turn a name into the second part of an ID."""
    return "-".join(re.findall(r"\w+", fold(name)))[:60].rstrip("-")


class AlreadyReported(Fault):
    """A reference to an entity whose creation failed: that failure is the one to report."""


@dataclass(eq=False)
class Resolver:
    """Finds the one entity that an ID, a name or an alias means. Raises a Fault with advice."""

    state: State
    # Given only for a transaction: those of its `creates` that failed.
    refused_ids: Container[str] | None = None
    # How many more near misses to look for: the one search whose cost follows the world's size.
    suggestions: int = 20

    def __call__(self, text: str, types: tuple[str, ...] = ()) -> str:
        """The one entity that `text` means, among `types` if any are given."""
        text = nfc(text)
        if self.state.entity(text) is None:
            named = list(self.state.find(name_key(text)))
        elif not types or type_of(text) in types:
            return text
        else:
            named = [text]
        fitting = [entity_id for entity_id in named if not types or type_of(entity_id) in types]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            message = f"{show(text)} could mean {len(fitting)} entities"
            raise Fault("ambiguous-object", message, f"write one of {show(fitting)}")
        if named:
            raise Fault("wrong-type", f"{named[0]} is not of type {' or '.join(types)}")
        if self.refused_ids is not None and text in self.refused_ids:
            raise AlreadyReported("unknown-object", f"{text} could not be created")
        if self.state.was_deleted(text):
            raise Fault("unknown-object", f"{text} was deleted")
        raise Fault("unknown-object", f"there is no entity {show(text)}", self._help(text, types))

    def _help(self, text: str, types: tuple[str, ...]) -> str | None:
        if not self.suggestions:
            return None
        self.suggestions -= 1
        word = (bare(text) if is_id(text) else text)[:MAX_ID_LENGTH]
        prefixes = [f"{name}:" for name in types or [type_of(text)]]
        # In a large world, the IDs that start alike are the best part to look through.
        alike = [prefix + word[:2] for prefix in prefixes]
        spellings: dict[str, str] = {}
        for prefix in (*alike, *prefixes, *([] if types else [""])):
            for entity_id in islice(self.state.ids(prefix), _MAX_CANDIDATES):
                for spelling in (bare(entity_id), *names_of(self.state.entity(entity_id) or {})):
                    spellings.setdefault(spelling, entity_id)
        if (
            is_id(text) and not types
        ):  # Its type was written, so only that very name may overrule it.
            is_close = {i: type_of(i) == type_of(text) for i in spellings.values()}
            spellings = {s: i for s, i in spellings.items() if is_close[i] or fold(s) == fold(word)}
        if near := nearest(word, spellings, _LIKENESS) or _name_with(word, spellings):
            return f"did you mean {spellings[near]}?"
        return None if self.refused_ids is None else 'a new entity must be listed in "creates"'


def _name_with(word: str, spellings: Mapping[str, str]) -> str | None:
    """For "key", "the black key", unless another entity's name has the word too."""
    part = f" {fold(word)} "
    bearers = {i: name for name, i in spellings.items() if part in f" {fold(name)} "}
    return next(iter(bearers.values())) if len(bearers) == 1 else None


def ids_for(type_name: str, name: str) -> Iterator[str]:
    """Yield the IDs that a new entity may take, best first."""
    stem = f"{type_name}:{slug_of(name) or 'unnamed'}"
    return (stem if n == 1 else f"{stem}-{n}" for n in count(1))
