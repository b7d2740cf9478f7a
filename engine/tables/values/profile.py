"""What one pass over a column learns of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from canonlog.engine.tables.cells import (
    SPREADSHEET_ERRORS,
    Array,
    Cell,
    Figure,
    as_shown,
    means_no_value,
    text_of,
)
from canonlog.engine.tables.values.dates import DateSurvey
from canonlog.engine.tables.values.lists import ListSurvey
from canonlog.engine.tables.values.numbers import NumberSurvey

SAMPLED_VALUES = 1000

_MISSES_BEFORE_GIVING_UP = 200


@dataclass
class Fit:
    """How many of a column's values are of one kind. Marks such as N/A count for neither side."""

    hits: int = 0
    misses: int = 0
    first_miss: str | None = None
    mark: str | None = None

    @property
    def is_perfect(self) -> bool:
        return self.hits > 0 and not self.misses

    def take(self, texts: list[str], survey: Callable[[Iterable[str]], list[str]]) -> None:
        for part in (texts[:_MISSES_BEFORE_GIVING_UP], texts[_MISSES_BEFORE_GIVING_UP:]):
            if self.hits or self.misses < _MISSES_BEFORE_GIVING_UP:
                others = survey(part)
                self.hits += len(part) - len(others)
                missed = [
                    t for t in others if not means_no_value(t) and t not in SPREADSHEET_ERRORS
                ]
                self.misses += len(missed)
                self.mark = self.mark or next(filter(means_no_value, others), None)
                self.first_miss = self.first_miss or next(iter(missed), None)


@dataclass
class Profile:
    filled: int = 0
    # The first distinct values: all of them, unless there are SAMPLED_VALUES.
    sample: dict[str, None] = field(default_factory=dict)
    has_arrays: bool = False
    # Without this, no cell is a spreadsheet's error or a code that it has rounded.
    may_be_damaged: bool = False
    lists: ListSurvey = field(default_factory=ListSurvey)
    numbers: NumberSurvey = field(default_factory=NumberSurvey)
    dates: DateSurvey = field(default_factory=DateSurvey)
    as_numbers: Fit = field(default_factory=Fit)
    as_dates: Fit = field(default_factory=Fit)

    @property
    def is_fully_sampled(self) -> bool:
        return len(self.sample) < SAMPLED_VALUES

    @property
    def no_value_mark(self) -> str | None:
        return self.as_numbers.mark or self.as_dates.mark

    def take(self, cells: Sequence[Cell]) -> None:
        self.filled += len(filled := list(filter(None, cells)))
        distinct = dict.fromkeys(filled)
        fresh = (text for text in map(text_of, distinct) if text not in self.sample)
        self.sample |= dict.fromkeys(islice(fresh, SAMPLED_VALUES - len(self.sample)))
        texts = [cell for cell in distinct if type(cell) is str]
        if len(texts) < len(distinct):
            self._take_figures([cell for cell in distinct if isinstance(cell, Figure)])
            self.has_arrays |= any(isinstance(cell, Array) for cell in distinct)
        if self.has_arrays or next(iter(self.sample), "").startswith("["):
            self.lists.take(map(text_of, distinct))
        self.may_be_damaged |= any(mark in "".join(texts) for mark in ("#", "E+"))
        self.as_numbers.take(texts, self.numbers.take)
        self.as_dates.take(texts, self.dates.take)

    def _take_figures(self, figures: list[Figure]) -> None:
        self.as_numbers.hits += len(figures)
        self.as_dates.misses += len(figures)
        self.numbers.has_fractions |= any(not f.text.endswith(".0") for f in figures)
        self.numbers.has_negatives |= any(f.text.startswith("-") for f in figures)
        for figure in (figure for figure in figures if figure.unit):
            self.numbers.units.setdefault(figure.unit, as_shown(figure))
