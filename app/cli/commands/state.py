"""What is so in a world."""

from decimal import Decimal
from typing import Annotated

from typer import Argument, Option

from canonlog.cli import display, options
from canonlog.cli.commands.tables import Where
from canonlog.cli.output import Output
from canonlog.compiler import Number
from canonlog.engine.store import open_world

_SHOWN = 500


def state(
    out: Output,
    world: options.WorldName,
    selector: Annotated[
        str | None, Argument(metavar="[ID|GLOB]", help="An ID, name or glob.", show_default=False)
    ] = None,
    where: Where = None,
    count: Annotated[bool, Option("--count", help="Show only how many there are.")] = False,
    sums: Annotated[
        list[str] | None, Option("--sum", metavar="FIELD", help="Show only count and total.")
    ] = None,
    limit: Annotated[
        int | None, Option(metavar="N", min=1, help=f"The most to show: {_SHOWN}, or all in JSON.")
    ] = None,
    at: options.At = None,
    branch: options.Branch = None,
) -> None:
    """Show entities as they are, or as they were."""
    from canonlog.engine.store import snapshot_where, totals_where

    with open_world(world, branch) as ledger:
        if count or sums:
            _show_totals(out, *totals_where(ledger, selector, where or (), sums or (), at))
            return
        limit = limit or (None if out.as_json else _SHOWN)
        snapshot, left_out = snapshot_where(ledger, selector, where or (), at, limit)
    out.result(snapshot.to_json(), lambda: display.entities(snapshot))
    if left_out:
        out.note(f"and {left_out:,} more: --limit, --json and `export` give them")


def _show_totals(out: Output, seq: int, count: int, sums: dict[str, Number]) -> None:
    written = {name: f"{Decimal(total):f}" for name, total in sums.items()}
    lines = [display.counted(count, "entity", "entities")]
    lines += (f"{name}: {Decimal(total):,f}" for name, total in sums.items())
    out.result({"seq": seq, "count": count, "sums": written}, lambda: display.lines(lines))
