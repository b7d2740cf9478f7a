"""What a search learns about calls as it goes, to spend its tries where they tell most."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from canonlog.compiler import Field, Timeline, Value, identity, is_id, is_number, type_of
from canonlog.engine.fuzz.sandbox import TriedMove


@dataclass
class Experience:
    """Counts which choices were accepted or blamed, and which kinds of outcome were seen.

    No weight falls to 0, since a hole lies where something that is mostly refused is not.
    """

    _accepted: Counter[Hashable] = field(default_factory=Counter)
    _blamed: Counter[Hashable] = field(default_factory=Counter)
    _outcomes: Counter[Hashable] = field(default_factory=Counter)
    _calls: Counter[str] = field(default_factory=Counter)
    # For each action, how many kinds of outcome were seen just once, which foretells new ones.
    _rarities: Counter[str] = field(default_factory=Counter)

    def note(self, choice: Hashable, *, was_accepted: bool) -> None:
        """Record that a choice was part of an accepted call, or was blamed for a refusal."""
        (self._accepted if was_accepted else self._blamed)[choice] += 1

    def success(self, choice: Hashable) -> float:
        """Weigh a choice by how often it was accepted."""
        accepted = self._accepted[choice]
        return 0.005 + ((accepted + 1) / (accepted + self._blamed[choice] + 2)) ** 2

    def hope(self, choice: Hashable) -> float:
        """Give 1 for a choice that is new or has ever been accepted, and less as one only fails."""
        return 1 if self._accepted[choice] else max(0.02, 1 / (1 + self._blamed[choice] ** 2 / 8))

    def promise(self, action: str) -> float:
        """Weigh an action by how often its calls do something new. Refusals count for little."""
        return (self._rarities[action] + 1) / (self._calls[action] + self._blamed[action] / 20 + 10)

    def times_seen(self, trial: TriedMove) -> int:
        """Record an accepted call, and give how often its kind of outcome came before."""
        call = trial.move.call
        assert call
        self._calls[call.object] += 1
        outcome = call.object, frozenset(_features(trial, call.arguments))
        self._outcomes[outcome] += 1
        self._rarities[call.object] += {1: 1, 2: -1}.get(self._outcomes[outcome], 0)
        return self._outcomes[outcome] - 1


def is_trait(kind: Field | None) -> bool:
    """Whether a field has so few values that it tells one sort of entity from another."""
    return kind is not None and kind.kind in ("enum", "bool") and not kind.is_many


def traits(state: Timeline, value: Value) -> Hashable:
    """Give what sort of entity a value names: its type, and its enums and booleans."""
    entity = state.entity(value) if is_id(value) else None
    if entity is None:
        return None
    fields = (state.domain.schema.field(value, name) for name in entity)
    kept = (f.name for f in fields if f and is_trait(f))
    return type_of(value), *((name, entity[name]) for name in kept)


def _features(trial: TriedMove, arguments: dict[str, Value]) -> Iterator[Hashable]:
    """The sorts of entity that a call named and those refer to, and which way it moved what."""
    state, effect = trial.origin.state, trial.verdict.effect
    for name, value in arguments.items():
        if isinstance(value, list):
            yield name, bool(value), len(set(map(identity, value))) < len(value)
        elif is_id(value):
            yield name, traits(state, value)
            for link, target in (state.entity(value) or {}).items():
                yield from [(name, link, traits(state, target))] if is_id(target) else ()
    for change in effect.changes:
        kind = state.domain.schema.field(change.object, change.field)
        old, new = map(kind.load, (change.old, change.new)) if kind else (None, None)
        if is_trait(kind):
            yield change.field, new
        elif is_number(old) and is_number(new):
            yield change.field, new > old
    yield from (("+", type_of(entity_id)) for entity_id in effect.creates)
    yield from (("-", type_of(entity_id)) for entity_id in effect.deletes)
