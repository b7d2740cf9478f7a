"""The line to the server is cut, or the server crashes. Nothing is lost, and nothing doubled."""

import itertools
import select
import signal
import socket
import tempfile
import threading
import time
from pathlib import Path

import pytest

from canonlog import World
from canonlog.benchmark.workload import HandoverStream
from canonlog.engine.errors import StoreError
from canonlog.engine.store import open_world
from tests.support.bank import BANK, paid, payment
from tests.support.processes import children, needs_fork

SOCKET = ".s.PGSQL.5432"
COMMIT = b"COMMIT WORK"
READY_FOR_QUERY = b"Z\0\0\0\5"


class Relay:
    """Stands between a client and our server, and drops the line at a message that `cuts_at`."""

    def __init__(self, folder, server):
        self.folder, self._server = folder, server
        self.cuts_at = lambda message: False
        self.delivers_it = False
        self.stays_down = False
        self.cuts = self.trips = 0
        self.listener = socket.create_server(str(folder / SOCKET), family=socket.AF_UNIX)
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            try:
                client, _ = self.listener.accept()
            except OSError:
                return
            threading.Thread(target=self._carry, args=(client,), daemon=True).start()

    def _carry(self, client):
        with client, socket.socket(socket.AF_UNIX) as server:
            server.connect(str(self._server.folder / SOCKET))
            while not (self.cuts and self.stays_down):
                source = select.select([client, server], [], [])[0][0]
                if not (message := source.recv(65536)):
                    return
                if source is client and self.cuts_at(message):
                    self.cuts += 1
                    server.sendall(message if self.delivers_it else b"")
                    return
                self.trips += message.count(READY_FOR_QUERY) if source is server else 0
                (server if source is client else client).sendall(message)


@pytest.fixture
def relay(postgres):
    with tempfile.TemporaryDirectory() as folder:
        relay = Relay(Path(folder), postgres)
        with relay.listener:
            yield relay
            relay.listener.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def bank(postgres, relay):
    with World.create(postgres.url(folder=relay.folder), BANK) as bank:
        yield bank


def test_a_commit_that_names_all_that_it_reads_takes_two_round_trips(postgres, relay):
    with World.create(postgres.url(folder=relay.folder), HandoverStream(10).domain()) as world:
        world.apply({}, dry_run=True)  # It fetches the domain.
        for number, each in enumerate(HandoverStream(10).take(16)):
            relay.trips = 0
            assert world.apply(each.as_action() if number % 2 else each.as_transaction()).ok
            assert relay.trips == 2
        assert world.verify().ok


def nth_message(n):
    numbers = itertools.count()
    return lambda message: next(numbers) == n


@pytest.mark.parametrize("is_delivered", [False, True])
def test_a_cut_at_any_message_applies_a_transaction_once_even_with_no_id(bank, relay, is_delivered):
    relay.delivers_it = is_delivered
    for n in itertools.count():
        relay.cuts_at = nth_message(n)
        assert bank.apply(payment(n)).seq == n + 2
        if relay.cuts == n:
            break
    relay.cuts_at = lambda message: COMMIT in message and relay.cuts == n
    assert bank.apply(payment("cut at its commit")).seq == n + 3
    assert (relay.cuts, len(paid(bank))) == (n + 1, n + 2)


@pytest.mark.parametrize("is_delivered", [False, True])
def test_a_cut_while_creating_is_settled(postgres, relay, is_delivered):
    relay.cuts_at, relay.delivers_it = lambda m: COMMIT in m and not relay.cuts, is_delivered
    url = postgres.url(folder=relay.folder)
    if not is_delivered:
        with pytest.raises(StoreError, match="nothing was written"):
            World.create(url, BANK)
    with World.create(url, BANK) as bank:
        assert (relay.cuts, paid(bank)) == (1, set())


def test_a_line_that_keeps_failing_is_given_up_on(bank, relay):
    relay.cuts_at = lambda message: COMMIT in message
    with pytest.raises(StoreError, match="nothing was written"):
        bank.apply(payment("a"))
    assert (relay.cuts, paid(bank)) == (3, set())


@pytest.mark.parametrize("is_delivered", [False, True])
def test_when_the_server_stays_away_the_id_settles_it_later(bank, relay, monkeypatch, is_delivered):
    monkeypatch.setattr("canonlog.engine.store.postgres.connection.RECONNECT_SECONDS", 0)
    relay.cuts_at = lambda message: COMMIT in message and not relay.cuts
    relay.delivers_it, relay.stays_down = is_delivered, True
    with pytest.raises(StoreError, match="may or may not be in the log"):
        bank.apply(payment("a", id="a"))
    relay.stays_down = False
    assert bank.apply(payment("a", id="a")).seq == 2
    assert paid(bank) == {"a"}


def test_an_interrupt_while_waiting_for_the_lock_leaves_the_world_usable(postgres, request):
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell may ignore it.
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    with World.create(url := postgres.url(), BANK) as bank, open_world(url) as rival:
        with rival.writer(), pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            bank.apply(payment("a"))
        assert (bank.apply(payment("b")).seq, paid(bank)) == (2, {"b"})


def paying(number, barrier, url, count):
    with World.open(url) as bank:
        barrier.wait()
        yield [bank.apply(payment(f"{number}-{n}")).seq for n in range(count)]


@needs_fork
@pytest.mark.parametrize("count", [12, pytest.param(1000, marks=pytest.mark.soak)])
def test_eight_writers_ride_out_a_crash_of_the_server(postgres, count):
    World.create(url := postgres.url(f"crash-{count}"), BANK).close()

    def events():
        return postgres.sql(f'SELECT count(*) FROM "canonlog_crash-{count}".events')[0][0]

    with children(8, paying, url, count) as writers:
        while events() < 2 * count:
            time.sleep(count / 2000)
        postgres.stop()
        postgres.start()
        seqs = [seq for writer in writers for seq in next(writer)]
    assert sorted(seqs) == list(range(2, 8 * count + 2))
    with World.open(url) as bank:
        assert len(paid(bank)) == 8 * count


def test_a_job_takes_its_lock_again_after_a_restart_or_stops(postgres):
    World.create(url := postgres.url(), BANK).close()
    with open_world(url) as ours, open_world(url) as theirs, ours.store.claim("book"):
        postgres.stop()
        postgres.start()
        assert World(ours).apply(payment(1)).ok
        with theirs.store.claim("book") as is_theirs:
            assert not is_theirs

        postgres.stop()
        postgres.start()
        with theirs.store.claim("book"), pytest.raises(StoreError, match="`book` took over"):
            World(ours).apply(payment(2))
