"""Write tables to a file, in the format that its name asks for."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

from canonlog.compiler import show
from canonlog.engine.errors import InputError
from canonlog.engine.tables.formats import delimited, records
from canonlog.engine.text import spell_value

FORMATS = ("csv", "tsv", "xlsx", "json", "jsonl")
FORMATS_OF_MANY_TABLES = ("xlsx", "json")

T = TypeVar("T")


class Output(NamedTuple):
    headers: Sequence[str]
    rows: Iterable[Sequence[object]]


def format_of(path: Path, given: str | None) -> str:
    name = (given or path.suffix.removeprefix(".") or "csv").lower().replace("ndjson", "jsonl")
    if name not in FORMATS:
        raise InputError(f"{show(name)} is not a format of tables: use {', '.join(FORMATS)}")
    return name


def write_tables(
    stream: IO[bytes], file_format: str, tables: Mapping[str, Output], delimiter: str = ","
) -> None:
    if file_format == "xlsx":
        from canonlog.engine.tables.formats import workbook

        workbook.write(stream, {name: _grid(t, _for_sheet) for name, t in tables.items()})
    elif file_format == "json":
        records.write_document(stream, {name: _records(t) for name, t in tables.items()})
    elif file_format == "jsonl":
        records.write_lines(stream, chain.from_iterable(map(_records, tables.values())))
    else:
        [table] = tables.values()
        delimited.write(
            stream, _grid(table, spell_value), "\t" if file_format == "tsv" else delimiter
        )


def _grid(table: Output, convert: Callable[[object], T]) -> Iterator[list[T]]:
    return (list(map(convert, row)) for row in chain([table.headers], table.rows))


def _records(table: Output) -> Iterator[dict[str, Any]]:
    for row in table.rows:
        headers = chain(table.headers, (f"column {n}" for n in count(len(table.headers) + 1)))
        yield dict(zip(headers, row, strict=False))


def _for_sheet(value: object) -> object:
    return spell_value(value) if isinstance(value, list) else value
