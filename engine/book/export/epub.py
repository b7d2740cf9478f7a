"""EPUB 3: a title page, a table of contents, and a file for each chapter."""

import uuid
import zipfile
from datetime import UTC, datetime
from html import escape
from typing import IO

from canonlog.engine.book.export.edition import Edition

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


def write(edition: Edition, stream: IO[bytes]) -> None:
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
