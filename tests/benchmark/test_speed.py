"""The speed benchmarks do the work that they say they time. No time is judged."""

import json
import sqlite3
import subprocess
from contextlib import closing, nullcontext
from pathlib import Path
from tempfile import mkdtemp

import pytest

from canonlog import World
from canonlog.benchmark import growth, scale, tables, timing, workload
from tests.support.transactions import change, codes, tx


def test_each_arm_leads_a_round_in_turn_and_is_compared_within_it():
    assert "".join(timing.turns("abc", 3)) == "abcbcacab"
    assert timing.ratio([2, 30, 8], [1, 10, 8]) == {"median": 2, "min": 1, "max": 3}


@pytest.mark.parametrize(
    ("before", "rule"),
    [
        (change("char:1", "location", "loc:away"), "same-place"),
        (change("char:1", "alive", False), "taker-lives"),
        (change("obj:0", "destroyed", True), "still-whole"),
    ],
)
@pytest.mark.parametrize("form", [workload.Handover.as_transaction, workload.Handover.as_action])
def test_a_timed_handover_is_really_held_to_each_rule(before, rule, form):
    with World.scratch(workload.HandoverStream(4).domain()) as world:
        assert not world.apply(form(workload.Handover("obj:0", "char:1", "char:1"))).ok
        handover = form(workload.Handover("obj:0", "char:0", "char:1"))
        setting, refused = world.apply_many([tx(before, creates=["loc:away"]), handover])
        assert (codes(setting), [d.constraint for d in refused.diagnostics]) == ([], [rule])
        with pytest.raises(RuntimeError, match="rejected"):
            workload.require_accepted([setting, refused])


def keep_files(monkeypatch, benchmark):
    """Its scratch folders stay, under the test's own, so that the worlds can be looked at."""
    monkeypatch.setattr(
        benchmark, "TemporaryDirectory", lambda dir=".": nullcontext(mkdtemp(dir=dir))
    )


def count_rows(file, table):
    with closing(sqlite3.connect(file)) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


@pytest.fixture
def peers():
    return pytest.importorskip("canonlog.benchmark.peers", exc_type=ImportError)


def test_each_peer_stores_every_handover_and_a_rate_is_events_over_seconds(peers, monkeypatch):
    def half_a_second(work, *arguments):
        work(*arguments)
        return 0.5

    keep_files(monkeypatch, peers)
    monkeypatch.setattr(peers, "seconds", half_a_second)
    result = json.loads(json.dumps(peers.run(rounds=2, commits=3, batch=40)))
    peers_too = ("canonlog", "eventsourcing", "bare")
    for work, events, names in (
        ("single", 3, (*peers_too, "actions")),
        ("batch", 40, (*peers_too, "actions")),
        ("replay", 86, peers_too),
        ("verify", 86, peers_too[:2]),
    ):
        assert result[work]["per_second"] == dict.fromkeys(names, 2 * events)
        assert result[work]["met"] == (work == "single")
    assert result["action"]["batch"]["times_the_raw_change"]["median"] == 1

    [folder] = Path().iterdir()
    holders = {each.thing: each.taker for each in workload.HandoverStream(100).take(86)}
    for name, cause in {"canonlog": None, "actions": "action give"}.items():
        with World.open(folder / name) as world:
            assert (world.verify().ok, world.seq) == (True, 1 + 86 + 1)
            assert {thing: world.state(thing)[thing]["holder"] for thing in holders} == holders
            assert next(world.log(2)).effect.changes[0].cause == cause
    assert count_rows(folder / "eventsourcing", "stored_events") == 50 + 86
    assert count_rows(folder / "bare", "events") == 50 + 86


def test_single_commits_are_single_a_batch_is_one_and_nothing_is_left(peers, monkeypatch):
    sizes = []
    monkeypatch.setattr(peers, "require_accepted", lambda receipts: sizes.append(len(receipts)))
    peers.run(rounds=1, commits=3, batch=120)
    assert (sizes[:8], list(Path().iterdir())) == ([1] * 6 + [120] * 2, [])


def test_the_worlds_that_scale_compares_have_their_sizes_and_every_rule(monkeypatch):
    keep_files(monkeypatch, scale)
    started = []
    monkeypatch.setattr(subprocess, "check_output", lambda command, env: started.append(command))
    sizes = {"small": scale.WorldSize(4, 10), "large": scale.WorldSize(20, 50)}
    result = scale.run(**sizes, rounds=2, calls=3)
    for work in ("commit", "read", "read_past", "why", "open"):
        assert list(result[work]["microseconds"]) == ["small", "large"]
    assert list(result["start_up"]["microseconds"]) == ["state", "imports"]

    [folder] = Path().iterdir()
    for name, size in sizes.items():
        with World.open(folder / name) as world:
            assert len(world.state()) == size.entities + 1  # And the inn.
            assert (world.seq, world.audit().ok) == (size.events + 2 * 3, True)
            assert len(world.domain()["constraints"]) == 5
            *_, last = world.log()
            assert {each.field for each in last.effect.changes} == {"holder", "tag", "gold"}
    assert len(started) == 2 * (1 + 2)  # Each is warmed up once.
    assert b"holder" in subprocess.run(started[0], capture_output=True, check=True).stdout


def test_each_timed_import_stores_every_row(monkeypatch):
    keep_files(monkeypatch, tables)
    monkeypatch.setattr(tables, "in_new_process", lambda work, *arguments: work(*arguments))
    result = tables.run(rows=50, large_rows=100, rounds=1)
    assert (result["columns"], result["large"]["rows"]) == (20, 100)

    floors, imports = [], []
    for file in Path().glob("*/*/world.db"):
        try:
            floors.append(count_rows(file, "orders"))
        except sqlite3.OperationalError:
            with World.open(file) as world:
                rules = world.domain().get("constraints", [])
                imports.append(
                    (len(world.state("order:*")), len(world.state("shop:*")), len(rules))
                )
    assert (floors, sorted(imports)) == ([50], [(50, 500, 0), (50, 500, 4), (100, 500, 0)])


def test_growth_makes_the_appends_and_the_undos_that_it_counts(monkeypatch):
    keep_files(monkeypatch, growth)
    result = growth.run(appends=20, rows=100, rounds=1)
    assert result["append"]["sizes"] == {"small": 2, "large": 20}
    counts = [(count_rows(f, "events"), count_rows(f, "branches")) for f in Path().glob("*/*.db")]
    assert sorted(counts) == [(3, 1), (12, 11), (12, 11), (21, 1)]
