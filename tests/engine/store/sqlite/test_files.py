"""Paths that are not worlds, and worlds as other tools see them."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlite_utils

from canonlog import World
from canonlog.engine.errors import StoreError
from canonlog.engine.store import sqlite
from tests.support.bank import BANK, paid, payment
from tests.support.tampering import run_sql
from tests.support.transactions import KEY, LIN, MEI, SHEN, handover


def folder_contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


STRANGERS = {
    "text": lambda path: path.write_text("Chapter one\n" * 100),
    "empty": Path.touch,
    "folder": Path.mkdir,
    "database": lambda path: run_sql(path, "CREATE TABLE events (x)"),
    "database in WAL mode": lambda path: run_sql(
        path, "PRAGMA journal_mode=WAL; CREATE TABLE t(x)"
    ),
    "broken link": lambda path: path.symlink_to("nowhere"),
}


@pytest.mark.parametrize("stranger", STRANGERS)
def test_a_path_that_is_not_a_world_is_left_untouched(cli, stranger):
    STRANGERS[stranger](Path("mine"))
    before = folder_contents()
    for command in (["state"], ["apply", "-"], ["rebuild"], ["init", "--domain", "narrative"]):
        result = cli(command[0], "mine", *command[1:], stdin={})
        assert (result.status, "mine" in result.err) == (2, True)
    assert folder_contents() == before


@pytest.mark.parametrize("path", ["tale.bd", "no/such/tale.db", "x" * 300, ":memory:", "a\0b"])
def test_a_mistyped_path_creates_nothing(cli, path):
    assert cli("state", path).status == cli("apply", path, "-", stdin={}).status == 2
    assert folder_contents() == {}


@pytest.mark.parametrize(
    ("path", "domain", "complaint"),
    [
        ("no/such/tale.db", "narrative", "there is no folder"),
        ("x" * 252, "narrative", "its name is too long"),
        ("", "narrative", "already exists"),
        ("tale.db", "narative", "narrative"),
    ],
)
def test_an_init_that_fails_creates_nothing(cli, path, domain, complaint):
    result = cli("init", path, "--domain", domain)
    assert (result.status, complaint in result.err, folder_contents()) == (2, True, {})


@pytest.mark.parametrize("name", ["a b#c?mode=ro%41.db", "林.db", ":memory:", "file:tale.db"])
def test_any_name_is_just_a_file_and_is_alone_once_closed(name):
    with World.create(name, BANK) as bank:
        assert bank.apply(payment("a")).ok
    assert list(folder_contents()) == [Path(name)]


def test_init_works_and_never_overwrites_where_there_are_no_hard_links(cli, monkeypatch):
    def refuse(path, target):
        if path.name == "raced.db":
            path.write_text("someone else's")
        raise PermissionError

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    assert cli("init", "tale.db", "--domain", "narrative").status == 0
    assert cli("verify", "tale.db").status == 0
    assert cli("init", "raced.db", "--domain", "narrative").status == 2
    assert Path("raced.db").read_text() == "someone else's"


def test_init_refuses_to_adopt_the_wal_of_a_deleted_world(cli):
    Path("tale.db-wal").write_bytes(b"its last commits")
    assert "left from an earlier world" in cli("init", "tale.db", "--domain", "narrative").err


def test_a_newer_format_is_refused_by_name(cli):
    World.create("bank.db", BANK).close()
    run_sql("bank.db", "PRAGMA user_version = 3")
    before = folder_contents()
    result = cli("apply", "bank.db", "-", stdin={})
    assert (result.status, folder_contents()) == (2, before)
    assert "bank.db has format 3, and 2 is the latest here: upgrade canonlog" in result.err


def test_a_file_that_was_cut_short_is_a_failure_of_the_store(cli):
    World.create("bank.db", BANK).close()
    os.truncate("bank.db", 5000)
    result = cli("state", "bank.db")
    assert (result.status, "malformed" in result.err) == (3, True)


def test_a_link_to_a_world_shares_its_lock(world, monkeypatch):
    Path("link.db").symlink_to("tale.db")
    monkeypatch.setattr(sqlite, "WAIT_SECONDS", 0)
    with World.open("link.db") as linked:
        with sqlite._sole_writer("tale.db-wal"), pytest.raises(StoreError, match="another writer"):
            linked.apply(handover(LIN, SHEN))
        assert linked.apply(handover(LIN, SHEN)).seq == world.seq == 2


def test_insert_or_replace_does_not_get_past_the_guards(world):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        run_sql("tale.db", "INSERT OR REPLACE INTO events SELECT * FROM events", past_guards=False)


def test_the_file_makes_sense_in_sqlite_utils(world):
    world.apply_many([handover(LIN, SHEN, text="At dusk."), handover(LIN, MEI)])
    with closing(sqlite_utils.Database("tale.db")) as database:
        state = {(row["id"], row["field"]): row["value"] for row in database["state"].rows}
        assert (state[KEY, "holder"], state[LIN, "alive"]) == (SHEN, "true")
        assert [row["text"] for row in database["log"].rows] == [None, "At dusk."]
        assert [row["after_seq"] for row in database["rejections"].rows] == [2]


def test_a_copy_that_sqlite_makes_of_a_world_in_use_is_a_world():
    with World.create("bank.db", BANK) as bank:
        bank.apply(payment("a"))
        run_sql("bank.db", "VACUUM INTO 'copy.db'", past_guards=False)
    with World.open("copy.db") as copy:
        assert copy.apply(payment("b")).ok
        assert paid(copy) == {"a", "b"}
