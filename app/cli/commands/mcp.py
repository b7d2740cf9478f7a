"""Let an agent work on a world."""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from canonlog.cli import options
from canonlog.cli.output import Output
from canonlog.engine.errors import InputError
from canonlog.engine.store import open_world, world_label


def mcp(
    out: Output,
    world: options.WorldName,
    read_only: Annotated[bool, Option("--read-only", help="Offer no tool that writes.")] = False,
    by: options.By = "agent",
    branch: options.Branch = None,
) -> None:
    """Serve a world to an agent over the Model Context Protocol, on standard input and output."""
    if find_spec("mcp") is None:
        raise InputError('the MCP server needs the extra `mcp`: pip install ".[mcp]" in a clone')
    with open_world(world, branch) as ledger:
        from canonlog.mcp.server import serve

        access = "read-only" if read_only else f"writing as {by}"
        out.note(f"serving {world_label(world)} ({ledger.branch}, {access}) to an MCP client")
        serve(ledger, by, read_only=read_only)
