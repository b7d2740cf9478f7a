"""Finding chapters in text and Markdown. In a layout, | is a blank line and @ a paragraph."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from canonlog.engine.errors import InputError
from canonlog.engine.text import count_words, read_draft, read_manuscript

PROSE = "The ferry was late again, and nobody\non the landing had much to say about it."
LONG = " ".join([PROSE] * 12)


def write(layout, name="book.txt"):
    Path(name).write_text(layout.replace("|", "\n\n").replace("@", PROSE), "utf-8")
    return Path(name)


def titles(manuscript):
    return "|".join(chapter.title for chapter in manuscript.chapters)


def accounted(manuscript):
    in_chapters = sum(c.words + count_words(c.title) for c in manuscript.chapters)
    return in_chapters + sum(item.words for item in manuscript.skipped)


TEXTS = [
    (
        "Prologue|@|Chapter 1|@|CHAPTER 2: Ice|@|Epilogue|@",
        "Prologue|Chapter 1|CHAPTER 2: Ice|Epilogue",
    ),
    ("Chapter Twenty-One|@|Chapter 22", "Chapter Twenty-One"),
    ("CHAPTER THE FIRST|@|CHAPTER TWO--Ice|@", "CHAPTER THE FIRST|CHAPTER TWO--Ice"),
    ("CHAPTER I.\nThe Ferry|@|CHAPTER II.\n@", "CHAPTER I: The Ferry|CHAPTER II."),
    ("Chapter 1. In which we wait.|@", "Chapter 1. In which we wait."),
    ("1|The Ferry|@|2|“Ice”|@|3|@", "1: The Ferry|2: “Ice”|3"),
    ("I.|@|II.|@|IV.|@", "I.|II.|IV."),
    ("ONE|@|TWO|@|THREE|@", "ONE|TWO|THREE"),
    ("1. The Ferry|@|2. Ice|@", "1. The Ferry|2. Ice"),
    ("I. THE FERRY|@|II. ICE|@", "I. THE FERRY|II. ICE"),
    ("1|@|1914|@|2|@|40|@|3|@", "1|2|3"),
    ("Part One|1|@|2|@|Part Two|1|@|2|@", "1|2|1|2"),
    ("Book I|@|Book II|@", "Book I|Book II"),
    ("Chapter 1|@|1|@|2|@|Chapter 2|@", "Chapter 1|Chapter 2"),
    ("Chapter 1|@|1|@|2|@", "Chapter 1"),
    ("Chapitre premier|@|Kapitel Zwei|@|Глава 3|@", "Chapitre premier|Kapitel Zwei|Глава 3"),
    (
        "Chapter One Hundred and Two|@|Capítulo vigésimo primero|@|Chapitre vingt et un|@",
        "Chapter One Hundred and Two|Capítulo vigésimo primero|Chapitre vingt et un",
    ),
    ("Contents|Chapter 1 Ferry\nChapter 2 Ice|Chapter 1|@|Chapter 2|@", "Chapter 1|Chapter 2"),
    (
        "Prologue|Chapter 1|Epilogue|For Ann.|Prologue|@|Chapter 1|@|Epilogue|@",
        "Prologue|Chapter 1|Epilogue",
    ),
    ("Contents|1. Ferry|2. Ice|1. Ferry|@|2. Ice|@", "1. Ferry|2. Ice"),
    ("Contents|1. Ferry|2. Ice|Ferry|@|Ice|@", "Ferry|Ice"),
    (f"THE FERRY|{LONG}|NO ENTRY|@|ICE|{LONG}", "THE FERRY|ICE"),
    ("Contents|Part One\n1. Ferry 3|Part Two\n2. Ice 9|Part One|1|@|Part Two|2|@", "1|2"),
    ("Chapter 1|Author's Note|Sorry!|@|Chapter 2|@", "Chapter 1|Chapter 2"),
    (
        f"Contents|Chapter 1|We wait.|Chapter 2|We go.|Chapter 1|{LONG}|Chapter 2|{LONG}",
        "Chapter 1|Chapter 2",
    ),
    ("Preface|@|Chapter 1|@|Acknowledgments|@", "Chapter 1"),
    (f"{LONG}|Chapter 1|@", "book|Chapter 1"),
    ("@|Chapter 2|@", "book|Chapter 2"),
    ("@|* * *|@", "book"),
    (
        "@|Chapter 3 was the hardest.|Part one: she would lie.|Book two rooms.|Prologue to what?|@",
        "book",
    ),
    ("@|1. Milk|2. Eggs|3. Rope|@|One.|Two.|@", "book"),
    ("It was late and|1|nobody came, so|2|we went home.", "book"),
    (
        "楔子\n　　天黑了。\n第一章 渡口\n　　第一回合他输了。\n第二章风雪\n　　船来了。",
        "楔子|第一章 渡口|第二章风雪",
    ),
    (
        "目录\n第一回 渡\n第二回 雪\n第一卷\n第一回 渡\n天黑了。\n第二回 雪\n船来了。",
        "第一回 渡|第二回 雪",
    ),
    ("一\n天黑了。\n二\n船来了。", "一|二"),
    ("プロローグ\n雨だった。\n第１話　船\n船が来た。", "プロローグ|第１話 船"),
]
MARKDOWN = [
    ("# The Book|by Ann|## Ferry|@|### Later|@|## Ice|@", "Ferry|Ice"),
    ("# Ferry|@|## Noon|@|## Night|@|# Ice|@", "Ferry|Ice"),
    ("# Winter|## Ferry|@|## Ice|@|# Spring|## Thaw|@", "Ferry|Ice|Thaw"),
    (
        "# Chapter 1|## Ferry|@|# The Letter|@|# Chapter 2|@",
        "Chapter 1: Ferry|The Letter|Chapter 2",
    ),
    ("Ferry\n=====|@\n---|@|#|@|Ice\n===|@", "Ferry|Ice"),
    ("# Ferry|@|~~~|@|# Ice|@|~~~|@", "Ferry|Ice"),
    ("# Ferry %%rename%%|@|%%|# Cut|@|%%|# Ice|@", "Ferry|Ice"),
    ("**Chapter 1**|@|**Chapter 2**|@", "Chapter 1|Chapter 2"),
    ("---\ntitle: X\n---|# Ferry|<!-- Chapter 9 -->|@|```\n# no\n```", "Ferry"),
    (
        "# Contents|- [Chapter 1](#a)\n- [Chapter 2](#b)|# Chapter 1|@|# Chapter 2|@",
        "Chapter 1|Chapter 2",
    ),
]


@pytest.mark.parametrize(
    ("name", "layout", "expected"),
    [*(("book.txt", *case) for case in TEXTS), *(("book.md", *case) for case in MARKDOWN)],
    ids=lambda value: value[:40],
)
def test_chapters_are_found(name, layout, expected):
    assert titles(read_manuscript(write(layout, name))) == expected


def test_paragraphs_keep_their_wraps_and_lines():
    [chapter] = read_manuscript(write("Chapter 1|@\n  @||@")).chapters
    assert [(p.line, p.text) for p in chapter.paragraphs] == [
        (3, PROSE),
        (5, f"  {PROSE}"),
        (10, PROSE),
    ]
    assert chapter.words == 48


@pytest.mark.parametrize("space", ["", "  "])
def test_markdown_metadata_is_left_out(space):
    book = read_manuscript(write(f"---{space}\ntitle: X\n---{space}|@", "book.md"))
    assert [(item.reason, item.words) for item in book.skipped] == [("metadata", 2)]


@pytest.mark.parametrize("read", [read_manuscript, read_draft])
@pytest.mark.parametrize(
    "cut",
    [
        "%% or drowns? %%",
        "<!-- or drowns? -->",
        "~~and drowns~~",
        "<del>and drowns</del>",
        "{--and drowns--}",
        "{>>or drowns?<<}",
    ],
)
def test_notes_and_deletions_in_markdown_are_no_story(read, cut):
    [chapter] = read(write(f"{cut}|Bo dives {cut} in.{cut} Ann waits.", "book.md")).chapters
    assert [(p.line, p.text) for p in chapter.paragraphs] == [(3, "Bo dives in. Ann waits.")]


def test_a_long_note_is_reported_and_moves_no_line():
    book = read_manuscript(write("Go.|%%\nOne idea.|Another.\n%%|Stay.", "book.md"))
    assert [(p.line, p.text) for p in book.chapters[0].paragraphs] == [(1, "Go."), (9, "Stay.")]
    assert [(s.reason, s.words, s.line) for s in book.skipped] == [("a comment", 3, 3)]


@pytest.mark.parametrize("text", ["Type `%%` or `<!--`.", r"A full 100\%%.", "Hi~~|Bye~~ now."])
def test_marks_that_cut_nothing_stay(text):
    assert not read_manuscript(write(text, "book.md")).skipped


def test_a_note_that_is_never_closed_is_refused_by_line():
    with pytest.raises(InputError, match="line 3, opens a comment with %%"):
        read_manuscript(write("Go.|%% Bo drowns.|Stay.", "book.md"))


def test_unwrapped_lines_are_paragraphs():
    [chapter] = read_manuscript(write("Chapter 1\n“Go.”\nShe went.\nIt rained.")).chapters
    assert [p.line for p in chapter.paragraphs] == [2, 3, 4]


def test_a_part_names_its_chapters_and_keeps_its_epigraph():
    first, second = read_manuscript(write("Part One|Ice|All thaws.|1|@|Part Two|1|@")).chapters
    assert (first.part, second.part) == ("Part One: Ice", "Part Two")
    assert [p.text for p in first.paragraphs] == ["All thaws.", PROSE]


def test_what_is_left_out_is_reported_and_a_draft_leaves_out_nothing():
    path = write(
        "Licence terms|*** START OF THE PROJECT GUTENBERG EBOOK X ***|For Ann.|Chapter 1|@|"
        "Chapter 2|About the Author|She rows.|*** END OF THE PROJECT GUTENBERG EBOOK X ***|Terms"
    )
    assert [(s.reason, s.words, s.line) for s in read_manuscript(path).skipped] == [
        ("Project Gutenberg's header", 9, 1),
        ("front matter", 2, 5),
        ("a heading with no text", 2, 12),
        ("back matter", 5, 14),
        ("Project Gutenberg's licence", 8, 18),
    ]
    draft = read_draft(path)
    kept = [p.text for chapter in draft.chapters for p in chapter.paragraphs]
    assert ("\n\n".join(kept), draft.skipped) == (path.read_text("utf-8"), ())


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(
            [
                "@",
                "1",
                "2",
                "Chapter 1",
                "Chapter 2",
                "Part I",
                "Contents",
                "Preface",
                "# A",
                "## B",
                "#",
                "Ice",
                "Epilogue",
                "<!-- x -->",
            ]
        )
    ),
    st.sampled_from(["book.txt", "book.md"]),
)
def test_every_paragraph_is_kept_or_reported(pieces, name):
    path = write("|".join(["Prologue", LONG, *pieces]), name)
    book = read_manuscript(path)
    kept = [p.text for chapter in book.chapters for p in chapter.paragraphs]
    assert kept[0] == LONG
    # A chapter with no heading has the name of its file, which is no word of the text.
    assert accounted(book) - titles(book).count("book") == count_words(path.read_text("utf-8"))
    comments = pieces.count("<!-- x -->") if name == "book.md" else 0
    drafted = sum(chapter.words for chapter in read_draft(path).chapters)
    assert drafted + comments == count_words(path.read_text("utf-8"))


def test_treasure_island_has_34_chapters_and_all_its_words(public_data):
    path = public_data / "novels" / "treasure-island.txt"
    text, book = path.read_text("utf-8-sig"), read_manuscript(path)
    assert [c.title.partition(":")[0] for c in book.chapters] == [str(n) for n in range(1, 35)]
    assert accounted(book) == count_words(text)

    found, part = [], None
    for chapter in book.chapters:
        found += [chapter.part] * (chapter.part != part) + [chapter.title.replace(":", "", 1)]
        found += [paragraph.text for paragraph in chapter.paragraphs]
        part = chapter.part
    story = text[text.index("PART ONE--") : text.index("End of Project Gutenberg")]
    assert " ".join(found).split() == story.split()
