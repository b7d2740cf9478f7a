"""For each kind of field, a function from a cell to a value. It raises a Fault if there is none."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeAlias

from canonlog.compiler import INTEGERS, Fault, Field, Value, fold, is_number, show, suggest
from canonlog.engine.tables.cells import Cell, Figure, means_no_value, text_of
from canonlog.engine.tables.values.dates import read_date, read_datetime
from canonlog.engine.tables.values.lists import members_of
from canonlog.engine.tables.values.losses import require_every_member, require_whole_value
from canonlog.engine.tables.values.numbers import (
    COMMA,
    PLAIN_FRACTION,
    POINT,
    WHOLE,
    read_number,
)

Reader: TypeAlias = Callable[[Cell], Value]

NULL_HELP = "correct it, or if it stands for no value, give it to --null"
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "y", "t", "1", "1.0", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("false", "no", "n", "f", "0", "0.0", "falsch", "faux", "falso"), False),
}


class OfValue(Fault):
    """Each faulty value is a cause of its own, because each has a mend of its own."""


@dataclass(frozen=True)
class Notation:
    """How one column is written. None is for what nothing has settled."""

    decimal_mark: str | None = None
    date_format: str | None = None
    # Whether a cell may lose what its field cannot hold.
    is_coerced: bool = False


def reader_for(field: Field, notation: Notation, resolve: Reader) -> Reader:
    """`resolve` reads a reference."""
    readers: dict[str, Reader] = {
        "int": lambda cell: _whole(cell, notation.decimal_mark),
        "decimal": lambda cell: _digits(cell, notation.decimal_mark),
        "float": lambda cell: _float(cell, notation.decimal_mark),
        "date": lambda cell: _date(text_of(cell), notation.date_format),
        "datetime": lambda cell: _datetime(text_of(cell), notation.date_format),
        "bool": lambda cell: _boolean(text_of(cell)),
        "enum": _enum_reader(field),
        "ref": resolve,
    }
    read = readers.get(field.kind, text_of)
    separators = "[;|\n,]" if field.kind == "enum" else "[;|\n]"

    def read_one(cell: Cell) -> Value:
        value = read(cell)
        if value is not None and not notation.is_coerced:
            require_whole_value(cell, field, notation.date_format)
        return value

    def read_many(cell: Cell) -> Value:
        values = [None if m is None else read_one(m) for m in members_of(cell, separators)]
        if not notation.is_coerced:
            require_every_member(cell, field, values)
        return [value for value in values if value is not None] or None

    return read_many if field.is_many else read_one


def _digits(cell: Cell, mark: str | None) -> str | None:
    text = text_of(cell)
    if isinstance(cell, Figure):
        mark = POINT
    if WHOLE.fullmatch(text) or (mark != COMMA and PLAIN_FRACTION.fullmatch(text)):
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


def _whole(cell: Cell, mark: str | None) -> int | None:
    if (digits := _digits(cell, mark)) is None:
        return None
    whole, _, fraction = digits.partition(".")
    if fraction.strip("0"):
        help = "to keep fractions, make the field a decimal"
        raise Fault("wrong-type", f"{show(text_of(cell))} is not a whole number", help)
    if len(whole) > 20 or int(whole) not in INTEGERS:
        raise Fault("wrong-type", f"{show(text_of(cell))} is too large for 64 bits")
    return int(whole)


def _float(cell: Cell, mark: str | None) -> float | None:
    if (digits := _digits(cell, mark)) and math.isinf(float(digits)):
        raise Fault("wrong-type", f"{show(text_of(cell))} is too large a number")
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


def _enum_reader(field: Field) -> Reader:
    exact = {value if isinstance(value, str) else show(value): value for value in field.values}
    folded = {fold(spelling): value for spelling, value in exact.items()}
    numbers = {Decimal(str(value)): value for value in field.values if is_number(value)}

    def read(cell: Cell) -> Value:
        text = text_of(cell)
        if text in exact:
            return exact[text]
        if fold(text) in folded:
            return folded[fold(text)]
        if (amount := read_number(text, POINT)) and Decimal(amount.digits) in numbers:
            return numbers[Decimal(amount.digits)]
        help = null_help(text) or suggest(text, exact)
        raise OfValue("wrong-type", f"{show(text)} is not a value of {field.name}", help)

    return read


def null_help(text: str) -> str | None:
    return f"if it stands for no value, say --null {show(text)}" if means_no_value(text) else None
