"""A world as one SQLite file: create and open it without harm to any other, and write in turn."""

import os
import random
import secrets
import sqlite3
import stat
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakSet

from canonlog.engine.errors import InputError, StoreError
from canonlog.engine.store.database import WAIT_SECONDS, Access
from canonlog.engine.store.events import known_format
from canonlog.engine.store.schema import APPLICATION_ID, SQLITE_UPGRADE, create_sqlite_tables
from canonlog.engine.store.store import Store

if sys.platform != "win32":
    import fcntl

_MAX_NAME_BYTES = 255
_NO_ROOM_BESIDE = (sqlite3.SQLITE_IOERR_SHMSIZE, sqlite3.SQLITE_FULL)
# A ceiling of 80 MB, which holds the indexes of 400,000 rows. Once they outgrow the cache,
# an import reads and writes a page for most rows.
_CACHE = "PRAGMA cache_size = -81920"
_CAN_LOCK = sys.platform != "win32"


def memory_store() -> Store:
    """Make an empty store in memory."""
    connection = _connect(":memory:")
    create_sqlite_tables(connection)
    return Store(_SqliteDatabase(connection, "the scratch world"))


@contextmanager
def new_file_store(path: Path) -> Iterator[Store]:
    """Hold an empty store, which appears at `path` only once the block has filled it."""
    _require_free(path)
    draft = path.with_name(f".canonlog-{secrets.token_hex(8)}.tmp")
    try:
        with closing(_connect(_uri(draft, "mode=rwc"))) as connection:
            # Nobody sees the draft until it is whole and synced.
            connection.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
            connection.execute(_CACHE)
            create_sqlite_tables(connection)
            yield Store(_SqliteDatabase(connection, str(path)))
            if _CAN_LOCK:
                connection.execute("PRAGMA journal_mode = WAL")
        _publish(draft, path)
    except FileExistsError:
        raise _taken(path) from None
    except OSError as error:
        raise StoreError(f"cannot create {path}: {error.strerror}") from error
    except sqlite3.Error as error:
        raise StoreError(f"cannot create {path}: {error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def open_file_store(path: Path) -> Store:
    """Open a world's file, or raise an error that says why it cannot be."""
    try:
        is_file = stat.S_ISREG(path.stat().st_mode)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise InputError(f"there is no world at {path}: `canonlog init` creates one") from None
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror}") from None
    if is_file and not os.access(path, os.R_OK):
        raise InputError(f"cannot open {path}: you have no permission to read it")
    try:
        if not is_file or _application_id(path) != APPLICATION_ID:
            raise InputError(f"{path} is not a canonlog world")
        return _open(path)
    except sqlite3.Error as error:
        is_full = error.sqlite_errorcode in _NO_ROOM_BESIDE
        reason = "even reading needs 32 KB beside it, and the disk is full" if is_full else error
        raise StoreError(f"cannot open {path}: {reason}") from error


def _open(path: Path) -> Store:
    real = path.resolve()
    is_writable = os.access(real, os.W_OK) and os.access(real.parent, os.W_OK)
    is_in_use = any(map(os.path.lexists, _side_files(real)))
    # A reader of a WAL file writes beside it, unless it is told that the file cannot change.
    mode = "mode=rw" if is_writable else "mode=ro" if is_in_use else "immutable=1"
    connection = _connect(_uri(path, mode))
    try:
        format = known_format(_pragma(connection, "user_version"), str(path))
        connection.execute(_CACHE)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # On macOS, a plain fsync is not durable.
        if is_writable and not _CAN_LOCK:
            connection.execute("PRAGMA journal_mode = DELETE")
        is_queued = is_writable and _pragma(connection, "journal_mode") == "wal"
    except BaseException:
        connection.close()
        raise
    return Store(_SqliteDatabase(connection, str(path), real, is_queued), format)


def _application_id(path: Path) -> int | None:
    """Asked in a way that cannot write, since the file may be somebody else's database."""
    try:
        with closing(_connect(_uri(path, "immutable=1"))) as connection:
            return int(_pragma(connection, "application_id"))
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            return None
    # Without locks, a file in the middle of a checkpoint can look damaged.
    with closing(_connect(_uri(path, "mode=ro"))) as connection:
        return int(_pragma(connection, "application_id"))


