"""A revision from the command line, over several runs. The model here is a scripted endpoint."""

import pytest

from canonlog import World
from canonlog.engine.errors import InputError
from canonlog.engine.store import Revision, open_world
from tests.support.arena import ANN, ARENA, BO
from tests.support.endpoint import error
from tests.support.reader import moves, reading
from tests.support.revising import STORY, TO_MEI
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO, act, call, change, handover, tx

SALE = handover(MEI, ZHAO, text="Mei sold it to Zhao.")
SOLD = {"sold": [moves(KEY, "holder", ZHAO)]}


@pytest.fixture
def story(world):
    world.apply_many(STORY)
    return world


@pytest.fixture
def repair(story, cli):
    """Runs `repair` on a revision that has broken events 4 and 5."""
    assert cli("revise", "tale.db", 2, "-", stdin=TO_MEI).status == 1
    return lambda *arguments, **stdin: cli("repair", "tale.db", *arguments, "--json", **stdin)


def broken(result):
    return [finding["seq"] for finding in result.json["broken"]]


def now():
    with World.open("tale.db") as world:
        return world.branch, list(world.log(2))


def holders():
    return [c.new for event in now()[1] for c in event.effect.changes if c.object == KEY]


def test_a_dry_run_reports_and_writes_nothing(story, cli):
    before = cli("dump", "tale.db").out
    result = cli("revise", "tale.db", 2, "-", "--dry-run", "--json", stdin=TO_MEI)
    assert (result.status, result.json["ok"], broken(result)) == (1, False, [4, 5])
    assert [finding["because"] for finding in result.json["broken"]] == [None, 4]
    assert result.json["broken"][0]["diagnostics"][0]["code"] == "stale-from"
    whole = cli("revise", "tale.db", 5, "--drop", "--dry-run", "--json")
    assert (whole.status, whole.json["branch"]) == (0, None)
    assert cli("dump", "tale.db").out == before


@pytest.mark.parametrize(
    "document", [handover(MEI, SHEN), {"state_chances": []}, 7, None, {"as_of": True}]
)
def test_a_rejected_replacement_begins_no_revision(story, cli, document):
    result = cli("revise", "tale.db", 2, "-", "--json", stdin=document)
    assert (result.status, result.json["refused"], broken(result)) == (1, True, [2])
    assert "event 2 is rejected" in cli("revise", "tale.db", 2, "-", stdin=document).out
    assert cli("branches", "tale.db", "--json").json["revisions"] == []


def test_the_branch_becomes_current_only_when_it_is_whole(repair, story):
    assert broken(repair()) == [4, 5]
    assert broken(repair(4, "--drop")) == [5]
    assert now()[0] == "main"
    assert repair(5, "-", stdin=handover(MEI, LIN)).json["branch"] == "revision-1"
    assert (now()[0], holders()) == ("revision-1", [MEI, LIN])
    assert story.seq == 5 and story.verify().ok
    assert "no unfinished revision" in repair().err


def test_repairs_come_in_any_order_and_can_be_remade(repair):
    assert broken(repair(5, "-", stdin=handover(ZHAO, SHEN))) == [4, 5]
    assert broken(repair(4, "--drop")) == [5]
    assert repair(4, "-", stdin=SALE).status == 0
    assert holders() == [MEI, ZHAO, SHEN]


def test_a_rejected_repair_is_not_kept(repair):
    assert repair(4, "-", stdin=handover(LIN, ZHAO)).json["refused"]
    assert repair(4, "--print").json == STORY[2]


@pytest.mark.parametrize(("action", "left"), [("--keep", [MEI, ZHAO, LIN]), ("--drop", [MEI])])
def test_all_at_once(repair, action, left):
    assert repair("--all", action, "--dry-run").status == 0
    assert broken(repair()) == [4, 5]
    assert repair("--all", action).status == 0
    assert holders() == left


def test_keep_admits_a_violation_only_when_told_to(story, cli):
    assert "4 --keep --allow-violations" in cli("revise", "tale.db", 3, "--drop").out
    assert cli("repair", "tale.db", "--all", "--keep").status == 1
    assert cli("repair", "tale.db", "--all", "--keep", "--allow-violations").status == 0
    assert holders() == [SHEN, ZHAO, LIN]


def test_repairing_the_event_after_an_insert_keeps_the_insert(story, cli):
    assert cli("revise", "tale.db", 4, "-", "--insert", stdin=handover(SHEN, MEI)).status == 1
    assert cli("repair", "tale.db", 4, "--keep").status == 0
    assert holders() == [SHEN, MEI, ZHAO, LIN]


