"""Word files, e-books, folders, and files that cannot be read."""

from pathlib import Path
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest

from canonlog.engine.errors import InputError
from canonlog.engine.text import read_draft, read_manuscript
from canonlog.engine.text.manuscript import packages

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def zipped(name, members, method=ZIP_DEFLATED):
    with ZipFile(name, "w", method) as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return Path(name)


def run(text, form=""):
    return f'<w:r><w:rPr>{form}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def para(content, style="Normal"):
    runs = content if content.startswith("<") else run(content)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>'


def docx(*body, prolog="", method=ZIP_DEFLATED, others=(), styles=""):
    names = {"berschrift1": "heading 1", "TOC1": "toc 1"}
    styles += "".join(
        f'<w:style w:type="paragraph" w:styleId="{id}"><w:name w:val="{name}"/></w:style>'
        for id, name in names.items()
    )
    note = f'<w:footnote w:id="2">{para("A real place.")}</w:footnote>'
    text = "".join(body)
    members = {
        "word/document.xml": f"{prolog}<w:document {W}><w:body>{text}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {W}>{styles}</w:styles>",
        "word/footnotes.xml": f"<w:footnotes {W}>{note}</w:footnotes>",
    }
    return zipped("book.docx", members | dict(others), method)


def epub(*bodies, others=()):
    ids = range(len(bodies), 0, -1)  # The order of the names is not the order of reading.
    items = "".join(f'<item id="i{n}" href="text/p%20{n}.xhtml"/>' for n in sorted(ids))
    spine = "".join(f'<itemref idref="i{n}"/>' for n in ids)
    members = {
        "META-INF/container.xml": '<container><rootfile full-path="O/c.opf"/></container>',
        "O/c.opf": f'<package xmlns="http://www.idpf.org/2007/opf">{items}{spine}</package>',
    }
    for n, body in zip(ids, bodies, strict=True):
        head = "<head><title/><style>p {}</style></head>"
        members[f"O/text/p {n}.xhtml"] = f"<html>{head}<body>{body}</body></html>"
    return zipped("book.epub", members | dict(others))


