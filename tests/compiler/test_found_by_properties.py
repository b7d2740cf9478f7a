"""The smallest cases of faults that generated domains and texts brought to light."""

import pytest

from tests.support.given import TOWN, Given, mistakes, to

CHAR = {"type": "ref", "to": "char"}
NUMBERS = {"type": "list", "of": "int"}


def with_fields(fields):
    char = {"fields": TOWN["types"]["char"]["fields"] | fields}
    return TOWN | {"types": TOWN["types"] | {"char": char}}


def ruled(check, **rest):
    return Given(TOWN | {"constraints": [{"id": "r", "for": "char", "check": check} | rest]})


def done(text, *changes, **fields):
    """Ann, after the changes and then the statements, in which she is `who`."""
    world = Given(with_fields(fields) | {"actions": {"it": {"params": {"who": CHAR}, "do": text}}})
    world.accepts(*changes)
    world.accepts(actions=[{"name": "it", "args": {"who": "ann"}}])
    return world["char:ann"]


@pytest.mark.parametrize(
    "text",
    [
        "who.line = who.scores",
        "who.line += who.scores",
        "who.line = who.scores + []",
        "who.line = [score for score in who.scores]",
        "who.line = [who.scores[0], who.scores[-1]]",
        "for score in who.scores:\n    who.line += score",
    ],
)
def test_a_set_is_gone_through_in_order_however_it_was_filled(text):
    assert done(text, to("ann.scores", [10, 9]), line=NUMBERS)["line"] == [9, 10]


def test_a_set_is_in_order_in_a_text_and_in_a_derived_list():
    line = NUMBERS | {"derived": "scores"}
    ann = done('who.title = f"{who.scores}"', to("ann.scores", [10, 9]), line=line)
    assert (ann["title"], ann["line"]) == ("9, 10", [9, 10])


def test_a_rule_is_not_broken_unseen_by_refilling_a_set():
    world = ruled("scores[0] != 2")
    world.accepts(to("ann.scores", [1, 2]))
    world.accepts(to("ann.scores", 1, "remove"), to("ann.scores", 1, "append"))
    assert world.audit() == []


def test_a_set_that_was_never_filled_can_be_copied():
    assert done("who.scores = char['bo'].scores", to("ann.scores", [1]))["scores"] == []


def test_a_new_entity_did_not_hold_what_nobody_held():
    world = ruled("before(len([o for o in obj if o.holder == self])) == 0", when="not before(self)")
    world.accepts(to("key.holder", None))
    world.accepts(creates=["char:dee"])


@pytest.mark.parametrize(
    ("sought", "holder"),
    [("None", None), ("by", "bo"), ("title", "bo"), ("f'char:{name}'", "bo"), ("by or self", "bo")],
)
def test_a_loop_is_watched_where_no_reference_leads_to_what_it_seeks(sought, holder):
    world = ruled(f"all(o.price < 9 for o in obj if o.holder == ({sought})) or self != 'char:cy'")
    world.accepts(to("key.holder", holder), to("cy.title", "char:bo"), to("cy.name", "bo"))
    assert world.rejects(to("key.price", 9), by="char:bo").constraint == "r"


def test_the_earlier_link_of_a_new_entity_is_null_inside_another_before_too():
    world = ruled("before(before(location).capacity) == None", when="not before(self)")
    world.accepts(creates=[{"id": "char:dee", "location": "inn"}])


@pytest.mark.parametrize("text", ["title", "'char:bo'", "f'char:{gold}'"])
def test_a_derived_reference_is_not_made_of_text(text):
    [mistake] = mistakes(with_fields({"ally": CHAR | {"derived": text}}))
    assert mistake.message == "this is text, not an entity"


def test_a_derived_reference_keeps_to_its_type():
    world = Given(with_fields({"ally": CHAR | {"derived": "self if alive else location"}}))
    assert "loc:inn is no char" in world.rejects(to("ann.alive", False)).message
