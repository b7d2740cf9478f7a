from datetime import date
from decimal import Decimal

import pytest

from tests.support.given import Given, to, town, yaml


@pytest.mark.parametrize(
    ("field", "written", "stored"),
    [
        ("title", "7", "7"),
        ("title", "", ""),
        ("title", "Bo", "Bo"),  # Free text is never taken for a name.
        ("gold", 7.0, 7),
        ("gold", -(2**63), -(2**63)),
        ("gold", None, None),
        ("weight", 2, 2.0),
        ("weight", Decimal("0.1"), 0.1),
        ("debt", "19.90", "19.90"),
        ("debt", 0.1, "0.1"),
        ("debt", "-0.0", "0.0"),
        ("debt", "+.5", "0.5"),
        ("debt", Decimal("1E+3"), "1000"),
        ("debt", "9" * 60, "9" * 60),
        ("alive", False, False),
        ("born", "2024-02-29", "2024-02-29"),
        ("born", date(2024, 2, 29), "2024-02-29"),
        ("mood", "wary", "wary"),
        ("location", "road", "loc:road"),
        ("tags", ["b", "a", "b"], ["b", "a"]),
        ("friends", ["Bo", "char:bo"], ["char:bo"]),
    ],
)
def test_a_field_stores_what_fits(field, written, stored):
    world = town()
    world.accepts(to(f"char:ann.{field}", written))
    assert world["char:ann"][field] == stored
    assert type(world["char:ann"][field]) is type(stored)


@pytest.mark.parametrize(
    ("field", "written", "message"),
    [
        ("title", 7, "title takes text, not 7"),
        ("gold", "7", 'gold takes a whole number of at most 64 bits, not "7"'),
        ("gold", True, "gold takes a whole number of at most 64 bits, not true"),
        ("gold", 1.5, "gold takes a whole number of at most 64 bits, not 1.5"),
        ("gold", 1e19, "gold takes a whole number of at most 64 bits, not 1e+19"),
        ("gold", [1], "gold takes a whole number of at most 64 bits, not [1]"),
        ("weight", "1.5", 'weight takes a number, not "1.5"'),
        ("debt", "1,5", 'debt takes a decimal such as "19.99", of at most 60 digits, not "1,5"'),
        ("debt", "9" * 61, "debt takes a decimal"),
        ("debt", True, "debt takes a decimal"),
        ("alive", 1, "alive takes true or false, not 1"),
        ("alive", None, "alive is not nullable, and cannot be set to null"),
        ("born", "2023-02-29", 'born takes a date written YYYY-MM-DD, not "2023-02-29"'),
        ("born", "20230201", "born takes a date"),
        ("born", 2023, "born takes a date"),
        ("mood", "Calm", 'mood takes one of its listed values, not "Calm"'),
        ("location", 1, "location takes the ID of an entity, not 1"),
        ("location", "char:bo", "char:bo is not of type loc"),
        ("tags", "a", 'tags is a set, and takes a list, not "a"'),
        ("tags", [None], "tags takes text, not null"),
        ("scores", [[1]], "scores takes a whole number"),
    ],
)
def test_a_field_refuses_the_rest(field, written, message):
    fault = town().rejects(to(f"char:ann.{field}", written))
    assert (fault.code, fault.path) == ("wrong-type", "state_changes[0].to")
    assert (fault.object, fault.field) == ("char:ann", field)
    assert fault.message.startswith(message)


def test_an_enum_lists_its_values():
    allowed = 'the allowed values are ["calm", "wary", "angry"]'
    assert town().rejects(to("char:ann.mood", "wery")).help == f'did you mean "wary"? {allowed}'
    assert town().rejects(to("char:ann.mood", 3)).help == allowed


def test_a_set_takes_its_kind_from_what_else_is_said():
    world = Given("""
        types:
          a:
            fields:
              links: {type: set, to: [a, b]}
              sizes: {type: set, values: [1, 2]}
              notes: {type: set}
              other: {type: ref}
          b:
          c:
        entities: {a:1: , b:1: , c:1: }
    """)
    world.accepts(to("a:1.links", ["b:1"]), to("a:1.sizes", [2.0]), to("a:1.other", "c:1"))
    assert world["a:1"] == {"links": ["b:1"], "sizes": [2], "other": "c:1"}
    assert world.rejects(to("a:1.links", ["c:1"])).message == "c:1 is not of type a or b"
    assert world.rejects(to("a:1.notes", [1])).message == "notes takes text, not 1"


