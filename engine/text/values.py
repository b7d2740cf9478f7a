"""Read a field's value from the text that a person writes for it, and write one back."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from decimal import Decimal

from canonlog.compiler import (
    INTEGERS,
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
from canonlog.engine.text.numbers import COMMA, PLAIN_FRACTION, PLAIN_WHOLE, POINT, read_number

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


class UnknownValue(Fault):
    """A value that is none of those allowed. Each is reported apart, as each has its own mend."""


def value_reader(
    field: Field, decimal_mark: str | None = POINT, date_format: str | None = None
) -> Callable[[str], Value]:
    """Make a function that reads one value of a field, as it is stored, or raises a Fault.

    It gives None for a mark such as N/A, and leaves a reference as text. With no `decimal_mark`,
    a number must mean the same under both.
    """
    readers: dict[str, Callable[[str], Value]] = {
        "int": lambda text: _whole(text, decimal_mark),
        "decimal": lambda text: _digits(text, decimal_mark),
        "float": lambda text: _float(text, decimal_mark),
        "date": lambda text: _date(text, date_format),
        "datetime": lambda text: _datetime(text, date_format),
        "bool": _boolean,
    }
    return _enum_reader(field) if field.kind == "enum" else readers.get(field.kind, str)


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


def null_help(text: str) -> str | None:
    """Advise --null, if the text looks as if it stands for no value."""
    return f"if it stands for no value, say --null {show(text)}" if means_no_value(text) else None


def _digits(text: str, mark: str | None) -> str | None:
    if PLAIN_WHOLE.fullmatch(text) or (mark != COMMA and PLAIN_FRACTION.fullmatch(text)):
        return text
    found = {amount.digits for m in mark or (POINT, COMMA) if (amount := read_number(text, m))}
    if len(found) == 1:
        return found.pop()
    if means_no_value(text):
        return None
    if found or read_number(text, COMMA if mark == POINT else POINT):
        name = {POINT: "a point", COMMA: "a comma", None: "not known"}[mark]
        message = f"{show(text)} does not fit the column, whose decimal mark is {name}"
        raise Fault("ambiguous-number", message, "write its numbers one way, or give --decimal")
    raise Fault("wrong-type", f"{show(text)} is not a number", NULL_HELP)


def _whole(text: str, mark: str | None) -> int | None:
    if (digits := _digits(text, mark)) is None:
        return None
    whole, _, fraction = digits.partition(".")
    if fraction.strip("0"):
        help = "to keep fractions, make the field a decimal"
        raise Fault("wrong-type", f"{show(text)} is not a whole number", help)
    if len(whole) > 20 or int(whole) not in INTEGERS:
        raise Fault("wrong-type", f"{show(text)} is too large for 64 bits")
    return int(whole)


def _float(text: str, mark: str | None) -> float | None:
    if (digits := _digits(text, mark)) and math.isinf(float(digits)):
        raise Fault("wrong-type", f"{show(text)} is too large a number")
    return float(digits) if digits else None


def _date(text: str, date_format: str | None) -> str | None:
    if (found := read_date(text, date_format)) or means_no_value(text):
        return found
    help = NULL_HELP
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        help = "if these are a spreadsheet's day numbers, say --date-format excel"
        help += "; in a new field, --coerce COL keeps them as numbers"
    written = f" written {date_format}" if date_format else ""
    raise Fault("wrong-type", f"{show(text)} is not a date{written}", help)


def _datetime(text: str, date_format: str | None) -> str | None:
    if (found := read_datetime(text, date_format)) or not _date(text, date_format):
        return found
    help = "write a time such as 14:30, and a zone as an offset such as -05:00"
    raise Fault("wrong-type", f"{show(text)} names no one instant", help)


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
        help = null_help(text) or suggest(text, exact)
        raise UnknownValue("wrong-type", f"{show(text)} is not a value of {field.name}", help)

    return read
