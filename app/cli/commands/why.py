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
        from canonlog.engine.book import with_beats

        entity, field = split_target(ledger, target)
        changes = with_beats(ledger, entity, field_history(ledger, entity, field, at), at)
    out.result({"changes": [c.to_json() for c in changes]}, lambda: display.history(changes))
