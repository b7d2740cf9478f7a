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
from tests.support.books import FILLER, HANDOVER, Simulated, begin, key_plan, run, tree

TITLE = "<b>Keys</b> & *locks* #"
PROSE = [
    FILLER,
    "<script>alert(1)</script> &amp; ]]> [a](b) ![c](d) `e` *f* _g_ ~~h~~ \\ |i|",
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
    return [block.text for body in bodies for block in body]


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
    assert READERS[name](Path(name)) == [TITLE, "A & B", *chapters]


@pytest.mark.parametrize("name", READERS)
def test_a_gap_is_refused_or_marked_and_never_filled_with_a_failed_draft(planned, name):
    run(planned, Simulated(lambda kind, prompt, text: FILLER if "hands it" in prompt else None))
    with pytest.raises(RejectedError, match=HANDOVER):
        export_book(tree(planned), Path(name))
    assert not Path(name).exists()
    export_book(tree(planned), Path(name), allow_gaps=True)
    blocks = READERS[name](Path(name))
    assert f"[Gap: {HANDOVER} is failed]" in blocks
    assert FILLER not in blocks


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
