"""The table of commands: the help that is drawn from it, and what each command imports."""

import subprocess
import sys

import pytest

from canonlog.cli import COMMANDS, ROWS, Row
from canonlog.engine.text import MANUSCRIPT_SUFFIXES
from tests.support.pages import all_commands

ABOVE_THE_STORE = ("llm", "play", "book", "tables", "reading", "fuzz")
HEAVY = {"openai", "instructor", "hypothesis", "openpyxl", "docx", "mcp", "psycopg", "numpy"}


def test_help_names_every_command_and_fits_one_screen_with_three_more(cli, monkeypatch):
    even = [rows for rows in COMMANDS.values() if len(rows) % 2 == 0]
    for number, rows in enumerate((even * 3)[:3]):  # There a new command takes a new line.
        monkeypatch.setitem(rows, f"new-{number}", Row("cli.look", "Do one more thing"))
    done = cli("--help")
    lines = done.out.splitlines()
    assert (done.status, len(lines) <= 50, max(map(len, lines)) <= 80) == (0, True, True)
    assert {*ROWS, "new-2"} <= set(done.out.split())


@pytest.mark.parametrize("name", ROWS)
def test_a_summary_fits_its_column(name):
    assert len(name) <= 10 and len(ROWS[name].summary) <= 28


@pytest.mark.parametrize("name", ["ingest", "lint", "book edit"])
def test_help_names_every_manuscript_format(name):
    assert any(MANUSCRIPT_SUFFIXES in (each.help or "") for each in all_commands()[name].params)


def test_no_command_or_an_unknown_one_is_wrong_usage(cli):
    assert (cli().status, cli().out) == (2, cli("-h").out)
    assert (cli("stat").status, 'did you mean "state"' in cli("stat").err) == (2, True)
    assert cli("--version").out.startswith("canonlog 0.")


@pytest.mark.parametrize("before", [[], ["book", "status", "tale.db"]])
def test_a_password_is_not_echoed_in_place_of_a_command_or_after_a_subcommand(cli, before):
    done = cli(*before, "postgresql://me:hunter2@127.0.0.1:1/db")
    assert (done.status, "hunter2" in done.out + done.err) == (2, False)


@pytest.mark.parametrize(
    "program",
    [
        "import canonlog",
        "from canonlog.cli import run; run(['--help']); run(['state', 'tale.db'])",
        "from canonlog.cli import run; run(['act', 'tale.db', 'time_passes'])",
    ],
)
def test_plain_work_loads_nothing_above_the_store_and_no_heavy_library(world, program):
    program += "; import sys; print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    loaded = set(printed.splitlines()[-1].split())
    unwanted = {*HEAVY, "canonlog.benchmark", *(f"canonlog.engine.{p}" for p in ABOVE_THE_STORE)}
    assert "canonlog.engine.store" in loaded
    assert loaded & unwanted == set()
