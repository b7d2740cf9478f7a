"""The little that the SQL parts need of a database."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol


class Database(Protocol):
    """Parameters are written `?`. Text is ordered by code point."""

    def rows(self, sql: str, *parameters: object) -> Iterator[Any]: ...

    def row(self, sql: str, *parameters: object) -> Any:
        """The first row, or None."""

    def run(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...


def prefix_bounds(prefix: str) -> tuple[str, str]:
    """Unlike LIKE, a range uses the index and has no characters to escape."""
    return prefix, prefix + "\U0010ffff" * 2
