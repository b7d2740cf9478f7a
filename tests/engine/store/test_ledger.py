"""Transactions, the past, branches and evolution, on every store."""

import pytest

from canonlog.engine.errors import InputError
from canonlog.engine.store import (
    create_world,
    field_history,
    find_violations,
    fork_branch,
    open_world,
    take_snapshot,
    verify_world,
)
from tests.support.transactions import KEY, LIN, MEI, SHEN, change, codes, handover, tx


@pytest.fixture
def ledger(place):
    create_world(place, "narrative-example", "user")
    with open_world(place) as ledger:
        yield ledger
        assert verify_world(ledger).diagnostics == ()


def apply(ledger, transaction, **options):
    [receipt] = ledger.apply([transaction], "user", **options)
    return receipt


def holder(ledger, at=None):
    return take_snapshot(ledger, KEY, at)[KEY]["holder"]


def domain_with(ledger, check):
    with ledger.view() as view:
        document = view.domain.document
    return {**document, "constraints": [{"id": "new", "rule": "A new rule", "check": check}]}


def test_a_receipt_means_that_others_see_the_change(ledger, place):
    assert apply(ledger, handover(LIN, SHEN)).seq == 2
    with open_world(place) as other:
        assert (other.head(), holder(other)) == (ledger.head(), SHEN)


def test_a_repeated_id_gets_its_first_receipt(ledger):
    first = apply(ledger, handover(LIN, SHEN, id="scene"))
    apply(ledger, handover(SHEN, LIN))
    spelled_out = {"deletes": [], **dict(reversed(handover(LIN, SHEN, id="scene").items()))}
    assert apply(ledger, spelled_out, expect_seq=1) == first
    assert codes(apply(ledger, handover(LIN, MEI, id="scene"))) == ["duplicate-id"]
    assert (ledger.head().seq, holder(ledger)) == (3, LIN)


def test_an_id_repeated_within_a_batch_applies_once(ledger):
    receipts = ledger.apply([handover(LIN, SHEN, id="scene")] * 2, "user")
    assert [receipt.seq for receipt in receipts] == [2, 2]


def test_a_rejection_is_recorded_and_uses_up_neither_id_nor_seq(ledger):
    assert codes(apply(ledger, handover(MEI, SHEN, id="scene"))) == ["stale-from"]
    assert apply(ledger, handover(LIN, SHEN, id="scene")).seq == 2
    [rejection] = ledger.notes("rejections")
    assert rejection["transaction"] == handover(MEI, SHEN, id="scene")


def test_an_atomic_batch_commits_all_or_none(ledger):
    batch = [handover(LIN, SHEN), handover(LIN, MEI), handover(SHEN, MEI)]
    receipts = ledger.apply(batch, "user", atomic=True)
    assert list(map(codes, receipts)) == [["aborted"], ["stale-from"], ["aborted"]]
    assert (ledger.head().seq, holder(ledger)) == (1, LIN)
    assert [receipt.seq for receipt in ledger.apply(batch, "user")] == [2, None, 3]


def test_a_dry_run_judges_in_turn_and_writes_nothing(ledger):
    batch = [handover(LIN, SHEN), handover(SHEN, MEI), handover(LIN, MEI)]
    receipts = ledger.apply(batch, "user", dry_run=True)
    assert [(r.ok, r.seq) for r in receipts] == [(True, None), (True, None), (False, None)]
    assert (ledger.head().seq, ledger.notes("rejections")) == (1, [])


def test_a_conflict_carries_the_expected_and_the_actual_seq(ledger):
    batch = [handover(LIN, SHEN), handover(SHEN, MEI)]
    assert [receipt.seq for receipt in ledger.apply(batch, "user", expect_seq=1)] == [2, 3]
    [conflict] = apply(ledger, handover(MEI, LIN), expect_seq=1).diagnostics
    assert (conflict.code, conflict.expected, conflict.actual) == ("conflict", 1, 3)


def test_any_text_survives_in_every_part_of_an_event(ledger):
    text = "a\0b\x01 %s ? ' \\u0000 😀"
    renaming = tx(change(KEY, "name", text, quote=text), id=text, text=text)
    assert ledger.apply([renaming], text)[0].ok
    last = field_history(ledger, text, "name")[-1]
    assert (last.new, last.by, last.quote) == (text, text, text)
    assert apply(ledger, renaming).seq == 2


