"""The command line. A command parses its arguments, calls `World` and prints the result.

To add one, say `canonlog count WORLD`:

1. Give `World` the operation, in `app/world/`, unless it has it. Here `totals` will do.
2. In the module for its job, here `look.py`, write a function of the command's name. Its docstring
   is its help, and its parameters after `out` are its arguments and options (see `command.py`):

       def count(out: Output, world: World, at: options.At = None) -> None:
           '''Count the entities.'''
           _, number, _ = world.totals(at=at)
           out.result({"count": number}, lambda: f"{number} entities")

3. Add a row to `COMMANDS` below, and a line to `docs/commands.md`.

Only the module of the command that is run gets imported, so `--help` is drawn from the table.
"""

import io
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from itertools import pairwise, zip_longest
from keyword import iskeyword
from typing import NamedTuple, NoReturn

import typer

from canonlog.cli.command import BAD_INPUT, Command, Subcommands, typer_app
from canonlog.cli.output import Output
from canonlog.compiler import show, suggest


class Row(NamedTuple):
    """Where a command is defined, below `canonlog`, and its few words in `canonlog --help`."""

    module: str
    summary: str


COMMANDS = {
    "Start": {
        "init": Row("cli.start", "Create a world"),
        "demo": Row("cli.demo", "Watch a model drive a world"),
        "domains": Row("cli.start", "List the shipped domains"),
        "models": Row("cli.start", "Try your model settings"),
    },
    "Change a world": {
        "act": Row("cli.changes", "Carry out an action"),
        "apply": Row("cli.changes", "Submit transactions"),
        "correct": Row("cli.changes", "Put one value right"),
        "evolve": Row("cli.changes", "Change the domain"),
        "do": Row("cli.play", "Instruct a model"),
        "play": Row("cli.play", "Instruct it turn by turn"),
        "context": Row("cli.play", "Show what `do` would send"),
        "mcp": Row("cli.changes", "Serve a world to an agent"),
    },
    "Look at a world": {
        "state": Row("cli.look", "Show entities"),
        "why": Row("cli.look", "Trace how a value came to be"),
        "log": Row("cli.look", "List the events"),
        "rejections": Row("cli.look", "List what was rejected"),
        "rules": Row("cli.look", "List the constraints"),
        "actions": Row("cli.look", "List what can be done"),
        "domain": Row("cli.look", "Print the domain"),
        "view": Row("cli.page", "Write a page for a browser"),
    },
    "Prose and books": {
        "ingest": Row("cli.prose", "Read a manuscript in"),
        "lint": Row("cli.prose", "Check a draft's continuity"),
        "dismiss": Row("cli.prose", "Stop reporting a finding"),
        "ask": Row("cli.prose", "Ask about the story"),
        "search": Row("cli.prose", "Find sentences by words"),
        "bible": Row("cli.prose", "Write the story bible"),
        "merge": Row("cli.prose", "Make two entities one"),
        "book": Row("cli.book", "Plan and write a long book"),
    },
    "Tables": {
        "import": Row("cli.tables", "Load CSV, XLSX or JSON"),
        "export": Row("cli.tables", "Write entities as a table"),
        "infer": Row("cli.tables", "Draft a domain from tables"),
    },
    "Branches and revision": {
        "branches": Row("cli.branching", "List the branches"),
        "fork": Row("cli.branching", "Start a branch"),
        "switch": Row("cli.branching", "Make a branch current"),
        "undo": Row("cli.branching", "Step back"),
        "diff": Row("cli.branching", "Compare events or branches"),
        "rename": Row("cli.changes", "Rename an entity everywhere"),
        "revise": Row("cli.revising", "Change an earlier event"),
        "repair": Row("cli.revising", "Mend what a revision broke"),
    },
    "Check": {
        "audit": Row("cli.upkeep", "Check state against rules"),
        "verify": Row("cli.upkeep", "Check the log's hash chain"),
        "fuzz": Row("cli.fuzz", "Look for holes in rules"),
        "bench": Row("benchmark.commands", "Measure accuracy and speed"),
    },
    "Upkeep and reference": {
        "dump": Row("cli.upkeep", "Back a world up"),
        "restore": Row("cli.upkeep", "Create a world from a dump"),
        "rebuild": Row("cli.upkeep", "Remake state from the log"),
        "schema": Row("cli.start", "Print the JSON Schemas"),
        "explain": Row("cli.start", "Explain an error's code"),
    },
}
ROWS = {name: row for rows in COMMANDS.values() for name, row in rows.items()}


def main() -> NoReturn:
    """Run the command that the process was given, and exit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))


def run(arguments: Sequence[str]) -> int:
    """Run a command line, less the program's name, and return its exit status."""
    name, *rest = arguments or ["--help"]
    if name in ("--help", "-h"):
        print("\n".join(_help()))
        return 0 if arguments else BAD_INPUT
    if name == "--version":
        from importlib.metadata import version

        print(f"canonlog {version('canonlog')}")
        return 0
    if name not in ROWS and not _is_url(name):
        advice = suggest(name, ROWS) or "`canonlog --help` lists them"
        return _refuse(f"there is no command {show(name)}: {advice}")
    if _is_url(name) or _has_a_stray_url(name, rest):
        return _refuse("a postgresql:// URL goes only in the place of WORLD")
    try:
        load_command(name)(rest, prog_name=f"canonlog {name}", windows_expand_args=False)
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


@cache
def load_command(name: str) -> typer.Typer:
    """Import a command's module, and build the parser that runs it."""
    return typer_app(_definition(name))


def _definition(name: str) -> Command | Subcommands:
    module = import_module(f"canonlog.{ROWS[name].module}")
    found: Command | Subcommands = getattr(module, f"{name}_" if iskeyword(name) else name)
    return found


def _help() -> Iterator[str]:
    yield "Usage: canonlog COMMAND [ARGUMENTS]"
    yield "A model proposes a change, a compiler checks it by your rules, a log keeps it."
    for heading, rows in COMMANDS.items():
        yield from ("", f"{heading}:")
        cells = [f"{name:11}{row.summary}" for name, row in rows.items()]
        for left, right in zip_longest(cells[::2], cells[1::2], fillvalue=""):
            yield f"  {left:38} {right}".rstrip()
    yield from ("", "`canonlog COMMAND --help` lists its options. `--version` prints the version.")


def _refuse(reason: str) -> int:
    Output().note(f"error: {reason}")
    return BAD_INPUT


def _has_a_stray_url(name: str, arguments: Sequence[str]) -> bool:
    """Anywhere but as WORLD, an error would repeat it with its password."""
    plain = [
        argument
        for previous, argument in pairwise(["", *arguments])
        if not argument.startswith("-") and (not previous.startswith("-") or _is_url(argument))
    ]
    return any(map(_is_url, plain[2 if isinstance(_definition(name), Subcommands) else 1 :]))


def _is_url(argument: str) -> bool:
    return argument.startswith(("postgresql:/", "postgres:/")) and "@" in argument
