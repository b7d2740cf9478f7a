"""Read plain text, wrapped or with a paragraph to a line, and Markdown, which builds on it."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from pathlib import Path

import regex

from canonlog.engine.errors import InputError
from canonlog.engine.text.files import decode_text, file_label, read_bytes
from canonlog.engine.text.manuscript.blocks import Block, CutReason
from canonlog.engine.text.manuscript.headings import HeadingKind, heading_of
from canonlog.engine.text.sentences import ends_sentence

_MAX_TEXT_BYTES = 64 * 2**20

_SIGNATURES = {
    b"%PDF": "a PDF",
    b"{\\rtf": "an RTF file",
    b"\xd0\xcf\x11\xe0": "an old Word file",
    b"PK\x03\x04": "a zip archive",
}
_METADATA = regex.compile(
    r"---[ \t]*\n[\w-]+:.*\n(?:(?:[\w-]+:|[ \t#-]).*\n|\n){0,200}?(?:---|\.\.\.)[ \t]*\n"
)
# The marks of HTML, Obsidian, GitHub and CriticMarkup.
_CUT = regex.compile(
    r"""(?msx)
      (?P<literal> ^```.*?^``` | `[^`\n]+` | \\. )
    | (?P<comment> <!--.*?--> | %%.*?%% | \{>>.*?<<\} )\ *
    | (?P<unclosed> <!-- | %% | \{>> )
    | (?: (?<!~)~~(?![\s~]) (?&inline) (?<![\s~])~~(?!~)
        | <(?P<tag>del|s|strike)> (?&inline) </(?P=tag)>
        | \{-- (?&inline) --\} )\ *
    (?(DEFINE)(?P<inline> (?:(?!\n\s*\n).){1,5000}? ))
    """
)


def _read_plain(path: Path, encoding: str | None) -> str:
    """Read a text file, and name the format of a document that is none."""
    data = read_bytes(path, _MAX_TEXT_BYTES)
    for signature, what in _SIGNATURES.items():
        if data.startswith(signature):
            raise InputError(f"{file_label(path)} is {what}, not text: save it as .docx or .txt")
    return decode_text(data, file_label(path), encoding).replace("\ufeff", "")


def text_blocks(path: Path, encoding: str | None) -> list[Block]:
    """Read the paragraphs of a text file."""
    return list(_paragraphs_of(_read_plain(path, encoding).split("\n")))


def _paragraphs_of(lines: list[str]) -> Iterator[Block]:
    is_wrapped = _is_wrapped(lines)
    for is_blank, run in groupby(range(len(lines)), lambda index: not lines[index].strip()):
        if not is_blank:
            indices = list(run)
            starts = _starts(lines, indices) if is_wrapped else indices
            for start, end in pairwise([*starts, indices[-1] + 1]):
                yield Block("\n".join(lines[start:end]), start + 1)


def _is_wrapped(lines: list[str]) -> bool:
    """Otherwise each line is a paragraph, whether or not blank lines part them."""
    followed = [line for line, below in pairwise(lines) if line.strip() and below.strip()]
    ended = [ends_sentence(line) for line in followed if not heading_of(line)]
    return 2 * sum(ended) < len(ended)


def _starts(lines: list[str], run: list[int]) -> Iterator[int]:
    """Where paragraphs begin in wrapped lines: at an indent, and on both sides of a heading."""
    yield run[0]
    is_after_heading = _is_heading(lines[run[0]])
    for index in run[1:]:
        above, line = lines[index - 1], lines[index]
        may_begin = is_after_heading or ends_sentence(above)
        is_heading = may_begin and _is_heading(line)
        is_indented = may_begin and line[0].isspace() and not above[0].isspace()
        if is_after_heading or is_heading or is_indented:
            yield index
        is_after_heading = is_heading


def _is_heading(line: str) -> bool:
    found = heading_of(line)
    return found is not None and not (found.kind is HeadingKind.NUMBER and found.is_titled)


def markdown_blocks(path: Path, encoding: str | None) -> list[Block]:
    """Read the headings, paragraphs and cuts of a Markdown file."""
    from markdown_it import MarkdownIt

    text, marked = _read_plain(path, encoding), []
    if metadata := _METADATA.match(text):
        marked.append(Block(metadata[0].rstrip(), 1, aside=CutReason.METADATA))
        text = "\n" * metadata[0].count("\n") + text[metadata.end() :]
    text, cuts = _without_cuts(text, file_label(path))
    lines = text.split("\n")
    # In a manuscript a row of tildes is a scene break, and opens no block of code.
    for token in MarkdownIt().disable("inline").parse(regex.sub(r"(?m)^~{3,} *$", "", text)):
        start, end = token.map or (0, 0)
        # A scene break straight under a paragraph makes it a heading, to Markdown alone.
        is_break = token.markup == "-" and ends_sentence(lines[end - 2])
        if token.type == "heading_open" and not is_break:
            heading = "\n".join(lines[start:end])
            # A lone # is a scene break too, and not an empty heading.
            level = int(token.tag[1]) if heading.strip("# ") else None
            marked.append(Block(heading, start + 1, level))
            lines[start:end] = [""] * (end - start)
    return sorted([*marked, *_paragraphs_of(lines), *cuts], key=lambda block: block.line)


def _without_cuts(text: str, name: str) -> tuple[str, list[Block]]:
    """Take out comments and struck-out text. What remains keeps its line numbers."""
    kept, cuts, position, line = [], [], 0, 1
    for found in _CUT.finditer(text):
        if found["literal"]:
            continue
        kept.append(before := text[position : found.start()])
        line += before.count("\n")
        if mark := found["unclosed"]:
            raise InputError(
                f"{name}, line {line}, opens a comment with {mark} and never closes it: "
                f"close it, or write \\{mark} if it is story"
            )
        cut = found[0].rstrip(" ")
        reason = CutReason.COMMENT if found["comment"] else CutReason.STRUCK
        cuts.append(Block(cut, line, aside=reason))
        # The space after it stays only where none comes before it.
        position = found.start() + len(cut) if before[-1:].strip() else found.end()
        kept.append("\n" * cut.count("\n"))
        line += cut.count("\n")
    return "".join([*kept, text[position:]]), cuts
