"""Rules that people ask for, each a constraint with no code."""

import pytest

from tests.support.given import Given, to, town


def test_handing_over_needs_the_same_place():
    world = town(
        when="""
            - {type: changed, field: holder}
            - {type: exists, field: holder}
            - {type: exists, field: holder, at: before}
        """,
        check="""
            {type: equals, object: "obj:*", field: holder.location,
             value: {field: holder.location, at: before}}
        """,
    )
    fault = world.rejects(to("key.holder", "cy"))
    assert (fault.expected, fault.actual) == ("loc:inn", "loc:road")
    world.accepts(to("cy.location", "inn"), to("key.holder", "cy"), to("cy.location", "road"))
    world.accepts(to("key.holder", None), to("key.holder", "Bo"))


TOTAL = "total: gold, over: 'char:*'"


@pytest.mark.parametrize(
    "check",
    [
        f"{{type: unchanged, field: {{{TOTAL}}}}}",
        f"{{type: unchanged, object: 'char:*', field: {{{TOTAL}}}}}",
        f"{{type: equals, field: {{{TOTAL}}}, value: {{{TOTAL}, at: before}}}}",
        f"{{type: equals, field: {{{TOTAL}}}, value: 15}}",
    ],
)
def test_gold_is_conserved(check):
    world = town(check)
    world.accepts(to("ann.gold", -3, "add"), to("Bo.gold", 3, "add"))
    fault = world.rejects(to("Bo.gold", 1, "add"))
    assert (fault.expected, fault.actual) == (15, 16)
    assert world.rejects(deletes=["Bo"]).actual == 7
    assert world.rejects(creates=[{"id": "char:dee", "gold": 1}]).actual == 16


@pytest.mark.parametrize(
    ("when", "check"),
    [
        ("{type: changed, field: gold}", "{type: equals, object: 'char:*', field: $by, value: gm}"),
        ("{type: changed, object: 'char:*', field: gold}", "{type: equals, field: $by, value: gm}"),
        (
            "{type: not_equals, field: $by, value: gm}",
            "{type: unchanged, object: 'char:*', field: gold}",
        ),
        (
            "{type: not_equals, field: $by, value: gm}",
            "{type: monotonic, object: 'char:*', field: gold, direction: down}",
        ),
        ("{type: not_equals, field: $by, value: gm}", f"{{type: unchanged, field: {{{TOTAL}}}}}"),
        (
            None,
            """any: [{type: equals, field: $by, value: gm},
                     {type: unchanged, object: "char:*", field: gold}]""",
        ),
    ],
)
def test_only_the_game_master_awards_gold(when, check):
    world = town(check, when)
    world.accepts(to("Bo.gold", 5, "add"), by="gm")
    world.accepts(to("Bo.location", "road"), by="player")
    assert world.rejects(to("Bo.gold", 5, "add"), by="player").constraint == "r"


def test_an_order_has_at_most_six_lines():
    world = Given("""
        types:
          order: {}
          line: {fields: {order: {type: ref, to: order}}}
        entities: {order:1: {}, order:2: {}, line:other: {order: order:2}}
        constraints:
          - id: six-lines
            check: {type: range, object: "order:*", field: {count: "line:*", by: order}, max: 6}
    """)
    world.accepts(creates=[{"id": f"line:{n}", "order": "order:1"} for n in range(6)])
    fault = world.rejects(creates=[{"id": "line:7", "order": "order:1"}])
    assert (fault.object, fault.expected, fault.actual) == ("order:1", {"max": 6}, 7)
    assert world.rejects(to("line:other.order", "order:1")).actual == 7
    world.accepts(to("line:other.order", "order:1"), deletes=["line:0"])


def test_a_closed_deal_can_be_neither_edited_nor_deleted():
    world = Given("""
        types:
          deal:
            fields:
              stage: {type: enum, values: [Open, Won, Lost], default: Open}
        constraints:
          - id: frozen
            when:  {type: in, field: stage, values: [Won, Lost], at: before}
            check: {type: unchanged, object: "deal:*", field: "*"}
    """)
    world.accepts(creates=["deal:1", "deal:2"])
    world.accepts(to("deal:1.stage", "Won"), to("deal:1.name", "Pumps"), deletes=["deal:2"])
    assert world.rejects(to("deal:1.name", "Valves")).field == "name"
    assert world.rejects(to("deal:1.stage", "Open")).field == "stage"
    assert world.rejects(deletes=["deal:1"]).constraint == "frozen"


def test_a_secret_stays_unknown_to_one_character_until_chapter_40():
    world = town(
        "{type: not_contains, object: Bo, field: tags, value: the secret}",
        when="{type: range, object: 'clock:story', field: chapter, max: 39}",
    )
    learns = to("Bo.tags", "the secret", "append")
    world.accepts(to("ann.tags", "the secret", "append"), to("story.chapter", 39))
    assert (
        world.rejects(learns).help
        == "the rule applies because clock:story.chapter is 39 (since event 2)"
    )
    world.accepts(learns, to("story.chapter", 40))
    assert world.rejects(to("story.chapter", 39)).object == "char:bo"
