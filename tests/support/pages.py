"""Run the examples of a page of the docs."""

import re
import shlex
from pathlib import Path

from typer.main import get_command

from canonlog.cli import ROWS, load_command

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def run_console(page, cli):
    """`$ cat FILE` gives a file its content. In printed text, `...` stands for anything."""
    runs = re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]
    assert runs
    for line, _, shown in (run.partition("\n") for run in runs):
        program, *arguments = shlex.split(line)
        if program == "cat":
            Path(*arguments).write_text(shown, "utf-8")
            continue
        result = cli(*arguments)
        pattern = ".*".join(map(re.escape, shown.split("...")))
        assert re.fullmatch(pattern, result.out, re.DOTALL) if shown else result.status == 0, result


def all_commands(group=None, prefix=""):
    """Every command by its full name, such as `book run`."""
    found = {}
    group = group or {name: get_command(load_command(name)) for name in ROWS}
    for name, command in group.items():
        if hasattr(command, "commands"):
            found |= all_commands(command.commands, f"{prefix}{name} ")
        else:
            found[prefix + name] = command
    return found
