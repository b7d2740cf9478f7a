"""`do` on many rows. The endpoint is scripted: this tests the protocol, and no model."""

import jsonschema
import pytest

from canonlog import World
from canonlog.engine.llm import estimate_tokens
from tests.support.schemas import strict_mode_faults
from tests.support.transactions import change, codes, tx

DEALS = 1200


def deals(*conditions):
    where = [dict(zip(("field", "op", "value"), each, strict=True)) for each in conditions]
    return {"type": "deal", "where": where}


EAST, OPEN = ("agent", "=", "agent:east"), ("stage", "=", "Engaging")


@pytest.fixture
def sales():
    """Every other deal is East's, and every fourth is Won. Only the last is Northgate's."""
    creates = [
        {
            "id": f"deal:x{n:04}",
            "agent": ("agent:east", "agent:west")[n % 2],
            "product": "product:p100",
            "stage": "Engaging" if n % 4 else "Won",
            "close_value": f"{1000 + n}.05",
        }
        for n in range(DEALS)
    ]
    creates[-1] |= {"account": "account:northgate", "definition": "Ask for Ms Kowalski"}
    with World.create("w.db", "sales-example") as world:
        assert world.apply({"creates": creates}).ok
        for _ in range(3):
            world.apply({"text": "Nothing happens."})
        yield world


def test_the_rows_that_are_meant_are_shown_within_the_budget(sales):
    for instruction, meant in [
        ("The deal with Kowalski is lost", "deal:x1199"),
        ("The West desk has won the deal worth 2151.05", "deal:x1151"),
        ("x1100 is lost", "deal:x1100"),
    ]:
        messages = sales.context(instruction, budget=1400)
        assert f"\n{meant} " in messages[-1]["content"]
        assert sum(estimate_tokens(message["content"]) for message in messages) <= 1400


@pytest.mark.parametrize(
    ("instruction", "is_of_many"),
    [("Deal x0001 is lost", False), ("East moves office", False), ("All Won deals go West", True)],
)
def test_a_small_model_is_shown_a_selector_only_where_many_rows_are_meant(
    sales, instruction, is_of_many
):
    messages = sales.context(instruction, model="small-1b")
    assert ('"where"' in messages[-2]["content"]) == is_of_many


def test_a_selector_is_expanded_shown_and_compiled_as_one_transaction(sales, cli, endpoint):
    reply = tx(change(deals(EAST, OPEN), "agent", "agent:west", op="set"))
    endpoint.script(reply)
    seq, arguments = sales.seq, ("do", "w.db", "West takes East's open deals", *endpoint.flags)

    rehearsal = cli(*arguments, "--dry-run").out
    assert 'stage = "Engaging" selects 301: deal:d2, deal:x0002,' in rehearsal
    assert "deal:x0002.agent: agent:east → agent:west" in rehearsal
    assert sales.seq == seq

    result = cli(*arguments, "--json").json
    assert (result["seq"], result["selections"][0]["count"]) == (seq + 1, 301)
    assert len(result["effect"]["changes"]) == 301


def test_a_selector_as_an_argument_makes_a_call_for_each_row(sales, endpoint):
    reply = {"actions": [{"name": "reassign", "args": [deals(EAST, OPEN), "West desk"]}]}
    endpoint.script(reply)
    outcome = sales.do("West takes East's open deals", **endpoint.settings)
    assert {(c.new, c.cause) for c in outcome.effect.changes} == {("agent:west", "action reassign")}
    assert len(outcome.effect.changes) == 301

    schema = endpoint.requests[-1]["response_format"]["json_schema"]["schema"]
    assert strict_mode_faults(schema) == []
    jsonschema.validate(reply | {"decline": None}, schema)


def test_a_small_model_is_offered_a_selector_in_an_edit(sales, endpoint):
    reply = tx(change(deals(EAST, OPEN), "agent", "agent:west", op="set"))
    endpoint.script(reply)
    assert sales.do("West takes East's open deals", model="small-1b", base_url=endpoint.url).ok

    schema = endpoint.requests[-1]["response_format"]["json_schema"]["schema"]
    assert strict_mode_faults(schema) == []
    jsonschema.validate(
        reply | {"creates": None, "deletes": [deals(OPEN)], "decline": None}, schema
    )


def test_faults_go_back_by_cause_and_a_narrower_retry_is_reported(sales, endpoint):
    endpoint.script(
        *(tx(change(s, "agent", "agent:west")) for s in (deals(EAST), deals(EAST, OPEN)))
    )
    outcome = sales.do("West takes East's deals", **endpoint.settings)
    assert "- constraint at state_changes[0]: 301 rows, such as: A Won" in endpoint.said()
    assert (outcome.ok, codes(outcome)) == (True, ["changed-on-retry"])


def test_a_retry_may_not_turn_to_other_rows(sales, endpoint):
    won = deals(("stage", "=", "Won"))
    endpoint.script(*(tx(change(s, "agent", "agent:west")) for s in (won, deals(OPEN))))
    outcome = sales.do("West takes the Won deals", attempts=2, **endpoint.settings)
    assert (outcome.ok, codes(outcome)[0]) == (False, "added-on-retry")


def test_multiply_and_delete(sales, endpoint):
    few = deals(OPEN, ("close_value", "<", 1003))
    gone = deals(OPEN, ("account.sector", "=", "utilities"))
    endpoint.script(tx(change(few, "close_value", 1.1, op="multiply"), deletes=[gone]))
    effect = sales.do("Add a tenth to the smallest, and drop utilities", **endpoint.settings).effect
    assert [made.new for made in effect.changes] == ["1101.16", "1102.26"]
    assert list(effect.deletes) == ["deal:d2", "deal:x1199"]


def test_a_selector_that_fits_nothing_is_not_tried_again(sales, endpoint):
    endpoint.script(tx(change(deals(("close_value", ">", 10**6)), "stage", "Lost")))
    outcome = sales.do("The huge deals are lost", **endpoint.settings)
    assert (outcome.is_declined, outcome.attempts) == (True, 1)


def test_a_faulty_selector_goes_back_with_help(sales, endpoint):
    faulty = [deals(("stag", "=", "Won")), {"type": "deal"}, {"type": "dael", "where": []}]
    replies = [tx(change(selector, "stage", "Lost")) for selector in faulty]
    endpoint.script(*replies, tx(change(deals(), "stage", "x", op="multiply")))
    outcome = sales.do("Lose them", attempts=4, **endpoint.settings)
    assert 'did you mean "stage"' in endpoint.said(1)
    assert 'state_changes[0]: the key "where" is missing' in endpoint.said(2)
    assert 'did you mean "deal"' in endpoint.said(3)
    assert codes(outcome) == ["wrong-type"]


def test_a_small_world_is_offered_no_selector_and_takes_none(endpoint):
    endpoint.script(tx(change(deals(), "agent", "agent:west")))
    with World.create("small.db", "sales-example") as world:
        assert codes(world.do("West takes all", attempts=1, **endpoint.settings)) == ["schema"]
    assert "selector" not in str(endpoint.requests)
