"""A change to a long set is judged by the members that it concerns, with the same verdicts."""

import pytest

from tests.support.given import TOWN, Given, to

CROWD = [f"char:n{number}" for number in range(50)]


def crowded(check):
    entities = {i: {} for i in CROWD} | {"char:host": {"friends": CROWD}}
    rule = {"id": "r", "for": "char", "check": check}
    return Given(TOWN | {"entities": TOWN["entities"] | entities, "constraints": [rule]})


@pytest.mark.parametrize(
    "check",
    ["all(f.alive for f in friends)", "all(f.gold for f in friends if not f.alive)"],
)
def test_newcomers_and_changed_members_are_judged(check):
    world = crowded(check)
    world.accepts(to("host.friends", "cy", "append"))
    world.accepts(creates=[{"id": "char:ghost", "alive": False}])
    assert world.rejects(to("host.friends", "ghost", "append")).object == "char:ghost"
    assert world.rejects(to("n7.alive", False)).object == "char:n7"
    both = to("host.friends", "bo", "append"), to("n7.alive", False)
    assert world.rejects(*both).object == "char:n7"
    world.accepts(to("host.friends", "n7", "remove"), to("n7.alive", False))


def test_a_test_that_reads_more_than_the_member_is_judged_for_all():
    world = crowded("all(len(friends) < 51 or f.gold for f in friends)")
    assert world.rejects(to("host.friends", "bo", "append")).constraint == "r"


def test_an_append_reads_none_of_the_other_members(monkeypatch):
    world, read = crowded("all(f.alive for f in friends)"), []
    entity = world.state.entity
    monkeypatch.setattr(world.state, "entity", lambda i: read.append(i) or entity(i))
    world.accepts(to("char:host.friends", "char:bo", "append"))
    assert "char:bo" in read and not set(read) & set(CROWD)


def test_a_member_of_a_long_set_is_still_referred_to():
    world = crowded("alive")
    still = world.rejects(to("host.friends", "bo", "append"), deletes=["char:n7"])
    assert still.code == "still-referenced"
    world.accepts(to("host.friends", "n7", "remove"), deletes=["char:n7"])
