"""The whole path, as a user meets it."""

from itertools import pairwise
from pathlib import Path

from canonlog import World, infer_domain
from tests.support.reader import moves, reading
from tests.support.transactions import KEY, LIN, MEI, SHEN, handover


def test_five_handovers_are_remembered_and_a_sixth_from_the_wrong_holder_is_rejected(cli):
    assert cli("init", "tale.db", "--domain", "narrative-example", "--json").json["seq"] == 1
    steps = list(pairwise([LIN, SHEN, MEI, LIN, MEI, SHEN]))
    assert cli("apply", "tale.db", "-", stdin=[handover(*step) for step in steps]).status == 0

    assert cli("state", "tale.db", KEY, "--json").json["entities"][KEY]["holder"] == SHEN
    changes = cli("why", "tale.db", f"{KEY}.holder", "--json").json["changes"]
    assert [(c["from"], c["to"]) for c in changes] == [(None, LIN), *steps]

    sixth = cli("apply", "tale.db", "-", "--json", stdin=handover(MEI, LIN))
    [fault] = sixth.json["diagnostics"]
    assert (sixth.status, fault["code"], fault["actual"]) == (1, "stale-from", SHEN)
    assert fault["set_by"] == {"seq": 6, "by": "user", "quote": None}


def test_a_model_is_bounced_with_evidence_and_its_repair_is_committed(cli, world, endpoint):
    endpoint.script(handover(MEI, SHEN), handover(LIN, SHEN))
    done = cli("do", "tale.db", "The key goes to Shen Yan.", "--json", *endpoint.flags)
    assert (done.status, done.json["seq"], done.json["attempts"]) == (0, 2, 2)
    assert f"{KEY}.holder is {LIN}, not {MEI}" in endpoint.said(1)
    assert world.state()[KEY]["holder"] == SHEN


def test_an_ingest_with_no_model_says_how_to_choose_one_and_makes_no_world(cli):
    Path("draft.txt").write_text("Mei took the key.")
    done = cli("ingest", "new.db", "draft.txt")
    assert (done.status, "CANONLOG_MODEL" in done.err) == (2, True)
    assert not Path("new.db").exists()


def test_the_python_interface_reaches_prose_tables_and_the_search(world, endpoint):
    Path("draft.txt").write_text("Mei took the key.")
    endpoint.script(reading({"took": [moves(KEY, "holder", MEI)]}))
    assert (world.lint("draft.txt", **endpoint.settings).ok, world.seq) == (True, 1)
    assert world.ingest("draft.txt", **endpoint.settings).changes == 1
    assert list(world.state("obj:*", where=[f"holder={MEI}"])) == [KEY]
    assert not world.fuzz(
        {"type": "equals", "object": KEY, "field": "holder", "value": SHEN}, tries=100
    ).ok

    assert world.export("places.csv", types=["loc"]) == {"loc": 3}
    with World.create("places.db", infer_domain("places.csv", types=["place"])) as places:
        assert places.import_tables("places.csv", types=["place"]).ok
        assert sorted(place["name"] for place in places.state().values())[0] == "the ferry"
