"""How a value came to be."""

from typing import Annotated

from typer import Argument

from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.engine.store import field_history, open_world, split_target


def why(
    out: Output,
    world: options.WorldName,
    target: Annotated[str, Argument(metavar="ID.FIELD", help="A field, or a whole entity.")],
    at: options.At = None,
    branch: options.Branch = None,
) -> None:
    """List the changes that led to a value, oldest first."""
    with open_world(world, branch) as ledger:
        changes = field_history(ledger, *split_target(ledger, target), at)
    out.result({"changes": [c.to_json() for c in changes]}, lambda: display.history(changes))
