"""What a revision reports, and what it carries over."""

import pytest

from canonlog.compiler import Diagnostic
from canonlog.engine.store import (
    scratch_world,
    verify_world,
)
from tests.support.revising import (
    STORY,
    TO_MEI,
    blamed,
    current,
    event,
    given,
    revise,
    state,
    warned,
)
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO, change, codes, handover, tx

IDLE = tx(text="Rain fell.")
PURSES = {
    "types": {"purse": {"fields": {"gold": {"type": "int", "default": 0}}}},
    "entities": {"purse:a": {}, "purse:b": {}},
    "constraints": [
        {
            "id": "solvent",
            "check": {"type": "range", "object": "purse:*", "field": "gold", "min": 0},
        }
    ],
}


def pay(purse, amount):
    return tx(change(f"purse:{purse}", "gold", amount, op="add"))


def test_a_changed_handover_breaks_the_next_and_none_of_fifty_unrelated_events(tale):
    unrelated = [tx(change("clock:story", "day", day + 1, from_=day)) for day in range(1, 51)]
    given(tale, tx(creates=[{"id": "char:e", "location": "loc:inn"}]), STORY[1])
    given(tale, *unrelated[:10], handover(LIN, SHEN), *unrelated[10:25], handover(SHEN, ZHAO))
    given(tale, *unrelated[25:40], handover(ZHAO, MEI), *unrelated[40:])

    report = revise(tale, 14, handover(LIN, "char:e"))

    assert blamed(report) == {30: None, 46: 30}
    [stale] = report.broken[0].diagnostics
    assert (stale.code, stale.expected, stale.actual) == ("stale-from", SHEN, "char:e")
    assert stale.set_by.seq == 14
    assert not report.warnings
    assert current(tale).branch == "main"


def test_each_of_two_chains_is_blamed_on_its_own_first_break(tale):
    def day(old):
        return tx(change("clock:story", "day", old + 1, from_=old))

    both = tx(*handover(LIN, SHEN)["state_changes"], *day(1)["state_changes"])
    given(tale, both, handover(SHEN, MEI), day(2), handover(MEI, SHEN), day(3))
    assert blamed(revise(tale, 2)) == {3: None, 4: None, 5: 3, 6: 4}


def test_blame_follows_a_field_that_only_a_rule_reads(tale):
    walk = tx(change(ZHAO, "location", "loc:inn", from_="loc:vault"))
    stale = tx(change("clock:story", "day", 3, from_=2))
    start = tx(change(ZHAO, "location", "loc:vault"), change("clock:story", "day", 2))
    given(tale, start, walk, stale, handover(LIN, ZHAO))
    assert blamed(revise(tale, 2)) == {3: None, 4: None, 5: 3}


def test_blame_follows_a_sum_past_events_that_hold():
    with scratch_world(PURSES) as ledger:
        transfer = tx(*pay("a", -50)["state_changes"], *pay("b", 50)["state_changes"])
        given(ledger, pay("a", 50), transfer, pay("b", 5), pay("b", -40))
        assert blamed(revise(ledger, 2)) == {3: None, 5: 3}


def test_the_users_of_a_dropped_entity_each_have_a_fault_of_their_own(tale):
    given(tale, tx(creates=["char:bo"]), handover(LIN, "char:bo"), tx(deletes=["obj:sword"]))
    given(tale, tx(change("char:bo", "alive", False)))
    assert blamed(revise(tale, 2)) == {3: None, 5: None}


def test_the_users_of_an_entity_whose_creation_broke_wait_on_it(tale):
    given(tale, handover(LIN, SHEN), handover(SHEN, MEI, creates=["char:bo"]))
    given(tale, tx(change("char:bo", "alive", False)))
    assert blamed(revise(tale, 2)) == {3: None, 4: 3}


def test_evidence_keeps_the_old_numbers_after_an_insert():
    with scratch_world(PURSES) as ledger:
        given(ledger, pay("a", 5), IDLE, pay("a", 1), pay("a", -6))
        [overdrawn] = revise(ledger, 3, IDLE, pay("a", -1), is_insert=True).broken
        assert (overdrawn.seq, overdrawn.diagnostics[0].set_by.seq) == (5, 4)


def test_an_unclaimed_change_that_starts_elsewhere_is_a_warning(tale):
    given(
        tale, handover(LIN, SHEN), tx(change(KEY, "holder", SHEN)), tx(change(KEY, "holder", LIN))
    )
    report = revise(tale, 2, TO_MEI)
    assert report.ok
    assert warned(report) == [(3, "start-moved")]
    [warning] = report.warnings[0].diagnostics
    assert (warning.expected, warning.actual, warning.severity) == (SHEN, MEI, "warning")


