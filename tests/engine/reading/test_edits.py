"""Ingesting a manuscript that has changed since it was read."""

from pathlib import Path

from canonlog import World
from tests.support.endpoint import error
from tests.support.novel import (
    ARRIVAL,
    BONES,
    CHART,
    DEATH,
    JIM,
    NAMING,
    RAIN,
    SCRIPT,
    WRONG_CHEEK,
    findings,
)
from tests.support.reader import detail, member, moves, parts_of, passage_of, reading

STORY = (ARRIVAL, NAMING, RAIN, DEATH)


def asked(endpoint, part):
    return sorted(passage_of(r) for r in endpoint.requests if part in parts_of(r))


def test_only_the_changed_section_is_read_and_the_state_follows(read, novel, endpoint):
    read("ingest", *STORY)
    done = read("ingest", ARRIVAL, NAMING, RAIN, "The captain slept.")
    assert (done.json["sections"], asked(endpoint, "cast")) == (1, ["The captain slept."])
    state = novel().state()
    assert (state[BONES]["alive"], state[CHART]["holder"]) == (True, BONES)
    assert (novel().search("noon"), novel().verify().ok) == ([], True)


def test_the_old_text_stays_on_its_branch_and_undo_returns_to_it(read, novel):
    read("ingest", *STORY)
    assert read("ingest", ARRIVAL, "It snowed.", RAIN, DEATH).json["branch"] == "ingest-1"
    novel().undo()
    assert (novel().search("snowed"), novel().state()[BONES]["name"]) == ([], "Billy Bones")


def test_an_edit_gives_the_world_that_a_first_reading_would(read, novel):
    edited = (ARRIVAL.replace("June", "May"), RAIN, "It snowed.", NAMING, DEATH, WRONG_CHEEK)
    read("ingest", *STORY, WRONG_CHEEK)
    again, fresh = read("ingest", *edited), read("ingest", *edited, world="fresh.db")
    assert again.json["diagnostics"] == fresh.json["diagnostics"] != []
    with World.open("fresh.db") as expected:
        assert dict(novel().state()) == dict(expected.state())
        assert novel().details(BONES) == expected.details(BONES)


def test_in_a_long_chapter_only_the_section_of_the_edit_is_read(read, endpoint):
    paragraphs = [f"Paragraph {n} goes on. " + "And on it goes. " * 40 for n in range(60)]
    assert read("ingest", "\n\n".join(paragraphs), flags=["--no-check"]).json["sections"] > 4
    paragraphs.insert(20, "A new one.")
    assert read("ingest", "\n\n".join(paragraphs), flags=["--no-check"]).json["sections"] == 1


def test_a_later_section_is_checked_against_what_is_new_and_nothing_else(read, endpoint):
    plain = ARRIVAL.replace("a cut on his left cheek", "a hat")
    assert findings(read("ingest", plain, "Snow fell.", WRONG_CHEEK)) == []
    assert findings(read("ingest", ARRIVAL, "Snow fell.", WRONG_CHEEK)) == [
        ("contradiction", 3, 12)
    ]
    [later] = [r for r in endpoint.requests if passage_of(r) == WRONG_CHEEK]
    assert "left cheek" in str(later) and "kept the chart" not in str(later)


def test_mending_either_side_ends_a_finding(read):
    read("ingest", ARRIVAL, RAIN, WRONG_CHEEK)
    assert findings(read("ingest", ARRIVAL.replace("left", "right"), RAIN, WRONG_CHEEK)) == []
    assert len(findings(read("ingest", ARRIVAL, RAIN, WRONG_CHEEK))) == 1
    assert findings(read("ingest", ARRIVAL, RAIN, "I forgot.")) == []


def test_an_edit_that_makes_a_later_change_break_a_rule_is_found(read, endpoint):
    endpoint.script(reading(SCRIPT | {"Jim drowned": [moves(JIM, "alive", False)]}))
    assert findings(read("ingest", ARRIVAL, RAIN, "Jim took the chart.")) == []
    [found] = read("ingest", ARRIVAL, "Jim drowned.", "Jim took the chart.").json["diagnostics"]
    assert (found["constraint"], found["against"]["quote"]) == ("dead-take-nothing", "Jim drowned.")
    assert findings(read("ingest", ARRIVAL, RAIN, "Jim took the chart.")) == []


def test_lines_move_at_no_cost(read, endpoint):
    read("ingest", ARRIVAL, WRONG_CHEEK)
    [found] = read("ingest", f"\n\n{ARRIVAL}", WRONG_CHEEK).json["diagnostics"]
    assert (found["line"], found["against"]["line"], endpoint.requests) == (10, 5, [])


