"""Find, from a field that changed, the entities whose checks read it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeAlias, TypeVar

from canonlog.compiler.diagnostics import Location
from canonlog.compiler.schema import Glob
from canonlog.compiler.state import State, reference_key
from canonlog.compiler.values import Value, members, nfc

ANY_FIELD = "*"


@dataclass(frozen=True)
class Back:
    """On to the entities that refer to these through `field`."""

    field: str


@dataclass(frozen=True)
class Forward:
    """On to the entities that these refer to through `field`, or did before the change."""

    field: str
    # Whether those whose own reference is null read an entity that has none. No index finds them.
    null_is_read: bool = False


@dataclass(frozen=True)
class Only:
    """On to those of these that match a glob."""

    glob: Glob


@dataclass(frozen=True)
class Everyone:
    """What was reached is read by every instance alike."""


Hop: TypeAlias = Back | Forward | Only | Everyone
Route: TypeAlias = tuple[Hop, ...]


@dataclass(frozen=True)
class Watch:
    """When `field` changes on an entity, `route` leads from there to those that must be checked."""

    field: str
    route: Route = ()

    def then(self, *hops: Hop) -> "Watch":
        """Give the watch with a longer route."""
        return Watch(self.field, (*self.route, *hops))

    def readers(self, changed: str, before: State, after: State) -> Iterable[str] | None:
        """Give the entities whose checks read the change, or None for all of them."""
        reached: Iterable[str] = (changed,)
        for hop in self.route:
            match hop:
                # The later state is enough: a link that was cut is a change with its own watch.
                case Back(field):
                    reached = {r for e in reached for r in after.find(reference_key(e), field)}
                case Forward(field, null_is_read):
                    links = [link for e in reached for link in _links(e, field, before, after)]
                    if null_is_read and not all(links):
                        return None
                    reached = {nfc(t) for link in links for t in link if isinstance(t, str)}
                case Only(glob):
                    reached = [entity_id for entity_id in reached if glob.matches(entity_id)]
                case Everyone():
                    return None if reached else ()
        return reached


def from_entity(entity_id: str) -> Route:
    """Give the route from an entity that every instance reads by its name."""
    return Only(Glob(entity_id)), Everyone()


def _links(entity_id: str, field: str, *states: State) -> list[list[Value]]:
    entities = (state.entity(entity_id) for state in states)
    return [members(entity.get(field)) for entity in entities if entity is not None]


# Each entity and field that changed, and the part of the transaction that last changed it.
Touches: TypeAlias = Mapping[tuple[str, str], Location]
# The entities to look at again (None: all), each with the part of the transaction to blame.
Due: TypeAlias = dict[str | None, Location]
_T = TypeVar("_T")


class Watchlist(Generic[_T]):
    """Finds who reads what a change touched, at a cost that follows the change."""

    def __init__(self, watchers: Iterable[tuple[_T, Iterable[Watch]]]) -> None:
        by_field: defaultdict[str, list[tuple[_T, Watch]]] = defaultdict(list)
        for watcher, watches in watchers:
            for watch in dict.fromkeys(watches):
                by_field[watch.field].append((watcher, watch))
        self._on_any = by_field.pop(ANY_FIELD, [])
        self._by_field = {name: own + self._on_any for name, own in by_field.items()}

    def readers(self, touches: Touches, before: State, after: State) -> dict[_T, Due]:
        """Give the entities that each watcher must look at again."""
        found: dict[_T, Due] = {}
        for (entity_id, name), location in touches.items():
            for watcher, watch in self._by_field.get(name, self._on_any):
                readers = watch.readers(entity_id, before, after) if watch.route else (entity_id,)
                for reader in [None] if readers is None else readers:
                    found.setdefault(watcher, {})[reader] = location
        return found
