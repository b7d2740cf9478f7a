import pytest

from tests.support.revising import STORY
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO, handover


@pytest.fixture(autouse=True)
def story(world):
    world.apply_many(STORY)


def holder(cli, *options):
    return cli("state", "tale.db", KEY, "--json", *options).json["entities"][KEY]["holder"]


def test_switch_chooses_the_branch_that_commands_use(cli):
    cli("fork", "tale.db", "what if", "--at", 2)
    assert holder(cli) == LIN
    assert cli("switch", "tale.db", "what if", "--json").json["seq"] == 2
    assert (holder(cli), holder(cli, "--branch", "main")) == (SHEN, LIN)

    listed = cli("branches", "tale.db", "--json").json
    assert listed["current"] == "what if"
    rows = [(b["name"], b["parent"], b["forked_at"], b["seq"]) for b in listed["branches"]]
    assert rows == [("main", None, 0, 5), ("what if", "main", 2, 2)]


def test_a_dash_goes_back_and_forth(cli):
    cli("fork", "tale.db", "side", "--switch")
    cli("switch", "tale.db", "side")
    visited = [cli("switch", "tale.db", "-", "--json").json["branch"] for _ in range(2)]
    assert visited == ["main", "side"]


def test_undo_can_be_repeated_and_erases_nothing(cli, world):
    for expected in (ZHAO, SHEN, SHEN, LIN):
        assert cli("undo", "tale.db").status == 0
        assert holder(cli) == expected
    assert "nothing to undo" in cli("undo", "tale.db").err
    assert world.seq == 5 and world.verify().ok
    assert {b["parent"] for b in cli("branches", "tale.db", "--json").json["branches"][1:]} == {
        "main"
    }


def test_what_follows_an_undo_inherits_neither_state_nor_id(cli):
    assert cli("undo", "tale.db", "-n", 2, "--json").json["undone"] == [4, 5]
    again = cli("apply", "tale.db", "-", "--json", stdin=handover(SHEN, MEI, id="sale"))
    assert (again.json["seq"], holder(cli)) == (4, MEI)


@pytest.mark.parametrize(
    ("points", "old", "new"),
    [
        (["2", "4"], SHEN, ZHAO),
        (["7@"], MEI, LIN),
        (["main", "7@"], LIN, MEI),
        (["main@2", "7@2"], SHEN, MEI),
    ],
)
def test_diff_takes_events_and_branches(cli, world, points, old, new):
    world.fork("7", at=1).apply(handover(LIN, MEI))
    changes = cli("diff", "tale.db", *points, "--json").json["changes"]
    assert {"object": KEY, "field": "holder", "from": old, "to": new} in changes


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["switch", "mian"], 'did you mean "main"'),
        (["switch", "-"], "no branch to go back to"),
        (["switch", "\udcff"], "cannot be used"),
        (["fork", "main"], "already a branch"),
        (["fork", "a@b"], "cannot name a branch"),
        (["undo", "-n", 5], "from 1 to 4"),
        (["undo", "-n", 0], "at least 1"),
        (["diff", "main@x"], "BRANCH@SEQ"),
        (["diff", "main@9"], "no event 9"),
        (["diff", "0"], "no event 0"),
    ],
)
def test_bad_input_names_its_cause(cli, arguments, cause):
    result = cli(arguments[0], "tale.db", *arguments[1:])
    assert result.status == 2 and cause in result.err
