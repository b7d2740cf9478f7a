"""Read a file or a folder as chapters of paragraphs."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from canonlog.engine.errors import InputError
from canonlog.engine.text.files import file_label
from canonlog.engine.text.manuscript.blocks import Block, CutReason, words_in

if TYPE_CHECKING:
    from canonlog.engine.text.manuscript.sections import ManuscriptSection


@dataclass(frozen=True, slots=True)
class ManuscriptParagraph:
    """A paragraph of a manuscript, and where it is."""

    text: str
    """As in the source, with a line feed at each hard wrap."""
    line: int
    """Its first line in the file. In a .docx or .epub, its number."""


@dataclass(frozen=True, slots=True)
class ManuscriptChapter:
    """A chapter of a manuscript, and the file that holds it."""

    title: str
    """Its heading, or the name of its file. Two chapters may share one."""
    words: int
    file: Path
    paragraphs: tuple[ManuscriptParagraph, ...]
    part: str | None = None

    @property
    def number(self) -> int | None:
        """The number that its heading states, if any."""
        from canonlog.engine.text.manuscript.headings import heading_of  # Slow to import.

        label = heading_of(self.title)
        return label.number if label else None


@dataclass(frozen=True, slots=True)
class SkippedText:
    """A stretch of a manuscript that is no part of the story."""

    reason: str
    words: int
    file: Path
    line: int


@dataclass(frozen=True, slots=True)
class Manuscript:
    """The chapters of a story, and what was left out around them."""

    chapters: tuple[ManuscriptChapter, ...]
    skipped: tuple[SkippedText, ...]

    def chapter_numbers(self, after: int = 0) -> list[int]:
        """Number the chapters on from `after`, and as their headings say where that can be.

        One with no number, such as a prologue, shares the one before it if the next is spoken for.
        """
        stated, numbers = [chapter.number or 0 for chapter in self.chapters], [after]
        for place, own in enumerate(stated):
            following = own or next(filter(None, stated[place:]), 0)
            is_between = not own and following == numbers[-1] + 1
            numbers.append(numbers[-1] if is_between else max(numbers[-1] + 1, own))
        return numbers[1:]


def read_manuscript(path: Path, encoding: str | None = None) -> Manuscript:
    """Read the story. Every other word is in a chapter's title, or is counted in `skipped`."""
    chapters: list[ManuscriptChapter] = []
    skipped: list[SkippedText] = []
    for file, section in _sections(path, encoding):
        if section.reason is None:
            chapters.append(_chapter(file, section, section.body))
            continue
        words = words_in(section.blocks)
        if skipped and (skipped[-1].reason, skipped[-1].file) == (section.reason, file):
            skipped[-1] = replace(skipped[-1], words=skipped[-1].words + words)
        else:
            line = section.blocks[0].line if section.blocks else 1
            skipped.append(SkippedText(section.reason, words, file, line))
    if not chapters:
        reasons = ", ".join(dict.fromkeys(item.reason for item in skipped))
        raise InputError(f"{file_label(path)} holds no story, only: {reasons}")
    return Manuscript(tuple(chapters), tuple(skipped))


def read_draft(path: Path, encoding: str | None = None, *, keeps_titles: bool = True) -> Manuscript:
    """Read all that the author has not cut, with headings and other matter as paragraphs.

    Without `keeps_titles`, what the format marks as the title of a book or a chapter is no text.
    """
    sections = [(f, s) for f, s in _sections(path, encoding) if not isinstance(s.reason, CutReason)]
    if not any(words_in(section.blocks) for _, section in sections):
        raise InputError(f"{file_label(path)} holds no story, only comments and text that was cut")
    texts = ((file, s, s.blocks if keeps_titles else _untitled(s)) for file, s in sections)
    if not (chapters := tuple(_chapter(file, s, blocks) for file, s, blocks in texts if blocks)):
        raise InputError(f"{file_label(path)} holds no story, only headings")
    return Manuscript(chapters, ())


def _untitled(section: "ManuscriptSection") -> list[Block]:
    """A line that only looks like a heading stays, since it may be story."""
    if all(block.level for block in section.blocks):
        return []
    return [*(block for block in section.heading if not block.level), *section.body]


def _chapter(file: Path, section: "ManuscriptSection", blocks: list[Block]) -> ManuscriptChapter:
    title = section.title or Path(file_label(file)).stem
    paragraphs = tuple(ManuscriptParagraph(b.text, b.line) for b in blocks if b.text)
    return ManuscriptChapter(title, words_in(blocks), file, paragraphs, section.part)


def _sections(path: Path, encoding: str | None) -> "list[tuple[Path, ManuscriptSection]]":
    from canonlog.engine.text.manuscript.folders import read_sections  # Slow to import.

    return read_sections(path, encoding)
