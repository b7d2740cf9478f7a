"""What a spreadsheet makes of cells that nobody edits, when it opens a CSV file and saves it."""

import math
import re
from decimal import Decimal

from canonlog.engine.tables.cells import ROUNDED
from canonlog.engine.text import PLAIN_FRACTION, date_readings, has_time

_NUMBER = re.compile(r"[-+]?\d{1,60}([.,]\d{1,60})?([eE][-+]?\d\d?)?", re.ASCII)
_PAIR = re.compile(r"\d\d?[-/.]\d{1,4}", re.ASCII)
_PAIR_AS_DATE = re.compile(r"\d\d?[-.] ?[^\W\d]{3,4}|[^\W\d]{3,4}[- ]\d\d")
_LEADING_ZEROS = re.compile(r"(?<![^/])0+(?=\d+(/|$))")


def is_resaved(text: str, written: str, *, is_text: bool) -> bool:
    """Whether `text` is what becomes of `written`, where the two mean different values."""
    if _NUMBER.fullmatch(text) and _NUMBER.fullmatch(written):
        return _is_same_number(text, written, is_text=is_text)
    if not is_text:
        found = date_readings(text)
        return found.has_short_year and any(d[2:] == written[2:] for d in found.by_order.values())
    return (
        bool(_PAIR.fullmatch(written) and _PAIR_AS_DATE.fullmatch(text))
        or bool(_days(text) & _days(written))
        or (text in ("TRUE", "FALSE") and text == written.upper())
        or (not written.isascii() and text == written.encode().decode("cp1252", "replace"))
    )


def plain_forms(key: str) -> set[str]:
    """What a key has in common with its other spellings: 7 for 007, and a date in ISO 8601."""
    return _days(key) or {_LEADING_ZEROS.sub("", key)}


def _days(text: str) -> set[str]:
    return set() if has_time(text, None) else set(date_readings(text).by_order.values())


def _is_same_number(text: str, written: str, *, is_text: bool) -> bool:
    """It loses its zeros and its plus, and is rounded to the ten digits or so that are shown."""
    new, old = (Decimal(each.replace(",", ".")) for each in (text, written))
    if ROUNDED.fullmatch(text):
        return abs(new - old) < Decimal(1).scaleb(new.adjusted() - 5)
    if len(text) >= len(written) and "e" not in written.lower():
        return False
    is_long = len(written) > 11 and PLAIN_FRACTION.fullmatch(written)
    return math.isclose(new, old, rel_tol=1e-9, abs_tol=1e-9) if is_long else is_text and new == old
