"""Find the table in a grid of cells: its header, and the rows that do not belong to it."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import median_low

from canonlog.compiler import show
from canonlog.engine.errors import InputError
from canonlog.engine.tables.cells import Cell, text_of
from canonlog.engine.tables.options import ImportOptions, header_key
from canonlog.engine.tables.table import STAMP_HEADER, Sheet, TableRow, read_stamp

SAMPLED_ROWS = 200

# Rows such as a statement's account, dates and balances.
_FIGURES_IN_A_TITLE = 8
_FIGURE = re.compile(r"\W{0,3}\d[\d\W]*")
_YEAR = re.compile(r"(19|20)\d\d")


def rows_of(sheet: Sheet, grid: Iterable[TableRow], options: ImportOptions) -> Iterator[TableRow]:
    """Yield the rows under the header, and set the sheet's headers. `grid` has no blank rows."""
    grid = (row for row in grid if row.number >= (options.header or 0))
    sample = list(islice(grid, SAMPLED_ROWS))
    if not sample:
        return
    position = 0 if options.header else _header_position(sample, options)
    header, below = sample[position], sample[position + 1 :]
    if position:
        _require_only_titles(sheet, header, sample[:position], options)
        first = show(next(map(text_of, filter(None, sample[0].cells))), 60)
        message = (
            f"{sheet.unit} {header.number} is the header; what is above it is left out: {first}"
        )
        sheet.warn("skipped", message, f"--header N names another {sheet.unit}", sample[0].number)
    if not options.header:
        _require_labels(sheet, header)
    names = list(map(text_of, header.cells[: _extent(header)]))
    sheet.headers = [name or f"column {place}" for place, name in enumerate(names, start=1)]
    length = _row_length(header, below) if sheet.delimiter else None
    yield from _body(sheet, header, chain(below, grid), length)


def _header_position(sample: list[TableRow], options: ImportOptions) -> int:
    """The first row with labels across the table. Titles and group names have fewer."""
    margin = min(next(i for i, cell in enumerate(row.cells) if cell) for row in sample)
    width = median_low(_extent(row) for row in sample[len(sample) // 2 - 1 :]) - margin
    wide = {
        position: row.cells[margin:]
        for position, row in enumerate(sample[:50])
        if 2 * sum(map(bool, row.cells)) > width
    }
    # A corner cell is often left blank, above row labels.
    labels = {p: sum(map(_is_label, cells)) + (not cells[0]) for p, cells in wide.items()}
    enough = min(max(labels.values(), default=0), width)
    guess = next((position for position in wide if labels[position] >= enough), 0)
    return next((p for p in (guess, *wide) if _has_a_key(sample[p], options)), guess)


def _has_a_key(row: TableRow, options: ImportOptions) -> bool:
    names = {header_key(text_of(cell)) for cell in row.cells}
    return any(names.issuperset(map(header_key, key.split(","))) for key in options.keys)


def _is_label(cell: Cell) -> bool:
    return bool(cell) and not _FIGURE.fullmatch(text_of(cell)[:100])


def _extent(row: TableRow) -> int:
    return max(place for place, cell in enumerate(row.cells, start=1) if cell)


def _require_labels(sheet: Sheet, header: TableRow) -> None:
    for text in map(text_of, header.cells):
        if text and not _is_label(text) and not _YEAR.fullmatch(text):
            raise InputError(
                f"{sheet.label} seems to have no header: {sheet.unit} {header.number} holds "
                f"{show(text)}. Add a row of column names, or if this is one, "
                f"say --header {header.number}"
            )


def _require_only_titles(
    sheet: Sheet, header: TableRow, above: list[TableRow], options: ImportOptions
) -> None:
    """A row as full as the header may be the true one, and many figures make another table."""
    width = sum(map(bool, header.cells))
    rival = next((row for row in above if sum(map(bool, row.cells)) >= width > 2), None)
    with_figures = [row for row in above if any(c and not _is_label(c) for c in row.cells)]
    if len(with_figures) > _FIGURES_IN_A_TITLE:
        rival = above[0]
    if rival and not _has_a_key(header, options):
        raise InputError(
            f"the header of {sheet.label} may be {sheet.unit} {rival.number} or {header.number}: "
            "say which with --header N"
        )


def _row_length(header: TableRow, below: list[TableRow]) -> int:
    """Some programs end every row, but not the header, with one more separator."""
    longer = len(header.cells) + 1
    is_habit = len(below) > 1 and all(len(r.cells) == longer and not r.cells[-1] for r in below)
    return longer if is_habit else len(header.cells)


def _body(
    sheet: Sheet, header: TableRow, rows: Iterable[TableRow], length: int | None
) -> Iterator[TableRow]:
    """In a text file even a blank extra cell is a sign that those before it have shifted."""
    width, is_export, repeats = len(sheet.headers), sheet.headers[-1] == STAMP_HEADER, []
    for row in rows:
        number, cells, _ = row
        if cells == header.cells:
            repeats.append(number)
        elif len(cells) == width:
            yield row
        elif len(cells) == width - 1 and is_export and not read_stamp(cells[-1]):
            yield TableRow(number, [*cells, ""])  # It was added by hand.
        elif any(cells[width:]) or (length and not width <= len(cells) <= length):
            count = len(cells) if length else _extent(row)
            yield TableRow(number, cells, f"it has {count} cells, and the header has {width}")
        else:
            yield TableRow(number, [*cells[:width], *[""] * (width - len(cells))])
    if repeats:
        sheet.warn("skipped", "repeats of the header are left out", None, repeats[0])
