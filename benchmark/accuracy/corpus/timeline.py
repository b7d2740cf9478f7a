"""What happens, drawn from a seed and passed through the compiler before any prose exists."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from random import Random
from typing import Any, TypeAlias, TypeVar

from canonlog.benchmark.accuracy.corpus.probes import Entities
from canonlog.compiler import Entity, Value, type_of
from canonlog.engine.store import Ledger, take_snapshot

T = TypeVar("T")

_TRIES = 40
_DECOYS_PER_CHANGE = 0.35


@dataclass(frozen=True)
class Event:
    kind: str
    # IDs and numbers, by their names in the phrases.
    roles: Mapping[str, str | int]
    changes: Sequence[dict[str, Any]] = ()


@dataclass(frozen=True)
class Moment:
    event: Event
    after: Entities


class NoFit(Exception):
    """Nobody and nothing can play a part in the move that was drawn."""


@dataclass(frozen=True)
class Draw:
    chance: Random
    state: Entities

    def all(self, type_name: str, fits: Callable[[Entity], object] = bool) -> list[str]:
        return [i for i, entity in self.state.items() if type_of(i) == type_name and fits(entity)]

    def one(
        self, type_name: str, fits: Callable[[Entity], object] = bool, *, but: Value = None
    ) -> str:
        return self.among([i for i in self.all(type_name, fits) if i != but])

    def among(self, options: Sequence[T]) -> T:
        if not options:
            raise NoFit
        return self.chance.choice(options)


Move: TypeAlias = Callable[[Draw], Event]


@dataclass(frozen=True)
class Setting:
    name: str
    cast: Callable[[int], Entities]
    opening: Callable[[Draw], Iterable[Event]]
    # By weight.
    common: Mapping[Move, int]
    # By the most there may be for each unit of size, so that they never run to one fixed end.
    rare: Mapping[Move, float]
    # Refusals, plans and memories, which change nothing.
    decoys: Sequence[Move]
    scenery: Move
    # In an order in which none can get in the way of a later one.
    goals: Sequence[Move]


def change(entity_id: str, field: str, to: Value, op: str = "set") -> dict[str, Any]:
    return {"object": entity_id, "field": field, "op": op, "to": to}


def unmade(move: Move, kind: str) -> Move:
    """What could have happened, and does not."""
    return lambda draw: Event(kind, move(draw).roles)


class Timeline:
    def __init__(self, setting: Setting, ledger: Ledger, chance: Random) -> None:
        self._setting = setting
        self._ledger = ledger
        self._chance = chance
        self.state: Entities = take_snapshot(ledger)

    def opening(self) -> list[Moment]:
        return list(map(self._commit, self._setting.opening(Draw(self._chance, self.state))))

    def story(self, size: int, changes: int) -> Iterator[Moment]:
        setting, chance = self._setting, self._chance
        waiting: list[Move] = []
        for card in self._deck(size, changes):
            if chance.random() < _DECOYS_PER_CHANGE and (
                decoy := self._drawn(chance.choice(setting.decoys))
            ):
                yield Moment(decoy, self.state)
            # A rare move that cannot be played yet waits its turn.
            waiting += [card] if card in setting.rare else []
            for move in (*waiting, card, *setting.common):
                if event := self._drawn(move):
                    yield self._commit(event)
                    if move in waiting:
                        waiting.remove(move)
                    break

    def goals(self, count: int) -> list[Moment]:
        """Each is possible whether or not the others are reached, and moves fields of its own."""
        moves = self._setting.goals
        drawn: list[tuple[int, Event]] = []
        for turn in range(_TRIES * len(moves)):
            taken = {place for _, event in drawn for place in _places(event)}
            event = self._drawn(moves[turn % len(moves)])
            if event and taken.isdisjoint(_places(event)):
                drawn.append((turn % len(moves), event))
            if len(drawn) == count:
                break
        return [self._commit(event) for _, event in sorted(drawn, key=lambda pair: pair[0])]

    def _deck(self, size: int, changes: int) -> list[Move]:
        rare, common, chance = self._setting.rare, self._setting.common, self._chance
        deck = [m for m, rate in rare.items() for _ in range(chance.randint(0, ceil(rate * size)))]
        deck += chance.choices(list(common), list(common.values()), k=max(changes - len(deck), 0))
        return chance.sample(deck, changes)

    def _drawn(self, move: Move) -> Event | None:
        for _ in range(_TRIES):
            with suppress(NoFit):
                event = move(Draw(self._chance, self.state))
                if not event.changes or self._submit(event, dry_run=True):
                    return event
        return None

    def _commit(self, event: Event) -> Moment:
        if event.changes and not self._submit(event, dry_run=False):
            raise AssertionError(f"the compiler rejects {event}")
        self.state = take_snapshot(self._ledger)
        return Moment(event, self.state)

    def _submit(self, event: Event, *, dry_run: bool) -> bool:
        transaction = {"operation": event.kind, "state_changes": list(event.changes)}
        return self._ledger.apply([transaction], "generator", dry_run=dry_run)[0].ok


def _places(event: Event) -> set[tuple[str, str]]:
    return {(each["object"], each["field"]) for each in event.changes}
