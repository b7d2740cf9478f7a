"""The checks that hold an earlier value against a later one."""

import pytest

from tests.support.given import Given, to, town


def test_unchanged_is_judged_on_the_combined_result():
    world = town("{type: unchanged, object: 'char:*', field: gold}")
    world.accepts(to("Bo.gold", 6), to("Bo.gold", 5), to("Bo.title", "Sir"))
    fault = world.rejects(to("Bo.gold", 6))
    assert fault.message == "r: char:bo.gold would go from 5 to 6, but must stay as it is"
    assert (fault.object, fault.field, fault.expected, fault.actual) == ("char:bo", "gold", 5, 6)
    assert (fault.set_by.seq, fault.help) == (2, None)


def test_creating_and_deleting_are_changes():
    world = town("{type: unchanged, object: 'char:*', field: gold}")
    world.accepts(creates=["char:dee"], deletes=["char:cy"])
    world.accepts(creates=[{"id": "char:eve", "gold": 1}], deletes=["char:eve"])
    created = world.rejects(creates=[{"id": "char:fay", "gold": 1}])
    assert (
        created.help
        == "to exempt new entities, add the guard {type: exists, field: $id, at: before}"
    )
    deleted = world.rejects(deletes=["char:bo"])
    assert (
        deleted.message
        == "r: char:bo would be deleted, clearing its gold of 5, but must stay as it is"
    )
    assert (created.path, deleted.path) == ("creates[0]", "deletes[0]")


def test_a_star_is_any_field():
    world = town("{type: unchanged, object: 'obj:*', field: '*'}")
    world.accepts(to("key.price", 3), to("key.price", "2.5"), to("Bo.gold", 1))
    fault = world.rejects(to("key.name", "Key"), to("key.price", 3))
    assert (fault.object, fault.field, fault.path) == ("obj:key", "name", "state_changes[0]")
    assert fault.message == (
        'r: obj:key.name would go from null to "Key", but must stay as it is; '
        'obj:key.price would go from "2.5" to "3", but must stay as it is'
    )
    deleted, created = world.rejects(deletes=["key"]), world.rejects(creates=["obj:cup"])
    assert deleted.message == "r: obj:key would be deleted, but must stay as it is"
    assert (deleted.expected, deleted.actual) == ("obj:key", None)
    assert (created.field, created.expected, created.actual) == ("$id", None, "obj:cup")


def test_a_star_may_end_a_path():
    world = town("{type: unchanged, object: 'obj:*', field: 'holder.*'}")
    world.accepts(to("Bo.gold", 1))
    fault = world.rejects(to("Annie.gold", 1))
    assert (fault.object, fault.field) == ("char:ann", "gold")


def test_a_check_can_demand_a_change():
    world = town(
        "{not: {type: unchanged, object: 'char:*', field: title}}",
        when="{not: {type: unchanged, field: gold}}",
    )
    world.accepts(to("Bo.gold", 1), to("Bo.title", "Poor"))
    fault = world.rejects(to("Bo.gold", 2))
    assert (fault.message, fault.object, fault.field) == (
        "r: char:bo.title must change",
        "char:bo",
        "title",
    )


def test_not_changed_is_judged_at_each_change():
    world = town("{not: {type: changed, object: 'char:*', field: gold}}")
    found = world.when(to("Bo.gold", 6), to("Bo.gold", 5)).diagnostics
    assert [d.path for d in found] == ["state_changes[0]", "state_changes[1]"]


MOODS = (
    "type: transition, object: 'char:*', field: mood, allowed: {calm: [wary], wary: [calm, angry]"
)


def test_a_transition_is_judged_at_each_step():
    world = town(f"{{{MOODS}}}}}")
    fault = world.rejects(to("ann.mood", "angry"))
    assert (
        fault.message
        == 'r: char:ann.mood would go from "calm" to "angry", but may only go to ["wary"]'
    )
    assert (fault.expected, fault.actual, fault.help) == (["wary"], "angry", None)
    world.accepts(to("ann.mood", "wary"), to("ann.mood", "angry"), to("Bo.mood", "angry"))
    assert world.rejects(to("ann.mood", "calm")).message.endswith('but "angry" is final')


