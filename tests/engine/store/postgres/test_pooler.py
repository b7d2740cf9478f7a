"""Behind PgBouncer, each transaction may run in another session."""

import pytest

from canonlog import World
from canonlog.engine.store import open_world
from tests.support.bank import BANK, payment
from tests.support.postgres import find_pooler

pytestmark = pytest.mark.skipif(not find_pooler(), reason="PgBouncer is not installed")


@pytest.fixture(scope="module", params=["transaction", "session"])
def pool(request, postgres):
    with postgres.pooled(find_pooler(), request.param) as folder:
        yield folder


def test_two_worlds_take_turns_on_the_same_sessions(postgres, pool):
    first, second = (World.create(postgres.url(folder=pool), BANK) for _ in range(2))
    with first, second:
        for number in range(12):
            assert first.apply(payment(number)).ok and second.apply(payment(number)).ok
        assert [(world.seq, world.verify().ok) for world in (first, second)] == [(13, True)] * 2


def test_a_job_is_claimed_once_and_then_freed(postgres, pool):
    World.create(url := postgres.url(folder=pool), BANK).close()
    with open_world(url) as ours, open_world(url) as theirs:

        def is_free():
            with theirs.store.claim("book") as is_theirs:
                return is_theirs

        with ours.store.claim("book") as is_ours:
            assert is_ours and not any(is_free() for _ in range(8))
        assert all(is_free() for _ in range(8))


def test_statement_pooling_is_refused_by_name(cli, postgres):
    with postgres.pooled(find_pooler(), "statement") as folder:
        done = cli("init", postgres.url(folder=folder), "--domain", "narrative")
    assert done.status == 3 and "statement pooling" in done.err
