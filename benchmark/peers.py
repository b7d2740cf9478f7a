"""Time commits and replay, beside `eventsourcing` and beside SQLite alone.

All three use SQLite in WAL mode, with a sync at each commit.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing
from importlib.metadata import version
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, Protocol
from uuid import UUID

import orjson
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

from canonlog.benchmark.timing import machine, ratio, seconds, turns
from canonlog.benchmark.workload import Handover, HandoverStream, commit
from canonlog.engine.store import create_world, open_world, replay_log

_ENTITIES = 100
# Our rate, as a multiple of eventsourcing's.
_TARGETS = {"single": 1.2, "batch": 1.0, "replay": 10.0}


class _Contender(Protocol):
    name: str

    def commit(self, handovers: Sequence[Handover]) -> None: ...

    def replay(self) -> dict[str, str]:
        """Who holds each thing, from the stored events alone."""


class _Canonlog:
    name = "canonlog"

    def __init__(self, path: Path, stream: HandoverStream, stack: ExitStack) -> None:
        create_world(path, stream.domain(), "bench")
        self._ledger = stack.enter_context(open_world(path))

    def commit(self, handovers: Sequence[Handover]) -> None:
        commit(self._ledger, map(Handover.as_transaction, handovers))

    def replay(self) -> dict[str, str]:
        with self._ledger.store.reading():
            entities = replay_log(self._ledger.store.log, self._ledger.branch)
        return {i: e["holder"] for i, e in entities.items() if e and "holder" in e}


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
        arms: list[_Contender] = [
            kind(Path(scratch, kind.name), HandoverStream(_ENTITIES), stack)
            for kind in (_Canonlog, _Eventsourcing, _BareSqlite)
        ]
        rates = _measure(arms, rounds, commits, batch)
    sizes = {"rounds": rounds, "commits": commits, "batch_size": batch, "entities": _ENTITIES}
    versions = {**machine(), "eventsourcing": version("eventsourcing")}
    return sizes | {"machine": versions} | {work: _summary(work, rates[work]) for work in _TARGETS}


def _measure(
    arms: Sequence[_Contender], rounds: int, commits: int, batch: int
) -> dict[str, dict[str, list[float]]]:
    rates: dict[str, dict[str, list[float]]] = {work: defaultdict(list) for work in _TARGETS}
    streams = {arm.name: HandoverStream(_ENTITIES) for arm in arms}
    for arm in turns(arms, rounds):
        handovers = streams[arm.name].take(commits)
        rates["single"][arm.name].append(commits / seconds(_commit_each, arm, handovers))
    for arm in turns(arms, rounds):
        rates["batch"][arm.name].append(batch / seconds(arm.commit, streams[arm.name].take(batch)))
    for arm in turns(arms, rounds):
        rates["replay"][arm.name].append(rounds * (commits + batch) / seconds(arm.replay))
    if any(arm.replay() != arms[0].replay() for arm in arms[1:]):
        raise RuntimeError("the arms did not end in the same state")
    return rates


def _commit_each(arm: _Contender, handovers: Sequence[Handover]) -> None:
    for handover in handovers:
        arm.commit([handover])


def _summary(work: str, rates: dict[str, list[float]]) -> dict[str, Any]:
    ours = ratio(rates[_Canonlog.name], rates[_Eventsourcing.name])
    return {
        "per_second": {name: round(median(values)) for name, values in rates.items()},
        "times_eventsourcing": ours,
        "target": _TARGETS[work],
        "met": ours["median"] >= _TARGETS[work],
    }
