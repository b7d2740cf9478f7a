"""Read the tables in the files that a user names, and write tables, in any format."""

import gc
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

from canonlog.compiler import show, suggest
from canonlog.engine.errors import InputError
from canonlog.engine.tables.formats import delimited, records, workbook
from canonlog.engine.tables.options import ImportOptions, header_key, type_name
from canonlog.engine.tables.table import CELLS_PER_PAGE, STAMP_HEADER, OutputTable, Sheet, Table
from canonlog.engine.tables.totals import IS_TOTAL, TotalsSearch
from canonlog.engine.text import STDIN, WINDOWS_1252, file_label, open_as_text, open_seekable

# Called with how many rows are done, and of how many once that is known.
Progress: TypeAlias = Callable[[int, int | None], None]


class _Format(NamedTuple):
    # It is given bytes if the format has a signature, and else decoded text.
    read: Callable[[IO[Any], Sheet, ImportOptions], Iterable[Sheet]]
    write: Callable[[IO[bytes], Mapping[str, OutputTable]], None]
    holds_many_tables: bool = False
    # The first bytes of a binary file.
    signature: bytes = b""


# By the suffix of the file, which is also what --format takes.
TABLE_FORMATS = {
    "csv": _Format(delimited.read, delimited.write),
    "tsv": _Format(delimited.read, partial(delimited.write, delimiter="\t")),
    "xlsx": _Format(workbook.read, workbook.write, holds_many_tables=True, signature=b"PK\x03\x04"),
    "json": _Format(records.read, records.write_document, holds_many_tables=True),
    "jsonl": _Format(records.read, records.write_lines),
}
_KEPT_IN_MEMORY = 16 * 2**20
_NO_SHEETS = "only a workbook, or a JSON object of lists, has sheets"
_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected workbook: save it as XLSX or CSV",
    b"\x1f\x8b": "compressed: unpack it, or pipe it in and name the file -",
    b"SQLite format 3\0": "a database: the world comes first, and then the tables",
    b"%PDF": "a PDF: export the table as CSV",
    b"PAR1": "a Parquet file: export it as CSV or JSON Lines",
}


def format_of(path: Path, given: str | None = None) -> str:
    """Name the format in which to write: the one given, or that of the suffix, or CSV."""
    name = _format_name(given or path.suffix) or "csv"
    if name not in TABLE_FORMATS:
        raise InputError(f"{show(name)} is not a format of tables: use {', '.join(TABLE_FORMATS)}")
    return name


def write_tables(stream: IO[bytes], file_format: str, tables: Mapping[str, OutputTable]) -> None:
    """Write tables, each under the name of its type, unless the format holds too few."""
    if len(tables) > 1 and not TABLE_FORMATS[file_format].holds_many_tables:
        raise InputError(
            f"a {file_format} file holds one type: choose with --type from {', '.join(tables)}, "
            "or write XLSX or JSON"
        )
    TABLE_FORMATS[file_format].write(stream, tables)


@contextmanager
def read_tables(
    paths: Sequence[Path], options: ImportOptions, progress: Progress
) -> Iterator[list[Table]]:
    """Read the files into tables, which last until the block ends."""
    if not paths:
        raise InputError("name at least one file")
    with suppress(OSError):
        if options.rejects and any(p.is_file() and p.samefile(options.rejects) for p in paths):
            raise InputError(f"{options.rejects} is being imported: name another for --rejects")
    with ExitStack() as scratch:
        # Rows hold no cycles, and looking for some every 700 objects costs a tenth of the time.
        usual = gc.get_threshold()
        scratch.callback(gc.set_threshold, *usual)
        gc.set_threshold(usual[0] and max(usual[0], CELLS_PER_PAGE))
        reader = _TableReader(options, scratch, progress)
        tables = [table for path in paths for table in reader.tables(path, len(paths) == 1)]
        for name in options.sheets:
            if not any(_is_called(table.sheet, name) for table in tables):
                help = suggest(name, reader.names) or _NO_SHEETS
                raise InputError(f"there is no sheet {show(name)}: {help}")
        yield tables


