"""Export the finished text as Markdown, EPUB or DOCX. A draft that failed is never in it."""

import uuid
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape
from pathlib import Path
from typing import IO, NamedTuple

from canonlog.engine.book.prompt_parts import is_english
from canonlog.engine.book.tree import Node, Tree
from canonlog.engine.errors import InputError, RejectedError
from canonlog.engine.llm import one_line
from canonlog.engine.text import (
    DOCUMENT_WRITERS,
    SCENE_BREAK,
    Document,
    DocumentLine,
    count_words,
    is_right_to_left,
    markdown_lines,
    markdown_of,
    markdown_to_xhtml,
    new_file,
    printable,
    prose_lines,
)

_GAPS_NAMED = 3
_XML = '<?xml version="1.0" encoding="utf-8"?>\n'
_CONTAINER = f"""{_XML}\
<container version="1.0" xmlns="urn:oasis:names:tc:opendocument:xmlns:container">
<rootfiles><rootfile full-path="book/package.opf" media-type="application/oebps-package+xml"/>
</rootfiles></container>
"""
_STYLE = """\
h1, h2, p.author { text-align: center; margin: 2em 0 1em; }
p { margin: 0; }
p + p { text-indent: 1.5em; }
hr { border: 0; margin: 1em 0; text-align: center; }
hr::after { content: "* * *"; }
pre { white-space: pre-wrap; font-size: 0.9em; }
"""


class _ChapterText(NamedTuple):
    heading: str
    paragraphs: list[DocumentLine]


@dataclass(frozen=True)
class Edition:
    """The text that every format is made from. `identity` is the same for each export of a book."""

    identity: str
    title: str
    author: str
    language: str
    chapters: list[_ChapterText]
    words: int
    gaps: list[str]


def edition_of(tree: Tree, *, allow_gaps: bool) -> Edition:
    """Gather the finished text. Raises RejectedError for a gap, unless those are allowed."""
    if (gaps := tree.gaps) and not allow_gaps:
        more = f" and {len(gaps) - _GAPS_NAMED:,} more" if len(gaps) > _GAPS_NAMED else ""
        advice = "run, accept or redo them, or give --allow-gaps to have them marked"
        raise RejectedError(f"the book lacks {', '.join(gaps[:_GAPS_NAMED])}{more}: {advice}")
    metadata = tree.book.metadata
    outlines = (node for node in tree.nodes.values() if node.level == 2)
    chapters = [
        _ChapterText(
            _heading(number, node.title, metadata.language),
            list(_lines(tree.under(node.path), is_markdown=tree.book.conventions.spec.markdown)),
        )
        for number, node in enumerate(outlines, start=tree.book.brief.follows + 1)
    ]
    title, author = (
        printable(one_line(tree.title)) or "Untitled",
        printable(one_line(metadata.author)),
    )
    identity = tree.book.identity
    return Edition(identity, title, author, metadata.language, chapters, tree.words, gaps)


def _heading(number: int, title: str, language: str) -> str:
    label = f"Chapter {number}" if is_english(language) else str(number)
    return f"{label}. {title}" if (title := printable(one_line(title))) else label


def _lines(beats: list[Node], *, is_markdown: bool) -> Iterator[DocumentLine]:
    """A story's beats are scenes, with a break between them. A manual's run on."""
    for number, beat in enumerate(beats):
        if number and not is_markdown:
            yield SCENE_BREAK
        if beat.status != "completed":
            yield DocumentLine("", lead=f"[Gap: {beat.path} is {beat.status}]")
        else:
            yield from (markdown_lines if is_markdown else prose_lines)(beat.text or "")


def export_book(
    tree: Tree, path: Path, *, allow_gaps: bool = False, force: bool = False
) -> Edition:
    """Write a book in the format that its file's name asks for."""
    _format_of(path)
    edition = edition_of(tree, allow_gaps=allow_gaps)
    _write(edition, path, force)
    return edition


