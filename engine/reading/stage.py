"""The part of a world that a text is read against."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, islice

from canonlog.compiler import Domain, Entity, State, Value
from canonlog.engine.text import PartialNameFinder, named_in

# Past this many of a type, an entity is found only by a whole name.
_SEARCHED_PER_TYPE = 1000


@dataclass(frozen=True)
class Stage:
    """A copy, so that no transaction of the store stays open while a model thinks."""

    domain: Domain
    entities: Mapping[str, Entity]

    def value(self, entity_id: str, field: str) -> Value:
        return self.entities.get(entity_id, {}).get(field)

    def name_finder(self) -> PartialNameFinder:
        """Make a finder of these entities."""
        return PartialNameFinder(self.entities, self.domain.schema)


def stage_for(text: str, domain: Domain, state: State) -> Stage:
    prefixes = [f"{name}:" for name in domain.schema.types] or [""]
    searched = (islice(state.ids(prefix), _SEARCHED_PER_TYPE) for prefix in prefixes)
    ids = chain(*searched, named_in(text, state))
    return Stage(domain, {entity_id: state.entity(entity_id) or {} for entity_id in ids})