def test_a_new_warning_of_the_compiler_is_listed_and_an_old_one_is_not():
    with scratch_world({"entities": {"a:b": {"x": 0}}, "severity": {"stale-from": "warning"}}) as w:
        given(w, *(tx(change("a:b", "x", new, from_=old)) for old, new in [(0, 1), (1, 2), (9, 3)]))
        assert warned(revise(w, 2)) == [(3, "stale-from")]
        assert codes(event(current(w), 3)) == ["stale-from"]


def test_author_id_about_and_remarks_are_carried_over(tale):
    remark = Diagnostic("changed-on-retry", "it drifted", severity="warning")
    given(tale, IDLE)
    given(tale, handover(LIN, SHEN, id="a"), by="gm", about={"path": [1, 2]}, remarks=(remark,))
    revise(tale, 2)
    again = event(current(tale), 2)
    assert (again.by, again.id, again.about) == ("gm", "a", {"path": [1, 2]})
    assert again.diagnostics == (remark,)


def test_a_replacement_inherits_id_and_about_but_not_the_author(tale):
    given(tale, handover(LIN, SHEN, id="a"), by="gm", about={"path": "1.2"})
    revise(tale, 2, TO_MEI, IDLE)
    heir, second = current(tale).events(2)
    assert (heir.id, heir.by) == ("a", "user")
    assert heir.about == {"path": "1.2", "revision": {"branch": "main", "seq": 2}}
    assert (second.id, second.about) == (None, {})


def test_rules_see_each_events_own_author():
    rule = {"id": "gm", "check": {"type": "equals", "field": "$by", "value": "gm"}}
    with scratch_world({"entities": {"a:b": {}}, "constraints": [rule]}) as ledger:
        first, second = tx(change("a:b", "x", 1)), tx(change("a:b", "y", 1))
        given(ledger, first, second, by="gm")
        assert revise(ledger, 2, first).ok
        assert revise(ledger, 2, second).is_refused
        assert revise(ledger, 2, second, by="gm").ok


def test_an_inserted_id_breaks_the_later_event_that_has_it(tale):
    given(tale, IDLE, tx(text="Dawn.", id="dawn"))
    report = revise(tale, 2, tx(text="Dawn.", id="dawn"), is_insert=True)
    assert [(f.seq, *codes(f)) for f in report.broken] == [(3, "duplicate-id")]
    assert report.revision.drop_broken(3).ok
    assert [e.id for e in current(tale).events(2)] == ["dawn", None]


def test_a_violation_is_admitted_again_but_no_other_is():
    with scratch_world(PURSES) as ledger:
        both = tx(*pay("a", -5)["state_changes"], *pay("b", -5)["state_changes"])
        given(ledger, pay("b", 5), both, allow_violations=True)
        assert revise(ledger, 2, pay("b", 6)).ok
        assert codes(event(current(ledger), 3)) == ["constraint"]
        assert blamed(revise(ledger, 2)) == {3: None}


@pytest.mark.parametrize(
    "meddling",
    [
        [change(SHEN, "name", "Someone")],
        [change(MEI, "aliases", ["Shen Yan"])],
        [change(SHEN, "name", "Someone"), change(MEI, "name", "Shen Yan")],
    ],
    ids=["nobody", "two", "another"],
)
def test_a_name_goes_on_meaning_whom_it_meant(tale, meddling):
    given(tale, IDLE, handover("Lin", "Shen Yan"), tx(change("Shen Yan", "alive", False)))
    given(tale, tx(creates=[{"id": "obj:cup", "holder": "Lin", "name": "Shen Yan's"}]))
    report = revise(tale, 2, tx(*meddling))
    assert warned(report) == [(3, "name-moved"), (4, "name-moved")]
    after = state(current(tale))
    assert (after[KEY]["holder"], after[SHEN]["alive"], after[MEI]["alive"]) == (SHEN, False, True)
    assert event(current(tale), 3).transaction == handover("Lin", SHEN)
    assert event(tale, 3).transaction == handover("Lin", "Shen Yan")


def test_a_name_is_pinned_in_a_set_a_creation_and_a_deletion(tale):
    given(tale, IDLE, tx(change(LIN, "believes", ["the vault is empty"], op="append")))
    given(tale, tx(creates=[{"id": "obj:cup", "holder": "Lin"}], deletes=["the sword"]))
    renames = (change(i, "name", i[:2]) for i in ("fact:vault-empty", "obj:sword"))
    assert revise(tale, 2, tx(*renames, change(MEI, "aliases", ["Lin"]))).ok
    after = state(current(tale))
    assert (after[LIN]["believes"], after["obj:cup"]["holder"]) == (["fact:vault-empty"], LIN)
    assert "obj:sword" not in after


