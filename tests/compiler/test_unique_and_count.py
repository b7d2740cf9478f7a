"""The checks that hold an entity against its peers."""

import pytest

from tests.support.given import Given, to, town


def test_unique():
    world = town("{type: unique, object: 'char:*', field: name}")
    world.accepts(to("loc:road.name", "Bo"), creates=["char:dee"])
    world.accepts(to("char:bo.name", "Ann Lee"), to("char:ann.name", "Bo"))
    fault = world.rejects(to("cy.name", "Bo"))
    assert fault.message == 'r: char:cy.name is "Bo", and so is char:ann.name'
    assert (fault.object, fault.field, fault.actual, fault.set_by.seq) == (
        "char:cy",
        "name",
        "Bo",
        3,
    )


def test_two_that_clash_are_one_fault():
    world = town("{type: unique, object: 'char:*', field: debt}")
    assert world.rejects(to("Bo.debt", "1.0"), to("cy.debt", 1)).object == "char:bo"


def test_long_texts_that_start_alike_do_not_clash():
    world = town("{type: unique, object: 'char:*', field: title}")
    world.accepts(to("Bo.title", "x" * 500 + "a"), to("cy.title", "x" * 500 + "b"))


def test_unique_among_those_that_pass_the_guard():
    world = town(
        "{type: unique, object: 'char:*', field: tags}", "{type: equals, field: alive, value: true}"
    )
    world.accepts(to("Bo.tags", ["king"]), to("Bo.alive", False), to("cy.tags", ["tall", "king"]))
    assert world.rejects(to("Bo.alive", True)).actual == "king"


def test_unique_through_a_path():
    world = town("{type: unique, object: 'obj:*', field: holder.location}")
    world.accepts(creates=[{"id": "obj:cup", "holder": "cy"}])
    assert world.rejects(to("cy.location", "inn")).object == "obj:cup"


def test_unique_as_part_of_a_check_binds_the_one_that_did_not_change():
    world = town("""
        object: "char:*"
        any: [{type: unique, field: gold}, {type: exists, field: title}]
    """)
    assert world.rejects(to("cy.title", "Copycat"), to("cy.gold", 5)).object == "char:bo"


def test_not_unique():
    world = town("{not: {type: unique, object: 'char:*', field: location}}")
    fault = world.rejects(to("Bo.location", "road"))
    assert fault.message == "r: char:ann.location must be shared with another entity"
    assert (fault.object, fault.field) == ("char:ann", "location")


def test_count():
    world = town("{type: count, object: 'char:*', min: 3, max: 4}")
    world.accepts(creates=["char:dee", "loc:sea"])
    fault = world.rejects(creates=["char:eve"])
    assert fault.message == "r: the number of char:* is 5, but must be from 3 to 4"
    assert (fault.object, fault.field, fault.actual, fault.path) == (None, None, 5, "creates[0]")
    assert world.rejects(deletes=["dee", "cy"]).actual == 2


IS_CALM = "{type: equals, field: mood, value: calm}"


@pytest.mark.parametrize(
    ("where", "when"),
    [
        (f"where: {IS_CALM}", None),
        ("", IS_CALM),
        ("", "{type: equals, object: 'char:*', field: mood, value: calm}"),
        (
            "where: {type: exists, field: alive}",
            f"[{IS_CALM}, {{type: exists, object: inn, field: name}}]",
        ),
    ],
)
def test_the_ways_to_say_which_are_counted(where, when):
    world = town(f"{{type: count, object: 'char:*', value: 1, {where}}}", when)
    world.accepts(to("Bo.mood", "calm"), to("ann.mood", "wary"))
    assert (
        world.rejects(to("cy.mood", "calm")).message
        == "r: the number of matching char:* is 2, but must be 1"
    )
    assert world.rejects(deletes=["Bo"]).actual == 0


def test_a_count_can_be_the_condition_of_an_operation():
    world = town(
        "{type: count, object: 'char:*', where: {type: exists, field: gold}, value: 0}",
        when="{type: equals, field: $operation, value: close_books}",
    )
    world.accepts(operation="trade")
    assert world.rejects(operation="close_books").actual == 2


def test_a_count_can_be_due_at_a_change():
    world = town("{type: count, object: 'char:*', max: 2}", when="{type: changed, field: mood}")
    world.accepts(creates=["char:dee"])
    assert world.rejects(to("Bo.mood", "calm")).object == "char:bo"


def test_a_count_can_be_due_for_each_of_another_type():
    world = town(
        "{type: count, object: 'char:*', max: {field: capacity}}",
        when="{type: exists, object: 'loc:*', field: definition}",
    )
    assert world.rejects(to("inn.definition", "Holds everyone.")).object == "loc:inn"


def test_an_admitted_clash_excuses_no_other_value():
    world = town("{type: unique, object: 'char:*', field: gold}")
    world.admits(to("cy.gold", 5))
    assert world.rejects(to("cy.gold", 10)).actual == 10


def test_a_count_can_be_due_for_the_entities_that_were_something():
    world = town(
        "{type: count, object: 'char:*', max: 2}",
        when="""
            - {type: exists, object: story, field: chapter}
            - {type: equals, field: mood, value: calm, at: before}
        """,
    )
    assert world.rejects(to("ann.mood", "wary")).object == "char:ann"


def test_a_guard_on_a_field_called_operation_says_who_the_peers_are():
    fields = {"operation": {"type": "text"}, "slot": {"type": "int"}}
    check = {"type": "unique", "field": "slot"}
    rule = {"id": "one-cut", "for": "job", "when": "operation == 'cut'", "check": check}
    jobs = {"job:a": {"operation": "cut", "slot": 1}, "job:b": {"operation": "weld", "slot": 2}}
    world = Given({"types": {"job": {"fields": fields}}, "entities": jobs, "constraints": [rule]})
    world.accepts(to("job:a.slot", 2))
    assert world.rejects(to("job:b.operation", "cut")).constraint == "one-cut"
