"""Numbers as they are written in any country: 1,234.50 and 1.234,50, $12 and 12 €, (5) and 5-."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

POINT, COMMA = ".", ","
PERCENT = "%"

WHOLE = re.compile(r"0|-?[1-9]\d{0,14}", re.ASCII)
# Its point cannot be one between thousands.
PLAIN_FRACTION = re.compile(r"-?(?:0|[1-9]\d{0,14})\.(?:\d\d?|\d{4,30})", re.ASCII)

# As a number it would lose its zeros, its plus or its letter: 00123, +4722334455, 1E5.
CODE = re.compile(r"0\d+|\+\d{7,}|\d+[eE]\d+", re.ASCII)
# How a spreadsheet saves a whole number of twelve digits or more.
ROUNDED = re.compile(r"\d([.,]\d{1,5})?E\+[12]\d", re.ASCII)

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
    # As a decimal field stores it.
    digits: str
    unit: str = ""


def read_number(text: str, mark: str) -> Amount | None:
    """`mark` is the decimal mark. 5% is 0.05, as a spreadsheet holds it."""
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
    """The currency that a header or a cell's format names, if any."""
    found = _CURRENCY.search(text)
    return found[0] if found else ""


@dataclass
class NumberSurvey:
    """What the cells of one column, taken together, say of how its numbers are written."""

    # How many cells can be read with one decimal mark only.
    votes: Counter[str] = field(default_factory=Counter)
    # A cell such as 1,234, which the two marks read differently.
    ambiguous: str | None = None
    # One of those ends in a zero, which a fraction has only where all cells have equal places.
    has_round_group: bool = False
    has_wholes: bool = False
    # A cell for each unit, "" being none.
    units: dict[str, str] = field(default_factory=dict)
    has_fractions: bool = False
    has_negatives: bool = False
    # Leading zeros, a plus or very many digits: more likely a code than a quantity.
    has_codes: bool = False

    @property
    def mark(self) -> str | None:
        (first, most), (_, fewest) = Counter({POINT: 0, COMMA: 0, **self.votes}).most_common()
        return first if most > fewest else None

    @property
    def currencies(self) -> list[str]:
        return [unit for unit in self.units if unit not in ("", PERCENT)]

    @property
    def looks_grouped(self) -> bool:
        """As 3.400 does beside 980."""
        return self.has_round_group and self.has_wholes

    def take(self, texts: Iterable[str]) -> list[str]:
        """Gives back those that are not numbers."""
        texts = list(texts)
        self.has_negatives = self.has_negatives or bool(re.search("[-(−]", "".join(texts)))
        fractional = list(filterfalse(WHOLE.fullmatch, texts))
        self.has_wholes |= len(fractional) + texts.count("0") < len(texts)
        unusual = list(filterfalse(PLAIN_FRACTION.fullmatch, fractional))
        if len(unusual) < len(fractional):
            self.votes[POINT] += len(fractional) - len(unusual)
            plain = filter(PLAIN_FRACTION.fullmatch, fractional)
            self.has_fractions = self.has_fractions or any(t[-2:] != ".0" for t in plain)
        if "" not in self.units and (bare := set(texts).difference(unusual, ["0"])):
            self.units[""] = min(bare)
        return list(filterfalse(self._take_unusual, unusual))

    def _take_unusual(self, text: str) -> bool:
        readings = {mark: a for mark in (POINT, COMMA) if (a := read_number(text, mark))}
        if not readings:
            return False
        amounts = set(readings.values())
        if len(amounts) > 1:
            self.ambiguous = self.ambiguous or text
            self.has_round_group |= bool(re.search(r"0\D*$", text))
        else:
            self.votes.update(list(readings) if len(readings) == 1 else [])
            self.has_fractions |= bool(re.search(r"\.(?!0$)", min(amounts).digits))
        self.units.setdefault(min(amounts).unit, text)
        self.has_codes |= bool(re.match(r"\+|0\d|\d{16,}$|\d+[eE]\d+$", text))
        return True