def test_a_name_does_not_pass_to_a_namesake_of_one_who_is_gone(tale):
    given(
        tale, tx(creates=[{"id": "char:a", "name": "Guard"}]), tx(change("Guard", "alive", False))
    )
    report = revise(tale, 2, tx(creates=[{"id": "char:b", "name": "Guard"}]))
    assert [(f.seq, *codes(f)) for f in report.broken] == [(3, "unknown-object")]


@pytest.mark.parametrize(
    ("seq", "documents", "is_insert", "as_of"),
    [
        (2, [IDLE, IDLE], True, 5),
        (3, [IDLE], True, 4),
        (4, [IDLE], True, 3),
        (3, [IDLE, IDLE], False, 4),
        (2, [], False, 2),
        (3, [], False, 2),
    ],
)
def test_a_flashback_follows_its_event(tale, seq, documents, is_insert, as_of):
    given(tale, IDLE, tx(text="Noon."), tx(change(ZHAO, "alive", False)))
    given(tale, {"as_of": 3, "assertions": ["zhao-qi-alive"]})
    report = revise(tale, seq, *documents, is_insert=is_insert)
    assert list(current(tale).events())[-1].transaction["as_of"] == as_of
    assert warned(report) == ([(5, "flashback-moved")] if (seq, documents) == (3, []) else [])


def test_a_flashback_is_held_against_the_revised_past(tale):
    given(tale, IDLE, IDLE, {"as_of": 2, "assertions": ["zhao-qi-alive"]})
    death = tx(change(ZHAO, "alive", False))
    assert revise(tale, 3, death).ok
    assert [(f.seq, *codes(f)) for f in revise(tale, 2, death).broken] == [(4, "assertion-failed")]
    assert codes(revise(tale, 2, {"as_of": 3}).broken[0]) == ["unknown-event"]


def with_gems(domain):
    fields = domain["types"]["purse"]["fields"] | {"gems": {"type": "int", "default": 0}}
    return domain | {"types": {"purse": {"fields": fields}}}


def capped(domain, most):
    check = {"type": "range", "object": "purse:*", "field": "gold", "max": most}
    return domain | {"constraints": [*domain["constraints"], {"id": "cap", "check": check}]}


def test_a_change_of_domain_is_replayed_and_can_break():
    with scratch_world(PURSES) as ledger:
        given(ledger, pay("a", 5))
        assert ledger.evolve(capped(with_gems(PURSES), 10), "gm").ok
        given(ledger, tx(change("purse:b", "gems", 1)), {"as_of": 3})

        assert revise(ledger, 2, pay("a", 7)).ok
        assert state(current(ledger))["purse:a"] == {"gold": 7, "gems": 0}
        report = revise(ledger, 2, pay("a", 70))
        assert blamed(report) == {3: None, 4: 3}
        assert report.revision.keep_broken(3, allow_violations=True).ok
        assert event(current(ledger), 3).by == "gm"
        assert verify_world(ledger).ok


def test_the_first_domain_can_be_revised_and_a_later_one_does_not_undo_that():
    with scratch_world(PURSES) as ledger:
        ledger.evolve(with_gems(PURSES), "user")
        given(ledger, pay("a", 5))
        rich = capped(PURSES, 200) | {"entities": {"purse:a": {"gold": 100}, "purse:b": {}}}

        assert warned(revise(ledger, 1, rich)) == [(3, "start-moved")]

        revised = current(ledger)
        assert state(revised)["purse:a"] == {"gold": 105, "gems": 0}
        assert not revised.apply([pay("a", 100)], "user")[0].ok
        assert verify_world(revised).ok


def test_a_dropped_rule_is_not_brought_back_by_a_later_domain():
    with scratch_world(PURSES) as ledger:
        ledger.evolve(capped(PURSES, 10), "user")
        ledger.evolve(with_gems(capped(PURSES, 10)), "user")
        assert revise(ledger, 2).ok
        assert event(current(ledger), 2).domain == with_gems(PURSES)


def test_a_starting_value_that_now_takes_effect_is_a_warning():
    with scratch_world(PURSES) as ledger:
        given(ledger, pay("a", 5))
        ledger.evolve(PURSES | {"entities": {"purse:a": {"gold": 9}, "purse:b": {}}}, "user")
        assert warned(revise(ledger, 2)) == [(3, "overwritten")]


def test_running_totals_are_right_after_a_revision():
    total = {"type": "range", "field": {"total": "gold", "over": "purse:*"}, "max": 10}
    with scratch_world(PURSES | {"constraints": [{"id": "total", "check": total}]}) as ledger:
        given(ledger, pay("a", 2), pay("b", 3), {"as_of": 1}, pay("b", 5))
        assert blamed(revise(ledger, 2, pay("a", 3))) == {5: None}
        assert revise(ledger, 2, pay("a", 1)).ok
        assert verify_world(ledger).ok
