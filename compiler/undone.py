"""The state before a load, read from the state after it and from what the load replaced."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TypeAlias

from canonlog.compiler.diagnostics import SetBy
from canonlog.compiler.index import Index
from canonlog.compiler.state import State
from canonlog.compiler.values import Entity, Number

# For each entity that was touched, what its changed fields held, or None if it was created.
Earlier: TypeAlias = Mapping[str, Entity | None]


class Undone:
    def __init__(
        self,
        after: State,
        earlier: Earlier,
        index: Index,
        tallies: Mapping[str, Number | None],
        set_by: Callable[[str, str], SetBy | None],
    ) -> None:
        self._after = after
        self._earlier = earlier
        self._index = index
        self._tallies = tallies
        self._set_by = set_by

    def entity(self, entity_id: str) -> Entity | None:
        if entity_id not in self._earlier:
            return self._after.entity(entity_id)
        fields = self._earlier[entity_id]
        return fields and {**(self._after.entity(entity_id) or {}), **fields}

    def was_deleted(self, entity_id: str) -> bool:
        return self._after.was_deleted(entity_id)

    def ids(self, prefix: str = "") -> Iterable[str]:
        return (i for i in self._after.ids(prefix) if self._earlier.get(i, True))

    def find(self, key: str, field: str | None = None) -> Iterable[str]:
        untouched = (i for i in self._after.find(key, field) if i not in self._earlier)
        changed = {i for i, name in self._holders.get(key, ()) if field in (None, name)}
        return heapq.merge(untouched, sorted(changed))

    def tally(self, key: str) -> Number | None:
        return self._tallies.get(key)

    def set_by(self, entity_id: str, field: str) -> SetBy | None:
        return self._set_by(entity_id, field) if self._earlier.get(entity_id, True) else None

    @cached_property
    def _holders(self) -> Mapping[str, list[tuple[str, str]]]:
        holders = defaultdict(list)
        for entity_id in filter(self._earlier.get, self._earlier):
            for key, name in self._index.entries(entity_id, self.entity(entity_id)):
                holders[key].append((entity_id, name))
        return holders
