"""Write the rows that were set aside, as a table that can be mended and imported."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from canonlog.engine.tables.attempt import Place
from canonlog.engine.tables.cells import text_of
from canonlog.engine.tables.targets import REJECTION_HEADERS, Target
from canonlog.engine.tables.writing import Output, format_of, write_tables
from canonlog.engine.text import new_file


def write_rejects(
    path: Path, targets: Sequence[Target], reasons: Mapping[Place, str], force: bool
) -> None:
    """Several tables share the file, each row filling the columns of its own."""
    positions = sorted({position for _, position in reasons}) or [0]
    tables = {position: targets[position].table for position in positions if targets}
    own = (header for table in tables.values() for header in table.headers)
    headers = list(dict.fromkeys([*REJECTION_HEADERS, *own]))

    def rows() -> Iterator[list[object]]:
        for position, table in tables.items():
            for number, cells, _ in (row for page in table.pages() for row in page.rows()):
                if reason := reasons.get((number, position)):
                    texts = list(map(text_of, cells))
                    source = f"{table.sheet.label}, {table.sheet.unit} {number}"
                    named = dict(zip(table.headers, texts, strict=False))
                    named |= zip(REJECTION_HEADERS, (source, reason), strict=True)
                    yield [*map(named.get, headers), *texts[len(table.headers) :]]

    # Under another separator, 1,234 might be read as another number.
    is_semicolon = any(table.sheet.delimiter == ";" for table in tables.values())
    outputs = {"rejects": Output(headers, rows())}
    sources = dict.fromkeys(target.table.sheet.file for target in targets)
    subject = f"the rows set aside from {', '.join(sources)}"
    with new_file(path, force=force, subject=subject, reserve=bool(reasons)) as stream:
        write_tables(stream, format_of(path, None), outputs, ";" if is_semicolon else ",")
