from decimal import Decimal

import pytest

from canonlog.compiler import Glob, bare, identity, is_id, is_name, same, show, to_json, type_of
from canonlog.compiler.values import order


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (1, 1.0),
        (Decimal("1.50"), 1.5),
        (0, -0.0),
        (Decimal("1E+2"), 100),
        ("caf\u00e9", "cafe\u0301"),
        (["a", "b"], ["b", "a", "a"]),
        ([], None),
        (True, True),
    ],
)
def test_values_that_are_the_same(a, b):
    assert same(a, b)
    assert identity(a) == identity(b)


@pytest.mark.parametrize(
    ("a", "b"),
    [(True, 1), (False, 0), ("7", 7), ("", None), (0, None), ("null", None), ("a", ["a"]),
     ("a", "A"), (["a"], ["b"]), (1, 2), ("0", 0), ("true", True)],
)  # fmt: skip
def test_values_that_differ(a, b):
    assert not same(a, b)
    assert identity(a) != identity(b)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (1, 2.5, -1),
        (0.1, Decimal("0.1"), 0),
        ("2026-02-01", "2026-01-31", 1),
        ("b", "a", None),
        (True, 0, None),
        (1, "2026-01-01", None),
        ("2026-01-01", 1, None),
        (None, 1, None),
    ],
)
def test_only_numbers_and_dates_have_an_order(a, b, expected):
    assert order(a, b) == expected


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("char:ann", "char:ann"),
        ("two\nlines", '"two\\nlines"'),
        ("林", '"林"'),
        (Decimal("1E+3"), "1000"),
        ([None, True, "loc:inn"], "[null, true, loc:inn]"),
        ("x" * 198, '"' + "x" * 198 + '"'),
        ("x" * 199, '"' + "x" * 198 + "…"),
    ],
)
def test_a_value_is_shown_on_one_short_line(value, shown):
    assert show(value) == shown


def test_decimals_leave_as_strings():
    assert to_json([Decimal("1E+2"), 1]) == ["100", 1]


@pytest.mark.parametrize("text", ["char:ann", "人物:林", "deal:A 1", "url:a.b:c", "a:" + "b" * 198])
def test_ids(text):
    assert is_id(text)
    assert f"{type_of(text)}:{bare(text)}" == text
    assert ":" not in type_of(text)


@pytest.mark.parametrize(
    "text", ["ann", "char:", ":ann", "char:*", "char: ann", "a:b ", "a:b\n", "a:" + "b" * 199, 7]
)
def test_not_ids(text):
    assert not is_id(text)


def test_names_of_fields():
    assert is_name("x" * 200)
    assert not any(map(is_name, ["x" * 201, "$by", "a.b", "a b", ""]))


@pytest.mark.parametrize(
    ("pattern", "entity_id", "matches"),
    [
        ("char:*", "char:ann", True),
        ("char:*", "chart:x", False),
        ("*:a?n", "char:ann", True),
        ("char:a?", "char:ann", False),
        ("row:[1]*", "row:[1]a", True),
        ("row:[1]*", "row:1a", False),
    ],
)
def test_globs(pattern, entity_id, matches):
    assert Glob(pattern).matches(entity_id) == matches


def test_a_glob_knows_which_types_it_can_match():
    patterns = ["char:*", "ch*", "*", "c?ar:x*", "obj:*", "chart*", "*j:*"]
    assert [p for p in patterns if Glob(p).may_match_type("char")] == patterns[:4]
