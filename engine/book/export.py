"""Export the finished text as Markdown, EPUB or DOCX. A draft that failed is never in it."""

import io
import re
import uuid
import zipfile
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape
from pathlib import Path
from typing import IO, NamedTuple

from canonlog.engine.book.prompt_parts import is_english
from canonlog.engine.book.tree import Node, Tree
from canonlog.engine.errors import InputError, RejectedError
from canonlog.engine.llm import one_line
from canonlog.engine.text import new_file, split_paragraphs

# XML cannot hold these, even escaped.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_RIGHT_TO_LEFT = ("ar", "fa", "he", "ps", "ur", "yi")
_GAPS_NAMED = 3
# With those of common extensions: tables, strike-through, mathematics, superscripts and notes.
_INLINE = re.compile(r"[\\`*_\[\]<>|~$^{}#]|&(?=#?\w+;)|%(?=%)")
_OPENS_A_BLOCK = re.compile(r"\A(?:[-+=:]|([0-9]+)([.)]))")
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
p.gap { font-weight: bold; margin: 1em 0; text-indent: 0; }
"""
_MAX_PROPERTY = 255


class _ParagraphText(NamedTuple):
    text: str
    is_gap: bool = False


class _ChapterText(NamedTuple):
    heading: str
    split_paragraphs: list[_ParagraphText]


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

    @property
    def is_right_to_left(self) -> bool:
        return self.language.partition("-")[0] in _RIGHT_TO_LEFT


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


def _paragraphs(beat: Node) -> list[_ParagraphText]:
    if beat.status != "completed":
        return [_ParagraphText(f"[Gap: {beat.path} is {beat.status}]", is_gap=True)]
    return [_ParagraphText(text) for text in map(_clean, split_paragraphs(beat.text or "")) if text]


def _clean(text: str) -> str:
    return _UNPRINTABLE.sub("", text).strip()


def export_book(
    tree: Tree, path: Path, *, allow_gaps: bool = False, force: bool = False
) -> Edition:
    """Write a book in the format that its file's name asks for."""
    writers = {".md": _write_markdown, ".markdown": _write_markdown}
    writers |= {".epub": _write_epub, ".docx": _write_docx}
    if (write := writers.get(path.suffix.lower())) is None:
        raise InputError(f"{path} names no format: end it with .md, .epub or .docx")
    edition = edition_of(tree, allow_gaps=allow_gaps)
    with new_file(path, force=force) as stream:
        write(edition, stream)
    return edition


def _write_markdown(edition: Edition, stream: IO[bytes]) -> None:
    """CommonMark in which no word of the prose can act as markup."""
    blocks = [f"# {_escaped(edition.title)}", _escaped(edition.author)]
    for heading, paragraphs in edition.chapters:
        blocks.append(f"## {_escaped(heading)}")
        blocks += (
            f"**{_escaped(text)}**" if is_gap else _escaped(text) for text, is_gap in paragraphs
        )
    stream.write(("\n\n".join(filter(None, blocks)) + "\n").encode())


def _escaped(text: str) -> str:
    text = _INLINE.sub(r"\\\g<0>", text)
    return _OPENS_A_BLOCK.sub(lambda m: f"{m[1]}\\{m[2]}" if m[1] else f"\\{m[0]}", text)


def _write_epub(edition: Edition, stream: IO[bytes]) -> None:
    """EPUB 3: a title page, a table of contents, and a file for each chapter."""
    author = f'<p class="author">{escape(edition.author)}</p>' if edition.author else ""
    pages = {"title": _page(edition, edition.title, f"<h1>{escape(edition.title)}</h1>\n{author}")}
    links = []
    for number, (heading, paragraphs) in enumerate(edition.chapters, start=1):
        body = [f"<h2>{escape(heading)}</h2>"]
        for text, is_gap in paragraphs:
            body.append(('<p class="gap">' if is_gap else "<p>") + f"{escape(text)}</p>")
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
    direction = "rtl" if edition.is_right_to_left else "ltr"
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
<spine page-progression-direction="{"rtl" if edition.is_right_to_left else "ltr"}">
{spine}
</spine>
</package>
"""


def _write_docx(edition: Edition, stream: IO[bytes]) -> None:
    """DOCX, with Word's own title and heading styles, so that its navigation pane works."""
    import docx
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    document = docx.Document()
    about = document.core_properties
    about.title, about.author = edition.title[:_MAX_PROPERTY], edition.author[:_MAX_PROPERTY]
    about.language, about.comments = edition.language, ""
    about.created = about.modified = datetime.now(UTC)
    normal = document.styles["Normal"].element
    language = {qn("w:val"): edition.language}
    normal.get_or_add_rPr().append(OxmlElement("w:lang", language))
    if edition.is_right_to_left:
        normal.get_or_add_pPr().append(OxmlElement("w:bidi"))

    document.add_heading(edition.title, 0)
    if edition.author:
        document.add_paragraph(edition.author, "Subtitle")
    # Adding at the end searches the whole body each time, and adding before a paragraph does not.
    end = document.add_paragraph()
    for heading, paragraphs in edition.chapters:
        end.insert_paragraph_before(heading, "Heading 1").paragraph_format.page_break_before = True
        for text, is_gap in paragraphs:
            end.insert_paragraph_before().add_run(text).bold = is_gap or None
    # python-docx leaves its archive open if a write fails, and memory does not fill as a disk does.
    document.save(packed := io.BytesIO())
    stream.write(packed.getbuffer())
