"""An import's events stand or fall together."""

import pytest

from canonlog.engine.errors import InputError
from canonlog.engine.store import (
    Loader,
    scratch_world,
    undo_steps,
    verify_world,
)
from tests.support.arena import ANN, ARENA
from tests.support.revising import blamed, current, event, given, revise, state, warned
from tests.support.transactions import act, change, codes, tx

FIELDS = {"boss": {"type": "ref", "to": "rep"}, "quota": {"type": "int"}}
CAP = {"type": "range", "object": "rep:*", "field": "quota", "max": {"field": "boss.quota"}}
DOMAIN = {"types": {"rep": {"fields": FIELDS}}, "constraints": [{"id": "cap", "check": CAP}]}


def chief(quota):
    return tx(creates=[{"id": "rep:chief", "quota": quota}])


def load(ledger, *parts, **options):
    with ledger.loader("importer", **options) as loader:
        for line, rows in enumerate(parts, start=2):
            loader.add(rows, {"reps.csv, line": dict.fromkeys(rows, line)})
        list(loader.settle())
        assert loader.is_sound


@pytest.fixture
def ledger():
    """Events 3 and 4 are one import, whose first part refers to its second."""
    with scratch_world(DOMAIN) as ledger:
        given(ledger, chief(10))
        ann, bo = {"boss": "rep:bo", "quota": 1}, {"boss": "rep:chief", "quota": 5}
        load(ledger, {"rep:ann": ann}, {"rep:bo": bo})
        given(ledger, tx(change("rep:ann", "quota", 2)))
        yield ledger


def test_an_import_is_carried_over_with_its_sources(ledger):
    report = revise(ledger, 2, tx(text="Monday."), is_insert=True)
    revised = current(ledger)
    assert report.ok and not report.warnings
    assert state(revised) == state(ledger)
    assert [each.load["first"] for each in revised.events(4, 5)] == [4, 4]
    assert event(revised, 5).sources == {"reps.csv, line": {"rep:bo": 3}}
    assert verify_world(revised).ok


def test_a_broken_import_can_be_kept_and_then_stays_admitted(ledger):
    report = revise(ledger, 2, chief(4))
    assert blamed(report) == {3: None, 5: 3}
    assert report.revision.keep_broken(3, allow_violations=True).ok
    assert event(current(ledger), 4).load == {"first": 3, "allow_violations": True}
    again = revise(current(ledger), 2, chief(3))
    assert again.ok and not again.warnings


def test_an_import_is_dropped_and_undone_whole(ledger):
    assert revise(ledger, 3).revision.drop_broken().ok
    assert list(state(current(ledger))) == ["rep:chief"]
    assert [undone.seq for undone in undo_steps(ledger, 2).events] == [3, 4, 5]
    with pytest.raises(InputError, match="revised whole, as 3"):
        revise(ledger, 4)


def test_an_update_does_not_make_half_of_an_entity_that_is_gone():
    with scratch_world(DOMAIN) as ledger:
        given(ledger, chief(10))
        load(ledger, {"rep:chief": {"quota": 11}})
        assert codes(revise(ledger, 2).broken[0]) == ["unknown-object"]


def test_a_row_that_now_replaces_a_value_is_a_warning(ledger):
    early = tx(creates=[{"id": "rep:ann", "quota": 7}])
    assert warned(revise(ledger, 3, early, is_insert=True)) == [(3, "overwritten")]


def test_derived_fields_follow_the_revised_state_and_are_no_part_of_the_rows():
    with scratch_world(ARENA) as ledger:
        given(ledger, tx(creates=["fighter:c"]))
        rows = {"fighter:d": {"hp": 0}, "bet:x": {"backs": ANN, "stake": 2}}
        load(ledger, rows, {"bet:y": {"backs": "fighter:d", "stake": 3}})

        report = revise(ledger, 2, act("wager", who=ANN, stake=5))
        after = state(current(ledger))
        assert report.ok and not report.warnings
        assert (after[ANN]["staked"], after["fighter:d"]["staked"]) == (7, 3)
        assert after["fighter:d"]["alive"], "an import fires no trigger"

        fields = ARENA["types"]["fighter"]["fields"] | {"staked": {"type": "int"}}
        revise(ledger, 1, ARENA | {"types": ARENA["types"] | {"fighter": {"fields": fields}}})
        assert not any("staked" in entity for entity in state(current(ledger)).values())


def test_an_import_is_judged_at_its_own_time():
    fields = {"due": {"type": "datetime"}}
    rule = {"id": "ahead", "for": "job", "when": "changed(due)", "check": "due > now"}
    with scratch_world({"types": {"job": {"fields": fields}}, "constraints": [rule]}) as ledger:
        given(ledger, tx(text="Monday."))
        with ledger.writer() as writer:
            loader = Loader(writer, "importer", now="2020-01-01T00:00:00Z")
            loader.add({"job:a": {"due": "2020-06-01T00:00:00Z"}}, {})
        report = revise(ledger, 2)
        assert report.ok and not report.warnings
        assert event(current(ledger), 2).context.now == "2020-01-01T00:00:00Z"
