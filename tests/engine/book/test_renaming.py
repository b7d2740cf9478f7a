import pytest

from canonlog.engine.book import Until, plan_document, planned_changes, rename_with_book
from canonlog.engine.book.revising.own_text import OwnText
from canonlog.engine.errors import InputError
from canonlog.engine.reading import Strictness
from canonlog.engine.store import (
    field_history,
    list_branches,
    scratch_world,
    undo_steps,
    verify_world,
)
from canonlog.engine.text import dump_json
from tests.support.books import (
    ASIDE,
    HANDOVER,
    Simulated,
    beats_of,
    begin,
    current,
    head,
    key_plan,
    load,
    run,
    texts,
    tree,
)
from tests.support.transactions import KEY, SHEN, change, tx


@pytest.fixture
def planned(ledger):
    plan = key_plan()
    beats_of(plan, 1)[0]["instruction"] = "Shen Yan gives it to Mei."
    return begin(ledger, plan=plan)


def test_every_later_prompt_has_the_new_name(planned):
    rename_with_book(planned, "Shen Yan", "Wei Lan", "user")
    run(planned, model := Simulated())
    prompts = "\n".join(model.prompts("beat") + model.prompts("reading"))
    assert "Wei Lan gives it to Mei" in prompts and "Shen" not in prompts


def test_prose_is_respelled_and_needs_no_model(planned):
    run(planned)
    before, head = texts(planned), planned.head()
    renamed = rename_with_book(planned, SHEN, "Wei Lan", "user")
    assert texts(planned) == {p: text.replace("Shen Yan", "Wei Lan") for p, text in before.items()}
    assert (renamed.beats, renamed.branch, planned.head()) == ((HANDOVER,), "revision-1", head)
    assert (run(planned).calls, renamed.rules) == (0, ("shen-yan-in-the-dark",))
    assert planned_changes(current(planned), HANDOVER)[0].quote == "So Wei Lan has the black key."
    assert verify_world(current(planned).ledger).ok


@pytest.mark.parametrize(
    ("old", "new", "text", "respelled"),
    [
        ("Shen Yan", "Wei Lan", "Shen waved. Yan's hat fell.", "Wei waved. Lan's hat fell."),
        ("Shen Yan", "Wei", "Shen waved at Shenzhen.", "Wei waved at Shenzhen."),
        ("Old Tom", "Big Bill", "Old habits. Tom is old.", "Old habits. Bill is old."),
        ("Zhao Yan", "Wei Lan", "Zhao Qi saw Zhao and Yan.", "Zhao Qi saw Zhao and Lan."),
        ("Will", "Tom", "Will you? I will, said Will.", "Will you? I will, said Tom."),
        ("Shen Yan", "Wei Lan", "The Yan Bridge held Yan.", "The Yan Bridge held Lan."),
        ("Shen Yan", "Wei Lan", "SHEN YAN! YAN! Wait.", "WEI LAN! LAN! Wait."),
        ("Shen Yan", "Wei Lan", "Mr Shen fished the Yan river.", "Mr Shen fished the Yan river."),
        ("the widow", "the nurse", "The widow saw the widow.", "The nurse saw the nurse."),
    ],
)
def test_one_word_of_a_name_is_replaced_where_it_can_mean_nothing_else(
    planned, old, new, text, respelled
):
    planned.apply([{"creates": [{"id": "loc:bridge", "name": "the Yan Bridge"}]}], "user")
    rename_with_book(planned, SHEN, old, "user")
    OwnText(book := current(planned), ASIDE).store(text, "user")
    rename_with_book(book.ledger, SHEN, new, "user")
    assert (texts(planned)[ASIDE], tree(planned).nodes[ASIDE].faults) == (respelled, ())


def test_undo_takes_it_back_whole(planned):
    run(planned)
    before, head = texts(planned), planned.head()
    rename_with_book(planned, SHEN, "Wei Lan", "user")
    assert undo_steps(current(planned).ledger).ledger.head() == head
    assert texts(planned) == before


@pytest.mark.parametrize(
    ("old", "text"), [("Will", "Will ran, as boys will."), ("Will Shen", "THE SHEN RIVER")]
)
def test_what_may_still_be_the_old_name_is_listed(planned, old, text):
    rename_with_book(planned, SHEN, old, "user")
    OwnText(book := current(planned), ASIDE).store(text, "user")
    assert rename_with_book(book.ledger, SHEN, "Tom", "user").unsure == (ASIDE,)


def test_a_name_that_is_taken_is_refused(planned):
    with pytest.raises(InputError, match="use a third"):
        rename_with_book(planned, SHEN, "Mei", "user")


def test_the_plan_that_a_text_implies_is_renamed_with_it(planned):
    OwnText(book := current(planned), HANDOVER).store("So Mei has the black key.", "user")
    OwnText(book, HANDOVER).check(Simulated(), 1)
    rename_with_book(planned, "Mei", "Anna", "user")
    implied = OwnText(current(planned), HANDOVER).report().implied
    assert implied.instruction == implied.state_changes[0].quote == "So Anna has the black key."


def test_someone_whom_the_bible_made_is_renamed_there():
    with scratch_world("narrative") as ledger:
        run(begin(ledger, 2400), prose_check=Strictness.OFF)
        cast = current(ledger).bible.global_entities
        entity_id = next(i for i in cast if i.startswith("char:"))
        rename_with_book(ledger, entity_id, "Wei Lan", "user")
        plan = plan_document(head(ledger))
        assert plan["global_entities"][entity_id]["name"] == "Wei Lan"
        assert cast[entity_id]["name"].encode() not in dump_json([plan, texts(ledger)])
        plan["metadata"]["title"] = "Another"
        assert load(ledger, plan).to_write == []


def test_an_event_that_used_the_old_name_still_means_the_same_person(planned):
    planned.apply([tx(change(KEY, "holder", "Shen Yan"))], "gm")
    rename_with_book(planned, SHEN, "Wei Lan", "user")
    assert field_history(current(planned).ledger, KEY, "holder")[-1].new == SHEN


def test_a_dry_run_counts_the_beats_and_writes_nothing(planned):
    run(planned)
    assert rename_with_book(planned, SHEN, "Wei Lan", "user", dry_run=True).beats == (HANDOVER,)
    assert len(list_branches(planned.store)) == 1


def test_a_book_that_is_only_begun_is_planned_with_the_new_name(ledger):
    rename_with_book(begin(ledger), SHEN, "Wei Lan", "user")
    run(ledger, model := Simulated(), until=Until.BIBLE)
    assert all("Shen Yan" not in prompt for prompt in model.prompts("planning"))