def test_a_cut_chapter_goes_and_those_whom_it_brought_in_stay_where_they_are_needed(read, novel):
    read("ingest", *STORY)
    assert read("ingest", NAMING, RAIN, DEATH).json["sections"] == 0
    assert [each.statement for each in novel().details(BONES)] == ["Billy Bones died."]
    assert novel().state()[CHART]["holder"] == JIM


def test_corrections_and_merges_outlast_an_edit(read, novel, endpoint):
    tar = [member("char:tar", "the tar"), detail("char:tar", "The tar limps.")]
    endpoint.script(reading(SCRIPT | {"tar limped": tar}))
    read("ingest", ARRIVAL, RAIN, "The tar limped.")
    world = novel()
    assert world.merge(BONES, "the tar").ok and world.correct("Jim.pronouns", "he").ok
    assert world.correct(world.details(BONES)[0].id, "The cut is white.").ok
    done = read("ingest", ARRIVAL, "It snowed.", "The tar limped.")
    assert (findings(done), novel().state()[JIM]["pronouns"]) == ([], "he")
    assert [d.statement for d in novel().details("the tar")] == [
        "The cut is white.",
        "The tar limps.",
    ]


def test_an_event_that_no_longer_holds_is_reported(read, novel):
    read("ingest", RAIN, ARRIVAL)
    novel().correct("Jim.pronouns", "he")
    [found] = read("ingest", RAIN, "Nobody came.").json["diagnostics"]
    assert (found["code"], found["severity"]) == ("not-repeated", "warning")


def test_an_edit_that_is_cut_short_leaves_the_old_story_and_loses_no_reading(read, novel, endpoint):
    read("ingest", "One.", "Two.", "Three.")
    answer = reading({})
    endpoint.script(lambda r: error(401, "no") if "Drei" in passage_of(r) else answer(r))
    assert (read("ingest", "One.", "Zwei.", "Drei.").status, novel().branch) == (3, "main")
    endpoint.script(answer)
    read("ingest", "One.", "Zwei.", "Drei.")
    assert (asked(endpoint, "cast"), len(novel().search("zwei drei"))) == (["Drei."], 2)


def test_a_book_saved_under_a_new_name_is_the_same_book(read, novel):
    read("ingest", *STORY)
    assert read("ingest", ARRIVAL, NAMING, "It snowed.", DEATH, file="v2.md").json["sections"] == 1
    assert (novel().chapter(), novel().search("rained")) == (4, [])


def test_one_chapter_can_be_given_alone(read, novel):
    read("ingest", *STORY)
    assert read("ingest", f"{NAMING} He left.", file="two.md", first=2).json["sections"] == 1
    assert [(hit.chapter, hit.file) for hit in novel().search("he left", limit=1)] == [
        (2, "two.md")
    ]
    assert (novel().chapter(), novel().state()[BONES]["alive"]) == (4, False)


def test_a_refrain_does_not_make_a_new_chapter_an_edit(read, novel):
    refrain = "The river takes what the river is owed, and gives back nothing, said the old song."
    read("ingest", f"Lin came in.\n\n{refrain}", file="1.md")
    done = read("ingest", f"Mei went out.\n\n{refrain}\n\nIt rained.", file="2.md", first=2)
    assert (done.json["branch"], [hit.chapter for hit in novel().search("river")]) == (
        "main",
        [1, 2],
    )


def test_a_file_that_is_used_for_each_new_chapter_adds_to_the_story(cli, novel, endpoint):
    endpoint.script(reading({}))
    for text in ("Rain came first.", "Rain came next."):
        Path("draft.txt").write_text(text)
        cli("ingest", "novel.db", "draft.txt", *endpoint.flags)
    assert [hit.chapter for hit in novel().search("rain came")] == [1, 2]


def test_what_was_only_read_is_checked_later_without_being_read_again(read, endpoint):
    assert findings(read("ingest", ARRIVAL, WRONG_CHEEK, flags=["--no-check"])) == []
    assert (len(findings(read("ingest", ARRIVAL, WRONG_CHEEK))), asked(endpoint, "cast")) == (1, [])


def test_a_sequel_with_the_same_file_name_and_headings_is_added(read, novel):
    for folder, text in (("one", ARRIVAL), ("two", RAIN)):
        Path(folder).mkdir()
        assert read("ingest", text, "The end.", file=f"{folder}/book.md").json["branch"] == "main"
    assert novel().chapter() == 4


def test_the_same_file_by_another_path_changes_nothing(read):
    seq = read("ingest", *STORY).json["seq"]
    again = read("ingest", *STORY, file=Path("book.md").resolve()).json
    assert (again["branch"], again["seq"], again["calls"]) == ("main", seq, 0)
