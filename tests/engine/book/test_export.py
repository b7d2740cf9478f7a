import shutil
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import docx
import pytest
from markdown_it import MarkdownIt

from canonlog.engine.book import export_book
from canonlog.engine.errors import InputError, RejectedError
from canonlog.engine.reading import Strictness
from canonlog.engine.store import scratch_world
from tests.support.books import (
    FILLER,
    HANDOVER,
    Simulated,
    beat,
    begin,
    key_plan,
    run,
    tree,
    writing,
)

TITLE = "<b>Keys</b> & *locks* #"
PROSE = [
    FILLER,
    "<script>alert(1)</script> &amp; ]]> [a](b) ![c](d) `e` 2 * 3 a_b_c ~~h~~ \\ |i|",
    "# Not a heading",
    "1. Not a list",
    "- nor this",
    "===",
    "> 雨 😀",
]


def _markdown(path):
    tokens = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(path.read_text("utf-8"))
    )
    inline = [token.children for token in tokens if token.type == "inline"]
    return ["".join(part.content for part in parts if part.type == "text") for parts in inline]


def _epub(path):
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if "title" in n or "chapter" in n]
        bodies = [ElementTree.fromstring(archive.read(name))[1] for name in names]
    return ["".join(block.itertext()) for body in bodies for block in body]


def _docx(path):
    return [paragraph.text for paragraph in docx.Document(path).paragraphs if paragraph.text]


READERS = {"b.md": _markdown, "b.epub": _epub, "b.docx": _docx}


@pytest.fixture
def awkward(ledger):
    plan = key_plan()
    plan["metadata"] |= {"title": TITLE, "author": "A & B"}
    text = "\n\n    ".join(PROSE) + "\x1b\x08"
    run(begin(ledger, plan=plan), Simulated(lambda *call: text), prose_check=Strictness.OFF)
    return tree(ledger)


@pytest.mark.parametrize("name", READERS)
def test_prose_stays_text(awkward, name):
    export_book(awkward, Path(name))
    chapters = ["Chapter 1. Dusk", *PROSE * 2, "Chapter 2. Dawn", *PROSE * 2]
    assert [block for block in READERS[name](Path(name)) if block not in ("", "* * *")] == [
        TITLE,
        "A & B",
        *chapters,
    ]


@pytest.mark.parametrize("name", READERS)
def test_a_gap_is_refused_or_marked_and_never_filled_with_a_failed_draft(planned, name):
    run(planned, writing("hands it", FILLER))
    with pytest.raises(RejectedError, match=HANDOVER):
        export_book(tree(planned), Path(name))
    assert not Path(name).exists()
    export_book(tree(planned), Path(name), allow_gaps=True)
    blocks = READERS[name](Path(name))
    assert f"[Gap: {HANDOVER} is failed]" in blocks
    assert FILLER not in blocks


def _exported(ledger):
    """The Markdown, its HTML, the first chapter of the EPUB, and the DOCX's paragraphs."""
    for name in READERS:
        export_book(tree(ledger), Path(name))
    with zipfile.ZipFile("b.epub") as archive:
        ElementTree.fromstring(page := archive.read("book/chapter-1.xhtml"))
    markdown = Path("b.md").read_text("utf-8")
    paragraphs = docx.Document("b.docx").paragraphs
    return markdown, MarkdownIt().render(markdown), page.decode(), paragraphs


def test_a_story_keeps_its_emphasis_and_has_scene_breaks(planned):
    text = f"She *would* **not**.\n\n***\n\n{FILLER}"
    run(planned, Simulated(lambda *call: text), prose_check=Strictness.OFF)
    _, html, page, paragraphs = _exported(planned)
    assert all("She <em>would</em> <strong>not</strong>." in each for each in (html, page))
    assert (html.count("<hr"), page.count("<hr")) == (6, 3)
    runs = next(p.runs for p in paragraphs if p.text == "She would not.")
    assert [(r.text, r.italic, r.bold) for r in runs if r.italic or r.bold] == [
        ("would", True, None),
        ("not", None, True),
    ]
    assert sum(p.style.name == "Scene Break" for p in paragraphs) == 6


CODE = 'def f(a, *b):\n    if a < 2:\n\n        return "```"  # <b>'
MANUAL = f"""### Steps

Call `f(*x)` when $a_i < b_j * c_k$, or \\(x_1\\). It costs $5 or $6. <script>x</script> $<img>$

````python
{CODE}
````

1. First
   - inner
2. Second

   ```
   in a list
   ```

| a | b |
|---|---|
| 1 | 2 |"""


def test_a_manual_keeps_its_code_lists_and_formulas():
    arc = {"title": "", "chapters": [{"title": "", "beats": [beat("Explain.")]}]}
    with scratch_world("manual") as ledger:
        begin(ledger, plan={"metadata": {"title": "M"}, "macro_arc": [arc]})
        run(ledger, Simulated(lambda *call: MANUAL), prose_check=Strictness.OFF)
        markdown, html, page, paragraphs = _exported(ledger)
    for each in (html, page):
        body = ElementTree.fromstring(
            f"<a>{each.partition('</h2>')[2].partition('</body>')[0]}</a>"
        )
        blocks = [code.text for code in body.findall(".//pre/code")]
        assert blocks == [f"{CODE}\n", "in a list\n", "| a | b |\n|---|---|\n| 1 | 2 |\n"]
        assert [len(body.findall(at)) for at in ("h3", "ol/li", "ol/li/ul/li")] == [1, 2, 1]
        assert "when $a_i < b_j * c_k$, or $x_1$. It costs $5 or $6. <script>" in "".join(
            body.itertext()
        )
        assert "<script" not in each and "<img" not in each
    assert f"````python\n{CODE}\n````" in markdown
    styled = {(p.style.name, p.text) for p in paragraphs}
    assert {("Code", CODE), ("List", "2.\tSecond"), ("List Bullet 2", "inner")} <= styled
    assert any("f(*x) when $a_i < b_j * c_k$" in text for _, text in styled)


def test_an_unknown_format_is_refused(planned):
    with pytest.raises(InputError, match="epub"):
        export_book(tree(planned), Path("b.pdf"))


@pytest.mark.skipif(not shutil.which("epubcheck"), reason="epubcheck is not installed")
@pytest.mark.slow
def test_the_epub_passes_epubcheck(awkward):
    export_book(awkward, Path("b.epub"))
    checker = Path(shutil.which("epubcheck")).resolve()
    # Debian's is a link to the jar. Java spends most of so short a run optimising.
    java = ["java", "-XX:TieredStopAtLevel=1", "-jar"] if checker.suffix == ".jar" else []
    done = subprocess.run([*java, checker, "--failonwarnings", "b.epub"], capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr
