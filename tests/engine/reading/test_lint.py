"""`lint` and `dismiss`, against a scripted reader."""

from pathlib import Path

import pytest

from tests.support.endpoint import completion
from tests.support.novel import (
    ARRIVAL,
    BONES,
    DEATH,
    NAMING,
    RAIN,
    RISEN,
    SCRIPT,
    WRONG_CHEEK,
    findings,
)
from tests.support.reader import (
    SMALL,
    answering,
    conflict,
    detail,
    looks_up,
    moves,
    parts_of,
    passage_of,
    reading,
)
from tests.support.transactions import KEY, MEI, SHEN, ZHAO, change, tx

TALE = {
    "pressed the key": [moves(KEY, "holder", MEI)],
    "Yan twirled": [moves(KEY, "holder", SHEN, shown=False)],
    "Qi laughed": [moves(ZHAO, "alive", True, shown=False)],
    "vault empty": [moves(SHEN, "knows", "fact:vault-empty", "append")],
    "of glass": [conflict("Iron")],
}


@pytest.fixture
def lint_tale(read, world, endpoint):
    endpoint.script(reading(TALE))
    return lambda *chapters, **options: read("lint", *chapters, world="tale.db", **options)


def test_a_draft_is_checked_against_the_story_and_nothing_is_written(read, novel, cli):
    read("ingest", ARRIVAL, NAMING)
    cli("dump", "novel.db", "before.jsonl")
    done = read("lint", WRONG_CHEEK, file="draft.md", first=3)
    [found] = done.json["diagnostics"]
    assert (done.status, found["file"], found["chapter"], found["line"]) == (1, "draft.md", 3, 3)
    assert (found["against"]["chapter"], done.json["calls"], done.json["tokens"]) == (1, 2, 240)
    cli("dump", "novel.db", "after.jsonl")
    assert Path("before.jsonl").read_bytes() == Path("after.jsonl").read_bytes()


@pytest.mark.parametrize("headings", ["# Chapter 2", "# The Inn\n\n## Chapter 2"])
def test_a_drafts_headings_name_its_chapter_and_are_no_part_of_its_text(
    read, novel, endpoint, headings
):
    read("ingest", ARRIVAL, NAMING, RAIN)
    Path("draft.md").write_text(f"{headings}\n\n{WRONG_CHEEK}\n")
    [chapter] = novel().lint("draft.md", **endpoint.settings).draft
    assert (chapter.title, chapter.chapter, chapter.text) == ("Chapter 2", 2, WRONG_CHEEK)


def test_a_draft_of_headings_alone_is_refused(read, cli, endpoint):
    read("ingest", ARRIVAL)
    Path("draft.md").write_text("# Chapter 2\n")
    done = cli("lint", "novel.db", "draft.md", *endpoint.flags)
    assert (done.status, "holds no story, only headings" in done.err) == (2, True)


def test_a_finding_is_shown_to_a_person_with_both_quotes(read, cli, endpoint):
    read("ingest", ARRIVAL)
    Path("draft.txt").write_text(WRONG_CHEEK)
    out = cli("lint", "novel.db", "draft.txt", *endpoint.flags).out
    assert f"here    ch. 2, line 1: {WRONG_CHEEK}" in out
    assert "before  ch. 1, line 3: The captain came in June, with a cut on his left cheek." in out


def test_what_no_detail_holds_is_found_in_the_text_far_back(read, endpoint):
    filler = [f"The captain sang song {n}. " * 30 for n in range(40)]
    noted = {
        f"song {n}.": [detail(BONES, f"The captain sang song {n}, " + "loudly " * 60)]
        for n in range(40)
    }
    script = SCRIPT | noted | {"brass lantern": [conflict("tin lantern")]}
    endpoint.script(reading(script))
    read("ingest", f"{ARRIVAL} A tin lantern hung there.", *filler, flags=["--no-check"])
    done = read("lint", "The captain lit the brass lantern.", file="draft.md")
    assert done.json["diagnostics"][0]["against"]["quote"] == "A tin lantern hung there."


