"""Read a file, or standard input, as bytes or as text in whatever encoding it has."""

import codecs
import io
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from canonlog.engine.errors import InputError

STDIN = Path("-")
_MAX_FILE_BYTES = 256 * 2**20
WINDOWS_1252 = "cp1252"

_WIDE = [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]
_UNICODE = ("utf-8", "utf-8-sig", *_WIDE)
# These are told from Windows-1252 but never assumed: a wrong guess would garble names unseen.
_RIVALS = ("cp1250", "cp1251", "cp1253", "cp1254", "mac-roman", "gb18030", "cp932", "cp949")
_UTF8_ACCENT_OR_QUOTE = re.compile(rb"[\xc2\xc3][\x80-\xbf]|\xe2\x80[\x80-\xbf]")
_ADVICE = "Save it as UTF-8 or, if it is a table or a manuscript, name its encoding: --encoding"


def file_label(path: Path) -> str:
    """Name a file in a message."""
    return "standard input" if path == STDIN else str(path)


@contextmanager
def _open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as stream:
            yield stream
    except OSError as error:
        raise InputError(f"cannot read {file_label(path)}: {error.strerror or error}") from error


@contextmanager
def open_seekable(path: Path) -> Iterator[IO[bytes]]:
    """Open a file for several passes. A pipe is copied to a scratch file first."""
    with _open_bytes(path) as stream, tempfile.SpooledTemporaryFile(16 * 2**20) as copy:
        if is_pipe := path == STDIN or not stream.seekable():
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
        yield copy if is_pipe else stream


def read_bytes(path: Path, limit: int = _MAX_FILE_BYTES) -> bytes:
    """Read a whole file. Raises InputError if it cannot be read, or is over the limit."""
    with _open_bytes(path) as stream:
        is_too_large = path != STDIN and path.stat().st_size > limit
        data = b"" if is_too_large else stream.read(limit + 1)
    if is_too_large or len(data) > limit:
        raise InputError(f"{file_label(path)} is larger than the limit of {limit // 2**20} MB")
    return data


def read_text(path: Path, limit: int = _MAX_FILE_BYTES) -> str:
    """Read a whole file as text, in the encoding that it shows."""
    return decode_text(read_bytes(path, limit), file_label(path))


def decode_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """Decode a whole file, with every kind of line ending as a line feed."""
    text = open_as_text(io.BytesIO(data), name, encoding).read()
    if "\0" in text:
        raise InputError(f"{name} is a binary file, not text")
    return text


def read_lines(path: Path) -> Iterator[str]:
    """Read a file that may be larger than memory."""
    with open_seekable(path) as stream:
        yield from open_as_text(stream, file_label(path))


def open_as_text(
    stream: IO[bytes], name: str, encoding: str | None = None, newline: str | None = None
) -> io.TextIOWrapper:
    """Open a seekable stream as text, once all of it is known to decode."""
    encoding = encoding or _detected(_sample(stream), name)
    try:
        "".encode(encoding)  # Also refuses a codec that is not one of text, such as base64.
    except (LookupError, ValueError):
        raise InputError(f"{encoding} is not a text encoding: try cp1251 or gb18030") from None
    if codecs.lookup(encoding).name == "utf-8":
        encoding = "utf-8-sig"
    _require_text(stream, name, encoding)
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding, newline=newline)


def _sample(stream: IO[bytes]) -> bytes:
    """Gather the lines that show an encoding, however late in the file they come."""
    stream.seek(0)
    lines = iter(partial(stream.readline, 4096), b"")
    return b"".join(islice((line for line in lines if not line.isascii() or 0 in line), 2000))


def _detected(sample: bytes, name: str) -> str:
    # A detector would take UTF-8 with one stray byte for Windows-1252, and garble all the rest.
    if not sample or (_UTF8_ACCENT_OR_QUOTE.search(sample) and 0 not in sample):
        return "utf-8"
    import chardet

    guesses = chardet.detect_all(
        sample,
        include_encodings=(*_UNICODE, WINDOWS_1252, *_RIVALS),
        ignore_threshold=True,
        compat_names=False,
    )
    best = guesses[0]
    # A few Western names often score a little better in a neighbouring code page.
    western = (guess["confidence"] for guess in guesses if guess["encoding"] == WINDOWS_1252)
    if any(2 * confidence >= best["confidence"] for confidence in western):
        return WINDOWS_1252
    if (seems := best["encoding"]) in _RIVALS:
        raise InputError(f"{name} is not UTF-8, and seems to be {seems}. {_ADVICE} {seems}")
    return seems or "utf-8"


def _require_text(stream: IO[bytes], name: str, encoding: str) -> None:
    stream.seek(0)
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    try:
        for block in iter(partial(stream.read, 2**20), b""):
            line += decoder.decode(block).count("\n")
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            if 0 in error.object and error.encoding == "utf-8":
                raise InputError(f"{name} is a binary file, not text") from None
            line += error.object.count(b"\n", 0, error.start)
        shown = encoding.removesuffix("-sig").upper()
        message = f"{name} is not {shown} text, from line {line} on. {_ADVICE} NAME"
        raise InputError(message) from None
