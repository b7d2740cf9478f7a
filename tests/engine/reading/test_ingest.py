"""`ingest`, against a scripted reader."""

import json
from pathlib import Path

import pytest

from canonlog import World
from canonlog.engine.llm import size_of
from tests.support.endpoint import completion, error
from tests.support.novel import (
    ARRIVAL,
    BONES,
    CHART,
    DEATH,
    JIM,
    NAMING,
    RAIN,
    RISEN,
    SCRIPT,
    WRONG_CHEEK,
    findings,
)
from tests.support.reader import conflict, detail, member, moves, parts_of, passage_of, reading
from tests.support.transactions import KEY, LIN, MEI


def test_a_manuscript_needs_no_world_domain_or_flag(read, novel):
    done = read("ingest", ARRIVAL, NAMING, DEATH)
    assert (done.status, done.json["sections"], done.json["details"]) == (0, 3, 4)
    assert (done.json["calls"], done.json["tokens"]) == (6, 720)
    state = novel().state()
    assert (state[BONES]["name"], state[BONES]["alive"]) == ("Billy Bones", False)
    assert (state[CHART]["holder"], state["clock:story"]["chapter"]) == (JIM, 3)
    assert state[JIM]["knows"] == ["fact:the-chart-is-forged"]
    assert novel().verify().ok


def test_a_fuller_name_takes_over_and_only_names_that_the_text_has_are_kept(read, novel):
    read("ingest", ARRIVAL, NAMING)
    assert novel().state()[BONES]["aliases"] == ["the captain", "The sailor"]
    assert novel().resolve("the narrator") == JIM


def test_someone_who_is_dead_when_first_named_contradicts_nothing(read, novel, endpoint):
    brother = [member("char:b", "Ned"), moves("char:b", "alive", False, shown=False)]
    endpoint.script(reading({"Ned had died": brother}))
    done = read("ingest", "Ned had died years before.")
    assert (done.json["diagnostics"], done.json["calls"]) == ([], 2)
    assert novel().state()["char:ned"]["alive"] is False


def test_the_model_is_shown_the_cast_so_far_and_who_narrates(read, endpoint):
    read("ingest", ARRIVAL, RAIN, flags=["--no-check"])
    assert f"{JIM} | Jim / the narrator | narrates | The boy at the inn" in endpoint.said()
    assert f"{CHART} | the chart | holder={BONES}" in endpoint.said()


def test_in_a_crowd_everyone_who_is_named_is_shown_as_known(read, endpoint):
    names = [f"{a}{b}ton" for a in ("Al", "Bex", "Cor", "Dun", "Ef", "Gil") for b in "aeiouylmn"]
    who = "A cousin on the mother's side, who farms the long field beyond the mill"
    crowd = [member(f"char:{name.lower()}", name, who=who) for name in names]
    endpoint.script(reading({"came": crowd}))
    everyone = ", ".join(names)
    read("ingest", f"They came: {everyone}.", f"They left: {everyone}.", flags=["--no-check"])
    assert [name for name in names if f"char:{name.lower()} | {name}" not in endpoint.said()] == []


def test_namesakes_stay_apart_unless_the_model_says_that_they_are_one(read, novel, endpoint):
    son, father = member("char:a", "Tom Harrow Jr."), member("char:b", "Tom Harrow")
    endpoint.script(reading({"Jr. walked": [son], "father": [father], "other": [father]}))
    read("ingest", "Tom Harrow Jr. walked.", "His father, Tom Harrow, sat.", "An other Tom Harrow.")
    assert list(novel().state("char:*")) == [
        "char:tom-harrow",
        "char:tom-harrow-2",
        "char:tom-harrow-jr",
    ]


def test_a_name_with_a_case_ending_finds_its_bearer_in_a_large_cast(cli, endpoint):
    crowd = {f"char:a{n}": {"name": f"Имя{n} Длинная Фамилия"} for n in range(300)}
    cast = {"char:z": {"name": "Борис"}, "obj:key": {"name": "ключ"}}
    Path("d.json").write_text(json.dumps({"extends": "narrative", "entities": crowd | cast}))
    Path("n.txt").write_text("Вера отдала ключ Борису.", "utf-8")
    cli("init", "w.db", "--domain", "d.json")
    endpoint.script(reading({"отдала ключ": [moves("obj:key", "holder", "char:z")]}))
    assert cli("ingest", "w.db", "n.txt", "--no-check", *endpoint.flags).status == 0
    assert "char:z | Борис" in endpoint.said()
    assert cli("state", "w.db", "ключ", "--json").json["entities"]["obj:key"]["holder"] == "char:z"


def test_a_world_with_its_own_cast_grows_only_with_discover(read, world, endpoint):
    script = {"Bao lit": [member("char:bao", "Bao")], "to Mei": [moves(KEY, "holder", MEI)]}
    endpoint.script(reading(script))
    done = read("ingest", "Bao lit a lamp. The key went to Mei.", world="tale.db")
    assert (done.json["created"], world.state()[KEY]["holder"]) == ([], MEI)
    done = read(
        "ingest", "Bao lit another.", world="tale.db", file="more.md", first=2, flags=["--discover"]
    )
    assert done.json["created"] == ["char:bao"]


