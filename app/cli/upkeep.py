"""The commands that check a world, back it up and mend it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from canonlog import World
from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.engine.text import STDOUT


def audit(out: Output, world: World, at: options.At = None) -> bool:
    """Check the whole state against every constraint that needs no "before"."""
    found = world.audit(at=at)
    return out.verdict(
        found, lambda: display.findings(world.in_words(found.diagnostics), "no violations")
    )


def verify(
    out: Output,
    world: World,
    head: Annotated[
        str | None, Option(metavar="HASH", help="An earlier head, which must still be in the log.")
    ] = None,
) -> bool:
    """Check the hash chain, and that the stored state follows from the log."""
    result = world.verify(head=head)
    all_clear = f"{display.counted(result.seq, 'event')} verified; head {result.head}"
    return out.verdict(result, lambda: display.findings(result.diagnostics, all_clear))


def dump(
    out: Output,
    world: World,
    file: Annotated[Path, Argument(help="The file to write, or - for standard output.")] = STDOUT,
    output: Annotated[Path | None, Option("--output", "-o", help="The same as FILE.")] = None,
    force: options.Force = False,
) -> None:
    """Write the whole world, with all its branches, as JSON Lines."""
    world.dump(output or file, force=force)
    if (output or file) != STDOUT:
        _show_head(out, world, "dumped")


def restore(
    out: Output,
    world: options.WorldName,
    file: Annotated[Path, Argument(help="What `dump` wrote, or - for standard input.")],
) -> None:
    """Create a world from a dump. Its hashes are checked on the way."""
    with World.restore(world, file) as restored:
        _show_head(out, restored, "restored")


def rebuild(out: Output, world: World) -> None:
    """Make the state and history of every branch again from the log."""
    world.rebuild()
    _show_head(out, world, "rebuilt")


def _show_head(out: Output, world: World, verb: str) -> None:
    seq, head = world.head
    summary = f"{verb}: {world.branch} has {display.counted(seq, 'event')}; head {head}"
    out.result({"ok": True, "seq": seq, "head": head}, lambda: summary)
