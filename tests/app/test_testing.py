import pytest
from hypothesis import given, settings
from hypothesis.stateful import invariant, run_state_machine_as_test

from canonlog.testing import WorldMachine, assert_never, histories, scratch, transactions
from tests.support.given import yaml

LAMP = yaml("""
    types: {lamp: {fields: {lit: {type: bool, default: false}}}}
    entities: {lamp:1: {}}
""")
LIT = {"type": "equals", "object": "lamp:1", "field": "lit", "value": True}


def test_most_transactions_are_legal_and_not_all():
    verdicts = []
    with scratch("sales-example") as world:

        @settings(max_examples=60)
        @given(transactions(world))
        def submit(transaction):
            verdicts.append(world.apply(transaction, dry_run=True).ok)

        submit()
    assert 0.6 < sum(verdicts) / len(verdicts) < 1


def test_every_transaction_of_a_history_is_accepted():
    dark, lengths = LAMP | {"constraints": [{"id": "dark", "check": {"not": LIT}}]}, []

    @settings(max_examples=10)
    @given(histories(dark, max_size=8))
    def replay(history):
        with scratch(dark) as world:
            assert all(receipt.ok for receipt in world.apply_many(history))
        lengths.append(len(history))

    replay()
    assert 1 < max(lengths) <= 8


def test_assert_never_shows_the_way():
    with pytest.raises(AssertionError, match=r'the rules allow .*\n.*"field":"lit","to":true'):
        assert_never(LAMP, LIT, tries=20)
    with pytest.raises(AssertionError, match="no claim to test"):
        assert_never(LAMP, tries=1)


def test_the_machine_fails_on_a_claim_and_shows_the_transaction():
    class Lamps(WorldMachine):
        domain = LAMP | {"never": [LIT]}

    with pytest.raises(AssertionError, match="the rules allow") as raised:
        run_state_machine_as_test(Lamps, settings=settings(stateful_step_count=3))
    assert '"field":"lit","to":true' in "\n".join(raised.value.__notes__)


def test_the_machine_runs_the_invariants_of_a_subclass():
    class Lamps(WorldMachine):
        domain = LAMP

        @invariant()
        def one_lamp(self):
            assert len(self.world.state()) <= 1

    with pytest.raises(AssertionError):
        run_state_machine_as_test(Lamps, settings=settings(stateful_step_count=4))
