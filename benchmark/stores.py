"""Durable commits a second on one world, in PostgreSQL beside SQLite, by one writer and by many."""

import multiprocessing
import secrets
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Barrier
from typing import Any

from canonlog.benchmark.engine.rounds import machine, ratio, turns
from canonlog.benchmark.engine.workload import Handover, Story, commit
from canonlog.engine.store import create_world, open_world, verify_world
from canonlog.engine.store.postgres.address import parse_address
from canonlog.engine.store.postgres.connection import connect

_ENTITIES = 100
_SETTINGS = ("server_version", "fsync")


def run(
    url: str,
    *,
    writers: Sequence[int] = (1, 8),
    commits: int = 250,
    rounds: int = 5,
    folder: Path = Path(),
) -> dict[str, Any]:
    """`url` names a database and no world. Each writer is a process, and makes `commits`."""
    with connect(parse_address(url)) as connection:
        server = {name: next(connection.execute(f"SHOW {name}"))[0] for name in _SETTINGS}
    results = [_compare(url, folder, count, commits, rounds) for count in writers]
    sizes = {"commits": commits, "rounds": rounds}
    return {**sizes, "machine": machine(), "postgres": server, "results": results}


def _compare(url: str, folder: Path, writers: int, commits: int, rounds: int) -> dict[str, Any]:
    rates = defaultdict(list)
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(writers, context) as pool:
        for store in turns(["sqlite", "postgres"], rounds):
            with _new_file(folder) if store == "sqlite" else _new_schema(url) as place:
                start = manager.Barrier(writers, timeout=120)
                rates[store].append(_rate(pool, place, start, writers, commits))
    return {
        "writers": writers,
        "per_second": {store: round(median(values)) for store, values in rates.items()},
        "postgres_to_sqlite": ratio(rates["postgres"], rates["sqlite"]),
    }


def _rate(pool: ProcessPoolExecutor, place: str, start: Barrier, writers: int, each: int) -> float:
    story = Story(max(_ENTITIES, 2 * writers))
    create_world(place, story.domain(), "bench")
    # Each has things of its own, so that they contend for the lock and are never rejected.
    shares: list[list[Handover]] = [[] for _ in range(writers)]
    while min(map(len, shares)) < each:
        [handover] = story.take(1)
        shares[story.things.index(handover.thing) % writers].append(handover)
    jobs = [pool.submit(_write, place, start, share[:each]) for share in shares]
    elapsed = max(job.result() for job in jobs)
    with open_world(place) as ledger:
        if not (found := verify_world(ledger)).ok or found.seq != 1 + writers * each:
            raise RuntimeError("a commit was lost or doubled")
    return writers * each / elapsed


def _write(place: str, start: Barrier, handovers: Sequence[Handover]) -> float:
    with open_world(place) as ledger:
        ledger.apply([handovers[0].as_transaction()], "bench", dry_run=True)  # A warm start.
        start.wait()
        began = time.perf_counter()
        for handover in handovers:
            commit(ledger, [handover.as_transaction()])
        return time.perf_counter() - began


@contextmanager
def _new_file(folder: Path) -> Iterator[str]:
    with TemporaryDirectory(dir=folder) as scratch:
        yield str(Path(scratch, "bench.db"))


@contextmanager
def _new_schema(url: str) -> Iterator[str]:
    place = f"{url}{'&' if '?' in url else '?'}world=bench-{secrets.token_hex(8)}"
    address = parse_address(place)
    try:
        yield place
    finally:
        with connect(address) as connection:
            connection.execute(f'DROP SCHEMA IF EXISTS "{address.schema}" CASCADE')
