"""Write headings, paragraphs, lists and code as Markdown or DOCX. No text can act as markup."""

import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO, TYPE_CHECKING, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from docx.text.paragraph import Paragraph

# XML cannot hold these, even escaped.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
# With those of common extensions: tables, strike-through, mathematics, superscripts and notes.
_INLINE = re.compile(r"[\\`*_\[\]<>|~$^{}#]|&(?=#?\w+;)|%(?=%)")
_OPENS_A_BLOCK = re.compile(r"\A(?:[-+=:]|([0-9]+)([.)]))")
_RIGHT_TO_LEFT = ("ar", "fa", "he", "ps", "ur", "yi")
_MAX_PROPERTY = 255

# In a formula, what a reader that knows no formulas would take for a tag or a link.
_OPENS_MARKUP = re.compile(r"<(?=[A-Za-z/!?])|\](?=\()")
_MARKDOWN = {"Heading 1": "## ", "Heading 2": "### ", "Heading 3": "#### ", "Quote": "> "}
_CODE_FONT, _DEEPEST_LIST = "Courier New", 3

LineStyle: TypeAlias = Literal[
    "Heading 1", "Heading 2", "Heading 3", "List Bullet", "Normal", "Quote", "Code", "Scene Break"
]


class TextRun(NamedTuple):
    """A piece of a paragraph, or the mark at which emphasis begins or ends."""

    kind: Literal["text", "code", "formula", "em", "strong"]
    text: str


class DocumentLine(NamedTuple):
    """A paragraph: a bold `lead`, its text and an italic `aside`, or else its `runs`.

    In a list, it has the width of each marker that it stands under, and any `marker` of its own.
    """

    text: str
    style: LineStyle = "Normal"
    lead: str = ""
    aside: str = ""
    runs: tuple[TextRun, ...] = ()
    indents: tuple[int, ...] = ()
    marker: str = ""
    # Of code.
    language: str = ""


SCENE_BREAK = DocumentLine("* * *", "Scene Break")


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


def markdown_of(lines: Iterable[DocumentLine]) -> str:
    """Write lines as Markdown."""
    parts, was_item = [], False
    for line in lines:
        marker, indent = "- " if line.style == "List Bullet" else line.marker, sum(line.indents)
        body = _marked_up(line).replace("\n", "\n" + " " * indent)
        parts += ["\n" if was_item and marker else "\n\n", marker.rjust(indent), body]
        was_item = bool(marker)
    return "".join(parts[1:])


def _write_markdown(document: Document, stream: IO[bytes]) -> None:
    parts = [
        f"# {_escaped(document.title)}",
        _escaped(document.author),
        markdown_of(document.lines),
    ]
    stream.write(("\n\n".join(filter(None, parts)) + "\n").encode())


def _marked_up(line: DocumentLine) -> str:
    if line.style == "Code":
        fence = _backticks(line.text, 3)
        return f"{fence}{line.language}\n{line.text}\n{fence}"
    if line.style == "Scene Break":
        return line.text
    parts = (("**", line.lead), ("", line.text), ("*", line.aside))
    text = " ".join(f"{mark}{safe}{mark}" for mark, part in parts if (safe := _escaped(part)))
    text = text or _kept_a_paragraph("".join(map(_marked_run, line.runs)))
    return _MARKDOWN.get(line.style, "") + text


def _marked_run(run: TextRun) -> str:
    if run.kind == "code":
        ticks, space = _backticks(run.text, 1), " " * ("`" in run.text)
        return f"{ticks}{space}{run.text}{space}{ticks}"
    if run.kind == "formula":
        return _OPENS_MARKUP.sub(r"\g<0> ", run.text)
    return _INLINE.sub(r"\\\g<0>", run.text) if run.kind == "text" else run.text


def _backticks(code: str, least: int) -> str:
    return "`" * max([least, *(len(own) + 1 for own in re.findall("`+", code))])


def _escaped(text: str) -> str:
    return _kept_a_paragraph(_INLINE.sub(r"\\\g<0>", printable(text)))


def _kept_a_paragraph(text: str) -> str:
    return _OPENS_A_BLOCK.sub(lambda m: f"{m[1]}\\{m[2]}" if m[1] else f"\\{m[0]}", text)


def _write_docx(document: Document, stream: IO[bytes]) -> None:
    import docx
    from docx.enum.style import WD_STYLE_TYPE
    from docx.enum.text import WD_ALIGN_PARAGRAPH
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
    code, gap = (file.styles.add_style(n, WD_STYLE_TYPE.PARAGRAPH) for n in ("Code", "Scene Break"))
    code.base_style = gap.base_style = file.styles["Normal"]
    code.font.name, gap.paragraph_format.alignment = _CODE_FONT, WD_ALIGN_PARAGRAPH.CENTER

    file.add_heading(title, 0)
    if document.author:
        file.add_paragraph(document.author, "Subtitle")
    # Adding at the end searches the whole body each time, and adding before a paragraph does not.
    end = file.add_paragraph()
    for line in document.lines:
        paragraph = end.insert_paragraph_before(style=_word_style(line))
        if line.style == "Heading 1":
            paragraph.paragraph_format.page_break_before = True
        _fill(paragraph, line)
    # python-docx leaves its archive open if a write fails, and memory does not fill as a disk does.
    file.save(packed := io.BytesIO())
    stream.write(packed.getbuffer())


def _word_style(line: DocumentLine) -> str | None:
    """Word would number every list on from the last, so a number is set as text."""
    if line.style != "Normal" or not line.indents:
        return None if line.style == "Normal" else line.style
    name = {"- ": "List Bullet", "": "List Continue"}.get(line.marker, "List")
    depth = min(len(line.indents), _DEEPEST_LIST)
    return f"{name} {depth}" if depth > 1 else name


def _fill(paragraph: "Paragraph", line: DocumentLine) -> None:
    if line.marker[:1].isdigit():
        paragraph.add_run(f"{line.marker.strip()}\t")
    parts = [(line.lead, True, None), (line.text, None, None), (line.aside, None, True)]
    for number, (text, bold, italic) in enumerate(part for part in parts if part[0]):
        added = paragraph.add_run(" " * bool(number) + _UNPRINTABLE.sub("", text))
        added.bold, added.italic = bold, italic
    emphasis = set[str]()
    for kind, text in line.runs:
        if kind in ("em", "strong"):
            emphasis ^= {kind}
            continue
        added = paragraph.add_run(_UNPRINTABLE.sub("", text))
        added.bold, added.italic = "strong" in emphasis or None, "em" in emphasis or None
        if kind != "text":
            added.font.name = _CODE_FONT


DOCUMENT_WRITERS: dict[str, Callable[[Document, IO[bytes]], None]] = {
    ".md": _write_markdown,
    ".markdown": _write_markdown,
    ".docx": _write_docx,
}
