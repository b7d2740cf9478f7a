"""The little that the SQL parts need of a database."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

# How long a writer waits for its turn.
WAIT_SECONDS = 120


class Database(Protocol):
    """One connection. Parameters are written `?`. Text is ordered by code point.

    Whatever fails inside `snapshot` or `transaction` leaves that block as a StoreError.
    """

    def rows(self, sql: str, *parameters: object) -> Iterator[Any]:
        """The query has a total order and no LIMIT. Its rows are not written while it is read."""

    def row(self, sql: str, *parameters: object) -> Any:
        """The first row, or None."""

    def run(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """Once for each of `rows`."""

    def bytes_of(self, column: str) -> str:
        """SQL that reads a text column as the bytes in which it is stored."""

    def snapshot(self) -> AbstractContextManager[None]: ...

    def transaction(self) -> AbstractContextManager[None]:
        """Under the world's write lock, and durable on leaving."""

    def savepoint(self) -> AbstractContextManager[None]: ...

    def claim(self, job: str) -> AbstractContextManager[bool]: ...

    def close(self) -> None: ...


def prefix_bounds(prefix: str) -> tuple[str, str]:
    """Unlike LIKE, a range uses the index and has no characters to escape."""
    return prefix, prefix + "\U0010ffff" * 2
