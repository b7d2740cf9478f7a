"""Numbers and dates as people write them."""

import pytest

from canonlog.engine.text import read_date, read_number


@pytest.mark.parametrize(
    ("text", "mark", "digits"),
    [
        ("1,234,567.50", ".", "1234567.50"),
        ("1.234,5", ",", "1234.5"),
        ("1\u202f234,5 €", ",", "1234.5"),
        ("CHF 1'234.50", ".", "1234.50"),
        ("₹12,34,567", ".", "1234567"),
        ("-$5", ".", "-5"),
        ("$-5", ".", "-5"),
        ("($1,200.00)", ".", "-1200.00"),
        ("$ (5.25)", ".", "-5.25"),
        ("5.25-", ".", "-5.25"),
        ("−5", ".", "-5"),
        ("１２．５", ".", "12.5"),
        (".5", ".", "0.5"),
        ("1.5E+3", ".", "1500"),
        ("12.5%", ".", "0.125"),
        ("0,123", ",", "0.123"),
    ],
)
def test_numbers(text, mark, digits):
    assert read_number(text, mark).digits == digits


@pytest.mark.parametrize(
    "text",
    [
        "1,23",
        "1,2345",
        "0,123",
        "1.2.3",
        "5²",
        "--5",
        "(-5)",
        "5-3",
        "1 2",
        "12 kg",
        "$",
        ".",
        "inf",
    ],
)
def test_what_is_no_number_where_the_mark_is_a_point(text):
    assert read_number(text, ".") is None


@pytest.mark.parametrize(
    ("text", "date_format"),
    [
        ("2024-03-05", None),
        ("2024/3/5", "mdy"),
        ("2024-03-05T23:30:00.123-05:00", None),
        ("2024-03-05 00:00:00 UTC", None),
        ("20240305", None),
        ("5 Mar 2024", None),
        ("05-MAR-24", None),
        ("05MAR2024", None),
        ("Tuesday, March 5th, 2024", None),
        ("Mar. 5, 2024 3:15 PM", None),
        ("2024年3月5日", None),
        ("5.3.2024", "dmy"),
        ("3/5/24 9:00", "mdy"),
        ("24-03-05", "ymd"),
        ("45356", "excel"),
        ("05|03|2024", "%d|%m|%Y"),
    ],
)
def test_dates(text, date_format):
    assert read_date(text, date_format) == "2024-03-05"


@pytest.mark.parametrize(
    "text", ["2024-02-30", "March 2024", "Mar 24", "2024", "5/3/2024", "45356"]
)
def test_what_is_no_date_by_itself(text):
    assert read_date(text, None) is None