def _require_free(path: Path) -> None:
    if os.path.lexists(path):
        raise _taken(path)
    if not os.path.isdir(path.parent):  # noqa: PTH112 - Path.is_dir raises on a name too long.
        raise InputError(f"there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise StoreError(f"cannot create {path}: its folder is read-only")
    if max(len(os.fsencode(side.name)) for side in _side_files(path)) > _MAX_NAME_BYTES:
        raise InputError(f"cannot create {path}: its name is too long")
    for leftover in _side_files(path):
        # SQLite would replay it into the new file.
        if os.path.lexists(leftover):
            raise InputError(f"{leftover} is left from an earlier world: move or delete it first")


def _taken(path: Path) -> InputError:
    return InputError(f"{path} already exists, and is never overwritten")


def _publish(draft: Path, path: Path) -> None:
    _sync(draft, os.O_RDWR)
    try:
        # Unlike a rename, a link replaces nothing: of two that create one world, one is refused.
        path.hardlink_to(draft)
        draft.unlink()
    except OSError:
        path.touch(exist_ok=False)  # The same refusal, on a file system that has no links.
        draft.replace(path)
    if os.name == "posix":
        _sync(path.parent, os.O_RDONLY)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _connect(target: str) -> sqlite3.Connection:
    return sqlite3.connect(
        target, WAIT_SECONDS, uri=True, isolation_level=None, check_same_thread=False
    )


def _pragma(connection: sqlite3.Connection, name: str) -> Any:
    return connection.execute(f"PRAGMA {name}").fetchone()[0]


def _uri(path: Path, query: str) -> str:
    return f"{path.resolve().as_uri()}?{query}"


def _side_files(path: Path) -> list[Path]:
    """Where SQLite keeps what is not yet in the file itself."""
    return [path.with_name(path.name + suffix) for suffix in ("-wal", "-journal")]


@dataclass
class _SqliteDatabase:
    _connection: sqlite3.Connection
    _name: str
    # None where nobody else can reach the database.
    _path: Path | None = None
    # Whether writers take `_sole_writer`.
    _is_queued: bool = False
    _cursors: WeakSet[sqlite3.Cursor] = field(default_factory=WeakSet)
    body_bytes = "CAST(body AS BLOB)"

    def rows(self, sql: str, *parameters: object) -> Iterator[Any]:
        cursor = self._connection.execute(sql, parameters)
        self._cursors.add(cursor)
        return cursor

    def row(self, sql: str, *parameters: object) -> Any:
        return self._connection.execute(sql, parameters).fetchone()

    def ask_ahead(self, sql: str, rows: Iterable[tuple[object, ...]]) -> None:
        pass

    def run(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._require_transaction()
        if rows:
            self._connection.executemany(sql, rows)

    @contextmanager
    def transaction(self, access: Access) -> Iterator[None]:
        connection, is_write = self._connection, access == "write"
        queue = _sole_writer(f"{self._path}-wal") if is_write and self._is_queued else nullcontext()
        try:
            with queue:
                try:
                    # A deferred transaction that has read fails at once if another writes.
                    connection.execute("BEGIN IMMEDIATE" if is_write else "BEGIN")
                    yield
                    connection.execute("COMMIT")
                finally:
                    self._close_cursors()
                    connection.rollback()
        except sqlite3.Error as error:
            raise StoreError(f"cannot {access} {self._name}: {error}") from error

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

    def read_format(self) -> int:
        return known_format(_pragma(self._connection, "user_version"), self._name)

    def upgrade(self) -> None:
        self._require_transaction()
        self._close_cursors()
        for statement in SQLITE_UPGRADE:
            self._connection.execute(statement)

    def close(self) -> None:
        self._close_cursors()
        self._connection.close()

    def _require_transaction(self) -> None:
        """On a full disk SQLite ends the transaction, and would then commit each row by itself."""
        if not self._connection.in_transaction:
            raise StoreError(f"cannot write {self._name}: no transaction is open")

    def _close_cursors(self) -> None:
        """A half-read cursor would pin its snapshot, and the next write would be refused."""
        while self._cursors:
            self._cursors.pop().close()


@contextmanager
def _sole_writer(wal: str) -> Iterator[None]:
    """Wait for the lock that writers of one file take in turn.

    SQLite before 3.51.3 can lose a commit in WAL mode when one connection writes while another
    checkpoints. A checkpoint runs inside COMMIT, so holding this lock until COMMIT returns keeps
    the two apart. It is taken on the -wal file: closing any descriptor of the database itself would
    drop the locks that SQLite holds on it.
    """
    try:
        descriptor = os.open(wal, os.O_RDONLY)
    except OSError as error:
        raise StoreError(f"cannot lock {wal}: {error.strerror}") from error
    try:
        deadline = time.monotonic() + WAIT_SECONDS
        while not _try_lock(descriptor):
            if time.monotonic() > deadline:
                raise StoreError(f"another writer has held the world for {WAIT_SECONDS} seconds")
            time.sleep(random.uniform(0.0005, 0.005))
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
