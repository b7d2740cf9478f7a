"""The scenes of `do`, held against their changes by a scripted reader."""

from pathlib import Path

import pytest

from tests.support.reader import answering, conflict, moves, reading
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO, change, codes, handover, tx

GIFT = "Lin pressed the key\ninto Mei's hand."
WALK = "Long after the lamps were out, Mei crossed the sleeping town and came down to the ferry."
SCENES = {
    "pressed the key": [moves(KEY, "holder", MEI)],
    "came down": [moves(MEI, "location", "loc:ferry")],
    "drowned": [moves(ZHAO, "alive", False)],
    "twirled": [moves(KEY, "holder", SHEN, shown=False)],
    "of glass": [conflict("Iron")],
}


def do(world, endpoint, *scenes, **options):
    replies = iter(handover(LIN, MEI, text=scene) for scene in scenes)
    endpoint.script(reading(SCENES, lambda request: next(replies)))
    return world.do("Mei gets the key.", **endpoint.settings, **options)


def test_a_scene_gives_its_changes_their_quotes(world, endpoint):
    assert codes(do(world, endpoint, f"It rained. {GIFT}")) == []
    assert world.why(KEY, "holder")[-1].quote == GIFT


def test_a_scene_at_odds_with_its_changes_is_never_committed_unasked(world, endpoint):
    outcome = do(world, endpoint, *["Zhao Qi drowned."] * 3)
    assert (outcome.ok, outcome.attempts, world.seq) == (False, 3, 1)


@pytest.mark.parametrize(
    ("scene", "check", "is_kept"),
    [("It rained.", None, True), ("It rained.", "block", False), ("Zhao Qi drowned.", None, False)],
)
def test_a_small_readers_silence_only_warns(world, endpoint, scene, check, is_kept):
    Path("canonlog.toml").write_text("[models.scripted]\nsmall = true")
    endpoint.script(handover(LIN, MEI, text=scene), answering({"Does Zhao Qi die?": "drowned"}))
    outcome = world.do("Mei gets the key.", attempts=1, prose_check=check, **endpoint.settings)
    assert (outcome.ok, "change-not-shown" in codes(outcome)) == (is_kept, True)


def test_a_scene_that_omits_or_exceeds_its_changes_is_flagged(world, endpoint):
    outcome = do(world, endpoint, "Zhao Qi drowned.", prose_check="flag")
    assert (outcome.ok, codes(outcome)) == (True, ["change-not-shown", "undeclared-change"])


def test_a_scene_need_not_show_a_field_that_is_never_read(world, endpoint):
    endpoint.script(tx(change("clock:story", "day", 2), text="Dawn came."))
    assert world.do("A day passes.", prose_check="block", **endpoint.settings).ok
    assert len(endpoint.requests) == 1


def test_or_is_bounced_with_the_fault(world, endpoint):
    outcome = do(world, endpoint, "It rained.", GIFT)
    assert (outcome.attempts, codes(outcome), outcome.text) == (2, [], GIFT)
    assert "does not show that obj:black-key.holder becomes char:mei" in str(endpoint.requests)


@pytest.mark.parametrize("check", [None, "flag"])
def test_a_scene_that_cannot_be_read_is_kept_only_when_asked_for(world, endpoint, check):
    endpoint.script(handover(LIN, MEI, text=GIFT), "What?")
    outcome = world.do("Mei gets the key.", prose_check=check, **endpoint.settings)
    assert (outcome.ok, outcome.attempts, codes(outcome)) == (bool(check), 1, ["not-read"])


def test_a_reading_that_fails_once_is_made_again(world, endpoint):
    endpoint.script(handover(LIN, MEI, text=GIFT), "What?", reading(SCENES))
    assert codes(world.do("Mei gets the key.", **endpoint.settings)) == []


def test_a_scene_may_use_a_name_that_it_gives(world, endpoint):
    changes = change(MEI, "name", "Yun"), change("Yun", "location", "loc:ferry")
    endpoint.script(reading(SCENES, tx(*changes, text=WALK)))
    assert world.do("Mei leaves as Yun.", **endpoint.settings).ok
    assert world.state()[MEI]["location"] == "loc:ferry"


def test_a_scene_may_bring_in_a_namesake_of_its_viewpoint(world, endpoint):
    twin = {"id": "char:twin", "name": "Shen Yan"}
    endpoint.script(reading(SCENES, tx(creates=[twin], text="A stranger came.")))
    assert world.do("A namesake comes.", viewpoint="Shen Yan", **endpoint.settings).ok


def test_a_scene_that_takes_the_wrong_holder_for_granted_is_at_odds(world, endpoint):
    outcome = do(world, endpoint, f"Shen Yan twirled it. {GIFT}", prose_check="flag")
    assert codes(outcome) == ["contradiction"]


def test_a_scene_must_keep_to_a_definition(world, endpoint):
    world.apply(tx(change(KEY, "definition", "Iron.")))
    outcome = do(world, endpoint, f"{GIFT} It was of glass.", GIFT)
    assert (outcome.attempts, outcome.text) == (2, GIFT)


@pytest.mark.parametrize(
    ("told", "found"),
    [
        ([("add", -3)], []),
        ([("set", 7)], []),
        ([("add", -1), ("add", -2)], []),
        ([("add", -3), ("add", -3)], ["undeclared-change"]),
        ([("add", 3)], ["change-not-shown", "undeclared-change"]),
    ],
)
def test_a_count_may_be_told_by_its_steps_or_its_result(world, endpoint, told, found):
    world.evolve(
        {
            "extends": "narrative-example",
            "types": {"char": {"fields": {"coins": {"type": "int", "default": 10}}}},
        }
    )
    script = {"paid": [moves(MEI, "coins", to, op) for op, to in told]}
    endpoint.script(reading(script, tx(change(MEI, "coins", 7), text="Mei paid.")))
    assert codes(world.do("Mei pays three.", prose_check="flag", **endpoint.settings)) == found
