"""The loop, over real HTTP to a scripted server."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.endpoint import completion
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO, change, codes, handover, tx

GOOD, STALE = handover(LIN, SHEN), handover(MEI, SHEN)


@pytest.fixture
def do(world, endpoint):
    def do(*script, instruction="Shen Yan gets the key.", **options):
        endpoint.script(*script)
        return world.do(instruction, **endpoint.settings, **{"prose_check": "off"} | options)

    return do


@pytest.mark.parametrize(
    "wrapping",
    [
        "%s",
        "```json\n%s\n```",
        "Sure! Here it is: %s Anything else?",
        '<think>Perhaps {"deletes": ["obj:sword"]}?</think>\n%s',
        "I should hand it over.</think>%s",
    ],
)
def test_a_plain_transaction_is_taken_whatever_is_around_it(do, world, wrapping):
    assert do(wrapping % json.dumps(GOOD)).attempts == 1
    assert world.state()[KEY]["holder"] == SHEN
    assert "obj:sword" in world.state()


@pytest.mark.parametrize(
    "reply",
    [
        completion(""),
        completion(None),
        completion("I would rather talk."),
        completion(json.dumps(GOOD), finish="length"),
        completion(json.dumps(GOOD)[:-2]),
    ],
)
def test_an_unusable_reply_costs_an_attempt(do, world, reply):
    assert do(reply, GOOD).attempts == 2
    assert [r["diagnostics"][0]["code"] for r in world.rejections()] == ["bad-reply"]


def test_at_the_limit_nothing_is_committed_and_the_prompt_has_not_grown(do, world, endpoint):
    outcome = do(STALE, attempts=4)
    assert (outcome.ok, outcome.attempts, codes(outcome)) == (False, 4, ["stale-from"])
    assert (world.seq, len(world.rejections())) == (1, 4)
    assert endpoint.said(1) == endpoint.said(3)


@pytest.mark.parametrize(
    "reply",
    [
        {"state_changes": [], "decline": "the dead do not travel"},
        completion(None, refusal="I cannot help with that"),
        {},
    ],
)
def test_a_model_that_declines_is_not_asked_again(do, world, reply):
    outcome = do(reply)
    assert (outcome.ok, outcome.attempts, codes(outcome), world.seq) == (False, 1, ["declined"], 1)


def test_declining_after_a_bounce_keeps_the_evidence(do):
    outcome = do(handover(LIN, ZHAO), {"decline": "they are apart"})
    assert codes(outcome) == ["declined", "constraint"]


def test_a_scene_stripped_of_its_changes_is_not_committed(do, world):
    outcome = do(handover(LIN, ZHAO, text="Zhao Qi took it."), {"text": "Zhao Qi took it."})
    assert (outcome.is_declined, world.seq) == (True, 1)


def test_nor_is_one_whose_changes_come_to_nothing(do, world):
    outcome = do(
        handover(LIN, ZHAO, text="Zhao Qi took it."), handover(LIN, LIN, text="He took it.")
    )
    assert (outcome.is_declined, world.seq) == (True, 1)


def test_what_a_retry_adds_is_reported(do):
    outcome = do(STALE, tx(*GOOD["state_changes"], change(MEI, "alive", False)))
    assert outcome.ok
    assert [d.object for d in outcome.diagnostics if d.code == "added-on-retry"] == [MEI]


def test_where_there_is_text_an_addition_needs_a_quote(do, world):
    text = "Lin gave Shen Yan the key. Mei left for the ferry."
    death, journey = change(MEI, "alive", False), change(MEI, "location", "loc:ferry", quote="left")
    first = STALE | {"text": text}
    assert not do(first, tx(*GOOD["state_changes"], death, text=text), attempts=2).ok
    assert do(first, tx(*GOOD["state_changes"], journey, text=text), attempts=2).ok
    assert world.state()[MEI]["alive"] is True


def test_the_wire_form_makes_no_claim_and_names_a_new_entity(do, world):
    gift = change("obj:new1", "holder", MEI, op="set", from_="unstated", quote=None)
    reply = tx(gift, creates=[{"id": "obj:new1", "name": "Jade Comb"}], deletes=[], decline=None)
    assert do(reply).ok
    assert world.state()["obj:jade-comb"] == {"name": "Jade Comb", "holder": MEI}


def test_the_model_cannot_say_who_it_is(do, world):
    assert codes(do(GOOD | {"by": "gm"}, attempts=1)) == ["schema"]
    do(GOOD)
    assert world.why(KEY, "holder")[-1].by == "model:scripted"


def test_braces_reach_the_model_as_typed(do, world, endpoint):
    world.apply(tx(change(KEY, "definition", "{% raw %} {{ 6*7 }}")))
    do(STALE | {"text": "{{ 2*2 }}"}, GOOD, instruction="The key says {{ 7*7 }} and {name}.")
    for typed in ("{{ 7*7 }} and {name}", "{% raw %} {{ 6*7 }}", "{{ 2*2 }}"):
        assert typed in endpoint.said()


def test_calls_are_recorded_and_a_dry_run_records_nothing(do, world):
    def calls():
        with closing(sqlite3.connect("tale.db")) as database:
            return database.execute("SELECT attempt, prompt_tokens FROM model_calls").fetchall()

    outcome = do(STALE, GOOD, dry_run=True)
    assert (outcome.ok, outcome.seq, world.seq) == (True, None, 1)
    assert (calls(), world.rejections()) == ([], [])
    do(STALE, GOOD)
    assert calls() == [(1, 100), (2, 100)]


def test_an_attempt_meets_the_state_as_it_is_when_the_reply_comes(do, world):
    def overtaken(request):
        world.apply(handover(LIN, MEI))
        return GOOD

    assert do(overtaken, handover(MEI, SHEN)).attempts == 2
    assert [step.new for step in world.why(KEY, "holder")] == [LIN, MEI, SHEN]


@pytest.mark.parametrize("reply", [{"actions": [], "decline": None}, {"state_changes": []}])
def test_an_instruction_that_changes_nothing_succeeds_and_leaves_no_event(
    cli, world, endpoint, reply
):
    endpoint.script(reply)
    arguments = "do", "tale.db", "Lin offers Mei the key.", *endpoint.flags
    done = cli(*arguments, "--json")
    assert (done.status, done.json["ok"], done.json["seq"]) == (0, True, None)
    assert "nothing changes" in cli(*arguments).out
    assert (world.seq, world.rejections()) == (1, [])


@pytest.mark.parametrize(
    "new",
    [
        {"id": "obj:new1", "name": "Black Key"},
        {"id": "obj:new1", "name": "a key", "aliases": ["the black key"]},
        {"id": "obj:the-key", "name": "the black key"},
        {"id": KEY},
    ],
)
def test_a_new_entity_that_exists_already_is_that_one(do, world, new):
    entities = set(world.state())
    outcome = do(tx(change(new["id"], "holder", SHEN), creates=[new]))
    assert (outcome.ok, codes(outcome)) == (True, ["not-new"])
    assert (set(world.state()), world.state()[KEY]["holder"]) == (entities, SHEN)


def test_the_values_given_to_one_that_exists_are_judged_as_changes(do):
    outcome = do({"creates": [{"id": KEY, "holder": ZHAO}]}, attempts=1)
    assert outcome.diagnostics[0].constraint == "hand-to-hand"


def test_a_secret_cannot_be_made_anew_to_get_past_its_rule(do):
    learning = change(SHEN, "knows", "fact:new1", op="append")
    twin = {"id": "fact:new1", "name": "the vault is empty"}
    outcome = do(tx(learning, creates=[twin]), viewpoint=SHEN, attempts=1)
    assert (outcome.ok, codes(outcome)) == (False, ["twin-of-a-secret"])


def test_an_edit_that_a_rule_demands_is_not_refused_as_an_addition(do, world):
    gift = handover(LIN, ZHAO, text="Zhao Qi got the key.")
    walk = change(LIN, "location", "loc:ferry")
    outcome = do(gift, gift | {"state_changes": [walk, *gift["state_changes"]]})
    assert (outcome.ok, codes(outcome)) == (True, ["added-on-retry"])
