"""What a store needs of a database. SQLite and PostgreSQL each provide it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any, Protocol, TypeVar

from canonlog.engine.errors import StoreError

# How long a writer waits for its turn.
WAIT_SECONDS = 120
_RETRIES = 2

_T = TypeVar("_T")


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


class ConnectionLostError(StoreError):
    """The block wrote nothing, so it is safe to run it again."""


def retry_if_disconnected(work: Callable[[], _T]) -> _T:
    """Run `work`, which is one block of a store, again if it is cut off."""
    for _ in range(_RETRIES):
        with suppress(ConnectionLostError):
            return work()
    return work()
