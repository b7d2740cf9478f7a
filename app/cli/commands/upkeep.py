"""Back a world up, move it, and mend its projections."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.engine.store import (
    Ledger,
    dump_world,
    open_world,
    rebuild_projections,
    restore_world,
)
from canonlog.engine.text import STDOUT


def dump(
    out: Output,
    world: options.WorldName,
    file: Annotated[Path, Argument(help="The file to write, or - for standard output.")] = STDOUT,
    output: Annotated[Path | None, Option("--output", "-o", help="The same as FILE.")] = None,
    force: options.Force = False,
    branch: options.Branch = None,
) -> None:
    """Write the whole world, with all its branches, as JSON Lines."""
    file = output or file
    with open_world(world, branch) as ledger:
        dump_world(ledger.store, file, force=force)
        if file != STDOUT:
            _report(out, ledger, "dumped")


def restore(
    out: Output,
    world: options.WorldName,
    file: Annotated[Path, Argument(help="What `dump` wrote, or - for standard input.")],
) -> None:
    """Create a world from a dump. Its hashes are checked on the way."""
    restore_world(world, file)
    with open_world(world) as ledger:
        _report(out, ledger, "restored")


def rebuild(out: Output, world: options.WorldName, branch: options.Branch = None) -> None:
    """Make the state and history of every branch again from the log."""
    with open_world(world, branch) as ledger:
        rebuild_projections(ledger.store)
        _report(out, ledger, "rebuilt")


def _report(out: Output, ledger: Ledger, verb: str) -> None:
    seq, head = ledger.head()
    summary = f"{verb}: {ledger.branch} has {display.counted(seq, 'event')}; head {head}"
    out.result({"ok": True, "seq": seq, "head": head}, lambda: summary)
