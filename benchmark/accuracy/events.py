"""Draw a cast and its events from a seed. Each event passes the compiler before it is told."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from random import Random
from typing import Any, TypeAlias, TypeVar

from canonlog import World
from canonlog.benchmark.accuracy.cases import Entities
from canonlog.compiler import Entity, Value, slug_of, type_of

T = TypeVar("T")

_TRIES = 40
_DECOYS_PER_CHANGE = 0.35


@dataclass(frozen=True)
class CorpusEvent:
    """Something that happens in a generated text, with the changes that it makes."""

    kind: str
    # IDs and numbers, by their names in the phrases.
    roles: Mapping[str, str | int]
    changes: Sequence[dict[str, Any]] = ()


@dataclass(frozen=True)
class EventAndState:
    """An event, and the state that it leaves."""

    event: CorpusEvent
    after: Entities


class NoCandidate(Exception):
    """No entity can play a part in the event that was drawn."""


@dataclass(frozen=True)
class Picker:
    """Picks entities from a state at random."""

    chance: Random
    state: Entities

    def all(self, type_name: str, fits: Callable[[Entity], object] = bool) -> list[str]:
        """List the entities of a type that fit."""
        return [i for i, entity in self.state.items() if type_of(i) == type_name and fits(entity)]

    def one(
        self, type_name: str, fits: Callable[[Entity], object] = bool, *, but: Value = None
    ) -> str:
        """Pick an entity of a type that fits."""
        return self.among([i for i in self.all(type_name, fits) if i != but])

    def among(self, options: Sequence[T]) -> T:
        """Pick one option, or raise NoCandidate if there is none."""
        if not options:
            raise NoCandidate
        return self.chance.choice(options)


EventMaker: TypeAlias = Callable[[Picker], CorpusEvent]


@dataclass(frozen=True)
class Scenario:
    """A corpus's cast, and the kinds of event that happen in it."""

    name: str
    cast: Callable[[int], Entities]
    opening: Callable[[Picker], Iterable[CorpusEvent]]
    # By weight.
    common: Mapping[EventMaker, int]
    # By the most there may be for each unit of size, so that they never run to one fixed end.
    rare: Mapping[EventMaker, float]
    # Refusals, plans and memories, which change nothing.
    decoys: Sequence[EventMaker]
    scenery: EventMaker
    # In an order in which none can get in the way of a later one.
    goals: Sequence[EventMaker]


def change(entity_id: str, field: str, to: Value, op: str = "set") -> dict[str, Any]:
    """Write one item of a transaction's `state_changes`."""
    return {"object": entity_id, "field": field, "op": op, "to": to}


def decoy_of(maker: EventMaker, kind: str) -> EventMaker:
    """Make events that could have happened, and do not."""
    return lambda draw: CorpusEvent(kind, maker(draw).roles)


class EventGenerator:
    """Draws a scenario's events, and commits them to a world."""

    def __init__(self, scenario: Scenario, world: World, chance: Random) -> None:
        self._scenario = scenario
        self._world = world
        self._chance = chance
        self.state: Entities = world.state()

    def opening(self) -> list[EventAndState]:
        """Commit the events that set the scene."""
        return list(map(self._commit, self._scenario.opening(Picker(self._chance, self.state))))

    def story(self, size: int, changes: int) -> Iterator[EventAndState]:
        """Commit `changes` events, with decoys among them."""
        scenario, chance = self._scenario, self._chance
        waiting: list[EventMaker] = []
        for planned in self._planned_makers(size, changes):
            has_decoy = chance.random() < _DECOYS_PER_CHANGE
            if has_decoy and (decoy := self._drawn(chance.choice(scenario.decoys))):
                yield EventAndState(decoy, self.state)
            # A rare event that cannot happen yet waits its turn.
            waiting += [planned] if planned in scenario.rare else []
            for maker in (*waiting, planned, *scenario.common):
                if event := self._drawn(maker):
                    yield self._commit(event)
                    if maker in waiting:
                        waiting.remove(maker)
                    break

    def goals(self, count: int) -> list[EventAndState]:
        """Commit goals that are each possible without the others, and share no field."""
        makers = self._scenario.goals
        drawn: list[tuple[int, CorpusEvent]] = []
        for turn in range(_TRIES * len(makers)):
            taken = {place for _, event in drawn for place in _places(event)}
            event = self._drawn(makers[turn % len(makers)])
            if event and taken.isdisjoint(_places(event)):
                drawn.append((turn % len(makers), event))
            if len(drawn) == count:
                break
        return [self._commit(event) for _, event in sorted(drawn, key=lambda pair: pair[0])]

    def _planned_makers(self, size: int, changes: int) -> list[EventMaker]:
        rare, common, chance = self._scenario.rare, self._scenario.common, self._chance
        makers = [
            m for m, rate in rare.items() for _ in range(chance.randint(0, ceil(rate * size)))
        ]
        makers += chance.choices(
            list(common), list(common.values()), k=max(changes - len(makers), 0)
        )
        return chance.sample(makers, changes)

    def _drawn(self, maker: EventMaker) -> CorpusEvent | None:
        for _ in range(_TRIES):
            with suppress(NoCandidate):
                event = maker(Picker(self._chance, self.state))
                if not event.changes or self._submit(event, dry_run=True):
                    return event
        return None

    def _commit(self, event: CorpusEvent) -> EventAndState:
        if event.changes and not self._submit(event, dry_run=False):
            raise AssertionError(f"the compiler rejects {event}")
        self.state = self._world.state()
        return EventAndState(event, self.state)

    def _submit(self, event: CorpusEvent, *, dry_run: bool) -> bool:
        transaction = {"operation": event.kind, "state_changes": list(event.changes)}
        return self._world.apply(transaction, by="generator", dry_run=dry_run).ok


def _places(event: CorpusEvent) -> set[tuple[str, str]]:
    return {(each["object"], each["field"]) for each in event.changes}


def pairs(first: Sequence[str], second: Sequence[str], count: int) -> Iterator[tuple[str, str]]:
    """Pair up words, using none twice until the lists run out, and no pair ever."""
    for n in range(count):
        yield first[n % len(first)], second[(n + n // len(first)) % len(second)]


def people(names: dict[str, Any], count: int) -> Iterator[dict[str, Any]]:
    """Name people with no seed, so that a field is the same field in every run."""
    for given, family in pairs(list(names["given"]), names["family"], count):
        yield {"name": f"{given} {family}", "pronouns": names["given"][given]}


def of_type(type_name: str, entities: Iterable[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Give entities IDs from their names."""
    return {f"{type_name}:{slug_of(e['name'].removeprefix('the '))}": e for e in entities}
