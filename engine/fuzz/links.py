"""The references between entities, followed in both directions."""

from collections.abc import Collection
from functools import cached_property
from random import Random

from canonlog.compiler import Entity, Timeline, is_id, members, reference_key, type_of

_MAX_STEPS = 4
_MAX_FRONTIER = 30


class Links:
    """Finds what is near an entity in one state. It reads only what it passes through."""

    def __init__(self, state: Timeline, first: "Links | None" = None) -> None:
        self._state, self._first = state, first
        self._neighbours: dict[str, dict[str, list[str]]] = {}

    def after(self, state: Timeline) -> "Links":
        """Give the links of a later state, which shares those that no move has altered."""
        return Links(state, self._first or self)

    def neighbours(self, entity_id: str) -> dict[str, list[str]]:
        """Give, by type, the entities that one refers to and those that refer to it."""
        if self._first and entity_id not in self._altered:
            return self._first.neighbours(entity_id)
        if entity_id not in self._neighbours:
            state, found = self._state, dict[str, list[str]]()
            targets = (
                i for i in _references(state.entity(entity_id)) if state.entity(i) is not None
            )
            for other in dict.fromkeys([*targets, *state.find(reference_key(entity_id))]):
                found.setdefault(type_of(other), []).append(other)
            self._neighbours[entity_id] = found
        return self._neighbours[entity_id]

    def nearest(
        self, entity_id: str, types: Collection[str], random: Random, via: str = ""
    ) -> list[str]:
        """List the other entities of some types that are the fewest references away.

        With `via`, the first reference must lead to an entity of that type.
        """
        frontier, seen = [entity_id], {entity_id}
        for step in range(_MAX_STEPS):
            groups = [group for each in frontier for group in self.neighbours(each).items()]
            if via and not step:
                groups = [(name, ids) for name, ids in groups if name == via]
            wanted = (_sample(ids, random) for name, ids in groups if name in types)
            if found := [i for ids in wanted for i in ids if i != entity_id]:
                return list(dict.fromkeys(found))
            ring = (i for _, ids in groups for i in _sample(ids, random) if i not in seen)
            frontier = _sample(list(dict.fromkeys(ring)), random)
            seen.update(frontier)
        return []

    def around(self, entity_id: str, types: Collection[str], random: Random) -> list[str]:
        """List the entity itself if it is of one of the types, and else the nearest that are."""
        if type_of(entity_id) in types and self._state.entity(entity_id) is not None:
            return [entity_id]
        return self.nearest(entity_id, types, random)

    @cached_property
    def _altered(self) -> set[str]:
        altered = set()
        for entity_id, entity in self._state.entities.items():
            old = self._state.base.entity(entity_id)
            if moved := set(_references(old)) ^ set(_references(entity)):
                altered |= {entity_id, *moved}
        return altered


def _references(entity: Entity | None) -> list[str]:
    return [each for value in (entity or {}).values() for each in members(value) if is_id(each)]


def _sample(ids: list[str], random: Random) -> list[str]:
    return ids if len(ids) <= _MAX_FRONTIER else random.sample(ids, _MAX_FRONTIER)
