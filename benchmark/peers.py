"""Time commits, replay and `verify` through `World`, beside `eventsourcing` and SQLite alone.

All use SQLite in WAL mode, with a sync at each commit.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from importlib.metadata import version
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, Protocol, TypeAlias
from uuid import UUID

import orjson
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

from canonlog import World
from canonlog.benchmark.timing import machine, ratio, seconds, turns
from canonlog.benchmark.workload import Handover, HandoverStream, require_accepted

_ENTITIES = 100
# Our rate, as a multiple of eventsourcing's.
_TARGETS = {"single": 1.0, "batch": 1.2, "replay": 10.0, "verify": 3.0}
# An action's time, as a multiple of the raw change's.
_ACTION_TARGET = 1.25

_Rates: TypeAlias = dict[str, list[float]]


class _Contender(Protocol):
    name: str

    def commit(self, handovers: Sequence[Handover]) -> None: ...

    def replay(self) -> dict[str, str]:
        """Who holds each thing, from the stored events alone."""


class _Canonlog:
    name = "canonlog"

    def __init__(self, path: Path, stream: HandoverStream, stack: ExitStack) -> None:
        self.world = stack.enter_context(World.create(path, stream.domain()))

    def commit(self, handovers: Sequence[Handover]) -> None:
        require_accepted(self.world.apply_many(map(Handover.as_transaction, handovers)))

    def replay(self) -> dict[str, str]:
        """Only the past is replayed, so an empty event must have been put after the handovers."""
        things = self.world.state("obj:*", at=self.world.seq - 1)
        return {name: thing["holder"] for name, thing in things.items()}

    def verify(self) -> None:
        if not self.world.verify().ok:
            raise RuntimeError("the world does not verify")


class _CanonlogActions(_Canonlog):
    name = "actions"

    def commit(self, handovers: Sequence[Handover]) -> None:
        require_accepted(self.world.apply_many(map(Handover.as_action, handovers)))


class Thing(Aggregate):
    """The `eventsourcing` aggregate of a thing that changes hands."""

    def __init__(self, holder: str) -> None:
        self.holder = holder

    @event("HandedOver")
    def hand_over(self, giver: str, taker: str) -> None:
        """Record a handover."""
        self.holder = taker


class _Eventsourcing:
    """Tuned for one writer. It checks the giver, but has none of the three rules, and no hashes."""

    name = "eventsourcing"

    def __init__(self, path: Path, stream: HandoverStream, stack: ExitStack) -> None:
        stored = {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(path)}
        cached = {
            "AGGREGATE_CACHE_MAXSIZE": "0",  # No limit.
            "AGGREGATE_CACHE_FASTFORWARD": "n",
            "DEEPCOPY_FROM_AGGREGATE_CACHE": "n",
        }
        self._application = stack.enter_context(closing(Application[UUID](stored | cached)))
        cast = stream.cast()
        things = {name: Thing(cast[name]["holder"]) for name in stream.things}
        self._application.save(*things.values())
        self._ids = {name: thing.id for name, thing in things.items()}
        self._uncached = stack.enter_context(closing(Application[UUID](stored)))

    def commit(self, handovers: Sequence[Handover]) -> None:
        changed = {}
        for name, giver, taker in handovers:
            thing: Thing = self._application.repository.get(self._ids[name])
            if thing.holder != giver:
                raise RuntimeError(f"{giver} does not hold {name}")
            thing.hand_over(giver, taker)
            changed[name] = thing
        self._application.save(*changed.values())

    def replay(self) -> dict[str, str]:
        things: dict[str, Thing] = {
            name: self._uncached.repository.get(key) for name, key in self._ids.items()
        }
        return {name: thing.holder for name, thing in things.items()}


class _BareSqlite:
    """The floor: sqlite3 and orjson, one row an event, and no check at all."""

    name = "bare"

    def __init__(self, path: Path, stream: HandoverStream, stack: ExitStack) -> None:
        self._connection = stack.enter_context(closing(sqlite3.connect(path)))
        self._connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE events (body)"
        )
        cast = stream.cast()
        self.commit([Handover(thing, "", cast[thing]["holder"]) for thing in stream.things])

    def commit(self, handovers: Sequence[Handover]) -> None:
        with self._connection:
            rows = ((orjson.dumps(handover._asdict()),) for handover in handovers)
            self._connection.executemany("INSERT INTO events VALUES (?)", rows)

    def replay(self) -> dict[str, str]:
        with closing(self._connection.execute("SELECT body FROM events ORDER BY rowid")) as rows:
            events = (orjson.loads(body) for (body,) in rows)
            return {event["thing"]: event["taker"] for event in events}


def run(*, rounds: int = 21, commits: int = 200, batch: int = 500) -> dict[str, Any]:
    """Measure events a second. It works in the current folder, since /tmp may be memory."""
    with TemporaryDirectory(dir=".") as scratch, ExitStack() as stack:
        rates = _measure(Path(scratch), stack, rounds, commits, batch)
    sizes = {"rounds": rounds, "commits": commits, "batch_size": batch, "entities": _ENTITIES}
    versions = {**machine(), "eventsourcing": version("eventsourcing")}
    works = {work: _summary(work, rates[work]) for work in _TARGETS}
    action = {work: _action_summary(rates[work]) for work in ("single", "batch")}
    return sizes | {"machine": versions} | works | {"action": action}


def _measure(
    folder: Path, stack: ExitStack, rounds: int, commits: int, batch: int
) -> dict[str, _Rates]:
    ours, actions = (
        kind(folder / kind.name, HandoverStream(_ENTITIES), stack)
        for kind in (_Canonlog, _CanonlogActions)
    )
    theirs = _Eventsourcing(folder / _Eventsourcing.name, HandoverStream(_ENTITIES), stack)
    bare = _BareSqlite(folder / _BareSqlite.name, HandoverStream(_ENTITIES), stack)
    arms: list[_Contender] = [ours, actions, theirs, bare]
    streams = {arm.name: HandoverStream(_ENTITIES) for arm in arms}
    rates: dict[str, _Rates] = {work: defaultdict(list) for work in _TARGETS}
    for arm in turns(arms, rounds):
        handovers = streams[arm.name].take(commits)
        rates["single"][arm.name].append(commits / seconds(_commit_each, arm, handovers))
    for arm in turns(arms, rounds):
        rates["batch"][arm.name].append(batch / seconds(arm.commit, streams[arm.name].take(batch)))

    require_accepted([ours.world.apply({}), actions.world.apply({})])
    if any(arm.replay() != ours.replay() for arm in arms[1:]):
        raise RuntimeError("the arms did not end in the same state")
    reads: list[tuple[str, str, Callable[[], object]]] = [
        ("verify", ours.name, ours.verify),
        *(("replay", arm.name, arm.replay) for arm in arms if arm is not actions),
    ]
    for work, name, read in turns(reads, rounds):
        rates[work][name].append(rounds * (commits + batch) / seconds(read))
    rates["verify"][theirs.name] = rates["replay"][theirs.name]
    return rates


def _commit_each(arm: _Contender, handovers: Sequence[Handover]) -> None:
    for handover in handovers:
        arm.commit([handover])


def _summary(work: str, rates: _Rates) -> dict[str, Any]:
    ours = ratio(rates[_Canonlog.name], rates[_Eventsourcing.name])
    return {
        "per_second": {name: round(median(values)) for name, values in rates.items()},
        "times_eventsourcing": ours,
        "target": _TARGETS[work],
        "met": ours["median"] >= _TARGETS[work],
    }


def _action_summary(rates: _Rates) -> dict[str, Any]:
    cost = ratio(rates[_Canonlog.name], rates[_CanonlogActions.name])
    met = cost["median"] <= _ACTION_TARGET
    return {"times_the_raw_change": cost, "target": _ACTION_TARGET, "met": met}
