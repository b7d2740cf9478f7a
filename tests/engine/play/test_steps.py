"""A small model, asked a step at a time. The endpoint is scripted: this tests the protocol."""

import math

import pytest

from canonlog import World
from tests.support.endpoint import completion
from tests.support.schemas import strict_mode_faults
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO, codes, handover


def odds(**chances):
    reply = completion(max(chances, key=chances.get))
    top = [{"token": token, "logprob": math.log(chance)} for token, chance in chances.items()]
    reply.body["choices"][0]["logprobs"] = {"content": [{"top_logprobs": top}]}
    return reply


@pytest.fixture
def do(world, endpoint):
    def do(instruction, *script, on=world, **options):
        endpoint.script(*script)
        options = {"prose": False, "prose_check": "off"} | options
        return on.do(instruction, model="small-1b", base_url=endpoint.url, **options)

    return do


def called(outcome):
    return [(c["name"], *c["args"].values()) for c in outcome.transaction.get("actions", ())]


def test_where_the_names_leave_no_choice_one_question_is_asked(do, world, endpoint):
    expected = world.context("Mei strolls to the ferry.", model="small-1b", prose=False)
    assert called(do("Mei strolls to the ferry.", "go")) == [("go", MEI, "loc:ferry")]
    assert [request["messages"] for request in endpoint.requests] == [expected]
    assert "loc:" not in endpoint.said()


def test_the_odds_of_an_actions_words_add_up_among_those_that_fit(do):
    reply = odds(time=0.4, other=0.2, ste=0.15, pick=0.15, drop=0.1)
    assert called(do("Mei pockets the key.", reply)) == [("take", MEI, KEY)]


def test_parts_are_asked_for_among_those_named(do, endpoint):
    outcome = do("Mei is handed the key by Lin.", "give", {"giver": "Lin"})
    assert called(outcome) == [("give", LIN, KEY, MEI)]
    schema = endpoint.requests[1]["response_format"]["json_schema"]["schema"]
    assert (schema["properties"]["giver"]["enum"], strict_mode_faults(schema)) == (
        ["Mei", "Lin"],
        [],
    )


def test_steps_are_split_and_a_pronoun_means_what_came_before(do):
    steps = "Mei takes the key.\nShe carries it to the ferry.\nZhao Qi dies."
    outcome = do("Mei takes the key and carries it to the ferry.", steps, "take", "go", "die")
    assert called(outcome) == [("take", MEI, KEY), ("go", MEI, "loc:ferry")]


def test_a_lapse_of_time_is_a_step_of_its_own(do):
    said = "A week later, Mei and Lin reach the ferry."
    outcome = do(said, said, "time", {"days": 7}, "go")
    assert called(outcome) == [
        ("time_passes", 7),
        ("go", MEI, "loc:ferry"),
        ("go", LIN, "loc:ferry"),
    ]


@pytest.mark.parametrize(
    ("instruction", "word"),
    [
        ("Lin offers Mei the key.", "give"),
        ("Lin doesn't drop the key.", "drop"),
        ("Mei will walk to the ferry.", "go"),
        ("Lin orders Mei to go to the ferry.", "go"),
        ("Lin polishes the key.", "other"),
        ("Lin drops a hint.", "drop"),
        ("Lin smashes the black bottle.", "destroy"),
    ],
)
def test_what_is_not_done_changes_nothing(do, world, instruction, word):
    assert (do(instruction, word).ok, world.seq) == (True, 1)


def test_a_hedge_is_no_hedge_where_it_is_an_action(do, world):
    domain = world.domain()
    domain["actions"]["offer"] = domain["actions"]["drop"]
    assert world.evolve(domain).ok
    assert called(do("Lin offers the key.", "offer")) == [("offer", LIN, KEY)]


def test_a_step_about_something_untracked_is_passed_over_with_a_warning(do):
    outcome = do("Mei walks to the window.", "go")
    assert (outcome.is_idle, codes(outcome)) == (True, ["unknown-object"])


