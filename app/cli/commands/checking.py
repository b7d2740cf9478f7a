"""Does the state keep the rules, and is the log whole?"""

from typing import Annotated

from typer import Option

from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.engine.store import (
    find_violations,
    open_world,
    verify_world,
)


def audit(
    out: Output, world: options.WorldName, at: options.At = None, branch: options.Branch = None
) -> bool:
    """Check the whole state against every constraint that needs no "before"."""
    with open_world(world, branch) as ledger:
        found = find_violations(ledger, at)
    out.result(found.to_json(), lambda: display.findings(found.diagnostics, "no violations"))
    return found.ok


def verify(
    out: Output,
    world: options.WorldName,
    head: Annotated[
        str | None, Option(metavar="HASH", help="An earlier head, which must still be in the log.")
    ] = None,
    branch: options.Branch = None,
) -> bool:
    """Check the hash chain, and that the stored state follows from the log."""
    with open_world(world, branch) as ledger:
        result = verify_world(ledger, head)
    all_clear = f"{display.counted(result.seq, 'event')} verified; head {result.head}"
    out.result(result.to_json(), lambda: display.findings(result.diagnostics, all_clear))
    return result.ok
