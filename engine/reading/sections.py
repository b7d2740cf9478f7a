"""Cut a manuscript into sections: what is read at a time, and becomes one event."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from canonlog.engine.text import Manuscript, ManuscriptParagraph, count_words, sentence_spans

SECTION_WORDS = 400
BREAK = "\n\n"

_LONGEST_PIECE = 4000


@dataclass(frozen=True)
class Piece:
    """A paragraph, or part of a very long one. It holds no blank line."""

    text: str
    line: int
    file: Path
    chapter: int
    title: str


@dataclass(frozen=True)
class Section:
    pieces: tuple[Piece, ...]
    # Of its first piece, among all those of the manuscript.
    position: int
    # The text that leads up to it in its chapter.
    before: str

    @property
    def first(self) -> Piece:
        return self.pieces[0]

    @property
    def text(self) -> str:
        return BREAK.join(piece.text for piece in self.pieces)

    def line_at(self, offset: int) -> int:
        for piece in self.pieces:
            if offset < len(piece.text) + len(BREAK):
                break
            offset -= len(piece.text) + len(BREAK)
        return piece.line + piece.text.count("\n", 0, offset)


def pieces_of(manuscript: Manuscript) -> list[Piece]:
    return [
        Piece(text, line, chapter.file, number, chapter.title)
        for number, chapter in enumerate(manuscript.chapters, start=1)
        for paragraph in chapter.paragraphs
        for text, line in _cut(paragraph)
    ]


def sections_of(pieces: Sequence[Piece], start: int = 0) -> Iterator[Section]:
    """No section spans two chapters."""
    for _, positions in groupby(range(start, len(pieces)), lambda n: pieces[n].chapter):
        for run in _runs(positions, pieces):
            first = pieces[run[0]]
            earlier = (p for p in pieces[max(run[0] - 2, 0) : run[0]] if p.chapter == first.chapter)
            before = BREAK.join(piece.text for piece in earlier)
            yield Section(tuple(pieces[n] for n in run), run[0], before)


def _runs(positions: Iterable[int], pieces: Sequence[Piece]) -> Iterator[list[int]]:
    run: list[int] = []
    size = 0
    for position in positions:
        words = count_words(pieces[position].text) or 1
        if run and size + words > SECTION_WORDS:
            yield run
            run, size = [], 0
        run.append(position)
        size += words
    yield run


def _cut(paragraph: ManuscriptParagraph) -> Iterator[tuple[str, int]]:
    text, start, line = paragraph.text, 0, paragraph.line
    while start < len(text):
        part = text[start : start + _LONGEST_PIECE].partition(BREAK)[0]
        if len(part) == _LONGEST_PIECE and len(spans := sentence_spans(part)) > 1:
            part = part[: spans[-1][0]]
        if part.strip():
            yield part.strip(), line + part[: -len(part.lstrip())].count("\n")
        taken = part or "\n"
        start, line = start + len(taken), line + taken.count("\n")
