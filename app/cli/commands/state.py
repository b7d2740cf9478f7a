"""What is so in a world."""

from typing import Annotated

from typer import Argument

from canonlog.cli import display, options
from canonlog.cli.command import Commands, Panel
from canonlog.cli.output import Output
from canonlog.engine.log import queries, worlds

command = Commands(Panel.LOOK)


@command
def state(
    out: Output,
    world: options.WorldName,
    selector: Annotated[
        str | None, Argument(metavar="[ID|GLOB]", help="An ID, name or glob.", show_default=False)
    ] = None,
    at: options.At = None,
    branch: options.Branch = None,
) -> None:
    """Show entities as they are, or as they were."""
    with worlds.opened(world, branch) as ledger:
        snapshot = queries.snapshot(ledger, selector, at)
    out.result(snapshot.to_json(), lambda: display.entities(snapshot))
