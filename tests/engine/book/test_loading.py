from pathlib import Path

import pytest

from canonlog.engine.book import Until, bible_document, plan_document
from canonlog.engine.book.operations import mark_for_redo
from canonlog.engine.errors import InputError, RejectedError
from canonlog.engine.reading import Strictness
from canonlog.engine.store import (
    field_history,
    fork_branch,
    list_branches,
    switch_branch,
    verify_world,
)
from canonlog.engine.text import dump_yaml
from tests.support.books import (
    ASIDE,
    FIRST,
    HANDOVER,
    PASSING_ON,
    SECOND,
    SECRET,
    Simulated,
    beat,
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
from tests.support.transactions import KEY, LIN, MEI, ZHAO, change, tx


@pytest.mark.parametrize("printed", [plan_document, bible_document])
@pytest.mark.parametrize("until", list(Until))
def test_loading_what_was_printed_changes_nothing(ledger, printed, until):
    run(begin(ledger, 2400, chapters=8), until=until, prose_check=Strictness.OFF)
    last = ledger.head()
    Path("plan.yaml").write_text(dump_yaml(printed(head(ledger))))
    assert not load(ledger, Path("plan.yaml")).is_new_branch
    assert ledger.head() == last


def test_an_edit_goes_on_a_new_branch_and_keeps_all_other_prose(written):
    before, last, plan = texts(written), written.head(), plan_document(head(written))
    beats_of(plan, 1)[0]["instruction"] = "Mei snatches it."
    loaded = load(written, plan)
    assert (loaded.ledger.branch, loaded.to_write, written.head()) == ("plan-1", [PASSING_ON], last)
    run(written)
    assert [path for path, text in texts(written).items() if text != before[path]] == [PASSING_ON]
    assert verify_world(loaded.ledger).ok


def test_a_beat_that_only_moves_keeps_its_prose(written):
    before, plan = texts(written), plan_document(head(written))
    plan["macro_arc"][0]["chapters"].insert(0, {"title": "Prologue", "beats": [beat("Rain.")]})
    assert load(written, plan).to_write == [HANDOVER]
    assert list(texts(written).values())[1:] == list(before.values())


def test_an_edit_of_the_bible_reaches_the_beats_that_it_concerns_and_no_others(written):
    bible = bible_document(head(written))
    bible["global_entities"][ZHAO]["definition"] = "A ferryman with one eye."
    assert load(written, bible).to_write == [ASIDE, SECRET]


def test_a_later_outline_that_an_edit_breaks_is_left_for_the_model(written):
    before, plan = texts(written), plan_document(head(written))
    beats_of(plan, 0)[0]["state_changes"] = []
    loaded = load(written, plan)
    assert {path: [d.code for d in found] for path, found in loaded.broken.items()} == {
        SECOND: ["stale-from"]
    }
    model = Simulated()
    assert run(written, model).ok
    assert len(model.prompts("planning")) == 1
    assert texts(written)[ASIDE] == before[ASIDE]


def test_a_faulty_plan_is_refused_at_its_line_and_leaves_nothing(written):
    plan = key_plan()
    beats_of(plan, 0)[0]["state_changes"] = [change(KEY, "holder", ZHAO)]
    Path("plan.yaml").write_text(text := dump_yaml(plan))
    with pytest.raises(RejectedError) as refused:
        load(written, Path("plan.yaml"))
    [fault] = refused.value.diagnostics
    assert (fault.constraint, ZHAO in text.splitlines()[fault.line - 1]) == ("hand-to-hand", True)
    assert [branch.name for branch in list_branches(written.store)] == ["main"]


def test_a_dry_run_reports_and_writes_nothing(written):
    plan = plan_document(head(written))
    beats_of(plan, 0)[0]["instruction"] = "Otherwise."
    assert load(written, plan, dry_run=True).to_write == [HANDOVER]
    assert len(list_branches(written.store)) == 1


def test_the_authors_own_events_go_along_to_the_new_branch(written):
    written.apply([tx(change(MEI, "pronouns", "they"))], "gm")
    plan = plan_document(head(written))
    plan["metadata"]["title"] = "Another"
    loaded = load(written, plan)
    assert loaded.to_write == []
    assert field_history(loaded.ledger, MEI, "pronouns")[-1].by == "gm"


def reworded_after_an_import(ledger, *parts):
    with ledger.loader("importer") as loader:
        for name, rows in parts:
            loader.add(rows, {f"{name}, line": dict.fromkeys(rows, 2)})
        assert not list(loader.settle())
    plan = plan_document(ledger)
    beats_of(plan, 0)[0]["instruction"] = "Otherwise."
    return load(ledger, plan).ledger


def test_an_import_keeps_its_sources_on_the_new_branch(planned):
    loaded = reworded_after_an_import(planned, ("obj.csv", {"obj:lamp": {"name": "the lamp"}}))
    assert loaded.branch == "plan-1"
    assert [c.quote for c in field_history(loaded, "obj:lamp", "name")] == ["obj.csv, line 2"]


def test_an_import_that_refers_to_its_own_later_part_goes_along_whole(planned):
    things = "obj.csv", {"obj:lamp": {"name": "the lamp", "holder": "char:porter"}}
    people = "char.csv", {"char:porter": {"name": "the porter"}}
    loaded = reworded_after_an_import(planned, things, people)
    assert loaded.branch == "plan-1"
    assert field_history(loaded, "obj:lamp", "holder")[-1].new == "char:porter"
    assert verify_world(loaded).ok


def test_an_import_that_updated_an_entity_which_the_plan_drops_is_refused(ledger):
    plan = key_plan()
    plan["global_entities"] = plan.get("global_entities", {}) | {"obj:lamp": {"name": "the lamp"}}
    begin(ledger, plan=plan)
    with ledger.loader("importer") as loader:
        loader.add({"obj:lamp": {"definition": "Brass."}}, {})
        assert not list(loader.settle())
    plan = plan_document(ledger)
    del plan["global_entities"]["obj:lamp"]
    with pytest.raises(RejectedError, match="the import updated obj:lamp"):
        load(ledger, plan)
    assert len(list_branches(ledger.store)) == 1


def test_lengths_that_a_file_leaves_out_are_shared_and_stated_ones_must_add_up(ledger):
    plan = key_plan()
    for each in beats_of(plan, 1):
        del each["words"]
    assert [b.target for b in tree(begin(ledger, 1120, plan)).beats()] == [60, 60, 500, 500]
    plan["macro_arc"][0]["chapters"][0]["words"] = 500
    with pytest.raises(InputError, match="add up to 120 words, not 500"):
        load(ledger, plan)


def test_a_chapter_may_be_longer_than_a_model_plans_only_if_the_author_outlines_it(ledger):
    plan = key_plan()
    beats_of(plan, 0)[:] = [beat("Rain.", words=800)] * 11
    beats_of(plan, 1).pop(0)
    assert tree(begin(ledger, plan=plan)).nodes[FIRST].target == 8800
    plan["macro_arc"][0]["chapters"][0] |= {"beats": [], "words": 10**15}
    with pytest.raises(InputError, match="at most 13,000 words"):
        load(ledger, plan)


@pytest.mark.parametrize(("path", "calls"), [(FIRST, 1), ("arc-1", 2), ("root", 2)])
def test_a_compiled_plan_is_made_again_on_a_new_branch(ledger, path, calls):
    run(begin(ledger, 1200, chapters=2), until=Until.OUTLINES)
    node, model = tree(ledger).nodes[path], Simulated()
    book = mark_for_redo(tree(ledger), node.path, "Darker.")
    assert run(ledger, model, until=list(Until)[node.level]).ok
    assert book.ledger.branch == "plan-1"
    assert ["Darker." in prompt for prompt in model.prompts("planning")] == [True] * calls


def test_progress_is_that_of_the_branch(planned):
    fork_branch(planned, "before")
    run(planned)
    switch_branch(planned.store, "before")
    assert {beat.status for beat in tree(planned).beats()} == {"pending"}
    assert field_history(current(planned).ledger, KEY, "holder")[0].new == LIN
