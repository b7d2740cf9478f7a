"""Holes planted in the retail example are found, on its own records and on tau-bench's."""

import time
from functools import cache
from pathlib import Path

import pytest

from canonlog import World
from canonlog.engine.fuzz import search
from tests.support.given import yaml

EXAMPLE = Path(__file__).parents[3] / "examples" / "retail"
PLANTED = yaml(Path(__file__).with_name("retail_holes.yaml").read_text())
CLAIMS, HOLES = PLANTED["claims"], PLANTED["holes"]
# The claims that only a planted hole breaks.
UPHELD = dict.fromkeys(CLAIMS[h["claim"]] for h in HOLES.values() if h.keys() & {"in", "may"})
SMALL = ["overdraw a gift card", "refund to any method", "swap twice", "change the payment twice"]
SEEDS = range(5)


@cache
def example():
    return (EXAMPLE / "domain.yaml").read_text()


def shop(records, hole=None, **changes):
    domain = yaml(example()) | changes
    if hole and "may" in hole:
        domain["roles"]["customer"]["may"].append(hole["may"])
    elif hole and "in" in hole:
        action = domain["actions"][hole["in"]]
        assert action["do"].count(hole["was"]) == 1
        action["do"] = action["do"].replace(hole["was"], hole["now"])
    world = World.scratch(domain)
    names = ("users.json", "products.json", "orders.json")
    assert world.import_tables(*(records / name for name in names)).ok
    return world


def found(world, hole, **options):
    """Search as a user would, for the domain's own claims and one more."""
    claim = CLAIMS[hole["claim"]]
    report = world.fuzz(claim, role="customer", **options)
    return next((each for each in report.holes if each.claim == claim), None)


def replay(world, way):
    for transaction, by in zip(way.transactions, way.by, strict=True):
        assert world.apply(transaction, by=by, role="customer").ok


@pytest.mark.parametrize("name", SMALL)
def test_a_hole_is_found_in_the_examples_own_records(name, monkeypatch):
    monkeypatch.setattr(search, "_TRIES_FOR_SHORTER", 0)
    hole = HOLES[name]
    with shop(EXAMPLE, hole, never=[]) as world:
        way = found(world, hole, seconds=1e9)
        assert len(way.transactions) == hole["steps"]
        replay(world, way)


def test_raw_changes_find_a_hole_that_needs_a_new_record_of_the_callers(monkeypatch):
    monkeypatch.setattr(search, "_TRIES_FOR_SHORTER", 0)
    hole = HOLES["cash out by raw changes"]
    with shop(EXAMPLE, hole, never=[]) as world:
        way = found(world, hole, seconds=1e9)
        replay(world, way)
    assert way.transactions[-1]["creates"][0]["id"].startswith("payment_history:")


def test_the_example_has_no_hole_and_every_action_succeeds():
    with shop(EXAMPLE) as world:
        report = world.fuzz(*UPHELD, role="customer", tries=500, seconds=1e9)
    assert (report.holes, report.diagnostics) == ((), ())


@pytest.mark.slow
@pytest.mark.parametrize("name", HOLES)
def test_every_seed_finds_a_hole_in_the_real_records(name, public_data, monkeypatch):
    hole, ways, seconds = HOLES[name], [], []
    record = search._Search._record

    def record_and_stop(self, claim, trail):
        """The search would go on with the domain's own claims, which is not what is timed."""
        record(self, claim, trail)
        if claim in self._asked and len(self.found[claim]) <= hole["steps"]:
            self.limit = self.tries

    monkeypatch.setattr(search._Search, "_record", record_and_stop)
    with shop(public_data / "retail", hole) as world:
        for seed in SEEDS:
            start = time.process_time()
            ways.append(found(world, hole, seed=seed, seconds=1e9))
            seconds.append(f"{time.process_time() - start:.1f}")
        steps = [way and len(way.transactions) for way in ways]
        print(f"\n{name}: {steps} steps, in {', '.join(seconds)} s of CPU")
        assert min(steps) == hole["steps"]
        assert max(steps) <= hole.get("found_within", hole["steps"])
        replay(world, ways[0])


@pytest.mark.slow
def test_the_real_records_have_no_hole(public_data):
    with shop(public_data / "retail") as world:
        for seed in SEEDS:
            start = time.process_time()
            report = world.fuzz(*UPHELD, role="customer", seed=seed, seconds=1e9)
            print(f"\nno hole: {report.tries} tries, in {time.process_time() - start:.1f} s of CPU")
            assert (report.holes, report.diagnostics) == ((), ())
