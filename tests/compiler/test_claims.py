"""How a `never` claim is read."""

import pytest

from canonlog.compiler import Scope, TalliedState, with_claims
from tests.support.given import town, yaml

GOLD = "object: 'char:*', field: gold"


def witnesses(written):
    """For each part of the claim, the entities of the town that meet it."""
    world = town()
    domain, [claim] = with_claims(world.domain, [yaml(written)], world.state)
    scope = Scope.of(domain.schema, TalliedState(world.state, domain))
    return [
        [one for one in part.instances(scope.after) if part.check.holds(scope.about(one))]
        for part in claim
    ]


@pytest.mark.parametrize(
    ("claim", "met_by"),
    [
        (f"{{type: range, {GOLD}, max: 5}}", [["char:bo"]]),
        (f"{{type: in, {GOLD}, values: [5]}}", [["char:bo"]]),
        (f"{{not: {{type: range, {GOLD}, max: 5}}}}", [["char:ann"]]),
        (f"[{{type: exists, {GOLD}}}, {{type: exists, field: mood}}]", [["char:ann"]]),
        (f"[{{type: exists, {GOLD}}}, {{type: exists, object: cy, field: gold}}]", [[]]),
        (
            f"[{{type: exists, {GOLD}}}, {{type: exists, object: 'loc:*', field: name}}]",
            [["char:ann", "char:bo"], ["loc:inn"]],
        ),
        (
            "[{type: exists, object: Bo, field: gold}, {type: exists, object: cy, field: gold}]",
            [["char:bo"], []],
        ),
        ("{type: count, object: 'char:*', value: 3}", [[None]]),
    ],
)
def test_a_glob_means_some_entity(claim, met_by):
    assert witnesses(claim) == met_by


def test_a_world_keeps_no_tally_for_a_claim():
    assert town(never=[yaml("{type: count, object: 'char:*', value: 9}")]).domain.totals == {}
