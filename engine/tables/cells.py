"""A cell, as every format hands it over."""

import re
from typing import NamedTuple, TypeAlias

from canonlog.compiler.values import nfc


class Fraction(NamedTuple):
    """A number that its file stores as one, so that its point is surely a decimal point."""

    text: str


# "" is blank. None is a key that a JSON record lacks, and says nothing either way.
Cell: TypeAlias = str | Fraction | None

SPREADSHEET_ERRORS = (
    "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
)  # fmt: skip
# These mean "no value" only where they cannot mean anything else: never among text.
_NO_VALUE = frozenset(
    ("na", "n/a", "n.a.", "#n/a", "nan", "nat", "null", "none", "\\n", "-", "–", "—")
)
_EDGES = re.compile(r"[\s\0\ufeff\u200b]*")


def text_of(cell: Cell) -> str:
    return cell.text if isinstance(cell, Fraction) else cell or ""


def means_no_value(text: str) -> bool:
    return text.lower() in _NO_VALUE


def clean(text: str) -> str:
    """Without the differences that nobody sees: padding, kinds of space and line end, accents."""
    text = text.strip()
    if text.isascii() and text.isprintable():
        return text
    start, end = (len(side) - len(_EDGES.sub("", side, 1)) for side in (text, text[::-1]))
    return nfc(re.sub("\r\n?", "\n", text[start : len(text) - end]).replace("\xa0", " "))


def number_cell(text: str) -> Cell:
    return Fraction(text) if "." in text else text
