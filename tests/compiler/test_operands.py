import pytest

from tests.support.given import TOWN, Given, ruled, to, town, yaml


def value_of(operand, *changes, subject="char:ann"):
    """What the operand reads, and how it is described, learned from an assertion that fails."""
    check = yaml(f"{{type: equals, object: '{subject}', field: {operand}, value: -99}}")
    fault = town(assertions={"a": check}).rejects(*changes, assertions=["a"])
    return fault.actual, fault.message.removeprefix("a: ").rpartition(" is ")[0]


@pytest.mark.parametrize(
    ("operand", "value", "described"),
    [
        ("location.capacity", 2, "char:ann.location.capacity"),
        ("{field: gold, object: Bo}", 5, "char:bo.gold"),
        ("{field: gold, object: 'char:nobody'}", None, "char:nobody.gold"),
        (
            "{sum: [{field: gold}, location.capacity, -1]}",
            11,
            "(char:ann.gold + char:ann.location.capacity + -1)",
        ),
        (
            "{product: [gold, '0.1', {field: price, object: key}]}",
            "2.500",
            "(char:ann.gold × 0.1 × obj:key.price)",
        ),
        ("{product: [2, 3]}", 6, "(2 × 3)"),
        ("{sum: [gold, weight]}", None, "(char:ann.gold + char:ann.weight)"),
        ("{size: aliases}", 1, "the size of char:ann.aliases"),
        ("{size: aliases, object: Bo}", 0, "the size of char:bo.aliases"),
        ("{count: 'loc:*'}", 2, "the number of loc:*"),
        ("{count: '*'}", 7, "the number of *"),
        (
            "{count: 'char:*', where: {type: exists, field: gold}}",
            2,
            "the number of matching char:*",
        ),
        ("{count: 'obj:*', by: holder}", 1, "the number of obj:* whose holder is char:ann"),
        (
            "{count: 'char:*', by: location, object: inn}",
            2,
            "the number of char:* whose location is loc:inn",
        ),
        ("{total: gold, over: 'char:*'}", 15, "the total of gold over char:*"),
        (
            "{total: {product: [gold, 2]}, over: 'char:b*'}",
            10,
            "the total of (gold × 2) over char:b*",
        ),
        (
            "{total: price, over: 'obj:*', by: holder}",
            "2.50",
            "the total of price over obj:* whose holder is char:ann",
        ),
    ],
)
def test_operands(operand, value, described):
    assert value_of(operand) == (value, described)


@pytest.mark.parametrize(
    ("operand", "before", "after"),
    [
        ("field: gold", 10, 1),
        ("sum: [gold, 1]", 11, 2),
        ("total: gold, over: 'char:*'", 15, 6),
        ("count: 'obj:*', by: holder", 1, 0),
    ],
)
def test_an_operand_reads_the_earlier_state_when_told_to(operand, before, after):
    changes = to("ann.gold", 1), to("key.holder", "Bo")
    assert value_of(f"{{{operand}, at: before}}", *changes)[0] == before
    assert value_of(f"{{{operand}}}", *changes)[0] == after


def test_an_operand_can_return_to_the_later_state():
    world = town(
        "{type: range, object: Bo, field: gold, at: before, max: {field: gold, at: after}}"
    )
    world.accepts(to("Bo.gold", 6))
    assert world.rejects(to("Bo.gold", 1)).actual == 6


def test_a_path_through_null_is_null():
    assert value_of("holder.gold", to("key.holder", None), subject="obj:key")[0] is None
    assert value_of("{size: holder.tags}", to("key.holder", None), subject="obj:key")[0] is None


def test_a_sum_through_a_set_takes_every_member():
    assert value_of("{sum: [friends.gold]}", to("ann.friends", ["ann", "bo"]))[0] == 15


def test_a_path_through_a_set_means_every_member():
    world = town("{type: equals, object: 'char:*', field: friends.alive, value: true}")
    world.accepts(to("cy.friends", ["ann", "bo"]))
    fault = world.rejects(to("Bo.title", "Sir"), to("Bo.alive", False))
    assert (fault.object, fault.field, fault.path) == (
        "char:cy",
        "friends.alive",
        "state_changes[1]",
    )


def test_the_evidence_for_a_path_that_ends_early_is_the_missing_link():
    world = town("{type: exists, object: 'obj:*', field: holder.location.name}")
    world.accepts(to("Bo.location", None))
    assert world.rejects(to("key.holder", "Bo")).set_by.seq == 2


def test_a_message_says_where_the_other_value_came_from():
    check = (
        "{{type: equals, object: key, field: holder.gold, value: {{field: holder.gold, at: {}}}}}"
    )
    said = town(check.format("before")).rejects(to("key.holder", "Bo")).message
    assert said == "r: obj:key.holder.gold is 5, but must be 10 (obj:key.holder.gold before)"
    world = town("{type: not_equals, object: Bo, field: gold, value: {field: gold, object: ann}}")
    assert world.rejects(to("ann.gold", 5)).message.endswith("must not be 5 (char:ann.gold)")


