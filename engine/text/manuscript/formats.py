"""Read a file or a folder into sections, by the format of each file."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias

from canonlog.engine.errors import InputError
from canonlog.engine.text.files import file_label
from canonlog.engine.text.manuscript.blocks import Block, words_in
from canonlog.engine.text.manuscript.docx import docx_blocks
from canonlog.engine.text.manuscript.epub import epub_blocks
from canonlog.engine.text.manuscript.folders import files_in, heading_of_name
from canonlog.engine.text.manuscript.headings import HeadingKind
from canonlog.engine.text.manuscript.markdown import markdown_blocks
from canonlog.engine.text.manuscript.plain import text_blocks
from canonlog.engine.text.manuscript.sections import ManuscriptSection, sections_of

# Given a file and the encoding that the user named, if any.
_Reader: TypeAlias = Callable[[Path, str | None], list[Block]]

# By the suffixes of each format. A folder's other files are skipped.
_FORMATS: dict[tuple[str, ...], _Reader] = {
    (".txt",): text_blocks,
    (".md", ".markdown"): markdown_blocks,
    (".docx",): docx_blocks,
    (".epub",): epub_blocks,
}
_READERS = {suffix: read for suffixes, read in _FORMATS.items() for suffix in suffixes}
# In words, for help and messages.
MANUSCRIPT_SUFFIXES = " or ".join(", ".join(suffixes[0] for suffixes in _FORMATS).rsplit(", ", 1))


def read_sections(path: Path, encoding: str | None) -> list[tuple[Path, ManuscriptSection]]:
    """Read a file or a folder, and give each section with its file."""
    if path.is_dir():
        found = list(_folder_sections(path, encoding))
        problem = f"has no text in any {MANUSCRIPT_SUFFIXES} file"
    else:
        found = [(path, s) for s in sections_of(_blocks(path, encoding), is_one_chapter=False)]
        problem = "is empty: it holds no words"
    if not any(words_in(section.blocks) for _, section in found):
        raise InputError(f"{file_label(path)} {problem}")
    return found


def _folder_sections(
    folder: Path, encoding: str | None
) -> Iterator[tuple[Path, ManuscriptSection]]:
    blocks_of = cache(partial(_blocks, encoding=encoding))

    def reason_to_skip(file: Path) -> str | None:
        if not _is_readable(file):
            return f"not a {MANUSCRIPT_SUFFIXES} file"
        if not words_in(blocks_of(file)):
            return "an empty file"
        name = heading_of_name(file)
        return (
            "front or back matter"
            if name and name.kind in (HeadingKind.CONTENTS, HeadingKind.MATTER)
            else None
        )

    def opening_of(file: Path) -> str | None:
        blocks = [] if reason_to_skip(file) else blocks_of(file)
        return next((block.text for block in blocks if not block.aside), None)

    files = files_in(folder, opening_of)
    is_one_chapter = sum(map(_is_readable, files)) > 1
    for file in files:
        blocks = blocks_of(file) if _is_readable(file) else []
        if reason := reason_to_skip(file):
            yield file, ManuscriptSection(body=blocks, reason=reason)
        else:
            yield from ((file, s) for s in sections_of(blocks, is_one_chapter=is_one_chapter))


def _is_readable(file: Path) -> bool:
    return file.suffix.lower() in _READERS and file.is_file()


def _blocks(file: Path, encoding: str | None) -> list[Block]:
    """Any other file that the user names is taken for plain text."""
    return _READERS.get(file.suffix.lower(), text_blocks)(file, encoding)