def test_adding_someone_by_hand_does_not_end_discovery(read, novel):
    read("ingest", RAIN)
    novel().apply({"creates": [{"id": "char:ann", "name": "Ann"}]})
    assert JIM in read("ingest", RAIN, ARRIVAL).json["created"]


def test_what_has_no_true_quote_or_no_place_in_the_domain_is_dropped(read, novel, endpoint):
    good = {"quote": "THE KEY, went", "object": KEY, "field": "holder", "op": "set", "to": MEI}
    notes = [
        {"note": "Mei is tall.", "quote": "tall Mei"},
        {"note": "Mei waits.", "quote": "waited"},
    ]
    bad = [
        {"object": "obj:none"},
        {"field": "colour"},
        {"to": "loc:inn"},
        {"op": "append"},
        {"to": 3},
    ]
    changes = [good, *(good | each for each in bad)]
    endpoint.script({"cast": [{"id": MEI, "details": notes}, {"id": 7}], "changes": changes})
    World.create("novel.db", "narrative-example").close()
    done = read("ingest", "Mei waited. The key went to her.", flags=["--no-check"])
    assert (done.status, done.json["changes"]) == (0, 1)
    assert [each.statement for each in novel().details("Mei")] == ["Mei waits."]
    assert novel().why(KEY, "holder")[-1].quote == "The key went to her."


def test_a_reply_whose_quotes_are_made_up_is_asked_for_again(read, endpoint):
    made_up = {"details": [{"note": "So.", "quote": f"no such {n}"} for n in range(3)]}
    endpoint.script(made_up, reading(SCRIPT))
    assert read("ingest", ARRIVAL, flags=["--no-check"]).json["details"] == 2
    assert "most quotes are not in the passage" in endpoint.said()


def test_a_contradiction_has_both_quotes_with_their_chapters_and_lines(read):
    done = read("ingest", ARRIVAL, RAIN, f"{RAIN}\n\n{WRONG_CHEEK}")
    [found] = done.json["diagnostics"]
    assert (done.status, found["message"]) == (1, "The cut was on the left cheek.")
    assert (found["quote"], found["chapter"], found["line"]) == (WRONG_CHEEK, 3, 14)
    against = found["against"]
    assert against["quote"] == "The captain came in June, with a cut on his left cheek."
    assert (against["chapter"], against["line"], found["words"]) == (1, 3, "his right cheek")


def test_a_broken_rule_is_committed_and_reported_against_the_words_that_set_the_value(read, novel):
    [found] = read("ingest", ARRIVAL, DEATH, RISEN).json["diagnostics"]
    assert (found["constraint"], found["against"]["quote"]) == (
        "death-is-final",
        "The captain died at noon.",
    )
    assert found["message"].startswith("The dead stay dead. ")
    assert novel().state()[BONES]["alive"] is True


def test_a_flashback_is_no_finding_and_changes_nothing(read, novel):
    done = read("ingest", ARRIVAL, DEATH, f"Years before, it was summer. {RISEN}")
    assert (done.status, findings(done), novel().state()[BONES]["alive"]) == (0, [], False)


def test_a_detail_that_the_story_changes_is_replaced(read, novel, endpoint):
    healed = [detail(BONES, "The cut has healed."), conflict("left cheek", kind="change")]
    endpoint.script(reading(SCRIPT | {"cut had healed": healed}))
    assert read("ingest", ARRIVAL, "The captain's cut had healed.").status == 0
    cut, later = novel().details(BONES)
    assert (cut.replaced_by, later.replaced_by) == (later.id, None)


def test_a_resumed_run_pays_for_nothing_twice_and_still_reports_what_was_found(read, endpoint):
    answer = reading(SCRIPT)
    endpoint.script(lambda r: error(401, "no") if "all day" in passage_of(r) else answer(r))
    assert read("ingest", ARRIVAL, WRONG_CHEEK, RAIN).status == 3
    endpoint.script(answer)
    done = read("ingest", ARRIVAL, WRONG_CHEEK, RAIN)
    assert {passage_of(request) for request in endpoint.requests} == {RAIN}
    assert (done.status, done.json["resumed_after"], findings(done)) == (
        1,
        2,
        [("contradiction", 2, 8)],
    )
    assert (
        read("ingest", ARRIVAL, WRONG_CHEEK, RAIN).json["diagnostics"] == done.json["diagnostics"]
    )
    assert endpoint.requests == []


