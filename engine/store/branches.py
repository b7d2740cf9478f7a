"""List, fork and switch branches, and undo by going on from an earlier event."""

import re
from collections.abc import Container
from itertools import count
from typing import NamedTuple

from canonlog.compiler import nfc, show
from canonlog.engine.errors import InputError
from canonlog.engine.store.events import MAIN, Event, timestamp
from canonlog.engine.store.ledger import Ledger, checked_text
from canonlog.engine.store.log import Branch
from canonlog.engine.store.projector import project_branch
from canonlog.engine.store.store import Store

_PREVIOUS = "-"

_NAME = re.compile(r"\w[\w./ -]{0,99}(?<! )")
_SEQ = re.compile(r"[0-9]{1,18}")


class BranchSummary(NamedTuple):
    """A branch, its latest event, and whether it is the current one."""

    name: str
    parent: str | None
    forked_at: int
    created: str
    seq: int
    current: bool


class UndoResult(NamedTuple):
    """The branch that `undo_steps` made, and the `events` that it left behind.

    `deeds` names the steps that took several events, which are not among `events`.
    """

    ledger: Ledger
    events: list[Event]
    deeds: list[str]


def list_branches(store: Store) -> list[BranchSummary]:
    """Describe every branch, parents before their children."""
    with store.reading():
        current = Ledger.open(store).branch
        return [
            BranchSummary(*branch, store.log.head(branch.name).seq, branch.name == current)
            for branch in store.log.branches()
        ]


def fork_branch(ledger: Ledger, name: str, at: int | None = None) -> Ledger:
    """Make a branch that shares the events up to `at`. Only the state there is written again."""
    with ledger.store.writing():
        seq = ledger.head().seq if at is None else ledger.require_event(at)
        return add_branch(ledger, checked_branch_name(ledger.store, name), seq)


def switch_branch(store: Store, name: str) -> Ledger:
    """Make a branch the current one. `PREVIOUS` names the one that was current before."""
    with store.writing():
        if name == _PREVIOUS:
            visited = [MAIN, *(note["branch"] for note in store.notes.read("switches"))]
            if len(visited) == 1:
                raise InputError(f"there is no branch to go back to: {MAIN} was always current")
            name = visited[-2]
        ledger = _named(store, name)
        make_current(ledger)
    return ledger


def undo_steps(ledger: Ledger, steps: int = 1) -> UndoResult:
    """Go on from an earlier event, on a new current branch. The old one keeps all its events.

    A step is an event, a whole import, or all that `note_step` was told of.
    """
    store = ledger.store
    with store.writing():
        kept = ledger.event(ledger.head().seq)
        if kept.seq == 1:
            raise InputError("there is nothing to undo: the world is at its first event")
        if steps < 1:
            raise InputError(f"at least 1 step must be undone, not {steps:,}")
        noted = {note["ends"]: note for note in store.notes.read("steps")}
        undone, deeds = list[Event](), list[str]()
        for taken in range(steps):
            if kept.seq == 1:
                raise InputError(f"from 1 to {taken:,} steps can be undone, not {steps:,}")
            if step := noted.get(kept.hash):
                ledger = Ledger(store, step["began_on"])
                kept = ledger.event(step["began_at"])
                deeds.append(step["deed"])
            else:
                undone[:0] = ledger.events(kept.group_start, kept.seq)
                kept = ledger.event(kept.group_start - 1)
        # From the branch that holds the event, so that undo after undo builds no long ancestry.
        earlier = add_branch(
            Ledger(store, kept.branch), unused_branch_name(store, "undo"), kept.seq
        )
        make_current(earlier)
    return UndoResult(earlier, undone, deeds)


def locate_point(ledger: Ledger, point: str) -> tuple[Ledger, int | None]:
    """Resolve `SEQ`, `BRANCH` or `BRANCH@SEQ`. A branch named by a number is written `NAME@`."""
    name, _, seq = point.partition("@")
    if _SEQ.fullmatch(point):
        return ledger, int(point)
    if not name or (seq and not _SEQ.fullmatch(seq)):
        raise InputError(f"{show(point)} is not an event's number, a branch, or BRANCH@SEQ")
    return _named(ledger.store, name), int(seq) if seq else None


def _named(store: Store, name: str) -> Ledger:
    return Ledger.open(store, nfc(checked_text(name, "the branch")))


# The rest work inside the caller's transaction of the store.


def checked_branch_name(store: Store, name: str) -> str:
    """Give a name in its stored form, or raise InputError if no new branch can have it."""
    if not _NAME.fullmatch(name := nfc(checked_text(name, "the branch"))):
        help = "use up to 100 letters, digits, spaces and . / - _"
        raise InputError(f"{show(name)} cannot name a branch: {help}")
    if name in branch_names(store):
        raise InputError(f"there is already a branch {show(name)}")
    return name


def branch_names(store: Store) -> set[str]:
    """Give the name of every branch."""
    return {branch.name for branch in store.log.branches()}


def unused_branch_name(store: Store, stem: str, reserved: Container[str] = ()) -> str:
    """Give the first of `STEM-1`, `STEM-2`... that is free."""
    taken = branch_names(store)
    numbered = (f"{stem}-{number}" for number in count(1))
    return next(name for name in numbered if name not in taken and name not in reserved)


def add_branch(parent: Ledger, name: str, seq: int) -> Ledger:
    """Add a branch that forks at `seq`, with its projections."""
    parent.store.log.add_branch(Branch(name, parent.branch, seq, timestamp()))
    project_branch(parent.store, name)
    return Ledger(parent.store, name)


def note_step(start: Ledger, seq: int, end: Ledger, deed: str) -> None:
    """Have `undo` take back as one all that led from an event to the head of a branch."""
    if (end.branch, end.head().seq) not in ((start.branch, seq), (start.branch, seq + 1)):
        began = {"began_on": start.branch, "began_at": seq}
        end.note("steps", {"ends": end.head().hash, "deed": deed, **began})


def make_current(ledger: Ledger) -> None:
    """Record a switch to a branch, unless it is current already."""
    if Ledger.open(ledger.store).branch != ledger.branch:
        ledger.store.notes.add("switches", {"branch": ledger.branch, "time": timestamp()})
