"""The SQLite store: one connection, and the transactions on it."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from weakref import WeakSet

from canonlog.engine.errors import StoreError
from canonlog.engine.log.sql.log import SqlLog
from canonlog.engine.log.sql.notes import SqlNotes
from canonlog.engine.log.sql.projections import SqlProjections
from canonlog.engine.log.sqlite import lock


class SqliteStore:
    def __init__(self, connection: sqlite3.Connection, name: str, wal: Path | None = None) -> None:
        self._connection = connection
        self._name = name
        self._wal = wal
        self._one_thread = threading.RLock()
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()
        self.log = SqlLog(self)
        self.notes = SqlNotes(self)

    def projections(self, branch: str) -> SqlProjections:
        return SqlProjections(self, branch)

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._one_thread, self._reporting("read"), self._snapshot():
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        # IMMEDIATE, because a deferred transaction that has read fails at once if another writes.
        begin = "BEGIN IMMEDIATE"
        with self._one_thread, self._reporting("write"), self._queue(), self._transaction(begin):
            yield

    @contextmanager
    def claim(self, job: str) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        with self.reading():
            _, _, path = self.row("PRAGMA database_list")
        with ExitStack() as held:
            try:
                if path:  # A world in memory has no other users.
                    held.enter_context(FileLock(f"{path}-{job}.lock", blocking=False))
                is_ours = True
            except Timeout:
                is_ours = False
            except OSError as error:
                raise StoreError(f"cannot lock {self._name}: {error}") from error
            yield is_ours

    def close(self) -> None:
        with self._one_thread:
            self._connection.close()

    def rows(self, sql: str, *parameters: object) -> Iterator[Any]:
        cursor = self._connection.execute(sql, parameters)
        self._cursors.add(cursor)
        return cursor

    def row(self, sql: str, *parameters: object) -> Any:
        return self._connection.execute(sql, parameters).fetchone()

    def run(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        if rows:
            self._connection.executemany(sql, rows)

    def _snapshot(self) -> AbstractContextManager[None]:
        return nullcontext() if self._connection.in_transaction else self._transaction("BEGIN")

    def _queue(self) -> AbstractContextManager[None]:
        return lock.sole_writer(self._wal) if self._wal else nullcontext()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        self._connection.execute(begin)
        try:
            try:
                yield
            finally:
                # A half-read cursor would pin this snapshot, and the next write would be refused.
                for cursor in list(self._cursors):
                    cursor.close()
                self._cursors.clear()
            self._connection.execute("COMMIT")
        finally:
            if self._connection.in_transaction:
                self._connection.execute("ROLLBACK")

    @contextmanager
    def _reporting(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StoreError(f"cannot {verb} {self._name}: {error}") from error