def test_a_new_proper_name_is_created_and_a_slip_is_not(do, world):
    assert list(do("Mei rides to Chang Shan.", "go").effect.creates) == ["loc:chang-shan"]
    assert called(do("Poison kills Zhenng.", "die")) == [("die", LIN)]


def test_a_fact_is_found_by_its_words_and_never_guessed(do):
    assert do("Lin finds out that it is raining.", "learn").is_idle
    outcome = do("Lin finds out how empty the place is.", "learn")
    assert called(outcome) == [("learn", LIN, "fact:vault-empty")]


def test_a_field_that_no_action_sets_is_edited(do, world):
    assert do("The chapter is now 5.", "change", {"chapter": 5}).ok
    assert world.state()["clock:story"]["chapter"] == 5


def test_an_impossible_instruction_goes_back_once_and_ends_as_a_rejection(do, world, endpoint):
    outcome = do("Mei hands Shen Yan the key.", "give", {"giver": "Mei"}, attempts=5)
    assert (codes(outcome), outcome.attempts, world.seq) == (["requirement"], 2, 1)
    assert "requirement at actions[0]" in endpoint.said()


def test_parts_that_were_misread_are_mended_from_the_evidence(do):
    outcome = do("Lin returns Mei the key.", "give", {"giver": "Mei"}, {"giver": "Lin"})
    assert (outcome.ok, called(outcome)) == (True, [("give", LIN, KEY, MEI)])


def test_the_scene_is_asked_for_last_and_only_if_the_actions_pass(do, endpoint):
    scene = completion("Mei left the inn. She walked to the ferry. Then a", finish="length")
    outcome = do("Mei walks to the ferry.", "go", scene, prose=True)
    assert outcome.text == "Mei left the inn. She walked to the ferry."
    assert not do("Mei drops the key.", "drop", prose=True).ok
    assert len(endpoint.requests) == 3


def test_a_plain_transaction_is_taken_and_bounced_like_any_other(do, endpoint):
    outcome = do("Shen Yan gets the key.", handover(MEI, SHEN), handover(LIN, SHEN))
    assert (outcome.ok, outcome.attempts, len(endpoint.requests)) == (True, 2, 2)


def test_no_question_tells_a_viewpoint_a_secret(do, endpoint):
    said = "Zhao Qi tells Shen Yan about the gold in the vault."
    outcome = do(said, "tell", {"speaker": "Zhao Qi"}, viewpoint=SHEN)
    assert called(outcome) == [("tell", ZHAO, SHEN, "fact:vault-of-gold")]
    assert "empty" not in str(endpoint.requests)


def test_i_is_the_viewpoint(do):
    assert called(do("I drop the sword.", "drop", viewpoint=ZHAO)) == [("drop", ZHAO, "obj:sword")]


def test_a_row_with_no_name_is_found_through_what_it_refers_to(do):
    with World.create("sales.db", "sales-example") as sales:
        assert codes(do("We lost Northgate.", "lose", on=sales)) == ["ambiguous-object"]
        assert called(do("We lost the Northgate P200.", "lose", on=sales)) == [("lose", "deal:d2")]
        assert codes(do("We won d3.", "win", on=sales)) == ["bad-argument"]


def test_an_entity_is_added_only_where_its_kind_is_said(do):
    assert do("Add a lantern.", "add").is_idle
    outcome = do("Add a thing called the lantern.", "add", {"name": "the lantern"})
    assert list(outcome.effect.creates) == ["obj:the-lantern"]


def test_a_deed_to_a_part_of_someone_is_done_to_them(do):
    assert called(do("Mei slits Lin's throat.", "kill")) == [("die", LIN)]


def test_one_deed_told_twice_is_done_once_and_amounts_add_up(do):
    steps = "Mei dies.\nMei is dead.\nA day passes.\nA day passes."
    outcome = do(
        "Mei dies, is dead, and days pass.", steps, "die", "die", *["time", {"days": 1}] * 2
    )
    assert called(outcome) == [("die", MEI), ("time_passes", 1), ("time_passes", 1)]
