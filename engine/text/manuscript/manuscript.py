"""A file or a folder, as chapters of paragraphs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from canonlog.engine.errors import InputError
from canonlog.engine.text.manuscript.blocks import Block, Cut, words_in
from canonlog.engine.text.manuscript.docx import docx_blocks
from canonlog.engine.text.manuscript.epub import epub_blocks
from canonlog.engine.text.manuscript.folders import files_in, label_of_name
from canonlog.engine.text.manuscript.labels import Kind
from canonlog.engine.text.manuscript.markdown import markdown_blocks
from canonlog.engine.text.manuscript.plain import read_plain, text_blocks
from canonlog.engine.text.manuscript.sections import Section, sections_of
from canonlog.engine.text.text import label

_MARKDOWN = (".md", ".markdown")
_SUFFIXES = (".txt", *_MARKDOWN, ".docx", ".epub")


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
        raise InputError(f"{label(path)} holds no story, only: {reasons}")
    return Manuscript(tuple(chapters), tuple(skipped))


def read_draft(path: Path, encoding: str | None = None) -> Manuscript:
    """All that its author has not cut, with headings and other matter as plain paragraphs."""
    sections = [(f, s) for f, s in _sections(path, encoding) if not isinstance(s.reason, Cut)]
    if not any(words_in(section.blocks) for _, section in sections):
        raise InputError(f"{label(path)} holds no story, only comments and text that was cut")
    return Manuscript(tuple(_chapter(file, s, s.blocks) for file, s in sections if s.blocks), ())


def _chapter(file: Path, section: Section, blocks: list[Block]) -> Chapter:
    paragraphs = tuple(Paragraph(block.text, block.line) for block in blocks if block.text)
    return Chapter(
        section.title or Path(label(file)).stem, words_in(blocks), file, paragraphs, section.part
    )


def _sections(path: Path, encoding: str | None) -> list[tuple[Path, Section]]:
    if path.is_dir():
        found = list(_folder_sections(path, encoding))
        problem = "has no text in any .txt, .md, .docx or .epub file"
    else:
        found = [(path, s) for s in sections_of(_blocks(path, encoding), is_one_chapter=False)]
        problem = "is empty: it holds no words"
    if not any(words_in(section.blocks) for _, section in found):
        raise InputError(f"{label(path)} {problem}")
    return found


def _folder_sections(folder: Path, encoding: str | None) -> Iterator[tuple[Path, Section]]:
    @cache
    def blocks_of(file: Path) -> list[Block]:
        return _blocks(file, encoding)

    def reason_to_skip(file: Path) -> str | None:
        if not _is_readable(file):
            return "not a .txt, .md, .docx or .epub file"
        if not words_in(blocks_of(file)):
            return "an empty file"
        name = label_of_name(file)
        return (
            "front or back matter" if name and name.kind in (Kind.CONTENTS, Kind.MATTER) else None
        )

    def opening_of(file: Path) -> str | None:
        blocks = [] if reason_to_skip(file) else blocks_of(file)
        return next((block.text for block in blocks if not block.aside), None)

    files = files_in(folder, opening_of)
    is_one_chapter = sum(map(_is_readable, files)) > 1
    for file in files:
        blocks = blocks_of(file) if _is_readable(file) else []
        if reason := reason_to_skip(file):
            yield file, Section(body=blocks, reason=reason)
        else:
            yield from ((file, s) for s in sections_of(blocks, is_one_chapter=is_one_chapter))


def _is_readable(file: Path) -> bool:
    return file.suffix.lower() in _SUFFIXES and file.is_file()


def _blocks(file: Path, encoding: str | None) -> list[Block]:
    suffix = file.suffix.lower()
    if suffix == ".docx":
        return docx_blocks(file)
    if suffix == ".epub":
        return epub_blocks(file)
    text = read_plain(file, encoding)
    return markdown_blocks(text, label(file)) if suffix in _MARKDOWN else text_blocks(text)
