"""What a writer recalls, how drafts are mended, the last pass, and the canon of a written book."""

import json
import re

import pytest

from canonlog.compiler import Detail
from canonlog.engine.book import load_book_canon
from canonlog.engine.book.operations import mark_for_redo
from canonlog.engine.errors import ModelError
from canonlog.engine.reading import Strictness
from tests.support.books import (
    ASIDE,
    FILLER,
    HANDOVER,
    PASSING_ON,
    SECRET,
    Simulated,
    beats_of,
    begin,
    current,
    is_about,
    key_plan,
    load,
    mending,
    run,
    texts,
    tree,
    writing,
)
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO

SHOWN = "So Shen Yan has the black key."
PEACHES, PARROT = "The black key smelt of peaches.", "The black key smelt of parrots."


def prompt_for(model, instruction):
    return next(prompt for prompt in model.prompts("beat") if is_about(instruction, prompt))


def test_a_writer_gets_the_voice_the_last_ending_and_the_details_of_those_in_play(ledger):
    def overrule(kind, prompt, text):
        if kind == "beat" and is_about("hands it over", prompt):
            return f"{PEACHES}\n\n{FILLER} {SHOWN}"
        if kind == "reading" and PEACHES in prompt:
            note = {
                "kind": "trait",
                "note": "The key smells of fruit.",
                "quote": "smelt of peaches",
            }
            return json.loads(text) | {"cast": [{"id": KEY, "details": [note]}]}
        return None

    model = Simulated(overrule)
    assert run(begin(ledger, plan=key_plan(), voice="Call me Ann. I count spoons."), model).ok
    second, third = prompt_for(model, "waits"), prompt_for(model, "Mei is given")
    assert f"The last passage ended:\n{PEACHES}\n\n{FILLER} {SHOWN}" in second
    assert ("smells of fruit" in second, "- The key smells of fruit." in third) == (False, True)
    assert "- Lin Zheng hands it over.\n- Zhao Qi waits." in third
    assert all("I count spoons." in prompt for prompt in model.prompts("beat"))
    assert len(model.prompts("reading")) == 4


def test_a_writer_is_not_told_a_detail_that_ceased_to_be_so_before_the_book(ledger):
    long = Detail(statement="Lin Zheng has a long beard.", about=[LIN])
    shaved = Detail(statement="Lin Zheng is clean-shaven.", about=[LIN], replaces=long.id)
    told = [{"text": d.statement, "details": [d.model_dump()]} for d in (long, shaved)]
    assert all(receipt.ok for receipt in ledger.apply(told, "user"))
    run(begin(ledger, plan=key_plan()), model := Simulated())
    prompt = prompt_for(model, "hands it over")
    assert (f"- {shaved.statement}" in prompt, long.statement in prompt) == (True, False)


def test_a_viewpoint_that_lacks_a_secret_gets_the_blurb_and_nothing_of_a_beat_about_it(ledger):
    plan, model = key_plan(), Simulated()
    plan["metadata"]["blurb"] = "Something is afoot."
    beats_of(plan, 1)[0] |= {"entities": ["fact:vault-empty"], "viewpoint": ZHAO}
    run(begin(ledger, plan=plan), model)
    first, last = prompt_for(model, "hands it over"), prompt_for(model, "broods")
    assert ("A key passes" in first, "A key passes" in last, "afoot" in last) == (True, False, True)
    assert "Mei is given" not in last and texts(ledger)[PASSING_ON][-60:] not in last


def test_a_retry_mends_its_own_draft(planned):
    model = mending(writing("hands it over", FILLER), "much to say.", f"much to say. {SHOWN}")
    assert run(planned, model, only=HANDOVER).ok
    [asked] = model.prompts("mending")
    assert FILLER in asked and "and must: Shen Yan has the black key" in asked
    assert (texts(planned)[HANDOVER], len(model.prompts("beat"))) == (f"{FILLER} {SHOWN}", 1)


@pytest.mark.parametrize(("old", "why"), [("snow", "is not in"), ("th", "more than once")])
def test_an_edit_with_no_clear_place_is_refused(planned, old, why):
    model = mending(writing("hands it over", FILLER), old, SHOWN)
    assert list(run(planned, model, only=HANDOVER).failed) == [HANDOVER]
    assert (why in model.prompts("mending")[1], texts(planned)[HANDOVER]) == (True, FILLER)


def reading_in(instruction, change, *, is_ordered=False):
    """One beat gets a sentence more, which the reader takes for a change."""
    told = "Something else came about."

    def overrule(kind, prompt, text):
        if kind == "beat" and is_about(instruction, prompt):
            return f"{text}\n\n{told}"
        is_plan = is_ordered and f"Passage:\n{instruction}" in prompt
        if kind == "reading" and (told in prompt or is_plan):
            read = json.loads(text)
            quote = instruction if is_plan else told
            return read | {"changes": [*read["changes"], change | {"quote": quote}]}
        return None

    return Simulated(overrule)


