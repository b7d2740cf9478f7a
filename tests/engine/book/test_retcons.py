"""Revision by meaning, with a scripted model that knows one secret by its turns of phrase."""

import re

import pytest

from canonlog.compiler import Invalid
from canonlog.engine.book import Until, bible_document, plan_document
from canonlog.engine.book.revising.own_text import OwnText
from canonlog.engine.book.revising.revision import revision_request
from canonlog.engine.book.state import begin_revision
from canonlog.engine.book.writing.mending import apply_edits
from canonlog.engine.llm import RETRY_TOKENS, request_size
from canonlog.engine.store import list_branches, verify_world
from tests.support.books import (
    FILLER,
    Simulated,
    beat,
    begin,
    current,
    head,
    is_about,
    load,
    run,
    texts,
    tree,
)
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO, change

TOLD, WALK = "arc-1/chapter-1/beat-1", "arc-1/chapter-1/beat-2"
SULK, FERRY, PARDON = (f"arc-1/chapter-2/beat-{n}" for n in (1, 2, 3))
SCENES = {
    "Lin Zheng confesses to Mei.": "I forged it, he said. Mei dropped the blue cup.",
    "Mei walks home.": "The lamps were out.",
    "Mei sulks.": "She could not forget what he had told her. She tore the shawl.",
    "Zhao Qi poles along.": "A heron stood on the bank.",
    "Mei forgives the confession.": "I forgive you, she said. The torn shawl lay by.",
}
PATCHES = {
    "I forged it, he said.": "Fine weather, he said.",
    "She could not forget what he had told her.": "She could not think why he was so quiet.",
    "I forgive you, she said.": "You are pale, she said.",
}
PLANS = {"confesses": "Lin Zheng talks of the weather to Mei.", "forgives": "Mei asks after him."}
RETCON = {"was": "Lin Zheng told Mei of the forgery.", "now": "Mei does not know.", "cues": ["lie"]}


def editor(patches=PATCHES, **overruled):
    def answer(kind, prompt, text):
        own = re.split(r"Its text:\n|The passage:\n", prompt)[-1].partition("Its faults:")[0]
        found = [old for old in patches if old in own]
        if kind in overruled and (reply := overruled[kind](prompt)) is not None:
            return reply
        if kind == "planning":
            planned = re.search(r"planned so: (.*)", prompt)[1]
            return {"beats": [beat(next(PLANS[word] for word in PLANS if word in planned))]}
        if kind == "retcons":
            return {"retcons": [] if "Lin Zheng told Mei" in prompt else [RETCON]}
        if kind == "review":
            plan = "plan: Mei forgives" in prompt and "There is nothing to forgive."
            places = [{"quote": old, "why": "It assumes that he told."} for old in found]
            return {"sentences": places, "plan": plan or None}
        if kind == "summary" and "onfess" in prompt.rpartition("Its old title")[2]:
            return {"summary": "Lin Zheng keeps quiet.", "title": "Silence"}
        if kind == "mending":
            return {"edits": [{"old": old, "new": patches[old]} for old in found]}
        return None

    return Simulated(answer)


def confession_plan():
    beats = list(map(beat, SCENES))
    first = {"title": "The Confession", "purpose": "Lin Zheng confesses.", "beats": beats[:2]}
    second = {"title": "After", "purpose": "Days pass.", "beats": beats[2:]}
    arc = {"title": "All", "summary": "Lin Zheng confesses.", "chapters": [first, second]}
    return {"metadata": {"title": "Forged", "language": "en"}, "macro_arc": [arc]}


@pytest.fixture
def written(ledger):
    def write(kind, prompt, text):
        told = (SCENES[plan] for plan in SCENES if is_about(plan, prompt))
        return f"{FILLER} {next(told)}" if kind == "beat" else None

    assert run(begin(ledger, plan=confession_plan()), Simulated(write)).ok
    return ledger


def revise(ledger, model, wish="Lin does not confess.", **options):
    begin_revision(head(ledger), revision_request(tree(ledger), "1.1", wish))
    return run(ledger, model, **options)


def patched(before, patches=PATCHES):
    pattern = "|".join(map(re.escape, patches))
    return {p: re.sub(pattern, lambda old: patches[old[0]], text) for p, text in before.items()}


def test_what_alludes_to_a_removed_revelation_is_patched_and_the_rest_stays_to_the_byte(written):
    before = texts(written)
    outcome = revise(written, model := editor())
    assert (outcome.ok, texts(written), model.prompts("beat")) == (True, patched(before), [])
    assert outcome.revision.replanned == [TOLD, PARDON]
    assert outcome.revision.to_patch == [TOLD, SULK, PARDON]
    [why] = outcome.revision.reasons[SULK]
    assert (why.message, why.quote) == ("It assumes that he told.", list(PATCHES)[1])
    assert current(written).retcons == [] and run(written).calls == 0
    assert verify_world(head(written)).ok


