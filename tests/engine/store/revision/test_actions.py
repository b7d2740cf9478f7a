"""A later call is expanded again, at its own time, with its own dice and under its own IDs."""

import pytest

from canonlog.engine.store import (
    Edit,
    Revision,
    fork_branch,
    rename_entity,
    scratch_world,
    undo_steps,
    verify_world,
)
from tests.support.arena import ANN, ARENA, BO
from tests.support.revising import blamed, current, event, given, revise, state, warned
from tests.support.transactions import KEY, LIN, MEI, SHEN, act, change, codes, tx

IDLE = tx(text="Rain fell.")
NOON = "2020-05-01T12:00:00Z"
# The dice show in the evidence, which is all that a dry run gives back.
PEEK = {"do": 'assert roll("d1000000") == 0, "No luck"'}


@pytest.fixture
def arena():
    with scratch_world(ARENA) as ledger:
        yield ledger


def hit(who, points):
    return act("hit", who=who, by_how_much=points)


def give(giver, receiver):
    return act("give", giver=giver, thing=KEY, receiver=receiver)


def rolls(ledger):
    return [roll.total for each in ledger.events() for roll in each.effect.rolls]


def messages(report):
    return [found.message for finding in report.warnings for found in finding.diagnostics]


def test_a_call_is_expanded_on_the_revised_state_and_its_triggers_fire(arena):
    given(arena, hit(ANN, 1), hit(ANN, 2), hit(ANN, 3))
    report = revise(arena, 2, hit(ANN, 6))
    after = state(current(arena))[ANN]
    assert (after["hp"], after["alive"]) == (-1, False)
    assert warned(report) == [(4, "outcome-moved")]
    assert messages(report) == ["trigger death now leaves fighter:a.alive at false, not true"]
    assert messages(revise(current(arena), 2)) == [
        "trigger death now leaves fighter:a.alive at true, not false"
    ]


def test_what_moves_as_it_did_or_ends_where_it_did_is_no_warning(arena):
    step = act("move", who=ANN, how="step")
    given(arena, IDLE, hit(ANN, 1), step, act("wager", who=ANN), act("pray", who=ANN))
    given(arena, hit(ANN, 1) | tx(change(ANN, "hp", 5)))
    start = tx(change(ANN, "hp", 20), change(ANN, "moves", ["step"]), change(ANN, "luck", 0))
    report = revise(arena, 2, start, act("wager", who=ANN, stake=7))
    assert report.ok and not report.warnings
    assert state(current(arena))[ANN]["staked"] == 8


def test_a_call_that_leaves_another_value_is_a_warning(tale):
    given(tale, IDLE, act("drop", who=LIN, thing=KEY))
    [finding] = revise(tale, 2, act("go", who=LIN, to="loc:vault")).warnings
    [moved] = finding.diagnostics
    assert (moved.path, moved.object, moved.field) == ("actions[0]", KEY, "left_at")
    assert (moved.expected, moved.actual) == ("loc:inn", "loc:vault")


def test_a_creation_with_other_values_or_under_another_id_is_a_warning(arena):
    given(arena, IDLE, act("twin", who=BO))
    assert messages(revise(arena, 2, hit(BO, 1))) == [
        "action twin now leaves fighter:bo.hp at 9, not 10"
    ]
    assert messages(revise(arena, 2, tx(creates=["fighter:bo"]))) == [
        "action twin no longer creates fighter:bo",
        "action twin now creates fighter:bo-2",
    ]


def test_a_failed_requirement_has_its_evidence_and_takes_the_blame_for_what_follows(tale):
    given(tale, give(LIN, SHEN), IDLE, give(SHEN, LIN), give(LIN, MEI), give(MEI, SHEN))
    report = revise(tale, 2, give(LIN, MEI))
    assert blamed(report) == {4: None, 5: 4}
    [unmet] = report.broken[0].diagnostics
    assert (unmet.code, unmet.values["thing.holder"], unmet.set_by.seq) == ("requirement", MEI, 2)
    kept = report.revision.keep_broken(allow_violations=True)
    assert blamed(kept) == {4: None, 5: 4}
    assert kept.revision.amend([Edit(4, (give(MEI, LIN),))]).ok


