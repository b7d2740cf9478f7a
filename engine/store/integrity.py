"""Check a world's hash chain and its projections, and make the projections again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from operator import attrgetter
from typing import Any

from canonlog.compiler import Diagnostic, Empty, Entity, Layer, TalliedState
from canonlog.engine.errors import StoreError
from canonlog.engine.store.events import BEFORE_THE_FIRST, MAIN, Event, EventRow, Head
from canonlog.engine.store.ledger import Ledger
from canonlog.engine.store.log import Branch
from canonlog.engine.store.projections import DAMAGED_PROJECTION
from canonlog.engine.store.projector import history_rows, project_branch
from canonlog.engine.store.states import domain_at, read_events
from canonlog.engine.store.store import Store
from canonlog.engine.text import dump_json

_MAX_REPORTED = 20


@dataclass(frozen=True)
class Verification:
    """Whether a world is intact, the head of the branch that was asked, and any damage."""

    ok: bool
    seq: int
    head: str
    diagnostics: tuple[Diagnostic, ...]

    def to_json(self) -> dict[str, Any]:
        diagnostics = [diagnostic.to_json() for diagnostic in self.diagnostics]
        return {"ok": self.ok, "seq": self.seq, "head": self.head, "diagnostics": diagnostics}


def verify_world(ledger: Ledger, known_head: str | None = None) -> Verification:
    """Check every branch's chain and projections. `known_head` shows a tail that was cut off."""
    store, head = ledger.store, BEFORE_THE_FIRST
    with store.reading():
        found = chain_faults(store)
        if not found:
            found = [d for branch in store.log.branches() for d in _drift(store, branch.name)]
        try:
            head = store.log.head(ledger.branch)
            if known_head is not None:
                found += _absence(ledger, known_head)
        except StoreError:
            if not found:  # Otherwise it is the damage that was found, met again.
                raise
    return Verification(not found, *head, tuple(found))


def rebuild_projections(store: Store) -> None:
    """Make every branch's projections again from the log, unless that is damaged itself."""
    with store.writing():
        if broken := chain_faults(store):
            raise StoreError("nothing was rebuilt, because the log itself is damaged", broken)
        for branch in store.log.branches():
            project_branch(store, branch.name)


def _absence(ledger: Ledger, known_head: str) -> Iterator[Diagnostic]:
    hashes = (record.hash for record in ledger.store.log.records(ledger.branch))
    if known_head.strip().lower() not in hashes:
        message = f"no event of {ledger.branch} has the hash {known_head}"
        help = "the log was cut short or rewritten, or this is not a whole hash of this branch"
        yield Diagnostic("broken-log", message, help=help)


def _drift(store: Store, branch: str) -> list[Diagnostic]:
    try:
        differences = list(islice(_differences(store, branch), _MAX_REPORTED))
        if differences and (cut := _cut_tail(store, branch)):
            return [cut]
    except StoreError as error:
        return [Diagnostic("stale-projection", f"on {branch}, {error.message}")]
    messages = (f"on {branch}, {what} does not follow from the log" for what in differences)
    help = "`canonlog rebuild` makes it again"
    return [Diagnostic("stale-projection", message, help=help) for message in messages]


def _cut_tail(store: Store, branch: str) -> Diagnostic | None:
    """Told apart from other drift, since a rebuild would erase the last trace of those events."""
    last = store.log.head(branch).seq
    rows = store.projections(branch).own_history()
    if not any(isinstance(row.seq, int) and row.seq > last for row in rows):
        return None
    message = f"{branch} ends at event {last}, but its history goes on: later events were removed"
    help = "restore a backup, or accept the loss with `canonlog rebuild`"
    return Diagnostic("broken-log", message, help=help)


def _differences(store: Store, branch: str) -> Iterator[str]:
    stored, domain = store.projections(branch), domain_at(store, branch)
    entities: dict[str, Entity | None] = {}
    history = 0
    for event in read_events(store, branch):
        entities.update(event.effect.fold(entities.get))
        if event.branch == branch:
            history += _fingerprint(history_rows(event))

    unseen = dict(entities)
    for entity_id, entity in stored.entities():
        if entity_id not in unseen or _bytes(unseen.pop(entity_id)) != _bytes(entity):
            yield f"the state of {entity_id}"
    yield from (f"the absence of {entity_id}" for entity_id in unseen)

    if history != _fingerprint(stored.own_history()):
        yield "the history"
    entries = ((*e, i) for i, entity in entities.items() for e in domain.index.entries(i, entity))
    if _fingerprint(entries) != _fingerprint(stored.lookup()):
        yield "the index"
    counted = TalliedState(Layer(Empty(), domain.index, entities), domain)
    for key, total in domain.totals.items():
        if (kept := stored.tally(key)) is not None and kept != counted.tally(key):
            yield total.describe(None)


def _fingerprint(rows: Iterable[tuple[object, ...]]) -> int:
    """The same for the same rows in any order, with no need to hold them all."""
    return sum(hash(_bytes(tuple(row))) for row in rows)


def _bytes(data: object) -> bytes:
    try:
        return dump_json(data, sort_keys=True)
    except TypeError as error:
        raise StoreError(DAMAGED_PROJECTION) from error


def chain_faults(store: Store) -> list[Diagnostic]:
    """Find the first few broken links of every branch. A chain cannot show a lost tail."""
    return [Diagnostic("broken-log", fault) for fault in islice(_faults(store), _MAX_REPORTED)]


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


def _broken_links(records: Iterable[EventRow], previous: Head) -> Iterator[str]:
    for record in records:
        if fault := _fault(record, previous):
            yield f"event {record.seq} of {record.branch} {fault}"
        if isinstance(record.seq, int):  # SQLite lets any column hold anything.
            previous = Head(record.seq, record.hash)


def _fault(record: EventRow, previous: Head) -> str | None:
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
