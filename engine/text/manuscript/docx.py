"""Read a Word file: its words as a reader sees them, with all changes accepted.

Any element that is not named here is read for the text inside it, so an unknown one loses no word.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from xml.etree.ElementTree import Element

from canonlog.engine.errors import InputError
from canonlog.engine.text.manuscript.blocks import Block, CutReason, tidy
from canonlog.engine.text.manuscript.headings import split_at_headings
from canonlog.engine.text.manuscript.packages import ZipPackage, open_package

# Tracked deletions, ruby readings, and formatting, which has tags such as `tab` of its own.
_UNSEEN = {"del", "moveFrom", "rt", "pPr", "rPr"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "‑"}
_PAGE_BREAK = "\f"
_HEADING = re.compile(r"heading ?([1-9])?|chapter(?: ?(?:title|heading|name|number))?")
_BODY_LEVEL = 9
_CUTS = {"vanish": CutReason.HIDDEN, "strike": CutReason.STRUCK, "dstrike": CutReason.STRUCK}


def docx_blocks(path: Path, encoding: str | None) -> list[Block]:
    """Read the paragraphs and notes of a Word file, which declares its own encoding."""
    with open_package(path) as package:
        name = _related(package, "", "officeDocument") or "word/document.xml"
        reader = _DocxReader(_part(package, name, "styles"))
        document = package.xml(name)
        if document.find(".//altChunk") is not None:
            raise InputError(f"{path} has another document inside it: save it again in Word")
        reader.read(document)
        for kind in ("footnotes", "endnotes"):
            reader.read(_part(package, name, kind), aside="notes")
    return reader.blocks


class _DocxReader:
    def __init__(self, styles: Element) -> None:
        self.blocks: list[Block] = []
        self._styles = {style.get("styleId"): style for style in styles.iter("style")}
        self._number = 0

    def read(self, part: Element, aside: str | None = None) -> None:
        pieces: list[tuple[str, CutReason | None]] = []
        for paragraph in _found(part, "p"):
            for run in _found(paragraph, "r", outside="p"):
                pieces.append(("".join(_texts(run)), self._cut_of(run, paragraph)))
            # Where its end was deleted or moved, a paragraph runs on into the next.
            if not any(mark.tag in _UNSEEN for mark in paragraph.findall("pPr/rPr/*")):
                is_listed = self._is_contents(paragraph)
                level = self._level_of(paragraph)
                self._add(pieces, Block("", 0, level, "contents" if is_listed else aside))
                pieces = []
        self._add(pieces, Block("", 0, aside=aside))

    def _add(self, pieces: list[tuple[str, CutReason | None]], form: Block) -> None:
        pages = "".join(text for text, cut in pieces if not cut).split(_PAGE_BREAK)
        texts = [text for page in pages if (text := tidy(page))]
        if form.level and len(pages) == 1 and not any(cut for _, cut in pieces):
            texts = texts or [""]  # Its words may be a picture, or a number that Word supplies.
        heading = [texts.pop().replace("\n", " ")] if form.level and texts else []
        blocks = [
            *(replace(form, text=t, level=None) for text in texts for t in split_at_headings(text)),
            *(replace(form, text=text) for text in heading),
        ]
        first = self._number + 1
        self.blocks += (replace(block, line=line) for line, block in enumerate(blocks, first))
        self._number += len(blocks)
        for cut, run in groupby(pieces, itemgetter(1)):
            if cut and (text := tidy("".join(text for text, _ in run))):
                self.blocks.append(Block(text, first, aside=cut))

    def _level_of(self, paragraph: Element) -> int | None:
        """Give the level that Word's outline has it at, or that its style implies."""
        styles = self._lineage(paragraph, "pPr/pStyle")
        for source in (paragraph, *styles):
            level = _value(source, "pPr/outlineLvl")
            if level and int(level) < _BODY_LEVEL:
                return int(level) + 1
            if named := _HEADING.fullmatch(_name(source)):
                return int(named[1] or 1)
            if level:
                return None
        return 1 if _is_on(styles, "pPr/pageBreakBefore") else None

    def _is_contents(self, paragraph: Element) -> bool:
        return any(_name(s).startswith("toc") for s in self._lineage(paragraph, "pPr/pStyle"))

    def _cut_of(self, run: Element, paragraph: Element) -> CutReason | None:
        sources = [run, *self._lineage(run, "rPr/rStyle"), *self._lineage(paragraph, "pPr/pStyle")]
        return next((cut for tag, cut in _CUTS.items() if _is_on(sources, f"rPr/{tag}")), None)

    def _lineage(self, element: Element, reference: str) -> list[Element]:
        """List its style, the style that one is based on, and so on."""
        found: dict[str, Element] = {}
        style_id = _value(element, reference)
        while style_id and style_id not in found:
            found[style_id] = self._styles.get(style_id, Element("style", styleId=style_id))
            style_id = _value(found[style_id], "basedOn")
        return list(found.values())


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


def _part(package: ZipPackage, document: str, kind: str) -> Element:
    name = _related(package, document, kind) or f"word/{kind}.xml"
    return package.xml(name, is_optional=True)


def _related(package: ZipPackage, source: str, kind: str) -> str | None:
    folder, file = posixpath.split(source)
    listing = posixpath.join(folder, "_rels", f"{file}.rels")
    for relation in package.xml(listing, is_optional=True).iter("Relationship"):
        if relation.get("Type", "").endswith(f"/{kind}"):
            return posixpath.normpath(posixpath.join(folder, relation.attrib["Target"])).lstrip("/")
    return None


def _name(style: Element) -> str:
    return (_value(style, "name") or style.get("styleId", "")).casefold()


def _value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val", "")


def _is_on(sources: list[Element], path: str) -> bool:
    """Take a switch from the first source that sets it."""
    values = (value for source in sources if (value := _value(source, path)) is not None)
    return next(values, "off") not in ("0", "false", "off")