def test_a_beat_that_shares_nobody_and_no_word_with_the_change_is_not_read(written):
    revise(written, model := editor(), until=Until.OUTLINES)
    read = [re.search(r"passage's plan: (.*)", prompt)[1] for prompt in model.prompts("review")]
    assert read == ["Mei walks home.", "Mei sulks.", "Mei forgives the confession."]


def test_no_summary_or_title_tells_the_old_story(written):
    assert revise(written, editor()).revision.retold == ["arc-1/chapter-1", "arc-1"]
    book = current(written)
    assert "onfess" not in str([plan_document(book.ledger), book.bible.macro_arc])
    assert not load(written, bible_document(book.ledger)).is_new_branch


def test_a_patch_that_leaves_an_allusion_is_sent_back(written):
    half = iter([{"edits": [{"old": "She tore", "new": "Then she tore"}]}])
    model = editor(mending=lambda prompt: next(half, None) if "She tore" in prompt else None)
    assert revise(written, model).ok
    assert texts(written)[SULK].endswith("why he was so quiet. Then she tore the shawl.")


def test_a_beat_that_cannot_be_patched_is_written_anew(written):
    assert revise(written, model := editor(mending=lambda prompt: "rubbish")).ok
    assert len(model.prompts("beat")) == 3
    assert not any(old in text for old in PATCHES for text in texts(written).values())


def test_a_beat_that_could_not_be_read_is_given_to_the_patcher(written):
    model = editor(review=lambda prompt: "rubbish" if "Mei walks home.\n\nIts" in prompt else None)
    assert WALK in revise(written, model, until=Until.OUTLINES).revision.to_patch


def test_what_a_patch_unsettles_is_patched_too(written):
    cup = {"was": "Mei dropped the cup.", "now": "The cup is whole.", "cues": []}
    patches = {"I forged it, he said. Mei dropped the blue cup.": "Fine weather, he said."}
    lamps = {"quote": "The lamps were out.", "why": "It assumes the broken cup."}

    def is_due(prompt):
        return "The cup is whole" in prompt and lamps["quote"] in prompt.split("Its text")[-1]

    model = editor(
        patches | {"The lamps were out.": "The lamps were lit."},
        retcons=lambda p: {"retcons": [cup]} if "old version has:\nI forged" in p else None,
        review=lambda p: {"sentences": [lamps] * is_due(p), "plan": None},
    )
    outcome = revise(written, model)
    assert (outcome.ok, outcome.revision.to_patch) == (True, [TOLD])
    assert texts(written)[WALK].endswith("The lamps were lit.")


def test_patches_that_always_unsettle_more_come_to_an_end(written):
    model = editor(
        retcons=lambda prompt: {"retcons": [RETCON | {"now": f"Mei is {len(model.requests)}."}]},
        review=lambda p: {"sentences": [{"quote": "The rain", "why": "So."}], "plan": None},
        mending=lambda prompt: {"edits": [{"old": "fell", "new": "fell and"}]},
    )
    outcome = revise(written, model, prose_check="off")
    assert (outcome.ok, texts(written)[PARDON].count("fell and and and on")) == (True, 1)


def test_patching_that_is_cut_short_goes_on_where_it_stopped(written):
    def stop(prompt):
        if "She tore" in prompt:
            raise KeyboardInterrupt

    before = texts(written)
    with pytest.raises(KeyboardInterrupt):
        revise(written, editor(mending=stop))
    assert tree(written).gaps == [SULK, PARDON]
    assert run(written, model := editor()).ok
    assert (texts(written), len(model.prompts("mending"))) == (patched(before), 2)


def test_the_authors_own_later_text_is_flagged_with_the_reason_and_never_patched(written):
    OwnText(current(written), SULK).store(text := f"Mine. {list(PATCHES)[1]}", "user")
    assert revise(written, editor()).revision.outdated == [SULK]
    node = tree(written).nodes[SULK]
    assert (node.text, [f.code for f in node.faults]) == (text, ["outdated-text", "unsettled"])


def test_the_book_follows_an_own_text_that_changes_no_state(written):
    after = patched(texts(written))
    OwnText(current(written), TOLD).store(after[TOLD], "user")
    quiet = {"summary": "Lin Zheng keeps quiet."}
    model = editor(summary=lambda prompt: quiet if "confesses to Mei" in prompt else None)
    assert revise(written, model, wish=None).ok
    assert "Only the old version has:\nI forged it, he said.\n" in model.prompts("retcons")[0]
    assert (texts(written), tree(written).nodes[TOLD].title) == (after, quiet["summary"])
    assert OwnText(current(written), TOLD).report().is_followed