def test_a_draft_is_checked_against_itself_near_and_far(read):
    read("ingest", RAIN)
    cut = "He had a cut on his left cheek."
    assert findings(read("lint", f"{WRONG_CHEEK}\n{cut}")) == [("contradiction", 1, 4)]
    assert findings(read("lint", cut, RAIN, WRONG_CHEEK)) == [("contradiction", 3, 11)]


@pytest.mark.parametrize("verdict", ["unreal", "explained", "compatible"])
def test_the_second_look_drops_what_is_no_error(read, endpoint, verdict):
    read("ingest", ARRIVAL)
    endpoint.script(reading({"his right cheek": [conflict("left cheek", verdict=verdict)]}))
    assert findings(read("lint", f"He lied. {WRONG_CHEEK}", first=2)) == []
    assert f"He lied. «{WRONG_CHEEK}»" in endpoint.said()


def test_a_second_look_that_fails_leaves_a_warning(read, endpoint):
    read("ingest", ARRIVAL)
    endpoint.script(reading(SCRIPT), {"verdicts": []})
    done = read("lint", WRONG_CHEEK, first=2)
    assert (done.status, findings(done)) == (0, [("unsure", 2, 3)])


@pytest.mark.parametrize(
    "fault", [{"against": 99}, {"against": "no such words"}, {"quote": "absent"}]
)
def test_a_conflict_without_two_true_quotes_is_no_finding(read, endpoint, fault):
    read("ingest", ARRIVAL)
    endpoint.script({"conflicts": [{"quote": "right cheek", "against": 1, "why": "No."} | fault]})
    assert (findings(read("lint", WRONG_CHEEK)), len(endpoint.requests)) == ([], 1)


def test_at_a_chapter_the_later_ones_are_unknown(read):
    read("ingest", ARRIVAL, DEATH)
    assert findings(read("lint", RISEN, first=2)) == [("constraint", 2, 3)]
    assert findings(read("lint", RISEN, first=2, flags=["--at", "ch:1"])) == []
    done = read("lint", RISEN, flags=["--at", "ch:7"])
    assert (done.status, "its chapters run from 1 to 2" in done.err) == (2, True)


def test_a_dismissed_finding_stays_so_through_edits_and_can_be_restored(read, cli):
    [found] = read("ingest", ARRIVAL, WRONG_CHEEK).json["diagnostics"]
    assert cli("dismiss", "novel.db", found["id"]).status == 0
    edited = read("ingest", ARRIVAL, RAIN, f"It snowed. {WRONG_CHEEK}")
    assert (edited.status, findings(edited), edited.json["dismissed"]) == (0, [], 1)
    assert read("lint", WRONG_CHEEK, file="draft.md").json["dismissed"] == 1
    cli("dismiss", "novel.db", found["id"], "--undo")
    assert read("lint", WRONG_CHEEK, file="draft.md").status == 1
    assert cli("dismiss", "novel.db", "3").status == 2


def test_a_refused_excerpt_is_reported_and_the_rest_is_checked(read, endpoint):
    read("ingest", ARRIVAL)
    answer, refusal = reading(SCRIPT), completion(None, refusal="No.")
    endpoint.script(lambda request: refusal if RAIN in passage_of(request) else answer(request))
    assert findings(read("lint", RAIN, WRONG_CHEEK)) == [
        ("contradiction", 2, 7),
        ("not-read", 1, 3),
    ]


def test_a_model_that_talks_rubbish_is_a_failure_and_no_clean_bill(lint_tale, endpoint):
    endpoint.script("I like trains.")
    assert lint_tale(RAIN).status == 3


def test_a_finding_says_what_the_text_takes_away(read, endpoint):
    read("ingest", ARRIVAL, NAMING)
    forgotten = moves("char:jim", "knows", "fact:the-chart-is-forged", "remove", shown=False)
    endpoint.script(reading({"never learned": [forgotten]}))
    [found] = read("lint", "Jim never learned that the chart is forged.").json["diagnostics"]
    assert found["message"].endswith(
        "Until here Jim knows that the chart is forged, but the text has it otherwise."
    )


