"""Create and open world files, without harm to any file that is not one."""

import os
import secrets
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from canonlog.engine.errors import InputError, StoreError
from canonlog.engine.store.sql.database import WAIT_SECONDS
from canonlog.engine.store.sql.store import SqlStore
from canonlog.engine.store.sqlite import lock
from canonlog.engine.store.sqlite.database import SqliteDatabase
from canonlog.engine.store.sqlite.tables import APPLICATION_ID, create_tables
from canonlog.engine.store.store import require_known_format

_MAX_NAME_BYTES = 255
_NO_ROOM_BESIDE = (sqlite3.SQLITE_IOERR_SHMSIZE, sqlite3.SQLITE_FULL)
# A ceiling of 384 MB, which holds the indexes of a million rows. Once they outgrow the cache, an
# import spills at nearly every row.
_CACHE = "PRAGMA cache_size = -393216"


def in_memory() -> SqlStore:
    connection = _connect(":memory:")
    create_tables(connection)
    return SqlStore(SqliteDatabase(connection, "the scratch world"))


@contextmanager
def creating(path: Path) -> Iterator[SqlStore]:
    """An empty store, which appears at `path` only once the block has filled it."""
    _require_free(path)
    draft = path.with_name(f".canonlog-{secrets.token_hex(8)}.tmp")
    try:
        with closing(_connect(_uri(draft, "mode=rwc"))) as connection:
            # Nobody sees the draft until it is whole and synced.
            connection.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
            connection.execute(_CACHE)
            create_tables(connection)
            yield SqlStore(SqliteDatabase(connection, str(path)))
            if lock.IS_AVAILABLE:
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


def open_file(path: Path) -> SqlStore:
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


def _open(path: Path) -> SqlStore:
    real = path.resolve()
    is_writable = os.access(real, os.W_OK) and os.access(real.parent, os.W_OK)
    is_in_use = any(map(os.path.lexists, _side_files(real)))
    # A reader of a WAL file writes beside it, unless it is told that the file cannot change.
    mode = "mode=rw" if is_writable else "mode=ro" if is_in_use else "immutable=1"
    connection = _connect(_uri(path, mode))
    try:
        require_known_format(_pragma(connection, "user_version"), str(path))
        connection.execute(_CACHE)
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # On macOS, a plain fsync is not durable.
        if is_writable and not lock.IS_AVAILABLE:
            connection.execute("PRAGMA journal_mode = DELETE")
        is_queued = is_writable and _pragma(connection, "journal_mode") == "wal"
    except BaseException:
        connection.close()
        raise
    return SqlStore(SqliteDatabase(connection, str(path), real, is_queued=is_queued))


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
