import re
from itertools import count

import pytest

from canonlog.benchmark.book.full_size import prepared_plan
from canonlog.cli import book_display
from canonlog.engine.book import (
    PlanCheck,
    Until,
    bible_document,
    extend_book,
    plan_document,
    rename_with_book,
)
from canonlog.engine.book.operations import mark_for_redo
from canonlog.engine.book.revising.own_text import OwnText
from canonlog.engine.book.revising.revision import revision_request
from canonlog.engine.book.state import begin_revision, pending_request
from canonlog.engine.errors import InputError, ModelError, RejectedError
from canonlog.engine.llm import size_of
from canonlog.engine.reading import Strictness
from canonlog.engine.store import field_history, list_branches, scratch_world, verify_world
from canonlog.engine.text import dump_json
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
    begin,
    current,
    head,
    key_plan,
    load,
    replanning,
    run,
    texts,
    tree,
)
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO, change, tx

KEEPS = beat("Lin Zheng keeps it.", entities=[KEY])
LIN_TO_MEI = beat("Lin Zheng gives it to Mei.", change(KEY, "holder", MEI))


@pytest.fixture
def written(ledger):
    plan = key_plan()
    beats_of(plan, 1)[0]["instruction"] = "Shen Yan gives it to Mei."
    first = plan["macro_arc"][0]["chapters"][0]
    first |= {"purpose": "Shen Yan gets it.", "key_changes": [change(KEY, "holder", SHEN)]}
    run(begin(ledger, plan=plan))
    return ledger


def revise(ledger, path, model, wish="Lin keeps the key.", **options):
    begin_revision(current(ledger).ledger, revision_request(tree(ledger), path, wish))
    return run(ledger, model, **options)


def holders(ledger):
    return [step.new for step in field_history(current(ledger).ledger, KEY, "holder")]


def test_a_later_beat_that_relied_on_the_old_plan_is_planned_again(written):
    before, head, model = texts(written), written.head(), replanning([KEEPS], [LIN_TO_MEI])
    revision = revise(written, "1.1", model).revision
    assert revision.replanned == revision.to_write == [HANDOVER, PASSING_ON]
    assert "holder is now char:lin-zheng, not char:shen-yan" in model.prompts("planning")[1]
    assert len(model.prompts("planning")) == 2
    assert [texts(written)[path] == before[path] for path in (HANDOVER, ASIDE)] == [False, True]
    assert (holders(written), written.head()) == ([LIN, MEI], head)
    assert verify_world(revision.book.ledger).ok


def test_a_person_is_told_in_words_what_a_plan_relied_on(written):
    revision = revise(written, "1.1", replanning([KEEPS], [LIN_TO_MEI])).revision
    told = "Lin Zheng has the black key, but the plan takes it that Shen Yan has the black key"
    assert f"\n  {told}\n" in book_display.revised(revision).plain


def test_of_a_set_only_the_member_that_a_plan_relied_on_is_told(ledger):
    plan, vault = key_plan(), "fact:vault-empty"
    beats_of(plan, 0)[0]["state_changes"].append(change(MEI, "knows", vault, op="append"))
    beats_of(plan, 0)[1]["entities"] = [MEI, vault]
    run(begin(ledger, plan=plan))
    hands_over = beat("Lin Zheng hands it over in silence.", change(KEY, "holder", SHEN))
    revision = revise(ledger, "1.1", replanning([hands_over], [beat("They wait.")])).revision
    told = "Mei does not know that (.*), but the plan takes it that Mei knows that \\1"
    assert re.search(told, shown := book_display.revised(revision).plain)
    assert "as planned" not in shown


def test_a_later_beat_that_does_not_name_the_giver_needs_no_model_to_plan_it(planned):
    run(planned)
    revision = revise(planned, "1.1", model := replanning([KEEPS])).revision
    assert (revision.replanned, revision.to_write) == ([HANDOVER], [HANDOVER])
    assert len(model.prompts("planning")) == 1


def test_a_beat_that_only_names_someone_who_is_now_dead_is_planned_again(written):
    dies = beat("Zhao Qi dies.", change(ZHAO, "alive", False))
    model = replanning([dies], [beat("Lin Zheng mourns.")])
    assert revise(written, "1.2", model).revision.replanned == [ASIDE, SECRET]


