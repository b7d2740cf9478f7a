"""A connection on which statements wait for each other, so that they take few round trips."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple, TypeAlias

import psycopg

from canonlog.engine.errors import StoreError
from canonlog.engine.store.postgres.address import Address
from canonlog.engine.store.postgres.connection import connect, error_reason, reconnect

_Cursor: TypeAlias = psycopg.Cursor[tuple[Any, ...]]

_MAX_WAITING = 100
_WRITTEN_TABLE = re.compile(r"(?:INSERT INTO|DELETE FROM) (\w+)")


class _Statement(NamedTuple):
    sql: str
    parameters: tuple[object, ...] = ()
    # False for one that will not be seen again. None lets psycopg count its uses.
    prepare: bool | None = None


class Session:
    """One connection. A statement whose answer nobody waits for travels with the next one.

    So an error may be raised by a later call than the one that caused it. A commit takes two round
    trips: one to begin, lock and read, and one to write and commit.
    """

    def __init__(self, address: Address) -> None:
        self.connection = connect(address)
        self.is_closed = False
        self._address = address
        self._waiting: list[_Statement] = []
        # A transaction's first trip writes nothing, and so can be made again on a new connection.
        self._is_first_trip = False
        # The queries that were asked ahead, since the last write. A cursor comes with the trip.
        self._answers: dict[_Statement, _Cursor | None] = {}

    def begin(self, statements: Iterable[str]) -> None:
        """Have the next trip begin a transaction."""
        self.forget()
        self._waiting += map(_Statement, statements)
        self._is_first_trip = True

    def ask_ahead(self, sql: str, parameters: tuple[object, ...]) -> None:
        """Have the next trip fetch the answer to a `query` that is likely to follow."""
        if (statement := _Statement(sql, parameters)) not in self._answers:
            self._answers[statement] = None
            self._waiting.append(statement)

    def query(self, sql: str, *parameters: object, prepare: bool | None = None) -> _Cursor:
        """Run a statement now, after all that are waiting."""
        statement = _Statement(sql, parameters, prepare)
        if statement not in self._answers:
            self._waiting.append(statement)
            return self.send()[-1]
        self.send()
        cursor = self._answers.pop(statement)
        assert cursor
        return cursor

    def write(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        """Run a statement for each row, with the next trip unless there are many."""
        is_many = len(self._waiting) + len(rows) > _MAX_WAITING
        if self._is_first_trip or is_many:
            self.send()
        self._answers.clear()
        if is_many:
            with self._pipeline():
                self.connection.cursor().executemany(sql.replace("?", "%b"), rows)
        else:
            self._waiting += (_Statement(sql, tuple(row)) for row in rows)

    def script(self, sql: str) -> None:
        """Run statements without parameters now, after all that are waiting."""
        self.send()
        self.connection.execute(sql, prepare=False)

    def forget(self) -> None:
        """Drop what has not been sent, and what was asked ahead."""
        self._waiting, self._answers, self._is_first_trip = [], {}, False

    def close(self) -> None:
        """Close the connection for good."""
        self.is_closed = True
        self.connection.close()

    def send(self) -> list[_Cursor]:
        """Make a round trip with all that is waiting, if anything is."""
        statements, can_repeat = list(_joined(self._waiting)), self._is_first_trip
        self._waiting, self._is_first_trip = [], False
        try:
            return self._trip(statements)
        except psycopg.OperationalError:
            if self.is_closed or not (can_repeat and self.connection.closed):
                raise
        self._begin_anew(statements[0].sql)
        return self._trip(statements[1:])

    def _begin_anew(self, begin: str) -> None:
        """In a pipeline, a pooler's reason for refusing a transaction would be lost."""
        self.connection = reconnect(self._address)
        try:
            self.connection.execute(begin, prepare=False)
        except psycopg.errors.ProtocolViolation as refusal:  # As a pooler words its own errors.
            raise StoreError(
                f"cannot use {self._address.label}: {error_reason(refusal)}. A pooler must be "
                "in session or transaction mode, and have a connection to spare"
            ) from refusal

    def _trip(self, statements: list[_Statement]) -> list[_Cursor]:
        execute = self.connection.execute
        with self._pipeline() if len(statements) > 1 else nullcontext():
            cursors = [
                execute(sql.replace("?", "%b"), parameters, binary=True, prepare=prepare)
                for sql, parameters, prepare in statements
            ]
        if self._answers:
            answered = zip(statements, cursors, strict=True)
            self._answers.update(each for each in answered if each[0] in self._answers)
        return cursors

    @contextmanager
    def _pipeline(self) -> Iterator[None]:
        """An interrupt may leave answers unread, which the next query would take for its own."""
        try:
            with self.connection.pipeline():
                yield
        except psycopg.Error as error:
            if isinstance(error.__context__, KeyboardInterrupt | SystemExit):
                self.connection.close()
                raise error.__context__ from None
            raise
        except BaseException:
            self.connection.close()
            raise


def _joined(statements: Iterable[_Statement]) -> Iterator[_Statement]:
    """Make one statement of writes that follow each other, as long as their tables differ."""
    writes: dict[str, _Statement] = {}
    for statement in statements:
        table = (found := _WRITTEN_TABLE.match(statement.sql)) and found[1]
        if writes and (table is None or table in writes):
            yield _as_one(*writes.values())
            writes = {}
        if table:
            writes[table] = statement
        else:
            yield statement
    if writes:
        yield _as_one(*writes.values())


def _as_one(*writes: _Statement) -> _Statement:
    parts = ", ".join(f"part_{n} AS ({write.sql})" for n, write in enumerate(writes))
    parameters = tuple(each for write in writes for each in write.parameters)
    return _Statement(f"WITH {parts} SELECT", parameters)
