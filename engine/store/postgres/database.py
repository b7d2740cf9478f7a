"""Create and open a world's schema, run transactions on it, and survive a lost connection."""

import itertools
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus

from canonlog.compiler import suggest
from canonlog.engine.errors import InputError, StoreError
from canonlog.engine.store.database import WAIT_SECONDS, Access, ConnectionLostError
from canonlog.engine.store.events import known_format
from canonlog.engine.store.postgres.address import SCHEMA_PREFIX, Address
from canonlog.engine.store.postgres.connection import KEEPALIVES, JobLock, error_reason
from canonlog.engine.store.postgres.session import Session
from canonlog.engine.store.schema import POSTGRES_SCHEMA, POSTGRES_UPGRADE
from canonlog.engine.store.store import Store

_FIRST_ROWS, _LATER_ROWS = 100, 2000

_SETTINGS = {
    "lock_timeout": f"{WAIT_SECONDS}s",
    # Every query has its index, and a plan made while a table was small outlives its growth.
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "jit": "off",
    **{f"tcp_{name}": value for name, value in KEEPALIVES.items()},
}
_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# A snapshot for the whole transaction would date from before the wait for the lock.
_WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED"
_DURABLY = (
    "CASE current_setting('synchronous_commit') "
    "WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END"
)
_NOTE_COMMIT = (
    "INSERT INTO sessions VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET commits = excluded.commits"
)


@contextmanager
def new_schema(address: Address) -> Iterator[Store]:
    """Hold an empty store, which others see only once the block has filled it."""
    database = _PostgresDatabase(address)
    # Under the write lock, so that of two that create one world, the second finds it there.
    with closing(Store(database)) as store, store.writing():
        [encoding] = database.row("SELECT current_setting('server_encoding')")
        if encoding != "UTF8":
            raise InputError(f"the database of {address.label} is in {encoding}, not in UTF8")
        if database.has_schema():
            raise InputError(f"{address.label} already exists, and is never overwritten")
        database.session.script(f'CREATE SCHEMA "{address.schema}"; {POSTGRES_SCHEMA}')
        yield store


def open_schema(address: Address) -> Store:
    """Open the store of an existing world."""
    with ExitStack() as on_failure:
        database = on_failure.enter_context(closing(_PostgresDatabase(address)))
        with database.transaction("read"):
            if address.world not in (worlds := database.worlds()):
                help = suggest(address.world, worlds) if worlds else "`canonlog init` creates one"
                raise InputError(f"there is no world at {address.label}: {help}")
            format = database.read_format()
        on_failure.pop_all()
    return Store(database, format)


def schema_exists(address: Address) -> bool:
    """Whether a world's schema is taken, by a world or by anything else."""
    with closing(_PostgresDatabase(address)) as database, database.transaction("read"):
        return database.has_schema()


