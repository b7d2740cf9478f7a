"""Read numbers as any country writes them: 1,234.50 and 1.234,50, $12 and 12 €, (5) and 5-."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

POINT, COMMA = ".", ","
PERCENT = "%"

PLAIN_WHOLE = re.compile(r"0|-?[1-9]\d{0,14}", re.ASCII)
# Its point cannot be one between thousands.
PLAIN_FRACTION = re.compile(r"-?(?:0|[1-9]\d{0,14})\.(?:\d\d?|\d{4,30})", re.ASCII)


_MAX_LENGTH = 100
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


class Amount(NamedTuple):
    """A number that was read, and its currency or percent sign."""

    # As a decimal field stores it.
    digits: str
    unit: str = ""


def read_number(text: str, mark: str) -> Amount | None:
    """Read a number whose decimal mark is `mark`. 5% is 0.05, as a spreadsheet holds it."""
    if len(text) > _MAX_LENGTH:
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
