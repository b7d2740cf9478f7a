"""A transaction's result while it is being worked out, one step at a time."""

from collections.abc import Collection, Mapping
from typing import TypeAlias

from msgspec import structs

from canonlog.compiler.diagnostics import Location
from canonlog.compiler.domain import Domain
from canonlog.compiler.effect import DERIVED, Change, Effect
from canonlog.compiler.rules.declarations import Derivation
from canonlog.compiler.rules.tree import Scope
from canonlog.compiler.rules.watches import Due, Touches
from canonlog.compiler.state import ID, Layer, State
from canonlog.compiler.values import Entity, Number, add, same, subtract

# For each derived field, the entities whose value may be out of date.
StaleFields: TypeAlias = dict[Derivation, Due]


class TalliedState(Layer):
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


def replace_entities(
    domain: Domain, state: State, entities: Mapping[str, Entity | None], touches: Touches
) -> Layer:
    """Give `state`, which must have every tally, with entities replaced and tallies moved."""
    after = Layer(state, domain.index, entities)
    if not domain.totals:
        return after
    moved = domain.total_members.readers(touches, state, after)
    for key, total in domain.totals.items():
        if None in moved.get(key, ()):
            after.tallies[key] = total.recount(domain.schema, after)
        elif members := [member for member in moved.get(key, ()) if member]:
            old, new = (total.sum(domain.schema, side, members) for side in (state, after))
            after.tallies[key] = add(state.tally(key) or 0, subtract(new, old))
    return after


class Draft:
    """The state that a transaction is building, with tallies and derived fields kept in step."""

    def __init__(self, domain: Domain, state: State, stale: StaleFields | None = None) -> None:
        self._domain = domain
        self._tallied = TalliedState(state, domain) if domain.totals else None
        self.start = self._tallied or state
        self.now = Layer(self.start, domain.index)
        self.touches: dict[tuple[str, str], Location] = {}
        self._stale = {} if stale is None else stale

    def propose(
        self, entities: Mapping[str, Entity | None], touches: Touches
    ) -> tuple[Layer, Touches]:
        """Work out one step on from `now`. Derived fields move only if a rule could tell."""
        after = self._advance(self.now, entities, touches)
        if self._domain.derives_each_step:
            touches = {**touches, **self._derive(after)}
        return after, touches

    def accept(self, after: Layer, touches: Touches) -> None:
        """Make a proposed step part of `now`."""
        self.now.update(after.entities, after.tallies)
        self.touches.update(touches)

    def refresh(self) -> None:
        """Bring derived fields up to date. Raises a Fault if one cannot hold its value."""
        if self._stale:
            self.touches.update(self._derive(self.now))

    def take(self, effect: Effect, only: Collection[str] | None = None) -> Effect:
        """Apply an effect's creates and changes, and give it with what is derived from them.

        With `only`, the derived fields of all other entities are left stale.
        """
        touches = effect_touches(structs.replace(effect, deletes={}))
        self.accept(self._advance(self.now, effect.fold(self.now.entity), touches), touches)
        self.touches.update(self._derive(self.now, only))
        return self.with_derived(effect)

    def snapshot(self) -> Layer:
        """Give a copy of `now` that later steps leave alone."""
        copy = Layer(self.start, self._domain.index, self.now.entities)
        copy.tallies.update(self.now.tallies)
        return copy

    def with_derived(self, effect: Effect) -> Effect:
        """Add to an effect the net change, or the first value, of each derived field."""
        if not self._domain.derivations:
            return effect
        creates, changes = dict(effect.creates), list(effect.changes)
        for entity_id, name in self.touches:
            field = self._domain.schema.field(entity_id, name)
            if field is None or not field.derived:
                continue
            old = (self.start.entity(entity_id) or {}).get(name)
            new = (self.now.entity(entity_id) or effect.deletes.get(entity_id, {})).get(name)
            if field.same(old, new):
                continue
            if entity_id in creates:
                creates[entity_id] = {**creates[entity_id], name: new}
            else:
                changes.append(Change(entity_id, name, old, new, cause=DERIVED))
        return structs.replace(effect, creates=creates, changes=tuple(changes))

    def net_touches(self, since: State | None = None) -> Touches:
        """Give the touched fields that differ from the start, or from the state `since`."""
        since = since or self.start
        return {place: at for place, at in self.touches.items() if self._differs(since, *place)}

    @property
    def tallies(self) -> dict[str, Number]:
        return self._tallied.tallies | self.now.tallies if self._tallied else {}

    def _advance(
        self, before: State, entities: Mapping[str, Entity | None], touches: Touches
    ) -> Layer:
        """The state one step on. Notes which derived fields that makes stale."""
        after = replace_entities(self._domain, before, entities, touches)
        if self._domain.derivations:
            readers = self._domain.derivation_readers.readers(touches, before, after)
            for derivation, stale in readers.items():
                self._stale.setdefault(derivation, {}).update(stale)
        return after

    def _derive(self, state: Layer, only: Collection[str] | None = None) -> Touches:
        """Writes to `state`, and gives what moved."""
        domain, moved = self._domain, dict[tuple[str, str], Location]()
        for derivation in domain.derivations:
            blamed = self._stale.pop(derivation, {})
            if only is not None:
                waiting = self._stale[derivation] = blamed
                blamed = {i: waiting.pop(i, ()) for i in only if i in waiting or None in waiting}
            if blamed:
                entities = derivation.updates(Scope.of(domain.schema, state), blamed)
                name, anyone = derivation.field.name, blamed.get(None, ())
                touches = {(i, name): blamed.get(i, anyone) for i in entities}
                after = self._advance(state, entities, touches)
                state.update(after.entities, after.tallies)
                moved |= touches
        if only is None:  # What is left was woken by another type's field of the same name.
            self._stale.clear()
        return moved

    def _differs(self, since: State, entity_id: str, name: str) -> bool:
        old, new = since.entity(entity_id), self.now.entity(entity_id)
        if old is None or new is None:
            return old is not new
        field, was, now = self._domain.schema.field(entity_id, name), old.get(name), new.get(name)
        if field and field.kind == "any" and (was is None) != (now is None):
            return True  # A path through an empty list leads nowhere, and one through null to null.
        return name != ID and not (field.same if field else same)(was, now)


def touches_of(entities: Mapping[str, Entity], places: Mapping[str, Location]) -> Touches:
    """Give the touches for entities that are created or deleted."""
    return {(i, name): places[i] for i, entity in entities.items() for name in (ID, *entity)}


def effect_touches(effect: Effect) -> Touches:
    """Give every entity and field that an effect creates, deletes or changes."""
    whole = {**effect.creates, **effect.deletes}
    changed = {(change.object, change.field): () for change in effect.changes}
    return {**touches_of(whole, dict.fromkeys(whole, ())), **changed}
