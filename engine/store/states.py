"""A branch's domain and state, now or at any earlier event, as the compiler reads them."""

from collections.abc import Container, Iterable, Iterator
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import NamedTuple

import msgspec
from msgspec import DecodeError, Raw, Struct, json, structs

from canonlog.compiler import (
    Domain,
    Empty,
    Entity,
    Invalid,
    Layer,
    SetBy,
    State,
    Value,
    bind_domain,
    is_excerpt,
    spliced,
)
from canonlog.engine.errors import StoreError
from canonlog.engine.store.abridging import Expander
from canonlog.engine.store.events import BEFORE_THE_FIRST, LAST, Event
from canonlog.engine.store.log import EventLog
from canonlog.engine.store.projections import WHOLE, HistoryRow, Projections
from canonlog.engine.store.store import Store

_MAX_REMEMBERED = 50_000


class View(NamedTuple):
    """A world at one event. It can be read only while the store's transaction is open."""

    seq: int
    domain: Domain
    state: State


def domain_at(store: Store, branch: str, seq: int = LAST) -> Domain:
    """Give the domain that was in force at an event."""
    record = store.log.domain_record(branch, seq)
    return domain_of(record.body) if record else bind_domain({})


def domains_until(store: Store, branch: str, seq: int) -> Iterator[Domain]:
    """Yield every domain that the branch had up to an event, the latest first."""
    while record := store.log.domain_record(branch, seq):
        yield domain_of(record.body)
        seq = record.seq - 1


@lru_cache(maxsize=16)
def domain_of(body: bytes) -> Domain:
    """Bind the domain in the body of an event that set one."""
    event = Event.decode(body)
    try:
        return bind_domain(event.domain)
    except Invalid as invalid:
        message = f"the domain of event {event.seq} cannot be read"
        raise StoreError(message, invalid.diagnostics) from None


def read_events(store: Store, branch: str, first: int = 1, last: int = LAST) -> Iterator[Event]:
    """Read a range of a branch's events, abridged as they are, inside the caller's transaction."""
    return (Event.decode(record.body) for record in store.log.records(branch, first, last))


def whole_events(store: Store, branch: str, first: int, last: int) -> Iterator[Event]:
    """Read a range of a branch's events, with whole values in their effects."""
    field_at = store.projections(branch).field_at
    expander = Expander(lambda i, name, seq: field_at(i, name, seq - 1).get(name))
    for event in read_events(store, branch, first, last):
        effect = expander.whole(event.effect, event.seq)
        yield event if effect is event.effect else structs.replace(event, effect=effect)


class StoredState(Projections):
    """A branch's present `State`. It caches entities, so it must not outlive a write to them."""

    def __init__(self, store: Store, branch: str) -> None:
        super().__init__(store.database, store.layers, branch)
        self._read: dict[str, Entity | None] = {}
        # IDs that are known to have never been used, which spares two queries for each.
        self.unused: Container[str] = ()

    def entity(self, entity_id: str) -> Entity | None:
        if entity_id in self.unused:
            return None
        if entity_id not in self._read:
            if len(self._read) >= _MAX_REMEMBERED:
                self._read.clear()
            self._read[entity_id] = super().entity(entity_id)
        return self._read[entity_id]

    def was_deleted(self, entity_id: str) -> bool:
        return entity_id not in self.unused and super().was_deleted(entity_id)


def past_view(store: Store, branch: str, seq: int) -> View:
    """Give a past state, at a cost that follows what is asked and not the length of the log."""
    domain = domain_at(store, branch, seq)
    return View(seq, domain, _PastState(store, branch, seq, domain))


class _PastState(Empty):
    """Single entities come from their history. The first search replays the log instead."""

    def __init__(self, store: Store, branch: str, seq: int, domain: Domain) -> None:
        self._store, self._branch, self._seq, self._domain = store, branch, seq, domain
        self._projections = store.projections(branch)
        self._read: dict[str, Entity | None] = {}

    def entity(self, entity_id: str) -> Entity | None:
        if "_replayed" in vars(self):
            return self._replayed.entity(entity_id)
        if entity_id not in self._read:
            self._read[entity_id] = self._from_history(entity_id)
        return self._read[entity_id]

    def was_deleted(self, entity_id: str) -> bool:
        row = self._latest(entity_id, WHOLE, self._seq)
        return row is not None and row.new is None

    def ids(self, prefix: str = "") -> Iterable[str]:
        return self._replayed.ids(prefix)

    def find(self, key: str, field: str | None = None) -> Iterable[str]:
        return self._replayed.find(key, field)

    def set_by(self, entity_id: str, field: str) -> SetBy | None:
        return self._projections.set_by(entity_id, field, self._seq)

    @cached_property
    def _replayed(self) -> State:
        entities = replay_log(self._store.log, self._branch, self._seq)
        return Layer(Empty(), self._domain.index, entities)

    def _from_history(self, entity_id: str) -> Entity | None:
        creation = self._latest(entity_id, WHOLE, self._seq)
        if creation is None or creation.new is None:
            return None
        changes = (self._latest(entity_id, name, self._seq) for name in self._last(entity_id))
        return dict(creation.new) | {c.field: c.new for c in changes if c and c.field != WHOLE}

    def _last(self, entity_id: str) -> Entity:
        """A field is never dropped, so these are all the fields that the entity has had."""
        if (present := self._projections.entity(entity_id)) is not None:
            return present
        deletion = self._latest(entity_id, WHOLE, LAST)
        return (deletion and deletion.old) or {}

    def _latest(self, entity_id: str, field: str, last: int) -> HistoryRow | None:
        return next(self._projections.history(entity_id, field, last), None)


def replay_log(log: EventLog, branch: str, last: int = LAST) -> dict[str, Entity | None]:
    """Fold a log into its entities, None for deleted ones, checking the chain on the way.

    It folds as `Effect.fold` does, but in place, which is several times as fast.
    """
    present: dict[str, dict[str, Value]] = {}
    deleted: dict[str, None] = {}
    previous, decode = BEFORE_THE_FIRST.hash, json.Decoder(_LeanEvent).decode
    for seq, (stored_hash, body) in enumerate(log.bodies(branch, last), start=1):
        try:
            event = decode(body)
        except (DecodeError, UnicodeDecodeError, RecursionError):
            raise _damaged(seq) from None
        if event.prev != previous or sha256(body).hexdigest() != stored_hash:
            raise _damaged(seq)
        previous, effect = stored_hash, event.effect
        present |= effect.creates
        try:
            for change in effect.changes:
                fields, new = present[change.object], change.to
                if is_excerpt(new):
                    new = spliced(fields[change.field], json.decode(change.old), new)
                fields[change.field] = new
            for entity_id in effect.deletes:
                del present[entity_id]
                deleted[entity_id] = None
        except (KeyError, TypeError):
            raise _damaged(seq) from None
    return {**deleted, **present}


def _damaged(seq: int) -> StoreError:
    return StoreError(f"the log is damaged at event {seq}: `canonlog verify` says how")


class _LeanChange(Struct, gc=False):
    object: str
    field: str
    old: Raw = msgspec.field(name="from")
    to: Value


class _LeanEffect(Struct, gc=False):
    creates: dict[str, dict[str, Value]]
    changes: list[_LeanChange]
    deletes: dict[str, Value]


class _LeanEvent(Struct, gc=False):
    """It passes over all of an event that a fold does not need."""

    prev: str
    effect: _LeanEffect
