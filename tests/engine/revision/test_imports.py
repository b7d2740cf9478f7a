"""An import's events stand or fall together."""

import pytest

from canonlog.engine.errors import InputError
from canonlog.engine.log import branches, integrity, worlds
from canonlog.engine.revision import repairs
from tests.support.revising import blamed, current, event, given, revise, state, warned
from tests.support.transactions import change, codes, tx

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
    with worlds.scratch(DOMAIN) as ledger:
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
    assert integrity.verify(revised).ok


def test_a_broken_import_can_be_kept_and_then_stays_admitted(ledger):
    report = revise(ledger, 2, chief(4))
    assert blamed(report) == {3: None, 5: 3}
    assert repairs.keep(report.revision, 3, allow_violations=True).ok
    assert event(current(ledger), 4).load == {"first": 3, "allow_violations": True}
    again = revise(current(ledger), 2, chief(3))
    assert again.ok and not again.warnings


def test_an_import_is_dropped_and_undone_whole(ledger):
    assert repairs.drop(revise(ledger, 3).revision).ok
    assert list(state(current(ledger))) == ["rep:chief"]
    assert [undone.seq for undone in branches.undo(ledger, 2).events] == [3, 4, 5]
    with pytest.raises(InputError, match="revised whole, as 3"):
        revise(ledger, 4)


def test_an_update_does_not_make_half_of_an_entity_that_is_gone():
    with worlds.scratch(DOMAIN) as ledger:
        given(ledger, chief(10))
        load(ledger, {"rep:chief": {"quota": 11}})
        assert codes(revise(ledger, 2).broken[0]) == ["unknown-object"]


def test_a_row_that_now_replaces_a_value_is_a_warning(ledger):
    early = tx(creates=[{"id": "rep:ann", "quota": 7}])
    assert warned(revise(ledger, 3, early, is_insert=True)) == [(3, "overwritten")]
