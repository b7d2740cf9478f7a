"""A table that has been read once, and can be gone through again without being held in memory."""

import os
import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import IO, Literal, NamedTuple, TypeAlias

from canonlog.compiler import Diagnostic
from canonlog.engine.errors import InputError
from canonlog.engine.tables.cells import Cell, as_shown
from canonlog.engine.tables.profile import Profile

MAX_COLUMNS = 2000
CELLS_PER_PAGE = 100_000


class Row(NamedTuple):
    number: int
    cells: Sequence[Cell]
    # Why its cells cannot be trusted to stand under their headers.
    flaw: str | None = None


@dataclass(eq=False)
class Sheet:
    """A table as a format gives it. `headers` may grow while `rows` is being read."""

    file: str
    name: str
    unit: Literal["line", "row", "record"]
    is_one_of_many: bool = False
    delimiter: str | None = None
    headers: list[str] = field(default_factory=list)
    rows: Iterable[Row] = ()
    remarks: list[Diagnostic] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"{self.file} [{self.name}]" if self.is_one_of_many else self.file

    def warn(self, code: str, message: str, help: str | None, line: int | None = None) -> None:
        found = Diagnostic(code, message, severity="warning", help=help, file=self.label, line=line)
        self.remarks.append(found)


Column: TypeAlias = Sequence[Cell]


class Page(NamedTuple):
    numbers: Sequence[int]
    columns: list[Column]
    flawed: list[Row]

    def rows(self) -> list[Row]:
        sound = map(Row, self.numbers, zip(*self.columns, strict=True))
        return sorted([*sound, *self.flawed], key=lambda row: row.number)


class Table:
    def __init__(self, sheet: Sheet, spool: IO[bytes], nulls: Sequence[str] = ()) -> None:
        """`spool` is a scratch file of its own."""
        self.sheet = sheet
        self.profiles: list[Profile] = []
        self.size = 0
        self._spool = spool
        self._nulls: dict[Cell, str] = dict.fromkeys(nulls, "")
        self._offsets: list[int] = []

    @property
    def headers(self) -> list[str]:
        return self.sheet.headers

    def fill(self) -> Iterator[int]:
        """Reads the sheet, and yields how many rows each page held."""
        rows: list[Row] = []
        for row in self.sheet.rows:
            rows.append(row)
            if len(rows) * len(self.headers) >= CELLS_PER_PAGE:
                yield self._keep(rows)
                rows = []
        yield self._keep(rows)

    def pages(self) -> Iterator[Page]:
        return self._pages_at(self._offsets)

    def flag(self, flaws: Mapping[int, str]) -> None:
        """Gives rows a flaw, by their numbers, and takes their cells out of the profiles."""
        pages = self._pages_at(self._offsets)
        self.profiles, self.size, self._offsets = [], 0, []
        for page in pages:
            self._keep([row._replace(flaw=flaws.get(row.number, row.flaw)) for row in page.rows()])

    def number_of(self, column: int, shown: str) -> int | None:
        """The first row whose cell shows this."""
        for page in self.pages():
            if shown in (cells := list(map(as_shown, page.columns[column]))):
                return page.numbers[cells.index(shown)]
        return None

    def _pages_at(self, offsets: list[int]) -> Iterator[Page]:
        for offset in offsets:
            self._spool.seek(offset)
            page: Page = pickle.load(self._spool)
            lacking = len(self.headers) - len(page.columns)
            page.columns.extend([[None] * len(page.numbers)] * lacking)
            yield page

    def _keep(self, rows: list[Row]) -> int:
        if len(self.headers) > MAX_COLUMNS:
            raise InputError(f"{self.sheet.label} has more than {MAX_COLUMNS:,} columns")
        sound = [row for row in rows if not row.flaw]
        columns: list[Column] = list(zip_longest(*(row.cells for row in sound)))
        if self._nulls:
            columns = [list(map(self._nulls.get, cells, cells)) for cells in columns]
        self.profiles += [Profile() for _ in self.headers[len(self.profiles) :]]
        for profile, cells in zip(self.profiles, columns, strict=False):
            profile.take(cells)
        page = Page([row.number for row in sound], columns, [row for row in rows if row.flaw])
        self._offsets.append(self._spool.seek(0, os.SEEK_END))
        pickle.dump(page, self._spool, pickle.HIGHEST_PROTOCOL)
        self.size += len(rows)
        return len(rows)
