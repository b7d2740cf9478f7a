"""Read and write XLSX. openpyxl is slow to import, so each function imports what it needs."""

import errno
import io
import os
import re
import shutil
import warnings
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial
from itertools import chain
from typing import IO, Any

from canonlog.engine.errors import InputError
from canonlog.engine.tables.cells import Cell, number_cell
from canonlog.engine.tables.formats.layout import rows_of
from canonlog.engine.tables.options import ImportOptions
from canonlog.engine.tables.table import OutputTable, Sheet, TableRow
from canonlog.engine.text import clean_text, currency_in, spell_value

_MAX_ROWS = 1_048_576
_MAX_CELL_LENGTH = 32_767
_MAX_UNPACKED = 2 * 2**30
_MAX_RATIO = 200
_DIGITS = 15
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
# XML cannot hold these characters, so Excel writes _x000D_ and the like.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-F]{4}_)")
# [$€-407] holds a currency and a locale, and [Red] neither.
_BRACKETS = re.compile(r"\[(?:\$([^-\]]*))?[^\]]*\]")
_PADDED = re.compile(r"0{2,}(?:\\?-0+)*")
# Strict Open XML, which openpyxl does not read, is a workbook under other namespaces.
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"
# Namespaces are declared where a part begins.
_OPENING = 2**20


def read(stream: IO[bytes], sheet: Sheet, options: ImportOptions) -> Iterator[Sheet]:
    """Read the visible sheets, and any that is named. Formulas give their saved values."""
    import openpyxl

    with _reporting(sheet.file):
        _require_modest_size(stream, sheet.file)
        stream = _transitional(stream)
        values, formulas = (
            openpyxl.load_workbook(stream, read_only=True, data_only=data_only, keep_links=False)
            for data_only in (True, False)
        )
    pages = [p for p in values.worksheets if p.sheet_state == "visible" or options.sheets]
    for page in pages:
        own = replace(sheet, unit="row", diagnostics=[])
        if len(pages) > 1 or options.sheets or not re.fullmatch(r"\D+1|Sheet", page.title):
            own.name, own.is_one_of_many = page.title, True
        own.rows = rows_of(own, _grid(own, page, formulas[page.title]), options)
        yield own


def write(stream: IO[bytes], tables: Mapping[str, OutputTable]) -> None:
    """Write a sheet for each table."""
    import openpyxl
    from lxml.etree import SerialisationError

    book = openpyxl.Workbook(write_only=True)
    try:
        for name, table in tables.items():
            with closing(book.create_sheet(re.sub(r"[\\/\[\]']", "_", name)[:31])) as page:
                _fill(page, table)
        # openpyxl leaves its archive open if a write fails, so it is given none that can.
        book.save(packed := io.BytesIO())
    except SerialisationError as error:  # lxml has a full disk as, say, IO_ENOSPC.
        code = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
        raise OSError(code, os.strerror(code)) from error
    _require_whole(packed, [page.path.lstrip("/") for page in book.worksheets])
    stream.write(packed.getbuffer())


def _fill(page: Any, table: OutputTable) -> None:
    from openpyxl.cell import WriteOnlyCell

    page.freeze_panes, new_cell = "A2", partial(WriteOnlyCell, page)
    for number, row in enumerate(chain([table.headers], table.rows), start=1):
        if number > _MAX_ROWS:
            raise InputError(f"a sheet holds at most {_MAX_ROWS:,} rows: write CSV instead")
        page.append([_written(value, new_cell) for value in row])


def _require_whole(packed: IO[bytes], sheets: list[str]) -> None:
    """lxml says nothing when the last write to a sheet's scratch file fails."""
    end = b"</worksheet>"
    with zipfile.ZipFile(packed) as archive:
        for name in sheets:
            with archive.open(name) as sheet:
                sheet.seek(-len(end), os.SEEK_END)
                if sheet.read() != end:
                    raise OSError(errno.ENOSPC, "no room for a sheet in the temporary folder")


