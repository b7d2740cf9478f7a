"""Each shipped domain's `never` claims hold, and stop holding when a rule is taken away."""

import pytest

from canonlog.compiler import members
from canonlog.engine.fuzz import fuzz_world, search
from canonlog.engine.store import scratch_world
from canonlog.engine.text import shipped_domains as shipped_files
from tests.support.given import shipped

EXAMPLES = ["adventure-example", "manual-example", "narrative-example", "sales-example"]


def fuzzed(domain, **options):
    with scratch_world(domain) as ledger:
        return fuzz_world(ledger, seconds=1e9, **options)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_claims_hold(name):
    report = fuzzed(name, tries=200)
    assert report.claims > 0
    assert report.holes == ()


@pytest.mark.soak
@pytest.mark.parametrize("name", shipped_files())
def test_the_claims_hold_under_a_full_search_and_every_rule_fires(name):
    report = fuzzed(name)
    assert report.holes == ()
    assert {d.code for d in report.diagnostics} <= {"not-enforced", "matches-nothing"}


@pytest.mark.parametrize(
    ("name", "rule", "claim", "transactions"),
    [
        ("narrative-example", "dead-take-nothing", 0, 2),
        ("narrative-example", "hand-to-hand", 1, 1),
        ("narrative-example", "death-is-final", 2, 2),
        ("sales-example", "closed-is-frozen", 1, 1),
        ("manual-example", "one-definition", 1, 2),
        ("sales-example", "won-has-value", 2, 1),
        ("adventure-example", "death-is-final", 0, 1),
        ("adventure-example", "no-debt", 1, 1),
        ("adventure-example", "one-place", 2, 1),
        ("adventure-example", "time-moves-on", 3, 1),
    ],
)
def test_without_a_rule_the_hole_is_found_and_shrunk(name, rule, claim, transactions, monkeypatch):
    monkeypatch.setattr(search, "_TRIES_FOR_SHORTER", 60)
    domain = shipped(name)
    others = [constraint for constraint in domain["constraints"] if constraint["id"] != rule]
    weakened = domain | {"constraints": others, "never": [domain["never"][claim]]}
    counterexample = fuzzed(weakened).counterexample
    assert len(counterexample) == transactions
    with scratch_world(domain) as ledger:
        *earlier, last = ledger.apply(counterexample, "user")
    assert all(receipt.ok for receipt in earlier)
    assert [d.constraint for d in last.diagnostics if d.severity == "error"] == [rule]


@pytest.mark.parametrize("name", shipped_files())
def test_each_claim_rests_on_rules_that_are_there(name):
    domain = shipped(name)
    needed = {rule for claim in domain["never"] for rule in members(claim["rests_on"])}
    assert needed <= {rule["id"] for rule in domain["constraints"]}
