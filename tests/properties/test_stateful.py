"""A world on a real store beside the reference model, through all that can be done to it."""

from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from canonlog import World
from tests.properties.agreement import any_domain, drawn, meant, outcome
from tests.support import generated
from tests.support.given import Given
from tests.support.reference import Model

randoms = st.randoms(use_true_random=True)
dumps = (f"{number}.jsonl" for number in count())


class Worlds(RuleBasedStateMachine):
    def __init__(self, new_place):
        super().__init__()
        self.new_place, self.world, self.accepted = new_place, None, []

    @initialize(random=randoms)
    def create(self, random):
        domain = any_domain(random, shipped_share=0.3)
        self.model, self.place = Model(domain), self.new_place()
        self.world = World.create(self.place, domain)
        self.states = [self.model.state]

    @rule(random=randoms, size=st.integers(1, 12))
    def submit(self, random, size):
        judged = []
        for _ in range(size):
            transaction, expected = drawn(random, self.model)
            judged.append((transaction | {"id": f"t{len(self.states)}"}, expected))
            if expected == set():
                self.states.append(self.model.state)
        receipts = self.world.apply_many(transaction for transaction, _ in judged)
        assert list(map(outcome, receipts)) == [expected for _, expected in judged]
        self.accepted += ((t, r) for (t, _), r in zip(judged, receipts, strict=True) if r.ok)

    @rule(random=randoms)
    def try_without_committing(self, random):
        transaction = generated.transaction(random, self.model)
        self.world.apply(transaction, dry_run=True)
        receipts = self.world.apply_many([transaction, {"deletes": ["a:nobody"]}], atomic=True)
        assert not any(receipt.ok for receipt in receipts)

    @precondition(lambda self: self.accepted)
    @rule(random=randoms)
    def repeat_an_id(self, random):
        transaction, receipt = random.choice(self.accepted)
        assert self.world.apply(transaction) == receipt
        [refusal] = self.world.apply(transaction | {"text": "Other content."}).diagnostics
        assert refusal.code == "duplicate-id"

    @rule()
    def rebuild(self):
        self.world.rebuild()

    @rule()
    def reopen(self):
        self.world.close()
        self.world = World.open(self.place)

    @rule()
    def dump_and_restore(self):
        head, dump = self.world.verify().head, next(dumps)
        self.world.dump(dump)
        self.world.close()
        self.place = self.new_place()
        self.world = World.restore(self.place, dump)
        assert self.world.verify().head == head

    @invariant()
    def the_state_is_the_models(self):
        assert self.world.seq == len(self.states)
        assert meant(self.model, self.world.state()) == meant(self.model, self.model.state)

    def teardown(self):
        if self.world is None:
            return
        with self.world as world:
            for seq, state in enumerate(self.states, start=1):
                assert meant(self.model, world.state(at=seq)) == meant(self.model, state)
            assert world.verify().ok
            assert world.audit().ok


def test_a_world_agrees_with_the_model(new_place):
    bounds = settings(max_examples=8, stateful_step_count=12)
    run_state_machine_as_test(lambda: Worlds(new_place), settings=bounds)


@settings(max_examples=25)
@given(randoms)
def test_the_audit_agrees_with_the_model_when_violations_are_admitted(random):
    domain = generated.domain(random)
    world, model = Given(domain), Model(domain)
    for _ in range(20):
        transaction, expected = drawn(random, model, allow_violations=True)
        earlier = {d.constraint for d in world.audit()}
        verdict = world.when(**transaction, allow_violations=True)
        assert verdict.ok == (expected is not None)
        assert {d.constraint for d in world.audit()} == model.violations()
        assert model.violations() - earlier <= {d.constraint for d in verdict.diagnostics}
