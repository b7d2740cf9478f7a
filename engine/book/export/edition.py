"""The text that every format is made from. A draft that failed is never in it."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from canonlog.engine.book.text import paragraphs
from canonlog.engine.book.tree import Node, Tree
from canonlog.engine.book.wording import is_english
from canonlog.engine.errors import RejectedError
from canonlog.engine.llm import one_line

# XML cannot hold these, even escaped.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_RIGHT_TO_LEFT = ("ar", "fa", "he", "ps", "ur", "yi")
_GAPS_NAMED = 3


class Paragraph(NamedTuple):
    text: str
    is_gap: bool = False


class Section(NamedTuple):
    heading: str
    paragraphs: list[Paragraph]


@dataclass(frozen=True)
class Edition:
    """`identity` is the same for every export of one book."""

    identity: str
    title: str
    author: str
    language: str
    chapters: list[Section]
    words: int
    gaps: list[str]

    @property
    def is_right_to_left(self) -> bool:
        return self.language.partition("-")[0] in _RIGHT_TO_LEFT


def edition_of(tree: Tree, *, allow_gaps: bool) -> Edition:
    gaps = [beat.path for beat in tree.beats() if beat.status != "completed"]
    if gaps and not allow_gaps:
        more = f" and {len(gaps) - _GAPS_NAMED:,} more" if len(gaps) > _GAPS_NAMED else ""
        advice = "run, accept or redo them, or give --allow-gaps to have them marked"
        raise RejectedError(f"the book lacks {', '.join(gaps[:_GAPS_NAMED])}{more}: {advice}")
    metadata = tree.book.metadata
    outlines = (node for node in tree.nodes.values() if node.level == 2)
    chapters = [
        Section(
            _heading(number, node.title, metadata.language),
            [paragraph for beat in tree.under(node.path) for paragraph in _paragraphs(beat)],
        )
        for number, node in enumerate(outlines, start=tree.book.brief.follows + 1)
    ]
    title, author = _clean(one_line(tree.title)) or "Untitled", _clean(one_line(metadata.author))
    identity = tree.book.identity
    return Edition(identity, title, author, metadata.language, chapters, tree.words, gaps)


def _heading(number: int, title: str, language: str) -> str:
    label = f"Chapter {number}" if is_english(language) else str(number)
    return f"{label}. {title}" if (title := _clean(one_line(title))) else label


def _paragraphs(beat: Node) -> list[Paragraph]:
    if beat.status != "completed":
        return [Paragraph(f"[Gap: {beat.path} is {beat.status}]", is_gap=True)]
    return [Paragraph(text) for text in map(_clean, paragraphs(beat.text or "")) if text]


def _clean(text: str) -> str:
    return _UNPRINTABLE.sub("", text).strip()
