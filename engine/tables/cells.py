"""A cell, as every format hands it over."""

import re
from typing import NamedTuple, TypeAlias

from canonlog.compiler import nfc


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
# These mean "no value" only where they cannot mean anything else: never among text.
_NO_VALUE = frozenset(
    ("na", "n/a", "n.a.", "#n/a", "nan", "nat", "null", "none", "\\n", "-", "–", "—")
)
_EDGES = re.compile(r"[\s\0\ufeff\u200b]*")


def text_of(cell: Cell) -> str:
    return cell.text if isinstance(cell, tuple) else cell or ""


def as_shown(cell: Cell) -> str:
    return cell.unit + cell.text if isinstance(cell, Figure) else text_of(cell)


def means_no_value(text: str) -> bool:
    return text.lower() in _NO_VALUE


def clean(text: str) -> str:
    """Without the differences that nobody sees: padding, kinds of space and line end, accents."""
    text = text.strip()
    if text.isascii() and text.isprintable():
        return text
    start, end = (len(side) - len(_EDGES.sub("", side, 1)) for side in (text, text[::-1]))
    return nfc(re.sub("\r\n?", "\n", text[start : len(text) - end]).replace("\xa0", " "))


def number_cell(text: str, unit: str = "") -> Cell:
    return Figure(text, unit) if unit or "." in text else text