@pytest.mark.parametrize(
    "refusal",
    [
        completion(None, refusal="I will not."),
        completion(None, "content_filter"),
        error(400, "Filtered by policy.", code="content_filter"),
    ],
)
def test_a_refused_section_stops_nothing_and_is_tried_again(read, novel, endpoint, refusal):
    answer = reading(SCRIPT)
    endpoint.script(
        lambda request: refusal if "stranger" in passage_of(request) else answer(request)
    )
    done = read("ingest", ARRIVAL, NAMING, DEATH)
    assert (done.status, done.json["sections"], findings(done)) == (1, 2, [("not-read", 2, 8)])
    assert "refused" in done.json["diagnostics"][0]["message"]
    assert [hit.chapter for hit in novel().search("stranger")] == [2]
    endpoint.script(answer)
    done = read("ingest", ARRIVAL, NAMING, DEATH)
    assert (done.status, done.json["sections"], novel().state()[BONES]["name"]) == (
        0,
        1,
        "Billy Bones",
    )


@pytest.mark.parametrize(("chapters", "calls"), [(1, 3), (9, 9)])
def test_a_model_that_talks_rubbish_ends_the_run(read, endpoint, chapters, calls):
    endpoint.script("I like trains.")
    done = read("ingest", *(f"Day {n}." for n in range(chapters)), flags=["--no-check"])
    assert (done.status, len(endpoint.requests)) == (3, calls)
    assert "book.md:3" in done.err


def test_a_limit_on_cost_is_never_passed_and_the_next_run_goes_on(read):
    Path("canonlog.toml").write_text("[prices.scripted]\ninput = 100\noutput = 100")
    chapters = [f"It was day {n}." for n in range(30)]
    done = read("ingest", *chapters, flags=["--max-cost", "0.6", "--no-check"])
    assert (done.status, 0 < done.json["sections"] < 30, done.json["cost"] <= 0.6) == (
        1,
        True,
        True,
    )
    assert "0.6" in done.json["stopped"] and "at a cost of" in done.err
    assert (
        read("ingest", *chapters, flags=["--no-check"]).json["sections"]
        == 30 - done.json["sections"]
    )


def test_a_dry_run_gives_the_chapters_and_an_estimate_and_makes_no_world(read, endpoint):
    done = read("ingest", "One two.", "Three.", flags=["--dry-run"])
    assert [(c["title"], c["words"]) for c in done.json["chapters"]] == [
        ("Chapter 1", 2),
        ("Chapter 2", 1),
    ]
    assert (done.json["estimate"]["calls"], endpoint.requests, Path("novel.db").exists()) == (
        4,
        [],
        False,
    )


def test_a_note_to_self_is_reported_and_never_read(read, endpoint):
    done = read("ingest", f"{RAIN} %% {DEATH} %%")
    assert ("left out: a comment" in done.err, "noon" in str(endpoint.requests)) == (True, False)


@pytest.mark.parametrize(
    "paragraph",
    ["Lin walked far, and thought of the key. " * 400, "word " * 4000, "林走了很远想起钥匙" * 500],
    ids=["sentences", "one sentence", "no spaces"],
)
def test_no_call_passes_8000_tokens_with_its_reply(read, world, endpoint, paragraph):
    crowd = [
        {"id": f"char:n{n}", "name": f"Lin {n}", "definition": "Tall. " * 99} for n in range(200)
    ]
    world.apply({"creates": crowd})
    facts = [detail(LIN, f"Lin walked {n} miles and thought of the key. " * 3) for n in range(40)]
    endpoint.script(reading({"walked far": facts}))
    Path("canonlog.toml").write_text('[models.scripted]\nstructured = "schema"')
    assert read("ingest", paragraph, paragraph + "End.", world="tale.db").status == 0
    for request in endpoint.requests:
        # Three bytes to a token is fewer than any tokenizer gives JSON.
        schema = len(json.dumps(request["response_format"]["json_schema"]["schema"])) // 3
        assert size_of(request["messages"]) + schema + request["max_tokens"] <= 8000
    passages = (passage_of(r) for r in endpoint.requests if "cast" in parts_of(r))
    assert "".join("".join(passages).split()) == "".join(f"{paragraph * 2}End.".split())


def test_chapters_keep_the_numbers_of_their_headings(cli, novel, endpoint):
    headings = ["Prologue", "Chapter 1", "Interlude", "Chapter 2", "Chapter 1", "Epilogue"]
    Path("b.md").write_text("".join(f"# {h}\n\nRain fell {n}.\n\n" for n, h in enumerate(headings)))
    endpoint.script(reading({}))
    cli("ingest", "novel.db", "b.md", *endpoint.flags)
    assert [hit.chapter for hit in novel().search("rain fell")] == [0, 1, 1, 2, 3, 4]


def test_the_model_is_told_what_the_domain_says_of_a_field(read, endpoint):
    stage = {
        "type": "enum",
        "values": ["open", "won"],
        "default": "open",
        "ask": "How is {subject}?",
    }
    stage["reading"] = {"happens": {"won": "Is {subject} signed?"}}
    World.create("novel.db", {"types": {"deal": {"fields": {"stage": stage}}}}).close()
    read("ingest", RAIN, flags=["--no-check"])
    assert 'deal.stage: "open"|"won" (How is X? won: Is X signed?)' in endpoint.said()
