"""From a field that changed to the entities whose checks read it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from canonlog.compiler.ids import Glob
from canonlog.compiler.index import reference_key
from canonlog.compiler.state import State
from canonlog.compiler.values import members, nfc

ANY_FIELD = "*"


@dataclass(frozen=True)
class Back:
    """On to the entities that refer to these through `field`."""

    field: str


@dataclass(frozen=True)
class Forward:
    """On to the entities that these refer to through `field`, or did before the change."""

    field: str


@dataclass(frozen=True)
class Only:
    glob: Glob


@dataclass(frozen=True)
class Everyone:
    """What was reached is read by every instance alike."""


Hop: TypeAlias = Back | Forward | Only | Everyone


@dataclass(frozen=True)
class Watch:
    """When `field` changes on an entity, `route` leads from there to those that must be checked."""

    field: str
    route: tuple[Hop, ...] = ()

    def then(self, *hops: Hop) -> "Watch":
        return Watch(self.field, (*self.route, *hops))

    def readers(self, changed: str, before: State, after: State) -> Iterable[str] | None:
        """The entities whose checks read the change, or None for all of them."""
        reached: Iterable[str] = (changed,)
        for hop in self.route:
            match hop:
                # The later state is enough: a link that was cut is a change with its own watch.
                case Back(field):
                    reached = {r for e in reached for r in after.find(reference_key(e), field)}
                case Forward(field):
                    reached = {t for e in reached for t in _targets(e, field, before, after)}
                case Only(glob):
                    reached = [entity_id for entity_id in reached if glob.matches(entity_id)]
                case Everyone():
                    return None if reached else ()
        return reached


def _targets(entity_id: str, field: str, *states: State) -> list[str]:
    values = (members((state.entity(entity_id) or {}).get(field)) for state in states)
    return [nfc(target) for value in values for target in value if isinstance(target, str)]
