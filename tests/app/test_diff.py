"""`diff` knows lists and actions."""

import pytest

from canonlog import World
from tests.support.arena import ANN, ARENA, BO
from tests.support.transactions import change, tx


@pytest.fixture
def arena():
    with World.create("arena.db", ARENA) as world:
        yield world


@pytest.mark.parametrize(
    ("moves", "shown"),
    [
        (["b", "a"], '["a", "b"] → ["b", "a"]'),
        (["a", "b", "a"], '+"a"'),
        (["b", "a", "c"], '["a", "b"] → ["b", "a", "c"]'),
        (["b"], '-"a"'),
    ],
)
def test_a_list_has_order_and_repeats_and_a_set_has_neither(arena, cli, moves, shown):
    arena.apply(tx(change(ANN, "moves", ["a", "b"]), change(ANN, "aliases", ["x", "y"])))
    arena.apply(tx(change(ANN, "moves", []), change(ANN, "aliases", [])))
    arena.apply(tx(change(ANN, "moves", moves), change(ANN, "aliases", ["y", "x"])))
    assert cli("diff", "arena.db", 2).out == f"{ANN}.moves: {shown}\n"
    assert [c["to"] for c in cli("diff", "arena.db", 2, "--json").json["changes"]] == [moves]


def test_the_calls_between_two_events_come_before_what_they_did(arena, cli):
    for points in (1, 2, -2):
        arena.act("hit", who="Ann", by_how_much=points, by="gm")
    assert cli("diff", "arena.db", 2, 3).out.splitlines() == [
        'event 3: hit(who="Ann", by_how_much=2)',
        f"{ANN}.hp: 9 → 7",
    ]
    assert cli("diff", "arena.db", 2).out.endswith("by_how_much=-2)\nno difference of state\n")
    assert cli("diff", "arena.db", 2, 2).out == "no difference\n"
    args = {"who": "Ann", "by_how_much": 2}
    assert cli("diff", "arena.db", 3, 2, "--json").json["actions"] == [
        {"seq": 3, "by": "gm", "name": "hit", "args": args, "undone": True}
    ]


def test_of_two_branches_only_the_calls_that_one_lacks_are_shown(arena, cli):
    for who in (BO, ANN, BO, ANN):
        arena.act("hit", who=who)
    arena.revise(3, {"actions": [{"name": "wager", "args": {"who": BO}}]})
    assert cli("diff", "arena.db", "main").out.splitlines()[:3] == [
        f"without event 3: hit(who={ANN})",
        f"event 3: wager(who={BO})",
        f'+ bet:1 backs={BO} stake=1 placed="{arena.state()["bet:1"]["placed"]}"',
    ]
    assert [(c.call.name, c.undone) for c in arena.diff("main").actions] == [
        ("hit", True),
        ("wager", False),
    ]


def test_an_undo_names_the_call_that_it_takes_back(arena, cli):
    arena.act("hit", who=ANN)
    assert cli("undo", "arena.db").out.startswith(f"undid event 2: hit(who={ANN})\n")
