"""List, fork, switch and compare branches, and undo by going on from an earlier event."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, Self

from canonlog.compiler import (
    ActionCall,
    Change,
    Effect,
    Entity,
    Ordered,
    Roll,
    Schema,
    Value,
    all_entities,
    nfc,
    same,
    show,
)
from canonlog.engine.errors import InputError
from canonlog.engine.store.events import MAIN, Event, EventRow, timestamp
from canonlog.engine.store.forking import project_branch
from canonlog.engine.store.ledger import Ledger, checked_text
from canonlog.engine.store.log import Branch
from canonlog.engine.store.states import domains_until
from canonlog.engine.store.store import Store
from canonlog.engine.text import dump_json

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
    """Make a branch that shares the events up to `at`, and as much of the state as it can."""
    with ledger.store.writing():
        seq = ledger.head().seq if at is None else ledger.require_event(at)
        return _add_branch(ledger, checked_branch_name(ledger.store, name), seq)


def switch_branch(store: Store, name: str) -> Ledger:
    """Make a branch the current one. "-" names the one that was current before."""
    with store.writing():
        if name == _PREVIOUS:
            visited = [MAIN, *(note["branch"] for note in store.notes.read("switches"))]
            if len(visited) == 1:
                raise InputError(f"there is no branch to go back to: {MAIN} was always current")
            name = visited[-2]
        ledger = _named(store, name)
        if Ledger.open(store).branch != ledger.branch:
            ledger.note("switches", {})
    return ledger


def undo_steps(ledger: Ledger, steps: int = 1) -> UndoResult:
    """Go on from an earlier event, on a new current branch. The old one keeps all its events.

    A step is an event, a whole import, or all that `note_step` was told of.
    """
    store = ledger.store
    with store.writing():
        kept = _record(ledger, ledger.head().seq)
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
                kept = _record(ledger, step["began_at"])
                deeds.append(step["deed"])
            else:
                first = ledger.event(kept.seq).group_start
                undone[:0] = ledger.events(first, kept.seq)
                kept = _record(ledger, first - 1)
        # From the branch that holds the event, so that undo after undo builds no long ancestry.
        branch = Branch(unused_branch_name(store, "undo"), kept.branch, kept.seq, timestamp())
        store.log.add_branch(branch)
        project_branch(store, branch, ledger.branch)
        earlier = switch_branch(store, branch.name)
    return UndoResult(earlier, undone, deeds)


def _record(ledger: Ledger, seq: int) -> EventRow:
    """An event that is not decoded, since it may hold thousands of imported rows."""
    [record] = ledger.store.log.records(ledger.branch, ledger.require_event(seq), seq)
    return record


def _locate_point(ledger: Ledger, point: str) -> tuple[Ledger, int | None]:
    """Resolve `SEQ`, `BRANCH` or `BRANCH@SEQ`. A branch named by a number is written `NAME@`."""
    name, _, seq = point.partition("@")
    if _SEQ.fullmatch(point):
        return ledger, int(point)
    if not name or (seq and not _SEQ.fullmatch(seq)):
        raise InputError(f"{show(point)} is not an event's number, a branch, or BRANCH@SEQ")
    return _named(ledger.store, name), int(seq) if seq else None


def _named(store: Store, name: str) -> Ledger:
    return Ledger.open(store, nfc(checked_text(name, "the branch")))


class LoggedCall(NamedTuple):
    """An action call that only one of two points has. It is `undone` if that is the first."""

    seq: int
    by: str
    call: ActionCall
    rolls: tuple[Roll, ...]
    undone: bool

    @property
    def signature(self) -> bytes:
        """What two calls share if one only repeats the other."""
        call = self.call
        return dump_json([call.name, call.args, list(map(str, self.rolls))], sort_keys=True)

    def to_json(self) -> dict[str, Any]:
        call = {"name": self.call.name, "args": self.call.args}
        return {"seq": self.seq, "by": self.by, **call, "undone": self.undone}


class Difference(Effect, frozen=True):
    """The net effect that leads from one point to another, and the calls on the way."""

    actions: tuple[LoggedCall, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"actions": [call.to_json() for call in self.actions]}


class _Point(NamedTuple):
    ledger: Ledger
    seq: int
    schema: Schema
    entities: dict[str, Entity]

    @classmethod
    def at(cls, ledger: Ledger, at: int | None) -> Self:
        with ledger.view(at) as (seq, domain, state):
            return cls(ledger, seq, domain.schema, {i: dict(e) for i, e in all_entities(state)})

    def calls_after(self, seq: int, *, undone: bool) -> list[LoggedCall]:
        domains = domains_until(self.ledger.store, self.ledger.branch, self.seq)
        if not any(domain.actions for domain in domains):
            return []
        return [
            LoggedCall(event.seq, event.by, call, event.effect.rolls, undone)
            for event in self.ledger.events(seq + 1, self.seq)
            for call in event.actions
        ]


def diff_points(ledger: Ledger, since: str, until: str | None = None) -> Difference:
    """Compare two points, each `SEQ`, `BRANCH` or `BRANCH@SEQ`. `until` defaults to the present."""
    with ledger.store.reading():
        start = _locate_point(ledger, since)
        end = (ledger, None) if until is None else _locate_point(ledger, until)
        old, new = _Point.at(*start), _Point.at(*end)
        shared = _last_shared(old, new)
        left, taken = old.calls_after(shared, undone=True), new.calls_after(shared, undone=False)
    return Difference(
        {i: entity for i, entity in new.entities.items() if i not in old.entities},
        tuple(_changes(old, new)),
        {i: entity for i, entity in old.entities.items() if i not in new.entities},
        actions=(*_unmatched(left, taken), *_unmatched(taken, left)),
    )


def _changes(old: _Point, new: _Point) -> Iterator[Change]:
    for entity_id, entity in new.entities.items():
        if (earlier := old.entities.get(entity_id)) is None:
            continue
        for name in {**earlier, **entity}:
            was, now = earlier.get(name), entity.get(name)
            fields = (point.schema.field(entity_id, name) for point in (old, new))
            if any(field and field.is_ordered for field in fields):
                was, now = _ordered(was), _ordered(now)
            if not same(was, now):
                yield Change(entity_id, name, was, now)


def _ordered(value: Value) -> Value:
    return Ordered(value) if isinstance(value, list) else value


def _last_shared(a: _Point, b: _Point) -> int:
    """A hash covers all that came before it, so histories that have parted never agree again."""

    def have_parted(seq: int) -> bool:
        return a.ledger.event(seq).hash != b.ledger.event(seq).hash

    return bisect_left(range(1, min(a.seq, b.seq) + 1), True, key=have_parted)


def _unmatched(calls: Sequence[LoggedCall], others: Sequence[LoggedCall]) -> list[LoggedCall]:
    """They are paired off from the end, since a revision repeats the events after its edit."""
    spare, alone = Counter(other.signature for other in others), []
    for call in reversed(calls):
        spare[signature := call.signature] -= 1
        if spare[signature] < 0:
            alone.append(call)
    return alone[::-1]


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


def branch_off(parent: Ledger, seq: int, name: str | None = None, *, stem: str) -> Ledger:
    """Go on from event `seq` on a new current branch, named `name` or else `STEM-N`."""
    store = parent.store
    name = checked_branch_name(store, name) if name else unused_branch_name(store, stem)
    return switch_branch(store, _add_branch(parent, name, seq).branch)


def _add_branch(parent: Ledger, name: str, seq: int) -> Ledger:
    parent.store.log.add_branch(branch := Branch(name, parent.branch, seq, timestamp()))
    project_branch(parent.store, branch)
    return Ledger(parent.store, name)


def note_step(start: Ledger, seq: int, end: Ledger, deed: str) -> None:
    """Have `undo` take back as one all that led from an event to the head of a branch."""
    if (end.branch, end.head().seq) not in ((start.branch, seq), (start.branch, seq + 1)):
        began = {"began_on": start.branch, "began_at": seq}
        end.note("steps", {"ends": end.head().hash, "deed": deed, **began})