def test_an_incidental_change_is_recorded_and_later_writers_are_told(ledger):
    plan = key_plan()
    beats_of(plan, 0)[1]["entities"] = [SHEN]
    cut = {"object": SHEN, "field": "injuries", "op": "append", "to": "a cut thumb"}
    model = reading_in("Lin Zheng hands it over.", cut)
    assert run(begin(ledger, plan=plan), model).ok
    assert [change.to for change in current(ledger).prose[HANDOVER].incidental] == ["a cut thumb"]
    assert "Shen Yan has a cut thumb" in prompt_for(model, "waits")
    assert (model.prompts("mending"), run(ledger).calls) == ([], 0)


@pytest.mark.parametrize(
    "change",
    [
        {"object": SHEN, "field": "alive", "to": False},
        {"object": KEY, "field": "holder", "to": MEI},
    ],
)
@pytest.mark.parametrize("is_ordered", [False, True])
def test_a_change_that_breaks_a_later_plan_is_a_fault_unless_its_own_plan_orders_it(
    ledger, change, is_ordered
):
    plan = key_plan()
    beats_of(plan, 0)[1]["entities"] = [SHEN, KEY, MEI]
    beats_of(plan, 1)[0]["entities"] = [SHEN]
    model = reading_in("Zhao Qi waits.", change, is_ordered=is_ordered)
    assert run(begin(ledger, plan=plan), model, only=ASIDE).ok == is_ordered
    [fault] = tree(ledger).nodes[ASIDE].faults
    assert (fault.code, fault.severity == "warning") == ("undeclared-change", is_ordered)
    said = (
        "no longer so that Shen Yan is alive" if change["to"] is False else "Mei has the black key"
    )
    told = [said in prompt.partition("must not happen")[2] for prompt in model.prompts("mending")]
    assert told == [True, True] * (not is_ordered)


def test_a_short_beat_goes_on_from_before_its_close(ledger):
    plan = key_plan()
    beats_of(plan, 0)[1]["words"] = 400
    model = writing("waits", f"{FILLER}\n\nAnd that was all.")
    run(begin(ledger, plan=plan), model, only=ASIDE)
    node = tree(ledger).nodes[ASIDE]
    assert (node.words, node.text.startswith(FILLER), "was all" in node.text) == (400, True, False)


def disagreeing(edit=("parrots", "peaches")):
    """Its chapters differ about the key, which it notices if it is shown the earlier one."""

    def overrule(kind, prompt, text):
        if kind == "beat" and is_about("hands it over", prompt):
            return f"{PEACHES} {text}"
        if kind == "beat" and is_about("Mei is given", prompt):
            return f"{PARROT} {text}"
        if kind == "continuity" and PARROT in prompt.partition("Passage:")[2]:
            note = re.search(r"^(\d+)\. .*peaches", prompt, re.M)
            found = {"quote": "smelt of parrots", "against": int(note[1]), "why": "It was fruit."}
            return {"conflicts": [found]}
        return None

    return mending(Simulated(overrule), *edit)


@pytest.mark.parametrize("workers", [1, 4])
def test_the_last_pass_mends_the_later_chapter_by_the_edit_alone(planned, workers):
    model = disagreeing()
    assert run(planned, model, workers=workers).ok
    drafts = [
        e.transaction["text"]
        for e in planned.events()
        if e.about.get("book", {}).get("path") == PASSING_ON and "text" in e.transaction
    ]
    assert drafts == [drafts[0], drafts[0].replace("parrots", "peaches")]
    assert texts(planned)[PASSING_ON] == drafts[1] != drafts[0]
    assert f'chapter 1 has "{PEACHES}"' in model.prompts("mending")[0]
    assert (len(model.prompts("continuity")), run(planned).calls) == (3, 0)


@pytest.mark.parametrize(
    ("model", "check"),
    [(disagreeing(), Strictness.FLAG), (disagreeing(("So Mei has", "Nor")), Strictness.BLOCK)],
)
def test_a_conflict_that_is_not_to_be_mended_or_cannot_be_is_flagged(planned, model, check):
    assert run(planned, model, prose_check=check).ok
    node = tree(planned).nodes[PASSING_ON]
    assert PARROT in node.text and "So Mei has" in node.text
    assert [(fault.code, fault.quote) for fault in node.faults] == [("contradiction", PARROT)]


def test_a_last_pass_that_was_broken_off_is_taken_up(planned):
    def fail(kind, prompt, text):
        if kind == "continuity":
            raise ModelError("HTTP 500")

    outcome = run(planned, Simulated(fail))
    assert (outcome.ok, outcome.words, outcome.pending) == (False, 240, 3)
    model = Simulated()
    assert run(planned, model).ok
    assert (len(model.prompts("continuity")), len(model.requests)) == (3, 3)


def test_the_canon_has_each_beats_present_text_once_in_story_order(planned):
    def told(ledger):
        return [
            (s.section.chapter, s.section.text)
            for s in load_book_canon(ledger).sections
            if s.record
        ]

    run(planned, only=SECRET)
    run(planned, writing("hands it over", FILLER))
    mark_for_redo(tree(planned), ASIDE, "Colder.")
    run(planned)
    now = texts(planned)
    assert told(planned) == [(1, now[ASIDE]), (2, now[PASSING_ON]), (2, now[SECRET])]

    plan = key_plan()
    beats_of(plan, 1)[1] |= {"instruction": "Lin Zheng sleeps.", "entities": [LIN]}
    assert told(load(planned, plan).ledger) == [(1, now[ASIDE]), (2, now[PASSING_ON])]
