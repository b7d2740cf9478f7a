"""`ingest`, `lint`, `correct` and the scenes of `do`, against scripted answers."""

from pathlib import Path

import pytest

from canonlog.engine.store import open_world
from tests.support.endpoint import error
from tests.support.reader import answering
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO, change, codes, handover, tx

GIFT = "Lin pressed the key\ninto Mei's hand."
WALK = "Long after the lamps were out, Mei crossed the sleeping town and came down to the ferry."
ANSWERS = {
    "Does Mei take or receive the key?": "pressed",
    "Has Mei gone to the ferry?": "came down",
    "Does Shen Yan have the key?": "twirled",
    "Does Zhao Qi die?": "drowned",
    "Does Zhao Qi speak or act?": "laughed",
    "Does Shen Yan learn that the vault is empty?": "found",
    "Is this a memory, a dream or a flashback to an earlier time?": "Years before",
}


@pytest.fixture
def read(cli, world, endpoint):
    endpoint.script(answering(ANSWERS))

    def read(command, *chapters, flags=()):
        text = "".join(f"# Chapter {n}\n\n{c}\n\n" for n, c in enumerate(chapters, start=1))
        Path("book.md").write_text(text)
        return cli(command, "tale.db", "book.md", "--json", *endpoint.flags, *flags)

    return read


def findings(done):
    return [(found["code"], found["line"]) for found in done.json["diagnostics"]]


def test_each_value_that_is_ingested_has_its_quote_and_chapters_are_counted(read, world):
    done = read("ingest", f"It rained. {GIFT}", WALK)
    assert (done.status, done.json["changes"], world.seq) == (0, 2, 3)
    assert world.why(KEY, "holder")[-1].quote == GIFT
    assert world.why(MEI, "location")[-1].quote == WALK
    assert world.state()["clock:story"]["chapter"] == 2


def test_ingest_reports_a_note_and_neither_command_reads_it(read, world):
    assert read("lint", f"It rained. %% {GIFT} %%").json["changes"] == []
    done = read("ingest", f"It rained. %% {GIFT} %%")
    assert (done.json["changes"], "left out: a comment" in done.err) == (0, True)


def test_a_dry_run_shows_the_split_with_no_model(cli, world):
    Path("book.txt").write_text("Chapter 1\n\nOne two.\n\nChapter 2\n\nThree.\n")
    chapters = cli("ingest", "tale.db", "book.txt", "--dry-run", "--json").json["chapters"]
    assert [(c["title"], c["words"]) for c in chapters] == [("Chapter 1", 2), ("Chapter 2", 1)]
    assert world.seq == 1


def test_ingest_resumes_where_it_was_stopped_and_pays_for_nothing_twice(read, world, endpoint):
    def until_the_walk(request):
        return error(401, "no") if "town" in str(request) else answering(ANSWERS)(request)

    endpoint.script(until_the_walk)
    assert (read("ingest", GIFT, WALK).status, world.seq) == (3, 2)
    endpoint.script(answering(ANSWERS))
    endpoint.requests.clear()
    assert (read("ingest", GIFT, WALK).json["resumed_after"], world.seq) == (1, 3)
    assert "pressed" not in str(endpoint.requests)
    assert (read("ingest", GIFT, WALK).json["sections"], world.seq) == (0, 3)


def test_a_manuscript_may_grow_or_come_in_parts_but_an_edit_needs_a_branch(read, world):
    read("ingest", GIFT, WALK)
    assert read("ingest", GIFT, WALK, "Dawn.").json["sections"] == 1
    assert read("ingest", "Noon.").json["sections"] == 1
    assert read("ingest", GIFT, WALK, "Dawn.", "Noon.", "Dusk.").json["sections"] == 1
    edited = read("ingest", GIFT, "A new chapter.", WALK)
    assert (edited.status, world.seq) == (2, 6)
    assert "book.md:8" in edited.err
    assert "--at 2" in edited.err


def test_a_manuscript_that_breaks_a_rule_is_committed_and_reported_with_both_quotes(read, world):
    done = read("ingest", "Zhao Qi drowned.", "Zhao Qi laughed.", GIFT)
    [found] = done.json["diagnostics"]
    assert (done.status, found["constraint"], found["line"]) == (1, "death-is-final", 7)
    assert (found["quote"], found["set_by"]["quote"]) == ("Zhao Qi laughed.", "Zhao Qi drowned.")
    assert (world.state()[ZHAO]["alive"], world.state()[KEY]["holder"]) == (True, MEI)


def test_a_flashback_is_no_contradiction(read, world):
    done = read("ingest", "Zhao Qi drowned.", "Years before, it was summer. Zhao Qi laughed.")
    assert (done.status, findings(done), world.state()[ZHAO]["alive"]) == (0, [], False)


