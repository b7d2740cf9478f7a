"""Read a field's value from the text that a person writes for it, and write one back.

Numbers are read as any country writes them: 1,234.50 and 1.234,50, $12 and 12 €, (5) and 5-.
"""

import math
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from canonlog.compiler import (
    INTEGERS,
    NUMERIC,
    TIMES,
    Fault,
    Field,
    Invalid,
    Value,
    exact,
    fold,
    is_number,
    nfc,
    show,
    suggest,
)
from canonlog.engine.text.dates import read_date, read_datetime
from canonlog.engine.text.json_text import dump_json, parse_json

POINT, COMMA = ".", ","
PERCENT = "%"

PLAIN_WHOLE = re.compile(r"0|-?[1-9]\d{0,14}", re.ASCII)
# Its point cannot be one between thousands.
PLAIN_FRACTION = re.compile(r"-?(?:0|[1-9]\d{0,14})\.(?:\d\d?|\d{4,30})", re.ASCII)

_MAX_NUMBER_LENGTH = 100
_CODES = "USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|ZAR|kr|zł|Kč|円|元"
_UNIT = rf"[A-Z]{{0,2}}\$|[¢-¥฿\u20a0-\u20cf]|{_CODES}"
_CURRENCY = re.compile(rf"(?<![A-Za-z])(?:{_UNIT})(?![A-Za-z])")
_DRESSED = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_UNIT})? ?(?P<inner>-?)(?P<figure>[\d.,][\d.,' ]*?)"
    rf"(?:[eE](?P<exponent>[-+]?\d{{1,3}}))? ?(?P<after>{_UNIT}|%)? ?(?P<last>-?)",
    re.ASCII,
)
_BRACKETED = re.compile(r"([^()]*)\(([^()]+)\)([^()]*)")
_TYPOGRAPHY = str.maketrans("−–’", "--'")
# Groups are of three digits, or in India of two before the last.
_FIGURES = {
    mark: re.compile(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}([{other}' ])(?:(?:\d{{3}}\2)*|(?:\d\d\2)+)\d{{3}})"
        rf"(?:[{mark}](?P<fraction>\d*))?"
    )
    for mark, other in ((POINT, COMMA), (COMMA, POINT))
}
NULL_HELP = "correct it, or if it stands for no value, give it to --null"
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "y", "t", "1", "1.0", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("false", "no", "n", "f", "0", "0.0", "falsch", "faux", "falso"), False),
}
# These mean "no value" only where they cannot mean anything else: never among text.
_NO_VALUE = frozenset(
    ("na", "n/a", "n.a.", "#n/a", "nan", "nat", "null", "none", "\\n", "-", "–", "—")
)
_EDGES = re.compile(r"[\s\0\ufeff\u200b]*")
_PLAIN_MEMBER = re.compile(r"[^\[;|,\n][^;|,\n]*")


class Amount(NamedTuple):
    """A number that was read, and its currency or percent sign."""

    # As a decimal field stores it.
    digits: str
    unit: str = ""


def read_number(text: str, mark: str) -> Amount | None:
    """Read a number whose decimal mark is `mark`. 5% is 0.05, as a spreadsheet holds it."""
    if len(text) > _MAX_NUMBER_LENGTH:
        return None
    if not text.isascii():
        # Not NFKC throughout, which would make 52 of 5².
        wide = (
            unicodedata.normalize("NFKC", c) if c.isspace() or c >= "\uff00" else c for c in text
        )
        text = "".join(wide).translate(_TYPOGRAPHY)
    if bracketed := _BRACKETED.fullmatch(text):
        text = "-" + "".join(bracketed.groups())
    dressed = _DRESSED.fullmatch(text)
    figure = dressed and _FIGURES[mark].fullmatch(dressed["figure"].rstrip())
    if not dressed or not figure or not (figure["whole"] or figure["fraction"]):
        return None
    signs = dressed["sign"] + dressed["inner"] + dressed["last"]
    if len(signs) > 1 or (dressed["before"] and dressed["after"] == PERCENT):
        return None
    unit = (dressed["before"] or "") + (dressed["after"] or "")
    exponent = int(dressed["exponent"] or 0) - 2 * (unit == PERCENT)
    whole, fraction = re.sub(r"\D", "", figure["whole"]), figure["fraction"] or ""
    number = Decimal(f"{signs}0{whole}.{fraction}e{exponent}")
    return Amount(f"{number:f}", unit)


@lru_cache(maxsize=1000)
def currency_in(text: str) -> str:
    """Find the currency that a header or a cell's format names, or give "" for none."""
    found = _CURRENCY.search(text)
    return found[0] if found else ""


