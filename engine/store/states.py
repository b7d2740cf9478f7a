"""State for the compiler to read: a branch's domain, and its present from its projections."""

from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from canonlog.compiler import Domain, Empty, Entity, Invalid, Number, SetBy, State, bind_domain
from canonlog.engine.errors import StoreError
from canonlog.engine.store.events import Event
from canonlog.engine.store.store import LAST, WHOLE, Projections, Store

_MAX_REMEMBERED = 50_000


class View(NamedTuple):
    """A world at one event. It can be read only while the store's transaction is open."""

    seq: int
    domain: Domain
    state: State


def domain_at(store: Store, branch: str, seq: int = LAST) -> Domain:
    record = store.log.domain_record(branch, seq)
    return domain_of(record.body) if record else bind_domain({})


def domains_until(store: Store, branch: str, seq: int) -> Iterator[Domain]:
    """Every domain that the branch had up to an event, the latest first."""
    while record := store.log.domain_record(branch, seq):
        yield domain_of(record.body)
        seq = record.seq - 1


@lru_cache(maxsize=16)
def domain_of(body: bytes) -> Domain:
    event = Event.decode(body)
    try:
        return bind_domain(event.domain)
    except Invalid as invalid:
        message = f"the domain of event {event.seq} cannot be read"
        raise StoreError(message, invalid.diagnostics) from None


def read_events(store: Store, branch: str, first: int = 1, last: int = LAST) -> Iterator[Event]:
    return (Event.decode(record.body) for record in store.log.records(branch, first, last))


class Present:
    """Remembers the entities that it reads, so it must not outlive a write to them."""

    def __init__(self, projections: Projections) -> None:
        self._projections = projections
        self._read: dict[str, Entity | None] = {}
        self._unused: Container[str] = ()

    def has_ever_had(self, prefix: str) -> bool:
        return any(self._projections.entities(prefix))

    def note_unused(self, ids: Container[str]) -> None:
        """Spares the store two questions about each of these, which no entity has ever had."""
        self._unused = ids

    def entity(self, entity_id: str) -> Entity | None:
        if entity_id in self._unused:
            return None
        if entity_id not in self._read:
            if len(self._read) >= _MAX_REMEMBERED:
                self._read.clear()
            self._read[entity_id] = self._projections.entity(entity_id)
        return self._read[entity_id]

    def was_deleted(self, entity_id: str) -> bool:
        return entity_id not in self._unused and self._projections.was_deleted(entity_id)

    def ids(self, prefix: str = "") -> Iterable[str]:
        return self._projections.ids(prefix)

    def find(self, key: str, field: str | None = None) -> Iterable[str]:
        return self._projections.find(key, field)

    def tally(self, key: str) -> Number | None:
        return self._projections.tally(key)

    def set_by(self, entity_id: str, field: str) -> SetBy | None:
        return _set_by(self._projections, entity_id, field, LAST)


class HistoryAlone(Empty):
    """Who had set what by one event, and nothing else."""

    def __init__(self, projections: Projections, seq: int) -> None:
        self._projections = projections
        self._seq = seq

    def set_by(self, entity_id: str, field: str) -> SetBy | None:
        return _set_by(self._projections, entity_id, field, self._seq)


def _set_by(projections: Projections, entity_id: str, field: str, last: int) -> SetBy | None:
    row = next(projections.history(entity_id, field, last), None)
    if row is None or (row.field == WHOLE and row.new is not None and field not in row.new):
        return None
    return SetBy(row.seq, row.by, row.quote)
