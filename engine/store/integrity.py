"""Check a world's hash chain and its projections, and make the projections again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from msgspec import msgpack

from canonlog.compiler import Diagnostic, Empty, Layer, TalliedState
from canonlog.engine.errors import StoreError
from canonlog.engine.store.events import BEFORE_THE_FIRST, FORMAT, MAIN, Event, EventRow, Head
from canonlog.engine.store.forking import project_world
from canonlog.engine.store.ledger import Ledger
from canonlog.engine.store.log import Branch
from canonlog.engine.store.projections import HistoryRow
from canonlog.engine.store.projector import history_rows
from canonlog.engine.store.states import domain_at, replay_log
from canonlog.engine.store.store import Store

_MAX_REPORTED = 20
# Unlike equality, bytes tell 1 from 1.0 and from true.
_bytes = msgpack.Encoder(order="deterministic").encode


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
        # A sound world is read once. In any other, a broken log would explain all the rest.
        drifts = (each for branch in store.log.branches() for each in _drift(store, branch))
        found = _broken(_branch_faults(store)) or list(drifts)
        if found:
            found = chain_faults(store) or found
        try:
            head = store.log.head(ledger.branch)
            if known_head is not None:
                found += _absence(ledger, known_head)
        except StoreError:
            if not found:  # Otherwise it is the damage that was found, met again.
                raise
    return Verification(not found, *head, tuple(found))


def rebuild_projections(store: Store) -> None:
    """Make all projections again, in the latest format, unless the log is damaged itself."""
    with store.writing():
        if broken := chain_faults(store):
            raise StoreError("nothing was rebuilt, because the log itself is damaged", broken)
        if store.format < FORMAT:
            store.database.upgrade()
        project_world(store)


def _absence(ledger: Ledger, known_head: str) -> Iterator[Diagnostic]:
    hashes = (record.hash for record in ledger.store.log.records(ledger.branch))
    if known_head.strip().lower() not in hashes:
        message = f"no event of {ledger.branch} has the hash {known_head}"
        help = "the log was cut short or rewritten, or this is not a whole hash of this branch"
        yield Diagnostic("broken-log", message, help=help)


def _drift(store: Store, known: Branch) -> list[Diagnostic]:
    branch = known.name
    try:
        differences = list(islice(_differences(store, known), _MAX_REPORTED))
        if differences and (cut := _cut_tail(store, branch)):
            return [cut]
    except StoreError as error:
        return [Diagnostic("stale-projection", f"on {branch}, {error.message}")]
    except OverflowError:
        return [Diagnostic("broken-log", f"an event of {branch} has a number of over 64 bits")]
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


def _differences(store: Store, branch: Branch) -> Iterator[str]:
    """Raises StoreError at a broken link of the chain."""
    entities = replay_log(store.log, branch.name, branch.forked_at)

    def history_of_log() -> Iterator[HistoryRow]:
        for event in _own_events(store, branch):
            if isinstance(event, str):
                raise StoreError(event)
            entities.update(event.effect.fold(entities.get))
            yield from history_rows(event)

    history = _fingerprint(history_of_log())
    stored, domain = store.projections(branch.name), domain_at(store, branch.name)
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


def _fingerprint(rows: Iterable[object]) -> int:
    """The same for the same rows in any order, with no need to hold them all."""
    return sum(map(hash, map(_bytes, rows)))


def chain_faults(store: Store) -> list[Diagnostic]:
    """Find the first few broken links of every branch. A chain cannot show a lost tail."""
    links = (each for branch in store.log.branches() for each in _own_events(store, branch))
    return _broken(chain(_branch_faults(store), (each for each in links if isinstance(each, str))))


def _broken(faults: Iterable[str]) -> list[Diagnostic]:
    return [Diagnostic("broken-log", fault) for fault in islice(faults, _MAX_REPORTED)]


def _branch_faults(store: Store) -> Iterator[str]:
    known = {branch.name: branch for branch in store.log.branches()}
    for name, branch in known.items():
        if _start(store, branch) is None:
            yield f"the event from which {name} was forked is missing"
    used = store.log.branches_with_events()
    for name in used:
        if name not in known:
            yield f"the branch {name} has events, but is itself missing"
    if MAIN not in used:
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


def _own_events(store: Store, branch: Branch) -> Iterator[Event | str]:
    """Yield each of a branch's own events or, where the chain is broken, the fault in words."""
    if (start := _start(store, branch)) is None:
        return
    last_seq, last_hash = start
    for record in store.log.own_records(branch.name):
        try:
            event = Event.decode(record.body)
            fault = _fault(event, record, last_seq, last_hash)
        except StoreError:
            fault = "cannot be read"
        yield f"event {record.seq} of {record.branch} {fault}" if fault else event
        if isinstance(record.seq, int):  # SQLite lets any column hold anything.
            last_seq, last_hash = record.seq, record.hash


def _fault(event: Event, record: EventRow, last_seq: int, last_hash: str) -> str | None:
    if event.hash != record.hash:
        return "was edited: its bytes do not match its hash"
    if event.record != record:
        return f"is out of place or mislabelled: it was written as event {event.seq}"
    if event.seq != last_seq + 1:
        return f"stands where event {last_seq + 1} should be: events were removed or moved"
    if event.prev != last_hash:
        return "does not follow from the event before it, which was rewritten"
    return None
