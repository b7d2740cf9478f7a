"""Whether an append costs more in a long set, and an `undo` more in a large world."""

import csv
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from canonlog import World, import_new_world
from canonlog.benchmark.timing import machine, ratio, seconds, turns
from canonlog.benchmark.workload import require_accepted

_UNDOS = 10


class _Cost(NamedTuple):
    """Of one append, or one `undo`."""

    seconds: float
    bytes: float


def run(appends: int = 1000, rows: int = 55_000, rounds: int = 5) -> dict[str, Any]:
    """Set each against a tenth of its size, in the current folder, since /tmp may be memory."""
    return {
        "rounds": rounds,
        "machine": machine(),
        "append": _compared(_appends, appends, rounds),
        "undo": _compared(_undos, rows, rounds),
    }


def _compared(work: Callable[[Path, int], _Cost], large: int, rounds: int) -> dict[str, Any]:
    sizes = {"small": large // 10, "large": large}
    costs: dict[str, list[_Cost]] = {name: [] for name in sizes}
    for name in turns(list(sizes), rounds):
        with TemporaryDirectory(dir=".") as scratch:
            costs[name].append(work(Path(scratch, "world.db"), sizes[name]))
    times = {name: [cost.seconds for cost in each] for name, each in costs.items()}
    return {
        "sizes": sizes,
        "microseconds": {name: round(median(each) * 1e6) for name, each in times.items()},
        "bytes": {name: round(median(c.bytes for c in each)) for name, each in costs.items()},
        "times": ratio(times["large"], times["small"]),
    }


def _appends(path: Path, count: int) -> _Cost:
    """One character learns new facts under the shipped rules, in a commit each."""
    World.create(path, "narrative-example").close()
    before = path.stat().st_size

    def learn(world: World) -> None:
        for fact in (f"fact:f{number}" for number in range(count)):
            change = {"object": "char:mei", "field": "knows", "op": "append", "to": fact}
            require_accepted([world.apply({"creates": [fact], "state_changes": [change]})])

    with World.open(path) as world:
        spent = seconds(learn, world)
    return _Cost(spent / count, (path.stat().st_size - before) / count)


def _undos(path: Path, rows: int) -> _Cost:
    """One cell of an imported table is changed, and that is undone. The bytes are those of both."""
    with (table := path.with_name("item.csv")).open("w", newline="", encoding="utf-8") as file:
        items = ((f"i{number}", f"Item number {number}", number) for number in range(rows))
        csv.writer(file).writerows([("id", "name", "qty"), *items])
    import_new_world(path, table)
    before, spent = path.stat().st_size, 0.0
    for number in range(_UNDOS):
        with World.open(path) as world:
            change = {"object": f"item:i{number}", "field": "qty", "op": "add", "to": 1}
            require_accepted([world.apply({"state_changes": [change]})])
            spent += seconds(world.undo)
    return _Cost(spent / _UNDOS, (path.stat().st_size - before) / _UNDOS)