def test_keep_mends_one_of_several_transactions_that_stand_for_an_event(repair):
    repair(5, "-", stdin=[tx(text="Rain fell."), handover(ZHAO, SHEN)])
    repair(4, "--drop")
    assert repair(5, "--keep").status == 0
    assert [event.transaction.get("text") for event in now()[1][-2:]] == ["Rain fell.", None]


def test_what_the_old_branch_gains_meanwhile_is_carried_over(repair, story):
    story.apply(handover(LIN, SHEN))
    repair(4, "--keep")
    assert holders() == [MEI, ZHAO, LIN, SHEN]


def test_a_second_revision_loses_nothing_of_the_first(repair, cli):
    repair(4, "--drop")
    assert cli("revise", "tale.db", 3, "--drop", "--name", "no walk").status == 1
    assert repair().json["revision"] == "no walk"
    assert "--name revision-1 5" in cli("repair", "tale.db", "--name", "revision-1").out
    assert repair("--abandon").status == 0
    assert broken(repair()) == [5]


def test_a_name_that_a_fork_took_meanwhile_is_not_in_the_way(repair, story):
    story.fork("revision-1")
    assert repair(4, "--keep").json["branch"] == "revision-1-1"


def test_two_authors_cannot_both_finish_one_revision(repair):
    with open_world("tale.db") as ledger:
        slow = Revision.resume(ledger)
        repair(4, "--keep")
        with pytest.raises(InputError, match="somebody else"):
            slow.drop_broken()


def test_an_unfinished_revision_survives_dump_and_restore(repair, cli):
    cli("dump", "tale.db", "tale.jsonl")
    cli("restore", "copy.db", "tale.jsonl")
    assert cli("repair", "copy.db", 4, "--keep").status == 0


def test_a_revised_first_event_survives_dump_and_restore(story, cli):
    domain = cli("domain", "tale.db", "--json").json
    domain["entities"][MEI]["name"] = "Yun"
    assert cli("revise", "tale.db", 1, "-", stdin=domain).status == 0
    cli("dump", "tale.db", "tale.jsonl")
    assert cli("restore", "copy.db", "tale.jsonl").status == 0
    assert "Yun" in cli("state", "copy.db", MEI).out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["revise", 2], "give FILE"),
        (["revise", 2, "-", "--drop"], "give FILE"),
        (["revise", 2, "--drop", "--insert"], "give FILE"),
        (["revise", 9, "--drop"], "no event 9"),
        (["revise", 10**30, "-"], "no event 1000"),
        (["revise", 1, "--drop"], "event 1 is the domain"),
        (["revise", 1, "-"], "set the domain"),
        (["revise", 2, "-"], "holds no transaction"),
        (["revise", 2, "--drop", "--name", "main"], "already a branch"),
        (["revise", 2, "--drop", "--name", "revision-1"], "already a revision"),
        (["repair", 4], "say what to do"),
        (["repair", "--drop"], "or --all"),
        (["repair", 4, "--drop", "--keep"], "cannot go together"),
        (["repair", "--all", "--print"], "one event"),
        (["repair", 4, "--abandon"], "whole revision"),
        (["repair", 3, "--keep"], "not broken"),
        (["repair", 1, "--drop"], "begins at event 2"),
        (["repair", "--name", "revison-1"], 'did you mean "revision-1"'),
    ],
)
def test_bad_input_names_its_cause(repair, cli, arguments, cause):
    result = cli(arguments[0], "tale.db", *arguments[1:], stdin=[])
    assert result.status == 2 and cause in result.err


def test_the_model_sees_the_revised_past_and_is_asked_only_what_it_must_be(repair, endpoint, cli):
    endpoint.script(reading(SOLD, SALE))
    result = repair("--all", "--ask", *endpoint.flags)

    assert (result.status, [answer["seq"] for answer in result.json["answers"]]) == (0, [4])
    assert sum("Instruction:" in str(request) for request in endpoint.requests) == 1
    assert "holder=char:mei" in endpoint.said(0) and "Shen sold it" in endpoint.said(0)
    sale = now()[1][2]
    assert (sale.by, sale.id, sale.transaction["text"]) == ("model:scripted", "sale", SALE["text"])
    with open_world("tale.db", "main") as ledger:
        assert [call["purpose"] for call in ledger.notes("model_calls")] == ["repair"] * 2


def test_a_bounced_repair_keeps_the_mark_of_its_drift(repair, endpoint, cli):
    endpoint.script(STORY[2], reading(SOLD, SALE))
    assert SALE["text"] in cli("repair", "tale.db", 4, "--ask", *endpoint.flags).out
    assert [found.code for found in now()[1][2].diagnostics] == ["changed-on-retry"]


