"""When a rule is judged, on whom, and how its faults are reported."""

import pytest

from canonlog.compiler import Diagnostic, SetBy
from tests.support.given import Given, to, town, yaml

SOLVENT = "{type: range, object: 'char:*', field: gold, min: 0}"
WAS_DEAD = "{type: equals, field: alive, value: false, at: before}"
STAYS = "{type: unchanged, object: 'char:*', field: location}"


def test_a_diagnostic_carries_its_evidence():
    rule = {
        "id": "still",
        "rule": "The dead do not travel.",
        "when": yaml(WAS_DEAD),
        "check": yaml(STAYS),
    }
    world = town(constraints=[rule])
    world.accepts(to("Bo.alive", False), to("Bo.location", "road"), by="gm")
    assert world.rejects(to("Bo.location", "inn")) == Diagnostic(
        "constraint",
        "The dead do not travel: "
        "char:bo.location would go from loc:road to loc:inn, but must stay as it is",
        "state_changes[0]",
        object="char:bo",
        field="location",
        constraint="still",
        expected="loc:road",
        actual="loc:inn",
        set_by=SetBy(2, "gm", None),
        help="the rule applies because char:bo.alive is false (since event 2)",
    )


def test_the_grounds_date_only_what_is_already_in_the_log():
    guards = """
        - {type: exists, field: gold}
        - {type: in, field: mood, values: [angry]}
        - {type: range, field: location.capacity, max: 2}
    """
    world = town("{type: exists, object: ann, field: title}", guards)
    assert world.rejects(to("ann.mood", "angry")).help == (
        'the rule applies because char:ann.mood is "angry" '
        "and loc:inn.capacity is 2 (since event 1)"
    )


def test_a_glob_gives_one_diagnostic_for_each_entity_in_order():
    found = town(SOLVENT).when(to("cy.gold", -1), to("ann.gold", -1)).diagnostics
    assert [(d.object, d.path) for d in found] == [
        ("char:ann", "state_changes[1]"),
        ("char:cy", "state_changes[0]"),
    ]


def test_a_glob_may_pick_some_of_a_type():
    world = town("{type: range, object: 'char:b*', field: gold, min: 0}")
    world.accepts(to("ann.gold", -1))
    assert world.rejects(to("Bo.gold", -1)).object == "char:bo"


def test_a_new_entity_is_judged_on_the_fields_that_it_lacks():
    assert (
        town("{type: exists, object: 'loc:*', field: name}").rejects(creates=["loc:sea"]).path
        == "creates[0]"
    )


def test_a_deleted_entity_leaves_a_glob_but_not_a_rule_that_names_it():
    town("{type: exists, object: 'char:*', field: name}").accepts(deletes=["Bo"])
    assert (
        town("{type: exists, object: Bo, field: name}").rejects(deletes=["Bo"]).object == "char:bo"
    )


def test_a_rule_waits_for_the_entity_that_it_names():
    world = town("{type: range, object: 'char:dee', field: gold, min: {field: gold, object: Bo}}")
    world.accepts(to("Bo.gold", 6))
    assert world.rejects(creates=[{"id": "char:dee", "gold": 5}]).object == "char:dee"


def test_a_rule_that_reads_nothing_of_its_glob_binds_though_nothing_matches():
    world = town("{type: range, object: 'obj:z*', field: {total: gold, over: 'char:*'}, max: 15}")
    assert world.rejects(to("Bo.gold", 6)).actual == 16


def test_a_long_list_of_findings_is_cut():
    world = town("{type: range, object: 'char:*', field: scores, max: 0}")
    assert world.rejects(to("Bo.scores", [1, 2, 3])).message.endswith("is 3, but must be at most 0")
    assert world.rejects(to("Bo.scores", [1, 2, 3, 4, 5])).message.endswith(
        "is 3, but must be at most 0; and 2 more"
    )


def test_a_warning_lets_the_transaction_through():
    world = town(constraints=[{"id": "r", "severity": "warning", "check": yaml(SOLVENT)}])
    verdict = world.when(to("Bo.gold", -1))
    assert verdict.ok
    assert [d.severity for d in verdict.diagnostics] == ["warning"]


def test_a_rule_without_a_check_is_kept_and_not_enforced():
    world = town(constraints=[{"id": "tone", "rule": "Be brief", "severity": "warning"}])
    [rule] = world.domain.rules
    assert (rule.id, rule.words, rule.severity, rule.check) == ("tone", "Be brief", "warning", None)
    world.accepts(to("Bo.gold", -1))


def test_a_guard_on_another_entity_wakes_every_instance():
    world = town(
        "{type: exists, object: 'char:*', field: gold}",
        "{type: range, object: story, field: chapter, min: 2}",
    )
    fault = world.rejects(to("Bo.title", "Sir"), to("story.chapter", 2))
    assert (fault.object, fault.path) == ("char:cy", "state_changes[1]")


