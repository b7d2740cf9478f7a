"""Write a file whole or not at all."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO

from canonlog.engine.errors import InputError


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """It replaces an earlier output, but never a database: that is a slip of the argument order."""
    draft = path.parent / f".canonlog-{secrets.token_hex(8)}.tmp"
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as stream:  # A pipe or a device cannot be swapped for a file.
                yield stream
            return
        if _is_database(path):
            raise InputError(f"{path} is a database, and is never overwritten")
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path.resolve())
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _is_database(path: Path) -> bool:
    """Asked of SQLite: closing the file ourselves would drop this process's locks on it."""
    if not path.is_file() or not path.stat().st_size:
        return False
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as probe:
        try:
            return bool(probe.execute("PRAGMA page_count").fetchone()[0])
        except sqlite3.DatabaseError as error:
            return error.sqlite_errorcode != sqlite3.SQLITE_NOTADB
