"""DOCX, with Word's own title and heading styles, so that its navigation pane works."""

import io
from datetime import UTC, datetime
from typing import IO

import docx
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from canonlog.engine.book.export.edition import Edition

_MAX_PROPERTY = 255


def write(edition: Edition, stream: IO[bytes]) -> None:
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
