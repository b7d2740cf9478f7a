"""A file or a folder, as chapters of paragraphs."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from canonlog.engine.errors import InputError
from canonlog.engine.text.files import file_label
from canonlog.engine.text.manuscript.blocks import Block, Cut, words_in

if TYPE_CHECKING:
    from canonlog.engine.text.manuscript.sections import Section


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    """As in the source, with a line feed at each hard wrap."""
    line: int
    """Its first line in the file. In a .docx or .epub, its number."""


@dataclass(frozen=True, slots=True)
class Chapter:
    title: str
    """Its heading, or the name of its file. Two chapters may share one."""
    words: int
    file: Path
    paragraphs: tuple[Paragraph, ...]
    part: str | None = None


@dataclass(frozen=True, slots=True)
class Skipped:
    reason: str
    words: int
    file: Path
    line: int


@dataclass(frozen=True, slots=True)
class Manuscript:
    chapters: tuple[Chapter, ...]
    skipped: tuple[Skipped, ...]


def read_manuscript(path: Path, encoding: str | None = None) -> Manuscript:
    """The story. Every other word is in a chapter's title, or is counted in `skipped`."""
    chapters: list[Chapter] = []
    skipped: list[Skipped] = []
    for file, section in _sections(path, encoding):
        if section.reason is None:
            chapters.append(_chapter(file, section, section.body))
            continue
        words = words_in(section.blocks)
        if skipped and (skipped[-1].reason, skipped[-1].file) == (section.reason, file):
            skipped[-1] = replace(skipped[-1], words=skipped[-1].words + words)
        else:
            line = section.blocks[0].line if section.blocks else 1
            skipped.append(Skipped(section.reason, words, file, line))
    if not chapters:
        reasons = ", ".join(dict.fromkeys(item.reason for item in skipped))
        raise InputError(f"{file_label(path)} holds no story, only: {reasons}")
    return Manuscript(tuple(chapters), tuple(skipped))


def read_draft(path: Path, encoding: str | None = None) -> Manuscript:
    """All that its author has not cut, with headings and other matter as plain paragraphs."""
    sections = [(f, s) for f, s in _sections(path, encoding) if not isinstance(s.reason, Cut)]
    if not any(words_in(section.blocks) for _, section in sections):
        raise InputError(f"{file_label(path)} holds no story, only comments and text that was cut")
    return Manuscript(tuple(_chapter(file, s, s.blocks) for file, s in sections if s.blocks), ())


def _chapter(file: Path, section: "Section", blocks: list[Block]) -> Chapter:
    paragraphs = tuple(Paragraph(block.text, block.line) for block in blocks if block.text)
    return Chapter(
        section.title or Path(file_label(file)).stem,
        words_in(blocks),
        file,
        paragraphs,
        section.part,
    )


def _sections(path: Path, encoding: str | None) -> "list[tuple[Path, Section]]":
    from canonlog.engine.text.manuscript.formats import read_sections  # Slow to import.

    return read_sections(path, encoding)
