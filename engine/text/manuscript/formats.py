"""Read a file or a folder into sections, by the format of each file."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from canonlog.engine.errors import InputError
from canonlog.engine.text.files import file_label
from canonlog.engine.text.manuscript.blocks import Block, words_in
from canonlog.engine.text.manuscript.docx import docx_blocks
from canonlog.engine.text.manuscript.epub import epub_blocks
from canonlog.engine.text.manuscript.folders import files_in, label_of_name
from canonlog.engine.text.manuscript.labels import Kind
from canonlog.engine.text.manuscript.markdown import markdown_blocks
from canonlog.engine.text.manuscript.plain import read_plain, text_blocks
from canonlog.engine.text.manuscript.sections import Section, sections_of

_MARKDOWN = (".md", ".markdown")
_SUFFIXES = (".txt", *_MARKDOWN, ".docx", ".epub")


def read_sections(path: Path, encoding: str | None) -> list[tuple[Path, Section]]:
    if path.is_dir():
        found = list(_folder_sections(path, encoding))
        problem = "has no text in any .txt, .md, .docx or .epub file"
    else:
        found = [(path, s) for s in sections_of(_blocks(path, encoding), is_one_chapter=False)]
        problem = "is empty: it holds no words"
    if not any(words_in(section.blocks) for _, section in found):
        raise InputError(f"{file_label(path)} {problem}")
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
    return markdown_blocks(text, file_label(file)) if suffix in _MARKDOWN else text_blocks(text)
