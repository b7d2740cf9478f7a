"""From bytes to text: UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, cast

from canonlog.engine.errors import InputError

STDIN = Path("-")
MAX_FILE_BYTES = 256 * 2**20

# UTF-32 first, because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def label(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def encoding_of(start: bytes) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows by the zero half of each Latin character.
    evens, odds = start[0:1000:2].count(0), start[1:1000:2].count(0)
    if max(evens, odds) > max(len(start[:1000]) // 8, 10 * min(evens, odds)):
        return "utf-16-be" if evens > odds else "utf-16-le"
    return "utf-8-sig"


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"cannot read {label(path)}: {error.strerror or error}") from error


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    with open_bytes(path) as stream:
        is_too_large = path != STDIN and path.stat().st_size > limit
        data = b"" if is_too_large else stream.read(limit + 1)
    if is_too_large or len(data) > limit:
        raise InputError(f"{label(path)} is larger than the limit of {limit // 2**20} MB")
    return data


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """With every kind of line ending read as a line feed."""
    data = read_bytes(path, limit)
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError as error:
        if b"\0" in data[:1000] and error.encoding == "utf-8":
            raise InputError(f"{label(path)} is a binary file, not text") from None
        line = data.count(b"\n", 0, error.start) + 1
        raise _undecodable(path, f"line {line}") from None
    if "\0" in text:
        raise InputError(f"{label(path)} is a binary file, not text")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: Path) -> Iterator[str]:
    """For a file that may be larger than memory."""
    with open_bytes(path) as stream:
        buffered = io.BufferedReader(cast(io.RawIOBase, stream))
        try:
            yield from io.TextIOWrapper(buffered, encoding_of(buffered.peek(1000)))
        except UnicodeError:
            raise _undecodable(path, "it") from None


def _undecodable(path: Path, where: str) -> InputError:
    return InputError(
        f"{label(path)} is not UTF-8 or UTF-16 text: {where} has bytes of another encoding. "
        "Save it as UTF-8."
    )
