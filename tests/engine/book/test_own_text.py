from pathlib import Path

import pytest

from canonlog.engine.book import plan_document, planned_changes, read_text_file
from canonlog.engine.book.operations import mark_for_redo
from canonlog.engine.book.revising.own_text import OwnText
from canonlog.engine.book.revising.revision import revision_request
from canonlog.engine.book.state import begin_revision
from canonlog.engine.errors import InputError
from tests.support.books import (
    ASIDE,
    FILLER,
    FIRST,
    HANDOVER,
    PASSING_ON,
    SECRET,
    Simulated,
    beat,
    beats_of,
    current,
    head,
    load,
    replanning,
    run,
    texts,
    tree,
)
from tests.support.transactions import KEY, MEI

# The simulated reader sees a change in a sentence of this form.
TO_SHEN, TO_MEI = "So Shen Yan has the black key.", "So Mei has the black key."


def edit(ledger, path, text):
    book = current(ledger)
    OwnText(book, path).store(text, "user")
    OwnText(book, path).check(Simulated(), 1)
    return OwnText(book, path).report()


def codes(ledger, path):
    return [flag.code for flag in tree(ledger).nodes[path].faults]


def test_a_text_that_keeps_to_the_plan_is_in_the_book_and_confirms_it(written):
    edited = edit(written, HANDOVER, text := f"{FILLER} {TO_SHEN}")
    assert (edited.implied, edited.diagnostics, texts(written)[HANDOVER]) == (None, (), text)
    assert [each.quote for each in planned_changes(current(written), HANDOVER)] == [TO_SHEN]
    assert run(written).calls == 0


def test_a_text_that_tells_another_story_offers_its_plan_and_changes_none(written):
    before = plan_document(head(written))
    [step] = edit(written, HANDOVER, f"{FILLER} {TO_MEI}").implied.state_changes
    assert (step.object, step.to, step.quote) == (KEY, MEI, TO_MEI)
    assert codes(written, HANDOVER) == ["change-not-shown", "undeclared-change"]
    assert plan_document(head(written)) == before


def test_the_offer_once_taken_rewrites_what_follows_and_not_the_text(written):
    edit(written, HANDOVER, text := f"{FILLER} {TO_MEI}")
    begin_revision(written, revision_request(tree(written), "1.1", None))
    revision = run(written).revision
    assert (revision.to_write, revision.outdated) == ([PASSING_ON], [])
    assert (texts(written)[HANDOVER], codes(written, HANDOVER)) == (text, [])
    [(change, standing, quote)] = planned_changes(current(written), HANDOVER)
    assert (change.new, standing, quote) == (MEI, "confirmed", TO_MEI)


def test_a_later_revision_flags_the_text_and_leaves_it_until_the_author_has_looked(written):
    edit(written, PASSING_ON, text := f"{FILLER} {TO_MEI}")
    begin_revision(written, revision_request(tree(written), "1.1", "Lin keeps it."))
    revision = run(written, replanning([beat("Lin Zheng keeps it.")])).revision
    assert (revision.to_write, revision.outdated) == ([HANDOVER], [PASSING_ON])
    assert (texts(written)[PASSING_ON], codes(written, PASSING_ON)) == (text, ["outdated-text"])
    edit(written, PASSING_ON, None)
    assert (texts(written)[PASSING_ON], codes(written, PASSING_ON)) == (text, [])


def test_a_loaded_plan_flags_the_text_too(written):
    edit(written, HANDOVER, text := f"{FILLER} {TO_SHEN}")
    plan = plan_document(head(written))
    beats_of(plan, 0)[0]["instruction"] = "Otherwise."
    assert load(written, plan).to_write == []
    assert (texts(written)[HANDOVER], codes(written, HANDOVER)) == (text, ["outdated-text"])


def test_the_text_follows_its_beat_when_others_come_before_it(written):
    edit(written, HANDOVER, text := f"{FILLER} {TO_SHEN}")
    plan = plan_document(head(written))
    beats_of(plan, 0).insert(0, beat("Rain.", closing="It stops."))
    plan["macro_arc"][0]["chapters"].insert(0, {"title": "Prologue", "beats": [beat("Wind.")]})
    load(written, plan)
    assert [p for p, own in texts(written).items() if own == text] == ["arc-1/chapter-2/beat-2"]


def test_a_plan_with_no_place_for_the_text_needs_the_authors_word(written):
    edit(written, ASIDE, FILLER)
    plan = plan_document(head(written))
    beats_of(plan, 0).pop()
    with pytest.raises(InputError, match="--drop-own-text"):
        load(written, plan)
    load(written, plan, drop_own_text=True)
    assert current(written).own_texts == []


def test_a_chapter_that_a_model_must_plan_again_keeps_a_beat_for_the_text(written):
    edit(written, SECRET, FILLER)
    now = tree(written)
    mark_for_redo(now, FIRST, "")
    assert run(written).ok
    assert (texts(written)[SECRET], codes(written, SECRET)) == (FILLER, ["outdated-text"])


def test_wrapped_lines_are_joined_and_verse_is_not():
    verse, wrapped = (
        "Rain on the roof,\nrain on the river.",
        FILLER.replace("nobody in", "nobody\nin"),
    )
    Path("beat.txt").write_text(f"{wrapped}\n\n{verse}\n")
    assert read_text_file(Path("beat.txt")) == f"{FILLER}\n\n{verse}"


def test_only_a_redo_of_the_beat_itself_gives_the_text_up(written):
    edit(written, HANDOVER, text := f"{FILLER} {TO_SHEN}")
    now = tree(written)
    with pytest.raises(InputError, match="has your own text"):
        mark_for_redo(now, FIRST, "")
    mark_for_redo(now, HANDOVER, "")
    assert run(written).ok and texts(written)[HANDOVER] != text


@pytest.mark.parametrize(
    ("path", "text", "complaint"),
    [
        (FIRST, "Rain.", "not a beat"),
        (HANDOVER, " ", "not 0"),
        (HANDOVER, "rain " * 3001, "not 3,001"),
        (HANDOVER, None, "no text of your own"),
    ],
)
def test_what_cannot_be_taken_is_refused_by_name(written, path, text, complaint):
    with pytest.raises(InputError, match=complaint):
        OwnText(current(written), path).store(text, "user")