def export_story(title: str, scenes: list[str], identity: str, path: Path, *, force: bool) -> None:
    """Write some scenes as a book of one chapter."""
    chapter = _ChapterText(_heading(1, "", "en"), [p for s in scenes for p in prose_lines(s)])
    words = sum(map(count_words, scenes))
    _write(
        Edition(identity, printable(one_line(title)), "", "en", [chapter], words, []), path, force
    )


def _format_of(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in (".epub", *DOCUMENT_WRITERS):
        raise InputError(f"{path} names no format: end it with .md, .epub or .docx")
    return suffix


def _write(edition: Edition, path: Path, force: bool) -> None:
    suffix = _format_of(path)
    with new_file(path, force=force) as stream:
        if suffix == ".epub":
            _write_epub(edition, stream)
        else:
            DOCUMENT_WRITERS[suffix](_document(edition), stream)


def _write_epub(edition: Edition, stream: IO[bytes]) -> None:
    """EPUB 3: a title page, a table of contents, and a file for each chapter."""
    author = f'<p class="author">{escape(edition.author)}</p>' if edition.author else ""
    pages = {"title": _page(edition, edition.title, f"<h1>{escape(edition.title)}</h1>\n{author}")}
    links = []
    for number, (heading, paragraphs) in enumerate(edition.chapters, start=1):
        body = [f"<h2>{escape(heading)}</h2>", markdown_to_xhtml(markdown_of(paragraphs))]
        pages[f"chapter-{number}"] = _page(edition, heading, "\n".join(body))
        links.append(f'<li><a href="chapter-{number}.xhtml">{escape(heading)}</a></li>')
    contents = "\n".join(['<nav epub:type="toc"><ol>', *links, "</ol></nav>"])

    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        # A reader knows the format by this entry, which must come first and be uncompressed.
        archive.writestr("mimetype", "application/epub+zip", zipfile.ZIP_STORED)
        archive.writestr("META-INF/container.xml", _CONTAINER)
        archive.writestr("book/package.opf", _package(edition, list(pages)))
        archive.writestr("book/style.css", _STYLE)
        archive.writestr("book/contents.xhtml", _page(edition, edition.title, contents))
        for name, page in pages.items():
            archive.writestr(f"book/{name}.xhtml", page)


def _page(edition: Edition, title: str, body: str) -> str:
    direction = "rtl" if is_right_to_left(edition.language) else "ltr"
    return f"""{_XML}<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops"
 lang="{edition.language}" xml:lang="{edition.language}" dir="{direction}">
<head><title>{escape(title)}</title><link rel="stylesheet" href="style.css"/></head>
<body>
{body}
</body></html>
"""


def _package(edition: Edition, pages: list[str]) -> str:
    xhtml = 'media-type="application/xhtml+xml"'
    items = "\n".join(f'<item id="{name}" href="{name}.xhtml" {xhtml}/>' for name in pages)
    spine = "\n".join(f'<itemref idref="{name}"/>' for name in pages)
    creator = f"<dc:creator>{escape(edition.author)}</dc:creator>" if edition.author else ""
    return f"""{_XML}\
<package xmlns="http://www.idpf.org/2007/opf" version="3.0" unique-identifier="identity">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:identifier id="identity">{uuid.uuid5(uuid.NAMESPACE_OID, edition.identity).urn}</dc:identifier>
<dc:title>{escape(edition.title)}</dc:title>
<dc:language>{edition.language}</dc:language>{creator}
<meta property="dcterms:modified">{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}</meta>
</metadata>
<manifest>
<item id="contents" href="contents.xhtml" {xhtml} properties="nav"/>
<item id="style" href="style.css" media-type="text/css"/>
{items}
</manifest>
<spine page-progression-direction="{"rtl" if is_right_to_left(edition.language) else "ltr"}">
{spine}
</spine>
</package>
"""


def _document(edition: Edition) -> Document:
    lines = []
    for heading, paragraphs in edition.chapters:
        lines += [DocumentLine(heading, "Heading 1"), *paragraphs]
    return Document(edition.title, lines, edition.author, edition.language)
