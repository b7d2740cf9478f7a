"""Blocks from HTML, which an e-book holds and a Word file is converted to."""

import re
from collections.abc import Iterable
from html.parser import HTMLParser
from typing import NamedTuple

from canonlog.engine.manuscript.blocks import Block

_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BREAKING = {
    *_LEVELS,
    *("p", "div", "li", "dt", "dd", "tr", "pre", "blockquote", "figcaption", "caption", "hr"),
    *("body", "section", "article", "aside", "nav", "header", "footer", "ol", "ul", "table"),
}
_VOID = {"br", "hr", "img", "meta", "link", "col", "wbr"}
_UNSEEN = {"head", "script", "style", "rt", "rp", "noteref", "backlink", "pagebreak"}
_ASIDES = {
    **dict.fromkeys(("toc", "nav", "landmarks"), "contents"),
    **dict.fromkeys(("footnote", "footnotes", "endnote", "endnotes", "rearnote"), "notes"),
    **dict.fromkeys(("cover", "titlepage", "halftitlepage", "imprint"), "front matter"),
    **dict.fromkeys(("copyright-page", "dedication", "foreword", "preface"), "front matter"),
    **dict.fromkeys(("acknowledgments", "afterword", "colophon", "appendix"), "back matter"),
}
_WORD_NOTE = re.compile(r"(?:foot|end)note-(ref-)?\d+")
_MAX_DEPTH = 200


class _Element(NamedTuple):
    """With what it inherits from the elements around it."""

    tag: str = ""
    level: int | None = None
    aside: str | None = None
    is_unseen: bool = False


def html_blocks(documents: Iterable[str]) -> list[Block]:
    """Numbered from 1, straight through all the documents."""
    blocks: list[Block] = []
    for index, document in enumerate(documents):
        parser = _Parser(blocks, index)
        parser.feed(document)
        parser.close()
        parser.end_block()
    return blocks


class _Parser(HTMLParser):
    def __init__(self, blocks: list[Block], document: int) -> None:
        super().__init__()
        self._blocks, self._document = blocks, document
        self._open = [_Element()]
        self._pieces: list[str] = []
        self._heading_began: int | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._part(tag)
        if tag in _VOID or len(self._open) > _MAX_DEPTH:
            return
        if tag in _LEVELS:
            self._heading_began = len(self._blocks)
        meanings, outer = [tag, *_meanings(dict(attrs))], self._open[-1]
        aside = next((_ASIDES[meaning] for meaning in meanings if meaning in _ASIDES), None)
        element = _Element(
            tag,
            level=outer.level or _LEVELS.get(tag),
            aside=outer.aside or aside,
            is_unseen=outer.is_unseen or not _UNSEEN.isdisjoint(meanings),
        )
        self._open.append(element)

    def handle_endtag(self, tag: str) -> None:
        if depths := [depth for depth, element in enumerate(self._open) if element.tag == tag]:
            if tag in _LEVELS and self._heading_began == len(self._blocks):
                # Its words may be a picture, or a number that Word supplies.
                self.end_block(even_if_empty=True)
            self._part(tag)
            del self._open[depths[-1] :]

    def handle_data(self, data: str) -> None:
        if not self._open[-1].is_unseen:
            self._pieces.append(re.sub(r"[ \t\r\n]+", " ", data))

    def end_block(self, *, even_if_empty: bool = False) -> None:
        text = re.sub(" +", " ", "".join(self._pieces)).replace("\xad", "").strip()
        self._pieces.clear()
        if text or even_if_empty:
            element, number = self._open[-1], len(self._blocks) + 1
            self._blocks.append(Block(text, number, element.level, element.aside, self._document))

    def _part(self, tag: str) -> None:
        """A line break is a space: `line` counts paragraphs here, and a feed would add to it."""
        if tag in _BREAKING:
            self.end_block()
        elif tag in ("br", "td", "th"):
            self._pieces.append(" ")


def _meanings(attributes: dict[str, str | None]) -> list[str]:
    if note := _WORD_NOTE.fullmatch(attributes.get("id") or ""):
        return ["noteref" if note[1] else "footnote"]
    declared = f"{attributes.get('epub:type') or ''} {attributes.get('role') or ''}"
    return [meaning.removeprefix("doc-") for meaning in declared.split()]
