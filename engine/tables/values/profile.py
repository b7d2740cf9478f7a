"""What one pass over a column learns of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from canonlog.engine.tables.cells import SPREADSHEET_ERRORS, Cell, Fraction, means_no_value, text_of
from canonlog.engine.tables.values.dates import DateSurvey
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
    error: str | None = None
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
        self.error = self.error or next(filter(distinct.__contains__, SPREADSHEET_ERRORS), None)
        fresh = (text for text in map(text_of, distinct) if text not in self.sample)
        self.sample |= dict.fromkeys(islice(fresh, SAMPLED_VALUES - len(self.sample)))
        texts = [cell for cell in distinct if type(cell) is str]
        if len(texts) < len(distinct):
            fractions = [cell.text for cell in distinct if isinstance(cell, Fraction)]
            self.as_numbers.hits += len(fractions)
            self.as_dates.misses += len(fractions)
            self.numbers.has_fractions |= any(not text.endswith(".0") for text in fractions)
            self.numbers.has_negatives |= any(text.startswith("-") for text in fractions)
        self.as_numbers.take(texts, self.numbers.take)
        self.as_dates.take(texts, self.dates.take)
