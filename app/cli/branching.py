"""The commands that branch a world, move between its branches, and compare them."""

from typing import Annotated

from rich.console import Group
from typer import Argument, Option

from canonlog import Event, World
from canonlog.cli import display, options
from canonlog.cli.command import SeenWorld
from canonlog.cli.output import Output
from canonlog.engine.text import effect_lines

_LINES_SHOWN = 20


def branches(out: Output, world: World) -> None:
    """List the branches, and the revisions that are not yet whole. * marks the current branch."""
    found, revisions = world.branch_details(), world.revisions()
    origins = (f"{b.parent} at event {b.forked_at}" if b.parent else "" for b in found)
    rows = (
        ("*" if b.current else "", b.name, str(b.seq), origin, b.created)
        for b, origin in zip(found, origins, strict=True)
    )
    waiting = (
        f"{r['name']}, of {r['of']} from event {r['seq']}, waits for `canonlog repair`"
        for r in revisions
    )
    current = next(b.name for b in found if b.current)
    result = {"current": current, "branches": [b._asdict() for b in found], "revisions": revisions}
    headers = ["", "branch", "events", "forked from", "created"]
    out.result(result, lambda: Group(display.table(headers, rows), *waiting))


def fork(
    out: Output,
    world: World,
    name: Annotated[str, Argument(help="The new branch.")],
    at: options.At = None,
    switch: Annotated[bool, Option("--switch", help="Make it the current branch.")] = False,
) -> None:
    """Start a branch. It shares the events so far, and copies none."""
    forked = world.fork(name, at=at)
    if switch:
        forked.switch(forked.branch)
    summary = f"forked {forked.branch} from {world.branch} at event {forked.seq}"
    out.result(
        {"ok": True, "branch": forked.branch, "parent": world.branch, "seq": forked.seq},
        lambda: summary + (", and switched to it" if switch else ""),
    )


def switch(
    out: Output,
    world: options.WorldName,
    name: Annotated[str, Argument(help="A branch, or - for the one that was current before.")],
) -> None:
    """Make a branch the current one, which commands use unless they are given --branch."""
    with World.open(world) as opened:
        opened.switch(name)
        branch, seq = opened.branch, opened.seq
    out.result({"ok": True, "branch": branch, "seq": seq}, lambda: f"on {branch}, at event {seq}")


def undo(
    out: Output,
    world: World,
    steps: Annotated[
        int, Option("--steps", "-n", metavar="N", help="Events, or whole imports and renames.")
    ] = 1,
) -> None:
    """Step back, onto a new current branch. Nothing is erased: `switch WORLD -` returns."""
    was = world.branch
    _, events, deeds = world.undo(steps)
    told = [f"undid {deed}" for deed in deeds]
    told += (line for event in reversed(events[-_LINES_SHOWN:]) for line in _undone(event))
    told.append(f"on {world.branch}, at event {world.seq}; {was} is as it was")
    result = {"ok": True, "branch": world.branch, "seq": world.seq, "from": was}
    out.result(result | {"undone": [event.seq for event in events]}, lambda: display.lines(told))


def diff(
    out: Output,
    world: SeenWorld,
    since: Annotated[str, Argument(help="An event's number, a branch, or BRANCH@SEQ.")],
    until: Annotated[str | None, Argument(help="Another of these, if not the present.")] = None,
) -> None:
    """Show what differs between two events or two branches: the actions, and the state."""
    found = world.diff(since, until)
    calls = [f"{'without ' if c.undone else ''}event {c.seq}: {c.call}" for c in found.actions]
    same = [f"no difference{' of state' if calls else ''}"]
    out.result(found.to_json(), lambda: display.lines(calls + (effect_lines(found) or same)))


def _undone(event: Event) -> list[str]:
    done = [*map(str, event.actions), *effect_lines(event.effect, _LINES_SHOWN)]
    return [f"undid event {event.seq}: {line}" for line in done or ["no change of state"]]