@dataclass
class _TableReader:
    options: ImportOptions
    scratch: ExitStack
    progress: Progress
    names: list[str] = field(default_factory=list)
    rows: int = 0

    def tables(self, path: Path, is_only_file: bool) -> list[Table]:
        with open_seekable(path) as stream:
            outermost = self._chosen(self._sheets(path, stream), path, is_only_file)
            return [each for table in outermost for each in self._with_nested(table)]

    def _with_nested(self, table: Table) -> Iterator[Table]:
        yield table
        for sheet in table.sheet.nested:
            yield from self._with_nested(self._table(sheet))

    def _chosen(self, sheets: list[Sheet], path: Path, is_only_file: bool) -> list[Table]:
        self.names += [sheet.name for sheet in sheets if sheet.is_one_of_many]
        if self.options.sheets and any(sheet.is_one_of_many for sheet in sheets):
            named = (s for name in self.options.sheets for s in sheets if _is_called(s, name))
            return list(map(self._table, dict.fromkeys(named)))
        if len(sheets) == 1:
            return [self._table(sheets[0])]
        if len(self.options.types) == 1 and is_only_file:
            wanted = type_name(self.options.types[0])
            sheets = [s for s in sheets if type_name(s.name) == wanted][:1] or sheets
        return self._those_with_data(list(map(self._table, sheets)), file_label(path))

    def _sheets(self, path: Path, stream: IO[bytes]) -> list[Sheet]:
        file = file_label(path).encode(errors="replace").decode()
        sheet = Sheet(file, "row" if path == STDIN else Path(file).stem, "line")
        start = stream.read(1000)
        stream.seek(0)
        for known in TABLE_FORMATS.values():
            if known.signature and start.startswith(known.signature):
                return list(known.read(stream, sheet, self.options))
        for signature, what in _FOREIGN.items():
            if start.startswith(signature):
                raise InputError(f"{file} is {what}")
        lines = open_as_text(stream, file, self.options.encoding, newline="")
        if lines.encoding == WINDOWS_1252 and not self.options.encoding:
            message = "the file is not UTF-8, and was read as Windows-1252"
            sheet.warn("assumed", message, "--encoding NAME reads it otherwise")
        self.scratch.callback(lines.close)
        opening = lines.read(1000).lstrip("\ufeff \t\r\n")
        lines.seek(0)
        return list(_text_format(path, file, opening).read(lines, sheet, self.options))

    def _spool(self) -> IO[bytes]:
        return self.scratch.enter_context(tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY))

    def _table(self, sheet: Sheet) -> Table:
        table = Table(sheet, self._spool(), self.options.nulls)
        for count in table.fill():
            self.rows += count
            self.progress(self.rows, None)
        if not table.headers and not sheet.is_one_of_many:
            raise InputError(f"{sheet.label} is empty: it holds no table")
        # Programs write records, and exports, without totals.
        is_grid = sheet.delimiter or sheet.unit == "row"
        may_have_totals = (
            is_grid and STAMP_HEADER not in table.headers and not self.options.no_totals
        )
        if may_have_totals and (totals := TotalsSearch(table, self.options).rows()):
            table.flag(dict.fromkeys(totals, IS_TOTAL))
        return table

    def _those_with_data(self, tables: list[Table], file: str) -> list[Table]:
        """A sheet of notes has one column, or lacks the one key that was named."""
        keys = self.options.keys
        key = set(map(header_key, keys[0].split(","))) if len(keys) == 1 else set()
        kept = [t for t in tables if len(t.headers) > 1 or (t.headers and t.sheet.unit != "row")]
        kept = [t for t in kept if key <= set(map(header_key, t.headers))] or kept
        if not kept:
            raise InputError(f"{file} has no sheet with a table: name one with --sheet")
        if left_out := [t.sheet.name for t in tables if t.headers and t not in kept]:
            kept[0].sheet.warn("skipped", f"{show(left_out)} left out", "--sheet NAME reads one")
        return kept


def _is_called(sheet: Sheet, name: str) -> bool:
    return sheet.is_one_of_many and sheet.name.strip().casefold() == name.strip().casefold()


def _text_format(path: Path, file: str, opening: str) -> _Format:
    """Choose by the file's suffix, and else by how its text begins."""
    if opening.count("\0") > len(opening) // 50 + 1:
        raise InputError(f"{file} is a binary file, not a table")
    if opening.lower().startswith(("<html", "<!doctype", "<?xml", "<table")):
        raise InputError(f"{file} is HTML or XML, not a table: save it as XLSX or CSV")
    named = TABLE_FORMATS.get(_format_name(path.suffix))
    if named and not named.signature:
        return named
    return TABLE_FORMATS["json" if opening.startswith(("{", "[")) else "csv"]


def _format_name(suffix: str) -> str:
    return suffix.removeprefix(".").lower().replace("ndjson", "jsonl")
