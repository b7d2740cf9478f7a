"""Any text in the place of an expression or a `do` yields a rule or a diagnostic, and no more."""

import json
import re
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from canonlog import InputError
from canonlog.compiler import Invalid, bind_domain, plain
from canonlog.testing import scratch
from tests.support.generated import texts
from tests.support.given import Given, call, to
from tests.support.shop import SHOP, shop

OPEN = {"entities": SHOP["entities"]}
ORDER = {"type": "ref", "to": "order"}
OTHER = {"params": {"x": {"type": "int", "nullable": True}}, "do": "assert x != 2"}
DERIVED = [
    {"type": "int"},
    {"type": "decimal"},
    {"type": "float"},
    {"type": "text"},
    {"type": "datetime"},
    {"type": "ref"},
    {"type": "list", "of": "text"},
]


def _rule(**parts):
    return {"constraints": [{"id": "r", "for": "order"} | parts]}


def _trigger(**parts):
    return {"triggers": [{"id": "t", "for": "order"} | parts], "actions": {"other": OTHER}}


EXPRESSION_PLACES = {
    "check": lambda text: _rule(check=text),
    "when": lambda text: _rule(when=text, check="not self"),
    "trigger's when": lambda text: _trigger(when=text, do="self.name = 'woken'"),
    "never": lambda text: {"never": [text]},
}
STATEMENT_PLACES = {
    "do": lambda text: {"actions": {"it": {"params": {"x": ORDER}, "do": text}, "other": OTHER}},
    "trigger's do": lambda text: _trigger(when="changed(status)", do=text),
}
PLACES = [*EXPRESSION_PLACES, *STATEMENT_PLACES, "derived"]

TRANSACTIONS = [
    {"actions": [call("it", x="order:1")]},
    {"state_changes": [to("order:1.status", "shipped"), to("customer:ann.scores", 2, "append")]},
    {"creates": ["order:3", {"id": "line:4", "order": "order:3"}]},
    {"state_changes": [to("order:2.status", "shipped")], "deletes": ["line:3", "order:2"]},
]


def domain_with(text, place, random):
    if place == "derived":
        return shop({"order.extra": random.choice(DERIVED) | {"derived": text}})
    return random.choice([SHOP, OPEN]) | (EXPRESSION_PLACES | STATEMENT_PLACES)[place](text)


def tried(text, place, random):
    """Says how far the text got."""
    try:
        document = plain(domain_with(text, place, random))
    except Invalid:
        return "not storable"
    try:
        bind_domain(document)
    except Invalid as invalid:
        assert invalid.diagnostics
        for mistake in invalid.diagnostics:
            lines = re.split(r"\r\n|\r|\n", text)
            assert 1 <= mistake.line <= len(lines), mistake
            assert 1 <= mistake.column <= len(lines[mistake.line - 1]) + 1, mistake
        return "refused"
    try:
        run(document)
    except Invalid:
        assert place == "derived"
        return "cannot be derived"
    return "ran"


def run(document):
    if "never" in document:
        with suppress(InputError), scratch(document) as world:
            json.dumps(world.fuzz(tries=2, seconds=1e9).to_json())
        return
    world = Given(document, allow_violations=True)
    for transaction in TRANSACTIONS:
        verdict = world.when(**transaction, by="customer:ann", allow_violations=True)
        answer = [verdict.effect.to_json(), *(found.to_json() for found in verdict.diagnostics)]
        json.dumps(answer, allow_nan=False)
    assert {found.code for found in world.audit()} <= {"constraint"}


def tally(seeds):
    counts = Counter()
    for seed in seeds:
        random = Random(seed)
        place = random.choice([*PLACES, "check", "do", "do"])
        shaped = (texts.statements if place in STATEMENT_PLACES else texts.expression)(random)
        text = random.choice([texts.soup(random), texts.damaged(random, shaped), *[shaped] * 4])
        try:
            counts[tried(text, place, random)] += 1
        except Exception as error:
            error.add_note(f"seed {seed}, as {place}: {text!r}")
            raise
    return counts


@settings(max_examples=100)
@given(st.text(max_size=12), st.sampled_from(PLACES), st.randoms(use_true_random=True))
def test_arbitrary_text(text, place, random):
    tried(text, place, random)


def test_near_misses():
    counts = tally(range(1_500))
    assert min(counts["ran"], counts["refused"]) > 150


def test_a_claim_that_cannot_be_worked_out_is_the_callers_mistake():
    with scratch(OPEN) as world, pytest.raises(InputError, match="a list cannot hold another"):
        world.fuzz("[x.scores for x in customer]", tries=2)


@pytest.mark.soak
def test_many_near_misses():
    counts = tally(range(100_000))
    print(f"\n{counts.total():,} texts: {dict(counts)}")
    assert counts["ran"] > 15_000


ESCAPES = [
    "__import__('os').getcwd()",
    "eval('1')",
    "open('f')",
    "self.__class__.__init__",
    "self['__dict__']",
    "f'{self.__class__}'",
    "(lambda: 1)()",
    "import os",
]


def audited_events():
    """What Python's audit hook hears. The hook stays for good, so this needs its own process."""

    def everything():
        tally(range(60))
        for text in ESCAPES:
            for place in PLACES:
                tried(text, place, Random(text))

    everything()  # Imports run code, so get them done.
    events = set()
    sys.addaudithook(lambda event, arguments: events.add(event))
    everything()
    return sorted(events)


def test_no_text_is_run_by_python():
    program = f"from {__spec__.name} import audited_events; print(*audited_events())"
    heard = subprocess.run(
        [sys.executable, "-c", program],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        check=True,
    ).stdout.split()
    # Parsing is heard as "compile", and `eval` as "exec".
    assert {"compile", "exec", "import"} & set(heard) == {"compile"}
