"""The page of a world that has actions, triggers, derived fields, dice and lists."""

from decimal import Decimal

import pytest
from playwright.sync_api import expect

from canonlog import World
from tests.support.arena import ANN, ARENA, BO
from tests.support.transactions import KEY, LIN, MEI, SHEN, call, change, tx

pytestmark = pytest.mark.browser


@pytest.fixture
def arena():
    with World.create("tale.db", ARENA) as world:
        yield world


def test_a_scene_has_its_calls_and_dice_and_each_change_its_cause(arena, show):
    calls = [call("pray", who=ANN), call("wager", who="Bo"), call("hit", who=ANN, by_how_much=10)]
    [roll] = arena.apply({"actions": calls}).effect.rolls
    page = show()
    scene = page.locator("#scene")
    expect(scene.locator(".calls li")).to_have_text(
        [
            "pray who Ann",
            "wager who Bo",
            "hit who Ann by_how_much 10",
            f"rolled d1000000 = {roll.total} ({roll.total})",
        ]
    )
    causes = ["action wager", "action pray", "action hit", "trigger death", "derived"]
    expect(scene.locator(".cause")).to_have_text(causes)
    expect(scene.locator(".changes li").first).to_have_text("bet 1 created action wager")

    scene.get_by_role("button", name="staked").click()
    expect(page.locator(".evidence")).to_contain_text("sum(b.stake for b in bet")
    scene.get_by_role("button", name="alive").click()
    expect(page.locator(".evidence")).to_contain_text("true → false trigger death")
    expect(page.locator(".history li").last).to_contain_text("trigger death")
    expect(show("tab=story&query=wager").locator(".entry")).to_have_count(1)


def test_the_rules_are_shown_as_they_were_written_with_their_record(world, show):
    world.act("drop", who=LIN, thing=KEY)
    world.act("drop", who=LIN, thing=KEY)
    world.apply(tx(change(KEY, "holder", MEI)))
    page = show("tab=rules")

    def entry(name):
        return page.locator(".rules li", has=page.get_by_text(name, exact=True))

    expect(entry("drop").locator("pre").first).to_have_text("who: char, thing: obj")
    assert "\nthing.holder = None\n" in entry("drop").locator("pre").last.inner_text()
    expect(entry("drop").locator(".badge")).to_have_text(["1 rejection", "1 call"])
    expect(entry("picked-up")).to_contain_text("fired in 1 event")
    expect(entry("loc.within")).to_contain_text("inside.inside")
    expect(entry("held-or-left").locator("pre")).to_have_text(["obj", "holder", "left_at == None"])
    expect(entry("thread-status")).to_contain_text("transition")
    page.get_by_role("searchbox").fill("injuries")
    expect(page.locator(".rules code")).to_have_text(["wound", "heal"])


def test_a_failed_requirement_shows_its_values(world, show):
    world.act("give", giver=MEI, thing=KEY, receiver=SHEN)
    values = show("tab=rejections").locator("#panel .diagnostic dd p")
    expect(values).to_have_text(
        [f"thing = the black key {KEY}", f"thing.holder = Lin Zheng {LIN}", f"giver = Mei {MEI}"]
    )


def test_a_list_keeps_its_order_and_each_repeat_has_its_own_event(arena, show):
    for how in ("jab", "duck", "jab"):
        arena.act("move", who=BO, how=how)
    arena.apply(tx(change(BO, "moves", ["duck", "jab", "jab", "run"])))
    page = show(f"at=4&entity={BO}")
    moves = page.locator("#panel .member")
    expect(moves).to_have_text(["jab", "duck", "jab"])
    for position, seq in [(0, 2), (2, 4)]:
        moves.nth(position).click()
        expect(page.locator(".evidence")).to_contain_text(f"event {seq}")
    steps = ["+ jab", "+ duck", "+ jab", "jab, duck, jab → duck, jab, jab, run"]
    history = page.locator(".history .step", has_text="moves")
    expect(history).to_have_text([f"moves: {step}" for step in steps])


def test_what_an_action_says_or_is_given_stays_text(show):
    markup = "</script><img src=x onerror=alert(2)>"
    say = {
        "description": markup,
        "params": {"words": {"type": "text"}, "price": {"type": "decimal", "default": 0}},
        "do": f'assert words != "{markup}!", "{markup}"\na["b"].said = words',
    }
    echo = {"id": markup, "for": "a:b", "when": "changed(said)", "do": "heard = True"}
    domain = {"entities": {"a:b": {}}, "actions": {"say": say}, "triggers": [echo]}
    with World.create("tale.db", domain) as world:
        assert world.act("say", words=markup, price=Decimal("0.10000000000000000001")).ok
        assert not world.act("say", words=f"{markup}!").ok
    page = show()
    expect(page.locator(".calls")).to_have_text(f"say words {markup} price 0.10000000000000000001")
    expect(page.locator(".cause").last).to_have_text(f"trigger {markup}")
    for tab in ("Log", "Rejections", "Rules"):
        page.get_by_role("tab", name=tab).click()
        expect(page.locator("#panel")).to_contain_text(markup)
        assert page.locator("img, body script:not(#content)").count() == 0
