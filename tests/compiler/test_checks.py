"""Each check: what it lets through, and the evidence with which it stops the rest."""

import pytest

from canonlog.compiler import ABSENT
from tests.support.given import Given, to, town

# The check on char:ann, values that pass, one that fails, and what is then said and expected.
STATE_CHECKS = [
    ("type: equals, field: gold, value: 10.0", [10], 3, "is 3, but must be 10.0", "10.0"),
    ("type: equals, field: gold, value: 10", [10], None, "is null, but must be 10", 10),
    ("type: equals, field: tags, value: []", [None], ["a"], 'is ["a"], but must be []', []),
    ("type: equals, field: debt, value: null", [None], "1.0", "is 1.0, but must be null", None),
    (
        "type: not_equals, field: debt, value: '1.5'",
        ["1"],
        "1.50",
        "is 1.50, but must not be 1.5",
        "1.5",
    ),
    (
        "type: not_equals, field: location, value: road",
        [None],
        "loc:road",
        "is loc:road, but must not be loc:road",
        "loc:road",
    ),
    (
        "type: not_contains, field: tags, value: key",
        [["monkey"], None],
        ["key"],
        'is ["key"], but must not contain "key"',
        "key",
    ),
    (
        "type: range, field: gold, min: 0, max: 10",
        [0, None, 10],
        11,
        "is 11, but must be from 0 to 10",
        {"min": 0, "max": 10},
    ),
    (
        "type: range, field: gold, min: 10, max: 10",
        [10],
        9,
        "is 9, but must be from 10 to 10",
        {"min": 10, "max": 10},
    ),
    (
        "type: range, field: weight, max: 0.3",
        [0.3],
        0.31,
        "is 0.31, but must be at most 0.3",
        {"max": "0.3"},
    ),
    (
        "type: range, field: born, min: 2000-01-01",
        ["2000-01-01"],
        "1999-12-31",
        'is "1999-12-31", but must be at least "2000-01-01"',
        {"min": "2000-01-01"},
    ),
    (
        "type: in, field: mood, values: [calm, wary]",
        ["wary", None],
        "angry",
        'is "angry", but must be one of ["calm", "wary"]',
        ["calm", "wary"],
    ),
    ("type: exists, field: gold", [0], None, "is null, but must have a value", ABSENT),
    ("type: exists, field: name", ["x"], "", 'is "", but must have a value', ABSENT),
    ("type: exists, field: aliases", [["x"]], [], "is [], but must have a value", ABSENT),
]


@pytest.mark.parametrize(("check", "passing", "failing", "said", "expected"), STATE_CHECKS)
def test_a_check_on_state(check, passing, failing, said, expected):
    world = town(f"{{object: 'char:ann', {check}}}")
    field = check.split(", ")[1].removeprefix("field: ")
    for value in passing:
        world.accepts(to(f"char:ann.{field}", value))
    fault = world.rejects(to("Bo.title", "Sir"), to(f"char:ann.{field}", failing))
    assert (fault.code, fault.constraint, fault.path) == ("constraint", "r", "state_changes[1]")
    assert (fault.object, fault.field) == ("char:ann", field)
    assert fault.message == f"r: char:ann.{field} {said}"
    assert (fault.expected, fault.actual) == (expected, failing)


def test_contains_means_a_member():
    world = town("{type: contains, object: Annie, field: aliases, value: Annie}")
    world.accepts(to("char:ann.aliases", "Nan", "append"))
    fault = world.rejects(to("char:ann.aliases", ["Annie Lee"]))
    assert fault.message == 'r: char:ann.aliases is ["Annie Lee"], but must contain "Annie"'


def test_in_an_open_domain_text_has_no_members_and_true_is_no_number():
    world = Given("""
        entities: {a:1: {s: [key], n: 1}}
        constraints:
          - {id: has, check: {type: contains, object: "a:*", field: s, value: key}}
          - {id: small, check: {type: range, object: "a:*", field: n, min: 0, max: 5}}
    """)
    assert world.rejects(to("a:1.s", "key")).constraint == "has"
    assert world.rejects(to("a:1.n", True)).constraint == "small"


@pytest.mark.parametrize("check", ["type: range, max: 2", "type: in, values: [1, 2]"])
def test_range_and_in_speak_of_each_member_of_a_set(check):
    world = town(f"{{object: 'char:*', field: scores, {check}}}")
    world.accepts(to("Bo.scores", [1, 2]))
    world.accepts(to("Bo.scores", []))
    fault = world.rejects(to("Bo.scores", [1, 3]))
    assert fault.message.startswith("r: char:bo.scores has a member that is 3, but must be")
    assert fault.actual == 3


def test_any_gives_every_way_out():
    world = town("""
        object: char:bo
        any: [{type: exists, field: gold}, {type: equals, field: alive, value: false}]
    """)
    assert world.rejects(to("Bo.gold", None)).message == (
        "r: char:bo.gold is null, but must have a value; "
        "or else char:bo.alive is true, but must be false"
    )
    world.accepts(to("Bo.gold", None), to("Bo.alive", False))


def test_all_gives_only_what_failed():
    world = town("{object: Bo, all: [{type: exists, field: gold}, {type: exists, field: name}]}")
    assert (
        world.rejects(to("Bo.name", None)).message
        == "r: char:bo.name is null, but must have a value"
    )


@pytest.mark.parametrize(
    ("check", "said"),
    [
        ("{type: equals, field: gold, value: 1}", "char:bo.gold is 1, but must not be 1"),
        ("{type: not_equals, field: gold, value: 5}", "char:bo.gold is 1, but must be 5"),
        ("{type: range, field: gold, max: 2}", "char:bo.gold is 1, but must not be at most 2"),
        (
            "{any: [{type: exists, field: title}, {type: in, field: gold, values: [1]}]}",
            "char:bo.gold is 1, but must not be one of [1]",
        ),
    ],
)
def test_not_turns_the_demand_round(check, said):
    assert town(f"{{object: Bo, not: {check}}}").rejects(to("Bo.gold", 1)).message == f"r: {said}"


def test_not_of_a_step_that_is_allowed():
    world = town("{not: {type: monotonic, object: Bo, field: gold}}")
    fault = world.rejects(to("Bo.gold", 6))
    assert (fault.message, fault.expected) == (
        "r: char:bo.gold would go from 5 to 6, but must not",
        ABSENT,
    )


def test_not_through_a_set_means_some_member():
    world = town("{not: {type: equals, object: cy, field: friends.alive, value: false}}")
    world.accepts(to("cy.friends", ["ann", "bo"]), to("Bo.alive", False))
    fault = world.rejects(to("cy.friends", []))
    assert fault.message == "r: a check that must fail holds, because its path leads to no entity"
    assert fault.object == "char:cy"