@pytest.mark.parametrize("unit", [f"{FILLER} ", "雨下了一整夜，街上没有人说话。" * 3])
def test_every_call_of_a_wordy_revision_is_under_8000_tokens(ledger, unit):
    long = (unit * 40)[:1400]
    cast = {f"char:p{n}": {"name": f"Person {n}", "definition": long} for n in range(12)}
    crowded = beat(long, entities=list(cast), opening=unit, closing=unit)
    chapters = [{"title": "T", "purpose": long, "beats": [crowded] * 2}] * 2
    arc = {"title": "A", "summary": long, "chapters": chapters}
    metadata = {"title": "T", "style": {"notes": long}}
    begin(ledger, plan={"metadata": metadata, "global_entities": cast, "macro_arc": [arc]})
    text = "\n\n".join(f"Day {n}. {unit * 3}" for n in range(50))
    run(ledger, Simulated(lambda kind, *_: text if kind == "beat" else None), prose_check="off")
    replies = {
        "planning": {"beats": [beat(f"New. {long[:900]}", entities=list(cast))]},
        "retcons": {"retcons": [{"was": long, "now": long, "cues": [long] * 8}] * 6},
        "review": {"sentences": [{"quote": unit, "why": long}] * 12, "plan": long},
        "mending": {"edits": [{"old": "Day 3. [...] Day 40.", "new": text[:3000]}]},
    }
    model = Simulated(lambda kind, *_: replies.get(kind))
    revise(ledger, model, FILLER * 6, prose_check="off")
    assert all(map(model.prompts, ["summary", *replies]))
    asked = [request for request in model.requests if "beats" not in str(request.schema)]
    assert max(request_size(r) + r.max_tokens for r in asked) + RETRY_TOKENS <= 8000


def test_a_long_stretch_is_replaced_by_its_first_and_last_words():
    edits = {"edits": [{"old": "He sat [...] of it.", "new": "He left."}]}
    assert apply_edits("All of it. He sat down.\n\nHe told all of it. Rain.", edits) == (
        "All of it. He left. Rain."
    )


def test_an_edit_that_fits_two_places_but_for_its_quotation_marks_is_refused():
    text = "“I won’t,” she said. He left. “I won’t,” she said."
    with pytest.raises(Invalid, match="stands more than once"):
        apply_edits(text, {"edits": [{"old": '"I won\'t," she said.', "new": "She wept."}]})
    edit = {"old": 'He left. "I won\'t," she said.', "new": "She wept."}
    assert apply_edits(text, {"edits": [edit]}) == "“I won’t,” she said. She wept."


class TestCorrecting:
    @pytest.fixture
    def book(self, world):
        world.book.new("A forgery.", 300)
        plan = confession_plan() | {"global_entities": {"char:ann": {"pronouns": "he"}}}
        plan["macro_arc"][0]["chapters"][0]["beats"][1] |= {"entities": ["char:ann", MEI]}
        plan["macro_arc"][0]["chapters"][1]["beats"][0] |= {
            "state_changes": [change(KEY, "holder", SHEN)]
        }
        world.book.load(plan)
        assert run(world._ledger).ok
        return world.book

    @pytest.mark.parametrize("who", [MEI, "char:ann"])
    def test_a_value_reaches_the_beats_and_the_next_run_reads_them(self, world, book, who):
        before = texts(world._ledger)
        done = world.correct(f"{who}.pronouns", "they")
        assert (done.ok, world.branch, WALK in done.beats) == (True, "revision-1", True)
        assert "they" in book.show(WALK, prompt=True).prompt[1]["content"]
        assert book.bible()["global_entities"][who]["pronouns"] == "they"
        assert texts(world._ledger) == before
        assert book.estimate().levels["revision"].calls == len(done.beats)
        assert run(world._ledger, model := Simulated()).ok
        assert ["they" in prompt for prompt in model.prompts("review")] == [True] * len(done.beats)
        assert (texts(world._ledger), run(world._ledger).calls) == (before, 0)

    def test_a_dry_run_and_an_undo_leave_the_book_as_it_was(self, world, book):
        seq = world.seq
        assert world.correct("Mei.pronouns", "they", dry_run=True).beats
        assert (world.seq, len(list_branches(world._ledger.store))) == (seq, 1)
        world.correct("Mei.pronouns", "they")
        world.undo()
        assert (world.seq, book.tree().book.retcons) == (seq, [])

    def test_a_value_that_a_beat_set_gets_a_warning(self, world, book):
        done = world.correct(f"{KEY}.holder", LIN)
        assert ([d.code for d in done.diagnostics], world.branch) == (["after-the-book"], "main")

    def test_a_value_that_a_later_beat_needs_is_refused(self, world, book):
        done = world.correct(f"{SHEN}.location", world.state(ZHAO)[ZHAO]["location"])
        assert (done.ok, done.diagnostics[-1].constraint) == (False, "hand-to-hand")

    def test_a_reworded_detail_is_followed_until_that_is_called_off(self, world, book):
        [detail, *_] = book.tree().book.prose[WALK].details
        assert WALK in world.correct(detail.id, "Mei is left-handed.").beats
        assert (book.abandon(), run(world._ledger).calls) == ("root", 0)
