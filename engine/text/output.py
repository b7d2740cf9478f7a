"""Write a file whole or not at all, never over somebody's work, and safely to a terminal."""

import hashlib
import io
import os
import re
import secrets
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from canonlog.engine.errors import InputError

STDOUT = Path("-")
# What a terminal would obey instead of showing: control codes, and overrides of text direction.
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@contextmanager
def new_file(
    path: Path, *, force: bool = False, subject: str = "", reserve: bool = False
) -> Iterator[IO[bytes]]:
    """Give a stream whose content takes the place of `path` when the block ends without error.

    Unless `force` is set, only an earlier output that nobody has changed is replaced. One written
    with `reserve` gives way only to an output on the same `subject`.
    """
    try:
        if path == STDOUT:
            sys.stdout.flush()
            yield _escaping(sys.stdout.buffer)
            sys.stdout.buffer.flush()
        elif path.exists() and not path.is_file():
            with path.open("wb") as stream:  # A pipe or a device cannot be swapped for a file.
                yield _escaping(stream)
        else:
            with _replacing(path, force, subject, reserve) as stream:
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if path == STDOUT else path
        raise InputError(f"cannot write {name}: {error.strerror or error}") from error


def require_replaceable(path: Path, *, force: bool = False) -> None:
    """Raise InputError now if `new_file` would refuse a file after work that is slow or paid."""
    target = Path(os.path.realpath(path))
    if target.is_dir() or not os.access(target.parent, os.W_OK) or not target.parent.is_dir():
        raise InputError(f"cannot write {path}: name a file, in a folder that can be written to")
    if target.is_file():
        _refuse_a_database(path, target)
        if not force:
            _refuse_a_loss(path, _objection(target, "", ""))


def _refuse_a_database(path: Path, target: Path) -> None:
    if _is_database(target):  # That is a slip of the argument order, with `force` or without.
        raise InputError(f"{path} is a database, and is never overwritten")


def _refuse_a_loss(path: Path, objection: str | None) -> None:
    if objection:
        raise InputError(f"{path} {objection}: name another file, or replace it with --force")


@contextmanager
def _replacing(path: Path, force: bool, subject: str, reserve: bool) -> Iterator[IO[bytes]]:
    target = Path(os.path.realpath(path))
    _refuse_a_database(path, target)
    draft = target.with_name(f".canonlog-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                _copy_access(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        digest = _digest(draft)
        if not force:
            _refuse_a_loss(path, _objection(target, digest, subject))
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()
    # Without its stamp the file is merely taken for someone else's, which loses nothing.
    with suppress(OSError):
        stamp = _stamp_of(target)
        stamp.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        stamp.write_bytes(os.fsencode(f"{digest} {subject if reserve else ''}"))


def _objection(target: Path, new_digest: str, subject: str) -> str | None:
    """Say why the file must stay, if it must."""
    if not target.exists() or not target.stat().st_size:
        return None
    if (digest := _digest(target)) == new_digest:
        return None
    try:
        written, _, reserved_for = os.fsdecode(_stamp_of(target).read_bytes()).partition(" ")
    except OSError:
        return "exists, and canonlog has no record of writing it"
    if digest != written:
        return "has changed since canonlog wrote it"
    if reserved_for not in ("", subject):
        return f"holds {reserved_for}"
    return None if target.stat().st_mode & 0o222 else "is read-only"


def _stamp_of(target: Path) -> Path:
    """Name the record of what was last written to a path. A world may be read-only, so has none."""
    from platformdirs import user_state_path

    name = hashlib.sha256(os.fsencode(target)).hexdigest()
    return user_state_path("canonlog", appauthor=False) / "outputs" / name


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _copy_access(old: Path, new: Path) -> None:
    if sys.platform != "win32":
        status = old.stat()
        with suppress(PermissionError):
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)  # Apart, since only root may give a file away.
    shutil.copymode(old, new)


def _is_database(path: Path) -> bool:
    """Asked of SQLite: closing the file ourselves would drop this process's locks on it."""
    if not path.is_file() or not path.stat().st_size:
        return False
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as probe:
        try:
            return bool(probe.execute("PRAGMA page_count").fetchone()[0])
        except sqlite3.DatabaseError as error:
            return error.sqlite_errorcode != sqlite3.SQLITE_NOTADB


def escape_controls(text: str) -> str:
    """Spell out the characters that a terminal would obey, and not show."""
    return CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text)


def _escaping(stream: IO[bytes]) -> IO[bytes]:
    """Wrap a terminal so that it shows every byte. A file or a pipe gets them as they are."""
    return cast(IO[bytes], _Terminal(stream)) if stream.isatty() else stream


class _Terminal(io.RawIOBase):
    def __init__(self, terminal: IO[bytes]) -> None:
        self._terminal = terminal

    def write(self, data: Any) -> int:
        text = bytes(data).decode(errors="backslashreplace")
        self._terminal.write(escape_controls(text.replace("\r\n", "\n")).encode())
        return len(data)
