"""What can be asked of a story: `ask`, `search`, `bible`, `why`, `merge`, `correct`."""

import re
from pathlib import Path

import docx
import pytest
from markdown_it import MarkdownIt

from canonlog import World
from tests.support.novel import ARRIVAL, BONES, CHART, DEATH, JIM, NAMING, RAIN, SCRIPT, WRONG_CHEEK
from tests.support.reader import detail, member, moves, reading

CUT = "The captain came in June, with a cut on his left cheek."


@pytest.fixture
def story(read, novel):
    read("ingest", ARRIVAL, NAMING, DEATH, WRONG_CHEEK)
    return novel()


def citing(words, search=None):
    def answer(request):
        notes = re.findall(r"^(\d+)\. (.*)", request["messages"][1]["content"], re.M)
        cited = [int(number) for number, note in notes if words in note]
        return {"notes": [*cited[:1], 999], "answer": "So it is.", "search": search}

    return answer


def test_an_answer_has_the_words_that_show_it(story, cli, endpoint):
    endpoint.script(citing("left cheek"))
    answer = cli("ask", "novel.db", "Which cheek bore the cut?", "--json", *endpoint.flags).json
    [cited] = answer["citations"]
    assert (answer["answer"], cited["quote"], cited["chapter"], cited["line"]) == (
        "So it is.",
        CUT,
        1,
        3,
    )


def test_an_answer_with_no_citation_is_that_the_text_does_not_tell(story, endpoint):
    endpoint.script(citing("parrot"))
    answer = story.ask("Had Jim a parrot?", **endpoint.settings)
    assert (answer.answer, answer.citations, answer.calls) == ("The text does not tell.", (), 1)


def test_the_model_may_choose_other_words_for_one_more_search(story, endpoint):
    endpoint.script(citing("at noon", search="noon midday"))
    answer = story.ask("What hour?", **endpoint.settings)
    assert (answer.calls, answer.citations[0].chapter) == (2, 3)


def test_a_question_at_a_chapter_is_shown_nothing_later(story, endpoint):
    endpoint.script(citing("died"))
    assert story.ask("Has the captain died?", **endpoint.settings).citations
    assert not story.ask("Is the captain dead at noon?", at="ch:2", **endpoint.settings).citations
    assert "died" not in endpoint.said()


def test_a_viewpoint_is_shown_no_secret_they_lack_and_no_scene_they_missed(story, endpoint):
    endpoint.script(citing("forge"))
    assert story.ask("Is the chart real?", viewpoint="Jim", **endpoint.settings).citations
    assert not story.ask(
        "Is the chart real? What do Jim and the sailor know?", viewpoint=BONES, **endpoint.settings
    ).citations
    assert "forge" not in endpoint.said() and "right cheek" not in endpoint.said()


@pytest.mark.parametrize(
    ("words", "lines"),
    [
        ("left cheek", [3, 16]),
        ("dying", []),
        ("CALLING strangers", [8]),
        ('" OR * NEAR(', []),
        ("I am", [3]),
    ],
)
def test_search_takes_words_as_words(story, cli, words, lines):
    assert [hit["line"] for hit in cli("search", "novel.db", words, "--json").json["hits"]] == lines


@pytest.mark.parametrize(
    ("text", "words"), [("他把钥匙给了林。", "钥匙"), ("Она писала Борису.", "Бориса")]
)
def test_search_works_in_other_scripts(read, novel, text, words):
    read("ingest", text, RAIN)
    assert [hit.quote for hit in novel().search(words)] == [text]


def test_state_and_why_take_an_alias_and_answer_in_chapters(story, cli):
    state = cli("state", "novel.db", "the sailor", "--at", "ch:2", "--json").json
    assert (state["chapter"], state["entities"][BONES]["alive"]) == (2, True)
    assert [(d["quote"], d["chapter"]) for d in state["details"]] == [(CUT, 1)]
    assert story.state("Billy Bones", at="ch:1")[BONES]["name"] == "the captain"
    assert cli("why", "novel.db", "Billy Bones.alive", "--at", "ch:1").status == 0
    last = cli("why", "novel.db", "Billy Bones.alive", "--json").json["changes"][-1]
    assert (last["chapter"], last["line"], last["quote"]) == (3, 12, "The captain died at noon.")
    assert "Billy Bones died." in cli("why", "novel.db", "the captain").out


