import pytest

from canonlog.engine.book import extend_book, plan_document
from canonlog.engine.book.export import edition_of
from canonlog.engine.errors import InputError
from canonlog.engine.reading import Strictness
from canonlog.engine.store import take_snapshot
from tests.support.books import (
    HANDOVER,
    Simulated,
    beats_of,
    begin,
    current,
    head,
    load,
    run,
    texts,
    tree,
)
from tests.support.transactions import KEY, LIN, MEI, change, tx

UNREAD = {"prose_check": Strictness.OFF}


def chapter_on_the_clock(ledger):
    return take_snapshot(current(ledger).ledger)["clock:story"]["chapter"]


@pytest.fixture
def extended(planned):
    run(planned)
    planned.apply([tx(change(KEY, "holder", LIN) | {"from": MEI})], "gm")
    extend_book(planned, 7200, "The key goes south.")
    assert run(planned, **UNREAD).ok
    return planned


def test_a_sequel_is_planned_from_the_final_state_and_rewrites_nothing(planned):
    run(planned)
    before = texts(planned)
    assert extend_book(planned, 7200, "The key goes south.") == (7440, 2, 8, 16)
    assert tree(planned).nodes["root"].status == "pending"
    model = Simulated()
    assert run(planned, model, **UNREAD).ok
    for prompt in model.prompts("planning")[:2]:
        assert "What comes next: The key goes south." in prompt and "holder=char:mei" in prompt
    after = texts(planned)
    assert ({path: after[path] for path in before}, len(model.prompts("beat"))) == (before, 12)
    assert (list(after)[4], chapter_on_the_clock(planned)) == ("arc-2/chapter-3/beat-1", 8)


def test_a_sequel_has_sequels(extended):
    extend_book(extended, 600, None)
    assert run(extended, **UNREAD).ok
    assert list(texts(extended))[-1] == "arc-3/chapter-9/beat-1"


@pytest.mark.parametrize("edits_the_bible", [False, True])
def test_an_edit_of_the_first_part_keeps_the_sequel(extended, edits_the_bible):
    before, plan = texts(extended), plan_document(head(extended))
    assert not load(extended, plan).is_new_branch
    beats_of(plan, 0)[0]["instruction"] = "Otherwise."
    plan["metadata"]["title"] += "!" * edits_the_bible
    assert load(extended, plan).to_write == [HANDOVER]
    assert texts(extended) == before | {HANDOVER: None}


def test_an_edit_keeps_a_sequel_that_is_only_asked_for(planned):
    extend_book(planned, 600, None)
    plan = plan_document(head(planned))
    beats_of(plan, 0)[0]["instruction"] = "Otherwise."
    load(planned, plan)
    assert current(planned).sequel.words == 600


def test_an_ingested_book_goes_on_with_the_next_chapter(ledger):
    for position, title in enumerate(["One", "One", "Two"]):
        place = {"file": "tale.txt", "chapter": title, "position": position}
        turn = [change("clock:story", "chapter", 2)] * (title == "Two")
        ledger.apply([tx(*turn, text="Rain.")], "user", about={"ingest": place})
    extend_book(ledger, 2000, None)
    assert run(ledger, model := Simulated(), **UNREAD).ok
    assert "It goes on from chapter 2" in model.prompts("planning")[0]
    [chapter] = edition_of(tree(ledger), allow_gaps=False).chapters
    assert (chapter.heading, chapter_on_the_clock(ledger)) == ("Chapter 3", 3)
    assert not load(ledger, plan_document(head(ledger))).is_new_branch
    assert tree(ledger).locate("3.2").path == "arc-1/chapter-3/beat-2"


def test_there_must_be_a_book_with_an_end(ledger):
    with pytest.raises(InputError, match="no book"):
        extend_book(ledger, 600, None)
    with pytest.raises(InputError, match="not all outlined"):
        extend_book(begin(ledger), 600, None)