def test_the_glob_may_stand_in_the_guard():
    world = town(
        "{type: range, object: story, field: chapter, min: 2}",
        "{type: changed, object: 'char:*', field: alive}",
    )
    assert world.rejects(to("Bo.alive", False)).object == "clock:story"
    world.accepts(to("story.chapter", 2), to("Bo.alive", False))


def test_a_rule_with_changed_is_not_woken_by_its_other_inputs():
    world = town("{type: exists, object: 'char:*', field: title}", "{type: changed, field: gold}")
    world.accepts(to("Bo.title", "Sir"), to("Bo.gold", 1), to("Bo.title", None))


def test_all_creates_are_one_step_and_so_are_all_deletes():
    world = town("{type: count, object: 'char:*', value: 5}", "{type: changed, field: $id}")
    world.accepts(creates=["char:dee", "char:eve"])
    found = world.when(deletes=["dee", "eve"]).diagnostics
    assert [(d.path, d.actual) for d in found] == [("deletes[0]", 3), ("deletes[1]", 3)]


@pytest.mark.parametrize("guard", ["type: in, values: [5]", "type: range, min: 5"])
def test_a_guard_on_what_an_entity_was_spares_a_new_one(guard):
    world = town(
        "{type: unchanged, object: 'char:*', field: '*'}", f"{{{guard}, field: gold, at: before}}"
    )
    world.accepts(creates=[{"id": "char:dee", "gold": 5}])
    assert world.rejects(to("dee.title", "Sir")).object == "char:dee"
    assert world.rejects(to("cy.title", "Sir")).object == "char:cy"  # They still hold on null.


def test_a_guard_on_what_another_entity_was_binds_a_new_one():
    world = town(
        "{type: unchanged, object: 'char:*', field: '*'}",
        "{type: range, object: story, field: chapter, max: 1, at: before}",
    )
    assert world.rejects(creates=["char:dee"]).object == "char:dee"


def test_a_rule_on_the_caller_alone_binds_every_transaction():
    world = town("{type: in, field: $by, values: [gm]}")
    world.accepts(by="gm")
    fault = world.rejects(text="Nothing happens.")
    assert (fault.message, fault.field, fault.path) == (
        'r: $by is "user", but must be one of ["gm"]',
        "$by",
        "",
    )
    assert world.audit() == []


@pytest.mark.parametrize("when", [None, "{type: range, object: story, field: chapter, max: 9}"])
def test_a_rule_on_the_caller_with_an_object_says_who_may_touch_it(when):
    world = town("{type: equals, object: 'obj:*', field: $by, value: gm}", when)
    world.accepts(to("Bo.gold", 1), to("story.chapter", 2))
    world.accepts(to("key.price", 1), by="gm")
    assert world.rejects(to("key.name", "Key")).object == "obj:key"
    assert world.rejects(deletes=["key"]).object == "obj:key"


def test_the_caller_can_be_held_against_a_field():
    world = town(
        "{type: equals, object: 'obj:*', field: holder, at: before, value: {field: $by}}",
        "{type: changed, field: holder}",
    )
    assert world.rejects(to("key.holder", "Bo"), by="char:bo").actual == "char:ann"
    world.accepts(to("key.holder", "Bo"), by="char:ann")


def test_all_faults_come_in_one_pass_in_a_fixed_order():
    found = town(SOLVENT).when(
        to("Bo.gold", -1), to("cy.mood", "x"), to("ann.gold", 1, from_=0),
        creates=["x"], deletes=["inn"], assertions=["a"],
    ).diagnostics  # fmt: skip
    codes = [
        "schema",
        "wrong-type",
        "stale-from",
        "still-referenced",
        "constraint",
        "unknown-assertion",
    ]
    assert [d.code for d in found] == codes


def test_a_faulty_change_is_reported_once_and_not_by_its_consequences():
    world = town("{type: unchanged, field: {total: gold, over: 'char:*'}}")
    assert (
        world.rejects(to("ann.gold", 9), to("Bo.gold", "6"), to("Bo.gold", 7, from_=6)).code
        == "wrong-type"
    )
    assert world.rejects(to("ann.gold", 9), to("Boo.gold", 6)).code == "unknown-object"


def test_a_faulty_change_hides_no_fault_of_another_entity():
    found = (
        town(SOLVENT).when(to("Bo.gold", "x"), to("Zed.gold", 1), to("ann.gold", -1)).diagnostics
    )
    assert [d.code for d in found] == ["wrong-type", "unknown-object", "constraint"]


