"""A disk that is full, and files that may not be written."""

import itertools
import os
import tempfile
from pathlib import Path

import pytest

from canonlog import World
from canonlog.engine.errors import CanonlogError, StoreError
from canonlog.engine.store import create_world, open_world
from tests.support.bank import BANK, paid, payment
from tests.support.processes import Child, needs_fork

pytestmark = needs_fork

NOBODY = 65534


def outcome(work):
    try:
        return work()
    except CanonlogError as error:
        return f"{type(error).__name__}: {error.message}"


def limit_files_to(size):
    import resource

    _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size or most, most))


def paying_until_refused(size):
    with World.open("bank.db") as bank:
        limit_files_to(size)
        with pytest.raises(StoreError, match=r"cannot write bank\.db"):
            for number in itertools.count():
                assert bank.apply(payment(number, text="x" * 5000)).ok
                yield str(number)
        limit_files_to(None)
        assert bank.apply(payment("later")).ok
        yield "later"


@pytest.mark.parametrize("size", [1, 40_000, 100_000, 123_456])
def test_a_write_that_the_system_cuts_off_loses_nothing_and_can_be_made_later(size):
    World.create("bank.db", BANK).close()
    with Child(paying_until_refused, size) as writer:
        acknowledged = set(writer)
    with World.open("bank.db") as bank:
        assert paid(bank) == acknowledged


def test_a_full_disk_is_named_and_no_part_of_the_write_is_kept_though_the_caller_goes_on():
    create_world("bank.db", BANK, "user")
    with open_world("bank.db") as ledger:
        with ledger.store.reading():
            ledger.store.database.row("PRAGMA max_page_count = 40")
        with pytest.raises(StoreError, match="disk is full"):
            ledger.apply([payment("a"), payment("b", text="x" * 200_000)], "user")
        with pytest.raises(StoreError, match="no transaction"), ledger.store.writing():
            ledger.store.database.row("ROLLBACK")  # As SQLite may do by itself on a full disk.
            ledger.store.clear_projections()
        assert paid(World(ledger)) == set()


def creating_and_dumping_without_room():
    with World.open("bank.db") as bank:
        limit_files_to(100)
        yield outcome(lambda: World.create("new.db", BANK))
        yield outcome(lambda: bank.dump("dump.jsonl"))


def opening_without_room():
    limit_files_to(100)
    yield outcome(lambda: World.open("bank.db"))


def test_a_world_that_cannot_be_opened_for_lack_of_room_says_so():
    World.create("bank.db", BANK).close()
    with Child(opening_without_room) as child:
        assert "the disk is full" in next(child)


def test_without_room_no_world_is_half_made_and_an_earlier_dump_is_kept():
    with World.create("bank.db", BANK) as bank:
        bank.dump("dump.jsonl")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with Child(creating_and_dumping_without_room) as child:
        created, dumped = child
    assert ("cannot create new.db" in created, "cannot write dump.jsonl" in dumped) == (True, True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.fixture
def shelf():
    """A world in a folder that another user can reach, which pytest's own is not."""
    with tempfile.TemporaryDirectory() as folder:
        with World.create(Path(folder, "bank.db"), BANK) as bank:
            bank.apply(payment("a"))
            paid(bank)  # Imports all that the other user will need, and may be unable to read.
        yield Path(folder)


def as_an_ordinary_user(work):
    def child():
        if os.geteuid() == 0:  # Who may write anything.
            os.setgid(NOBODY)
            os.setuid(NOBODY)
        yield outcome(work)

    with Child(child) as user:
        return next(user)


def reading_and_writing(path):
    with World.open(path) as bank:
        is_possible = bank.apply(payment("z"), dry_run=True).ok
        return paid(bank), is_possible, outcome(lambda: bank.apply(payment("z")))


@pytest.mark.parametrize(("folder", "file"), [(0o555, 0o444), (0o777, 0o444), (0o555, 0o666)])
def test_a_read_only_world_is_read_and_a_write_is_refused_by_name(shelf, folder, file):
    (path := shelf / "bank.db").chmod(file)
    shelf.chmod(folder)
    refusal = f"StoreError: cannot write {path}: attempt to write a readonly database"
    assert as_an_ordinary_user(lambda: reading_and_writing(path)) == ({"a"}, True, refusal)
    assert list(shelf.iterdir()) == [path]


def paying_and_staying(path):
    with World.open(path) as bank:
        bank.apply(payment("b"))
        while True:
            yield


@pytest.mark.parametrize("writer_is_alive", [True, False])
def test_a_reader_without_permission_to_write_sees_commits_still_in_the_wal(shelf, writer_is_alive):
    with Child(paying_and_staying, path := shelf / "bank.db") as writer:
        next(writer)
        if not writer_is_alive:
            writer.kill()
        for file in shelf.iterdir():
            file.chmod(0o444)
        shelf.chmod(0o555)
        assert as_an_ordinary_user(lambda: reading_and_writing(path))[0] == {"a", "b"}


def test_a_lack_of_permission_is_not_taken_for_a_missing_world(shelf):
    (path := shelf / "bank.db").chmod(0o000)
    shelf.chmod(0o555)
    assert "no permission to read" in as_an_ordinary_user(lambda: World.open(path))
    assert "read-only" in as_an_ordinary_user(lambda: World.create(shelf / "new.db", BANK))
    shelf.chmod(0o000)
    assert "Permission denied" in as_an_ordinary_user(lambda: World.open(path))
