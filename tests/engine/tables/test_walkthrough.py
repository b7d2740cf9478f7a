"""Runs the console blocks of docs/tables.md, in which `...` stands for any lines."""

import re
import shlex
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_each_command_prints_what_the_page_shows(cli, tmp_path):
    shutil.copytree(ROOT / "examples" / "nursery", tmp_path, dirs_exist_ok=True)
    page = (ROOT / "docs" / "tables.md").read_text("utf-8").replace("\\\n", "")
    session = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
    steps = session.split("$ canonlog ")[1:]
    assert len(steps) > 10
    for step in steps:
        command, *shown = step.splitlines()
        printed = "".join(
            f"{line.rstrip()}\n" for line in cli(*shlex.split(command)).out.splitlines()
        )
        pattern = "".join(
            r"(.*\n)*?" if line == "..." else re.escape(f"{line}\n") for line in shown
        )
        assert re.fullmatch(pattern, printed), f"{command}\n{printed}"
