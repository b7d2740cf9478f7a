"""A small program that asks for endless work or memory ends soon, with a diagnostic.

The limits are lowered, so that reaching them is quick. Calls and bytes are counted, not seconds.
"""

import re
import sys
import tracemalloc
from contextlib import contextmanager
from functools import reduce
from textwrap import indent

import pytest

from canonlog.compiler import Invalid, bind_domain
from tests.support.given import Given, call
from tests.support.shop import shop

MAX_CALLS = 1_000_000
MAX_BYTES = 20_000_000
OTHER_LIMITS = "steps to work out|too many nested|inside another"

ANN = "customer['ann']"
TEN = str(list(range(10)))


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr("canonlog.compiler.rules.tree.MAX_WORK", 5_000)
    monkeypatch.setattr("canonlog.compiler.language.operators.MAX_TEXT", 100_000)
    monkeypatch.setattr("canonlog.compiler.language.operators.MAX_VALUES", 5_000)
    monkeypatch.setattr("canonlog.compiler.execution.MAX_VALUES", 20_000)


@contextmanager
def bounded():
    calls = iter(range(MAX_CALLS))

    def count(frame, event, argument):
        if event == "call" and next(calls, None) is None:
            pytest.fail(f"more than {MAX_CALLS:,} calls")

    tracemalloc.start()
    sys.setprofile(count)
    try:
        yield
    finally:
        sys.setprofile(None)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < MAX_BYTES


def nested(form, depth, core):
    return reduce(lambda inner, _: form.replace("...", inner), range(depth), core)


def looped(statement, depth=6):
    """The statement, a million times over."""
    for level in range(depth):
        statement = f"for i{level} in {TEN}:\n{indent(statement, ' ')}"
    return statement


def doubled(place, times):
    return f"{place} += {place}\n" * times


def doing(text):
    return shop(actions={"it": {"do": text}})


def checking(text):
    return shop(constraints=[{"id": "r", "for": "customer:ann", "check": text}])


def chain_of_calls(body, depth=8):
    """Each action is `body`, with a call of the next in place of its dots."""
    names = ["it", *(f"deeper{level}" for level in range(depth - 1))]
    calls = [*(f"{name}()" for name in names[1:]), "pass"]
    pairs = zip(names, calls, strict=True)
    return shop(actions={name: {"do": body.replace("...", inner)} for name, inner in pairs})


def chain_of_fields(spec, first, step):
    fields = {f"customer.f{n + 1}": spec | {"derived": step.format(f"f{n}")} for n in range(40)}
    return shop({"customer.f0": spec | {"derived": first}} | fields)


LADDER = "".join(f"{' ' * level}if now:\n" for level in range(45)) + " " * 45 + "..."

HOSTILE = {
    "a list that doubles": doing("x = [1]\n" + looped("x += x")),
    "a text that doubles": doing("x = 'a'\n" + looped("x = f'{x}{x}'")),
    "a number that is squared": doing("x = 3\n" + looped("x *= x")),
    "a fraction that is squared": doing("x = 0.3\n" + looped("x *= x")),
    "a field's list that doubles": doing(looped(f"{ANN}.scores += {ANN}.scores")),
    "a field's text that doubles": doing(looped(f"{ANN}.name += {ANN}.name")),
    "a long text, recorded over and over": doing(
        doubled(f"{ANN}.name", 15) + looped(f"customer['bo'].name = f\"{{{ANN}.name}}{{i0}}\"")
    ),
    "a long text, copied for each member": doing(
        doubled(f"{ANN}.name", 15) + f"assert [{ANN}.name + 'x' for i in {list(range(999))}]"
    ),
    "a long list, searched over and over": doing(
        doubled(f"{ANN}.scores", 9) + looped(f"assert 7 not in {ANN}.scores")
    ),
    "a long list, measured over and over": doing(
        doubled(f"{ANN}.scores", 9) + looped(f"assert len({ANN}.scores)")
    ),
    "a long list, left as it is over and over": doing(
        doubled(f"{ANN}.scores", 9) + looped(f"{ANN}.scores -= 7")
    ),
    "derived lists that double": chain_of_fields({"type": "list", "of": "int"}, "[1]", "{0} + {0}"),
    "derived texts that double": chain_of_fields({"type": "text"}, "'a'", "{0} + {0}"),
    "loops in a rule": checking("all(rank > 0 " + f"for x in {TEN} " * 8 + ")"),
    "too many loops": checking("all(rank > 0 " + f"for x in {TEN} " * 9 + ")"),
    "endless dice": doing(looped("assert roll('100d6')")),
    "endless entities": doing(looped("create(order)")),
    "calls that multiply": chain_of_calls("...\n" * 20),
    "calls that nest": chain_of_calls(LADDER),
    "too many calls": chain_of_calls("...", depth=200),
    "triggers that multiply": doing("create(order)")
    | {"triggers": [{"id": "t", "for": "order", "when": "self", "do": "create(order)\n" * 2}]},
    "a huge number": checking("rank < 0x" + "f" * 5_000),
    "a huge exponent": checking("rank < 1e" + "9" * 30),
    "a tiny exponent": checking("rank + 1e-999999999 > 0"),
    "deep brackets": checking(nested("[...]", 5_000, "1")),
    "deep signs": checking("-" * 19_000 + "1"),
    "a long sum": checking("1+" * 9_000 + "1"),
    "a long path": checking("self" + ".id" * 6_000),
    "a long chain of elif": doing("if now: pass\n" + "elif now: pass\n" * 1_200),
    "comparisons that share their middles": checking(
        nested("(1 if 0 < ... < 2 else 0)", 22, "rank")
    ),
    "a long text": checking("rank or " * 3_000 + "rank"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_it_ends_with_a_diagnostic(name):
    bind_domain(shop())  # The first of all builds validators.
    with bounded():
        try:
            world = Given(HOSTILE[name], allow_violations=True)
            found = world.started.diagnostics or world.when(actions=[call("it")]).diagnostics
        except Invalid as invalid:
            found = invalid.diagnostics
    assert found[0].code == "too-large" or re.search(OTHER_LIMITS, found[0].message), found[0]
