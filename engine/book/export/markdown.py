"""CommonMark in which no word of the prose can act as markup."""

import re
from typing import IO

from canonlog.engine.book.export.edition import Edition

# With those of common extensions: tables, strike-through, mathematics, superscripts and notes.
_INLINE = re.compile(r"[\\`*_\[\]<>|~$^{}#]|&(?=#?\w+;)|%(?=%)")
_OPENS_A_BLOCK = re.compile(r"\A(?:[-+=:]|([0-9]+)([.)]))")


def write(edition: Edition, stream: IO[bytes]) -> None:
    blocks = [f"# {_escaped(edition.title)}", _escaped(edition.author)]
    for heading, paragraphs in edition.chapters:
        blocks.append(f"## {_escaped(heading)}")
        blocks += (
            f"**{_escaped(text)}**" if is_gap else _escaped(text) for text, is_gap in paragraphs
        )
    stream.write(("\n\n".join(filter(None, blocks)) + "\n").encode())


def _escaped(text: str) -> str:
    text = _INLINE.sub(r"\\\g<0>", text)
    return _OPENS_A_BLOCK.sub(lambda m: f"{m[1]}\\{m[2]}" if m[1] else f"\\{m[0]}", text)
