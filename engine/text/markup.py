"""Read the Markdown that a writer may use into a document's lines. All else in it stays text."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any

from canonlog.engine.text.documents import SCENE_BREAK, DocumentLine, LineStyle, TextRun, printable
from canonlog.engine.text.sentences import split_paragraphs

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_BREAK = re.compile(r"([*_⁂-] *){3,}|⁂|#")
# As Pandoc has it, so that "$5 and $6" is no formula.
_FORMULA = re.compile(r"\$\$.+?\$\$|\$(?!\s)[^$\n`]+(?<!\s)\$(?!\d)", re.S)
# TeX's other delimiters, which Markdown would take for escaped brackets.
_TEX = re.compile(r"\\\((.+?)\\\)|\\\[(.+?)\\\]", re.S)
_ONLY_TEXT = ["link", "image", "autolink", "reference"]


def prose_lines(text: str) -> list[DocumentLine]:
    """Read a story's text: a paragraph to a line, with emphasis and scene breaks."""
    return [
        SCENE_BREAK
        if _BREAK.fullmatch(line)
        else DocumentLine("", runs=_runs(_prose_parser().parseInline(line)[0]))
        for line in filter(None, map(printable, split_paragraphs(text)))
    ]


def markdown_lines(text: str) -> Iterator[DocumentLine]:
    """Read a technical text: also its headings, lists, quotations, code and formulas.

    A table is kept as it is typed, in the type of code.
    """
    source = printable(text)
    tokens = _parser().parse(source)
    # The width of the marker of each list item that is open, and a marker that is yet to be set.
    widths, marker, quoted = list[int](), "", 0
    for token, following in zip(tokens, [*tokens[1:], *tokens[-1:]], strict=True):
        if token.type == "list_item_open":
            marker = f"{token.info}. " if token.info else "- "
            widths.append(len(marker))
        elif token.type == "list_item_close":
            widths.pop()
            marker = ""
        elif token.tag == "blockquote":
            quoted += token.nesting
        elif line := _block(token, following, source, "Quote" if quoted else "Normal"):
            yield line._replace(indents=tuple(widths), marker=marker)
            marker = ""


def _block(
    token: "Token", following: "Token", source: str, style: LineStyle
) -> DocumentLine | None:
    if token.type == "heading_open":
        style = "Heading 2" if token.tag <= "h3" else "Heading 3"
    if token.type in ("heading_open", "paragraph_open"):
        return DocumentLine("", style, runs=_runs(following))
    if token.type == "table_open" and token.map:
        return DocumentLine(
            "\n".join(map(str.strip, source.split("\n")[slice(*token.map)])), "Code"
        )
    if token.type in ("fence", "code_block"):
        language = re.match(r"[\w+#-]*", token.info.strip())
        code = token.content.rstrip("\n")
        return DocumentLine(code, "Code", language=language[0] if language else "")
    return SCENE_BREAK if token.type == "hr" else None


def markdown_to_xhtml(markdown: str) -> str:
    """Render Markdown that `markdown_of` wrote."""
    return str(_parser().render(markdown, {"is_ours": True}))


def _runs(inline: "Token") -> tuple[TextRun, ...]:
    def run(token: "Token") -> TextRun:
        if token.tag in ("em", "strong"):
            return TextRun("em" if token.tag == "em" else "strong", token.markup)
        if token.type in ("code_inline", "formula"):
            return TextRun("formula" if token.type == "formula" else "code", token.content)
        return TextRun("text", " " if token.type.endswith("break") else token.content)

    return tuple(each for each in map(run, inline.children or ()) if each.text)


@cache
def _prose_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable("emphasis")


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    def render(_: Any, tokens: Sequence["Token"], index: int, *rest: Any) -> str:
        return f'<code class="formula">{escape(tokens[index].content)}</code>'

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable(_ONLY_TEXT)
    parser.inline.ruler.before("escape", "formula", _formula)
    parser.add_render_rule("formula", render)
    return parser


def _formula(state: "StateInline", silent: bool) -> bool:
    at = (state.src, state.pos, state.posMax)
    if found := _FORMULA.match(*at):
        formula = found[0]
    elif not state.env.get("is_ours") and (found := _TEX.match(*at)):
        formula = f"${found[1].strip()}$" if found[1] else f"$${found[2]}$$"
    else:
        return False
    if not silent:
        state.push("formula", "", 0).content = " ".join(formula.split())
    state.pos = found.end()
    return True
