"""Run a retail policy's cases against examples/retail, and compare verdicts and outcomes."""

import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import BaseModel, ValidationError

from canonlog import InputError, World
from canonlog.benchmark.timing import machine
from canonlog.compiler import bare, members
from canonlog.engine.text import read_text

DOMAIN = Path(__file__).parents[1] / "examples" / "retail" / "domain.yaml"
RECORDS = ("users.json", "products.json", "orders.json")
_MAX_CASES_BYTES = 2**28


class _Call(BaseModel):
    name: str
    args: dict[str, Any]
    ok: bool


class _Order(BaseModel):
    status: str
    item_ids: list[str]
    zip: str
    # By payment method, where it is not zero.
    net_paid: dict[str, Decimal]


class _Holdings(BaseModel):
    orders: dict[str, _Order]
    balances: dict[str, Decimal]
    zip: str


class _Case(BaseModel):
    user: str
    calls: list[_Call]
    after: _Holdings

    def names(self) -> set[str]:
        """Give all in it that may be the key of an entity."""
        given = (
            each for call in self.calls for value in call.args.values() for each in members(value)
        )
        return {self.user, *self.after.orders, *self.after.balances, *map(str, given)}


def run(folder: Path, progress: Callable[[int, int | None], None]) -> dict[str, Any]:
    """Play each case as its user, from the untouched records."""
    cases, player = _read_cases(folder / "cases.jsonl"), _Player()
    found: dict[int, list[dict[str, Any]]] = {}
    with TemporaryDirectory() as scratch:
        untouched, copy = Path(scratch, "untouched.db"), Path(scratch, "copy.db")
        with World.create(untouched, DOMAIN) as world:
            loaded = world.import_tables(*(folder / name for name in RECORDS))
        if not loaded.ok:
            raise InputError(f"the records in {folder} do not fit the domain", loaded.diagnostics)
        while len(found) < len(cases):
            # One copy serves every case that names nothing which another has touched in it.
            player.touched.clear()
            with World.open(shutil.copyfile(untouched, copy)) as world:
                for line, case in cases.items():
                    if line not in found and player.touched.isdisjoint(case.names()):
                        found[line] = list(player.play(world, case))
                        progress(len(found), len(cases))
    disagreements = [
        {"line": line, "user": case.user, "differences": found[line]}
        for line, case in cases.items()
        if found[line]
    ]
    return {
        "cases": len(cases),
        "agree": len(cases) - len(disagreements),
        "disagreements": disagreements,
        "entities": loaded.rows,
        "calls": len(player.seconds),
        "median_ms": round(1000 * median(player.seconds or [0]), 2),
        "median_cpu_ms": round(1000 * median(player.cpu_seconds or [0]), 2),
        "machine": machine(),
    }


def _read_cases(path: Path) -> dict[int, _Case]:
    cases = {}
    for number, line in enumerate(read_text(path, _MAX_CASES_BYTES).split("\n"), start=1):
        try:
            if line.strip():
                cases[number] = _Case.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "the line"
            raise InputError(
                f"{path}, line {number}, is no case: {where}: {first['msg']}"
            ) from None
    if not cases:
        raise InputError(f"{path} holds no cases")
    return cases


@dataclass
class _Player:
    """Makes calls, and keeps how long each took and the keys of what they changed."""

    seconds: list[float] = field(default_factory=list)
    cpu_seconds: list[float] = field(default_factory=list)
    touched: set[str] = field(default_factory=set)

    def play(self, world: World, case: _Case) -> Iterator[dict[str, Any]]:
        """Yield each verdict, and each part of the outcome, that is not as the case has it."""
        user = f"user:{case.user}"
        for index, call in enumerate(case.calls):
            transaction = {"actions": [{"name": call.name, "args": call.args}]}
            start, cpu_start = time.perf_counter(), time.process_time()
            receipt = world.apply(transaction, by=user, role="customer")
            self.seconds.append(time.perf_counter() - start)
            self.cpu_seconds.append(time.process_time() - cpu_start)
            if receipt.ok:
                self.touched |= {case.user, *_changed_last(world)}
            if receipt.ok != call.ok:
                said = [found.message for found in receipt.diagnostics]
                yield {
                    "at": f"calls[{index}].ok",
                    "expected": call.ok,
                    "actual": receipt.ok,
                    "said": said,
                }
        for order in case.after.orders.values():
            order.item_ids.sort()
        yield from _differences(
            "after", case.after.model_dump(), _holdings(world, user).model_dump()
        )


def _changed_last(world: World) -> Iterator[str]:
    """From the log, since a receipt tells only what the caller sees."""
    for event in world.log(world.seq):
        yield from (bare(change.object) for change in event.effect.changes)


def _holdings(world: World, user: str) -> _Holdings:
    def rows(entity_type: str, reference: str, entity_id: str) -> dict[str, dict[str, Any]]:
        return world.state(f"{entity_type}:*", where=[f"{reference}={entity_id}"]).entities

    orders = {}
    for order_id, order in rows("order", "user", user).items():
        paid: defaultdict[str, Decimal] = defaultdict(Decimal)
        for payment in rows("payment_history", "order", order_id).values():
            paid[bare(payment["payment_method"])] += Decimal(payment["net"])
        lines = rows("order_item", "order", order_id).values()
        orders[bare(order_id)] = _Order(
            status=order["status"],
            item_ids=sorted(bare(line["item"]) for line in lines),
            zip=order["address_zip"],
            net_paid={method: amount for method, amount in paid.items() if amount},
        )
    methods = rows("payment_method", "user", user).items()
    balances = {bare(i): each["balance"] for i, each in methods if each["source"] == "gift_card"}
    return _Holdings(orders=orders, balances=balances, zip=world.state(user)[user]["address_zip"])


def _differences(at: str, expected: Any, actual: Any) -> Iterator[dict[str, Any]]:
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in expected | actual:
            yield from _differences(f"{at}.{key}", expected.get(key), actual.get(key))
    elif expected != actual:
        yield {"at": at, "expected": expected, "actual": actual}
