import re
from pathlib import Path

import pytest

from canonlog import InputError
from canonlog.engine.fuzz import fuzz_world, search
from canonlog.engine.store import scratch_world
from tests.support.given import ruled, yaml

PUZZLES = Path(__file__).with_name("puzzles")
PLAIN_PUZZLES = ["keys_and_doors", "stages", "counters", "secrets", "levers_open", "crafting"]


@pytest.fixture
def hasty(monkeypatch):
    """Once a hole is found, little time goes into looking for a shorter one."""
    monkeypatch.setattr(search, "_TRIES_FOR_SHORTER", 30)


def searched(domain, *never, **options):
    """The report, once its counterexample has been applied for real."""
    with scratch_world(domain) as ledger:
        report = fuzz_world(ledger, [yaml(claim) for claim in never], **{"seconds": 1e9} | options)
        assert ledger.head().seq == 1
        for hole in report.holes[:1]:
            for transaction, by in zip(hole.transactions, hole.by, strict=True):
                assert ledger.apply([transaction], by)[0].ok
    return report


def steps(report):
    effects = report.holes[0].effects
    return sum(len(e.creates) + len(e.changes) + len(e.deletes) for e in effects)


def shortest(puzzle):
    return int(re.match(r"# shortest: (\d+)", puzzle.read_text())[1])


@pytest.mark.parametrize("name", PLAIN_PUZZLES)
def test_a_hole_of_five_or_six_steps_is_found_and_shrunk(name, monkeypatch):
    monkeypatch.setattr(search, "_TRIES_FOR_SHORTER", 200)
    puzzle = PUZZLES / f"{name}.yaml"
    report = searched(puzzle)
    assert steps(report) == len(report.counterexample) == shortest(puzzle)


@pytest.mark.soak
@pytest.mark.parametrize("puzzle", sorted(PUZZLES.iterdir()), ids=lambda path: path.stem)
def test_every_seed_finds_every_hole(puzzle):
    reports = [searched(puzzle, seed=seed) for seed in range(5)]
    assert not any(report.ok for report in reports)
    print(f"\n{puzzle.stem}: {list(map(steps, reports))} steps; the least is {shortest(puzzle)}")


@pytest.mark.parametrize("example", yaml(PUZZLES.with_name("claims.yaml").read_text()), ids=str)
def test_every_kind_of_claim_is_pursued(example, hasty):
    assert steps(searched(ruled(), example["claim"], tries=300)) <= example["edits"]


def test_a_hole_that_needs_several_changes_in_one_transaction(hasty):
    domain = ruled(
        "{type: transition, object: ann, field: mood, allowed: {calm: wary, wary: angry}}"
    )
    leap = """
        - {type: equals, object: ann, field: mood, value: calm, at: before}
        - {type: equals, field: mood, value: angry}
    """
    [transaction] = searched(domain, leap).counterexample
    assert [change["to"] for change in transaction["state_changes"]] == ["wary", "angry"]


def test_a_claim_that_is_broken_already_needs_no_transaction(hasty):
    report = searched(ruled(), "{type: exists, object: 'obj:*', field: holder}")
    assert (report.ok, report.counterexample) == (False, [])


def test_quotes_are_supplied_where_they_are_required(hasty):
    report = searched(
        ruled(require_quotes=True), "{type: equals, object: Bo, field: gold, value: 9}"
    )
    assert report.counterexample[0]["state_changes"][0]["quote"]


def test_only_the_callers_given_are_tried(hasty):
    domain = ruled("{type: equals, object: Bo, field: $by, value: gm}")
    rich = "{type: range, object: Bo, field: gold, min: 99}"
    report = searched(domain, rich, tries=60)
    assert (report.ok, [d.code for d in report.diagnostics]) == (True, ["untried-caller"])
    assert searched(domain, rich, by=["user", "gm"]).holes[0].by == ("gm",)


def test_what_was_never_seen_is_reported():
    domain = yaml("""
        entities: {job:1: {state: new}}
        constraints:
          - {id: tone, rule: Be kind}
          - {id: typo, check: {type: range, object: "jbo:*", field: size, min: 0}}
          - id: idle
            when:  {type: exists, field: size}
            check: {type: exists, object: "job:*", field: size}
          - id: flow
            check: {type: transition, object: "job:*", field: state,
                    allowed: {new: [a], a: [b], b: [done], lost: [found]}}
    """)
    found = [(d.code, d.message) for d in searched(domain, tries=300).diagnostics]
    assert found == [
        ("not-enforced", "tone has no check, so nothing enforces it"),
        ("never-fired", "idle never fired in 300 tries"),
        ("unreached-state", 'flow: state never reached "lost" in 300 tries'),
        ("unreached-state", 'flow: state never reached "found" in 300 tries'),
        ("matches-nothing", "jbo:* matches no entity, and is used by typo"),
    ]


def test_a_seed_fixes_the_result():
    first, again, other = (searched(ruled(), seed=seed, tries=80) for seed in (1, 1, 2))
    assert first == again
    assert (first.tries, first.is_out_of_time, other.seed) == (80, False, 2)


def test_it_stops_when_time_runs_out():
    report = searched(ruled(), tries=10**12, seconds=1e-9)
    assert (report.is_out_of_time, report.tries) == (True, 0)


def test_a_domain_with_nothing_in_it():
    assert searched({}, tries=5).tries == 5


@pytest.mark.parametrize("limits", [{"tries": 0}, {"seconds": float("nan")}])
def test_limits_that_leave_no_room_are_refused(limits):
    with pytest.raises(InputError, match="more than 0"):
        searched({}, **limits)
