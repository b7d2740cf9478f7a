"""A process is killed, or a call fails. What was acknowledged is there, and nothing by half."""

import itertools
import os
import signal
import time
from contextlib import contextmanager
from random import Random

import pytest

from canonlog import World
from canonlog.engine.store import (
    Ledger,
    create_world,
    fork_branch,
    new_store,
    open_world,
    rebuild_projections,
    scratch_world,
    verify_world,
    world_exists,
)
from canonlog.engine.store.archive import dump_lines, restore_lines
from tests.support.bank import BANK, paid, payment
from tests.support.processes import Child, needs_fork
from tests.support.stores import postgres_in_soak

KILLS_PER_WORLD = 10


def batch(kill, number):
    return {f"{kill}-{number}-{n}" for n in range(1 + number % 3)}


def paying_for_ever(place, kill):
    for start in itertools.count(step=3):
        # Closing checkpoints the file, which is the other moment at which it is written.
        with World.open(place) as bank:
            for number in range(start, start + 3):
                receipts = bank.apply_many(map(payment, batch(kill, number)), atomic=True)
                assert all(receipt.ok for receipt in receipts)
                yield batch(kill, number)


def kill_a_writer(place, kill):
    """The payments that it acknowledged, and those that it was making."""
    with Child(paying_for_ever, place, kill) as writer:
        reports = [next(writer)]
        time.sleep(Random(kill).uniform(0, 0.02))
        writer.kill()
        reports += writer
    return set().union(*reports), batch(kill, len(reports))


@needs_fork
@pytest.mark.parametrize("kills", [10, pytest.param(1000, marks=pytest.mark.soak)])
def test_a_killed_writer_loses_nothing_that_it_acknowledged(new_place, kills):
    acknowledged = unacknowledged = 0
    for kill in range(kills):
        if kill % KILLS_PER_WORLD == 0:
            place, before = new_place(), set()
            World.create(place, BANK).close()
        told, under_way = kill_a_writer(place, kill)
        # Under the write lock, since a server may still be committing for the dead.
        with open_world(place) as ledger, ledger.store.writing():
            now = paid(World(ledger))
        assert now in (before | told, before | told | under_way)
        acknowledged += len(told)
        unacknowledged += under_way <= now
        before = now
    print(
        f"\n{kills} kills; {acknowledged} transactions acknowledged, and none lost; "
        f"{unacknowledged} kills fell between a commit and its receipt"
    )


def dying_while_creating(place):
    with new_store(place) as store:
        Ledger(store).start(BANK, "user")
        yield "started"
        os.kill(os.getpid(), signal.SIGKILL)


@needs_fork
def test_a_killed_init_leaves_the_name_free(place):
    with Child(dying_while_creating, place) as creator:
        assert list(creator) == ["started"]
    with World.create(place, BANK) as bank:
        assert paid(bank) == set()


@contextmanager
def failing(database, doomed, failure):
    """The database's call number `doomed` is made, and then reported to have failed."""
    calls = itertools.count()

    def sabotaged(method):
        def call(*arguments):
            result = method(*arguments)
            if next(calls) == doomed:
                raise failure
            return result

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("row", "rows", "run"):
            patch.setattr(database, name, sabotaged(getattr(database, name)))
        yield


WORK = {
    "apply": lambda ledger: ledger.apply(
        [payment("b", id="b"), payment("a"), payment("c")], "user"
    ),
    "evolve": lambda ledger: ledger.evolve({**BANK, "name": "new bank"}, "user"),
    "fork": lambda ledger: fork_branch(ledger, "draft"),
    "rebuild": lambda ledger: rebuild_projections(ledger.store),
}


@pytest.mark.parametrize("work", WORK)
def test_a_failure_at_any_call_leaves_the_world_as_it_was(place, work):
    create_world(place, BANK, "user")
    with open_world(place) as ledger:
        ledger.apply([payment("a")], "user")
        before = list(dump_lines(ledger.store))
        for doomed in itertools.count():
            failure = KeyboardInterrupt() if doomed % 2 else MemoryError()
            try:
                with failing(ledger.store.database, doomed, failure):
                    WORK[work](ledger)
                break
            except (MemoryError, KeyboardInterrupt) as error:
                assert error is failure
            assert list(dump_lines(ledger.store)) == before
            assert verify_world(ledger).ok
        assert doomed > 10
        assert verify_world(ledger).ok


@postgres_in_soak
def test_a_failure_at_any_call_of_a_restore_creates_nothing(place):
    with scratch_world(BANK) as ledger:
        lines = [line.decode() for line in dump_lines(ledger.store)]
    for doomed in itertools.count():
        try:
            with new_store(place) as store, failing(store.database, doomed, MemoryError()):
                restore_lines(store, lines, "the dump")
            break
        except MemoryError:
            assert not world_exists(place)
    assert doomed > 10
    with World.open(place) as bank:
        assert paid(bank) == set()