def test_a_detail_is_corrected_or_removed_and_undo_brings_it_back(story, cli, novel):
    cut, died = story.details(BONES)
    assert cli("correct", "novel.db", cut.id, "It is a burn.").status == 0
    assert cli("correct", "novel.db", died.id, "--remove").status == 0
    assert [(d.statement, d.source) for d in story.details(BONES, at="ch:3")] == [
        ("It is a burn.", cut.source)
    ]
    assert cli("correct", "novel.db", died.id, "--remove").status == 2
    story.undo(2)
    assert novel().details(BONES) == [cut, died]


def test_details_are_in_a_dump(story):
    story.dump("all.jsonl")
    with World.restore("copy.db", "all.jsonl") as copy:
        assert copy.details(BONES) == story.details(BONES) != []


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ({"about": ["Jim"]}, "schema"),
        ({"speaker": "char:x"}, "unknown-object"),
        ({"quote": "no"}, "quote-not-found"),
    ],
)
def test_a_detail_goes_through_the_compiler(story, fault, code):
    good = {"statement": "Jim is ten.", "about": [JIM], "quote": "ten"}
    refused = story.apply({"text": "I was ten.", "details": [good | fault]})
    assert [found.code for found in refused.diagnostics] == [code]
    assert story.apply({"text": "I was ten.", "details": [good]}).ok
    assert story.details(JIM)[-1].source.quote == "I was ten."


def test_a_merge_joins_names_details_values_and_references(read, novel, cli, endpoint):
    tar = [
        member("char:t", "the tar"),
        detail("char:t", "The tar limps."),
        moves(CHART, "holder", "char:t"),
    ]
    endpoint.script(reading(SCRIPT | {"tar limped": [*tar, moves("char:t", "alive", False)]}))
    read("ingest", ARRIVAL, "The tar limped off with it, and fell.")
    assert cli("merge", "novel.db", "the captain", "the tar", "--json").json["ok"] is True
    state = novel().state()
    assert (state[CHART]["holder"], state[BONES]["alive"], "char:the-tar" in state) == (
        BONES,
        False,
        False,
    )
    assert [d.about for d in novel().details("the tar")] == [(BONES,), (BONES,)]
    assert [cli("merge", "novel.db", BONES, other).status for other in (BONES, CHART)] == [2, 2]


def test_the_bible_has_people_things_secrets_time_spellings_and_queries(story, cli):
    assert cli("bible", "novel.db", "bible.md", "--json").json["people"] == 2
    text = Path("bible.md").read_text("utf-8")
    assert re.findall(r"(?m)^## (.*)", text) == [
        "People",
        "Things",
        "Secrets",
        "Timeline",
        "Spellings",
        "Queries",
    ]
    assert "Also called: the captain; The sailor. In chapters 1–3." in text
    assert f"- The captain has a cut on his left cheek. *“{CUT}” (ch. 1, line 3)*" in text
    assert "When last seen: Billy Bones is not alive." in text
    assert "Who knows it: Jim." in text and "**When:** It is June." in text
    story.bible("bible.docx")
    paragraphs = docx.Document("bible.docx").paragraphs
    assert "Billy Bones" in [p.text for p in paragraphs if p.style.name == "Heading 2"]
    assert cli("bible", "novel.db", "bible.pdf").status == 2


def test_in_the_bible_a_name_is_text_and_no_markup(story):
    story.correct("Jim.name", "<b>*J*</b> [x](y)\n# \x1b")
    story.bible("bible.md")
    html = MarkdownIt().render(Path("bible.md").read_text("utf-8"))
    assert "<h3>&lt;b&gt;*J*&lt;/b&gt; [x](y) #</h3>" in html and "<b>" not in html
    story.bible("bible.docx")