def test_a_second_look_at_a_date_is_told_when_the_earlier_sentence_is_set(read, endpoint):
    read("ingest", ARRIVAL, NAMING)
    endpoint.script(reading({"that winter": [conflict("A stranger", kind="time")]}))
    read("lint", "A stranger called him Billy Bones that winter.")
    assert "By then: It is June.\nEarlier (ch. 2" in endpoint.said()


def test_the_wrong_holder_is_caught_and_its_clean_twin_passes(lint_tale, world):
    world.apply(tx(change(KEY, "holder", MEI, quote="to Mei"), text="It went to Mei."))
    [found] = lint_tale("It rained.\nShen Yan twirled the key.").json["diagnostics"]
    assert (found["code"], found["line"], found["actual"]) == ("contradiction", 4, MEI)
    assert found["set_by"] == {"seq": 2, "by": "user", "quote": "to Mei"}
    assert (
        found["message"]
        == "Until here Mei has the black key, but the text has it that Shen Yan has the black key."
    )
    world.apply(tx(change(KEY, "holder", SHEN)))
    assert lint_tale("Shen Yan twirled the key.").json["ok"] is True


def test_each_excerpt_meets_the_state_that_those_before_it_leave(lint_tale):
    done = lint_tale("Lin pressed the key on Mei.", "Shen Yan twirled the key.")
    assert [(c["to"], c["line"]) for c in done.json["changes"]] == [(MEI, 3), (SHEN, 7)]
    [found] = done.json["diagnostics"]
    assert (found["against"]["line"], "set_by" in found) == (3, False)


def test_a_secret_that_is_known_too_early_is_caught(lint_tale):
    [found] = lint_tale("Shen Yan found the vault empty.").json["diagnostics"]
    assert found["constraint"] == "shen-yan-in-the-dark"


def test_a_term_that_is_used_against_its_definition_is_caught(lint_tale, world):
    world.apply(tx(change(KEY, "definition", "Iron.")))
    [found] = lint_tale("The key was of glass.").json["diagnostics"]
    assert (found["object"], found["field"]) == (KEY, "definition")


@pytest.mark.parametrize(
    ("draft", "message"),
    [
        ("Then Billy Bonez sang.", '"Bonez" is new, and is nearly "Bones".'),
        ("It was Tuesday, the 2nd of March, 1891.", "2 March 1891 was a Monday, not a Tuesday."),
        ("It was Tuesday, March 3, 1891.", None),
        ("In 1880 Jim was forty years old.", "Jim was born in 1850, and so is not 40 in 1880."),
        ("In 1880 Jim was twenty-nine years old.", None),
        ("The Billys and the Boneses met.", None),
    ],
)
def test_code_finds_near_spellings_weekdays_and_sums_of_years(read, draft, message):
    read("ingest", f"{ARRIVAL} Jim was born in 1850.", NAMING)
    found = [each["message"] for each in read("lint", draft, file="d.md").json["diagnostics"]]
    assert found == ([message] if message else [])


def test_a_small_model_only_warns_and_says_what_it_did_not_check(lint_tale, world, endpoint):
    world.apply(tx(change(ZHAO, "alive", False)))
    endpoint.script(answering({"Does Zhao Qi speak or act?": "laughed"}))
    done = lint_tale("Zhao Qi laughed.", flags=["--model", SMALL])
    assert [(f["constraint"], f["severity"]) for f in done.json["diagnostics"]] == [
        ("death-is-final", "warning")
    ]
    assert (done.status, "were not checked" in done.json["unchecked"]) == (0, True)
    assert not any(map(parts_of, endpoint.requests))


def test_what_shares_no_word_with_the_draft_is_found_by_the_model_s_own_search(read, endpoint):
    filler = [f"A deep voice came from wave {n}." for n in range(400)]
    read("ingest", "He was a tenor.", " ".join(filler), flags=["--no-check"])
    bass = [conflict("a tenor")]
    endpoint.script(reading({"deep bass": bass}))
    assert findings(read("lint", "It was his deep bass voice.", first=3)) == []
    endpoint.script(reading({"deep bass": [*bass, looks_up("tenor baritone")]}))
    [found] = read("lint", "It was his deep bass voice.", first=3).json["diagnostics"]
    assert (found["against"]["quote"], len(endpoint.requests)) == ("He was a tenor.", 3)
