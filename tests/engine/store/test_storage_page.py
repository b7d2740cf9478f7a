"""docs/storage.md is true."""

import re
import shlex
from pathlib import Path

from canonlog import World
from tests.support.tampering import run_sql

PAGE = (Path(__file__).parents[3] / "docs" / "storage.md").read_text("utf-8")


def test_its_commands_run(cli):
    commands = re.findall(r"^\$ canonlog (.*)", PAGE, re.MULTILINE)
    assert [cli(*shlex.split(command)).status for command in commands] == [0] * 5


def test_its_tables_and_views_are_in_both_stores(place):
    World.create(place, "narrative").close()
    tables = re.findall(r"^\| `(\w+)`", PAGE.partition("| Table |")[2].partition("\n\n")[0], re.M)
    for name in (*tables, "state", "log", "rejections", "model_calls"):
        run_sql(place, f"SELECT * FROM {name}")
    assert len(tables) == 8
