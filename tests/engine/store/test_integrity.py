"""Every kind of tampering that `verify` must find, and what `rebuild` makes of it."""

import pytest

from canonlog import World
from canonlog.engine.errors import StoreError
from canonlog.engine.store.events import digest
from tests.support.bank import BANK, payment
from tests.support.stores import postgres_in_soak
from tests.support.tampering import run_sql
from tests.support.transactions import codes

THIRD = "WHERE branch = 'main' AND seq = 3"

LOG_DAMAGE = {
    "edited": f"UPDATE events SET body = replace(body, 'user', 'else') {THIRD}",
    "garbled": f"UPDATE events SET body = '[' {THIRD}",
    "rehashed": f"UPDATE events SET hash = 'f00' {THIRD}",
    "relabelled id": f"UPDATE events SET id = 'other' {THIRD}",
    "relabelled kind": f"UPDATE events SET kind = 'evolve' {THIRD}",
    "removed": f"DELETE FROM events {THIRD}",
    "first removed": "DELETE FROM events WHERE seq = 1",
    "all removed": "DELETE FROM events",
    "reordered": (
        f"UPDATE events SET seq = 99 {THIRD}; UPDATE events SET seq = 3 WHERE id = 'p4'; "
        "UPDATE events SET seq = 4 WHERE seq = 99"
    ),
    "replayed": f"INSERT INTO events SELECT branch, 5, kind, NULL, hash, body FROM events {THIRD}",
    "put first": f"INSERT INTO events SELECT branch, 0, kind, 'x', hash, body FROM events {THIRD}",
    "edited on a branch": "UPDATE events SET body = body || ' ' WHERE branch = 'draft'",
    "fork moved back": "UPDATE branches SET forked_at = 1 WHERE name = 'draft'",
    "fork moved on": "UPDATE branches SET forked_at = 4 WHERE name = 'draft'",
    "fork past the end": "UPDATE branches SET forked_at = 9 WHERE name = 'draft'",
    "own parent": "UPDATE branches SET parent = 'draft' WHERE name = 'draft'",
    "orphaned": "UPDATE branches SET parent = 'gone' WHERE name = 'draft'",
    "main given a parent": "UPDATE branches SET parent = 'draft' WHERE name = 'main'",
    "branch removed": "DELETE FROM branches WHERE name = 'draft'",
    "all branches removed": "DELETE FROM branches",
}

PROJECTION_DAMAGE = {
    "value": """UPDATE entities SET fields = '{"gold":7}' WHERE id = 'purse:b'""",
    "type": """UPDATE entities SET fields = '{"gold":3.0}' WHERE fields = '{"gold":3}'""",
    "not JSON": "UPDATE entities SET fields = '{' WHERE id = 'obj:key'",
    "not an entity": "UPDATE entities SET fields = '[]' WHERE id = 'obj:key'",
    "entity deleted": "UPDATE entities SET fields = NULL WHERE id = 'obj:key'",
    "entity removed": "DELETE FROM entities WHERE branch = 'draft' AND id = 'obj:key'",
    "entity added": "INSERT INTO entities VALUES ('main', 'obj:new', '{}')",
    "history edited": f"""UPDATE history SET "by" = 'else' {THIRD}""",
    "history removed": f"DELETE FROM history {THIRD}",
    "index removed": "DELETE FROM lookup WHERE entity = 'obj:key'",
    "index added": "INSERT INTO lookup VALUES ('main', '~x', 'name', 'obj:key')",
    "tally": "UPDATE tallies SET value = '7'",
    "not a tally": "UPDATE tallies SET value = 'sNaN'",
}


@pytest.fixture
def bank(place):
    """main has events 1 to 4, and draft has its own event 3."""
    with World.create(place, BANK) as bank:
        bank.apply_many(payment(f"p{seq}", id=f"p{seq}") for seq in (2, 3, 4))
        bank.fork("draft", at=2).apply(payment("other"))
        assert bank.verify().ok
        yield bank