def test_a_faulty_create_or_delete_is_reported_once():
    world = town("{type: exists, object: 'loc:*', field: capacity}")
    assert world.rejects(creates=[{"id": "loc:sea", "capacity": "x"}]).code == "wrong-type"
    assert world.rejects(to("Bo.location", "lock:sea"), creates=["lock:sea"]).code == "unknown-type"
    counted = town("{type: count, object: 'char:*', value: 3}")
    assert counted.rejects(creates=["chr:dee"], deletes=["Bo"]).code == "unknown-type"
    assert counted.rejects(creates=["char:dee"], deletes=["Boo"]).code == "unknown-object"
    assert counted.rejects(creates=["char:dee"], deletes=["ann"]).code == "still-referenced"


def test_an_admitted_violation_blocks_nothing_else():
    world = town("""
        object: "char:*"
        all: [{type: range, field: gold, min: 0}, {type: range, field: weight, max: 9}]
    """)
    world.admits(to("Bo.gold", -1))
    world.accepts(to("Bo.weight", 1), to("ann.gold", 1))
    assert world.rejects(to("Bo.weight", 10)).field == "weight"
    assert world.rejects(to("Bo.gold", -2)).actual == -2
    assert [(d.object, d.actual, d.path) for d in world.audit()] == [("char:bo", -1, "")]
    world.accepts(to("Bo.gold", 0))
    assert world.audit() == []


@pytest.mark.parametrize("check", ["type: in, values: [1, 2]", "type: not_contains, value: 7"])
def test_an_admitted_member_does_not_freeze_its_set(check):
    world = town(f"{{object: 'char:*', field: scores, {check}}}")
    world.admits(to("Bo.scores", [7, 8]))
    world.accepts(to("Bo.scores", 1, "append"), to("Bo.scores", 8, "remove"))


def test_an_admitted_member_of_a_path_excuses_no_other():
    world = town("{type: equals, object: 'char:*', field: friends.alive, value: true}")
    world.admits(to("cy.friends", ["ann", "bo"]), to("Bo.alive", False))
    assert world.rejects(to("ann.alive", False)).object == "char:cy"


@pytest.mark.parametrize(
    "check",
    [
        "{type: count, object: 'char:*', max: 2}",
        "{type: count, object: 'char:*', value: 2}",
        "{type: count, object: 'char:*', min: 1, max: {field: capacity, object: inn}}",
        "{any: [{type: count, object: 'char:*', max: 2}, {type: exists, object: Bo, field: born}]}",
    ],
)
def test_a_broken_count_may_be_mended_a_step_at_a_time(check):
    world = town(check)
    world.admits(creates=["char:dee", "char:eve"])
    world.accepts(deletes=["dee"])
    world.accepts(to("inn.capacity", 3), creates=["char:fay"], deletes=["eve"])
    assert world.rejects(creates=["char:gus"]).actual == 5


def test_a_set_that_is_too_small_may_be_filled_a_step_at_a_time():
    world = town("{type: range, object: Bo, field: {size: tags}, min: 3}")
    world.accepts(to("Bo.tags", "a", "append"))
    fault = world.rejects(to("Bo.tags", []))
    assert (fault.object, fault.field) == ("char:bo", "tags")


def test_a_broken_unique_may_be_mended_a_step_at_a_time():
    world = town("{type: unique, object: 'char:*', field: gold}", "{type: exists, field: alive}")
    world.admits(to("Bo.gold", 10), to("cy.gold", 10))
    assert len(world.audit()) == 2
    world.accepts(to("ann.gold", 1), to("Bo.alive", False))
    assert world.rejects(to("ann.gold", 10)).object == "char:ann"


def test_allowing_violations_admits_nothing_but_constraints():
    assert not town(SOLVENT).when(to("Bo.gold", -1, from_=0), allow_violations=True).ok


def test_an_audit_counts_afresh():
    world = town("{type: count, object: 'char:*', max: 4}")
    world.state.update({}, dict.fromkeys(world.domain.totals, 99))
    assert world.audit() == []


def test_an_assertion_on_what_a_faulty_change_would_have_set_is_not_judged():
    world = town(assertions={"paid": yaml("{type: equals, object: Bo, field: gold, value: 9}")})
    assert world.rejects(to("Bo.gold", "9"), assertions=["paid"]).code == "wrong-type"


def test_rules_share_a_guard_only_if_it_is_the_same_in_every_way():
    def capped(name, flag):
        when = {"type": "equals", "field": "flag", "value": flag}
        check = {"type": "range", "object": "p:*", "field": "n", "max": 0}
        return {"id": name, "when": when, "check": check}

    entities = {"p:a": {"flag": 1, "n": 0}, "p:b": {"flag": True, "n": 0}}
    world = Given({"entities": entities, "constraints": [capped("on", True), capped("one", 1)]})
    found = world.when(to("p:a.n", 1), to("p:b.n", 1)).diagnostics
    assert [(d.constraint, d.object) for d in found] == [("on", "p:b"), ("one", "p:a")]
