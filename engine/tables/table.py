"""A table as a format reads or writes it, and as it is kept, in pages, for further passes."""

import os
import pickle
import re
from bisect import bisect_left
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import accumulate, zip_longest
from typing import IO, Any, Literal, NamedTuple, TypeAlias

from canonlog.compiler import Diagnostic
from canonlog.engine.errors import InputError
from canonlog.engine.store import Head
from canonlog.engine.tables.cells import Cell, as_shown, text_of
from canonlog.engine.tables.profile import ColumnProfile

MAX_COLUMNS = 2000
CELLS_PER_PAGE = 100_000
# The column by which an export says which event it shows. Nothing but a column outlasts a
# spreadsheet, which sorts rows, renames the file and saves it in another format.
STAMP_HEADER = "canonlog_export"
# No spreadsheet takes this for a number or a date.
_STAMP = re.compile(r"event (\d{1,18}) \(([0-9a-f]{8})\)", re.ASCII)


class TableRow(NamedTuple):
    """The cells of a row, and its number in the file."""

    number: int
    cells: Sequence[Cell]
    # Why its cells cannot be trusted to stand under their headers.
    flaw: str | None = None


@dataclass
class Nest:
    """Where the rows of a sheet lie within those of another."""

    parent: "Sheet"
    header: str
    is_list: bool
    # How many rows each of the parent's holds, by its number. They are numbered in that order.
    sizes: dict[int, int] = field(default_factory=dict)
    _ends: list[int] = field(default_factory=list)
    _parents: list[int] = field(default_factory=list)

    def parent_of(self, number: int) -> int:
        """Give the number of the row that holds this one."""
        if len(self._ends) < len(self.sizes):
            self._ends, self._parents = list(accumulate(self.sizes.values())), list(self.sizes)
        return self._parents[bisect_left(self._ends, number)]


@dataclass(eq=False)
class Sheet:
    """A table as a format gives it. `headers` may grow while `rows` is being read."""

    file: str
    name: str
    unit: Literal["line", "row", "record"]
    is_one_of_many: bool = False
    delimiter: str | None = None
    headers: list[str] = field(default_factory=list, init=False)
    rows: Iterable[TableRow] = field(default=(), init=False)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    # The header of the keys that its rows stood under, or of their positions in nested lists.
    key: str | None = None
    nest: Nest | None = None
    # Read them once its own rows have been.
    nested: Iterable["Sheet"] = field(default=(), init=False)

    @property
    def label(self) -> str:
        if self.nest:
            return f"{self.nest.parent.label} [{self.nest.header}]"
        return f"{self.file} [{self.name}]" if self.is_one_of_many else self.file

    def line_of(self, number: int) -> int:
        """Give the line, row or record of the file in which a row is to be found."""
        return self.nest.parent.line_of(self.nest.parent_of(number)) if self.nest else number

    def place(self, number: int) -> str:
        """Say where a row is: orders.csv, line 3."""
        return f"{self.label}, {self.unit} {self.line_of(number)}"

    def error(self, code: str, message: str, help: str | None) -> Diagnostic:
        """Make an error that points at this sheet."""
        return Diagnostic(code, message, help=help, file=self.label)

    def warning(self, code: str, message: str, help: str | None) -> Diagnostic:
        """Make a warning that points at this sheet."""
        return replace(self.error(code, message, help), severity="warning")

    def warn(self, code: str, message: str, help: str | None, line: int | None = None) -> None:
        """Record a warning about how the sheet was read."""
        self.diagnostics.append(replace(self.warning(code, message, help), line=line))


# A row's number, and its sheet.
RowPlace: TypeAlias = tuple[int, Sheet]


class TablePage(NamedTuple):
    """Some rows of a table: the sound ones by column, and the flawed ones apart."""

    numbers: Sequence[int]
    columns: list[Sequence[Cell]]
    flawed: list[TableRow]

    def rows(self) -> list[TableRow]:
        """List all the rows, in order."""
        sound = map(TableRow, self.numbers, zip(*self.columns, strict=True))
        return sorted([*sound, *self.flawed], key=lambda row: row.number)


