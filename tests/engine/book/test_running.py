import itertools
import multiprocessing
import os
import random
import signal
import sys
import threading
import time
from collections import Counter

import pytest

import canonlog.engine.llm.client  # noqa: F401 - Loaded once, and not in each child.
from canonlog.cli import run as run_command
from canonlog.engine.book import BookState
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Price, run_all
from canonlog.engine.store import open_world, verify_world
from tests.support.books import Simulated, begin, key_plan, run, save, simulated
from tests.support.endpoint import Hang, error

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="it forks, to start runs quickly")


def forked(*arguments):
    def main():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os._exit(run_command(list(map(str, arguments))))

    child = multiprocessing.get_context("fork").Process(target=main)
    child.start()
    return child


def new(cli, world, words, *flags):
    assert cli("book", "new", world, "--premise", "A key.", "--words", words, *flags).status == 0


def planned_file(cli):
    new(cli, "b.db", 240, "--domain", "narrative-example")
    assert cli("book", "load", "b.db", save(key_plan())).status == 0


def statuses(cli):
    return Counter(cli("book", "status", "b.db", "--json").json["nodes"].values())


@needs_fork
@pytest.mark.slow
def test_killed_twenty_times_a_run_ends_in_the_same_book(cli, endpoint):
    workers, kills, chance = 3, 20, random.Random(4)
    flags = [*endpoint.flags, "--workers", workers, "--prose-check", "off"]
    for world in ("calm.db", "b.db"):
        new(cli, world, 42_000, "--beat-words", 300)
    endpoint.script(simulated)
    assert cli("book", "run", "calm.db", *flags).status == 0
    undisturbed = len(endpoint.requests)
    assert undisturbed > 7 * kills  # Or a run might finish the book before it can be killed.

    for _ in range(kills):
        calls, fatal, is_due = itertools.count(1), chance.randint(3, 7), threading.Event()

        def answer(request, calls=calls, fatal=fatal, is_due=is_due):
            if (call := next(calls)) >= fatal:
                is_due.set()
            return simulated(request) if call <= fatal else Hang

        endpoint.script(answer)
        child = forked("book", "run", "b.db", *flags)
        assert is_due.wait(60)
        time.sleep(chance.uniform(0, 0.03))
        child.kill()
        child.join()
        assert child.exitcode == -signal.SIGKILL
    assert statuses(cli).keys() <= {"completed", "failed", "pending"}
    endpoint.script(simulated)
    assert cli("book", "run", "b.db", *flags).status == 0

    with open_world("calm.db") as calm, open_world("b.db") as killed:
        assert BookState(killed).prose == BookState(calm).prose
        assert BookState(killed).timeline.entities_at() == BookState(calm).timeline.entities_at()
        assert killed.head().seq == calm.head().seq
        assert verify_world(killed).ok
        begun = [n["path"] for n in killed.notes("progress") if n["status"] == "in_progress"]
        once = [n["path"] for n in calm.notes("progress") if n["status"] == "in_progress"]
    assert 0 < len(begun) - len(once) <= kills * workers
    assert len(endpoint.requests) - 2 * undisturbed <= kills * workers * 2


@needs_fork
def test_a_live_run_shows_keeps_a_second_out_and_stops_at_ctrl_c(cli, endpoint):
    planned_file(cli)
    is_hanging = threading.Event()
    endpoint.script(simulated, lambda request: is_hanging.set() or Hang)
    flags = [*endpoint.flags, "--workers", 1, "--prose-check", "off"]
    child = forked("book", "run", "b.db", *flags)
    try:
        assert is_hanging.wait(60)
        assert statuses(cli) == {"completed": 5, "in_progress": 1, "pending": 2}
        second = cli("book", "run", "b.db", *flags)
        assert (second.status, "another run" in second.err) == (2, True)
        os.kill(child.pid, signal.SIGINT)
        child.join(60)
        assert child.exitcode == 130
    finally:
        child.kill()
    assert statuses(cli) == {"completed": 5, "failed": 1, "pending": 2}
    endpoint.script(simulated)
    assert cli("book", "run", "b.db", *flags, "--json").json["calls"] == 3


@pytest.mark.parametrize("rubbish", ["", "%%% lorem", {"a": 1}, {"title": 5, "entities": []}])
def test_an_endpoint_that_answers_rubbish_ends_the_run_with_nothing_committed(
    cli, endpoint, rubbish
):
    new(cli, "b.db", 100_000)
    endpoint.script(rubbish)
    done = cli("book", "run", "b.db", *endpoint.flags)
    assert (done.status, len(endpoint.requests)) == (3, 3)
    assert "scripted gave no usable reply for root" in done.err
    assert cli("verify", "b.db", "--json").json["seq"] == 2


def test_a_rate_limit_fails_no_beat(cli, endpoint):
    planned_file(cli)
    endpoint.script(*[error(429, "slow down", {"Retry-After": "0.01"})] * 30, simulated)
    done = cli("book", "run", "b.db", *endpoint.flags, "--json")
    assert (done.status, done.json["words"]) == (0, 240)
    assert "rate limited" in done.err


@pytest.mark.parametrize("limit", [{"max_tokens": 14_000}, {"max_cost": 14.0}])
def test_a_limit_is_never_passed_and_the_next_run_goes_on(ledger, limit):
    prices = {"simulated": Price(input=1000, output=1000)}
    begin(ledger, 4800)
    outcomes = [run(ledger, prices=prices, workers=4, **limit)]
    while not outcomes[-1].ok and len(outcomes) < 30:
        outcomes.append(run(ledger, prices=prices, workers=4, **limit))
    assert "could pass the limit" in outcomes[0].stopped
    assert all(0 < outcome.tokens <= 14_000 for outcome in outcomes)
    assert (outcomes[-1].words, outcomes[-1].cost) == (4800, outcomes[-1].tokens / 1000)


def test_a_limit_on_cost_needs_prices(planned):
    with pytest.raises(InputError, match="prices"):
        run(planned, max_cost=1)


def test_chapters_are_written_at_once(planned):
    together = threading.Barrier(2, timeout=60)

    def meet(kind, prompt, text):
        if kind == "beat":
            together.wait()

    assert run(planned, Simulated(meet), workers=4).ok


def test_after_a_failure_the_pool_starts_nothing():
    done = []
    with pytest.raises(ZeroDivisionError):
        run_all([lambda: done.append(1), lambda: 1 / 0, lambda: done.append(2)], 1)
    assert done == [1]
