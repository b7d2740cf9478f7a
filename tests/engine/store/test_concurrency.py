"""Several processes on one world."""

import pytest

from canonlog import World
from canonlog.engine.errors import InputError
from canonlog.engine.store import open_world
from tests.support.bank import BANK, paid, payment
from tests.support.processes import Child, children, needs_fork
from tests.support.transactions import change, codes, tx

pytestmark = needs_fork


def paying(number, barrier, place, count):
    barrier.wait()
    # Opening and closing race with the others' commits too: the last to close checkpoints.
    for start in range(0, count, 5):
        with World.open(place) as bank:
            yield [bank.apply(payment(f"{number}-{n}")).seq for n in range(start, start + 5)]


def taking_the_key(number, barrier, place, rounds):
    with World.open(place) as bank:
        bank.apply(tx(creates=[f"purse:{number}-{n}" for n in range(rounds)]))
        for n in range(rounds):
            holder = bank.state("obj:key")["obj:key"]["holder"]
            barrier.wait()
            yield codes(
                bank.apply(tx(change("obj:key", "holder", f"purse:{number}-{n}", from_=holder)))
            )
            barrier.wait()


def repeating(number, barrier, place):
    with World.open(place) as bank:
        barrier.wait()
        yield [bank.apply(payment(n, id=f"payment-{n}")).seq for n in range(10)]


def creating(number, barrier, place):
    barrier.wait()
    try:
        World.create(place, BANK, by=str(number)).close()
        yield "created"
    except InputError as error:
        yield error.message.partition(" already ")[2]


def claiming(place):
    with open_world(place) as ledger, ledger.store.claim("book") as is_ours:
        while True:
            yield is_ours


@pytest.mark.parametrize("count", [10, pytest.param(1000, marks=pytest.mark.soak)])
def test_eight_writers_lose_nothing(place, count):
    World.create(place, BANK).close()
    with children(8, paying, place, count) as writers:
        seqs = [seq for writer in writers for report in writer for seq in report]
    assert sorted(seqs) == list(range(2, 8 * count + 2))
    with World.open(place) as bank:
        assert len(paid(bank)) == 8 * count


def test_of_two_who_race_for_one_key_exactly_one_wins(place):
    World.create(place, BANK).close()
    with children(2, taking_the_key, place, 10) as rivals:
        rounds = list(zip(*rivals, strict=True))
    assert [sorted(outcomes) for outcomes in rounds] == [[[], ["stale-from"]]] * 10


def test_an_id_that_several_submit_at_once_applies_once(place):
    World.create(place, BANK).close()
    with children(3, repeating, place) as writers:
        assert [next(writer) for writer in writers] == [list(range(2, 12))] * 3


def test_of_several_who_create_one_world_exactly_one_does(place):
    with children(4, creating, place) as creators:
        outcomes = [next(creator) for creator in creators]
    assert sorted(outcomes) == ["created", *["exists, and is never overwritten"] * 3]
    with World.open(place) as bank:
        assert next(bank.log()).by == str(outcomes.index("created"))


def test_a_claim_ends_with_its_process(place):
    World.create(place, BANK).close()
    with Child(claiming, place) as claimant:
        assert next(claimant) is True
        with Child(claiming, place) as rival:
            assert next(rival) is False
    with open_world(place) as ledger:
        # A server takes a moment to notice that its client is gone.
        for _ in range(1000):
            with ledger.store.claim("book") as is_ours:
                if is_ours:
                    break
    assert is_ours
