"""One SQLite connection, and the transactions on it."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from weakref import WeakSet

from canonlog.engine.errors import StoreError
from canonlog.engine.store.sqlite import lock


class SqliteDatabase:
    """With no `path`, nobody else can reach it. `is_queued`: writers wait in `lock`'s queue."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        name: str,
        path: Path | None = None,
        *,
        is_queued: bool = False,
    ) -> None:
        self._connection = connection
        self._name = name
        self._path = path
        self._wal = f"{path}-wal" if is_queued else None
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()

    def rows(self, sql: str, *parameters: object) -> Iterator[Any]:
        cursor = self._connection.execute(sql, parameters)
        self._cursors.add(cursor)
        return cursor

    def row(self, sql: str, *parameters: object) -> Any:
        return self._connection.execute(sql, parameters).fetchone()

    def run(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._require_transaction()
        if rows:
            self._connection.executemany(sql, rows)

    def bytes_of(self, column: str) -> str:
        return f"CAST({column} AS BLOB)"

    def snapshot(self) -> AbstractContextManager[None]:
        return self._transaction("BEGIN", "read", nullcontext())

    def transaction(self) -> AbstractContextManager[None]:
        queue = lock.sole_writer(self._wal) if self._wal else nullcontext()
        # IMMEDIATE, because a deferred transaction that has read fails at once if another writes.
        return self._transaction("BEGIN IMMEDIATE", "write", queue)

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        self._require_transaction()
        self._connection.execute("SAVEPOINT part")
        try:
            yield
        except BaseException:
            if self._connection.in_transaction:
                self._connection.execute("ROLLBACK TO part")
            raise
        finally:
            if self._connection.in_transaction:
                self._connection.execute("RELEASE part")

    @contextmanager
    def claim(self, job: str) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        with ExitStack() as held:
            try:
                if self._path:
                    held.enter_context(FileLock(f"{self._path}-{job}.lock", blocking=False))
                is_ours = True
            except Timeout:
                is_ours = False
            except OSError as error:
                raise StoreError(f"cannot lock {self._name}: {error}") from error
            yield is_ours

    def close(self) -> None:
        self._close_cursors()
        self._connection.close()

    @contextmanager
    def _transaction(
        self, begin: str, verb: str, queue: AbstractContextManager[None]
    ) -> Iterator[None]:
        connection = self._connection
        try:
            with queue:
                try:
                    connection.execute(begin)
                    yield
                    connection.execute("COMMIT")
                finally:
                    self._close_cursors()
                    connection.rollback()
        except sqlite3.Error as error:
            raise StoreError(f"cannot {verb} {self._name}: {error}") from error

    def _require_transaction(self) -> None:
        """On a full disk SQLite ends the transaction, and would then commit each row by itself."""
        if not self._connection.in_transaction:
            raise StoreError(f"cannot write {self._name}: no transaction is open")

    def _close_cursors(self) -> None:
        """A half-read cursor would pin its snapshot, and the next write would be refused."""
        while self._cursors:
            self._cursors.pop().close()
