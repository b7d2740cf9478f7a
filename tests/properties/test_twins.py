"""A structured constraint and the expression that says the same give the same verdicts."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from tests.properties.agreement import drawn, outcome
from tests.support import generated
from tests.support.generated.fields import EITHER, plain_fields
from tests.support.generated.twins import NoTwin, twin
from tests.support.given import Given
from tests.support.reference import Model


def twin_domains(random):
    while True:
        with suppress(NoTwin):
            domain = generated.domain(random)
            # An expression may not compare references that could never be equal.
            domain["types"] = {name: {"fields": plain_fields(EITHER)} for name in EITHER}
            return domain, domain | {"constraints": list(map(twin, domain["constraints"]))}


def tally(seeds):
    counts = Counter()
    for seed in seeds:
        random = Random(seed)
        domain, rewritten = twin_domains(random)
        model, structured, expressed = Model(domain), Given(domain), Given(rewritten)
        for _ in range(30):
            transaction, _ = drawn(random, model)
            broken = outcome(structured.when(**transaction))
            assert outcome(expressed.when(**transaction)) == broken, (seed, rewritten, transaction)
            counts["broke a rule" if broken else "broke none"] += 1
    return counts


def test_twins_give_the_same_verdicts():
    assert tally(range(50))["broke a rule"] > 50


@pytest.mark.soak
def test_many_twins_give_the_same_verdicts():
    counts = tally(range(2_000))
    print(f"\n{counts.total():,} transactions in 2,000 pairs of worlds: {dict(counts)}")
    assert counts["broke a rule"] > 2_000
