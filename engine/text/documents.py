"""Write headings, paragraphs and lists as Markdown or DOCX, in which no text can act as markup."""

import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO, Literal, NamedTuple

# XML cannot hold these, even escaped.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
# With those of common extensions: tables, strike-through, mathematics, superscripts and notes.
_INLINE = re.compile(r"[\\`*_\[\]<>|~$^{}#]|&(?=#?\w+;)|%(?=%)")
_OPENS_A_BLOCK = re.compile(r"\A(?:[-+=:]|([0-9]+)([.)]))")
_RIGHT_TO_LEFT = ("ar", "fa", "he", "ps", "ur", "yi")
_MAX_PROPERTY = 255

_MARKDOWN = {"Heading 1": "## ", "Heading 2": "### ", "List Bullet": "- ", "Normal": ""}


class DocumentLine(NamedTuple):
    """A paragraph, in one of Word's own styles: a bold `lead`, its text, and an italic `aside`."""

    text: str
    style: Literal["Heading 1", "Heading 2", "List Bullet", "Normal"] = "Normal"
    lead: str = ""
    aside: str = ""


@dataclass(frozen=True)
class Document:
    """A titled text. Each first-level heading starts a page."""

    title: str
    lines: Sequence[DocumentLine]
    author: str = ""
    language: str = "en"


def printable(text: str) -> str:
    """Drop the characters that no document can hold."""
    return _UNPRINTABLE.sub("", text).strip()


def is_right_to_left(language: str) -> bool:
    """Tell whether a language, given by its tag, is written from right to left."""
    return language.partition("-")[0] in _RIGHT_TO_LEFT


def _write_markdown(document: Document, stream: IO[bytes]) -> None:
    text = "\n\n".join(filter(None, [f"# {_escaped(document.title)}", _escaped(document.author)]))
    parts, previous = [text], ""
    for line in document.lines:
        runs = (("**", line.lead), ("", line.text), ("*", line.aside))
        marked = " ".join(f"{mark}{safe}{mark}" for mark, run in runs if (safe := _escaped(run)))
        parts += ["\n" if previous == line.style == "List Bullet" else "\n\n"]
        parts += [_MARKDOWN[line.style], marked]
        previous = line.style
    stream.write("".join([*parts, "\n"]).encode())


def _escaped(text: str) -> str:
    text = _INLINE.sub(r"\\\g<0>", printable(text))
    return _OPENS_A_BLOCK.sub(lambda m: f"{m[1]}\\{m[2]}" if m[1] else f"\\{m[0]}", text)


def _write_docx(document: Document, stream: IO[bytes]) -> None:
    import docx
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    file, title = docx.Document(), printable(document.title)
    about = file.core_properties
    about.title, about.author = title[:_MAX_PROPERTY], document.author[:_MAX_PROPERTY]
    about.language, about.comments = document.language, ""
    about.created = about.modified = datetime.now(UTC)
    normal = file.styles["Normal"].element
    normal.get_or_add_rPr().append(OxmlElement("w:lang", {qn("w:val"): document.language}))
    if is_right_to_left(document.language):
        normal.get_or_add_pPr().append(OxmlElement("w:bidi"))

    file.add_heading(title, 0)
    if document.author:
        file.add_paragraph(document.author, "Subtitle")
    # Adding at the end searches the whole body each time, and adding before a paragraph does not.
    end = file.add_paragraph()
    for line in document.lines:
        paragraph = end.insert_paragraph_before(
            style=None if line.style == "Normal" else line.style
        )
        if line.style == "Heading 1":
            paragraph.paragraph_format.page_break_before = True
        runs = [(line.lead, True, None), (line.text, None, None), (line.aside, None, True)]
        for number, (text, bold, italic) in enumerate(run for run in runs if run[0]):
            added = paragraph.add_run(" " * bool(number) + printable(text))
            added.bold, added.italic = bold, italic
    # python-docx leaves its archive open if a write fails, and memory does not fill as a disk does.
    file.save(packed := io.BytesIO())
    stream.write(packed.getbuffer())


DOCUMENT_WRITERS: dict[str, Callable[[Document, IO[bytes]], None]] = {
    ".md": _write_markdown,
    ".markdown": _write_markdown,
    ".docx": _write_docx,
}
