"""Three ways to keep the same story in SQLite, all in WAL mode with a sync at each commit."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Protocol
from uuid import UUID

import orjson
from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event

from canonlog.benchmark.engine.workload import Handover, Story, commit
from canonlog.engine.store import Ledger, create_world, open_store, replay_log


class Arm(Protocol):
    name: str

    def commit(self, handovers: Sequence[Handover]) -> None: ...

    def replay(self) -> dict[str, str]:
        """Who holds each thing, from the stored events alone."""

    def close(self) -> None: ...


class Canonlog:
    name = "canonlog"

    def __init__(self, path: Path, story: Story) -> None:
        create_world(path, story.domain(), "bench")
        self._store = open_store(path)
        self._ledger = Ledger(self._store)

    def commit(self, handovers: Sequence[Handover]) -> None:
        commit(self._ledger, map(Handover.as_transaction, handovers))

    def replay(self) -> dict[str, str]:
        with self._store.reading():
            entities = replay_log(self._store.log, self._ledger.branch)
        return {i: e["holder"] for i, e in entities.items() if e and "holder" in e}

    def close(self) -> None:
        self._store.close()


class Thing(Aggregate):
    def __init__(self, holder: str) -> None:
        self.holder = holder

    @event("HandedOver")
    def hand_over(self, giver: str, taker: str) -> None:
        self.holder = taker


class Eventsourcing:
    """Tuned for one writer. It checks the giver, but has none of the three rules, and no hashes."""

    name = "eventsourcing"

    def __init__(self, path: Path, story: Story) -> None:
        self._stored = {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": str(path)}
        cached = {
            "AGGREGATE_CACHE_MAXSIZE": "0",  # No limit.
            "AGGREGATE_CACHE_FASTFORWARD": "n",
            "DEEPCOPY_FROM_AGGREGATE_CACHE": "n",
        }
        self._application = Application[UUID](self._stored | cached)
        cast = story.cast()
        things = {name: Thing(cast[name]["holder"]) for name in story.things}
        self._application.save(*things.values())
        self._ids = {name: thing.id for name, thing in things.items()}
        self._uncached = Application[UUID](self._stored)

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

    def close(self) -> None:
        self._application.close()
        self._uncached.close()


class Bare:
    """The floor: sqlite3 and orjson, one row an event, and no check at all."""

    name = "bare"

    def __init__(self, path: Path, story: Story) -> None:
        self._connection = sqlite3.connect(path)
        self._connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE events (body)"
        )
        cast = story.cast()
        self.commit([Handover(thing, "", cast[thing]["holder"]) for thing in story.things])

    def commit(self, handovers: Sequence[Handover]) -> None:
        with self._connection:
            rows = ((orjson.dumps(handover._asdict()),) for handover in handovers)
            self._connection.executemany("INSERT INTO events VALUES (?)", rows)

    def replay(self) -> dict[str, str]:
        with closing(self._connection.execute("SELECT body FROM events ORDER BY rowid")) as rows:
            events = (orjson.loads(body) for (body,) in rows)
            return {event["thing"]: event["taker"] for event in events}

    def close(self) -> None:
        self._connection.close()
