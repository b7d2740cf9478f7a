"""What `do` and `context` are reminded of."""

import pytest

from tests.support.transactions import LIN, MEI, SHEN, handover

MODEL = {"model": "scripted", "base_url": "http://127.0.0.1:9/v1"}  # It is never called.


def sent(world, instruction, **options):
    return world.context(instruction, **MODEL, **options)[-1]["content"]


@pytest.fixture
def story(world):
    world.apply({"text": "Lin lowered his voice. The password at the ferry was heron."})
    world.apply_many({"text": f"It rained on day {n}. " * 30} for n in range(40))
    return world


@pytest.mark.parametrize("budget", [1500, 3000])
def test_the_latest_scene_and_an_old_one_that_bears_on_it_fit_the_budget(story, budget):
    request = story.first_request("Mei gives the password.", **MODEL, budget=budget)
    said = request.messages[-1]["content"]
    assert ("was heron" in said, "day 39" in said, request.tokens <= budget) == (True, True, True)


def test_an_agent_is_reminded_too(story):
    assert "was heron" in story.describe("Mei gives the password.")["memory"]


def test_a_viewpoint_recalls_only_its_own_scenes(story, endpoint):
    endpoint.script(handover(LIN, SHEN))
    story.do("The new password is egret.", viewpoint=MEI, prose=False, **endpoint.settings)
    recalled = sent(story, "Say the password.", viewpoint=MEI)
    assert ("egret" in recalled, "heron" in recalled) == (True, False)
    assert "egret" not in sent(story, "Say the password.", viewpoint=SHEN)


def test_what_is_undone_is_forgotten(world):
    world.apply({"text": "The password was heron."})
    assert "heron" in sent(world, "Say the password.")
    world.undo()
    world.apply({"text": "Nobody spoke."})
    assert "heron" not in sent(world, "Say the password.")
