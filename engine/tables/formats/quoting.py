"""Whether the quotation marks in a TSV file wrap its cells, or belong to their text.

Spreadsheets quote cells as in CSV. Most other programs quote nothing, so that a cell may well begin
with a line of dialogue.
"""

import csv
import re
from collections.abc import Iterable, Iterator

from canonlog.engine.text import means_no_value

_QUOTED = re.compile(r'"(?:[^"]|"")*"')
# Only a program that quotes all text would wrap this.
_QUOTED_WITHOUT_NEED = re.compile(r'"[^",;]+"')


def quotes_cells(lines: Iterable[str], delimiter: str, width: int) -> bool:
    """Whether a program that quotes could have written the file, whose rows have `width` cells."""
    wrapped: set[int] = set()
    bare: set[int] = set()
    is_header = True
    try:
        for record in _records(lines, delimiter):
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
    taken: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    for _ in csv.reader(noted(), delimiter=delimiter, skipinitialspace=True, strict=True):
        yield taken.copy()
        taken.clear()
