import re

import pytest

from canonlog.engine.book import accept_drafts, audit_book, with_beats
from canonlog.engine.book.operations import mark_for_redo
from canonlog.engine.errors import ModelError
from canonlog.engine.llm import Capabilities, Reply
from canonlog.engine.reading import Strictness
from canonlog.engine.store import field_history, scratch_world
from tests.support.books import (
    ASIDE,
    FILLER,
    HANDOVER,
    PASSING_ON,
    SECRET,
    Simulated,
    beat,
    beats_of,
    begin,
    current,
    is_about,
    key_plan,
    mending,
    run,
    tree,
    writing,
)
from tests.support.transactions import KEY, LIN, change

SHOWN = "So Shen Yan has the black key."


def history(ledger, at=None):
    history = with_beats(ledger, KEY, field_history(ledger, KEY, "holder", at), at)
    return [(c.status, c.quote) for c in history if c.beat]


def codes(ledger, path):
    return [flag.code for flag in tree(ledger).flags.get(path, [])]


def test_a_change_is_planned_until_its_prose_is_read(planned):
    before = planned.head().seq
    assert history(planned) == [("planned", None)] * 2
    run(planned)
    assert history(planned) == [("confirmed", SHOWN), ("confirmed", "So Mei has the black key.")]
    assert history(planned, before) == [("planned", None)] * 2


def test_a_beat_sees_its_own_entry_state_and_no_secrets(planned):
    model = Simulated()
    run(planned, model)
    first, _, third, fourth = prompts = model.prompts("beat")
    assert "(Lin Zheng has the black key)" in first
    assert "(Shen Yan has the black key)" in third
    assert "vault" not in fourth
    assert all("Nobody explains the key" in prompt for prompt in prompts)
    assert not re.search(r"\b(char|obj|loc|fact):\w| = ", "".join(prompts))


def test_a_secret_is_told_in_the_beat_in_which_the_viewpoint_learns_it(ledger):
    plan, model = key_plan(), Simulated()
    beats_of(plan, 1)[1]["state_changes"] = [change(LIN, "knows", "fact:vault-empty", op="append")]
    run(begin(ledger, plan=plan), model, only=SECRET)
    assert "- Lin Zheng knows that the vault is empty" in model.prompts("beat")[0]


@pytest.mark.parametrize(
    ("draft", "correction"),
    [
        ("", "empty"),
        (f"As the passage begins: {FILLER} {SHOWN}", "repeated the notes"),
        (Reply(FILLER, is_cut_off=True), "ran on past its limit"),
        (Reply("", refusal="No."), "refused"),
    ],
)
def test_an_unusable_draft_is_retried_with_a_correction(planned, draft, correction):
    model = writing("hands it over", draft)
    assert run(planned, model, only=HANDOVER).ok
    assert [correction in prompt for prompt in model.prompts("beat")] == [False, True]


@pytest.mark.parametrize(
    ("check", "standing"), [(Strictness.FLAG, "unconfirmed"), (Strictness.OFF, "planned")]
)
def test_a_lenient_check_blocks_nothing(planned, check, standing):
    model = writing("hands it over", FILLER)
    assert run(planned, model, prose_check=check).ok
    assert history(planned)[0] == (standing, None)
    assert bool(model.prompts("reading")) == (check == Strictness.FLAG)
    assert ("change-not-shown" in codes(planned, HANDOVER)) == (check == Strictness.FLAG)


def test_out_of_attempts_the_best_draft_is_kept_out_of_the_book_until_accepted(planned):
    drafts = [Reply(FILLER * 2, is_cut_off=True), FILLER]
    outcome = run(planned, writing("hands it over", *drafts))
    assert (outcome.ok, list(outcome.failed), outcome.words) == (False, [HANDOVER], 180)
    assert tree(planned).nodes[HANDOVER].text == FILLER
    assert not audit_book(tree(planned)).ok
    assert run(planned).calls == 0

    assert accept_drafts(planned, "root", "user") == [HANDOVER]
    assert tree(planned).nodes[HANDOVER].status == "completed"
    assert history(planned)[0] == ("unconfirmed", None)
    assert "unconfirmed" in [found.code for found in audit_book(tree(planned)).diagnostics]


def test_a_beat_is_made_again_with_the_authors_note(planned):
    run(planned)
    model = Simulated()
    mark_for_redo(tree(planned), ASIDE, "Colder.")
    assert run(planned, model).ok
    assert ["The author asks: Colder." in prompt for prompt in model.prompts("beat")] == [True]


def test_an_unusable_reading_is_asked_for_again_without_a_new_draft(planned):
    spoilt = ["?"]
    model = Simulated(lambda kind, *_: spoilt.pop() if kind == "reading" and spoilt else None)
    assert run(planned, model, only=HANDOVER).ok
    assert (len(model.prompts("beat")), history(planned)[0]) == (1, ("confirmed", SHOWN))