def value_reader(
    field: Field, decimal_mark: str | None = POINT, date_format: str | None = None
) -> Callable[[str], Value]:
    """Make a function that reads one value of a field, as it is stored, or raises a Fault.

    It gives None for a mark such as N/A, and leaves a reference as text. With no `decimal_mark`,
    a number must mean the same under both.
    """
    if field.kind == "enum":
        return _enum_reader(field)
    if field.kind in NUMERIC:
        return lambda text: None if means_no_value(text) else _number(text, field, decimal_mark)
    if field.kind in TIMES:
        return lambda text: None if means_no_value(text) else _moment(text, field, date_format)
    return _boolean if field.kind == "bool" else str


def typed_value(typed: str, field: Field) -> Value:
    """Read a command-line argument: as JSON where the field could hold that, and else as text.

    So a room called 7 needs no quotes.
    """
    with suppress(Invalid):
        value = parse_json(typed)
        takes_text = field.kind in ("text", "ref") or typed in field.values
        if not takes_text or value is None or (field.is_many and isinstance(value, list)):
            return value
    return typed


def spell_value(value: Value) -> str:
    """Write a value as the text of a cell, from which an import reads the same value."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float | Decimal):
        return f"{exact(value):f}"
    if not isinstance(value, list):
        return show(value)
    if all(isinstance(m, str) and _PLAIN_MEMBER.fullmatch(m) and clean_text(m) == m for m in value):
        return "; ".join(value)
    return dump_json(value).decode()


def clean_text(text: str) -> str:
    """Remove the differences that nobody sees: padding, kinds of space and line end, accents."""
    text = text.strip()
    if text.isascii() and text.isprintable():
        return text
    start, end = (len(side) - len(_EDGES.sub("", side, 1)) for side in (text, text[::-1]))
    return nfc(re.sub("\r\n?", "\n", text[start : len(text) - end]).replace("\xa0", " "))


def means_no_value(text: str) -> bool:
    """Tell whether a text is a mark such as N/A."""
    return text.lower() in _NO_VALUE


def _digits(text: str, mark: str | None) -> str:
    if PLAIN_WHOLE.fullmatch(text) or (mark != COMMA and PLAIN_FRACTION.fullmatch(text)):
        return text
    found = {amount.digits for m in mark or (POINT, COMMA) if (amount := read_number(text, m))}
    if len(found) == 1:
        return found.pop()
    if found or read_number(text, COMMA if mark == POINT else POINT):
        name = {POINT: "a point", COMMA: "a comma", None: "not known"}[mark]
        message = f"{show(text)} does not fit the column, whose decimal mark is {name}"
        raise Fault("ambiguous-number", message, "write its numbers one way, or give --decimal")
    raise Fault("wrong-type", f"{show(text)} is not a number", NULL_HELP)


def _number(text: str, field: Field, mark: str | None) -> Value:
    digits = _digits(text, mark)
    if field.kind == "decimal":
        return digits
    if field.kind == "float":
        if math.isinf(float(digits)):
            raise Fault("wrong-type", f"{show(text)} is too large a number")
        return float(digits)
    whole, _, fraction = digits.partition(".")
    if fraction.strip("0"):
        help = "to keep fractions, make the field a decimal"
        raise Fault("wrong-type", f"{show(text)} is not a whole number", help)
    if len(whole) > 20 or int(whole) not in INTEGERS:
        raise Fault("wrong-type", f"{show(text)} is too large for 64 bits")
    return int(whole)


def _moment(text: str, field: Field, date_format: str | None) -> str:
    read = read_date if field.kind == "date" else read_datetime
    if found := read(text, date_format):
        return found
    if read_date(text, date_format):
        help = "write a time such as 14:30, and a zone as an offset such as -05:00"
        raise Fault("wrong-type", f"{show(text)} names no one instant", help)
    help = NULL_HELP
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        help = "if these are a spreadsheet's day numbers, say --date-format excel"
        help += "; in a new field, --coerce COL keeps them as numbers"
    written = f" written {date_format}" if date_format else ""
    raise Fault("wrong-type", f"{show(text)} is not a date{written}", help)


def _boolean(text: str) -> bool | None:
    if text.lower() in _BOOLEANS or means_no_value(text):
        return _BOOLEANS.get(text.lower())
    raise Fault("wrong-type", f"{show(text)} is neither true nor false", NULL_HELP)


def _enum_reader(field: Field) -> Callable[[str], Value]:
    exact = {value if isinstance(value, str) else show(value): value for value in field.values}
    folded = {fold(spelling): value for spelling, value in exact.items()}
    numbers = {Decimal(str(value)): value for value in field.values if is_number(value)}

    def read(text: str) -> Value:
        if text in exact:
            return exact[text]
        if fold(text) in folded:
            return folded[fold(text)]
        if (amount := read_number(text, POINT)) and Decimal(amount.digits) in numbers:
            return numbers[Decimal(amount.digits)]
        help = suggest(text, exact)
        raise Fault("wrong-type", f"{show(text)} is not a value of {field.name}", help)

    return read
