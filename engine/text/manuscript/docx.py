"""Blocks from a Word file: its words as a reader sees them, with all changes accepted.

Any element that is not named here is read for the text inside it, so an unknown one loses no word.
"""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

from canonlog.engine.errors import InputError
from canonlog.engine.text.manuscript.blocks import Block, Cut, tidy
from canonlog.engine.text.manuscript.docx_styles import Styles
from canonlog.engine.text.manuscript.labels import apart_from_headings
from canonlog.engine.text.manuscript.packages import Package, opened

# Tracked deletions, ruby readings, and formatting, which has tags such as `tab` of its own.
_UNSEEN = {"del", "moveFrom", "rt", "pPr", "rPr"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "‑"}
_PAGE_BREAK = "\f"


def docx_blocks(path: Path) -> list[Block]:
    with opened(path) as package:
        name = _related(package, "", "officeDocument") or "word/document.xml"
        reader = _Reader(Styles(_part(package, name, "styles")))
        document = _parsed(package.xml(name))
        if document.find(".//altChunk") is not None:
            raise InputError(f"{path} has another document inside it: save it again in Word")
        reader.read(document)
        for kind in ("footnotes", "endnotes"):
            reader.read(_part(package, name, kind), aside="notes")
    return reader.blocks


class _Reader:
    def __init__(self, styles: Styles) -> None:
        self.blocks: list[Block] = []
        self._styles = styles
        self._number = 0

    def read(self, part: Element, aside: str | None = None) -> None:
        pieces: list[tuple[str, Cut | None]] = []
        for paragraph in _found(part, "p"):
            for run in _found(paragraph, "r", outside="p"):
                pieces.append(("".join(_texts(run)), self._styles.cut_of(run, paragraph)))
            # Where its end was deleted or moved, a paragraph runs on into the next.
            if not any(mark.tag in _UNSEEN for mark in paragraph.findall("pPr/rPr/*")):
                is_listed = self._styles.is_contents(paragraph)
                level = self._styles.level_of(paragraph)
                self._add(pieces, Block("", 0, level, "contents" if is_listed else aside))
                pieces = []
        self._add(pieces, Block("", 0, aside=aside))

    def _add(self, pieces: list[tuple[str, Cut | None]], form: Block) -> None:
        pages = "".join(text for text, cut in pieces if not cut).split(_PAGE_BREAK)
        texts = [text for page in pages if (text := tidy(page))]
        if form.level and len(pages) == 1 and not any(cut for _, cut in pieces):
            texts = texts or [""]  # Its words may be a picture, or a number that Word supplies.
        heading = [texts.pop().replace("\n", " ")] if form.level and texts else []
        blocks = [
            *(
                replace(form, text=t, level=None)
                for text in texts
                for t in apart_from_headings(text)
            ),
            *(replace(form, text=text) for text in heading),
        ]
        first = self._number + 1
        self.blocks += (replace(block, line=line) for line, block in enumerate(blocks, first))
        self._number += len(blocks)
        for cut, run in groupby(pieces, itemgetter(1)):
            if cut and (text := tidy("".join(text for text, _ in run))):
                self.blocks.append(Block(text, first, aside=cut))


def _seen(element: Element) -> Iterator[Element]:
    """Give the children that a reader sees."""
    if element.tag == "AlternateContent":  # The same thing, drawn for newer and older programs.
        yield from element[:1]
    elif element.find("trPr/del") is None and element.find("sdtPr/showingPlcHdr") is None:
        yield from (child for child in element if child.tag not in _UNSEEN)


def _found(element: Element, tag: str, outside: str | None = None) -> Iterator[Element]:
    for child in _seen(element):
        if child.tag == tag:
            yield child
        if child.tag != outside:
            yield from _found(child, tag, outside)


def _texts(run: Element) -> Iterator[str]:
    """Give a run's own text. That of ruby, or of a text box, is in runs of its own."""
    for child in _seen(run):
        if child.tag == "t":
            yield (child.text or "").replace("\n", " ")
        elif child.tag == "br" and child.get("type") in ("page", "column"):
            yield _PAGE_BREAK
        elif child.tag in _CHARACTERS:
            yield _CHARACTERS[child.tag]
        elif child.tag not in ("r", "p"):
            yield from _texts(child)


def _part(package: Package, document: str, kind: str) -> Element:
    name = _related(package, document, kind) or f"word/{kind}.xml"
    return _parsed(package.xml(name)) if name in package.names else Element(kind)


def _related(package: Package, source: str, kind: str) -> str | None:
    folder, file = posixpath.split(source)
    listing = posixpath.join(folder, "_rels", f"{file}.rels")
    for relation in package.elements(listing, "Relationship") if listing in package.names else ():
        if relation.get("Type", "").endswith(f"/{kind}"):
            return posixpath.normpath(posixpath.join(folder, relation.attrib["Target"])).lstrip("/")
    return None


def _parsed(data: bytes) -> Element:
    """Parse without namespaces, which alone tell a Strict file from a Transitional one."""
    root = fromstring(data)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
    return root