@postgres_in_soak
@pytest.mark.parametrize("damage", LOG_DAMAGE)
def test_a_damaged_log_is_found_and_neither_rebuilt_nor_dumped(bank, place, damage):
    run_sql(place, LOG_DAMAGE[damage])
    with World.open(place) as reopened:
        assert set(codes(reopened.verify())) == {"broken-log"}
        assert not reopened.verify(head="0" * 64).ok
    for work in (bank.rebuild, lambda: bank.dump("dump.jsonl")):
        with pytest.raises(StoreError, match="is damaged"):
            work()


@postgres_in_soak
@pytest.mark.parametrize("damage", PROJECTION_DAMAGE)
def test_a_damaged_projection_is_found_and_rebuilt(bank, place, damage):
    before = bank.state().to_json(), bank.why("purse:b")
    run_sql(place, PROJECTION_DAMAGE[damage])
    assert set(codes(bank.verify())) == {"stale-projection"}
    bank.rebuild()
    assert bank.verify().ok
    assert (bank.state().to_json(), bank.why("purse:b")) == before


def test_an_edit_with_its_hash_made_to_match_breaks_the_next_link(bank, place):
    body = next(bank.log(3)).body.replace(b"user", b"else")
    run_sql(place, f"UPDATE events SET body = '{body.decode()}', hash = '{digest(body)}' {THIRD}")
    [found] = bank.verify().diagnostics
    assert found.message.startswith("event 4 of main does not follow")


@pytest.mark.parametrize("damage", ["edited", "removed", "reordered"])
def test_a_past_state_is_never_replayed_from_a_damaged_log(bank, place, damage):
    bank.apply(payment("p5"))
    run_sql(place, LOG_DAMAGE[damage])
    with pytest.raises(StoreError, match="damaged at event 3"):
        bank.state(at=4)


def test_a_cut_off_tail_shows_in_the_history_and_after_that_by_a_known_head(bank, place):
    earlier, head = (event.hash for event in bank.log(3))
    run_sql(place, "DELETE FROM events WHERE seq = 4")
    assert codes(bank.verify()) == ["broken-log"]
    bank.rebuild()
    assert bank.verify(head=earlier.upper()).ok
    assert codes(bank.verify(head=head)) == ["broken-log"]


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE events SET body = '{}'",
        "DELETE FROM events",
        "UPDATE branches SET forked_at = 1",
        "DELETE FROM branches",
    ],
)
def test_the_tables_refuse_a_careless_edit(bank, place, script):
    with pytest.raises(Exception, match="append-only"):
        run_sql(place, script, past_guards=False)


@pytest.mark.parametrize(
    "script",
    [
        f"UPDATE events SET body = CAST(x'ff' AS TEXT) {THIRD}",
        "UPDATE events SET body = replace(body, 'types', CAST(x'ff' AS TEXT)) WHERE seq = 1",
        f"UPDATE events SET seq = 'three' {THIRD}",
        "UPDATE branches SET forked_at = 'two' WHERE name = 'draft'",
        """UPDATE history SET "by" = x'ff'""",
        "UPDATE tallies SET value = x'ff'",
    ],
)
@pytest.mark.parametrize("new_place", ["sqlite"], indirect=True)
def test_a_value_of_the_wrong_type_is_a_finding_and_no_crash(bank, place, cli, script):
    run_sql(place, script)
    result = cli("verify", place, "--json")
    assert (result.status, result.json["ok"]) == (1, False)


@pytest.mark.parametrize("new_place", ["sqlite"], indirect=True)
def test_a_bad_byte_in_a_transaction_is_reported_as_damage(bank, place):
    bad = "replace(body, 'state_changes', CAST(x'ff' AS TEXT))"
    run_sql(place, f"UPDATE events SET body = {bad} {THIRD}")
    with pytest.raises(StoreError, match="is damaged"):
        next(bank.log(3)).to_json()