class Table:
    """A sheet that has been read once, and can be gone through again outside memory."""

    def __init__(self, sheet: Sheet, spool: IO[bytes], nulls: Sequence[str]) -> None:
        """`spool` is a scratch file of its own."""
        self.sheet = sheet
        self.profiles: list[ColumnProfile] = []
        self.size = 0
        self._spool = spool
        self._nulls: dict[Cell, str] = dict.fromkeys(nulls, "")
        # For each page, where its rows' numbers and flaws lie, and then each of its columns.
        self._offsets: list[list[int]] = []

    @property
    def headers(self) -> list[str]:
        return self.sheet.headers

    def fill(self) -> Iterator[int]:
        """Read the sheet, and yield how many rows each page held."""
        rows: list[TableRow] = []
        for row in self.sheet.rows:
            rows.append(row)
            if len(rows) * len(self.headers) >= CELLS_PER_PAGE:
                yield self._keep(rows)
                rows = []
        yield self._keep(rows)

    def pages(self, only: Container[int] | None = None) -> Iterator[TablePage]:
        """Go through the rows again, a page at a time. Columns not among `only` are left empty."""
        for start, *offsets in self._offsets:
            numbers, flawed = self._load(start)
            columns = [
                self._load(offset) if only is None or column in only else ()
                for column, offset in enumerate(offsets)
            ]
            columns += [[None] * len(numbers)] * (len(self.headers) - len(columns))
            yield TablePage(numbers, columns, flawed)

    def flag(self, flaws: Mapping[int, str]) -> None:
        """Give rows a flaw, by their numbers, and take their cells out of the profiles."""
        old = copy(self)
        self.profiles, self.size, self._offsets = [], 0, []
        for page in old.pages():
            self._keep([row._replace(flaw=flaws.get(row.number, row.flaw)) for row in page.rows()])

    def cells(self, column: int) -> Iterator[Cell]:
        """Go through one column of the sound rows."""
        return (cell for page in self.pages([column]) for cell in page.columns[column])

    def add_column(self, header: str, cells_of: Callable[[TablePage], Sequence[Cell]]) -> int:
        """Add a column that is worked out from each page, and give its index."""
        profile, offsets = ColumnProfile(), []
        for page in self.pages():
            page.columns.append(cells_of(page))
            profile.take(page.columns[-1])
            offsets.append(self._store(page))
        self._offsets = offsets
        self.headers.append(header)
        self.profiles.append(profile)
        return len(self.headers) - 1

    def line_of(self, column: int, shown: str) -> int | None:
        """Find where the first row is whose cell in a column shows this."""
        for page in self.pages([column]):
            if shown in (cells := list(map(as_shown, page.columns[column]))):
                return self.sheet.line_of(page.numbers[cells.index(shown)])
        return None

    def _store(self, page: TablePage) -> list[int]:
        offsets = []
        for part in ((page.numbers, page.flawed), *page.columns):
            offsets.append(self._spool.seek(0, os.SEEK_END))
            pickle.dump(part, self._spool, pickle.HIGHEST_PROTOCOL)
        return offsets

    def _load(self, offset: int) -> Any:
        self._spool.seek(offset)
        return pickle.load(self._spool)

    def _keep(self, rows: list[TableRow]) -> int:
        if len(self.headers) > MAX_COLUMNS:
            raise InputError(f"{self.sheet.label} has more than {MAX_COLUMNS:,} columns")
        sound = [row for row in rows if not row.flaw]
        columns: list[Sequence[Cell]] = list(zip_longest(*(row.cells for row in sound)))
        if self._nulls:
            columns = [list(map(self._nulls.get, cells, cells)) for cells in columns]
        self.profiles += [ColumnProfile() for _ in self.headers[len(self.profiles) :]]
        for profile, cells in zip(self.profiles, columns, strict=False):
            profile.take(cells)
        page = TablePage([row.number for row in sound], columns, [row for row in rows if row.flaw])
        self._offsets.append(self._store(page))
        self.size += len(rows)
        return len(rows)


def reading_warnings(tables: Sequence[Table]) -> list[Diagnostic]:
    """List the warnings about how tables were read. Those of one file may share some."""
    return list(dict.fromkeys(found for table in tables for found in table.sheet.diagnostics))


class OutputTable(NamedTuple):
    """A table to be written."""

    headers: Sequence[str]
    rows: Iterable[Sequence[object]]
    # For a format that leaves the choice open.
    delimiter: str = ","


def stamp_of(head: Head) -> str:
    """Write the cell that says which event an export shows."""
    return f"event {head.seq} ({head.hash[:8]})"


def read_stamp(cell: Cell) -> Head | None:
    """Read an event's number, and the start of its hash, from a cell that has them."""
    found = _STAMP.fullmatch(text_of(cell))
    return Head(int(found[1]), found[2]) if found else None
