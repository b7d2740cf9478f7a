"""The examples of domains.md, actions.md and testing.md do what those pages say."""

import json
import re

import pytest

from canonlog.compiler import DomainSpec, documents, fields, schema
from canonlog.compiler.language import loops, operators, source
from canonlog.compiler.rules import tree
from canonlog.testing import assert_never, scratch
from tests.support.given import Given, to, yaml
from tests.support.pages import ROOT, blocks, run_console

DOMAINS, ACTIONS, TESTING = (f"docs/{n}.md" for n in ("domains", "actions", "testing"))


def page(name):
    return (ROOT / name).read_text("utf-8")


@pytest.mark.parametrize(
    ("rule", "earlier", "change"),
    [
        ("hand-to-hand", [to("shen.location", "loc:road")], to("key.holder", "shen")),
        ("gold-is-conserved", [], to("Lin.gold", 9)),
        ("only-the-gm-awards-gold", [], to("Lin.gold", 11)),
        (
            "six-things-at-most",
            [to(f"obj:{n}.holder", "Lin") for n in range(5)],
            to("obj:5.holder", "Lin"),
        ),
        ("wear-and-tear", [to("key.state", "worn")], to("key.state", "new")),
        ("broken-is-frozen", [to("key.state", "broken")], to("key.holder", None)),
        ("secret-until-40", [], to("shen.knows", "heir", "append")),
    ],
)
def test_each_example_rule_bites(rule, earlier, change):
    domain, examples, _ = map(yaml, blocks(DOMAINS, "yaml"))
    domain["constraints"] += (each for each in examples["constraints"] if each["id"] == rule)
    world = Given(domain)
    world.accepts(*earlier, creates=["loc:road", *(f"obj:{n}" for n in range(6))])
    assert world.rejects(change).constraint == rule


def test_the_example_of_an_action(cli):
    run_console(ACTIONS, cli)


def test_the_limits_of_expressions():
    stated = re.findall(r"\| ([\d,]+) \|\n", page(DOMAINS))
    assert [int(number.replace(",", "")) for number in stated] == [
        source.MAX_LENGTH,
        source.MAX_NESTING,
        loops.MAX_LOOPS,
        operators.MAX_DIGITS,
        documents.MAX_VALUES,
        tree.MAX_WORK,
    ]


def test_the_example_of_extending():
    with scratch(yaml(blocks(DOMAINS, "yaml")[-1])) as world:
        assert world.apply({"state_changes": [to("ghost.alive", True)]}).ok
        assert world.state()["char:ghost"]["rank"] == 1


def test_every_key_of_a_domain_is_described():
    assert [key for key in DomainSpec.model_fields if f"`{key}`" not in page(DOMAINS)] == []


def test_the_transactions(world):
    *accepted, stale, answer = map(json.loads, blocks(ACTIONS, "json"))
    assert [receipt.ok for receipt in world.apply_many(accepted)] == [True, True]
    assert world.apply(stale).to_json() == answer


def test_the_limits():
    stated = re.findall(r"\| ([\d,]+) \|\n", page(ACTIONS))
    assert [int(number.replace(",", "")) for number in stated] == [
        documents.MAX_VALUES,
        documents.MAX_VALUES,
        documents.MAX_TEXT,
        documents.MAX_DEPTH,
        schema.MAX_ID_LENGTH,
        fields.MAX_DECIMAL_DIGITS,
        documents.MAX_FAULTS,
    ]


def test_the_search_for_a_hole(cli):
    run_console(TESTING, cli)


def test_the_claims():
    assert assert_never(yaml(blocks(TESTING, "yaml")[0]), tries=60).claims == 6


def test_the_suite_of_a_user():
    suite = {"__name__": "suite"}
    exec(blocks(TESTING, "python")[0], suite)
    suite["test_a_price_is_never_negative"]()
    suite["test_a_won_deal_stays_won"]()
    suite["TestSales"]().runTest()
