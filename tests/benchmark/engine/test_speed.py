"""The benchmarks run, and give a figure for each thing that they name. No figure is judged."""

import json
from pathlib import Path

import pytest

from canonlog.benchmark.engine import rounds, scale, workload
from canonlog.engine.store import scratch_world
from tests.support.transactions import change, codes, tx


def test_each_arm_leads_a_round_in_turn_and_is_compared_within_it():
    assert "".join(rounds.turns("abc", 3)) == "abcbcacab"
    assert rounds.ratio([2, 30, 8], [1, 10, 8]) == {"median": 2, "min": 1, "max": 3}


@pytest.mark.parametrize(
    ("before", "rule"),
    [
        (change("char:1", "location", "loc:away"), "same-place"),
        (change("char:1", "alive", False), "taker-lives"),
        (change("obj:0", "destroyed", True), "still-whole"),
    ],
)
def test_a_timed_handover_is_really_held_to_each_rule(before, rule):
    handover = workload.Handover("obj:0", "char:0", "char:1").as_transaction()
    with scratch_world(workload.Story(4).domain()) as ledger:
        setting, refused = ledger.apply([tx(before, creates=["loc:away"]), handover], "user")
        assert (codes(setting), [d.constraint for d in refused.diagnostics]) == ([], [rule])
        with pytest.raises(RuntimeError, match="rejected"):
            workload.commit(ledger, [handover])


def test_peers():
    peers = pytest.importorskip("canonlog.benchmark.engine.peers", exc_type=ImportError)
    result = json.loads(json.dumps(peers.run(rounds=1, commits=3, batch=120)))
    for work in ("single", "batch", "replay"):
        assert list(result[work]["per_second"]) == ["canonlog", "eventsourcing", "bare"]
    assert list(Path().iterdir()) == []


def test_scale():
    result = scale.run(small=scale.Size(4, 10), large=scale.Size(20, 50), rounds=1, calls=2)
    for work in ("commit", "read", "read_past", "why", "open"):
        assert list(result[work]["microseconds"]) == ["small", "large"]
    assert list(result["start_up"]["microseconds"]) == ["state", "imports"]
