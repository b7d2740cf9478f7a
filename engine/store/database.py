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
    """One connection to a SQL database. Parameters are written `?`. Text sorts by code point.

    Whatever fails inside `snapshot` or `transaction` leaves that block as a StoreError.
    """

    def rows(self, sql: str, *parameters: object) -> Iterator[Any]:
        """Read a query with a total order and no LIMIT, whose rows are not written meanwhile."""

    def row(self, sql: str, *parameters: object) -> Any:
        """Read a query's first row, or None."""

    def run(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """Run a statement once for each of `rows`."""

    def bytes_of(self, column: str) -> str:
        """Give SQL that reads a text column as the bytes in which it is stored."""

    def snapshot(self) -> AbstractContextManager[None]:
        """Begin a block that reads one unchanging view."""

    def transaction(self) -> AbstractContextManager[None]:
        """Begin a block under the world's write lock, which is durable on leaving."""

    def savepoint(self) -> AbstractContextManager[None]:
        """Begin a block, inside a transaction, that can fail alone."""

    def claim(self, job: str) -> AbstractContextManager[bool]:
        """Try to take the lock of a long job, and say whether it is ours."""

    def close(self) -> None:
        """Close the connection."""


class ConnectionLostError(StoreError):
    """The connection was lost in a block that wrote nothing, and so is safe to run again."""


def retry_if_disconnected(work: Callable[[], _T]) -> _T:
    """Run `work`, which is one block of a store, again if it is cut off."""
    for _ in range(_RETRIES):
        with suppress(ConnectionLostError):
            return work()
    return work()