def test_a_repair_whose_scene_contradicts_it_is_not_committed(repair, endpoint):
    endpoint.script(
        reading({"dead": [moves(ZHAO, "alive", False)]}, SALE | {"text": "Zhao Qi fell dead."})
    )
    assert broken(repair(4, "--ask", *endpoint.flags)) == [4, 5]


def test_an_event_that_the_model_declines_stays_broken(repair, endpoint):
    endpoint.script({"decline": "Shen has no key to sell"})
    assert broken(repair("--all", "--ask", *endpoint.flags)) == [4, 5]
    assert len(endpoint.requests) == 1


def test_a_dry_run_of_the_model_writes_nothing(repair, endpoint, cli):
    endpoint.script(SALE)
    before = cli("dump", "tale.db").out
    assert repair(4, "--ask", "--dry-run", *endpoint.flags).status == 0
    assert cli("dump", "tale.db").out == before


def test_a_failing_endpoint_loses_no_earlier_repair(repair, endpoint):
    endpoint.script(handover(MEI, SHEN, text="Mei gave it to Shen."), error(401, "no"))
    assert repair("--all", "--ask", *endpoint.flags).status == 3
    assert broken(repair()) == [5]


def test_a_retold_event_still_creates_what_later_ones_use(world, cli, endpoint):
    bo = {"id": "char:stranger", "name": "Bo", "location": "loc:inn"}
    gift = handover(SHEN, "Bo", creates=[bo], operation="gift", assertions=["zhao-qi-alive"])
    world.apply_many([STORY[0], gift, tx(change("char:stranger", "alive", False))])
    cli("revise", "tale.db", 2, "-", stdin=TO_MEI)
    endpoint.script(handover(MEI, "char:stranger"))
    assert cli("repair", "tale.db", "--all", "--ask", *endpoint.flags).status == 0
    assert now()[1][1].transaction == gift | handover(MEI, "char:stranger")


def test_a_broken_call_is_shown_and_is_sent_to_the_model(world, cli, endpoint):
    def give(giver, receiver):
        return act("give", giver=giver, thing=KEY, receiver=receiver)

    world.apply_many([give(LIN, SHEN), give(SHEN, LIN)])
    report = cli("revise", "tale.db", 2, "-", stdin=give(LIN, MEI)).out
    assert f"give(giver={SHEN}, thing={KEY}, receiver={LIN})" in report
    assert "Mei has the black key" in report and "--keep" not in report

    endpoint.script(give(MEI, LIN))
    retold = cli("repair", "tale.db", 3, "--ask", *endpoint.flags)
    assert retold.status == 0 and f"give(giver={MEI}," in retold.out
    assert f'"giver":"{SHEN}"' in endpoint.said(0)
    assert now()[1][1].actions[0].args["giver"] == MEI


def test_a_retold_call_has_the_time_the_dice_and_the_ids_of_its_event(cli, endpoint):
    def luck_and_bet(who):
        return {"actions": [call("pray", who=who), call("wager", who=who)]}

    with World.create("arena.db", ARENA) as world:
        world.act("wager", who=ANN)
        first = world.apply(luck_and_bet(ANN), now="2020-05-01T12:00:00Z").effect
        world.revise(2, act("hit", who=ANN, by_how_much=10))
    endpoint.script(luck_and_bet(BO), luck_and_bet(BO))
    dry = cli("repair", "arena.db", 3, "--ask", "--dry-run", "--json", *endpoint.flags)
    real = cli("repair", "arena.db", 3, "--ask", "--json", *endpoint.flags)
    [previewed], [told] = dry.json["answers"], real.json["answers"]
    assert told["effect"] == cli("log", "arena.db", "--json").lines[-1]["effect"]
    assert told["effect"]["creates"] == {"bet:2": first.creates["bet:2"] | {"backs": BO}}
    assert told["effect"]["rolls"] == first.to_json()["rolls"] != previewed["effect"]["rolls"]


def test_each_store_takes_a_revision_an_undo_and_a_rename(place, cli):
    cli("init", place, "--domain", "narrative-example")
    cli("apply", place, "-", stdin=STORY)
    assert cli("revise", place, 2, "-", stdin=TO_MEI).status == 1
    assert cli("repair", place, "--all", "--keep").status == 0
    assert cli("undo", place, "-n", 2).status == 0
    assert cli("rename", place, SHEN, "Wei Lan").status == 0
    assert cli("state", place, KEY, "--json").json["entities"][KEY]["holder"] == MEI
    assert cli("verify", place).status == 0
