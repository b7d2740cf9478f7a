"""Create and open world files, without harm to any file that is not one."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from canonlog.engine.errors import InputError, StoreError
from canonlog.engine.log.events import FORMAT
from canonlog.engine.log.sqlite import lock
from canonlog.engine.log.sqlite.store import SqliteStore
from canonlog.engine.log.sqlite.tables import APPLICATION_ID, create_tables


def in_memory() -> SqliteStore:
    connection = _connect(":memory:")
    create_tables(connection)
    return SqliteStore(connection, "the scratch world")


@contextmanager
def creating(path: Path) -> Iterator[SqliteStore]:
    """An empty store, which appears at `path` only once the block has filled it."""
    _require_free(path)
    draft = path.with_name(f".canonlog-{secrets.token_hex(8)}.tmp")
    try:
        with closing(_connect(_uri(draft, "mode=rwc"))) as connection:
            connection.execute("PRAGMA synchronous = OFF")  # Nobody sees it until it is synced.
            create_tables(connection)
            yield SqliteStore(connection, str(path))
            if lock.IS_AVAILABLE:
                connection.execute("PRAGMA journal_mode = WAL")
        _publish(draft, path)
    except FileExistsError:
        raise InputError(f"{path} already exists") from None
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"cannot create {path}: {error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def open_file(path: Path) -> SqliteStore:
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long.
        raise InputError(f"there is no world at {path}: `canonlog init` creates one")
    try:
        if not path.is_file() or _application_id(path) != APPLICATION_ID:
            raise InputError(f"{path} is not a canonlog world")
        return _open(path)
    except sqlite3.Error as error:
        raise StoreError(f"cannot open {path}: {error}") from error


def _open(path: Path) -> SqliteStore:
    wal = _beside(path.resolve(), "-wal")
    is_writable = os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)
    # A reader of a WAL file writes beside it, unless it is told that the file cannot change.
    mode = "mode=rw" if is_writable else "mode=ro" if wal.exists() else "immutable=1"
    connection = _connect(_uri(path, mode))
    try:
        if (found := _pragma(connection, "user_version")) != FORMAT:
            advice = "upgrade canonlog" if found > FORMAT else "the file is damaged"
            raise InputError(f"{path} has format {found}, and {FORMAT} is known here: {advice}")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # On macOS, a plain fsync is not durable.
        if is_writable and not lock.IS_AVAILABLE:
            connection.execute("PRAGMA journal_mode = DELETE")
        needs_lock = is_writable and _pragma(connection, "journal_mode") == "wal"
    except BaseException:
        connection.close()
        raise
    return SqliteStore(connection, str(path), wal if needs_lock else None)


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
        raise InputError(f"{path} already exists, and is never overwritten")
    if not os.path.isdir(path.parent):  # noqa: PTH112
        raise InputError(f"there is no folder {path.parent}")
    for leftover in (_beside(path, "-wal"), _beside(path, "-journal")):
        # SQLite would replay it into the new file.
        if os.path.lexists(leftover):
            raise InputError(f"{leftover} is left from an earlier world: move or delete it first")


def _publish(draft: Path, path: Path) -> None:
    _sync(draft, os.O_RDWR)
    path.touch(exist_ok=False)  # Of two processes creating one world, only one gets past this.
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
        target, lock.WAIT_SECONDS, uri=True, isolation_level=None, check_same_thread=False
    )


def _pragma(connection: sqlite3.Connection, name: str) -> Any:
    return connection.execute(f"PRAGMA {name}").fetchone()[0]


def _uri(path: Path, query: str) -> str:
    return f"{path.resolve().as_uri()}?{query}"


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)
