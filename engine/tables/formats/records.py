"""Read and write JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import chain, count
from typing import IO, Any

from canonlog.compiler import MAX_DEPTH, MAX_TEXT, Invalid, plain
from canonlog.engine.errors import InputError
from canonlog.engine.tables.cells import Cell, ListCell, number_cell
from canonlog.engine.tables.options import ImportOptions
from canonlog.engine.tables.table import MAX_COLUMNS, OutputTable, Sheet, TableRow
from canonlog.engine.text import clean_text, dump_json, parse_fraction, unique_keys

# One document is parsed whole, unlike JSON Lines.
_MAX_DOCUMENT = 128 * 2**20
_NOT_SPACE = re.compile(r"[^\s\ufeff]")


def read(text: IO[str], sheet: Sheet, options: ImportOptions) -> list[Sheet]:
    """Read a list of records, a record on each line, or an object with a list for each table."""
    opening, first = _first_line(text)
    if first is not None and not _tables_in(first) and not _is_all_nested(first):
        lines = enumerate(chain(opening, text), start=1)
        records = ((n, r) for n, line in lines for r in _values(line, sheet, n))
        return [_sheet(sheet, records)]
    whole = "".join(opening) + text.read(_MAX_DOCUMENT + 1)
    if len(whole) > _MAX_DOCUMENT:
        limit = _MAX_DOCUMENT // 2**20
        raise InputError(f"{sheet.file} is over {limit} MB: write it as JSON Lines, a row a line")
    sheet.unit, values = "record", list(_values(whole, sheet, 1))
    if len(values) == 1 and (tables := _tables_in(values[0])):
        sheets = (replace(sheet, name=name, is_one_of_many=True) for name in tables)
        return [_sheet(each, enumerate(tables[each.name], start=1)) for each in sheets]
    if len(values) == 1 and isinstance(values[0], dict) and _is_all_nested(values[0]):
        raise InputError(
            f"{sheet.file} has its data by column or by key. Write a list with an object for "
            'each row, as pandas does with orient="records"'
        )
    rows = (row for value in values for row in (value if isinstance(value, list) else [value]))
    return [_sheet(sheet, enumerate(rows, start=1))]


def write_lines(stream: IO[bytes], tables: Mapping[str, OutputTable]) -> None:
    """Write a record on each line."""
    stream.writelines(dump_json(r) + b"\n" for table in tables.values() for r in _records(table))


def write_document(stream: IO[bytes], tables: Mapping[str, OutputTable]) -> None:
    """Write an object with a list of records for each table."""
    document = {name: list(_records(table)) for name, table in tables.items()}
    stream.write(dump_json(document, indent=True) + b"\n")


def _records(table: OutputTable) -> Iterator[dict[str, Any]]:
    for row in table.rows:
        headers = chain(table.headers, (f"column {n}" for n in count(len(table.headers) + 1)))
        yield dict(zip(headers, row, strict=False))


def _first_line(text: IO[str]) -> tuple[list[str], dict[str, Any] | None]:
    """The lines that were read, and the record that the last of them is, if it is one."""
    opening = [text.readline(_MAX_DOCUMENT)]
    while opening[-1].isspace():
        opening.append(text.readline(_MAX_DOCUMENT))
    try:
        return opening, _DECODER.decode(opening[-1]) if opening[-1].lstrip()[:1] == "{" else None
    except (ValueError, RecursionError, Invalid):
        return opening, None


def _tables_in(value: Any) -> dict[str, list[Any]]:
    """A record that merely holds a list of objects is told from these by its `id`."""
    if not isinstance(value, dict) or any(key.lower().endswith("id") for key in _scalars(value)):
        return {}
    lists = {name: rows for name, rows in value.items() if isinstance(rows, list)}
    tables = {n: rows for n, rows in lists.items() if all(isinstance(r, dict) for r in rows)}
    return tables if any(tables.values()) or len(tables) == len(value) else {}


def _is_all_nested(record: dict[str, Any]) -> bool:
    """Read as one row, it would be a whole table in a few cells."""
    return bool(record) and not any(_scalars(record))


def _scalars(record: dict[str, Any]) -> Iterator[str]:
    return (key for key, value in record.items() if not isinstance(value, list | dict))


def _values(text: str, sheet: Sheet, first_line: int) -> Iterator[Any]:
    end = 0
    while found := _NOT_SPACE.search(text, end):
        start = found.start()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            line = first_line + text.rstrip().count("\n", 0, error.pos)
            raise InputError(f"{sheet.file}, line {line}, is not JSON: {error.msg}") from None
        except (RecursionError, Invalid) as error:
            problem = error if isinstance(error, Invalid) else "it is nested too deeply"
            line = first_line + text.count("\n", 0, start)
            raise InputError(f"{sheet.file}, from line {line}, is unusable: {problem}") from None
        yield value


def _sheet(sheet: Sheet, records: Iterable[tuple[int, Any]]) -> Sheet:
    sheet.rows = _rows(sheet, records)
    return sheet


def _rows(sheet: Sheet, records: Iterable[tuple[int, Any]]) -> Iterator[TableRow]:
    places: dict[str, int] = {}
    previous = 0
    for number, record in records:
        where = f"{sheet.label}, {sheet.unit} {number},"
        if not isinstance(record, dict) or number == previous:
            raise InputError(f'{where} is not one object such as {{"id": 1}}, as a row must be')
        try:
            cells = unique_keys(list(_flattened(record, "", 0)))
            for header in (h for h in cells if h not in places):
                places[header] = len(places)
                sheet.headers.append(clean_text(plain(header)))
        except Invalid as invalid:
            raise InputError(f"{where} is unusable: {invalid}") from None
        if len(places) > MAX_COLUMNS:
            raise InputError(f"{where} brings the columns to more than {MAX_COLUMNS:,}")
        yield TableRow(previous := number, list(map(cells.get, places)))


def _flattened(record: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Cell]]:
    """{"address": {"city": …}} has the column address.city."""
    for key, value in record.items():
        if isinstance(value, dict) and depth < MAX_DEPTH:
            yield from _flattened(value, f"{prefix}{key}.", depth + 1)
        else:
            yield prefix + key, _cell(value)


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return clean_text(value if value.isascii() and len(value) < MAX_TEXT else plain(value))
    if isinstance(value, Decimal):
        return number_cell(f"{value:f}" if abs(value.adjusted()) < 100 else str(value))
    if isinstance(value, float):  # NaN or infinity, as Python writes them.
        return str(value)
    if value is None or value == []:
        return ""
    text = dump_json(plain(value)).decode()
    return ListCell(text) if isinstance(value, list) else text


_DECODER = json.JSONDecoder(
    object_pairs_hook=unique_keys, parse_int=Decimal, parse_float=parse_fraction
)
