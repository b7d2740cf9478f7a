"""A cell as every format hands it over, and the value that it gives a field."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from canonlog.compiler import (
    NUMERIC,
    Fault,
    Field,
    Value,
    identity,
    show,
)
from canonlog.engine.text import (
    POINT,
    clean_text,
    has_time,
    value_reader,
)

# As a number it would lose its zeros, its plus or its letter: 00123, +4722334455, 1E5.
_DIGITS_OF_A_CODE = re.compile(r"0\d+|\+\d{7,}|\d+[eE]\d+", re.ASCII)
# How a spreadsheet saves a whole number of twelve digits or more.
ROUNDED = re.compile(r"\d([.,]\d{1,5})?E\+[12]\d", re.ASCII)


class Figure(NamedTuple):
    """A number that its file stores as one, so that its point is surely a decimal point."""

    text: str
    # The currency in which a workbook shows it.
    unit: str = ""


class Array(NamedTuple):
    """A list that its file stores as one, written as JSON."""

    text: str


# "" is blank. None is a key that a JSON record lacks, and says nothing either way.
Cell: TypeAlias = str | Figure | Array | None

SPREADSHEET_ERRORS = (
    "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
)  # fmt: skip


def text_of(cell: Cell) -> str:
    return cell.text if isinstance(cell, tuple) else cell or ""


def as_shown(cell: Cell) -> str:
    return cell.unit + cell.text if isinstance(cell, Figure) else text_of(cell)


def number_cell(text: str, unit: str = "") -> Cell:
    return Figure(text, unit) if unit or "." in text else text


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
    """`resolve` reads a reference."""
    read_text = value_reader(field, notation.decimal_mark, notation.date_format)
    read_figure = value_reader(field, POINT, notation.date_format)
    separators = "[;|\n,]" if field.kind == "enum" else "[;|\n]"

    def read_one(cell: Cell) -> Value:
        read = read_figure if isinstance(cell, Figure) else read_text
        value = resolve(text_of(cell)) if field.kind == "ref" else read(text_of(cell))
        if value is not None and not notation.is_coerced:
            require_whole_value(cell, field, notation.date_format)
        return value

    def read_many(cell: Cell) -> Value:
        values = [None if m is None else read_one(m) for m in members_of(cell, separators)]
        if not notation.is_coerced:
            require_every_member(cell, field, values)
        return [value for value in values if value is not None] or None

    return read_many if field.is_many else read_one


def members_of(cell: Cell, separators: str = "[;|\n]") -> list[Cell]:
    """The members of a cell that is written `a; b`, or as a JSON list."""
    if isinstance(cell, Figure):
        return [cell]
    listed = json_list(text := text_of(cell))
    return (
        list(filter(None, map(clean_text, re.split(separators, text))))
        if listed is None
        else listed
    )


def json_list(text: str) -> list[Cell] | None:
    """None unless it is a list of single values."""
    if text.startswith("["):
        with suppress(ValueError, RecursionError):
            found = json.loads(text, parse_int=str, parse_float=number_cell, parse_constant=str)
            if not any(isinstance(member, list | dict) for member in found):
                cells = [str(m).lower() if isinstance(m, bool) else m for m in found]
                "".join(map(text_of, cells)).encode()  # A lone surrogate makes it no list.
                return cells
    return None


class Loss(Fault):
    """What --coerce accepts."""

    def __init__(self, cell: Cell, problem: str, help: str) -> None:
        super().__init__("lossy", f"{show(text_of(cell), 60)} {problem}", help)


def require_whole_value(cell: Cell, field: Field, date_format: str | None) -> None:
    """For a cell or a member that has been read as a value of `field`."""
    text = text_of(cell)
    if isinstance(cell, Array):
        _require_flat(cell)
        raise Loss(cell, f"is a list, and {field.name} holds one value", _retyping("a list"))
    if field.kind in NUMERIC and _DIGITS_OF_A_CODE.fullmatch(text):
        raise Loss(cell, "looks like a code, which a number would not keep", _retyping("text"))
    if field.kind == "date" and has_time(text, date_format):
        raise Loss(cell, "has a time of day, which a date would not keep", _retyping("a datetime"))
    if field.kind == "text" and (found := damage(text)):
        raise found


def require_every_member(cell: Cell, field: Field, values: Sequence[Value]) -> None:
    _require_flat(cell)
    if field.is_ordered and len(values) > 1 and None in values:
        raise Loss(cell, "has a member with no value, which a list cannot hold", "give it one")
    is_json = json_list(text_of(cell)) is not None
    if is_json and not field.is_ordered and len(set(map(identity, values))) < len(values):
        raise Loss(cell, "has repeats, which a set would not keep", _retyping("a list"))


def damage(text: str) -> Loss | None:
    """What a spreadsheet has lost of a text, if that shows."""
    if text in SPREADSHEET_ERRORS:
        help = f"mend the formula, or read it as no value with --null {show(text)}"
        return Loss(text, "is a spreadsheet's error", help)
    if ROUNDED.fullmatch(text):
        help = "save the column again, as text"
        return Loss(text, "looks like a long code that a spreadsheet has rounded", help)
    return None


def _require_flat(cell: Cell) -> None:
    if isinstance(cell, Array) and json_list(cell.text) is None:
        help = "give its members a table of their own, or leave the column out with --map COL="
        raise Loss(cell, "is a list of objects or of lists, which no field can hold", help)


def _retyping(kind: str) -> str:
    return f"make the field {kind} in the domain, and `evolve`"
