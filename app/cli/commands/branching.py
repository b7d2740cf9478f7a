"""Branch a world, and compare two of its states."""

from typing import Annotated

from typer import Argument

from canonlog.cli import display, options
from canonlog.cli.command import Commands, Panel
from canonlog.cli.output import Output
from canonlog.engine.log import branches, queries, worlds

command = Commands(Panel.HISTORY)


@command
def fork(
    out: Output,
    world: options.WorldName,
    name: Annotated[str, Argument(help="The new branch.")],
    at: options.At = None,
    branch: options.Branch = None,
) -> None:
    """Start a branch. It shares the events so far, and copies none."""
    with worlds.opened(world, branch) as ledger:
        forked = branches.fork(ledger, name, at)
        seq = forked.head().seq
    out.result(
        {"ok": True, "branch": forked.branch, "parent": ledger.branch, "seq": seq},
        lambda: f"forked {forked.branch} from {ledger.branch} at event {seq}",
    )


@command
def diff(
    out: Output,
    world: options.WorldName,
    since: Annotated[int, Argument(help="The earlier event.")],
    until: Annotated[int | None, Argument(help="The later event, if not the last.")] = None,
    branch: options.Branch = None,
) -> None:
    """Show what differs between the states at two events."""
    with worlds.opened(world, branch) as ledger:
        old, new = queries.snapshot(ledger, at=since), queries.snapshot(ledger, at=until)
    effect = queries.difference(old, new)
    out.result(
        effect.to_json(), lambda: display.lines(display.effect_lines(effect) or ["no difference"])
    )
