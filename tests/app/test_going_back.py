"""Undo and revision in `play` and from Python. The model here is a scripted endpoint."""

from canonlog import World
from tests.support.revising import STORY, TO_MEI
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO, handover


def holder():
    with World.open("tale.db") as world:
        return world.state()[KEY]["holder"]


def play(cli, endpoint, *lines):
    return cli("play", "tale.db", "--branch", "main", *endpoint.flags, stdin="\n".join(lines))


def test_a_retried_scene_inherits_nothing_from_the_one_thrown_away(world, cli, endpoint):
    # In the form that was asked for, or the second request would spell the form out.
    calls = ({"name": "give", "args": [LIN, KEY, receiver]} for receiver in (SHEN, MEI))
    endpoint.script(*({"actions": [call], "text": "", "decline": None} for call in calls))
    play(cli, endpoint, "Lin gives the key away.", "/retry")
    assert endpoint.said(0) == endpoint.said(1)
    assert (holder(), world.state()[KEY]["holder"]) == (MEI, SHEN)


def test_retrying_a_declined_turn_undoes_nothing(world, cli, endpoint):
    endpoint.script(handover(LIN, SHEN), {"decline": "no"}, handover(SHEN, MEI))
    play(cli, endpoint, "Lin gives it to Shen.", "Shen gives it to Mei.", "/retry")
    assert (world.seq, holder()) == (3, MEI)


def test_the_game_follows_an_undo(world, cli, endpoint):
    endpoint.script(handover(LIN, SHEN), handover(LIN, MEI))
    play(cli, endpoint, "Lin gives it to Shen.", "/undo", "Lin gives it to Mei.")
    assert (world.seq, holder()) == (2, MEI)


def test_a_world_moves_to_each_branch_that_it_makes_current(world):
    world.apply_many(STORY)
    assert [finding.seq for finding in world.revise(2, TO_MEI).broken] == [4, 5]
    assert world.repair(4, handover(MEI, ZHAO)).ok
    world.undo(2)
    assert world.branches() == ["main", "revision-1", world.branch]
    assert [change.new for change in world.diff("main").changes] == [MEI]
    world.switch("main")
    assert world.rename("Mei", "Yun").seq == 6


def test_undo_takes_back_a_rename_and_the_rules_that_it_reworded(cli, world):
    words = world.domain()["constraints"]
    assert world.act("go", who="Mei", to="ferry").ok
    assert world.rename("Shen Yan", "Wei Lan").ok
    assert world.act("go", who="Wei Lan", to="ferry").ok
    assert "undid the rename of Shen Yan to Wei Lan" in cli("undo", "tale.db", "-n", 2).out
    with World.open("tale.db") as undone:
        assert (undone.seq, undone.domain()["constraints"]) == (2, words)
        assert undone.state()["char:shen-yan"]["name"] == "Shen Yan"