def test_the_users_of_what_a_failed_call_created_wait_on_it(arena):
    given(arena, IDLE, act("wager", who=ANN), act("double", which="bet:1"))
    assert blamed(revise(arena, 2, hit(ANN, 10))) == {3: None, 4: 3}


def test_events_keep_their_time_and_a_new_one_takes_that_of_its_place(arena):
    given(arena, act("wager", who=ANN), act("wager", who=ANN), now=NOON)
    revision = Revision.begin(arena)
    new = (act("wager", who=BO),)
    assert revision.amend([Edit(2, new, is_insert=True), Edit(2, new)]).ok
    bets = [entity for i, entity in state(current(arena)).items() if i.startswith("bet:")]
    assert [bet["placed"] for bet in bets] == [NOON] * 3


def test_a_domain_that_comes_to_read_the_time_gets_that_of_each_event():
    plain = {"entities": {"a:b": {}}, "actions": {"stamp": {"do": 'a["b"].at = 1'}}}
    with scratch_world(plain) as ledger:
        given(ledger, IDLE, act("stamp"))
        revise(ledger, 2)
        assert "now" not in event(current(ledger), 2).to_json()
        revise(ledger, 1, plain | {"actions": {"stamp": {"do": 'a["b"].at = now'}}})
        assert state(current(ledger))["a:b"]["at"] == event(ledger, 3).context.now


def test_dice_stay_with_their_event_and_an_inserted_one_has_its_own(arena):
    given(arena, act("pray", who=ANN), act("pray", who=BO))
    report = revise(arena, 2, act("pray", who=BO), act("pray", who=BO), is_insert=True)
    thrown = rolls(current(arena))
    assert not report.warnings
    assert thrown[2:] == rolls(arena) and len(set(thrown)) == 4
    revise(current(arena), 2)
    assert rolls(current(arena)) == thrown[1:]


@pytest.mark.parametrize("dropped", [1, 2, 3])
def test_after_a_drop_no_new_event_meets_the_dice_of_one_that_had_its_number(arena, dropped):
    prayer = act("pray", who=ANN)
    given(arena, *[IDLE] * dropped, prayer, prayer, hit(BO, 1))
    assert Revision.begin(arena).amend(map(Edit, range(2, 2 + dropped))).ok
    given(current(arena), prayer, prayer, prayer)
    assert len(set(rolls(current(arena)))) == 5


def test_a_replacement_is_no_way_to_throw_again(arena):
    given(arena, act("pray", who=ANN))
    revise(arena, 2, act("pray", who=BO))
    assert rolls(current(arena)) == rolls(arena)


def test_dice_that_were_never_thrown_are_written_as_they_were_rehearsed(arena):
    given(arena, hit(ANN, 1), hit(BO, 1))
    blow = ARENA["actions"]["hit"] | {"do": 'who.hp += roll("d1000000")'}
    report = revise(arena, 1, ARENA | {"actions": ARENA["actions"] | {"hit": blow}})
    after = state(current(arena))
    assert [f.diagnostics[0].actual for f in report.warnings] == [after[i]["hp"] for i in (ANN, BO)]
    assert after[ANN]["hp"] != after[BO]["hp"]


@pytest.mark.parametrize("is_insert", [True, False])
def test_a_dry_run_meets_other_dice_and_a_retry_the_same(is_insert):
    with scratch_world(ARENA | {"actions": ARENA["actions"] | {"peek": PEEK}}) as ledger:
        given(ledger, act("pray", who=ANN))

        def seen(dry_run):
            edit = Edit(2, (act("peek"),), is_insert)
            [finding] = Revision.begin(ledger, dry_run=dry_run).amend([edit]).broken
            return finding.diagnostics[0].actual

        assert seen(dry_run=False) == seen(dry_run=False) != seen(dry_run=True)