@contextmanager
def _reporting(file: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:  # A damaged workbook can make openpyxl raise anything.
        raise InputError(f"{file} is not a readable XLSX workbook: {error}") from error


def _require_modest_size(stream: IO[bytes], file: str) -> None:
    parts = zipfile.ZipFile(stream).infolist()
    packed, unpacked = sum(p.compress_size for p in parts), sum(p.file_size for p in parts)
    if unpacked > min(_MAX_UNPACKED, max(packed * _MAX_RATIO, 2**24)):
        raise InputError(f"{file} unpacks to {unpacked // 2**20:,} MB: save the sheet as CSV")
    if not any(part.filename.endswith("workbook.xml") for part in parts):
        raise InputError(f"{file} is a ZIP file, but no XLSX workbook: save it as XLSX or CSV")


def _grid(sheet: Sheet, page: Any, formulas: Any) -> Iterator[TableRow]:
    with _reporting(sheet.label):
        merges = _merged_down(page)
    rows, formula_rows = _numbered(page, sheet), _numbered(formulas, sheet)
    above: list[Cell] = []
    for number, row in rows:
        with _reporting(sheet.label):
            filled = {c.column - 1: _cell(c) for c in row if c.value is not None}
        cells = [filled.get(place, "") for place in range(max(filled, default=-1) + 1)]
        if any(c.value is None and c.data_type == "n" for c in row):
            twin = next(cells for n, cells in formula_rows if n == number)
            _require_calculated(sheet, row, twin)
        for place in merges.get(number, ()):
            cells += [""] * (place + 1 - len(cells))
            cells[place] = above[place] if place < len(above) else ""
        if any(above := cells):
            yield TableRow(number, cells)


def _numbered(page: Any, sheet: Sheet) -> Iterator[tuple[int, Sequence[Any]]]:
    """The rows and cells that the file has, without the gaps up to a stray formatted cell."""
    from openpyxl.cell.read_only import EMPTY_CELL

    page.reset_dimensions()  # Some programs state a smaller size than they write.
    rows = ((n, row) for n, row in enumerate(page.iter_rows(), start=1) if row or n > _MAX_ROWS)
    while True:
        with _reporting(sheet.label):
            number, row = next(rows, (0, ()))
        if not number:
            return
        if number > _MAX_ROWS:
            raise InputError(f"{sheet.label} has more rows than a sheet can")
        yield number, [cell for cell in row if cell is not EMPTY_CELL]


def _merged_down(page: Any) -> dict[int, list[int]]:
    """For each row, the columns in which it shares the cell above. Read-only sheets hide this."""
    from openpyxl.utils.cell import range_boundaries

    merges: dict[int, list[int]] = {}
    with page._get_source() as source:
        ranges, tail = set(), b""
        for block in iter(partial(source.read, 2**20), b""):
            ranges.update(_MERGED.findall(tail + block))
            tail = block[-50:]
    covered = 0
    for cells in ranges:
        left, top, _, bottom = (edge or 1 for edge in range_boundaries(cells.decode()))
        if (covered := covered + abs(bottom - top)) > 4 * _MAX_ROWS:
            raise ValueError("too many of its cells are merged")
        for number in range(top + 1, bottom + 1):
            merges.setdefault(number, []).append(left - 1)
    return merges


def _require_calculated(sheet: Sheet, row: Sequence[Any], formulas: Sequence[Any]) -> None:
    for cell, formula in zip(row, formulas, strict=False):
        if formula.data_type == "f" and cell.value is None and cell.data_type == "n":
            raise InputError(
                f"{sheet.label}, cell {formula.coordinate}, has a formula that was never "
                "calculated: open the workbook in a spreadsheet, and save it"
            )


def _cell(cell: Any) -> Cell:
    value = cell.value
    if isinstance(value, str):
        return clean_text(_ESCAPED.sub(lambda found: chr(int(found[1], 16)), value))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return _number(value, cell.number_format or "")
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)


def _number(value: float, number_format: str) -> Cell:
    """As a spreadsheet shows it: to 15 digits, and with the zeros of a format such as 00000."""
    text = str(value) if isinstance(value, int) else f"{Decimal(f'{value:.{_DIGITS}g}'):f}"
    if text.isdigit() and _PADDED.fullmatch(number_format):
        digits = iter(padded := text.zfill(number_format.count("0")))
        if len(padded) == number_format.count("0"):
            return re.sub("0", lambda _: next(digits), number_format.replace("\\", ""))
    return number_cell(text, currency_in(_BRACKETS.sub(r"\1 ", number_format)))


def _written(value: object, new_cell: Callable[[str], Any]) -> object:
    """What a spreadsheet would round, or run as a formula, is written as text."""
    if isinstance(value, date):
        return value if value >= date(1900, 3, 1) else value.isoformat()
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        if Decimal(f"{float(value):.{_DIGITS}g}") == Decimal(str(value)):
            return value
        value = f"{Decimal(str(value)):f}"
    if not isinstance(value, str | list):
        return value
    text = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", spell_value(value))
    if len(text) > _MAX_CELL_LENGTH:
        raise InputError(f"a cell holds at most {_MAX_CELL_LENGTH:,} characters: write CSV instead")
    cell = new_cell(text)
    cell.data_type = "s"
    return cell


def _transitional(stream: IO[bytes]) -> IO[bytes]:
    """A Strict workbook as a copy in the usual namespaces, and any other as it is."""
    with zipfile.ZipFile(stream) as source:
        relations = (name for name in source.namelist() if name.endswith("workbook.xml.rels"))
        if not any(_STRICT.search(source.read(name)) for name in relations):
            return stream
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
            for name in source.namelist():
                with source.open(name) as old, target.open(name, "w", force_zip64=True) as new:
                    new.write(_STRICT.sub(_USUAL, old.read(_OPENING)))
                    shutil.copyfileobj(old, new)
    return copy
