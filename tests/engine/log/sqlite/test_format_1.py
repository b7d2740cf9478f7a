"""format-1.sqlite stands for the worlds that people have. Never write it again: keep reading it."""

import shutil
from pathlib import Path

import pytest

from canonlog import World
from tests.support.bank import payment
from tests.support.transactions import change, codes, tx

HEAD = "0655a29e300d2880b1a2a0d62e8751d7278c1a267d700ddc1ab278bd03cbb98b"


@pytest.fixture
def old():
    shutil.copy(Path(__file__).with_name("format-1.sqlite"), "old.db")
    with World.open("old.db") as world:
        yield world


def test_it_opens_whole(old):
    assert old.verify().to_json() == {"ok": True, "seq": 4, "head": HEAD, "diagnostics": []}
    assert [event.kind for event in old.log()] == ["init", "transaction", "transaction", "evolve"]
    assert old.state("key")["obj:key"] == {"holder": "purse:b", "price": "1.10"}
    assert old.state("obj:key", at=2)["obj:key"] == {"holder": "purse:a"}
    handover = old.why("obj:key", "holder")[-1]
    assert (handover.by, handover.quote, handover.span) == ("ana", "went to 林", (8, 17))
    assert [note["after_seq"] for note in old.rejections()] == [3]
    with World.open("old.db", branch="draft") as draft:
        assert list(draft.state("obj:*")) == ["obj:a"]


def test_its_ids_and_rules_still_bind(old):
    assert old.apply(payment("a", id="first")).seq == 2
    assert codes(old.apply(tx(change("purse:a", "name", "林")))) == ["constraint"]
    assert codes(old.apply(tx(change("林", "gold", 5)))) == ["constraint"]
    assert old.apply(payment("b")).seq == 5
    assert old.verify(head=HEAD).ok


def test_it_moves_to_any_store(old, place):
    old.dump("old.jsonl")
    with World.restore(place, "old.jsonl") as moved:
        assert moved.verify() == old.verify()
