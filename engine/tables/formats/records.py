"""Read and write JSON and JSON Lines."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from itertools import chain, count
from typing import IO, Any, NamedTuple

from canonlog.compiler import MAX_DEPTH, MAX_TEXT, Invalid, plain, show
from canonlog.engine.errors import InputError
from canonlog.engine.tables.cells import Cell, ListCell, number_cell
from canonlog.engine.tables.formats import nesting
from canonlog.engine.tables.options import ImportOptions, header_key
from canonlog.engine.tables.table import MAX_COLUMNS, Nest, OutputTable, Sheet, TableRow
from canonlog.engine.text import clean_text, dump_json, parse_fraction, unique_keys

# One document is parsed whole, unlike JSON Lines.
_MAX_DOCUMENT = 128 * 2**20
_MAX_NESTED_TABLES = 200
_NOT_SPACE = re.compile(r"[^\s\ufeff]")


class _Record(NamedTuple):
    number: int
    value: Any
    # Its key in a map, or its position in a nested list.
    key: str = ""


def read(text: IO[str], sheet: Sheet, options: ImportOptions) -> list[Sheet]:
    """Read records in a list, under their IDs or one on each line, or an object of such tables."""
    opening, first = _first_line(text)
    if first is not None and not nesting.tables_in(first) and not nesting.is_all_nested(first):
        lines = partial(_lines, text, sheet)
        return [_Records(sheet, options, lines, partial(lines, only_nested=True)).read()]
    whole = "".join(opening) + text.read(_MAX_DOCUMENT + 1)
    if len(whole) > _MAX_DOCUMENT:
        limit = _MAX_DOCUMENT // 2**20
        raise InputError(f"{sheet.file} is over {limit} MB: write it as JSON Lines, a row a line")
    sheet.unit, values = "record", list(_values(whole, sheet, 1))
    if len(values) == 1 and (tables := nesting.tables_in(values[0])):
        others = (n for n, v in values[0].items() if isinstance(v, dict) and n not in tables)
        if left_out := [name for name in others if not nesting.tables_in(values[0][name])]:
            sheet.warn("skipped", f"{show(left_out)} left out, as no table", None)
        return [
            _whole(replace(sheet, name=name, is_one_of_many=True), table, options)
            for name, table in tables.items()
        ]
    if len(values) == 1 and isinstance(values[0], dict) and nesting.is_all_nested(values[0]):
        if not nesting.holds_only_objects(values[0]) or _is_by_column(values[0]):
            raise InputError(
                f"{sheet.file} has its data by column. Write a list with an object for "
                'each row, as pandas does with orient="records"'
            )
        return [_whole(sheet, values[0], options)]
    rows = [row for value in values for row in (value if isinstance(value, list) else [value])]
    return [_whole(sheet, rows, options)]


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


def _is_by_column(document: dict[str, Any]) -> bool:
    """As pandas writes by default: each column's cells, under the numbers of their rows."""
    return all(key.isdigit() for column in document.values() for key in column or ())


def _lines(text: IO[str], sheet: Sheet, *, only_nested: bool = False) -> Iterator[_Record]:
    text.seek(0)
    for number, line in enumerate(text, start=1):
        if not only_nested or line.count("{") > 1:
            yield from (_Record(number, value) for value in _values(line, sheet, number))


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


def _whole(sheet: Sheet, table: list[Any] | dict[str, Any], options: ImportOptions) -> Sheet:
    """Make a sheet of a list or a map that is in memory."""
    if isinstance(table, list):
        records = [_Record(n, value) for n, value in enumerate(table, start=1)]
    else:
        numbered = enumerate(table.items(), start=1)
        records = [_Record(n, value, key) for n, (key, value) in numbered if value is not None]
    again = partial(iter, records)
    return _Records(sheet, options, again, again, "id" if isinstance(table, dict) else "").read()