@pytest.mark.parametrize(("rubbish", "only"), [("%%%", "root"), (FILLER, HANDOVER)])
def test_rubbish_ends_the_writing_with_nothing_committed(planned, rubbish, only):
    head, model = planned.head(), Simulated(lambda *call: rubbish)
    with pytest.raises(ModelError, match="no usable reply"):
        run(planned, model, only=only)
    assert planned.head() == head
    assert len(model.requests) <= 12
    assert run(planned).ok


def test_one_beat_that_the_endpoint_refuses_holds_no_other_up(planned):
    def overrule(kind, prompt, text):
        if kind == "beat" and is_about("hands it over", prompt):
            raise ModelError("HTTP 400: filtered")

    outcome = run(planned, Simulated(overrule))
    assert (list(outcome.failed), outcome.words) == ([HANDOVER], 180)


@pytest.mark.parametrize("wrapped", ["```text\n{}\n```", "# Dusk\n\n{}", '{{"text": "{}"}}'])
def test_prose_is_taken_out_of_its_wrapping(planned, wrapped):
    run(planned, writing("waits", wrapped.format(FILLER)), only=ASIDE)
    assert tree(planned).nodes[ASIDE].text == FILLER


def test_blemishes_are_recorded_and_do_not_block(ledger):
    plan = key_plan()
    plan["metadata"]["style"] = {"restricted_words": ["ROOFS", "even"]}
    beats_of(plan, 1)[0]["opening"] = "Morning bells wake Mei."
    model = Simulated(lambda kind, *_: FILLER if kind == "beat" else None)
    assert run(begin(ledger, plan=plan), model, prose_check=Strictness.OFF).ok
    assert codes(ledger, HANDOVER) == ["length", "restricted-word"]
    assert codes(ledger, ASIDE) == [
        "length",
        "loose-closing",
        "restricted-word",
        "repeated-passage",
    ]


def test_chinese_is_counted_by_the_character(planned):
    text = "雨下了一整夜，街上没有人说话。" * 5
    run(planned, writing("waits", text), only=ASIDE)
    assert (tree(planned).nodes[ASIDE].words, codes(planned, ASIDE)) == (65, [])


def test_the_audit_finds_strangers_loose_ends_and_drift(ledger):
    plan = key_plan()
    plan["macro_arc"][0]["chapters"].append({"title": "Noon", "beats": [beat("It is hot.")]})
    chat = f"They met Orla there, and Orla had seen Mei and the Rain. {FILLER}"
    model = Simulated(
        lambda kind, prompt, text: "It was. " * 30 if is_about("hot", prompt) else chat
    )
    run(begin(ledger, plan=plan), model, prose_check=Strictness.OFF)
    found = audit_book(tree(ledger)).diagnostics
    assert [d.message.split()[0] for d in found if d.code == "unknown-name"] == ['"Orla"']
    assert [d.object for d in found if d.code == "loose-end"] == ["thread:vault"]
    assert {d.path for d in found if d.code == "style-drift"} == {"arc-1/chapter-3"}


def test_a_manual_introduces_a_term_at_its_first_use_and_bounces_an_earlier_one():
    plan = key_plan()
    beats_of(plan, 0)[:] = [beat("Explain a cache hit."), beat("More on the cache.")]
    beats_of(plan, 1)[:] = [beat("Explain eviction.")]
    early = f"{FILLER} Eviction comes later."
    with scratch_world("manual-example") as ledger:
        model = writing("More on", early)
        model = mending(model, " Eviction comes later.", "")
        assert run(begin(ledger, plan=plan), model).ok
        scenes = current(ledger).scenes
    introduced = {path: {c.object for c in scene.changes} for path, scene in scenes.items()}
    assert introduced == {
        HANDOVER: {"term:cache", "term:hit"},
        ASIDE: set(),
        PASSING_ON: {"term:eviction"},
    }
    assert 'introduced: "Eviction comes later."' in model.prompts("mending")[0]


@pytest.mark.parametrize("is_small", [False, True])
def test_only_a_capable_model_is_told_which_terms_not_to_name(is_small):
    terms = {"term:cache": {"name": "cache"}, "term:eviction": {"name": "eviction"}}
    arc = {"title": "", "chapters": [{"title": "", "beats": [beat("Define a cache.")]}]}
    plan = {"metadata": {"title": "Caches"}, "global_entities": terms, "macro_arc": [arc]}
    model = Simulated()
    model.capabilities = Capabilities(is_small=is_small)
    with scratch_world("manual") as ledger:
        run(begin(ledger, plan=plan), model, prose_check=Strictness.OFF)
    assert ("eviction" in model.prompts("beat")[0]) != is_small
