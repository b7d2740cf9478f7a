"""Time durable commits in PostgreSQL beside SQLite, by one writer and by many."""

import multiprocessing
import secrets
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Barrier
from typing import Any

import psycopg

from canonlog import InputError, World
from canonlog.benchmark.timing import machine, ratio, turns
from canonlog.benchmark.workload import Handover, HandoverStream, require_accepted
from canonlog.engine.store import is_url

_ENTITIES = 100
# How many writers, and on how many worlds.
_CROWDS = ((1, 1), (8, 1), (8, 8))
_SETTINGS = ("server_version", "fsync")


def run(
    url: str, *, crowds: Sequence[tuple[int, int]] = _CROWDS, commits: int = 250, rounds: int = 5
) -> dict[str, Any]:
    """Measure commits a second. `url` names a database, and each writer is a process."""
    if not is_url(url):
        raise InputError("name a PostgreSQL database, as a postgresql:// URL")
    results = [_compare(url, writers, worlds, commits, rounds) for writers, worlds in crowds]
    with psycopg.connect(url) as connection:
        server = {name: next(connection.execute(f"SHOW {name}"))[0] for name in _SETTINGS}
    sizes = {"commits": commits, "rounds": rounds}
    return {**sizes, "machine": machine(), "postgres": server, "results": results}


def _compare(url: str, writers: int, worlds: int, commits: int, rounds: int) -> dict[str, Any]:
    rates = defaultdict(list)
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(writers, context) as pool:
        for store in turns(["sqlite", "postgres"], rounds):
            stream = HandoverStream(max(_ENTITIES, 2 * writers))
            new = _new_file if store == "sqlite" else partial(_new_schema, url)
            with ExitStack() as stack:
                places = [stack.enter_context(new(stream)) for _ in range(worlds)]
                start = manager.Barrier(writers, timeout=120)
                shares = zip(cycle(places), _shares(stream, writers, commits))
                jobs = [pool.submit(_write, place, start, share) for place, share in shares]
                rates[store].append(writers * commits / max(job.result() for job in jobs))
                if sum(map(_verified_commits, places)) != writers * commits:
                    raise RuntimeError("a commit was lost or doubled")
    return {
        "writers": writers,
        "worlds": worlds,
        "per_second": {store: round(median(values)) for store, values in rates.items()},
        "postgres_to_sqlite": ratio(rates["postgres"], rates["sqlite"]),
    }


def _shares(stream: HandoverStream, writers: int, each: int) -> list[list[Handover]]:
    """Each writer has things of its own, so that they contend for the lock and none is rejected."""
    shares: list[list[Handover]] = [[] for _ in range(writers)]
    while min(map(len, shares)) < each:
        [handover] = stream.take(1)
        shares[stream.things.index(handover.thing) % writers].append(handover)
    return [share[:each] for share in shares]


def _write(place: str, start: Barrier, handovers: Sequence[Handover]) -> float:
    with World.open(place) as world:
        world.apply(handovers[0].as_transaction(), dry_run=True)  # A warm start.
        start.wait()
        began = time.perf_counter()
        require_accepted(world.apply(handover.as_transaction()) for handover in handovers)
        return time.perf_counter() - began


def _verified_commits(place: str) -> int:
    with World.open(place) as world:
        if not world.verify().ok:
            raise RuntimeError("the world does not verify")
        return world.seq - 1


@contextmanager
def _new_file(stream: HandoverStream) -> Iterator[str]:
    with TemporaryDirectory(dir=".") as scratch:
        place = str(Path(scratch, "bench.db"))
        World.create(place, stream.domain()).close()
        yield place


@contextmanager
def _new_schema(url: str, stream: HandoverStream) -> Iterator[str]:
    """canonlog connects before psycopg does, since its errors never show the URL's password."""
    name = f"bench-{secrets.token_hex(8)}"
    place = f"{url}{'&' if '?' in url else '?'}world={name}"
    World.create(place, stream.domain()).close()
    try:
        yield place
    finally:
        with psycopg.connect(url) as connection:
            connection.execute(f'DROP SCHEMA "canonlog_{name}" CASCADE')