@dataclass
class _Records:
    """The records of one sheet, which are gone through again for each sheet nested in it."""

    sheet: Sheet
    options: ImportOptions
    every: Callable[[], Iterator[_Record]]
    # It may pass over those that hold no object.
    with_objects: Callable[[], Iterator[_Record]]
    # What to call the column of their keys or positions, if they have any.
    key_name: str = ""
    depth: int = 0

    def read(self) -> Sheet:
        """Give the sheet its rows and its nested sheets, all to be read when they are asked for."""
        nests: dict[nesting.KeyPath, bool] = {}
        for record in self.with_objects():
            if isinstance(record.value, dict):
                nests |= {p: x for p, x in nesting.nests_in(record.value) if p not in nests}
        nests = {
            path: is_list
            for path, is_list in nests.items()
            if not self._is_one_cell(path) and not any(path[:n] in nests for n in range(len(path)))
        }
        if len(nests) > _MAX_NESTED_TABLES or (nests and self.depth > MAX_DEPTH):
            raise InputError(f"{self.sheet.label} has too many lists of objects, or too deep")
        self.sheet.rows = self._rows(nests)
        self.sheet.nested = (self._nested(*each) for each in nests.items())
        return self.sheet

    def _is_one_cell(self, path: nesting.KeyPath) -> bool:
        """The user wants it as JSON in a text field, or not at all."""
        header = ".".join(path)
        left_out = [written for written, name in self.options.columns.items() if not name]
        spellings = (each for written in left_out for each in (written, written.partition(".")[2]))
        return self.options.coerces(header) or header_key(header) in map(header_key, spellings)

    def _nested(self, path: nesting.KeyPath, is_list: bool) -> Sheet:
        nest = Nest(self.sheet, ".".join(path), is_list)
        sheet = Sheet(self.sheet.file, path[-1], self.sheet.unit, nest=nest)

        def records() -> Iterator[_Record]:
            numbers = count(1)
            for parent in self.with_objects():
                found = nesting.nested_records(_at(parent.value, path), is_list=is_list)
                if found is not None:
                    nest.sizes[parent.number] = len(found)
                    yield from (_Record(next(numbers), value, key) for key, value in found)

        key_name = "position" if is_list else "key"
        return _Records(sheet, self.options, records, records, key_name, self.depth + 1).read()

    def _key_header(self) -> tuple[str, bool]:
        """The header of the keys, and whether the records have that field themselves."""
        taken: set[str] = set()
        repeats: list[str] | None = None
        for _, value, key in self.every():
            taken.update(value)
            own = nesting.repeats_of(key, value)
            repeats = own if repeats is None else [name for name in repeats if name in own]
        if self.key_name == "position":
            repeats = [name for name in repeats or () if name == "position"]
        if repeats:
            return max(repeats, key=lambda name: name.lower().endswith("id")), True
        names = chain([self.key_name], (f"{self.key_name}_{n}" for n in count(2)))
        return next(n for n in names if header_key(n) not in map(header_key, taken)), False

    def _rows(self, nests: Mapping[nesting.KeyPath, bool]) -> Iterator[TableRow]:
        def is_nest(path: nesting.KeyPath, value: Any) -> bool:
            return path in nests and nesting.nested_records(value, is_list=nests[path]) is not None

        sheet, columns, previous = self.sheet, _Columns(self.sheet.headers), 0
        header, is_repeated = self._key_header() if self.key_name else ("", True)
        sheet.key = clean_text(header) or None
        for number, value, key in self.every():
            try:
                if not isinstance(value, dict) or number == previous:
                    problem = 'is not one object such as {"id": 1}, as a row must be'
                    raise InputError(f"{sheet.place(number)}, {problem}")
                pairs = chain(
                    [] if is_repeated else [(header, key)], nesting.leaves(value, is_nest)
                )
                cells = columns.arrange(unique_keys([(h, _cell(each)) for h, each in pairs]))
            except Invalid as invalid:
                raise InputError(f"{sheet.place(number)}, is unusable: {invalid}") from None
            if len(cells) > MAX_COLUMNS:
                where = sheet.place(number)
                raise InputError(f"{where}, brings the columns to more than {MAX_COLUMNS:,}")
            yield TableRow(previous := number, cells)


class _Columns:
    """Gives each header a column. `RAM` in one record and `ram` in another share theirs."""

    def __init__(self, headers: list[str]) -> None:
        self._headers = headers
        self._places: dict[str, int] = {}
        self._folded: dict[str, int] = {}

    def arrange(self, cells: dict[str, Cell]) -> list[Cell]:
        """Put a record's cells in the order of the columns, of which there may now be more."""
        for header in (h for h in cells if h not in self._places):
            self._place(header, self._folded.get(header.casefold()))
        row: list[Cell] = [None] * len(self._headers)
        for header, cell in cells.items():
            if row[self._places[header]] is not None:  # This record has both spellings.
                self._place(header, None)
                row.append(None)
            row[self._places[header]] = cell
        return row

    def _place(self, header: str, column: int | None) -> None:
        if column is None:
            column = len(self._headers)
            self._headers.append(clean_text(plain(header)))
        self._places[header] = self._folded[header.casefold()] = column


def _at(record: Any, path: nesting.KeyPath) -> Any:
    """False where nothing is, since null says that there are no records."""
    for key in path:
        record = record.get(key, False) if isinstance(record, dict) else False
    return record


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