def test_a_first_value_must_be_initial():
    world = town(f"{{{MOODS}}}, initial: calm}}")
    world.accepts(to("Bo.mood", "calm"), creates=["char:dee"])
    fault = world.rejects(creates=[{"id": "char:eve", "mood": "wary"}])
    assert fault.message.endswith('from null to "wary", but may only start as ["calm"]')
    assert fault.help is None


def test_a_delete_is_a_step_to_null():
    world = town(f"{{{MOODS}, angry: [null]}}}}")
    world.accepts(to("Bo.mood", "wary"), to("cy.mood", "angry"))
    world.accepts(deletes=["cy"])
    assert (
        world.rejects(deletes=["Bo"]).help
        == 'clearing or deleting is a step to null, which "wary" does not list'
    )


@pytest.mark.parametrize(
    ("types", "allowed", "first", "second"),
    [
        ("{a: {fields: {f: {type: bool}}}}", "{true: [false], false: }", True, False),
        ("{a: {fields: {f: {type: bool}}}}", "{false: true}", False, True),
        ("{a: {fields: {f: {type: int}}}}", "{1: [2]}", 1, 2),
        ("{a: {fields: {f: {type: enum, values: [1, 2]}}}}", "{1: [2]}", 1, 2),
        ("{a: {fields: {f: {type: enum, values: ['1', x]}}}}", "{1: [x]}", "1", "x"),
        ("{a: {fields: {f: {type: text}}}}", "{null: ['1'], 1: [x]}", "1", "x"),
        ("{a: {fields: {f: {type: decimal}}}}", "{1.5: ['2.0']}", "1.50", 2),
        ("{}", "{1: [2]}", 1, 2),
        ("{}", "{1: [2]}", "1", 2),
    ],
)
def test_states_need_not_be_text(types, allowed, first, second):
    check = f"{{type: transition, object: 'a:*', field: f, allowed: {allowed}}}"
    world = Given(f"{{types: {types}, constraints: [{{id: r, check: {check}}}]}}")
    world.accepts(to("a:1.f", second), creates=[{"id": "a:1", "f": first}])
    assert world.rejects(to("a:1.f", first)).constraint == "r"


@pytest.mark.parametrize(
    ("field", "small", "large"),
    [
        ("gold", 1, 2),
        ("debt", "9.5", "10"),
        ("born", "1999-01-01", "2000-01-01"),
        ("tags", ["a"], ["b", "a"]),
    ],
)
@pytest.mark.parametrize(
    ("direction", "verb"),
    [("", "grow"), ("direction: increasing", "grow"), ("direction: down", "shrink")],
)
def test_monotonic(field, small, large, direction, verb):
    world = town(f"{{type: monotonic, object: 'char:*', field: {field}, {direction}}}")
    first, second = (small, large) if verb == "grow" else (large, small)
    world.accepts(creates=[{"id": "char:dee", field: first}])
    world.accepts(to(f"dee.{field}", second))
    assert world.rejects(to(f"dee.{field}", first)).message.endswith(f"but may only {verb}")


def test_a_number_that_only_grows_cannot_be_cleared():
    world = town("{type: monotonic, object: 'char:*', field: gold}")
    world.accepts(to("cy.gold", -1))
    assert world.rejects(to("cy.gold", None)).expected == -1


def test_a_set_that_only_shrinks_does_not_grow_from_unset():
    world = town("{type: monotonic, object: 'char:*', field: tags, direction: shrink}")
    assert world.rejects(to("Bo.tags", "a", "append")).constraint == "r"


def test_a_step_check_holds_each_member_of_a_set_against_itself():
    world = town("{type: monotonic, object: 'char:*', field: friends.gold}")
    world.accepts(to("cy.friends", ["ann", "bo"]))
    world.accepts(to("Bo.gold", 6), to("cy.friends", ["bo", "cy", "ann"]))
    assert world.rejects(to("Bo.gold", 1)).message.startswith(
        "r: char:cy.friends.gold would go from 6 to 1"
    )
    assert world.rejects(to("cy.friends", "ann", "remove")).expected == 10


def test_a_decimal_that_ends_as_it_began_wakes_no_rule():
    world = town("{type: equals, object: key, field: $by, value: gm}")
    world.accepts(to("key.price", 3), to("key.price", "2.5"))
