"""What a store needs of a database. SQLite and PostgreSQL each provide it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any, Literal, Protocol, TypeVar

from canonlog.engine.errors import StoreError

# How long a writer waits for its turn.
WAIT_SECONDS = 120
_RETRIES = 2

Access = Literal["read", "write"]
_T = TypeVar("_T")


class Database(Protocol):
    """One connection to a SQL database. Parameters are written `?`. Text sorts by code point.

    Whatever fails inside `transaction` leaves that block as a StoreError.
    """

    # SQL that reads an event's body as the bytes in which it is stored.
    body_bytes: str

    def rows(self, sql: str, *parameters: object) -> Iterator[Any]:
        """Read a query with a total order and no LIMIT, whose rows are not written meanwhile."""

    def row(self, sql: str, *parameters: object) -> Any:
        """Read a query's first row, or None."""

    def ask_ahead(self, sql: str, rows: Iterable[tuple[object, ...]]) -> None:
        """Say that `row` is likely to be called with each of `rows`, to save a server's trips."""

    def run(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """Run a statement, which touches one table, once for each of `rows`.

        It may be sent with a later one, and its failure is then raised by that call.
        """

    def transaction(self, access: Access) -> AbstractContextManager[None]:
        """Begin a block that reads one unchanging view, or writes durably under the write lock."""

    def savepoint(self) -> AbstractContextManager[None]:
        """Begin a block, inside a transaction, that can fail alone."""

    def claim(self, job: str) -> AbstractContextManager[bool]:
        """Try to take the lock of a long job, and say whether it is ours."""

    def read_format(self) -> int:
        """Read the number of the world's format."""

    def upgrade(self) -> None:
        """Give a world of format 1 the tables, views and number of the latest format."""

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
