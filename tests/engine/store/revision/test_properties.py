"""What holds of every revision, over generated histories."""

from hypothesis import given as for_all
from hypothesis import settings
from hypothesis import strategies as st

from canonlog.engine.store import (
    fork_branch,
    scratch_world,
    undo_steps,
    verify_world,
)
from tests.support.arena import ANN, ARENA, BO
from tests.support.revising import current, event, revise, state
from tests.support.transactions import act, change, tx

PEOPLE = ["p:a", "p:b", "p:c"]
DOMAIN = {
    "types": {
        "p": {"fields": {"gold": {"type": "int", "default": 2}}},
        "key": {"fields": {"holder": {"type": "ref", "to": "p"}}},
    },
    "entities": {"p:a": {}, "p:b": {}, "key:k": {"holder": "p:a"}},
    "constraints": [
        {"id": "solvent", "check": {"type": "range", "object": "p:*", "field": "gold", "min": 0}}
    ],
    "assertions": {
        "a-has-it": {"type": "equals", "object": "key:k", "field": "holder", "value": "p:a"}
    },
}

person = st.sampled_from(PEOPLE)
transaction = st.one_of(
    st.builds(lambda a, b: tx(change("key:k", "holder", b, from_=a)), person, person),
    st.builds(lambda b: tx(change("key:k", "holder", b)), person),
    st.builds(lambda p, n: tx(change(p, "gold", n, op="add")), person, st.integers(-3, 3)),
    st.builds(lambda p: tx(creates=[p]), person),
    st.builds(lambda p: tx(deletes=[p]), person),
    st.builds(lambda seq: {"as_of": seq, "assertions": ["a-has-it"]}, st.integers(1, 4)),
)
history = st.lists(transaction, min_size=8, max_size=25)
fighter = st.sampled_from([ANN, BO, "Ann", "fighter:ann"])
bet = st.sampled_from(["bet:1", "bet:2", "bet:3"])
deed = st.one_of(
    st.builds(lambda who, n: act("hit", who=who, by_how_much=n), fighter, st.integers(1, 10)),
    st.builds(
        lambda name, who: act(name, who=who), st.sampled_from(["pray", "wager", "twin"]), fighter
    ),
    st.builds(lambda who: act("wager", who=who), fighter),
    st.builds(lambda which: act("double", which=which), bet),
    st.builds(lambda doomed: tx(deletes=[doomed]), bet | fighter),
)
deeds = st.lists(deed, min_size=8, max_size=25)
quickly = settings(max_examples=40)


def lived(ledger, transactions, data):
    """Keeps what is accepted, and picks one of those events."""
    ledger.apply([tx(change("key:k", "holder", "p:b")), *transactions], "gm")
    return data.draw(st.integers(2, ledger.head().seq))


def content(ledger):
    return [(e.by, e.transaction, e.about, e.effect) for e in ledger.events()]


@quickly
@for_all(history, st.data())
def test_revising_an_event_to_itself_changes_nothing(transactions, data):
    with scratch_world(DOMAIN) as ledger:
        seq = lived(ledger, transactions, data)
        report = revise(ledger, seq, event(ledger, seq).transaction)
        assert report.ok and not report.warnings
        assert content(current(ledger)) == content(ledger)
        assert state(current(ledger)) == state(ledger)
        assert not list(ledger.store.notes.read("model_calls"))


@quickly
@for_all(history, st.lists(transaction, max_size=2), st.booleans(), st.data())
def test_a_revised_branch_is_what_a_fresh_world_makes_of_the_same(transactions, new, inserts, data):
    new = [each for each in new if "as_of" not in each]
    inserts = inserts and bool(new)
    with scratch_world(DOMAIN) as ledger, scratch_world(DOMAIN) as fresh:
        seq = lived(ledger, [each for each in transactions if "as_of" not in each], data)
        old = [(e.seq, e.transaction) for e in ledger.events(2)]
        wanted = [*old[: seq - 2], *((None, each) for each in new), *old[seq - 1 - inserts :]]
        receipts = fresh.apply([each for _, each in wanted], "gm")
        rejected = [n for (n, _), receipt in zip(wanted, receipts, strict=True) if not receipt.ok]

        report = revise(ledger, seq, *new, is_insert=inserts)

        if None in rejected:
            assert not report.ok and current(ledger).branch == "main"
            return
        assert [finding.seq for finding in report.broken] == rejected
        assert report.ok or report.revision.drop_broken().ok
        assert state(current(ledger)) == state(fresh)
        assert [e.effect for e in current(ledger).events()] == [e.effect for e in fresh.events()]


@quickly
@for_all(history, history, transaction, st.data())
def test_no_branch_is_affected_by_another(transactions, later, new, data):
    with scratch_world(DOMAIN) as main:
        seq = lived(main, transactions, data)
        side = fork_branch(main, "side", seq)
        side.apply(later, "gm")
        before = [(each.head(), state(each)) for each in (main, side)]

        report = revise(main, seq, new)
        if not report.ok and not report.is_refused:
            report = report.revision.keep_broken()
            assert report.ok or report.revision.drop_broken().ok
        undo_steps(side).ledger.apply(later, "gm")

        assert [(each.head(), state(each)) for each in (main, side)] == before
        assert verify_world(main).ok


@quickly
@for_all(deeds)
def test_calls_that_are_only_renumbered_do_what_they_did(transactions):
    with scratch_world(ARENA) as ledger:
        ledger.apply([act("pray", who=ANN), *transactions], "gm")
        report = revise(ledger, 2, tx(text="Dawn."), is_insert=True)
        assert report.ok and not report.warnings
        assert content(current(ledger))[2:] == content(ledger)[1:]


@quickly
@for_all(deeds, st.lists(deed, max_size=2), st.booleans(), st.data())
def test_whatever_calls_hold_in_rehearsal_can_be_written(transactions, new, inserts, data):
    with scratch_world(ARENA) as ledger:
        ledger.apply([act("pray", who=ANN), *transactions], "gm")
        seq = data.draw(st.integers(2, ledger.head().seq))
        report = revise(ledger, seq, *new, is_insert=inserts and bool(new))
        assert all(f.because is None or f.because <= f.seq for f in report.broken)
        assert report.ok or report.is_refused or report.revision.drop_broken().ok
        after = state(current(ledger))
        for entity_id in (i for i in after if i.startswith("fighter:")):
            stakes = (e["stake"] for e in after.values() if e.get("backs") == entity_id)
            assert after[entity_id]["staked"] == sum(stakes)
        assert verify_world(ledger).ok
