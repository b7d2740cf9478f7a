"""Read an e-book: the HTML of its files, in the order of its spine."""

import posixpath
import re
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from zipfile import BadZipFile

from canonlog.engine.errors import InputError
from canonlog.engine.text.files import decode_text
from canonlog.engine.text.manuscript.blocks import Block, CutReason, tidy
from canonlog.engine.text.manuscript.headings import split_at_headings
from canonlog.engine.text.manuscript.packages import ZipPackage, open_package

_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)""")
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
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_MAX_DEPTH = 200


def epub_blocks(path: Path, encoding: str | None) -> list[Block]:
    """Read the paragraphs of an e-book, whose files declare their own encodings."""
    with open_package(path) as package:
        names = _reading_order(package)
        locks = package.xml("META-INF/encryption.xml", is_optional=True).iter("CipherReference")
        if {unquote(lock.get("URI", "")) for lock in locks}.intersection(names):
            raise InputError(f"{path} is locked by DRM, so its text cannot be read")
        documents = [_xml_text(package.read(name), f"{name} in {path}") for name in names]
    parser = _HtmlParser()
    for index, document in enumerate(documents):
        parser.read(document, index)
    return parser.blocks


def _reading_order(package: ZipPackage) -> list[str]:
    if (root := package.xml("META-INF/container.xml").find(".//rootfile")) is None:
        raise BadZipFile("it names no package document")
    name = root.attrib["full-path"]
    listing, folder = package.xml(name), posixpath.dirname(name)
    files = {item.get("id"): unquote(item.get("href", "")) for item in listing.iter("item")}
    spine = (files[ref.get("idref")] for ref in listing.iter("itemref"))
    return [posixpath.normpath(posixpath.join(folder, file)) for file in spine]


def _xml_text(data: bytes, name: str) -> str:
    declared = _DECLARED_ENCODING.match(data)
    return decode_text(data, name, declared[1].decode() if declared else None)


class _Element(NamedTuple):
    """With what it inherits from the elements around it."""

    tag: str = ""
    level: int | None = None
    aside: str | None = None
    is_unseen: bool = False
    cut: CutReason | None = None


class _HtmlParser(HTMLParser):
    """Gathers blocks, numbered from 1 straight through all the documents that it reads."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._number = 0
        self._pieces: list[str] = []
        self._cuts: dict[CutReason, str] = {}

    def read(self, html: str, document: int) -> None:
        self._document, self._open = document, [_Element()]
        self._heading_began: int | None = None
        self.reset()
        self.feed(html)
        self.close()
        self._end_block()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._part(tag)
        if tag in _VOID or len(self._open) > _MAX_DEPTH:
            return
        if tag in _LEVELS:
            self._heading_began = len(self.blocks)
        attributes, outer = {name: value or "" for name, value in attrs}, self._open[-1]
        declared = [*attributes.get("epub:type", "").split(), *attributes.get("role", "").split()]
        meanings = [tag, *(meaning.removeprefix("doc-") for meaning in declared)]
        aside = next((_ASIDES[meaning] for meaning in meanings if meaning in _ASIDES), None)
        element = _Element(
            tag,
            level=outer.level or _LEVELS.get(tag),
            aside=outer.aside or aside,
            is_unseen=outer.is_unseen or not _UNSEEN.isdisjoint(meanings),
            # A contents list is often hidden, and is better reported as what it is.
            cut=outer.cut or (None if aside else _cut_by(tag, attributes)),
        )
        self._open.append(element)

    def handle_endtag(self, tag: str) -> None:
        if depths := [depth for depth, element in enumerate(self._open) if element.tag == tag]:
            if tag in _LEVELS and self._heading_began == len(self.blocks):
                # Its words may be a picture.
                self._end_block(even_if_empty=True)
            self._part(tag)
            del self._open[depths[-1] :]

    def handle_data(self, data: str) -> None:
        element, text = self._open[-1], re.sub(r"[ \t\r\n]+", " ", data)
        if element.is_unseen:
            return
        if element.cut:
            self._cuts[element.cut] = f"{self._cuts.get(element.cut, '')} {text}"
        else:
            self._pieces.append(text)

    def _end_block(self, *, even_if_empty: bool = False) -> None:
        element, whole = self._open[-1], tidy("".join(self._pieces))
        texts = [" ".join(whole.split())] if element.level else split_at_headings(whole)
        for text in texts if whole or even_if_empty else ():
            self._number += 1
            self._add(text, element.level, element.aside)
        for cut, text in self._cuts.items():
            if text.strip():
                self._add(tidy(text), None, cut)
        self._pieces, self._cuts = [], {}

    def _add(self, text: str, level: int | None, aside: str | None) -> None:
        self.blocks.append(Block(text, self._number or 1, level, aside, self._document))

    def _part(self, tag: str) -> None:
        if tag in _BREAKING:
            self._end_block()
        elif tag in ("br", "td", "th"):
            self._pieces.append("\n" if tag == "br" else " ")


def _cut_by(tag: str, attributes: dict[str, str]) -> CutReason | None:
    style = attributes.get("style", "")
    if tag in ("del", "s", "strike") or "line-through" in style:
        return CutReason.STRUCK
    # A hidden heading stands in for a picture of its words.
    is_hidden = "hidden" in attributes or _HIDING.search(style)
    return CutReason.HIDDEN if is_hidden and tag not in _LEVELS else None
