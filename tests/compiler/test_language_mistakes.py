"""A mistake in an expression or a statement is found at load, and pointed at."""

import json

import pytest

from canonlog import InputError, World
from tests.support.given import mistakes
from tests.support.shop import shop


def pointed_at(marked, document):
    """The one mistake, which must stand where `^` does in the text."""
    before, after = marked.split("^", 1)
    [fault] = mistakes(document(before + after))
    assert (fault.line, fault.column) == (before.count("\n") + 1, len(before.split("\n")[-1]) + 1)
    return f"{fault.message} / {fault.help}"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("^stauts == 1", 'order has no field "stauts" / did you mean "status"?'),
        ("name == 'é' and\n  ^customer.rnak", 'customer has no field "rnak"'),
        ("status == ^'shiped'", 'did you mean "shipped"?'),
        ("status in ^['pending', 'lost']", "the allowed values are"),
        ("due > ^'2026-02-30'", "takes a date"),
        ("customer.rank == ^'3'", "takes a whole number"),
        ("^customer.rank == name", "a number is never text"),
        ("^customer == self", "type customer is never one of type order"),
        ("^due == now", "date(x) is the day of a datetime"),
        ("^name < name", "text has no order"),
        ("1 + (^due + 3)", "write days(3)"),
        ("'a' in ^name", "text is never searched"),
        ("^customer.friends.rank > 1", "go through its members"),
        ("^line == 1", "line is a type, not a value"),
        ("^sum(l.order for l in line)", "this is an entity, not a number"),
        ("^size(name)", 'there is no function "size"'),
        ("^roll('d6') > 3", "only the do of an action or a trigger rolls dice"),
        ("before(^changed(status))", "cannot be inside before()"),
        ("^True == (1 < 2 < 3) == True", "a chain of comparisons is inside another"),
        ("^2 ** 8", "** is not part of this language"),
        ("^name.upper()", "there are no methods"),
        ("^__import__('os')", 'there is no function "__import__"'),
        ("^name.__class__", "this is text, not an entity"),
        ("^lambda: 1", "lambda is not part of this language"),
        ("^status = 'pending'", "=="),
        ("^a) + (b", "this is not one expression"),
        ("^", "the expression is empty"),
        ("^1e999 > 1", "more than 400 digits"),
        ("^" + "-" * 60 + "1", "deeper than 50 levels"),
    ],
)
def test_in_a_check(text, words):
    def document(check):
        return shop(constraints=[{"id": "r", "for": "order", "check": check}])

    assert words in pointed_at(text, document)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("pass\n^status = 'shipped'", "to set a field, write ENTITY.status"),
        ("^o.status == 'shipped'", "to set a field, write one ="),
        ("if o.due:\n    o.due = ^now", "a datetime is never a date"),
        ("^o.total = 1", "total is derived"),
        ("^o.id = 1", "an ID never changes"),
        ("^by = o", "by already has a meaning"),
        ("create(line, ^cost=1)", 'has no field "cost"'),
        ("^create(invoice)", 'there is no type "invoice"'),
        ("^it(o)", "an action cannot come back to itself: it calls it"),
        ("^other()", 'there is no action "other"'),
        ("assert roll(^1)", "this is a number, not text"),
        ("assert ^roll('2x6')", "is not a throw"),
        ("assert ^roll('101d6')", "at most 100 dice"),
        ("^assert sum(roll('d6') for l in line) > 9", "a loop in an assert rolls no dice"),
        ("assert ^1 < roll('d6') < 6", "these dice would be rolled twice"),
        ("\n    pass\n    ^o.dew = None", 'did you mean "due"?'),
        ("^assert (o.due, 'late')", "this would always hold"),
        ("^while True:\n  pass", "while is not part of this language"),
        ("^import os", "import is not part of this language"),
        ("for x in ^o.due:\n  pass", "this is a date, not a set or a list"),
    ],
)
def test_in_an_action(text, words):
    def document(do):
        action = {"params": {"o": {"type": "ref", "to": "order"}}, "do": do}
        return shop({"order.total": {"type": "int", "derived": "1"}}, actions={"it": action})

    assert words in pointed_at(text, document)


def test_a_misspelt_field_in_a_trigger_is_no_local_name():
    def document(do):
        return shop(triggers=[{"id": "t", "for": "customer", "when": "rank < 0", "do": do}])

    assert 'did you mean "rank"?' in pointed_at("^rnak = 0", document)


@pytest.mark.parametrize("text", ["^before(rank)", "rank + ^by.rank", "^name", "^roll('d6')"])
def test_in_a_derived_field(text):
    assert pointed_at(text, lambda text: shop({"customer.x": {"type": "int", "derived": text}}))


def test_a_cycle_of_derived_fields():
    fields = {
        "order.total": {"type": "int", "derived": "sum(l.share for l in line if l.order == self)"},
        "line.share": {"type": "int", "derived": "order.total"},
    }
    [fault] = mistakes(shop(fields))
    assert fault.message == (
        "derived fields form a cycle: order.total reads line.share, which reads order.total"
    )


TYPES = "types: {a: {fields: {n: {type: int}}}}\n"


@pytest.mark.parametrize(
    "marked",
    [
        TYPES + "constraints:\n- {id: r, for: a, check: n > ^m}",
        TYPES + "constraints:\n- id: r\n  for: a\n  check: '''é'' != name and ^m'",
        TYPES + 'constraints:\n- id: r\n  for: a\n  check: "name != \\"m\\"\n    and ^m"',
        TYPES + "constraints:\n- id: r\n  for: a\n  check: > # m\n    n > 0\n    and\n\n    ^m\n",
        TYPES + "actions:\n  it:\n    do: |\n      for x in a:\n\n          x.n = ^m\n",
        (TYPES + "actions:\n  it:\n    do: |\n      pass\n      ^m.n = 1\n").replace("\n", "\r\n"),
        json.dumps({"never": ['len("m") > ^m']}, indent="\t"),
    ],
)
def test_the_place_is_that_in_the_file(marked, tmp_path):
    before, after = marked.split("^")
    file = tmp_path / ("d.json" if marked.startswith("{") else "d.yaml")
    file.write_bytes((before + after).encode())
    with pytest.raises(InputError) as raised:
        World.create(tmp_path / "w.db", file)
    [fault] = raised.value.diagnostics
    assert (fault.line, fault.column) == (before.count("\n") + 1, len(before.split("\n")[-1]) + 1)
