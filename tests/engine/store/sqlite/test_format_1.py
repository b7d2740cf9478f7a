"""format-1.sqlite and before_actions/ stand for the worlds that people have.

Never write them again: keep reading them.
"""

import json
import lzma
import shlex
import shutil
from pathlib import Path

import pytest

from canonlog import World
from tests.support.bank import payment
from tests.support.transactions import KEY, LIN, MEI, change, codes, tx

HEAD = "0655a29e300d2880b1a2a0d62e8751d7278c1a267d700ddc1ab278bd03cbb98b"
BEFORE_ACTIONS = Path(__file__).with_name("before_actions")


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


def test_a_rebuild_moves_it_to_the_latest_format_with_the_same_hashes(old):
    old.rebuild()
    old.dump("old.jsonl")
    assert Path("old.jsonl").read_text("utf-8").startswith('{"type":"canonlog","format":2}')
    test_it_opens_whole(old)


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


def unpack(name):
    Path("old.db").write_bytes(lzma.decompress((BEFORE_ACTIONS / f"{name}.db.xz").read_bytes()))


def without_additions(answer, recorded):
    """An answer may have gained keys, though not among its entities."""
    if isinstance(answer, dict) and isinstance(recorded, dict):
        return {
            key: value if key == "entities" else without_additions(value, recorded[key])
            for key, value in answer.items()
            if key in recorded
        }
    if isinstance(answer, list) and isinstance(recorded, list) and len(answer) == len(recorded):
        return list(map(without_additions, answer, recorded))
    return answer


@pytest.mark.parametrize("is_upgraded", [False, True])
@pytest.mark.parametrize("name", ["narrative", "sales", "manual", "book"])
def test_a_world_from_before_actions_answers_every_command_as_it_did(cli, name, is_upgraded):
    unpack(name)
    if is_upgraded:
        assert cli("rebuild", "old.db").status == 0
    for line in (BEFORE_ACTIONS / f"{name}.jsonl").read_text("utf-8").splitlines():
        command, stdin, status, answers = json.loads(line).values()
        run = cli(*shlex.split(command.replace("WORLD", "old.db")), "--json", stdin=stdin)
        assert (run.status, without_additions(run.lines, answers)) == (status, answers), command
    assert cli("verify", "old.db").status == 0


@pytest.mark.parametrize("name", ["narrative", "sales", "manual", "book"])
def test_such_a_world_can_be_rebuilt_and_viewed_and_takes_the_shipped_domain(cli, name):
    unpack(name)
    with World.open("old.db") as world:
        state, head = world.state(), world.verify().head
        world.rebuild()
        assert world.state() == state and world.actions() == []
        assert cli("view", "old.db").status == 0
        shipped = f"{'narrative' if name == 'book' else name}-example"
        assert world.evolve(shipped).seq == state.seq + 1
        assert world.verify(head=head).ok
        assert all(entity.items() <= world.state()[i].items() for i, entity in state.items())


def test_an_old_story_keeps_its_rules_until_it_evolves_and_can_be_revised_after():
    unpack("narrative")
    from_afar = tx(change("obj:cup", "holder", MEI))
    with World.open("old.db") as world:
        assert world.apply(from_afar, dry_run=True).ok
        assert codes(world.act("take", who=MEI, thing=KEY)) == ["unknown-action"]
        world.evolve("narrative-example")
        assert [found.constraint for found in world.apply(from_afar).diagnostics] == [
            "within-reach"
        ]
        assert world.act("take", who=MEI, thing=KEY).ok

        report = world.revise(4, tx(change(KEY, "holder", LIN)))
        assert report.ok and not report.warnings
        took = world.why(KEY, "holder")[-1]
        assert (took.old, took.new, took.cause) == (LIN, MEI, "action take")


def test_old_deals_gain_their_derived_totals():
    unpack("sales")
    with World.open("old.db") as world:
        world.evolve("sales-example")
        assert world.state()["account:northgate"]["won_total"] == "5200.09"
        assert world.revise(4).ok
        assert world.state()["account:northgate"]["won_total"] == "1199.99"
