"""Read a file, or standard input, as bytes or as text."""

import io
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

from canonlog.engine.errors import InputError
from canonlog.engine.text.decoding import decoded

STDIN = Path("-")
MAX_FILE_BYTES = 256 * 2**20


def file_label(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"cannot read {file_label(path)}: {error.strerror or error}") from error


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    with open_bytes(path) as stream:
        is_too_large = path != STDIN and path.stat().st_size > limit
        data = b"" if is_too_large else stream.read(limit + 1)
    if is_too_large or len(data) > limit:
        raise InputError(f"{file_label(path)} is larger than the limit of {limit // 2**20} MB")
    return data


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    return text_of(read_bytes(path, limit), file_label(path))


def text_of(data: bytes, name: str, encoding: str | None = None) -> str:
    """Decode a whole file, with every kind of line ending as a line feed."""
    text = decoded(io.BytesIO(data), name, encoding).read()
    if "\0" in text:
        raise InputError(f"{name} is a binary file, not text")
    return text


def read_lines(path: Path) -> Iterator[str]:
    """Read a file that may be larger than memory."""
    with open_bytes(path) as stream, tempfile.SpooledTemporaryFile(16 * 2**20) as copy:
        if is_pipe := path == STDIN or not stream.seekable():
            shutil.copyfileobj(stream, copy)
        yield from decoded(copy if is_pipe else stream, file_label(path))
