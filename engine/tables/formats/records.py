"""JSON and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from typing import IO, Any

from canonlog.compiler import MAX_DEPTH, MAX_TEXT, Invalid, mistake, plain, show
from canonlog.engine.errors import InputError
from canonlog.engine.tables.cells import Array, Cell, number_cell
from canonlog.engine.tables.table import MAX_COLUMNS, Row, Sheet
from canonlog.engine.text import clean_text, dump_json, parse_fraction

# One document is parsed whole, unlike JSON Lines.
MAX_DOCUMENT = 128 * 2**20

_SPACE = re.compile(r"[\s\ufeff]*")


def read(text: IO[str], sheet: Sheet) -> list[Sheet]:
    """A list of records, a record on each line, or an object with a list for each table."""
    opening, first = _first_line(text)
    if first is not None and not _tables_in(first) and not _is_all_nested(first):
        lines = enumerate(chain(opening, text), start=1)
        records = ((n, r) for n, line in lines for r in _values(line, sheet, n))
        return [_sheet(sheet, records)]
    whole = "".join(opening) + text.read(MAX_DOCUMENT + 1)
    if len(whole) > MAX_DOCUMENT:
        limit = MAX_DOCUMENT // 2**20
        raise InputError(f"{sheet.file} is over {limit} MB: write it as JSON Lines, a row a line")
    sheet.unit, values = "record", list(_values(whole, sheet, 1))
    if len(values) == 1 and (tables := _tables_in(values[0])):
        return [
            _sheet(replace(sheet, name=name, is_one_of_many=True, remarks=[]), enumerate(rows, 1))
            for name, rows in tables.items()
        ]
    if len(values) == 1 and isinstance(values[0], dict) and _is_all_nested(values[0]):
        raise InputError(
            f"{sheet.file} has its data by column or by key. Write a list with an object for "
            'each row, as pandas does with orient="records"'
        )
    rows = (row for value in values for row in (value if isinstance(value, list) else [value]))
    return [_sheet(sheet, enumerate(rows, start=1))]


def write_lines(stream: IO[bytes], records: Iterable[dict[str, Any]]) -> None:
    stream.writelines(dump_json(record) + b"\n" for record in records)


def write_document(stream: IO[bytes], tables: dict[str, Iterable[dict[str, Any]]]) -> None:
    document = {name: list(records) for name, records in tables.items()}
    stream.write(dump_json(document, indent=True) + b"\n")


def _first_line(text: IO[str]) -> tuple[list[str], dict[str, Any] | None]:
    """The lines that were read, and the record that the last of them is, if it is one."""
    opening = [text.readline(MAX_DOCUMENT)]
    while opening[-1].isspace():
        opening.append(text.readline(MAX_DOCUMENT))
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
    while (start := _skip_space(text, end)) < len(text):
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


def _skip_space(text: str, start: int) -> int:
    found = _SPACE.match(text, start)
    return found.end() if found else start


def _sheet(sheet: Sheet, records: Iterable[tuple[int, Any]]) -> Sheet:
    sheet.headers = []
    sheet.rows = _rows(sheet, records)
    return sheet


def _rows(sheet: Sheet, records: Iterable[tuple[int, Any]]) -> Iterator[Row]:
    places: dict[str, int] = {}
    previous = 0
    for number, record in records:
        where = f"{sheet.label}, {sheet.unit} {number},"
        if not isinstance(record, dict) or number == previous:
            raise InputError(f'{where} is not one object such as {{"id": 1}}, as a row must be')
        try:
            cells = _record(list(_flattened(record, "", 0)))
            for header in (h for h in cells if h not in places):
                places[header] = len(places)
                sheet.headers.append(clean_text(plain(header)))
        except Invalid as invalid:
            raise InputError(f"{where} is unusable: {invalid}") from None
        if len(places) > MAX_COLUMNS:
            raise InputError(f"{where} brings the columns to more than {MAX_COLUMNS:,}")
        yield Row(previous := number, list(map(cells.get, places)))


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
    return Array(text) if isinstance(value, list) else text


def _record(pairs: Collection[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise mistake((), f"the key {show(key)} is repeated")
    return record


_DECODER = json.JSONDecoder(
    object_pairs_hook=_record, parse_int=Decimal, parse_float=parse_fraction
)
