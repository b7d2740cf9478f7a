"""Time commits and reads in a large world, against a small one."""

import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from copy import deepcopy
from itertools import count, islice
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from canonlog.benchmark.timing import machine, ratio, seconds, turns
from canonlog.benchmark.workload import CONSTRAINTS, TYPES, HandoverStream, require_accepted
from canonlog.engine.store import create_world, field_history, open_world, take_snapshot

_GROWTH_TARGET, _START_UP_TARGET = 1.5, 2.0
_BATCH = 5000


class WorldSize(NamedTuple):
    """How large a timed world is."""

    entities: int
    events: int


def run(
    *,
    small: WorldSize = WorldSize(100, 1_000),  # noqa: B008 - a tuple
    large: WorldSize = WorldSize(100_000, 1_000_000),  # noqa: B008
    rounds: int = 21,
    calls: int = 50,
) -> dict[str, Any]:
    """Measure microseconds a call. It works in the current folder, since /tmp may be memory."""
    costs: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with TemporaryDirectory(dir=".") as scratch, ExitStack() as stack:
        lesser = _TimedWorld(Path(scratch, "small"), small, stack)
        greater = _TimedWorld(Path(scratch, "large"), large, stack)
        # Commits come last, since they would lengthen the small world's histories.
        for work in ("read", "read_past", "why", "open", "commit"):
            for subject in turns([lesser, greater], rounds):
                spent = seconds(_repeat, getattr(subject, work), calls)
                costs[work][subject.path.name].append(spent / calls)
        start_up = _start_up(greater.path, rounds)
    sizes = {"small": small._asdict(), "large": large._asdict(), "rounds": rounds, "calls": calls}
    growth = {
        work: _summary(cost, "large", "small", _GROWTH_TARGET) for work, cost in costs.items()
    }
    return {**sizes, "machine": machine(), **growth, "start_up": start_up}


def _domain() -> dict[str, Any]:
    """Beside the rules that walk references, a `unique` and a `total`."""
    types: dict[str, Any] = deepcopy(TYPES)
    types["obj"]["fields"]["tag"] = {"type": "int", "nullable": True}
    types["char"]["fields"]["gold"] = {"type": "int", "default": 0}
    checks = {
        "own-tag": {"type": "unique", "object": "obj:*", "field": "tag"},
        "conserved": {"type": "equals", "field": {"total": "gold", "over": "char:*"}, "value": 0},
    }
    more = [{"id": name, "rule": name, "check": check} for name, check in checks.items()]
    return {"types": types, "constraints": [*CONSTRAINTS, *more]}


class _TimedWorld:
    def __init__(self, path: Path, size: WorldSize, stack: ExitStack) -> None:
        self.path, self._size = path, size
        self._stream, self._random, self._tags = HandoverStream(size.entities), Random(0), count()
        create_world(path, _domain(), "bench")
        self._ledger = stack.enter_context(open_world(path))
        cast = ({"id": entity_id, **fields} for entity_id, fields in self._stream.cast().items())
        while newcomers := list(islice(cast, _BATCH)):
            require_accepted(self._ledger.apply([{"creates": newcomers}], "bench"))
        self._first_sale = self._ledger.head().seq + 1
        while (left := size.events - self._ledger.head().seq) > 0:
            require_accepted(self._ledger.apply(self._sales(min(left, _BATCH)), "bench"))

    def commit(self) -> None:
        require_accepted(self._ledger.apply(self._sales(1), "bench"))

    def read(self) -> None:
        take_snapshot(self._ledger, self._thing())

    def read_past(self) -> None:
        seq = self._random.randrange(self._first_sale, self._size.events)
        take_snapshot(self._ledger, self._thing(), seq)

    def why(self) -> None:
        field_history(self._ledger, self._thing(), "holder")

    def open(self) -> None:
        with open_world(self.path) as ledger:
            ledger.head()

    def _thing(self) -> str:
        return self._random.choice(self._stream.things)

    def _sales(self, number: int) -> Iterator[dict[str, Any]]:
        """Each touches every rule."""
        for handover in self._stream.take(number):
            sale = handover.as_transaction()
            sale["state_changes"] += [
                {"object": handover.thing, "field": "tag", "to": next(self._tags)},
                {"object": handover.giver, "field": "gold", "op": "add", "to": 1},
                {"object": handover.taker, "field": "gold", "op": "add", "to": -1},
            ]
            yield sale


def _repeat(work: Callable[[], None], calls: int) -> None:
    for _ in range(calls):
        work()


def _start_up(world: Path, rounds: int) -> dict[str, Any]:
    commands = {
        "state": ["-m", "canonlog", "state", str(world), "obj:0"],
        "imports": ["-c", "import sqlite_utils; from pydantic import BaseModel"],
    }
    # Both sides start from bytecode, as they would when installed.
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(world.resolve().parent)}

    def start(name: str) -> None:
        subprocess.check_output([sys.executable, *commands[name]], env=os.environ | cached)

    for name in commands:
        start(name)
    costs = defaultdict(list)
    for name in turns(list(commands), rounds):
        costs[name].append(seconds(start, name))
    return _summary(costs, "state", "imports", _START_UP_TARGET)


def _summary(costs: dict[str, list[float]], of: str, to: str, target: float) -> dict[str, Any]:
    times = ratio(costs[of], costs[to])
    return {
        "microseconds": {name: round(median(values) * 1e6) for name, values in costs.items()},
        "times": times,
        "target": target,
        "met": times["median"] <= target,
    }
