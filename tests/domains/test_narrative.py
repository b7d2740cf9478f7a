"""The shipped rules let ordinary stories through, and stop the rest."""

import pytest

from tests.support.given import Given, shipped, to

DIES = to("Zhao Qi.alive", False)
BURNS = to("sword.destroyed", True)


def tale(*earlier):
    world = Given(shipped("narrative-example"))
    world.accepts(*earlier)
    return world


STORIES = {
    "a sword is taken from a body": [
        [DIES],
        [to("Mei.location", "ferry"), to("sword.holder", "Mei")],
    ],
    "a last gift": [[to("Mei.location", "ferry"), to("sword.holder", "Mei"), DIES]],
    "walk, hand over, leave": [
        [to("Lin.location", "ferry"), to("black-key.holder", "Zhao Qi"), to("Lin.location", "inn")]
    ],
    "dropped, and found later": [
        [to("sword.holder", None), to("sword.left_at", "ferry")],
        [to("Mei.location", "ferry"), to("sword.holder", "Mei"), to("sword.left_at", None)],
    ],
    "someone who is nowhere known": [[to("Mei.location", None), to("sword.holder", "Mei")]],
    "flee, and die there": [[to("Zhao Qi.location", "inn"), DIES]],
    "learn the truth, and die": [
        [to("Mei.knows", "fact:vault-empty", "append"), to("Mei.alive", False)]
    ],
    "a wound heals": [[to("Mei.injuries", "cut", "append")], [to("Mei.injuries", "cut", "remove")]],
    "a lie is believed, then doubted": [
        [to("Mei.believes", "fact:vault-of-gold", "append")],
        [to("Mei.believes", "fact:vault-of-gold", "remove")],
    ],
    "the remains are let go": [[BURNS], [to("sword.holder", None)]],
    "a thread is dropped and resumed": [
        [to("thread:vault.status", status)] for status in ("abandoned", "developing", "resolved")
    ],
    "the secret comes out in time": [
        [to("story.chapter", 40), to("Shen Yan.knows", "fact:vault-empty", "append")]
    ],
}


@pytest.mark.parametrize("scenes", STORIES.values(), ids=STORIES)
def test_an_ordinary_story_passes(scenes):
    world = tale()
    for changes in scenes:
        world.accepts(*changes)


def test_a_body_can_be_carried_when_the_transaction_says_so():
    tale(DIES).accepts(to("Zhao Qi.location", "inn"), operation="move_body")


def test_someone_may_enter_the_story_dead_with_what_they_knew():
    governor = {
        "id": "char:governor",
        "alive": False,
        "location": "loc:vault",
        "knows": ["vault-empty"],
    }
    tale().accepts(creates=[governor])


def test_a_thing_may_first_be_mentioned_on_a_body():
    tale(DIES).accepts(creates=[{"id": "obj:letter", "holder": "Zhao Qi"}])


def test_forgetting_is_allowed_with_a_warning():
    verdict = tale().when(to("Zhao Qi.knows", []))
    assert [(d.constraint, d.severity) for d in verdict.diagnostics] == [
        ("no-forgetting", "warning")
    ]


@pytest.mark.parametrize(
    ("earlier", "change", "rule"),
    [
        ([], to("sword.holder", "Mei"), "hand-to-hand"),
        ([to("Mei.alive", False)], to("black-key.holder", "Mei"), "dead-take-nothing"),
        ([DIES], to("Zhao Qi.alive", True), "death-is-final"),
        ([DIES], to("Zhao Qi.location", "inn"), "dead-stay-put"),
        ([DIES], to("Zhao Qi.believes", "vault-of-gold", "append"), "dead-learn-nothing"),
        ([], to("Mei.knows", "vault-of-gold", "append"), "knowledge-is-true"),
        ([], to("vault-empty.is_true", False), "knowledge-is-true"),
        ([BURNS], to("sword.destroyed", False), "destroyed-stays-so"),
        ([BURNS, to("sword.holder", None)], to("sword.holder", "Mei"), "destroyed-stays-so"),
        (
            [to("thread:vault.status", "resolved")],
            to("thread:vault.status", "developing"),
            "thread-status",
        ),
        ([to("story.day", 3)], to("story.day", 2), "time-moves-on"),
        ([], to("Shen Yan.knows", "vault-empty", "append"), "shen-yan-in-the-dark"),
    ],
)
def test_a_slip_in_continuity_is_stopped(earlier, change, rule):
    assert tale(*earlier).rejects(change).constraint == rule
