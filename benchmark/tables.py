"""Time an import beside the least that any program must do, and at ten times the size.

The floor is Python's csv module and one SQLite insert of the same file, unchecked and untyped.
"""

import csv
import random
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from canonlog import World, import_new_world, infer_domain
from canonlog.benchmark.timing import in_new_process, peak_megabytes
from canonlog.engine.tables import ImportReport

_SHOPS = 500
_STATES = ("placed", "packed", "sent", "returned")
_WORDS = ("amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heath", "inlet", "jetty")
_HEADER = (
    "id", "shop_id", "state", "region", "placed", "sent", "quantity", "unit_price", "discount",
    "total", "weight", "is_gift", "is_paid", "customer", "email", "street", "city", "postcode",
    "carrier", "note",
)  # fmt: skip
_RULES: list[dict[str, Any]] = [
    {"type": "range", "field": "quantity", "min": 1},
    {"type": "range", "field": "sent", "min": {"field": "placed"}},
    {"type": "exists", "field": "shop_id"},
    {"type": "transition", "field": "state", "allowed": {"placed": ["packed"], "packed": ["sent"]}},
]


class _Measure(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_megabytes: int | None


def run(rows: int = 100_000, large_rows: int | None = 1_000_000, rounds: int = 3) -> dict[str, Any]:
    """Measure imports in interleaved rounds. The large one runs once, and needs 3 GB of disk."""
    works = {"floor": _floor, "inferred_domain": _inferred, "with_four_rules": _ruled}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _write_tables(folder, rows)
        taken = [
            {name: in_new_process(_measured, work, folder) for name, work in works.items()}
            for _ in range(rounds)
        ]
        medians = {name: _median([each[name] for each in taken]) for name in works}
        result: dict[str, Any] = {"rows": rows, "columns": len(_HEADER), "rounds": rounds}
        for name, measure in medians.items():
            result[name] = measure._asdict() | _ratios(measure, medians["floor"], "floor")
        if large_rows:
            _write_tables(folder, large_rows)
            large = in_new_process(_measured, _inferred, folder)
            ratios = _ratios(large, medians["inferred_domain"], "small")
            result["large"] = {"rows": large_rows, **large._asdict(), **ratios}
    return result


def _write_tables(folder: Path, rows: int) -> None:
    """Made-up orders, with their keys in no order, and the shops that they refer to."""
    chance = random.Random(0)
    with (folder / "shops.csv").open("w", newline="", encoding="utf-8") as file:
        shops = ((f"S{n}", f"{chance.choice(_WORDS)} {n}") for n in range(_SHOPS))
        csv.writer(file).writerows([("id", "name"), *shops])
    with (folder / "orders.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(_HEADER)
        writer.writerows(_order(key, chance) for key in chance.sample(range(10**8), rows))


def _order(key: int, chance: random.Random) -> list[object]:
    pick, between = chance.choice, chance.randint
    placed = date(2020, 1, 1) + timedelta(between(0, 2000))
    quantity, cents = between(1, 40), between(100, 99_999)
    customer = f"{pick(_WORDS)} {pick(_WORDS)} {between(1, 99_999)}"
    return [
        *(f"O{key}", f"S{between(0, _SHOPS - 1)}", pick(_STATES), pick(("NA", "EU", "APAC"))),
        *(placed, placed + timedelta(between(0, 9)), quantity, f"{cents / 100:.2f}"),
        *(f"0.{between(0, 30):02}", f"{quantity * cents / 100:.2f}", between(1, 50_000)),
        *(pick(("true", "false")), pick(("true", "false")), customer.title()),
        *(f"{customer.replace(' ', '.')}@example.com", f"{between(1, 999)} {pick(_WORDS)} Road"),
        *(f"{pick(_WORDS)}{pick(_WORDS)}", f"{between(0, 99_999):05}", pick(_WORDS)),
        pick(("", "", "leave at the door, please", "fragile")),
    ]


def _floor(folder: Path, world: Path) -> Callable[[], object]:
    def work() -> None:
        source = (folder / "orders.csv").open(newline="", encoding="utf-8")
        with source, closing(sqlite3.connect(world)) as database, database:
            rows = csv.reader(source)
            database.execute(f"CREATE TABLE orders ({', '.join(next(rows))})")
            database.executemany(f"INSERT INTO orders VALUES ({', '.join('?' * 20)})", rows)

    return work


def _inferred(folder: Path, world: Path) -> Callable[[], object]:
    return lambda: _require(import_new_world(world, *_files(folder)))


def _ruled(folder: Path, world: Path) -> Callable[[], object]:
    """Into a world that exists, and so with a durable commit through the write-ahead log."""
    constraints = [
        {"id": f"rule-{number}", "check": {"object": "order:*", **check}}
        for number, check in enumerate(_RULES)
    ]
    domain = infer_domain(*_files(folder))
    World.create(world, domain | {"constraints": constraints}).close()

    def work() -> None:
        with World.open(world) as opened:
            _require(opened.import_tables(*_files(folder)))

    return work


def _files(folder: Path) -> list[Path]:
    return [folder / "shops.csv", folder / "orders.csv"]


def _require(report: ImportReport) -> None:
    if not report.ok or report.created != report.rows:
        raise RuntimeError(f"the benchmark's import failed: {report.diagnostics}")


def _measured(prepare: Callable[[Path, Path], Callable[[], object]], folder: Path) -> _Measure:
    with TemporaryDirectory(dir=folder) as own:
        work = prepare(folder, Path(own) / "world.db")
        started, cpu_started = time.perf_counter(), time.process_time()
        work()
        seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    return _Measure(round(seconds, 3), round(cpu_seconds, 3), peak_megabytes())


def _median(measures: list[_Measure]) -> _Measure:
    seconds, cpu_seconds, peaks = zip(*measures, strict=True)
    return _Measure(median(seconds), median(cpu_seconds), max(peaks, key=lambda peak: peak or 0))


def _ratios(measure: _Measure, base: _Measure, name: str) -> dict[str, float]:
    return {
        f"times_{name}": round(measure.seconds / max(base.seconds, 0.001), 1),
        f"cpu_times_{name}": round(measure.cpu_seconds / max(base.cpu_seconds, 0.001), 1),
    }