def test_discovery_creates_only_what_the_text_names(read, world, endpoint):
    names = {
        "char": ["Old Bao", "Nobody Here", "he", "he was slow", "Mei", "Bao"],
        "obj": ["the lantern"],
    }
    endpoint.script(answering({"Does Old Bao take or receive the lantern?": "lit"}, names))
    done = read("ingest", "Old Bao lit the lantern. Mei thought he was slow.", flags=["--discover"])
    assert done.json["created"] == ["char:old-bao", "obj:the-lantern"]
    assert world.why("char:old-bao", "name")[-1].quote == "Old Bao lit the lantern."
    assert world.state()["char:old-bao"]["aliases"] == ["Bao"]
    assert world.state()["obj:the-lantern"]["holder"] == "char:old-bao"


def test_a_small_model_is_asked_about_each_name_that_it_offers(read, endpoint):
    confirmed = {"Is Old Bao a person?": "Bao"}
    endpoint.script(answering(confirmed, {"char": ["Old Bao", "sea-songs"]}))
    done = read("ingest", "Old Bao sang sea-songs.", flags=["--discover", "--model", "scripted-1b"])
    assert done.json["created"] == ["char:old-bao"]


def test_a_model_that_talks_rubbish_ends_the_run_with_nothing_committed(read, world, endpoint):
    endpoint.script("I like trains.")
    done = read("ingest", GIFT)
    assert (done.status, world.seq, len(endpoint.requests)) == (3, 1, 3)
    assert "book.md:3" in done.err


def test_lint_catches_the_wrong_holder_and_passes_its_clean_twin(read, world):
    world.apply(tx(change(KEY, "holder", MEI, quote="to Mei"), text="It went to Mei."))
    planted = read("lint", "It rained.\nShen Yan twirled the key.")
    [found] = planted.json["diagnostics"]
    assert (planted.status, found["code"], found["line"]) == (1, "contradiction", 4)
    assert (found["quote"], found["actual"]) == ("Shen Yan twirled the key.", MEI)
    assert found["set_by"] == {"seq": 2, "by": "user", "quote": "to Mei"}
    assert read("lint", "It rained.\nMei twirled the key.").json["ok"] is True


def test_lint_follows_the_draft_and_writes_nothing(read, world):
    done = read("lint", GIFT, "Shen Yan twirled the key.")
    assert [(c["to"], c["line"]) for c in done.json["changes"]] == [(MEI, 3), (SHEN, 8)]
    assert "line 3 made it so" in done.json["diagnostics"][0]["help"]
    assert (world.seq, world.rejections()) == (1, [])


def test_lint_reads_against_a_past_event(read, world):
    world.apply(tx(change(ZHAO, "alive", False)))
    assert findings(read("lint", "Zhao Qi laughed.")) == [("constraint", 3)]
    assert findings(read("lint", "Zhao Qi laughed.", flags=["--at", 1])) == []


def test_lint_catches_a_secret_known_too_early(read):
    [found] = read("lint", "Shen Yan found the vault empty.").json["diagnostics"]
    assert (found["constraint"], found["line"]) == ("shen-yan-in-the-dark", 3)


def test_lint_catches_a_term_redefined(read, world, endpoint):
    world.apply(tx(change(KEY, "definition", "Iron.")))
    question = 'We know this of the key: "Iron.". Does the passage say otherwise?'
    endpoint.script(answering({question: "glass"}))
    [found] = read("lint", "The key was of glass.").json["diagnostics"]
    assert (found["field"], found["set_by"]["seq"]) == ("definition", 2)


@pytest.mark.parametrize(
    ("target", "typed", "value"),
    [
        ("black-key.holder", "Mei", MEI),
        ("black-key.holder", "null", None),
        ("mei.alive", "false", False),
        ("mei.name", "7", "7"),
        ("story.day", "7", 7),
        ("mei.injuries", "a cut", ["a cut"]),
    ],
)
def test_a_value_is_corrected_as_it_is_typed_and_why_shows_it(cli, world, target, typed, value):
    assert cli("correct", "tale.db", target, typed, "--by", "author").status == 0
    last = world.why(*target.split("."))[-1]
    assert (last.seq, last.new, last.by) == (2, value, "author")


def test_a_correction_meets_the_rules_unless_it_is_told_to_overrule_them(cli, world):
    world.apply(tx(change(MEI, "alive", False)))
    refused = cli("correct", "tale.db", "mei.alive", "true")
    assert (refused.status, "--allow-violations" in refused.err) == (1, True)
    assert cli("correct", "tale.db", "mei.alive", "true", "--allow-violations").status == 0


def do(world, endpoint, *scenes, **options):
    replies = iter(handover(LIN, MEI, text=scene) for scene in scenes)
    endpoint.script(answering(ANSWERS, lambda request: next(replies)))
    return world.do("Mei gets the key.", **endpoint.settings, **options)


