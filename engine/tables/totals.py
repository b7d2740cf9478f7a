"""Find rows of totals by their arithmetic, whatever they are called.

That 3 follows 1 and 2 shows nothing, so a row is weighed: by how unlikely its sums are to be
chance, and by how little it otherwise looks like data.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, compress
from operator import add, sub
from typing import Any, NamedTuple

from canonlog.engine.tables.cells import Cell, NumberCell, are_plain_numbers, text_of
from canonlog.engine.tables.notation import NotationFinder
from canonlog.engine.tables.options import ImportOptions
from canonlog.engine.tables.table import Table, TablePage
from canonlog.engine.text import (
    PLAIN_FRACTION,
    PLAIN_WHOLE,
    POINT,
    date_readings,
    means_no_value,
    read_number,
)

IS_TOTAL = "it is a row of totals"

# About a chance of one in a thousand: a point is worth a digit.
_CONVINCING = 3
# A total of amounts that are shown rounded may be a cent off.
_CENT = 0.011
# A word settles it where the figures are too round to.
_WORD = (
    r"(?:grand |sub-? ?|sous-|zwischen|gesamt)?(?:totals?|totale|totaal|sum|summe|summa|suma|soma)"
    r"|(?:ins)?gesamt(?:ergebnis)?|razem|celkem|toplam|итого|всего|[合小総总][計计]|[합소총]계"
)
_HAS_WORD = re.compile(rf"\b(?:{_WORD})\b", re.IGNORECASE)
_IS_WORD = re.compile(rf"(?:{_WORD})\W*", re.IGNORECASE)


class _SummedRow(NamedTuple):
    number: int
    cells: Sequence[Cell]
    # One for each column of numbers, and 0 where it has none.
    amounts: Sequence[float]


class _SummedPage(NamedTuple):
    rows: TablePage
    # Each column of numbers.
    amounts: Sequence[Sequence[float]]

    def lines(self) -> Iterator[_SummedRow]:
        numbers, columns, _ = self.rows
        rows = zip(numbers, zip(*columns, strict=True), *self.amounts, strict=True)
        return (_SummedRow(number, cells, amounts) for number, cells, *amounts in rows)

    def meets(self, sums: Sequence[float]) -> bool:
        """Whether any amount is the sum of all above it in its column, from `sums` on."""
        for amounts, start in zip(self.amounts, sums, strict=True):
            gaps = map(abs, map(sub, amounts, accumulate(amounts, initial=start)))
            if any(map(_CENT.__gt__, compress(gaps, amounts))):
                return True
        return False


@dataclass
class _Run:
    """Rows that a later one may sum up."""

    sums: Sequence[float]
    length: int = 0

    def take(self, line: _SummedRow) -> None:
        self.sums = list(map(add, self.sums, line.amounts))
        self.length += 1

    def take_all(self, page: _SummedPage) -> None:
        self.sums = list(map(sum, page.amounts, self.sums))
        self.length += len(page.rows.numbers)

    def summed_in(self, line: _SummedRow) -> list[float]:
        return [
            amount
            for amount, total in zip(line.amounts, self.sums, strict=True)
            if amount and abs(amount - total) < _CENT
            if abs(amount) > 100 or math.isclose(amount, total)
        ]


class _Chain:
    """Subtotals too round to convince alone. They do so together, if they leave no row over."""

    def __init__(self, run: _Run) -> None:
        self._run = run
        self._all = _Run(run.sums)
        self._links: list[int] = []

    @property
    def runs(self) -> tuple[_Run, _Run]:
        return self._run, self._all

    @property
    def subtotals(self) -> set[int]:
        return set(self._links) if len(self._links) > 1 and not self._run.length else set()

    def take(self, line: _SummedRow, may_be_total: Callable[[_SummedRow], bool]) -> None:
        is_after_all = not self._run.length and len(self._links) > 1
        summed = self._all if is_after_all else self._run
        sums = summed.summed_in(line) if summed.length > 1 else []
        if 2 * len(sums) > sum(map(bool, line.amounts)) and may_be_total(line):
            self._links.append(line.number)
            self._run = _Run([0.0] * len(line.amounts))
        else:
            self._run.take(line)
            self._all.take(line)


class TotalsSearch:
    """Looks through one table for rows that sum up others."""

    def __init__(self, table: Table, options: ImportOptions) -> None:
        self._table = table
        self._marks = {
            column: NotationFinder(table, column, options).decimal_mark() or POINT
            for column, profile in enumerate(table.profiles)
            if profile.numbers.hits and profile.numbers.hits >= profile.numbers.misses
        }
        self._texts = [c for c in range(len(table.profiles)) if c not in self._marks]

    def rows(self) -> set[int]:
        """Give the numbers of those rows."""
        found: set[int] = set()
        zeros = [0.0] * len(self._marks)
        whole, group, chain = _Run(zeros), _Run(zeros), _Chain(_Run(zeros))
        last = max((n for page in self._table.pages(()) for n in page.numbers[-1:]), default=0)
        first = None
        for page in self._pages():
            first = first or next(page.lines(), None)
            # In nearly every page of a long table, no row is a sum of anything.
            every = (whole, group, *chain.runs)
            starts = {tuple(run.sums) for run in every}
            if last not in page.rows.numbers and not any(map(page.meets, starts)):
                for run in every:
                    run.take_all(page)
                continue
            for line in page.lines():
                runs = (group,) if group.length == whole.length else (group, whole)
                is_last = line.number == last
                # A table that has subtotals ends with one, even of a single row.
                closes = found and is_last and group.summed_in(line) and self._may_be_total(line)
                if closes or self._is_total(line, runs, is_at_edge=is_last):
                    found.add(line.number)
                    group = _Run(zeros)
                else:
                    group.take(line)
                    whole.take(line)
                chain.take(line, self._may_be_total)
        if first:
            below = _Run(list(map(sub, whole.sums, first.amounts)), whole.length - 1)
            if self._weight(first, below, is_at_edge=True) >= _CONVINCING:
                found.add(first.number)
        return found | chain.subtotals

    def _is_total(self, line: _SummedRow, runs: Sequence[_Run], *, is_at_edge: bool) -> bool:
        if is_at_edge and len(labels := self._labels(line)) == 1 and _IS_WORD.fullmatch(labels[0]):
            return True  # Its figures may be out of date.
        return any(self._weight(line, run, is_at_edge=is_at_edge) >= _CONVINCING for run in runs)

    def _weight(self, line: _SummedRow, run: _Run, *, is_at_edge: bool) -> int:
        if not (sums := run.summed_in(line)):
            return 0
        labels = self._labels(line)
        others = sum(map(bool, line.amounts)) - len(sums)
        if any(map(_HAS_WORD.search, labels)) and (len(labels) < 3 or not others):
            return _CONVINCING
        if run.length < 2 or self._is_numbered(line):
            return 0
        digits = sum(len(re.sub(r"\D", "", f"{amount:.15g}").strip("0")) for amount in set(sums))
        # Early in a table, a sum of small numbers is soon met by chance.
        rows = run.length - 2 if is_at_edge else 0
        return digits + rows + 2 * self._has_gap(line) - others - len(labels[1:])

    def _may_be_total(self, line: _SummedRow) -> bool:
        return len(self._labels(line)) < 3 and not self._is_numbered(line)

    def _is_numbered(self, line: _SummedRow) -> bool:
        """A row that begins with a whole number or a date has a key there, and no caption."""
        first = text_of(line.cells[0])
        return bool(first.isdigit() or date_readings(first).by_order)

    def _has_gap(self, line: _SummedRow) -> bool:
        """Whether it leaves a column of text blank that most rows fill."""
        size, profiles = self._table.size, self._table.profiles
        return any(not line.cells[c] and 2 * profiles[c].filled > size for c in self._texts)

    def _labels(self, line: _SummedRow) -> list[str]:
        texts = filter(None, map(text_of, line.cells))
        return [t for t in texts if not (means_no_value(t) or any(read_number(t, m) for m in ".,"))]

    def _pages(self) -> Iterator[_SummedPage]:
        for page in self._table.pages():
            yield _SummedPage(page, [_amounts(page.columns[c], m) for c, m in self._marks.items()])


def _amounts(cells: Sequence[Any], mark: str) -> list[float]:
    if mark == POINT and are_plain_numbers(cells):
        return list(map(float, cells))
    return list(map(cache(partial(_amount, mark=mark)), cells))


def _amount(cell: Cell, mark: str) -> float:
    text = text_of(cell)
    is_plain = PLAIN_WHOLE.fullmatch(text) or (mark == POINT and PLAIN_FRACTION.fullmatch(text))
    if is_plain or isinstance(cell, NumberCell):
        return float(text)
    return float(found.digits) if (found := read_number(text, mark)) else 0.0
