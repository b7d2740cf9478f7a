"""Keep stored text from giving orders to a terminal."""

import io
import re
from typing import IO, Any, cast

# What a terminal would obey instead of showing: control codes, and overrides of text direction.
OBEYED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return OBEYED.sub(lambda found: ascii(found[0])[1:-1], text)


def inert_on_terminal(stream: IO[bytes]) -> IO[bytes]:
    """Wrap a terminal so that it shows every byte. A file or a pipe gets them as they are."""
    return cast(IO[bytes], _Terminal(stream)) if stream.isatty() else stream


class _Terminal(io.RawIOBase):
    def __init__(self, terminal: IO[bytes]) -> None:
        self._terminal = terminal

    def write(self, data: Any) -> int:
        text = bytes(data).decode(errors="backslashreplace")
        self._terminal.write(inert(text.replace("\r\n", "\n")).encode())
        return len(data)
