"""What every command that writes a file does with the one that is there."""

import gc
import io
import signal
import sys
import zipfile
from pathlib import Path

import pytest

from canonlog.cli import run
from canonlog.engine.errors import InputError
from canonlog.engine.store import open_world
from tests.support import books
from tests.support.processes import Child, needs_fork
from tests.support.transactions import LIN, SHEN, handover

GAPS = ("--allow-gaps",)
WRITERS = {
    "out.jsonl": ("dump", "tale.db", "out.jsonl"),
    "out.html": ("view", "tale.db", "-o", "out.html"),
    "out.csv": ("export", "tale.db", "out.csv", "--type", "obj"),
    "out.xlsx": ("export", "tale.db", "out.xlsx"),
    "out.md": ("book", "export", "tale.db", "out.md", *GAPS),
    "out.docx": ("book", "export", "tale.db", "out.docx", *GAPS),
    "out.epub": ("book", "export", "tale.db", "out.epub", *GAPS),
    "out.tsv": ("import", "tale.db", "char.csv", "--rejects", "out.tsv"),
}
each_writer = pytest.mark.parametrize("name", WRITERS)


@pytest.fixture
def tale(cli):
    cli("init", "tale.db", "--domain", "narrative-example")
    with open_world("tale.db") as ledger:
        books.begin(ledger, 240, books.key_plan())
    Path("char.csv").write_text("id,name,alive\nida,Ida,perhaps\n")


@each_writer
def test_a_file_of_the_users_own_is_replaced_only_by_force(cli, tale, name):
    Path(name).write_text("Mine.")
    refused = cli(*WRITERS[name])
    assert (refused.status, Path(name).read_text()) == (2, "Mine.")
    assert "no record of writing it" in refused.err and "--force" in refused.err
    assert cli(*WRITERS[name], "--force").status == 0
    assert Path(name).read_bytes() != b"Mine."


@each_writer
def test_an_edited_output_is_kept(cli, tale, name):
    cli(*WRITERS[name])
    Path(name).write_bytes(edited := Path(name).read_bytes().swapcase())
    assert "has changed since" in cli(*WRITERS[name]).err
    assert Path(name).read_bytes() == edited


def test_an_untouched_output_is_replaced_through_its_link_and_keeps_its_mode(world):
    Path("safe").mkdir()
    (target := Path("safe/backup")).touch(0o640)
    Path("link").symlink_to(target)
    world.dump("link")
    first = target.read_bytes()
    world.apply(handover(LIN, SHEN))
    world.dump("link")
    assert len(target.read_bytes()) > len(first)
    assert (Path("link").is_symlink(), target.stat().st_mode & 0o777) == (True, 0o640)


def test_an_output_made_read_only_is_kept(world):
    world.export("all.json")
    Path("all.json").chmod(0o444)
    with pytest.raises(InputError, match="is read-only"):
        world.export("all.json", types=["obj"])
    world.export("all.json", types=["obj"], force=True)


def test_force_does_not_replace_a_world(cli, tale):
    assert "never overwritten" in cli("dump", "tale.db", "tale.db", "--force").err


def test_rejects_give_way_only_to_those_of_the_same_source(cli, tale):
    def load(source, rows):
        Path(source).write_text(f"id,name,alive\n{rows}\n")
        return cli("import", "tale.db", source, "--type", "char", "--rejects", "left.csv")

    assert load("may.csv", "ida,Ida,perhaps\nugo,Ugo,partly").status == 0
    assert "holds the rows set aside from may.csv" in load("june.csv", "eve,Eve,true").err
    assert "char:eve" not in cli("state", "tale.db").out
    assert load("may.csv", "ida,Ida,true\nugo,Ugo,partly").status == 0
    assert "perhaps" not in Path("left.csv").read_text()
    assert load("may.csv", "ugo,Ugo,true").status == 0
    assert load("june.csv", "eve,Eve,hardly").status == 0


def on_a_disk_with_room_for(size, arguments):
    import resource

    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    sys.stdout = sys.stderr = said = io.StringIO()
    sys.unraisablehook = sys.__unraisablehook__
    with open_world("tale.db"):  # So that opening it again needs no room.
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        status = run(list(arguments))
    gc.collect()
    yield status, said.getvalue()


@needs_fork
@pytest.mark.parametrize("name", [name for name in WRITERS if name != "out.tsv"])
def test_a_full_disk_leaves_the_old_file_and_one_line(cli, tale, name):
    Path(name).write_text("Old.")
    with Child(on_a_disk_with_room_for, 50, (*WRITERS[name], "--force")) as child:
        status, said = next(child)
    assert (status, said.count("\n")) == (2, 1) and said.startswith(f"error: cannot write {name}: ")
    assert Path(name).read_text() == "Old."
    assert not list(Path().glob(".canonlog-*"))


@needs_fork
def test_a_sheet_that_lacks_only_its_last_byte_is_not_taken_for_whole(cli):
    cli("import", "tale.db", "-", stdin="id,size\n" + "".join(f"n{n},{n}\n" for n in range(600)))
    cli("export", "tale.db", "whole.xlsx")
    size = zipfile.ZipFile("whole.xlsx").getinfo("xl/worksheets/sheet1.xml").file_size
    with Child(on_a_disk_with_room_for, size - 1, ("export", "tale.db", "cut.xlsx")) as child:
        assert next(child)[0] == 2
    assert not Path("cut.xlsx").exists()


@pytest.mark.parametrize("command", [("export",), ("export", "--format", "jsonl"), ("dump",)])
def test_a_terminal_is_shown_the_control_codes_that_a_pipe_is_given(cli, monkeypatch, command):
    cli("import", "w.db", "-", stdin="id,motto\na,up\x9b2J\u202edown\n")
    assert "up\x9b2J\u202edown" in cli(*command, "w.db").out
    monkeypatch.setattr(sys.stdout.buffer, "isatty", lambda: True)
    shown = cli(*command, "w.db").out
    assert r"up\x9b2J\u202edown" in shown and r"\r" not in shown
