"""A cell as every format hands it over, and the value that it gives a field."""

import json
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from canonlog.compiler import NUMERIC, Fault, Field, Value, identity, show
from canonlog.engine.text import (
    PLAIN_FRACTION,
    PLAIN_WHOLE,
    POINT,
    clean_text,
    has_time,
    means_no_value,
    value_reader,
)

# As a number it would lose its zeros, its plus or its letter: 00123, +4722334455, 1E5.
_DIGITS_OF_A_CODE = re.compile(r"0\d+|\+\d{7,}|\d+[eE]\d+", re.ASCII)
# How a spreadsheet saves a whole number of twelve digits or more.
ROUNDED = re.compile(r"\d([.,]\d{1,5})?E\+[12]\d", re.ASCII)
# One match for a whole column is several times as fast as one for each cell.
_WHOLES = re.compile(rf"(?:(?:{PLAIN_WHOLE.pattern})\n)*", re.ASCII)
_FIGURES = re.compile(rf"(?:(?:{PLAIN_FRACTION.pattern}|{PLAIN_WHOLE.pattern})\n)*", re.ASCII)


class NumberCell(NamedTuple):
    """A number that its file stores as one, so that its point is surely a decimal point."""

    text: str
    # The currency in which a workbook shows it.
    unit: str = ""


class ListCell(NamedTuple):
    """A list that its file stores as one, written as JSON."""

    text: str


# "" is blank. None is a key that a JSON record lacks, and says nothing either way.
Cell: TypeAlias = str | NumberCell | ListCell | None

SPREADSHEET_ERRORS = (
    "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
)  # fmt: skip


def text_of(cell: Cell) -> str:
    """Give a cell's text, which is empty if it is blank or absent."""
    return cell.text if isinstance(cell, tuple) else cell or ""


def as_shown(cell: Cell) -> str:
    """Give a cell's text with the currency that a workbook shows."""
    return cell.unit + cell.text if isinstance(cell, NumberCell) else text_of(cell)


def are_plain_numbers(cells: Collection[Any], *, only_whole: bool = False) -> bool:
    """Whether every cell is a bare figure, which `int` or `float` reads as it is meant."""
    try:
        lines = "\n".join(cells) + "\n"
    except TypeError:
        return False
    pattern = _WHOLES if only_whole else _FIGURES
    return lines.count("\n") == len(cells) and bool(pattern.fullmatch(lines))


def number_cell(text: str, unit: str = "") -> Cell:
    """Make the cell of a number that a file stores as one."""
    return NumberCell(text, unit) if unit or "." in text else text


@dataclass(frozen=True)
class Notation:
    """How one column is written. None is for what nothing has settled."""

    decimal_mark: str | None = None
    date_format: str | None = None
    # Whether a cell may lose what its field cannot hold.
    is_coerced: bool = False


def reader_for(
    field: Field, notation: Notation, resolve: Callable[[str], str]
) -> Callable[[Cell], Value]:
    """Make a function that reads a cell as a value of a field, or raises a Fault.

    `resolve` gives the ID that the text of a reference means.
    """
    read_text = value_reader(field, notation.decimal_mark, notation.date_format)
    read_figure = value_reader(field, POINT, notation.date_format)

    def read_one(cell: Cell) -> Value:
        text, read = text_of(cell), read_figure if isinstance(cell, NumberCell) else read_text
        try:
            value = resolve(text) if field.kind == "ref" else read(text)
        except Fault as fault:
            if field.kind != "enum":
                raise
            raise UnknownValue(fault.code, fault.message, null_help(text) or fault.help) from None
        if value is not None and not notation.is_coerced:
            _require_whole_value(cell, field, notation.date_format)
        return value

    def read_many(cell: Cell) -> Value:
        values = [None if m is None else read_one(m) for m in members_of(cell, field)]
        if not notation.is_coerced:
            _require_every_member(cell, field, values)
        return [value for value in values if value is not None] or None

    return read_many if field.is_many else read_one


def members_of(cell: Cell, field: Field) -> list[Cell]:
    """Split a cell that is written `a; b`, or as a JSON list."""
    if isinstance(cell, NumberCell):
        return [cell]
    if (listed := json_list(text := text_of(cell))) is not None:
        return listed
    separators = "[;|\n,]" if field.kind == "enum" else "[;|\n]"
    return list(filter(None, map(clean_text, re.split(separators, text))))


def json_list(text: str) -> list[Cell] | None:
    """Read a JSON list of single values, or give None if the text is anything else."""
    if text.startswith("["):
        with suppress(ValueError, RecursionError):
            found = json.loads(text, parse_int=str, parse_float=number_cell, parse_constant=str)
            if not any(isinstance(member, list | dict) for member in found):
                cells = [str(m).lower() if isinstance(m, bool) else m for m in found]
                "".join(map(text_of, cells)).encode()  # A lone surrogate makes it no list.
                return cells
    return None


def null_help(text: str) -> str | None:
    """Advise --null, if the text looks as if it stands for no value."""
    return f"if it stands for no value, say --null {show(text)}" if means_no_value(text) else None


class UnknownValue(Fault):
    """A value that is none of those allowed. Each is reported apart, as each has its own remedy."""


class LossyValue(Fault):
    """A cell that its field would hold only in part. --coerce accepts it."""

    def __init__(self, cell: Cell, problem: str, help: str) -> None:
        super().__init__("lossy", f"{show(text_of(cell), 60)} {problem}", help)


def _require_whole_value(cell: Cell, field: Field, date_format: str | None) -> None:
    """For a cell or a member that has been read as a value of `field`."""
    text = text_of(cell)
    if isinstance(cell, ListCell):
        _require_flat(cell)
        raise _needs("a list", cell, f"is a list, and {field.name} holds one value")
    if field.kind in NUMERIC and _DIGITS_OF_A_CODE.fullmatch(text):
        raise _needs("text", cell, "looks like a code, which a number would not keep")
    if field.kind == "date" and has_time(text, date_format):
        raise _needs("a datetime", cell, "has a time of day, which a date would not keep")
    if field.kind == "text" and (found := spreadsheet_damage(text)):
        raise found


def _require_every_member(cell: Cell, field: Field, values: Sequence[Value]) -> None:
    _require_flat(cell)
    if field.is_ordered and len(values) > 1 and None in values:
        problem = "has a member with no value, which a list cannot hold"
        raise LossyValue(cell, problem, "give it one")
    is_json = json_list(text_of(cell)) is not None
    if is_json and not field.is_ordered and len(set(map(identity, values))) < len(values):
        raise _needs("a list", cell, "has repeats, which a set would not keep")


def spreadsheet_damage(text: str) -> LossyValue | None:
    """Give the fault of a text that a spreadsheet has visibly spoilt, if it has."""
    if text in SPREADSHEET_ERRORS:
        help = f"mend the formula, or read it as no value with --null {show(text)}"
        return LossyValue(text, "is a spreadsheet's error", help)
    if ROUNDED.fullmatch(text):
        help = "save the column again, as text"
        return LossyValue(text, "looks like a long code that a spreadsheet has rounded", help)
    return None


def _require_flat(cell: Cell) -> None:
    if isinstance(cell, ListCell) and json_list(cell.text) is None:
        help = "give its members a table of their own, or leave the column out with --map COL="
        raise LossyValue(cell, "is a list of objects or of lists, which no field can hold", help)


def _needs(kind: str, cell: Cell, problem: str) -> LossyValue:
    return LossyValue(cell, problem, f"make the field {kind} in the domain, and `evolve`")