def test_a_scene_gives_its_changes_their_quotes(world, endpoint):
    assert codes(do(world, endpoint, f"It rained. {GIFT}")) == []
    assert world.why(KEY, "holder")[-1].quote == GIFT


def test_a_scene_at_odds_with_its_changes_is_never_committed_unasked(world, endpoint):
    outcome = do(world, endpoint, *["Zhao Qi drowned."] * 3)
    assert (outcome.ok, outcome.attempts, world.seq) == (False, 3, 1)


@pytest.mark.parametrize(
    ("scene", "check", "is_kept"),
    [("It rained.", None, True), ("It rained.", "block", False), ("Zhao Qi drowned.", None, False)],
)
def test_a_small_readers_silence_only_warns(world, endpoint, scene, check, is_kept):
    Path("canonlog.toml").write_text("[models.scripted]\nsmall = true")
    endpoint.script(handover(LIN, MEI, text=scene), answering(ANSWERS))
    outcome = world.do("Mei gets the key.", attempts=1, prose_check=check, **endpoint.settings)
    assert (outcome.ok, "change-not-shown" in codes(outcome)) == (is_kept, True)


def test_a_scene_that_omits_or_exceeds_its_changes_is_flagged(world, endpoint):
    outcome = do(world, endpoint, "Zhao Qi drowned.", prose_check="flag")
    assert (outcome.ok, codes(outcome)) == (True, ["change-not-shown", "undeclared-change"])


def test_a_scene_need_not_show_a_field_that_is_never_read(world, endpoint):
    endpoint.script(tx(change("clock:story", "day", 2), text="Dawn came."))
    assert world.do("A day passes.", prose_check="block", **endpoint.settings).ok
    assert len(endpoint.requests) == 1


def test_or_is_bounced_with_the_fault(world, endpoint):
    outcome = do(world, endpoint, "It rained.", GIFT)
    assert (outcome.attempts, codes(outcome), outcome.text) == (2, [], GIFT)
    assert "does not show that obj:black-key.holder becomes char:mei" in str(endpoint.requests)


@pytest.mark.parametrize("check", [None, "flag"])
def test_a_scene_that_cannot_be_read_is_kept_only_when_asked_for(world, endpoint, check):
    endpoint.script(handover(LIN, MEI, text=GIFT), "What?")
    outcome = world.do("Mei gets the key.", prose_check=check, **endpoint.settings)
    assert (outcome.ok, outcome.attempts, codes(outcome)) == (bool(check), 1, ["not-read"])


def test_a_reading_that_fails_once_is_made_again(world, endpoint):
    endpoint.script(handover(LIN, MEI, text=GIFT), "What?", answering(ANSWERS))
    assert codes(world.do("Mei gets the key.", **endpoint.settings)) == []


def test_a_scene_may_use_a_name_that_it_gives(world, endpoint):
    changes = change(MEI, "name", "Yun"), change("Yun", "location", "loc:ferry")
    endpoint.script(answering(ANSWERS, tx(*changes, text=WALK)))
    assert world.do("Mei leaves as Yun.", **endpoint.settings).ok
    assert world.state()[MEI]["location"] == "loc:ferry"


def test_a_scene_may_bring_in_a_namesake_of_its_viewpoint(world, endpoint):
    twin = {"id": "char:twin", "name": "Shen Yan"}
    endpoint.script(answering(ANSWERS, tx(creates=[twin], text="A stranger came.")))
    assert world.do("A namesake comes.", viewpoint="Shen Yan", **endpoint.settings).ok


def test_lint_names_the_other_file_of_a_contradiction(cli, world, endpoint):
    endpoint.script(answering(ANSWERS))
    Path("draft").mkdir()
    Path("draft/1.txt").write_text(GIFT)
    Path("draft/2.txt").write_text("Shen Yan twirled the key.")
    [found] = cli("lint", "tale.db", "draft", "--json", *endpoint.flags).json["diagnostics"]
    assert found["file"].endswith("2.txt") and "1.txt:1 made it so" in found["help"]


def test_the_calls_of_a_reading_that_fails_are_recorded(read, endpoint):
    endpoint.script("What?")
    assert read("ingest", GIFT).status == 3
    with open_world("tale.db") as ledger:
        assert [note["calls"] for note in ledger.notes("model_calls")] == [len(endpoint.requests)]


def test_a_draft_that_raises_no_question_is_not_called_free_of_contradictions(cli, world, endpoint):
    Path("draft.txt").write_text("Rain fell on Lisbon.")
    done = cli("lint", "tale.db", "draft.txt", *endpoint.flags)
    assert (done.status, done.out.split(":")[0]) == (0, "nothing was checked")
