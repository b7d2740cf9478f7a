"""Read Markdown, with the author's notes and deletions apart from the story."""

from pathlib import Path

import regex

from canonlog.engine.errors import InputError
from canonlog.engine.text.files import file_label
from canonlog.engine.text.manuscript.blocks import Block, CutReason
from canonlog.engine.text.manuscript.plain import paragraphs_of, read_plain
from canonlog.engine.text.sentences import ends_sentence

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


def markdown_blocks(path: Path, encoding: str | None) -> list[Block]:
    """Read the headings, paragraphs and cuts of a Markdown file."""
    from markdown_it import MarkdownIt

    text, marked = read_plain(path, encoding), []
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
    return sorted([*marked, *paragraphs_of(lines), *cuts], key=lambda block: block.line)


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
        cuts.append(
            Block(cut, line, aside=CutReason.COMMENT if found["comment"] else CutReason.STRUCK)
        )
        # The space after it stays only where none comes before it.
        position = found.start() + len(cut) if before[-1:].strip() else found.end()
        kept.append("\n" * cut.count("\n"))
        line += cut.count("\n")
    return "".join([*kept, text[position:]]), cuts
