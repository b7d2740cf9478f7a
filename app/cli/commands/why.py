"""How a value came to be."""

from typing import Annotated

from rich.console import RenderableType
from typer import Argument

from canonlog.cli import display, options
from canonlog.cli.command import Commands, Panel
from canonlog.cli.output import Output
from canonlog.engine.log import queries, worlds
from canonlog.engine.log.queries import FieldChange

command = Commands(Panel.LOOK)


@command
def why(
    out: Output,
    world: options.WorldName,
    target: Annotated[str, Argument(metavar="ID.FIELD", help="A field, or a whole entity.")],
    at: options.At = None,
    branch: options.Branch = None,
) -> None:
    """List the changes that led to a value, oldest first."""
    with worlds.opened(world, branch) as ledger:
        changes = queries.why(ledger, *queries.split_target(ledger, target), at)
    out.result({"changes": [c.to_json() for c in changes]}, lambda: _history(changes))


def _history(changes: list[FieldChange]) -> RenderableType:
    if not any(change.beat for change in changes):
        return display.history(changes)
    rows = (
        (
            str(c.seq),
            c.field,
            display.step(c.old, c.new),
            c.beat or c.by,
            c.status or "",
            c.quote or "",
        )
        for c in changes
    )
    return display.table(["event", "field", "change", "by", "status", "quote"], rows)
