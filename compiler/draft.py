"""A transaction's result while it is being worked out, one step at a time."""

from collections.abc import Mapping

from canonlog.compiler.diagnostics import Location
from canonlog.compiler.domain import Domain
from canonlog.compiler.index import ID
from canonlog.compiler.rules.rule import Touches
from canonlog.compiler.state import Layer, State
from canonlog.compiler.values import Entity, Number, add, same, subtract


class Counted(Layer):
    """A state that has every tally: one that is not kept is counted when first read."""

    def __init__(self, base: State, domain: Domain, *, trust_kept: bool = True) -> None:
        super().__init__(base, domain.index)
        self._domain = domain
        self._trust_kept = trust_kept

    def tally(self, key: str) -> Number:
        if key in self.tallies:
            return self.tallies[key]
        if self._trust_kept and (kept := self.base.tally(key)) is not None:
            return kept
        self.tallies[key] = self._domain.totals[key].recount(self._domain.schema, self)
        return self.tallies[key]


def stepped(
    domain: Domain, state: State, entities: Mapping[str, Entity | None], touches: Touches
) -> Layer:
    """`state`, which must have every tally, with some entities replaced and its tallies moved."""
    after = Layer(state, domain.index, entities)
    moved = domain.total_members.readers(touches, state, after)
    for key, total in domain.totals.items():
        if None in moved.get(key, ()):
            after.tallies[key] = total.recount(domain.schema, after)
        elif members := [member for member in moved.get(key, ()) if member]:
            old, new = (total.sum(domain.schema, side, members) for side in (state, after))
            after.tallies[key] = add(state.tally(key) or 0, subtract(new, old))
    return after


class Draft:
    def __init__(self, domain: Domain, state: State) -> None:
        self._domain = domain
        self.start = Counted(state, domain)
        self.now = Layer(self.start, domain.index)
        self.touches: dict[tuple[str, str], Location] = {}

    def propose(self, entities: Mapping[str, Entity | None], touches: Touches) -> Layer:
        """The state one step on from `now`."""
        return stepped(self._domain, self.now, entities, touches)

    def accept(self, after: Layer, touches: Touches) -> None:
        self.now.update(after.entities, after.tallies)
        self.touches.update(touches)

    def net_touches(self) -> Touches:
        """Without the fields that ended where they began."""
        return {place: at for place, at in self.touches.items() if self._differs(*place)}

    @property
    def tallies(self) -> dict[str, Number]:
        return self.start.tallies | self.now.tallies

    def _differs(self, entity_id: str, name: str) -> bool:
        old, new = self.start.entity(entity_id), self.now.entity(entity_id)
        if old is None or new is None:
            return old is not new
        field, was, now = self._domain.schema.field(entity_id, name), old.get(name), new.get(name)
        if field and field.kind == "any" and (was is None) != (now is None):
            return True  # A path through an empty list leads nowhere, and one through null to null.
        return name != ID and not (field.same if field else same)(was, now)
