import json
from pathlib import Path

import pytest

DEAD = '{"type":"equals","object":"char:mei","field":"alive","value":false}'


def test_a_hole_is_printed_as_transactions_that_apply_accepts(cli, world):
    before = world.verify().head
    found = cli("fuzz", "tale.db", "--never", DEAD, "--tries", 40, "--json")
    assert (found.status, found.json["ok"]) == (1, False)
    assert (world.verify().head, world.rejections()) == (before, [])
    assert found.json["holes"][0]["claim"] == json.loads(DEAD)
    assert cli("apply", "tale.db", "-", stdin=found.json["counterexample"]).status == 0
    assert world.state()["char:mei"]["alive"] is False
    assert "it is so already" in cli("fuzz", "tale.db", "--never", DEAD, "--tries", 1).out


def test_a_person_sees_the_steps(cli):
    claim = "{type: equals, object: Mei, field: alive, value: false}"
    shown = cli("fuzz", "narrative-example", "--never", claim, "--tries", 40, "--by", "gm").out
    assert "  1. char:mei.alive: true → false (--by gm)\n" in shown
    assert "1 of 7 claims broken in 40 tries (seed 0)" in shown


def test_finding_nothing_is_not_called_a_proof(cli):
    Path("d.yaml").write_text("extends: sales")
    result = cli("fuzz", "d.yaml", "--tries", 30, "--seed", 7)
    assert result.status == 0
    assert result.out.endswith("4 claims: no hole found in 30 tries (seed 7); that is no proof\n")
    assert [path.name for path in Path().iterdir()] == ["d.yaml"]


def test_having_no_claim_is_said(cli):
    Path("d.json").write_text("{}")
    assert cli("fuzz", "d.json", "--tries", 1).out.startswith("no claim was tested in 1 try")


def test_an_id_that_was_deleted_is_not_created_again(cli, world):
    world.apply({"creates": ["loc:new-1"], "deletes": ["loc:new-1"]})
    claim = "{type: count, object: 'loc:*', min: 4}"
    found = cli("fuzz", "tale.db", "--never", claim, "--tries", 40, "--json").json
    assert found["counterexample"] == [{"creates": [{"id": "loc:new-2"}]}]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["sales", "--never", "{"], "--never cannot be read"),
        (["sales", "--never", ""], "a claim cannot be used"),
        (["sales", "--never", "{type: exists, object: 'deal:*', field: stag}"], '"stage"?'),
        (["sales", "--branch", "b"], "has no branches"),
        (["none.db"], "there is no world at none.db"),
    ],
)
def test_bad_input(cli, arguments, said):
    result = cli("fuzz", *arguments)
    assert result.status == 2
    assert said in result.err