def test_the_revised_plan_tells_no_old_story_and_loads_as_it_is_printed(written):
    plans, retold = replanning([KEEPS], [LIN_TO_MEI]), {"summary": "He keeps it."}
    revise(
        written, "1.1", Simulated(lambda k, *r: retold if k == "summary" else plans.overrule(k, *r))
    )
    plan = plan_document(head(written))
    first = plan["macro_arc"][0]["chapters"][0]
    assert (first["purpose"], "key_changes" in first) == ("He keeps it.", False)
    assert not load(written, plan).is_new_branch
    bible = bible_document(head(written))
    bible["metadata"]["title"] = "Another"
    assert (load(written, bible).to_write, holders(written)) == ([], [LIN, MEI])


def test_a_chapter_keeps_the_beats_that_the_model_leaves_alone(written):
    model = replanning(["He keeps it.", None], [KEEPS], [LIN_TO_MEI])
    assert revise(written, FIRST, model).revision.to_write == [HANDOVER, PASSING_ON]


def test_plan_only_writes_no_prose_and_the_next_run_does(written):
    revise(written, "1.1", model := replanning([KEEPS], [LIN_TO_MEI]), until=Until.OUTLINES)
    assert (model.prompts("beat"), texts(written)[HANDOVER]) == ([], None)
    assert run(written, model).ok and texts(written)[HANDOVER]


def test_the_same_plan_again_makes_no_branch_and_rewrites_nothing(written):
    same = beat("Zhao Qi waits.", closing="The ferry leaves.")
    outcome = revise(written, "1.2", replanning([same]))
    assert (outcome.calls, outcome.revision.book.ledger.branch) == (1, "main")


def test_a_wish_that_the_rules_forbid_changes_nothing(written):
    afar = beat("Zhao Qi gets it.", change(KEY, "holder", ZHAO))
    with pytest.raises(RejectedError, match="the book is as it was") as refused:
        revise(written, "1.1", model := replanning([afar], [afar], [afar]))
    assert [fault.constraint for fault in refused.value.diagnostics] == ["hand-to-hand"]
    assert "in one place" in model.prompts("planning")[1].partition("was rejected")[2]
    assert (len(list_branches(written.store)), pending_request(written)) == (1, None)


def test_with_flag_what_the_rules_forbid_is_dropped_and_recorded(written):
    afar = beat("Zhao Qi gets it.", change(KEY, "holder", ZHAO))
    revise(written, "1.1", replanning([afar], [LIN_TO_MEI]), plan_check=PlanCheck.FLAG)
    assert holders(written) == [LIN, MEI]
    assert "hand-to-hand" in [flag.constraint for flag in tree(written).flags[HANDOVER]]


def test_a_revision_that_is_cut_short_resumes_and_pays_for_no_reply_twice(written):
    with pytest.raises(KeyboardInterrupt):
        revise(written, "1.1", replanning([KEEPS], KeyboardInterrupt()))
    assert len(list_branches(written.store)) == 1
    outcome = run(written, model := replanning([LIN_TO_MEI]))
    assert (outcome.ok, len(model.prompts("planning")), holders(written)) == (True, 1, [LIN, MEI])
    assert pending_request(written) is None


@pytest.mark.parametrize(
    "other",
    [
        lambda ledger: load(ledger, plan_document(head(ledger))),
        lambda ledger: extend_book(ledger, 600, None),
        lambda ledger: rename_with_book(ledger, SHEN, "Wei Lan", "user"),
        lambda ledger: OwnText(current(ledger), ASIDE).store("Rain.", "user"),
        lambda ledger: mark_for_redo(tree(ledger), ASIDE, ""),
    ],
)
def test_no_other_change_can_leave_a_revision_behind(planned, other):
    begin_revision(planned, revision_request(tree(planned), "1.1", "Lin keeps it."))
    with pytest.raises(InputError, match="is being revised"):
        other(planned)