def test_id_reads_like_a_reference():
    world = town("{type: not_contains, object: 'char:*', field: friends, value: {field: $id}}")
    world.accepts(to("Bo.friends", ["ann"]))
    assert world.rejects(to("Bo.friends", ["bo"])).expected == "char:bo"
    spared = town(
        "{type: exists, object: 'char:*', field: name}", "{type: not_equals, field: $id, value: cy}"
    )
    assert spared.audit() == []


def test_a_bound_that_is_null_does_not_bind():
    world = town("{type: range, object: 'char:*', field: gold, max: {field: weight}}")
    assert world.rejects(to("Bo.weight", 4)).expected == {"max": 4.0}


def test_a_value_in_a_guard_on_another_entity_reads_the_subject():
    world = town(
        "{type: exists, object: 'char:*', field: title}",
        when="{type: equals, object: story, field: chapter, value: {field: gold}}",
    )
    assert world.rejects(to("story.chapter", 5)).object == "char:bo"


def test_a_group_is_checked_when_a_member_joins_leaves_or_changes():
    world = town("""
        type: range
        object: "loc:*"
        field:
          total: gold
          over: "char:*"
          by: location
          where: {type: equals, field: alive, value: true}
        min: {field: capacity}
        max: 15
    """)
    world.accepts(to("cy.gold", 1))
    assert world.rejects(to("cy.location", "inn")).actual == 16
    assert world.rejects(to("Bo.gold", 6)).actual == 16
    assert world.rejects(to("Bo.alive", False), to("ann.location", None)).actual == 0
    assert world.rejects(to("ann.alive", False), deletes=["Bo"]).object == "loc:inn"


def test_the_group_of_a_named_entity_concerns_every_instance():
    world = town("""
        {type: range, object: "obj:*", field: price,
         min: {count: "char:*", by: location, object: inn}}
    """)
    assert world.rejects(to("cy.location", "inn")).object == "obj:key"


def test_a_tally_follows_what_its_members_refer_to():
    check = "{type: range, field: {total: holder.gold, over: 'obj:*'}, max: 20}"
    world = town(check)
    world.accepts(creates=[{"id": "obj:cup", "holder": "ann"}])
    assert world.rejects(to("ann.gold", 11)).actual == 22
    world.accepts(to("ann.gold", 20), deletes=["cup"])
    assert [world.state.tally(key) for key in world.domain.totals] == [20]


def test_a_tally_may_depend_on_another():
    world = town("""
        type: count
        object: "char:*"
        where: [{type: exists, field: gold}, {type: range, field: gold, min: {count: "loc:*"}}]
        min: 2
    """)
    world.accepts(creates=["loc:a", "loc:b", "loc:c"])
    assert world.rejects(creates=["loc:d"]).actual == 1


def test_totals_that_differ_only_in_the_type_of_a_literal_are_kept_apart():
    count = "{{type: count, object: 'a:*', where: {{type: equals, field: n, value: {}}}, max: 0}}"
    rules = [{"id": n, "check": yaml(count.format(n))} for n in ("0.5", "'0.5'")]
    assert (
        Given({"constraints": rules}).rejects(creates=[{"id": "a:1", "n": "0.5"}]).constraint
        == "'0.5'"
    )


def test_in_an_open_domain_a_reference_may_come_before_its_entity():
    world = Given("""
        entities: {a:1: {boss: a:2}}
        constraints:
          - {id: r, check: {type: not_equals, object: "a:*", field: boss.bad, value: true}}
    """)
    assert world.rejects(creates=[{"id": "a:2", "bad": True}]).object == "a:1"


def test_in_an_open_domain_an_empty_list_that_becomes_null_is_checked():
    world = Given("""
        entities: {a:1: {team: []}}
        constraints: [{id: r, check: {type: exists, object: "a:*", field: team.$id}}]
    """)
    assert world.rejects(to("a:1.team", ["a:1"]), to("a:1.team", None)).constraint == "r"


def test_the_cost_of_a_transaction_does_not_follow_the_size_of_the_world():
    def entities_read(crowd):
        people = {f"char:p{n}": {"gold": n + 100, "location": "loc:road"} for n in range(crowd)}
        checks = yaml("""
            - {type: unique, object: "char:*", field: gold}
            - {type: range, field: {total: gold, over: "char:*"}, min: 0}
            - {type: range, object: "obj:*", field: holder.gold, min: 0}
            - {type: range, object: "loc:*", field: {count: "char:*", by: location}, min: 0}
        """)
        rules = [{"id": str(n), "check": check} for n, check in enumerate(checks)]
        world = Given(ruled(entities=TOWN["entities"] | people, constraints=rules))
        world.accepts(to("ann.gold", 11))
        read, entity = set(), world.state.entity
        world.state.entity = lambda entity_id: read.add(entity_id) or entity(entity_id)
        world.accepts(to("char:ann.gold", 12), to("char:bo.location", None))
        return read

    assert entities_read(3) == entities_read(60) == {"char:ann", "char:bo", "obj:key", "loc:inn"}


def test_a_group_holds_only_what_matches_its_glob():
    assert value_of("{count: 'char:b*', by: location, object: inn}")[0] == 1


def test_a_total_of_decimals_is_kept_exactly():
    world = town("{type: range, field: {total: price, over: 'obj:*'}, max: '2.60'}")
    world.accepts(to("key.price", "2.6"))
    assert world.rejects(to("key.price", "0.01", "add")).actual == "2.61"
