"""Read plain text, whether its lines are wrapped or each is a paragraph."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path

from canonlog.engine.errors import InputError
from canonlog.engine.text.files import decode_text, file_label, read_bytes
from canonlog.engine.text.manuscript.blocks import Block
from canonlog.engine.text.manuscript.headings import HeadingKind, heading_of
from canonlog.engine.text.sentences import ends_sentence

_MAX_TEXT_BYTES = 64 * 2**20

_SIGNATURES = {
    b"%PDF": "a PDF",
    b"{\\rtf": "an RTF file",
    b"\xd0\xcf\x11\xe0": "an old Word file",
    b"PK\x03\x04": "a zip archive",
}


def read_plain(path: Path, encoding: str | None) -> str:
    """Read a text file, and name the format of a document that is none."""
    data = read_bytes(path, _MAX_TEXT_BYTES)
    for signature, what in _SIGNATURES.items():
        if data.startswith(signature):
            raise InputError(f"{file_label(path)} is {what}, not text: save it as .docx or .txt")
    return decode_text(data, file_label(path), encoding).replace("\ufeff", "")


def text_blocks(path: Path, encoding: str | None) -> list[Block]:
    """Read the paragraphs of a text file."""
    return list(paragraphs_of(read_plain(path, encoding).split("\n")))


def paragraphs_of(lines: list[str]) -> Iterator[Block]:
    """Group lines into paragraphs."""
    is_wrapped = _is_wrapped(lines)
    for is_blank, run in groupby(range(len(lines)), lambda index: not lines[index].strip()):
        if not is_blank:
            indices = list(run)
            starts = _starts(lines, indices) if is_wrapped else indices
            for start, end in pairwise([*starts, indices[-1] + 1]):
                yield Block("\n".join(lines[start:end]), start + 1)


def _is_wrapped(lines: list[str]) -> bool:
    """Otherwise each line is a paragraph, whether or not blank lines part them."""
    followed = [line for line, below in pairwise(lines) if line.strip() and below.strip()]
    ended = [ends_sentence(line) for line in followed if not heading_of(line)]
    return 2 * sum(ended) < len(ended)


def _starts(lines: list[str], run: list[int]) -> Iterator[int]:
    """Where paragraphs begin in wrapped lines: at an indent, and on both sides of a heading."""
    yield run[0]
    is_after_heading = _is_heading(lines[run[0]])
    for index in run[1:]:
        above, line = lines[index - 1], lines[index]
        may_begin = is_after_heading or ends_sentence(above)
        is_heading = may_begin and _is_heading(line)
        is_indented = may_begin and line[0].isspace() and not above[0].isspace()
        if is_after_heading or is_heading or is_indented:
            yield index
        is_after_heading = is_heading


def _is_heading(line: str) -> bool:
    found = heading_of(line)
    return found is not None and not (found.kind is HeadingKind.NUMBER and found.is_titled)
