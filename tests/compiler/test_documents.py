from decimal import Decimal
from enum import Enum

import pytest

from canonlog.compiler import Invalid, documents, plain
from tests.support.given import to, town


def nested(depth):
    return [nested(depth - 1)] if depth else 0


@pytest.mark.parametrize(
    ("document", "path", "message", "help"),
    [
        (
            {"state_change": []},
            "state_change",
            'unknown key "state_change"',
            'did you mean "state_changes"?',
        ),
        (
            {"state_changes": [to("Bo.gold", 1, form=5)]},
            "state_changes[0].form",
            'unknown key "form"',
            'did you mean "from"?',
        ),
        (
            {"state_changes": [{"object": "Bo", "field": "gold"}]},
            "state_changes[0].to",
            'the key "to" is missing',
            None,
        ),
        (
            {"state_changes": [to("Bo.tags", "a", "apend")]},
            "state_changes[0].op",
            '"apend" is not a known op',
            'did you mean "append"?',
        ),
        (
            {"state_changes": [to("Bo.gold", 1, "add", from_=5)]},
            "state_changes[0]",
            'state_changes: "from" goes only with "op": "set", not "add"',
            None,
        ),
        ({"creates": [{"name": "x"}]}, "creates[0].id", 'the key "id" is missing', None),
        ({"deletes": "obj:key"}, "deletes", "deletes must be a list, not obj:key", None),
        ({"as_of": "1"}, "as_of", 'as_of must be a whole number, not "1"', None),
        ({"text": 1}, "text", "text must be text, not 1", None),
    ],
)
def test_a_transaction_of_the_wrong_shape(document, path, message, help):
    fault = town().rejects(**document)
    assert (fault.code, fault.path, fault.message, fault.help) == ("schema", path, message, help)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (float("nan"), "NaN is not a number that can be stored"),
        (Decimal("sNaN"), "NaN is not a number that can be stored"),
        (float("-inf"), "a number is infinite, or too large to store"),
        (Decimal("1E-401"), "a number has more than 400 digits"),
        (Decimal("0." + "1" * 401), "a number has more than 400 digits"),
        (2**63, "an integer is too large for 64 bits"),
        ("a\ud800", "a text holds the lone surrogate U+D800"),
        ({"\udfff": 1}, "a text holds the lone surrogate U+DFFF"),
        ({1: 2}, "a key must be text, not int"),
        (b"x", "a bytes cannot be stored"),
    ],
)
def test_what_could_not_be_stored_is_refused_by_name(value, message):
    with pytest.raises(Invalid) as raised:
        plain({"a": [value]})
    [fault] = raised.value.diagnostics
    assert (fault.code, fault.path, fault.message) == ("schema", "a[0]", message)
    assert str(raised.value) == message


def test_python_values_become_plain_ones():
    mood = Enum("Mood", {"CALM": "calm"})
    given = {"a": (1, mood.CALM), "b": {"y", "x"}, "c": Decimal("1E-400")}
    assert plain(given) == {"a": [1, "calm"], "b": ["x", "y"], "c": Decimal("1E-400")}


@pytest.mark.parametrize(
    ("limit", "fits", "past", "message"),
    [
        ("MAX_DEPTH", nested(4), nested(5), "nesting is deeper than 4 levels"),
        ("MAX_VALUES", [1, 2, 3], [1, 2, 3, 4], "there are more than 4 values"),
        ("MAX_TEXT", "four", "five!", "a text is longer than 4 characters"),
    ],
)
def test_limits(monkeypatch, limit, fits, past, message):
    monkeypatch.setattr(documents, limit, 4)
    assert plain(fits) == fits
    with pytest.raises(Invalid) as raised:
        plain(past)
    assert [(d.code, d.message) for d in raised.value.diagnostics] == [("too-large", message)]