def test_what_a_field_says_for_prompts_is_kept():
    world = Given("""
        types:
          a:
            description: A thing.
            secret: {known_through: sees}
            fields:
              sees: {type: set, to: a, hidden: true, ask: "What?", says: "This.",
                     reading: {sure: 0.85}}
    """)
    kind = world.domain.schema.types["a"]
    field = kind.fields["sees"]
    assert (kind.description, kind.known_through) == ("A thing.", ("sees",))
    assert world.domain.spec.types["a"].fields["sees"].reading == yaml("{sure: 0.85}")
    assert (field.hidden, field.ask, field.says) == (True, "What?", "This.")


def test_an_open_domain_takes_any_prefix_field_and_scalar():
    world = Given({})
    world.accepts(to("人物:林.武器", ["剑", 1, True]), creates=[{"id": "人物:林", "age": 1.5}])
    assert world["人物:林"] == {"age": 1.5, "武器": ["剑", 1, True]}
    world.accepts(to("人物:林.age", None))
    assert world.rejects(to("人物:林.age", {"a": 1})).code == "wrong-type"
    assert world.rejects(to("人物:林.name", 7)).message == "name takes text, not 7"
    fault = world.rejects(to("人物:林.a b", 1))
    assert (fault.code, fault.message) == ("unknown-field", '人物:林 has no field "a b"')
    assert (
        fault.help == "a field's name has no spaces and none of . : * ?, and does not start with $"
    )


def test_append_and_remove():
    world = town()
    world.accepts(
        to("char:ann.tags", "a", "append"), to("char:ann.tags", ["b", "a", "c"], "append")
    )
    world.accepts(to("char:ann.tags", "b", "remove"), to("char:ann.friends", "Bo", "append"))
    assert (world["char:ann"]["tags"], world["char:ann"]["friends"]) == (["a", "c"], ["char:bo"])
    unmoved = world.accepts(to("char:ann.tags", "z", "remove"), to("char:ann.tags", "a", "append"))
    assert unmoved.changes == ()


def test_members_that_are_the_same_are_one():
    world = Given("{types: {a: {fields: {s: {type: set, of: decimal}}}}, entities: {a:1: }}")
    world.accepts(to("a:1.s", ["1.0", "2"], "append"), to("a:1.s", 1, "append"))
    world.accepts(to("a:1.s", "2.00", "remove"))
    assert world["a:1"]["s"] == ["1.0"]


def test_add_is_exact():
    world = town()
    world.accepts(to("char:ann.weight", 0.1), to("char:ann.weight", 0.2, "add"))
    world.accepts(to("char:ann.gold", -3, "add"), to("obj:key.price", "0.25", "add"))
    assert (world["char:ann"]["weight"], world["char:ann"]["gold"]) == (0.3, 7)
    assert world["obj:key"]["price"] == "2.75"


@pytest.mark.parametrize(
    ("change", "message", "help"),
    [
        (
            to("char:ann.gold", 1, "append"),
            "append needs a set or a list, and gold is neither",
            'use "op": "set"',
        ),
        (
            to("char:ann.title", 1, "add"),
            "add needs a number, and title is not one",
            'use "op": "set"',
        ),
        (
            to("char:ann.scores", 1, "add"),
            "add needs a number, and scores is not one",
            'use "op": "append"',
        ),
        (
            to("char:cy.gold", 1, "add"),
            "gold is null, so nothing can be added",
            'use "op": "set", or give the field a default',
        ),
        (
            to("char:ann.gold", 2**63 - 1, "add"),
            "gold takes a whole number of at most 64 bits, not 9223372036854775817",
            None,
        ),
    ],
)
def test_an_operation_that_does_not_fit(change, message, help):
    fault = town().rejects(change)
    assert (fault.code, fault.message, fault.help) == ("wrong-type", message, help)


def test_operations_in_an_open_domain_go_by_the_present_value():
    world = Given("entities: {a:1: {n: 1, s: [x]}}")
    world.accepts(to("a:1.n", 2, "add"), to("a:1.s", "y", "append"), to("a:1.t", "z", "append"))
    assert world["a:1"] == {"n": 3, "s": ["x", "y"], "t": ["z"]}
    assert (
        world.rejects(to("a:1.n", 1, "remove")).message
        == "remove needs a set or a list, and n is neither"
    )
    fault = world.rejects(to("a:1.n", "1", "add"))
    assert (fault.code, fault.message) == ("wrong-type", 'add takes a number, not "1"')
