"""`dump` and `restore`."""

import json
from pathlib import Path

import pytest

from canonlog import World
from canonlog.engine.store import world_exists
from canonlog.engine.store.events import digest
from tests.support.bank import BANK, payment
from tests.support.stores import postgres_in_soak


@pytest.fixture
def dump():
    """Its lines: header, main, events 1 to 3, draft, its event 3, a rejection, the end."""
    with World.create("bank.db", BANK) as bank:
        bank.apply_many([payment("a", id="a", text="林\0\u2028"), payment("b"), payment("b")])
        bank.fork("draft", at=2).apply(payment("c"))
        bank.dump("dump.jsonl")
    return Path("dump.jsonl")


def forged(line, old, new):
    body = json.loads(line)["body"]
    assert old in body
    body = body.replace(old, new)
    return json.dumps({"type": "event", "hash": digest(body.encode()), "body": body})


def with_line(number, make):
    return lambda lines: [*lines[: number - 1], make(lines[number - 1]), *lines[number:]]


def replaced(number, old, new):
    return with_line(number, lambda line: line.replace(old, new))


def rehashed(number, old, new):
    return with_line(number, lambda line: forged(line, old, new))


def test_a_world_moves_to_any_store_and_back_unchanged(cli, dump, place):
    head = cli("verify", "bank.db", "--json").json["head"]
    assert cli("restore", place, dump, "--json").json == {"ok": True, "seq": 3, "head": head}
    assert cli("verify", place).status == 0
    again = cli("dump", place).out
    assert again.encode() == dump.read_bytes()
    assert cli("restore", "back.db", "-", "--json", stdin=again).json["head"] == head
    for branch in ("main", "draft"):
        states = [cli("state", w, "--branch", branch, "--json").json for w in ("bank.db", place)]
        assert states[0] == states[1]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_dump_that_windows_saved_is_restored(cli, dump, encoding):
    text = dump.read_text("utf-8").replace("\n", "\r\n\r\n")
    Path("saved.jsonl").write_bytes(text.encode(encoding))
    assert cli("restore", "copy.db", "saved.jsonl").status == 0
    assert cli("dump", "copy.db").out.encode() == dump.read_bytes()


@postgres_in_soak
@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda lines: [], "not a file that `canonlog dump` wrote"),
        (lambda lines: ["Chapter one"], "not a file that `canonlog dump` wrote"),
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: lines + lines, "after the dump's last line"),
        (lambda lines: lines[:3] + lines[4:], "event 3 is out of order"),
        (lambda lines: lines[:4] + lines[5:], "had 8 lines before this one, and has 7"),
        (lambda lines: [lines[0], '{"type":"end","lines":1}'], "event 1 of main is missing"),
        (replaced(1, ":2", ":3"), "has format 3, and 2 is the latest here: upgrade canonlog"),
        (replaced(4, "user", "else"), "line 4 of bad.jsonl cannot be restored: event 2 was edited"),
        (with_line(4, lambda line: line[:-9]), "line 4 of bad.jsonl"),
        (with_line(4, lambda line: "[" * 100_000), "line 4 of bad.jsonl"),
        (replaced(6, '"forked_at":2', '"forked_at":9'), "forks from nothing"),
        (replaced(8, '"main"', '"gone"'), 'no earlier line has the branch "gone"'),
        (rehashed(4, '"user"', '"else"'), "event 3 of main does not follow"),
        (rehashed(5, '"transaction":{', '"transaction":{"id":"a",'), "the id of an earlier one"),
        (rehashed(5, '"deletes":{}', '"deletes":7'), "deletes must be a mapping"),
        (rehashed(3, '"type":"int"', '"type":"in"'), "the domain of event 1 cannot be read"),
    ],
)
def test_a_faulty_dump_is_refused_by_name_and_creates_nothing(cli, dump, place, spoil, complaint):
    lines = dump.read_text("utf-8").split("\n")[:-1]
    Path("bad.jsonl").write_text("\n".join(spoil(lines)), "utf-8")
    result = cli("restore", place, "bad.jsonl")
    assert (result.status, world_exists(place)) == (2, False)
    assert complaint in result.err


def test_neither_command_overwrites_a_world(cli, dump):
    before = Path("bank.db").read_bytes()
    assert cli("restore", "bank.db", dump).status == 2
    assert cli("dump", "bank.db", "bank.db").status == 2
    assert Path("bank.db").read_bytes() == before
