"""What one pass over a column learns of its cells: how its numbers, dates and lists are written."""

import json
import re
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import filterfalse, islice

from canonlog.compiler import INTEGERS, Kind
from canonlog.engine.tables.cells import (
    SPREADSHEET_ERRORS,
    Cell,
    ListCell,
    NumberCell,
    as_shown,
    json_list,
    text_of,
)
from canonlog.engine.text import (
    COMMA,
    DATE_ORDERS,
    PERCENT,
    PLAIN_FRACTION,
    PLAIN_WHOLE,
    POINT,
    date_readings,
    has_time,
    means_no_value,
    read_number,
)

_SAMPLED_VALUES = 1000
_MISSES_BEFORE_GIVING_UP = 200


@dataclass
class _Survey(ABC):
    """How many of a column's values are of one kind. Marks such as N/A count for neither side."""

    hits: int = 0
    misses: int = 0
    first_miss: str | None = None
    no_value_mark: str | None = None

    @property
    def is_perfect(self) -> bool:
        return self.hits > 0 and not self.misses

    def take(self, texts: list[str]) -> None:
        """Survey more texts. It gives up on a column that has none of the kind."""
        for part in (texts[:_MISSES_BEFORE_GIVING_UP], texts[_MISSES_BEFORE_GIVING_UP:]):
            if self.hits or self.misses < _MISSES_BEFORE_GIVING_UP:
                others = self._sift(part)
                self.hits += len(part) - len(others)
                for text in others:
                    if means_no_value(text):
                        self.no_value_mark = self.no_value_mark or text
                    elif text not in SPREADSHEET_ERRORS:
                        self.misses += 1
                        self.first_miss = self.first_miss or text

    @abstractmethod
    def _sift(self, texts: list[str]) -> list[str]:
        """Learn from the texts that are of the kind, and give back the others."""


@dataclass
class _NumberSurvey(_Survey):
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

    def _sift(self, texts: list[str]) -> list[str]:
        self.has_negatives = self.has_negatives or bool(re.search("[-(−]", "".join(texts)))
        fractional = list(filterfalse(PLAIN_WHOLE.fullmatch, texts))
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


@dataclass
class DateSurvey(_Survey):
    """What the cells of one column, taken together, say of how its dates are written."""

    # For each order that is ruled out, a cell that rules it out.
    against: dict[str, str] = field(default_factory=dict)
    # A cell that is another date in another order.
    ambiguous: str | None = None
    has_times: bool = False
    has_unclear_times: bool = False
    # A cell whose two-digit year may well be of the last century.
    far_ahead: str | None = None
    _years: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    _day_or_month_matters: bool = False

    @property
    def orders(self) -> list[str]:
        """Those that fit every cell. More than one means that the column does not settle it."""
        fitting = [order for order in DATE_ORDERS if order not in self.against]
        if not self.ambiguous:
            return fitting[:1]
        if "mdy" in fitting and "dmy" in fitting and not self._day_or_month_matters:
            fitting.remove("mdy")
        # Nearly any 25-10-16 can be read year first, but days taken for years lie far apart.
        spans = {order: max(self._years[order]) - min(self._years[order]) for order in fitting}
        tie = 0 if "-" in self.ambiguous else 1
        if "ymd" in spans and any(o != "ymd" and s < spans["ymd"] + tie for o, s in spans.items()):
            fitting.remove("ymd")
        return fitting

    def _sift(self, texts: list[str]) -> list[str]:
        others = []
        for text in texts:
            found, time, has_short_year = date_readings(text)
            if not found:
                others.append(text)
                continue
            self.has_times = self.has_times or has_time(text, None)
            self.has_unclear_times |= time is None
            if has_short_year and "2040" <= next(iter(found.values())) < "2070":
                self.far_ahead = self.far_ahead or text
            if "" not in found:
                self._weigh(text, found)
        return others

    def _weigh(self, text: str, found: dict[str, str]) -> None:
        for order in DATE_ORDERS:
            if order in found:
                self._years[order].add(int(found[order][:4]))
            else:
                self.against.setdefault(order, text)
        if found.get("dmy") != found.get("mdy") and "dmy" in found and "mdy" in found:
            self.ambiguous = self.ambiguous if self._day_or_month_matters else text
            self._day_or_month_matters = True
        elif len(set(found.values())) > 1:
            self.ambiguous = self.ambiguous or text


def _kind_of(member: object) -> Kind:
    if isinstance(member, bool):
        return "bool"
    if isinstance(member, Decimal) and int(member) in INTEGERS:
        return "int"
    return "decimal" if isinstance(member, Decimal | float) else "text"


@dataclass
class ColumnProfile:
    """A sample of a column's values, and how they read as numbers, dates and lists."""

    filled: int = 0
    # The first distinct values: all of them, unless there are _SAMPLED_VALUES.
    sample: dict[str, None] = field(default_factory=dict)
    has_arrays: bool = False
    # Without this, no cell is a spreadsheet's error or a code that it has rounded.
    may_be_damaged: bool = False
    numbers: _NumberSurvey = field(default_factory=_NumberSurvey)
    dates: DateSurvey = field(default_factory=DateSurvey)
    _member_kinds: set[Kind] = field(default_factory=set)

    @property
    def is_fully_sampled(self) -> bool:
        return len(self.sample) < _SAMPLED_VALUES

    @property
    def no_value_mark(self) -> str | None:
        return self.numbers.no_value_mark or self.dates.no_value_mark

    @property
    def member_kind(self) -> Kind:
        """The kind that holds every member of its JSON lists."""
        if self._member_kinds == {"int", "decimal"}:
            return "decimal"
        return min(self._member_kinds) if len(self._member_kinds) == 1 else "text"

    def take(self, cells: Sequence[Cell]) -> None:
        """Add the cells of one more page."""
        self.filled += len(filled := list(filter(None, cells)))
        distinct = dict.fromkeys(filled)
        fresh = (text for text in map(text_of, distinct) if text not in self.sample)
        self.sample |= dict.fromkeys(islice(fresh, _SAMPLED_VALUES - len(self.sample)))
        texts = [cell for cell in distinct if type(cell) is str]
        if len(texts) < len(distinct):
            self._take_figures([cell for cell in distinct if isinstance(cell, NumberCell)])
            self.has_arrays |= any(isinstance(cell, ListCell) for cell in distinct)
        if self.has_arrays or next(iter(self.sample), "").startswith("["):
            for text in map(text_of, distinct):
                members = [text] if json_list(text) is None else json.loads(text, parse_int=Decimal)
                self._member_kinds.update(map(_kind_of, members))
        joined = "".join(texts)
        self.may_be_damaged |= "#" in joined or "E+" in joined
        self.numbers.take(texts)
        self.dates.take(texts)

    def _take_figures(self, figures: list[NumberCell]) -> None:
        self.numbers.hits += len(figures)
        self.dates.misses += len(figures)
        self.numbers.has_fractions |= any(not f.text.endswith(".0") for f in figures)
        self.numbers.has_negatives |= any(f.text.startswith("-") for f in figures)
        for figure in (figure for figure in figures if figure.unit):
            self.numbers.units.setdefault(figure.unit, as_shown(figure))
