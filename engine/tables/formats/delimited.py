"""Read and write CSV, TSV and their kin."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice, pairwise, tee
from statistics import mode
from typing import IO

from canonlog.compiler import MAX_TEXT, show
from canonlog.engine.errors import InputError
from canonlog.engine.tables.formats.layout import SAMPLED_ROWS, rows_of
from canonlog.engine.tables.options import ImportOptions
from canonlog.engine.tables.table import OutputTable, Sheet, TableRow
from canonlog.engine.text import clean_text, means_no_value, spell_value

_DELIMITERS = "\t;,|"
# Files with these often quote nothing.
_RARE_IN_TEXT = "\t|"
_DIALECTS = [*((d, '"') for d in _DELIMITERS), *((d, None) for d in _RARE_IN_TEXT)]
_DECLARED = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_FENCE = re.compile(r"```\w*\s*")
# A spreadsheet would run text that starts so. An apostrophe in front makes it text.
_FORMULA = re.compile(r"'*(?!-[\d.,]+\Z)(?:\s*[=+@-]|[\t\r])")
_QUOTED_AS_TEXT = re.compile(r'="([^"]*)"')
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
# Only a program that quotes all text would wrap this.
_QUOTED_WITHOUT_NEED = re.compile(r'"[^",;]+"')


def read(text: IO[str], sheet: Sheet, options: ImportOptions) -> list[Sheet]:
    """Read the one sheet of a file, finding its delimiter and whether it quotes cells."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT))
    sample = list(islice(text, SAMPLED_ROWS))
    if sample and _FENCE.fullmatch(sample[0]):
        raise InputError(f"{sheet.file} starts with a code fence: delete the lines of ```")
    if declared := _DECLARED.fullmatch(sample[0] if sample else ""):
        sample[0] = "\n"
    given = options.delimiter or (declared[1] if declared else None)
    sheet.delimiter = _checked(given) if given else _likeliest_delimiter(sample)
    is_quoted = sheet.delimiter not in _RARE_IN_TEXT or _is_quoted(text, sample, sheet.delimiter)
    text.seek(0)
    lines = chain(sample, islice(text, len(sample), None))
    sheet.rows = rows_of(sheet, _grid(lines, sheet, is_quoted=is_quoted), options)
    return [sheet]


def write(stream: IO[bytes], tables: Mapping[str, OutputTable], delimiter: str = "") -> None:
    """Write one table, with an apostrophe before what a spreadsheet would run as a formula."""
    [table] = tables.values()
    writer = csv.writer(codecs.getwriter("utf-8")(stream), delimiter=delimiter or table.delimiter)
    for row in chain([table.headers], table.rows):
        cells = map(spell_value, row)
        writer.writerow(["'" + cell if _FORMULA.match(cell) else cell for cell in cells])


def _checked(delimiter: str) -> str:
    delimiter = {"tab": "\t", "\\t": "\t"}.get(delimiter, delimiter)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"{show(delimiter)} cannot separate cells: give one character, or tab")
    return delimiter


def _likeliest_delimiter(lines: list[str]) -> str:
    """The one that cuts the most rows into one number of cells."""
    best, best_score = ",", (0, 0)
    for delimiter, quote in _DIALECTS:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            rows = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True)
            widths.update(len(row) for row in rows if "".join(row).strip())
        score = max(((n, width) for width, n in widths.items() if width > 1), default=(0, 0))
        if score > best_score and (delimiter == "," or score[0] > widths[1] // 4):
            best, best_score = delimiter, score
    return best


def _grid(lines: Iterable[str], sheet: Sheet, *, is_quoted: bool) -> Iterator[TableRow]:
    delimiter, quote = sheet.delimiter or ",", '"' if is_quoted else None
    reader = csv.reader(
        lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True
    )
    number = 1
    try:
        for written in reader:
            whole = "".join(written)
            is_simple = whole.isascii() and whole.isprintable()
            cells = list(map(str.strip if is_simple else clean_text, written))
            if "'" in whole or '="' in whole:
                cells = list(map(_unguarded, cells))
            if any(cells):
                yield TableRow(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        problem = f"has a cell of more than {MAX_TEXT:,} characters"
        if "limit" not in str(error):
            problem = "has a quotation mark that is not closed at the end of a cell"
        raise InputError(f"{sheet.file}, line {number}, {problem}") from None


def _unguarded(cell: str) -> str:
    if cell.startswith("'") and _FORMULA.match(cell, 1):
        return clean_text(cell[1:])
    return found[1] if (found := _QUOTED_AS_TEXT.fullmatch(cell)) else cell


def _is_quoted(text: IO[str], sample: list[str], delimiter: str) -> bool:
    """Tell whether quotation marks wrap the cells of a TSV file.

    Spreadsheets quote cells as in CSV. Most other programs quote nothing, so that a cell may well
    begin with a line of dialogue.
    """
    width = mode([line.count(delimiter) + 1 for line in sample if delimiter in line] or [2])
    text.seek(0)
    wrapped: set[int] = set()
    bare: set[int] = set()
    is_header = True
    try:
        for record in _records(text, delimiter):
            whole_rows = sum(line.count(delimiter) + 1 >= width for line in record)
            if whole_rows > 1:
                return False
            if whole_rows and len(record) == 1:
                cells = list(map(str.strip, record[0].split(delimiter)))
                if is_header and any(map(_QUOTED.fullmatch, cells)):
                    return True
                for column, cell in enumerate(() if is_header else cells):
                    if _QUOTED_WITHOUT_NEED.fullmatch(cell):
                        wrapped.add(column)
                    elif cell[:1].isalpha() and not means_no_value(cell):
                        bare.add(column)
                is_header = False
    except csv.Error:
        return False
    return wrapped.isdisjoint(bare)


def _records(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """The lines of each row, if quotation marks do wrap cells."""
    ahead, behind = tee(lines)
    reader = csv.reader(ahead, delimiter=delimiter, skipinitialspace=True, strict=True)
    ends = (reader.line_num for _ in reader)
    return (list(islice(behind, end - start)) for start, end in pairwise(chain([0], ends)))
