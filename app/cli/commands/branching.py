"""Branch a world, move between its branches, and compare them."""

from typing import Annotated

from rich.console import Group
from typer import Argument, Option

from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.engine.store import (
    Difference,
    Event,
    diff_points,
    fork_branch,
    list_branches,
    open_world,
    switch_branch,
    undo_steps,
)

_LINES_SHOWN = 20


def branches(out: Output, world: options.WorldName, branch: options.Branch = None) -> None:
    """List the branches, and the revisions that are not yet whole. * marks the current branch."""
    from canonlog.engine.store import unfinished_revisions

    with open_world(world, branch) as ledger:
        found, revisions = list_branches(ledger.store), unfinished_revisions(ledger.store).values()
    origins = (f"{b.parent} at event {b.forked_at}" if b.parent else "" for b in found)
    rows = (
        ("*" if b.current else "", b.name, str(b.seq), origin, b.created)
        for b, origin in zip(found, origins, strict=True)
    )
    waiting = (
        f"{r.name}, of {r.ledger.branch} from event {r.first}, waits for `canonlog repair`"
        for r in revisions
    )
    result = {
        "current": next(b.name for b in found if b.current),
        "branches": [b._asdict() for b in found],
        "revisions": [{"name": r.name, "of": r.ledger.branch, "seq": r.first} for r in revisions],
    }
    headers = ["", "branch", "events", "forked from", "created"]
    out.result(result, lambda: Group(display.table(headers, rows), *waiting))


def fork(
    out: Output,
    world: options.WorldName,
    name: Annotated[str, Argument(help="The new branch.")],
    at: options.At = None,
    switch: Annotated[bool, Option("--switch", help="Make it the current branch.")] = False,
    branch: options.Branch = None,
) -> None:
    """Start a branch. It shares the events so far, and copies none."""
    with open_world(world, branch) as ledger:
        forked = fork_branch(ledger, name, at)
        if switch:
            switch_branch(ledger.store, forked.branch)
        seq = forked.head().seq
    summary = f"forked {forked.branch} from {ledger.branch} at event {seq}"
    out.result(
        {"ok": True, "branch": forked.branch, "parent": ledger.branch, "seq": seq},
        lambda: summary + (", and switched to it" if switch else ""),
    )


def switch(
    out: Output,
    world: options.WorldName,
    name: Annotated[str, Argument(help="A branch, or - for the one that was current before.")],
) -> None:
    """Make a branch the current one, which commands use unless they are given --branch."""
    with open_world(world) as ledger:
        current = switch_branch(ledger.store, name)
        seq = current.head().seq
    out.result(
        {"ok": True, "branch": current.branch, "seq": seq},
        lambda: f"on {current.branch}, at event {seq}",
    )


def undo(
    out: Output,
    world: options.WorldName,
    steps: Annotated[
        int, Option("--steps", "-n", metavar="N", help="Events, or whole imports and renames.")
    ] = 1,
    branch: options.Branch = None,
) -> None:
    """Step back, onto a new current branch. Nothing is erased: `switch WORLD -` returns."""
    with open_world(world, branch) as ledger:
        earlier, undone, deeds = undo_steps(ledger, steps)
        seq = earlier.head().seq
    told = [f"undid {deed}" for deed in deeds]
    told += (line for event in reversed(undone[-_LINES_SHOWN:]) for line in _undone(event))
    told.append(f"on {earlier.branch}, at event {seq}; {ledger.branch} is as it was")
    result = {"ok": True, "branch": earlier.branch, "seq": seq, "from": ledger.branch}
    out.result(result | {"undone": [event.seq for event in undone]}, lambda: display.lines(told))


def diff(
    out: Output,
    world: options.WorldName,
    since: Annotated[str, Argument(help="An event's number, a branch, or BRANCH@SEQ.")],
    until: Annotated[str | None, Argument(help="Another of these, if not the present.")] = None,
    branch: options.Branch = None,
) -> None:
    """Show what differs between two events or two branches: the actions, and the state."""
    with open_world(world, branch) as ledger:
        found = diff_points(ledger, since, until)
    out.result(found.to_json(), lambda: display.lines(_difference(found)))


def _difference(found: Difference) -> list[str]:
    calls = [f"{'without ' if c.undone else ''}event {c.seq}: {c.call}" for c in found.actions]
    return calls + (display.effect_lines(found) or [f"no difference{' of state' if calls else ''}"])


def _undone(event: Event) -> list[str]:
    done = [*map(str, event.actions), *display.effect_lines(event.effect, _LINES_SHOWN)]
    return [f"undid event {event.seq}: {line}" for line in done or ["no change of state"]]
