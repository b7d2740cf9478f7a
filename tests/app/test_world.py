"""What `World` offers beside plain reads and writes, and that the front ends use nothing else."""

import json
import re
from pathlib import Path

import pytest

from canonlog import Book, InputError, World, draft_domain, import_new_world, new_book
from canonlog.view import render
from tests.support.books import key_plan
from tests.support.given import call
from tests.support.pages import ROOT
from tests.support.transactions import KEY, LIN, MEI, SHEN, handover


@pytest.mark.parametrize("owner", [World, Book])
def test_every_operation_says_what_it_does(owner):
    public = (name for name in dir(owner) if not name.startswith("_") and name != "created")
    assert [name for name in public if not getattr(owner, name).__doc__] == []


def test_no_front_end_reaches_round_the_world():
    world = ROOT / "app" / "world"
    sources = [file for file in ROOT.glob("app/**/*.py") if world not in file.parents]
    bypass = re.compile(r"\b(_ledger|Ledger|open_world|connect)\b")
    assert len(sources) > 10
    assert [file.name for file in sources if bypass.search(file.read_text("utf-8"))] == []


def test_a_limit_and_totals(world):
    few = world.state("char:*", limit=1)
    assert (len(few), few.left_out) == (1, len(world.state("char:*")) - 1)
    assert world.totals("clock:*", sums=["day"]) == (1, 1, {"day": 1})


def test_typed_arguments_and_corrections(world):
    assert world.act("give", "giver=Lin", "thing=the black key", receiver="Mei").ok
    assert world.correct("Mei.name", "May").ok
    assert [change.new for change in world.why(f"{KEY}.holder")] == [LIN, MEI]
    assert world.resolve("May") == MEI


def test_a_file_that_went_in_in_part_is_resumed(world):
    day = {"actions": [call("time_passes")]}
    Path("t.json").write_text(json.dumps([day, handover(MEI, SHEN), day]))
    receipts, untried = world.apply_file("t.json")
    assert ([receipt.ok for receipt in receipts], untried) == ([True, False], 1)

    Path("t.json").write_text(json.dumps([day, handover(LIN, SHEN), day]))
    with pytest.raises(InputError, match="did not finish"):
        world.apply_file("t.json")
    assert [receipt.seq for receipt in world.apply_file("t.json", resume=True).receipts] == [
        2,
        3,
        4,
    ]


def test_closing_another_branch_leaves_the_world_open(world):
    with world.fork("draft") as draft:
        draft.apply(handover(LIN, MEI))
    assert (world.seq, world.on_branch("draft").seq, world.on_branch().branch) == (1, 2, "main")


@pytest.mark.parametrize(("how", "holder"), [("dropping", LIN), ("keeping", MEI)])
def test_a_revision_is_repaired_whole_and_the_world_follows(world, how, holder):
    world.apply_many([handover(LIN, SHEN), handover(SHEN, MEI)])
    assert not world.revise(2).ok
    assert world.revisions() == [{"name": "revision-1", "of": "main", "seq": 2}]
    assert [found.seq for found in world.check_revision().broken] == [3]
    assert getattr(world, f"repair_by_{how}")().ok
    assert (world.branch, world.state()[KEY]["holder"]) == ("revision-1", holder)


def test_tables_make_a_world():
    Path("plant.csv").write_text("id,price\nfern,2.50\n")
    assert "price" in draft_domain("plant.csv").text
    assert import_new_world("shop.db", "plant.csv").ok
    assert World.exists("shop.db")


def test_a_book_is_priced_and_shown_without_a_model():
    assert new_book("b.db", "A key.", 240, domain="narrative-example").words == 240
    with World.open("b.db") as world:
        world.book.load(key_plan())
        assert world.book.estimate().total.calls > 0
        assert world.book.show("1.1", prompt=True).prompt
        assert world.book.tree().title.encode() in render(world)


def test_a_prose_check_that_does_not_exist_is_refused(world, endpoint):
    with pytest.raises(InputError, match="block, flag, off"):
        world.do("Wait.", prose_check="maybe", **endpoint.settings)
