"""A model that speaks in actions. The endpoint is scripted: this tests the protocol."""

import pytest

from canonlog import World
from tests.support.reader import moves, reading
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO, codes, handover


def calls(*each, **rest):
    return {"actions": [{"name": name, "args": args} for name, *args in each], **rest}


@pytest.fixture
def do(world, endpoint):
    def do(instruction, *script, **options):
        endpoint.script(*script)
        return world.do(instruction, **endpoint.settings, **{"prose_check": "off"} | options)

    return do


@pytest.mark.parametrize("args", [["Lin", KEY, MEI], {"giver": LIN, "thing": KEY, "receiver": MEI}])
def test_arguments_go_by_position_or_by_name(do, args):
    [made] = do(
        "Lin gives Mei the key.", {"actions": [{"name": "give", "args": args}]}
    ).effect.changes
    assert (made.object, made.new, made.cause) == (KEY, MEI, "action give")


def test_what_no_action_does_is_said_by_create_edit_and_delete(do, world):
    reply = calls(
        ("create", "obj", "a jade comb"),
        ("take", "Mei", "a jade comb"),
        ("edit", "clock:story", "chapter", "add", 1),
        ("delete", "obj:sword"),
    )
    assert do("Mei finds a comb.", reply).ok
    state = world.state()
    assert (state["obj:a-jade-comb"]["holder"], state["clock:story"]["chapter"]) == (MEI, 2)
    assert "obj:sword" not in state


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (("hand", LIN, KEY, MEI), "unknown-action"),
        (("give", LIN, KEY, MEI, "gladly"), "bad-argument"),
        (("give", LIN, KEY), "bad-argument"),
        (("edit", KEY, "holder"), "bad-argument"),
    ],
)
def test_a_malformed_call_goes_back_and_may_be_mended(do, endpoint, call, code):
    assert do("Lin gives Mei the key.", calls(call), calls(("give", LIN, KEY, MEI))).ok
    assert f"- {code} at actions[0]" in endpoint.said()


def test_a_failed_requirement_goes_back_with_its_evidence(do, endpoint):
    wrong, right = (calls(("give", giver, KEY, SHEN)) for giver in (MEI, LIN))
    outcome = do("The key is handed to Shen Yan.", wrong, right)
    assert (outcome.ok, codes(outcome)) == (True, ["changed-on-retry"])
    evidence = endpoint.requests[1]["messages"][-1]["content"]
    assert all(part in evidence for part in ("requirement at actions[0]", LIN, "set by event 1"))


def test_an_action_that_a_rule_demands_is_not_refused_as_an_addition(do):
    gift, text = ("give", LIN, KEY, ZHAO), "Zhao Qi got the key."
    script = calls(gift, text=text), calls(("go", LIN, "loc:ferry"), gift, text=text)
    outcome = do("Lin gets the key to Zhao Qi.", *script)
    assert (outcome.ok, codes(outcome)) == (True, ["added-on-retry"])


@pytest.mark.parametrize(
    "retry",
    [
        calls(("give", LIN, KEY, SHEN)),
        calls(("take", SHEN, KEY)),
        calls(("die", SHEN)),
        handover(LIN, SHEN),
    ],
)
def test_an_impossible_instruction_does_not_turn_into_another_deed(do, world, retry):
    outcome = do("Mei gives the key to Shen Yan.", calls(("give", MEI, KEY, SHEN)), retry)
    assert (outcome.ok, world.seq) == (False, 1)
    assert {"added-on-retry", "requirement"} <= set(codes(outcome))


def test_nor_is_half_of_it_committed(do, world):
    walk, gift = ("go", MEI, "loc:ferry"), ("give", MEI, KEY, ZHAO)
    outcome = do("Mei takes the key to Zhao Qi.", calls(walk, gift), calls(walk))
    assert (codes(outcome), world.seq) == (["dropped-on-retry", "requirement"], 1)


@pytest.mark.parametrize(
    ("instruction", "is_taken"),
    [("Lin gives Mei the key.", True), ("Mei gives Lin the key.", False)],
)
def test_parts_may_be_swapped_only_into_the_order_of_the_instruction(do, instruction, is_taken):
    script = calls(("give", MEI, KEY, LIN)), calls(("give", LIN, KEY, MEI))
    assert do(instruction, *script).ok == is_taken


def test_a_number_that_the_instruction_gives_is_kept(endpoint):
    endpoint.script(calls(("win", "d2", 100)), calls(("win", "d2", 4000)))
    with World.create("w.db", "sales-example") as world:
        assert not world.do("We won d2 for 100.", **endpoint.settings).ok


def test_a_call_is_quoted_and_what_follows_from_it_need_not_be_told(do, world):
    domain = world.domain()
    domain["triggers"].append(
        {
            "id": "curse",
            "for": "obj",
            "when": "changed(holder) and holder",
            "do": "holder.alive = False",
        }
    )
    assert world.evolve(domain).ok
    reply = calls(("give", LIN, KEY, MEI), text="Rain fell. Mei took the key.")
    reader = reading({"took": [moves(KEY, "holder", MEI)]})
    outcome = do("Lin gives Mei the key.", reply, reader, prose_check="block")
    assert (outcome.ok, outcome.diagnostics) == (True, ())
    assert world.why(KEY, "holder")[-1].quote == "Mei took the key."
    assert world.state()[MEI]["alive"] is False


def test_a_call_that_the_scene_does_not_show_is_reported(do):
    reply = calls(("give", LIN, KEY, MEI), text="Mei looked at the key.")
    outcome = do("Lin gives Mei the key.", reply, reading({}), prose_check="flag")
    assert codes(outcome) == ["change-not-shown"]