def test_what_the_author_set_between_two_beats_still_counts(written):
    written.apply([tx(change(KEY, "holder", LIN))], "gm")
    extend_book(written, 300, None)
    passes = {"beats": [LIN_TO_MEI]}
    run(written, Simulated(lambda kind, prompt, text: passes if "Outline this" in prompt else None))
    revision = revise(written, "2.1", replanning([beat("Shen Yan keeps it.")])).revision
    assert (revision.replanned, holders(written)) == ([PASSING_ON], [LIN, SHEN, LIN, MEI])


def test_rubbish_ends_the_revision_and_is_not_replayed(written):
    with pytest.raises(ModelError, match="no usable reply"):
        revise(written, "1.1", Simulated(lambda *_: "rubbish"))
    assert run(written).calls == 0


def test_a_limit_on_tokens_leaves_the_revision_for_the_next_run(written):
    outcome = revise(written, "1.1", replanning(), max_tokens=10)
    assert (outcome.ok, pending_request(written).path) == (False, HANDOVER)


def test_an_event_of_the_authors_that_would_break_is_named(written):
    written.apply([tx(change(KEY, "holder", LIN) | {"from": MEI})], "gm")
    seq = written.head().seq
    with pytest.raises(RejectedError, match=f"event {seq} would no longer hold"):
        revise(written, "2.1", replanning([beat("Shen Yan keeps it.")]))
    assert len(list_branches(written.store)) == 1


@pytest.mark.parametrize(
    ("path", "wish", "complaint"),
    [("arc-1", "x", "a beat or a chapter"), ("1.1", " ", "say what"), ("1.1", None, "your own")],
)
def test_what_cannot_be_revised_is_refused_by_name(written, path, wish, complaint):
    with pytest.raises(InputError, match=complaint):
        revision_request(tree(written), path, wish)


def test_one_handover_among_twenty_people_leaves_nine_tenths_of_a_novel_to_the_byte():
    def follow_the_thing(kind, prompt, text):
        """Whoever has the thing now comes to hand it over, or else the beat stays as it was."""
        if kind != "planning":
            return None
        told = re.search(r"planned so: (.*)", prompt)[1]
        steps = [change(*s) for s in re.findall(r"- (\S+)\.(\w+) becomes (.+)", prompt)]
        if next(calls) == 0:
            return {"beats": [beat("They part, and nothing changes hands.", *steps[:-1])]}
        place = re.search(r"meet at the (\w+)", told)[1]
        present = re.findall(r"(?:^| )([A-Z]\w+)(?= and | meet)", told)
        things = [step["object"] for step in steps if step["field"] == "holder"]
        givers = [re.search(rf"^{thing} .*holder=(\S+)", prompt, re.M)[1] for thing in things]
        walks = [change(who, "location", f"loc:{place}") for who in [*present, *givers]]
        return {"beats": [beat(told, *walks, *steps)]}

    calls, unread = count(), {"prose_check": Strictness.OFF}
    with scratch_world("narrative") as ledger:
        run(begin(ledger, 100_000, prepared_plan(100_000)), **unread)
        before = texts(ledger)
        outcome = revise(ledger, "1.3", Simulated(follow_the_thing), **unread)
        after = texts(ledger)
    changed = {path for path in before if before[path] != after[path]}
    assert outcome.ok and len(outcome.revision.replanned) > 1
    assert changed <= set(outcome.revision.to_patch) and 0 < len(changed) < len(before) / 10


@pytest.mark.parametrize("path", ["2", "2.1"])
def test_a_crowded_and_wordy_plan_is_revised_in_under_5500_tokens_a_prompt(ledger, path):
    long = f"{FILLER} " * 15
    cast = {
        f"char:person-number-{n}": {"name": f"Person {n}", "definition": long} for n in range(40)
    }
    crowded = beat(long, change(KEY, "holder", SHEN), entities=list(cast)[:12], closing=FILLER)
    chapters = [{"title": "T", "purpose": long, "beats": [crowded] * 10}] * 3
    arc = {"title": "A", "summary": long, "chapters": chapters}
    metadata = {"title": "T", "style": {"notes": long}}
    begin(ledger, plan={"metadata": metadata, "global_entities": cast, "macro_arc": [arc]})
    with pytest.raises(ModelError):
        revise(ledger, path, model := Simulated(lambda *_: "rubbish"), FILLER * 6)
    request = model.requests[-1]
    assert size_of(request.messages) + len(dump_json(request.schema)) // 3 < 5500
