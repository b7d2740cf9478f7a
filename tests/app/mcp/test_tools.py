import json

import pytest

from canonlog import World
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO, change, handover, tx


def codes(reply):
    return [diagnostic["code"] for diagnostic in reply["diagnostics"]]


def test_context_gives_rules_and_state_and_a_viewpoint_leaves_out_its_secrets(world, call):
    task = "Shen Yan asks Zhao Qi about the vault"
    whole = call("context", task=task)
    assert whole["seq"] == 1
    assert "Things change hands only between people in one place" in whole["rules"]
    assert "fact:vault-empty" in whole["state"]
    assert "fact:vault-empty" not in json.dumps(call("context", task=task, viewpoint="Shen Yan"))


def test_state_why_and_log_see_what_another_writer_did(world, call):
    world.apply(handover(LIN, MEI, text="It passed to Mei."))
    assert call("state", selector="the black key")["entities"][KEY]["holder"] == MEI
    assert call("state", selector="obj:*", at=1)["entities"][KEY]["holder"] == LIN
    assert [c["to"] for c in call("why", object=KEY, field="holder")["changes"]] == [LIN, MEI]
    assert [(e["seq"], e["text"]) for e in call("log", since=1)["events"]] == [
        (2, "It passed to Mei.")
    ]
    assert call("log", since=9) == {"seq": 2, "next_since": None, "events": []}


def test_rules_names_types_constraints_and_assertions(world, call):
    named = {next(iter(part.items())) for part in call("rules")["rules"]}
    assert {("type", "obj"), ("constraint", "tone"), ("assertion", "zhao-qi-alive")} <= named


def test_audit_lists_an_admitted_violation(world, call):
    world.apply(tx(change(SHEN, "knows", "fact:vault-empty", op="append")), allow_violations=True)
    found = call("audit")
    assert (found["ok"], found["total"]) == (False, 1)
    assert found["diagnostics"][0]["constraint"] == "shen-yan-in-the-dark"


def test_check_gives_the_verdict_and_writes_nothing(world, call):
    [step] = call("check", transaction=handover("Lin", "Mei"))["effect"]["changes"]
    assert (step["from"], step["to"]) == (LIN, MEI)
    assert codes(call("check", transaction=handover(LIN, ZHAO))) == ["constraint"]
    assert (world.seq, world.rejections()) == (1, [])


def test_a_retry_with_an_id_applies_once_and_a_stale_seq_conflicts(world, call):
    transaction = handover(LIN, MEI, id="scene-1")
    assert [call("apply", transaction=transaction)["seq"] for _ in range(2)] == [2, 2]
    late = call("apply", transaction=handover(MEI, LIN), expect_seq=1, is_error=True)
    assert codes(late) == ["conflict"]


def test_a_transaction_may_come_as_a_string_of_json(world, call):
    assert call("apply", transaction=json.dumps(handover(LIN, MEI)))["seq"] == 2
    assert codes(call("apply", transaction="tale.db", is_error=True)) == ["syntax"]


@pytest.mark.parametrize("name", ["by", "$by", "allow_violations", "dry_run", "branch", "domain"])
def test_what_the_server_fixes_is_refused_as_an_argument_and_as_a_key(world, call, name):
    beside = call("apply", transaction=handover(LIN, MEI), is_error=True, **{name: "user"})
    within = call("apply", transaction=handover(LIN, MEI, **{name: "user"}), is_error=True)
    assert [reply["diagnostics"][0]["message"] for reply in (beside, within)] == [
        f'unknown key "{name}"'
    ] * 2
    assert world.seq == 1


def test_a_rule_on_the_author_binds_the_agent(call):
    rule = {
        "id": "people-approve",
        "when": {"type": "changed", "object": "order:*", "field": "approved"},
        "check": {"type": "not_equals", "object": "order:*", "field": "$by", "value": "agent"},
    }
    approval = change("order:1", "approved", True)
    with World.create("tale.db", {"entities": {"order:1": {}}, "constraints": [rule]}) as world:
        assert codes(call("apply", transaction=tx(approval), is_error=True)) == ["constraint"]
        posing = tx(change("order:1", "$by", "user"), approval)
        assert "unknown-field" in codes(call("apply", transaction=posing, is_error=True))
        assert world.apply(tx(approval)).ok


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("state", {"selector": "char:lin-zeng"}, "did you mean char:lin-zheng?"),
        ("state", {"at": 7}, "there is no event 7"),
        ("state", {"offset": -1}, "offset"),
        ("why", {}, "is missing"),
        ("context", {"task": "go", "budget": 5}, "too small"),
        ("context", {"task": "go", "budget": 10**6}, "5000"),
    ],
)
def test_a_bad_question_is_answered_with_its_cause(world, call, tool, arguments, words):
    assert words in json.dumps(call(tool, is_error=True, **arguments))


def test_a_number_may_come_as_a_string_and_a_name_stays_one(world, call):
    world.apply(handover(LIN, MEI))
    assert call("state", selector="obj:*", at="1", offset="0")["entities"][KEY]["holder"] == LIN
    assert call("state", at="null")["seq"] == 2
    assert '"1"' in call("state", selector="1", is_error=True)["error"]
    assert "such as ch:2" in call("state", at="soon", is_error=True)["error"]
