"""Is the log the one that was written?"""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import attrgetter

from canonlog.compiler import Diagnostic
from canonlog.engine.errors import StoreError
from canonlog.engine.store.events import BEFORE_THE_FIRST, MAIN, Event, Head, Record
from canonlog.engine.store.store import Branch, Store

MAX_REPORTED = 20


def faults(store: Store) -> list[Diagnostic]:
    """The first few, of every branch. A chain cannot show that its own tail is gone."""
    return [Diagnostic("broken-log", fault) for fault in islice(_faults(store), MAX_REPORTED)]


def _faults(store: Store) -> Iterator[str]:
    starts = {branch.name: _start(store, branch) for branch in store.log.branches()}
    for name, start in starts.items():
        if start is None:
            yield f"the event from which {name} was forked is missing"
    has_root = False
    for name, records in groupby(store.log.all_records(), attrgetter("branch")):
        has_root |= name == MAIN
        if name not in starts:
            yield f"the branch {name} has events, but is itself missing"
        elif start := starts[name]:
            yield from _broken_links(records, start)
    if not has_root:
        yield f"event 1 of {MAIN} is missing"


def _start(store: Store, branch: Branch) -> Head | None:
    """What the branch's own first event must follow."""
    if (branch.name == MAIN) != (branch.parent is None):
        return None
    try:
        shared = next(store.log.records(branch.name, branch.forked_at, branch.forked_at), None)
    except StoreError:
        return None
    if branch.forked_at == 0:
        return BEFORE_THE_FIRST
    return Head(shared.seq, shared.hash) if shared and shared.branch != branch.name else None


def _broken_links(records: Iterable[Record], previous: Head) -> Iterator[str]:
    for record in records:
        if fault := _fault(record, previous):
            yield f"event {record.seq} of {record.branch} {fault}"
        if isinstance(record.seq, int):  # SQLite lets any column hold anything.
            previous = Head(record.seq, record.hash)


def _fault(record: Record, previous: Head) -> str | None:
    try:
        event = Event.decode(record.body)
    except StoreError:
        return "cannot be read"
    if event.hash != record.hash:
        return "was edited: its bytes do not match its hash"
    if event.record != record:
        return f"is out of place or mislabelled: it was written as event {event.seq}"
    if record.seq != previous.seq + 1:
        return f"stands where event {previous.seq + 1} should be: events were removed or moved"
    if event.prev != previous.hash:
        return "does not follow from the event before it, which was rewritten"
    return None
