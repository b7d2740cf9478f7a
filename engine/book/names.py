"""Which entities a text names, in one pass over its words."""

from collections.abc import Mapping
from functools import lru_cache

from canonlog.compiler import Entity, bare, names_of
from canonlog.engine.text import words


class Names:
    """Threads may share one."""

    def __init__(self, entities: Mapping[str, Entity | None]) -> None:
        self._bearers: dict[tuple[str, ...], list[str]] = {}
        self._longest: dict[str, int] = {}
        for entity_id, entity in entities.items():
            names = () if entity is None else names_of(entity) or [bare(entity_id)]
            for name in filter(None, map(_words_of, names)):
                self._bearers.setdefault(name, []).append(entity_id)
                self._longest[name[0]] = max(self._longest.get(name[0], 0), len(name))

    def found_in(self, text: str) -> list[str]:
        """In the order of the text. The longest name wins, so "cache hit" does not name "cache"."""
        told, start = words(text), 0
        found: list[str] = []
        while start < len(told):
            lengths = range(self._longest.get(told[start], 0), 0, -1)
            phrases = (tuple(told[start : start + length]) for length in lengths)
            name = next(filter(self._bearers.__contains__, phrases), ())
            found += self._bearers.get(name, ())
            start += len(name) or 1
        return list(dict.fromkeys(found))


@lru_cache(maxsize=20_000)
def _words_of(name: str) -> tuple[str, ...]:
    return tuple(words(name))
