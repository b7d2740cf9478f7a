"""Is the log the one that was written, and do the projections follow from it?"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from canonlog.compiler.diagnostics import Diagnostic
from canonlog.compiler.draft import Counted
from canonlog.compiler.state import Empty, Layer
from canonlog.compiler.values import Entity
from canonlog.engine.errors import StoreError
from canonlog.engine.files import json_text
from canonlog.engine.log import states
from canonlog.engine.log.branches import project
from canonlog.engine.log.events import BEFORE_THE_FIRST, Event, Head, Record
from canonlog.engine.log.ledger import Ledger
from canonlog.engine.log.projector import history_rows
from canonlog.engine.log.store import Store

_MAX_REPORTED = 20


@dataclass(frozen=True)
class Verification:
    ok: bool
    seq: int
    head: str
    diagnostics: tuple[Diagnostic, ...]

    def to_json(self) -> dict[str, Any]:
        diagnostics = [diagnostic.to_json() for diagnostic in self.diagnostics]
        return {"ok": self.ok, "seq": self.seq, "head": self.head, "diagnostics": diagnostics}


def verify(ledger: Ledger, known_head: str | None = None) -> Verification:
    """Checks every branch. A chain cannot show that its own tail is gone; `known_head` can."""
    store = ledger.store
    with store.reading():
        found = list(islice(broken_links(store), _MAX_REPORTED))
        if not found:
            branches = (branch.name for branch in store.log.branches())
            found = [d for name in branches for d in islice(_drift(store, name), _MAX_REPORTED)]
        hashes = (record.hash for record in store.log.records(ledger.branch))
        if known_head is not None and known_head.strip().lower() not in hashes:
            message = f"no event of {ledger.branch} has the hash {known_head}"
            help = "the log was cut short or rewritten, or the hash is of another world"
            found.append(Diagnostic("broken-log", message, help=help))
        return Verification(not found, *store.log.head(ledger.branch), tuple(found))


def rebuild(store: Store) -> None:
    with store.writing():
        if broken := list(islice(broken_links(store), _MAX_REPORTED)):
            raise StoreError("nothing was rebuilt, because the log itself is damaged", broken)
        for branch in store.log.branches():
            project(store, branch.name)


def broken_links(store: Store) -> Iterator[Diagnostic]:
    for branch in store.log.branches():
        previous = BEFORE_THE_FIRST
        for record in store.log.records(branch.name, max(branch.forked_at, 1)):
            is_own = record.branch == branch.name
            if is_own and (fault := _fault(record, previous)):
                yield Diagnostic("broken-log", f"event {record.seq} of {branch.name} {fault}")
            previous = Head(record.seq, record.hash)
        if previous.seq < max(branch.forked_at, 1):
            missing = max(branch.forked_at, 1)
            yield Diagnostic("broken-log", f"event {missing} of {branch.name} is missing")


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
        return f"follows event {previous.seq}: those between were removed"
    if event.prev != previous.hash:
        return "does not follow from the event before it, which was rewritten"
    return None


def _drift(store: Store, branch: str) -> Iterator[Diagnostic]:
    try:
        for what in _differences(store, branch):
            message = f"on {branch}, {what} does not follow from the log"
            yield Diagnostic("stale-projection", message, help="`canonlog rebuild` makes it again")
    except StoreError as error:
        yield Diagnostic("stale-projection", f"on {branch}, {error.message}")


def _differences(store: Store, branch: str) -> Iterator[str]:
    stored, domain = store.projections(branch), states.domain_at(store, branch)
    entities = states.replay(states.events(store, branch))

    unseen: dict[str, Entity | None] = dict(entities)
    for entity_id, entity in stored.entities():
        if entity_id not in unseen or _bytes(unseen.pop(entity_id)) != _bytes(entity):
            yield f"the state of {entity_id}"
    yield from (f"the absence of {entity_id}" for entity_id in unseen)

    own = (event for event in states.events(store, branch) if event.branch == branch)
    if _fingerprint(r for e in own for r in history_rows(e)) != _fingerprint(stored.own_history()):
        yield "the history"
    entries = ((*e, i) for i, entity in entities.items() for e in domain.index.entries(i, entity))
    if _fingerprint(entries) != _fingerprint(stored.lookup()):
        yield "the index"
    counted = Counted(Layer(Empty(), domain.index, entities), domain)
    for key, total in domain.totals.items():
        if (kept := stored.tally(key)) is not None and kept != counted.tally(key):
            yield total.describe(None)


def _fingerprint(rows: Iterable[tuple[object, ...]]) -> int:
    """The same for the same rows in any order, with no need to hold them all."""
    return sum(hash(_bytes(tuple(row))) for row in rows)


def _bytes(data: object) -> bytes:
    return json_text.dumps(data, sort_keys=True)
