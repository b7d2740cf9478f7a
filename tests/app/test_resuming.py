"""A file that went in only in part, and what `evolve` says of the rules."""

import pytest

from tests.support.given import call

DAY = {"actions": [call("time_passes")]}
LOST, FOUND = ({"actions": [call("go", who="Mei", to=place)]} for place in ("mill", "ferry"))


def day(world):
    return world.state()["clock:story"]["day"]


@pytest.mark.parametrize("flags", [[], ["--keep-going"]])
def test_it_is_not_applied_twice_by_being_run_again(cli, world, flags):
    assert "--resume" in cli("apply", "tale.db", "-", *flags, stdin=[DAY, DAY, LOST, DAY]).err
    reached, mended = day(world), [DAY, DAY, FOUND, DAY]

    refusal = cli("apply", "tale.db", "-", stdin=mended)
    assert (refusal.status, day(world)) == (2, reached)
    assert "transaction 1 is already in the log as event 2" in " ".join(refusal.err.split())

    assert cli("apply", "tale.db", "-", "--resume", stdin=mended).status == 0
    assert (day(world), world.seq) == (4, 5)
    assert cli("apply", "tale.db", "-", stdin=mended).status == 0
    assert day(world) == 7


def test_a_second_stop_and_other_events_between_lose_no_place(cli, world):
    cli("apply", "tale.db", "-", stdin=[DAY, LOST, LOST, DAY])
    assert cli("apply", "tale.db", "-", stdin=[{"text": "Night fell."}]).status == 0
    assert cli("apply", "tale.db", "-", "--resume", stdin=[DAY, FOUND, LOST, DAY]).status == 1
    assert cli("apply", "tale.db", "-", "--resume", stdin=[DAY, FOUND, FOUND, DAY]).status == 0
    assert (day(world), world.seq) == (3, 6)


def test_again_applies_it_all(cli, world):
    cli("apply", "tale.db", "-", stdin=[DAY, LOST])
    assert cli("apply", "tale.db", "-", "--again", stdin=[DAY, FOUND]).status == 0
    assert day(world) == 3


def test_evolve_names_the_rules_that_it_adds_changes_and_removes(cli, world):
    domain = {
        "extends": "narrative-example",
        "without": ["death-is-final", "heal"],
        "types": {"fact": {"fields": {"is_true": {"hidden": False}}}},
        "constraints": [{"id": "tone", "rule": "Be brief"}, {"id": "calm"}],
    }
    rules = world.evolve(domain, dry_run=True).rules
    assert (rules["adds"], rules["changes"]) == (["constraint calm"], ["constraint tone"])
    assert [name for name in rules["removes"] if not name.startswith("claim")] == [
        "constraint death-is-final",
        "action heal",
        "hidden field fact.is_true",
    ]
    assert "  removes action heal\n" in cli("evolve", "tale.db", "-", stdin=domain).out
