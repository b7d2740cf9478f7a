"""Expressions, actions, triggers and derived fields, in the compiler and in the reference model.

The compiler's state is the fold of its effects, and the model's is derived afresh at each step.
"""

from collections import Counter
from random import Random

import pytest

from canonlog.compiler import BulkLoad
from tests.properties.agreement import drawn, meant, outcome
from tests.support import generated
from tests.support.given import Given
from tests.support.reference import Malformed, Model

CALLER = "a:0"


class Pair:
    def __init__(self, random, domain):
        self.random, self.domain = random, domain
        self.world, self.model = Given(domain), Model(domain)
        self.assert_same_state()

    def assert_same_state(self):
        state = {i: entity for i, entity in self.world.state.entities.items() if entity is not None}
        assert meant(self.model, state) == meant(self.model, self.model.state)

    def judge(self):
        transaction, expected = drawn(self.random, self.model)
        verdict = self.world.when(**transaction)
        assert outcome(verdict) == expected, transaction
        self.assert_same_state()
        return verdict

    def admit(self):
        """Gives the rules that the model finds broken, and the compiler's verdict."""
        options = {"by": CALLER, "allow_violations": True}
        transaction, broken = drawn(self.random, self.model, **options)
        verdict = self.world.when(**transaction, **options)
        assert verdict.ok == (broken is not None), transaction
        self.assert_same_state()
        return broken, verdict

    def trip(self):
        broken, verdict = self.admit()
        assert not verdict.ok or named(verdict.diagnostics) == broken
        return verdict


def named(diagnostics):
    return {diagnostic.constraint for diagnostic in diagnostics}


def wired(random):
    return Pair(random, generated.with_tripwires(random, generated.programmed_domain(random)))


def verdicts_agree(random):
    pair = Pair(random, generated.programmed_domain(random))
    return [pair.judge() for _ in range(20)]


def every_change_is_noticed(random):
    pair = wired(random)
    return [pair.trip() for _ in range(20)]


def the_audit_agrees(random):
    pair, verdicts = Pair(random, generated.programmed_domain(random)), []
    for _ in range(15):
        earlier = pair.model.violations()
        verdicts.append(pair.admit()[1])
        assert named(pair.world.audit()) == pair.model.violations()
        assert pair.model.violations() - earlier <= named(verdicts[-1].diagnostics)
    return verdicts


def an_import_is_one_step(random):
    pair = wired(random)
    rows, state = generated.rows(random, pair.model), pair.world.state
    try:
        broken = pair.model.load(rows, CALLER)
    except Malformed:
        return []
    load, size, items = (
        BulkLoad(pair.world.domain, state, CALLER, state.set_by),
        random.randint(1, 3),
        list(rows.items()),
    )

    def write(verdict):
        assert verdict.diagnostics == ()
        state.update(verdict.effect.fold(state.entity), verdict.tallies)

    for start in range(0, len(items), size):
        write(load.part(state, dict(items[start : start + size])))
    write(load.last_part(state))
    pair.assert_same_state()
    assert list(load.dangling(state)) == []
    assert named(load.violations(state)) == broken
    return [pair.trip() for _ in range(4)]


def evolving_derives_afresh(random):
    """From one formula to another, and from none."""
    pair = wired(random)
    verdicts = [pair.trip() for _ in range(4)]
    old = pair.model
    domain = generated.with_derived_fields(random, pair.domain | {"constraints": []}, more=1)
    pair.model = Model(domain := generated.with_tripwires(random, domain))
    try:
        pair.model.state, pair.model.used = pair.model.derived(old.state), old.used
    except Malformed:
        assert not pair.world.evolve(domain).ok
        return verdicts
    assert pair.world.evolve(domain).ok
    pair.assert_same_state()
    return verdicts + [pair.trip() for _ in range(4)]


def tally(scenario, seeds):
    """How often each code came up. A failure names its seed."""
    counts = Counter()
    for seed in seeds:
        try:
            verdicts = scenario(Random(f"{scenario.__name__} {seed}"))
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
        counts.update(v.diagnostics[0].code if v.diagnostics else "accepted" for v in verdicts)
    return counts


WORLDS = {
    verdicts_agree: 45,
    every_change_is_noticed: 60,
    the_audit_agrees: 10,
    an_import_is_one_step: 30,
    evolving_derives_afresh: 12,
}


@pytest.mark.parametrize("scenario", WORLDS)
def test_programmed_domains_agree_with_the_model(scenario):
    counts = tally(scenario, range(WORLDS[scenario]))
    assert counts["accepted"] > counts["constraint"] > 0


@pytest.mark.soak
@pytest.mark.parametrize("scenario", WORLDS)
def test_many_programmed_domains_agree_with_the_model(scenario):
    counts = tally(scenario, range(worlds := 20 * WORLDS[scenario]))
    print(f"\n{scenario.__name__}: {counts.total():,} transactions in {worlds:,} worlds: {counts}")
    assert counts["requirement"] > 0