def test_each_entity_in_the_past_is_as_replay_has_it(ledger):
    story = [
        tx(change("obj:cup", "holder", MEI), creates=[{"id": "obj:cup", "name": "a cup"}]),
        tx(change("obj:cup", "holder", None), change("obj:cup", "left_at", "loc:inn")),
        handover(LIN, SHEN),
        tx(change("obj:cup", "definition", "Chipped"), deletes=["obj:cup"]),
        tx(creates=["obj:brief"], deletes=["obj:brief"]),
    ]
    assert all(receipt.ok for receipt in ledger.apply(story, "user"))
    draft = fork_branch(ledger, "draft", 3)
    assert draft.apply([tx(change("obj:cup", "name", "a mug")), tx(), tx()], "user")[0].ok
    for branch in (ledger, draft):
        for seq in range(1, 7):
            replayed = {}
            for event in branch.events(1, seq):
                replayed |= event.effect.fold(replayed.get)
            with branch.view(seq) as view:
                for entity_id in (KEY, "obj:cup", "obj:brief", "obj:never"):
                    entity = replayed.get(entity_id)
                    assert repr(view.state.entity(entity_id)) == repr(entity)
                    is_deleted = entity is None and entity_id in replayed
                    assert view.state.was_deleted(entity_id) == is_deleted
            assert dict(take_snapshot(branch, at=seq)) == {
                i: entity for i, entity in replayed.items() if entity is not None
            }


@pytest.mark.parametrize("seq", [0, 2])
def test_an_event_that_is_not_there_is_refused(ledger, seq):
    with pytest.raises(InputError, match="runs from 1 to 1"):
        holder(ledger, seq)


@pytest.mark.parametrize("in_one_batch", [False, True])
def test_a_flashback_is_judged_by_the_past_and_changes_nothing(ledger, in_one_batch):
    story = [
        handover(LIN, SHEN),
        tx(change("char:zhao-qi", "alive", False)),
        tx(assertions=["zhao-qi-alive"], as_of=2),
        tx(assertions=["zhao-qi-alive"], as_of=3),
        handover(LIN, MEI, as_of=1),
        tx(as_of=9),
    ]
    receipts = ledger.apply(story, "user") if in_one_batch else [apply(ledger, t) for t in story]
    expected = [[], ["assertion-failed"], ["schema"], ["unknown-event"]]
    assert (list(map(codes, receipts[2:])), holder(ledger)) == (expected, SHEN)


def test_a_fork_copies_no_event_and_goes_its_own_way(ledger):
    ledger.apply([handover(LIN, SHEN, id="shared"), handover(SHEN, LIN, id="late")], "user")
    draft = fork_branch(ledger, "draft", 2)
    assert apply(draft, handover(LIN, SHEN, id="shared")).seq == 2
    assert apply(draft, handover(SHEN, MEI, id="late")).seq == 3
    assert (holder(ledger), holder(draft), holder(draft, 1)) == (LIN, MEI, LIN)
    assert [step.new for step in field_history(draft, KEY, "holder")] == [LIN, SHEN, MEI]
    with ledger.store.reading():
        assert [record.seq for record in ledger.store.log.own_records("draft")] == [3]


def test_evolving_is_an_event_and_binds_what_follows(ledger):
    domain = domain_with(ledger, {"type": "unique", "object": "obj:*", "field": "holder"})
    assert ledger.evolve(domain, "user", dry_run=True).seq is None
    assert [ledger.evolve(domain, "user").seq for _ in range(2)] == [2, 2]
    assert codes(apply(ledger, tx(change("obj:sword", "holder", LIN)))) == ["constraint"]
    with ledger.view(1) as before:
        assert before.domain.document != domain


def test_a_rule_that_the_state_breaks_is_refused_unless_allowed(ledger):
    domain = domain_with(ledger, {"type": "equals", "object": KEY, "field": "holder", "value": MEI})
    assert codes(ledger.evolve(domain, "user")) == ["constraint"]
    assert ledger.evolve(domain, "user", allow_violations=True).seq == 2
    assert codes(find_violations(ledger)) == ["constraint"]