def test_what_was_created_keeps_its_id_and_nothing_new_takes_one_that_is_to_come(arena):
    given(arena, act("wager", who=ANN, stake=1), act("wager", who=ANN, stake=2))
    given(arena, tx(creates=[{"id": "bet:3", "backs": BO, "stake": 3}]), act("double", which=2))

    def stakes():
        return {i: e["stake"] for i, e in state(current(arena)).items() if i.startswith("bet:")}

    assert not revise(arena, 2, act("wager", who=BO, stake=9), is_insert=True).warnings
    assert stakes() == {"bet:1": 1, "bet:2": 4, "bet:3": 3, "bet:4": 9}
    assert not revise(arena, 2).warnings
    assert stakes() == {"bet:2": 4, "bet:3": 3}
    assert revise(arena, 3, IDLE, act("wager", who=BO, stake=5)).ok
    assert stakes() == {"bet:1": 1, "bet:2": 10, "bet:3": 3}
    assert verify_world(arena).ok


def test_a_name_in_an_argument_goes_on_meaning_whom_it_meant(arena):
    given(arena, IDLE, hit("Ann", 1), act("twin", who="Ann"))
    report = revise(arena, 2, tx(change(ANN, "name", "Cy"), change(BO, "aliases", ["Ann"])))
    assert [d.path for f in report.warnings for d in f.diagnostics if d.code == "name-moved"] == [
        "actions[0].args.who"
    ] * 2
    assert event(current(arena), 3).transaction == hit(ANN, 1)
    assert state(current(arena))["fighter:ann"]["hp"] == 9


def test_a_bare_number_does_not_pass_to_a_namesake(arena):
    given(arena, act("wager", who=ANN), act("double", which=1))
    report = revise(arena, 2, tx(creates=[{"id": "bet:x", "name": "1", "stake": 1}]))
    assert codes(report.broken[0]) == ["unknown-object"]


def test_a_later_domain_does_not_undo_a_revised_trigger(arena):
    [death] = ARENA["triggers"]
    rest = {"id": "rest", "for": "fighter", "when": "hp > 99", "do": "hp = 99"}
    arena.evolve(ARENA | {"triggers": [death, rest]}, "user")
    frail = death | {"when": "hp <= 5 and alive"}
    assert revise(arena, 1, ARENA | {"triggers": [frail]}).ok
    assert event(current(arena), 2).domain["triggers"] == [frail, rest]


def test_a_field_that_a_later_domain_derives_is_not_said_to_be_overwritten(arena):
    given(arena, IDLE, act("wager", who=BO))
    fields = ARENA["types"]["fighter"]["fields"]
    count = {"type": "int", "derived": "len([b for b in bet if b.backs == self])"}
    arena.evolve(
        ARENA | {"types": ARENA["types"] | {"fighter": {"fields": fields | {"staked": count}}}}, "x"
    )
    report = revise(arena, 2, act("wager", who=ANN, stake=5))
    assert report.ok and not report.warnings
    assert state(current(arena))[ANN]["staked"] == 1


def test_after_an_undo_or_on_a_fork_a_call_meets_the_same_dice(arena):
    given(arena, act("pray", who=ANN))
    for other in (fork_branch(arena, "side", 1), undo_steps(arena).ledger):
        given(other, act("pray", who=BO))
        assert rolls(other) == rolls(arena)


def test_a_rename_rewords_triggers_and_actions(arena):
    [death] = ARENA["triggers"]
    who = {"type": "ref", "to": "fighter", "description": "Anyone but Ann."}
    cheer = {"description": "Ann cheers.", "params": {"who": who}, "do": "who.hp += 1"}
    words = {"triggers": [death | {"rule": "Even Ann dies"}], "actions": {"cheer": cheer}}
    arena.evolve(ARENA | words, "user")
    assert rename_entity(arena, "Ann", "Cy", "user").rules == ("death", "cheer")
    assert "Ann" not in str({key: event(arena, 4).domain[key] for key in words})


def test_a_derived_name_follows_a_rename(arena):
    fields = ARENA["types"]["bet"]["fields"] | {
        "name": {"type": "text", "nullable": True, "derived": "backs.name"}
    }
    assert arena.evolve(ARENA | {"types": ARENA["types"] | {"bet": {"fields": fields}}}, "user").ok
    given(arena, act("wager", who=ANN))
    assert rename_entity(arena, ANN, "Cy", "user").ok
    assert state(arena)["bet:1"]["name"] == "Cy"