def folder(files):
    for name, text in files.items():
        (path := Path("book", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    return Path("book")


def contents(manuscript):
    return [(c.title, [p.text for p in c.paragraphs]) for c in manuscript.chapters]


def reasons(manuscript):
    return [item.reason for item in manuscript.skipped]


def test_a_word_file_reads_as_if_its_changes_were_accepted():
    edited = (
        f"{run('Ann took the ')}<w:del><w:r><w:delText>oar</w:delText></w:r></w:del>"
        f"<w:ins>{run('key.')}</w:ins><w:moveFrom>{run(' She left.')}</w:moveFrom>"
        '<w:r><w:footnoteReference w:id="2"/></w:r>'
    )
    book = read_manuscript(
        docx(
            para("Ferry 3", "TOC1"),
            para("Ferry", "berschrift1"),
            para(edited),
            para(""),
            para("Ice", "berschrift1"),
            para(f"<w:moveTo>{run('She left.')}</w:moveTo>"),
            f"<w:tbl><w:tr><w:tc>{para('Rope')}</w:tc><w:tc>{para('2s.')}</w:tc></w:tr></w:tbl>",
        )
    )
    assert contents(book) == [
        ("Ferry", ["Ann took the key."]),
        ("Ice", ["She left.", "Rope", "2s."]),
    ]
    assert book.chapters[1].paragraphs[0].line == 5
    assert reasons(book) == ["contents", "notes"]


@pytest.mark.parametrize(
    "headings", [("Chapter 1", "Chapter 2", "Normal"), ("", "", "berschrift1")]
)
def test_word_headings_may_be_unstyled_or_numbered_by_word(headings):
    first, second, style = headings
    book = read_manuscript(
        docx(para(first, style), para("Go."), para(second, style), para("Stay."))
    )
    assert [texts for _, texts in contents(book)] == [["Go."], ["Stay."]]


def style(name, based_on="Normal", form=""):
    return f'<w:style w:styleId="{name}"><w:basedOn w:val="{based_on}"/>{form}</w:style>'


@pytest.mark.parametrize(
    "wrapped",
    [
        f"<w:r><w:ruby><w:rt>{run('oh')}</w:rt><w:rubyBase>{run('Bo')}</w:rubyBase></w:ruby></w:r>",
        f'<w:fldSimple w:instr="REF rower">{run("Bo")}</w:fldSimple>',
        f"<w:r><w:instrText>REF rower</w:instrText></w:r>{run('Bo')}",
        f"<w:dir><w:bdo>{run('Bo')}</w:bdo></w:dir>",
        f"<w:sdt><w:sdtContent>{run('Bo')}</w:sdtContent></w:sdt>",
    ],
)
def test_no_wrapping_hides_a_word(wrapped):
    book = read_manuscript(docx(para(run("Then ") + wrapped + run(" rowed."))))
    assert contents(book) == [("book", ["Then Bo rowed."])]


def test_a_text_box_is_read_once_after_its_paragraph():
    box = f"<w:txbxContent>{para('Keep out.')}</w:txbxContent>"
    forms = f"<w:Choice>{box}</w:Choice><w:Fallback>{box}</w:Fallback>"
    drawn = f"<w:r><w:AlternateContent>{forms}</w:AlternateContent></w:r>"
    book = read_manuscript(docx(para(run("A sign ") + drawn + run("hung there."))))
    assert contents(book) == [("book", ["A sign hung there.", "Keep out."])]


def test_hidden_and_struck_words_are_left_out_and_reported():
    styles = style("Memo", form="<w:rPr><w:vanish/></w:rPr>") + style("Aside", "Memo")
    path = docx(
        para(run("Bo ") + run("sank and ", "<w:dstrike/>") + run("swam.", '<w:strike w:val="0"/>')),
        para(run("Check this. ") + run("Ann waved.", '<w:vanish w:val="false"/>'), "Aside"),
        para(run("And this.", '<w:rStyle w:val="Memo"/>')),
        styles=styles,
    )
    book = read_manuscript(path)
    assert contents(book) == [("book", ["Bo swam.", "Ann waved."])]
    assert [(s.reason, s.words) for s in book.skipped[:2]] == [
        ("struck-out text", 2),
        ("hidden text", 4),
    ]
    assert "this" not in str(contents(read_draft(path)))


@pytest.mark.parametrize(
    "styles",
    [
        style("Mine", "Other") + style("Other", "berschrift1"),
        style("Mine", form='<w:pPr><w:outlineLvl w:val="1"/></w:pPr>'),
        style("Mine", "Mine", "<w:pPr><w:pageBreakBefore/></w:pPr>"),
    ],
)
def test_a_heading_style_may_be_the_authors_own(styles):
    styles += style("Quiet", "Mine", '<w:pPr><w:outlineLvl w:val="9"/></w:pPr>')
    body = para("Ferry", "Mine"), para("Go.", "Quiet"), para("Ice", "Mine"), para("Stay.")
    assert contents(read_manuscript(docx(*body, styles=styles))) == [
        ("Ferry", ["Go."]),
        ("Ice", ["Stay."]),
    ]


PAGE, LINE = '<w:r><w:br w:type="page"/></w:r>', "<w:r><w:br/></w:r>"


@pytest.mark.parametrize(
    "rest",
    [
        para(run("Go.") + PAGE + run("Part Two") + PAGE + run("Stay.")),
        para(run("Go.") + LINE + run("Part Two") + LINE + run("Stay.")),
        para(run("Go.") + PAGE + run("Part Two"), "berschrift1") + para("Stay."),
        para("Go.") + para(PAGE, "berschrift1") + para("Part Two") + para("Stay."),
    ],
)
def test_a_heading_may_follow_a_break_in_its_paragraph(rest):
    assert contents(read_manuscript(docx(para("Part One"), rest))) == [
        ("Part One", ["Go."]),
        ("Part Two", ["Stay."]),
    ]


def test_an_ebook_has_its_hidden_and_struck_words_left_out():
    book = read_manuscript(
        epub('<p>Bo <del>sank</del> swam.<span hidden="">Ask.</span><br/>Chapter 2<br/>Go.</p>')
    )
    assert contents(book) == [("book", ["Bo swam."]), ("Chapter 2", ["Go."])]
    assert reasons(book) == ["struck-out text", "hidden text"]


def test_an_ebook_is_read_in_spine_order_without_its_apparatus():
    book = read_manuscript(
        epub(
            '<section epub:type="titlepage"><h1>The Book</h1></section>',
            '<nav><ol><li><a href="x">Ferry</a></li></ol></nav>',
            '<h2>Ferry</h2><p><b>A</b>nn &amp; Bo\n ran.<a epub:type="noteref">1</a></p>'
            '<aside epub:type="footnote"><p>A note.</p></aside>',
            "<p>They ran<br/>on.</p>",
            "<h2>Ice</h2><div><ruby>雨<rt>あめ</rt></ruby>だ。</div>",
        )
    )
    assert contents(book) == [("Ferry", ["Ann & Bo ran.", "They ran on."]), ("Ice", ["雨だ。"])]
    assert reasons(book) == ["front matter", "contents", "notes"]


def test_an_ebook_without_headings_is_divided_by_its_files():
    book = read_manuscript(epub("<p>The Book</p>", "<p>Go.</p><p>Now.</p>", "<p>Stay.</p>"))
    assert [texts for _, texts in contents(book)] == [["Go.", "Now."], ["Stay."]]


@pytest.mark.parametrize(
    "names",
    [
        ["Prologue.txt", "ch1.txt", "Ch2.txt", "ch10.txt", "Epilogue.txt"],
        ["Chapter One.txt", "chapter-two.txt", "Chapter_Four.txt", "Chapter Twenty-One.txt"],
        ["第一章.txt", "第二章.txt", "第三章.txt", "第十一章.txt", "第一百零五章.txt"],
        ["Chapter Two - 1999.md", "Chapter Three.md", "Chapter Four - Room 7.md", "ch 5.md"],
        ["Salt - Chapter 1.md", "Ice - Chapter II.md", "Ferry - Chapter Ten.md"],
        ["Book One Chapter Nine.md", "Book One Chapter Eleven.md", "Book Two Chapter One.md"],
        ["Ann ch1.md", "Ann ch2.md", "Bo ch1.md", "Bo ch2.md"],
        ["Second Night.md", "Third Night.md", "Fourth Night.md"],
        ["渡口第9章.txt", "渡口第十章 3个人.txt", "渡口第十一章.txt"],
        ["一 渡.txt", "二 雪.txt", "三 灯.txt"],
        ["Kapitel zwei.txt", "Kapitel drei.txt", "Kapitel zwölf.txt"],
        ["IV.txt", "V.txt", "IX.txt"],
        ["1 Ferry.txt", "2 Prologue.txt", "10 Ice.md"],
        ["Part 2/9.txt", "Part 2/10.txt", "Part 10/1.txt"],
        ["ch1.txt", "ch1a.txt", "ch2.txt", "ch2-draft.txt", "ch3b.txt", "ch4.txt"],
    ],
)
def test_a_folder_is_read_in_natural_order(names):
    book = read_manuscript(folder(dict.fromkeys(names, "She left.")))
    assert [chapter.file for chapter in book.chapters] == [Path("book", name) for name in names]


def test_files_without_numbers_are_placed_by_their_headings():
    files = {"Thaw.md": "# Prologue", "Salt.md": "%%x%%\n# Chapter One", "Ice.md": "# 2. Ice"}
    book = read_manuscript(folder({name: f"{text}\n\nGo." for name, text in files.items()}))
    assert [chapter.file.name for chapter in book.chapters] == list(files)


@pytest.mark.parametrize("adrift", ["Interlude.md", "ideas.txt", "old/1.md"])
def test_a_file_with_no_place_in_the_order_is_refused_by_name(adrift):
    with pytest.raises(InputError, match=f"where in book to read {adrift.split('/')[0]}:"):
        read_manuscript(folder(dict.fromkeys(["1.md", "2.md", adrift], "Go.")))


def test_a_folder_reports_the_files_that_are_no_chapters():
    scenes = "# Ferry\n\n## Noon\n\nGo.\n\n## Night\n\nStay."
    files = {"1.md": scenes, "2.txt": "", "3 Acknowledgments.txt": "Thanks.", "map.png": "x"}
    book = read_manuscript(folder(files | {".DS_Store": "x", "~$1.docx": "x"}))
    assert [chapter.title for chapter in book.chapters] == ["Ferry"]
    assert [item.file.name for item in book.skipped] == [
        "2.txt",
        "3 Acknowledgments.txt",
        "map.png",
    ]


def saved(name, data):
    Path(name).write_bytes(data)
    return Path(name)


LOCK = '<encryption><CipherReference URI="O/text/p%201.xhtml"/></encryption>'


@pytest.mark.parametrize("read", [read_manuscript, read_draft])
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Path("absent.txt"), "No such file"),
        (lambda: saved("a.txt", b""), "is empty"),
        (lambda: saved("a.md", b" \n\n---\n"), "is empty"),
        (lambda: saved("a.docx", b""), "is empty"),
        (lambda: docx(para(""), others={"word/footnotes.xml": "<a/>"}), "is empty"),
        (lambda: saved("a.txt", bytes(range(256))), "is a binary file"),
        (lambda: saved("a.pdf", b"%PDF-1.7"), "is a PDF"),
        (lambda: saved("a.rtf", b"{\\rtf1 Go.}"), "is an RTF file"),
        (lambda: saved("a.docx", b"\xd0\xcf\x11\xe0"), "has a password"),
        (lambda: saved("a.docx", b"Go."), "is not a .docx file"),
        (lambda: zipped("a.docx", {"a.xml": "<a/>"}), "is not a .docx file"),
        (lambda: zipped("a.epub", {"a.xml": "<a/>"}), "has no META-INF/container.xml"),
        (lambda: docx(para("Go."), "<w:altChunk/>"), "another document inside"),
        (lambda: docx("<w:p>"), "is damaged"),
        (lambda: docx(para("Go."), method=ZIP_BZIP2), "a method that the format forbids"),
        (lambda: docx(para("&a;"), prolog='<!DOCTYPE d [<!ENTITY a "b">]>'), "XML entities"),
        (lambda: epub("<p>Go.</p>", others={"META-INF/encryption.xml": LOCK}), "DRM"),
        (lambda: folder({"map.png": "x"}), "has no text in any"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(read, make, message):
    with pytest.raises(InputError, match=message):
        read(make())


def test_unpacking_has_a_limit_that_pictures_do_not_count_towards(monkeypatch):
    monkeypatch.setattr(packages, "MAX_UNPACKED_BYTES", 2**20)
    half = "a " * 300_000
    for path in (docx(para(half), para(half)), epub(half, half)):
        with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
            read_manuscript(path)
    assert read_manuscript(docx(para("Go."), others={"word/media/a.png": half * 2})).chapters
