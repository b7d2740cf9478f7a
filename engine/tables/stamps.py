"""The column by which an export says which event it shows.

It is a column because nothing else outlasts a spreadsheet, which sorts rows, renames the file and
saves it in another format. Its text is none that a spreadsheet takes for a number or a date.
"""

import re
from collections.abc import Sequence

from canonlog.engine.store import Head
from canonlog.engine.tables.cells import Cell, text_of

STAMP_HEADER = "canonlog_export"

_STAMP = re.compile(r"event (\d{1,18}) \(([0-9a-f]{8})\)", re.ASCII)


def stamp_of(head: Head) -> str:
    return f"event {head.seq} ({head.hash[:8]})"


def read_stamp(cell: Cell) -> Head | None:
    """The event's number, and the start of its hash."""
    found = _STAMP.fullmatch(text_of(cell))
    return Head(int(found[1]), found[2]) if found else None


def lacks_only_stamp(headers: Sequence[str], cells: Sequence[Cell]) -> bool:
    """Whether a row that is one cell short was added to an export by hand."""
    return headers[-1] == STAMP_HEADER and not read_stamp(cells[-1])
