"""Cut a manuscript into sections. A section is read in one call, and becomes one event."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from math import ceil
from pathlib import PurePath
from typing import Any, Self, TypeAlias

from canonlog.engine.llm import estimate_tokens
from canonlog.engine.text import Manuscript, ManuscriptParagraph, file_label, sentence_spans

Span: TypeAlias = tuple[int, int]

# About 1,700 words of English. With the instructions, the cast and the reply, that fills a call.
SECTION_TOKENS = 2600

_BREAK = "\n\n"
_PARAGRAPH_TOKENS = 800


@dataclass(frozen=True)
class Section:
    """Paragraphs of one chapter. A text that came from no manuscript has no file or chapter."""

    paragraphs: tuple[ManuscriptParagraph, ...]
    file: str | None = None
    title: str | None = None
    chapter: int | None = None

    @classmethod
    def from_record(cls, text: str, record: Mapping[str, Any]) -> Self:
        """Put a section together from an event's text and what `to_record` gave."""
        texts = text.split(_BREAK)
        heights = (each.count("\n") + 2 for each in texts)
        lines = record.get("lines") or accumulate(heights, initial=record.get("line", 1))
        paragraphs = tuple(map(ManuscriptParagraph, texts, lines))
        return cls(paragraphs, record.get("file"), record.get("chapter"), record.get("number"))

    def to_record(self) -> dict[str, Any]:
        """Give its place, as an event keeps it."""
        lines = [paragraph.line for paragraph in self.paragraphs]
        place = {"file": self.file, "line": lines[0], "lines": lines}
        return place | {"chapter": self.title, "number": self.chapter}

    @cached_property
    def text(self) -> str:
        return _BREAK.join(paragraph.text for paragraph in self.paragraphs)

    @property
    def file_name(self) -> str:
        return PurePath(self.file or "").name

    @property
    def place(self) -> str:
        return f"{self.file}:{self.paragraphs[0].line}"

    def line_at(self, offset: int) -> int:
        """Give the line of the file on which a character of `text` stands."""
        for paragraph in self.paragraphs:
            if offset < len(paragraph.text) + len(_BREAK):
                break
            offset -= len(paragraph.text) + len(_BREAK)
        return paragraph.line + paragraph.text.count("\n", 0, offset)

    def split(self, tokens: int) -> list[Self]:
        """Cut it between paragraphs, into the fewest even parts of at most `tokens`."""
        runs = even_runs([estimate_tokens(each.text) + 2 for each in self.paragraphs], tokens)
        return [replace(self, paragraphs=self.paragraphs[run]) for run in runs]


def chapters_of(manuscript: Manuscript, after: int = 0) -> list[Section]:
    """Give each chapter whole, numbered on from `after`."""
    return [
        Section(pieces, file_label(chapter.file), chapter.title, number)
        for chapter, number in zip(
            manuscript.chapters, manuscript.chapter_numbers(after), strict=True
        )
        if (pieces := tuple(piece for each in chapter.paragraphs for piece in _pieces(each)))
    ]


def section_of(text: str) -> Section:
    """Make a section of a text that is from no manuscript."""
    return Section(tuple(_pieces(ManuscriptParagraph(text, 1))))


def even_runs(sizes: Sequence[int], most: int) -> Iterator[slice]:
    """Cut items into runs of about equal size, none over `most` unless it is a single item."""
    start, left = 0, sum(sizes)
    while start < len(sizes):
        target, end, size = left / max(ceil(left / most), 1), start + 1, sizes[start]
        while end < len(sizes) and size + sizes[end] <= most and size + sizes[end] / 2 <= target:
            end, size = end + 1, size + sizes[end]
        yield slice(start, end)
        start, left = end, left - size


def _pieces(paragraph: ManuscriptParagraph) -> Iterator[ManuscriptParagraph]:
    """A paragraph as it is, unless it is very long or holds a blank line."""
    line = paragraph.line
    for text in paragraph.text.split(_BREAK):
        spans = [(0, len(text))]
        if estimate_tokens(text) > _PARAGRAPH_TOKENS:
            spans = [short for span in sentence_spans(text) for short in _shortened(span, text)]
        sizes = [estimate_tokens(text[start:end]) for start, end in spans]
        for run in even_runs(sizes, _PARAGRAPH_TOKENS):
            piece = text[(start := spans[run][0][0]) : spans[run][-1][1]]
            if piece.strip():
                start += len(piece) - len(piece.lstrip())
                yield ManuscriptParagraph(piece.strip(), line + text.count("\n", 0, start))
        line += text.count("\n") + 2


def _shortened(span: Span, text: str) -> Iterator[Span]:
    """A sentence, in halves while it is longer than a paragraph may be."""
    start, end = span
    if estimate_tokens(text[start:end]) <= _PARAGRAPH_TOKENS:
        yield span
        return
    middle = (start + end) // 2
    middle = max(text.rfind(" ", (start + middle) // 2, middle), 0) or middle
    yield from (*_shortened((start, middle), text), *_shortened((middle, end), text))