class _PostgresDatabase:
    body_bytes = "convert_to(body, 'UTF8')"

    def __init__(self, address: Address) -> None:
        self._address = address
        self.session = Session(address)
        self._cursor_numbers = itertools.count()
        self._id = secrets.token_hex(16)
        self._commits = 0
        self._claims: list[JobLock] = []
        # Local to each transaction, so that no pooler can lend us another world's settings.
        settings = {"search_path": f'"{address.schema}"', **_SETTINGS}
        local = ", ".join(f"set_config('{name}', '{to}', true)" for name, to in settings.items())
        lock = f"SELECT pg_advisory_xact_lock({address.lock_key('write')})"
        self._begins = {
            "read": [_READ, f"SELECT {local}"],
            "write": [_WRITE, f"SELECT {local}, {_DURABLY}", lock],
        }

    def rows(self, sql: str, *parameters: object) -> Iterator[Any]:
        """Most results are short, or are not read far, and need no cursor on the server."""
        query = self.session.query
        rows = query(f"{sql} LIMIT {_FIRST_ROWS}", *parameters).fetchall()
        yield from rows
        if len(rows) < _FIRST_ROWS:
            return
        cursor = f"rows_{next(self._cursor_numbers)}"
        declare = f"DECLARE {cursor} NO SCROLL CURSOR FOR {sql} OFFSET {_FIRST_ROWS}"
        query(declare, *parameters, prepare=False)
        while rows := query(f"FETCH {_LATER_ROWS} FROM {cursor}", prepare=False).fetchall():
            yield from rows
        self.session.script(f"CLOSE {cursor}")

    def row(self, sql: str, *parameters: object) -> Any:
        return self.session.query(sql, *parameters).fetchone()

    def ask_ahead(self, sql: str, rows: Iterable[tuple[object, ...]]) -> None:
        for parameters in rows:
            self.session.ask_ahead(sql, parameters)

    def run(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        if rows := list(rows):
            self.session.write(sql, rows)

    def has_schema(self) -> bool:
        return bool(self.row("SELECT 1 FROM pg_namespace WHERE nspname = ?", self._address.schema))

    def worlds(self) -> list[str]:
        sql = (
            "SELECT schemaname::text FROM pg_tables "
            "WHERE tablename = 'world' AND starts_with(schemaname, ?) ORDER BY schemaname"
        )
        return [schema.removeprefix(SCHEMA_PREFIX) for (schema,) in self.rows(sql, SCHEMA_PREFIX)]

    @contextmanager
    def transaction(self, access: Access) -> Iterator[None]:
        try:
            self.session.begin(self._begins[access])
            if access == "write" and self._claims:
                self._require_claims()
            yield
            if access == "write":
                self._commit()
            else:
                self._end_read()
        except psycopg.Error as error:
            raise self._failure(access, error) from error
        finally:
            self._roll_back()

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        self.session.query("SAVEPOINT part")
        try:
            yield
            self.session.query("RELEASE part")
        except BaseException:
            self.session.forget()
            with suppress(psycopg.OperationalError):
                self.session.script("ROLLBACK TO part; RELEASE part")
            raise

    @contextmanager
    def claim(self, job: str) -> Iterator[bool]:
        with ExitStack() as on_exit:
            claim = JobLock(self._address, job)
            on_exit.callback(claim.release)
            try:
                is_ours = claim.take()
            except psycopg.Error as error:
                raise self._failure("lock", error) from error
            if is_ours:
                self._claims.append(claim)
                on_exit.callback(self._claims.remove, claim)
            yield is_ours

    def read_format(self) -> int:
        # Named in full, so that a lack of permission is reported as that.
        [found] = self.row(f'SELECT max(format) FROM "{self._address.schema}".world')
        return known_format(found, self._address.label)

    def upgrade(self) -> None:
        self.session.script(POSTGRES_UPGRADE)

    def close(self) -> None:
        status = self.session.connection.info.transaction_status
        if self._commits and status == TransactionStatus.IDLE:
            self.session.forget()
            sessions = f'"{self._address.schema}".sessions'
            with suppress(psycopg.Error):
                self.session.script(f"DELETE FROM {sessions} WHERE id = '{self._id}'")
        self.session.close()

    def _require_claims(self) -> None:
        self.session.send()  # The wait for the write lock may be long, and so comes first.
        if lost := [claim.job for claim in self._claims.copy() if claim.is_lost()]:
            raise StoreError(
                f"another `{lost[0]}` took over {self._address.label} while the connection "
                "was lost, so this one stops"
            )

    def _end_read(self) -> None:
        """Not by ROLLBACK, at which psycopg forgets its prepared statements."""
        self.session.forget()
        if self.session.connection.info.transaction_status != TransactionStatus.IDLE:
            with suppress(psycopg.OperationalError):
                self.session.script("COMMIT")

    def _roll_back(self) -> None:
        self.session.forget()
        try:
            self.session.connection.rollback()
        except psycopg.Error:
            self.session.connection.close()  # Which frees the lock, whatever state it was in.

    def _commit(self) -> None:
        """Each commit records its own number, by which a lost answer to it can be recovered.

        The server's transaction ID would not do: after a crash, it may be given out again.
        """
        self._commits += 1
        self.session.write(_NOTE_COMMIT, [(self._id, self._commits)])
        try:
            self.session.query("COMMIT WORK", prepare=False)
        except psycopg.OperationalError as error:
            if not self.session.connection.closed:
                raise
            if not self._was_committed():
                raise self._lost("write") from error

    def _was_committed(self) -> bool:
        try:
            # With the write lock in hand, the lost transaction is over, one way or the other.
            self.session.begin(self._begins["write"])
            sql = "SELECT commits FROM sessions WHERE id = ?"
            return bool(self.row(sql, self._id) == (self._commits,))
        except psycopg.errors.UndefinedTable:
            return False  # It would have created the world.
        except (psycopg.Error, StoreError) as error:
            raise StoreError(
                f"the connection to {self._address.label} was lost during a commit, which may or "
                "may not be in the log: a transaction with an id is safe to submit again"
            ) from error

    def _failure(self, verb: str, error: psycopg.Error) -> StoreError:
        if self.session.connection.closed and not self.session.is_closed:
            return self._lost(verb)
        return StoreError(f"cannot {verb} {self._address.label}: {error_reason(error)}")

    def _lost(self, verb: str) -> ConnectionLostError:
        what = "the connection was lost, and nothing was written"
        return ConnectionLostError(f"cannot {verb} {self._address.label}: {what}")
