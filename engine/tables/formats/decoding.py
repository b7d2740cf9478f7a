"""Choose the encoding of a table that may be larger than memory."""

import codecs
import io
import re
from functools import partial
from typing import IO

from canonlog.engine.errors import InputError
from canonlog.engine.files.text import encoding_of
from canonlog.engine.tables.table import Sheet

_BLOCK = 2**20
# Western text has no whole words of accented letters, and none of UTF-8's own byte pairs.
_NOT_WESTERN = re.compile(rb"[\x80-\xff]{4}|[\xc2\xc3][\x80-\xbf]|\xe2\x80[\x80-\xbf]")


def decoded(stream: IO[bytes], sheet: Sheet, encoding: str | None) -> IO[str]:
    """Line ends are left as they are."""
    start = stream.read(1000)
    chosen = encoding or encoding_of(start)
    if chosen == "utf-8-sig" and start.count(0) > len(start) // 50 + 1:
        raise InputError(f"{sheet.file} is a binary file, not a table")
    try:
        line = _first_undecodable_line(stream, chosen)
    except (LookupError, ValueError):
        raise InputError(f"there is no text encoding called {chosen}") from None
    if line and not encoding and chosen == "utf-8-sig" and _is_western(stream):
        chosen = "cp1252"
        message = "the file is not UTF-8, and was read as Windows-1252"
        sheet.warn("assumed", message, "--encoding NAME reads it otherwise", line)
    elif line:
        raise InputError(
            f"{sheet.file} is not {chosen.removesuffix('-sig')} text, from line {line} on. "
            "Save it as UTF-8, or name its encoding, as in --encoding cp1251"
        )
    stream.seek(0)
    return io.TextIOWrapper(stream, chosen, newline="")


def _first_undecodable_line(stream: IO[bytes], encoding: str) -> int | None:
    "".encode(encoding)  # Refuses a codec that is not one of text, such as base64.
    stream.seek(0)
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    try:
        for block in iter(partial(stream.read, _BLOCK), b""):
            line += decoder.decode(block).count("\n")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        return line + error.object.count(b"\n", 0, error.start)
    except UnicodeError:
        return line
    return None


def _is_western(stream: IO[bytes]) -> bool:
    stream.seek(0)
    is_foreign = any(map(_NOT_WESTERN.search, iter(partial(stream.read, _BLOCK), b"")))
    return not is_foreign and _first_undecodable_line(stream, "cp1252") is None
