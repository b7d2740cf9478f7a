"""From events to projections. Live writes, `rebuild`, `fork` and `restore` all go through here."""

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter, itemgetter

from canonlog.compiler import Domain, Layer, Number, SetBy
from canonlog.engine.store.events import Event, Sources
from canonlog.engine.store.projections import WHOLE, HistoryRow, LookupRow, ProjectionBatch
from canonlog.engine.store.states import StoredState, domain_of
from canonlog.engine.store.store import Store

_ROWS_PER_WRITE = 20_000
# A database takes rows faster in the order of its keys.
_WORTH_SORTING = 1000


def history_rows(event: Event) -> list[HistoryRow]:
    """Give the rows that an event adds to the history."""
    seq, by, effect, position, rows = event.seq, event.by, event.effect, 0, []
    # What a quote is to a scene, its file and row are to an import.
    source = _places(event.sources) if event.sources else {}
    for entity_id, entity in effect.creates.items():
        rows.append(HistoryRow(entity_id, WHOLE, seq, 0, None, entity, by, source.get(entity_id)))
    for position, c in enumerate(effect.changes, 1):
        start, end = c.span or (None, None)
        why = c.quote or source.get(c.object)
        rows.append(HistoryRow(c.object, c.field, seq, position, c.old, c.new, by, why, start, end))
    for entity_id, entity in effect.deletes.items():
        rows.append(HistoryRow(entity_id, WHOLE, seq, position + 1, entity, None, by))
    return rows


def _places(sources: Sources) -> dict[str, str]:
    return {i: f"{file} {n}" for file, rows in sources.items() for i, n in rows.items()}


class _PendingState(Layer):
    """The stored state, under the events that are not yet written."""

    def __init__(self, store: Store, branch: str, domain: Domain) -> None:
        self.stored = StoredState(store, branch)
        super().__init__(self.stored, domain.index)
        self.history: list[HistoryRow] = []
        self._latest: dict[tuple[str, str], HistoryRow] = {}
        self._rows_noted = 0

    def set_by(self, entity_id: str, field: str) -> SetBy | None:
        for row in self.history[self._rows_noted :]:
            names = (row.new or row.old or ()) if row.field == WHOLE else [row.field]
            self._latest.update(((row.object, name), row) for name in names)
        self._rows_noted = len(self.history)
        if latest := self._latest.get((entity_id, field)):
            return SetBy(latest.seq, latest.by, latest.quote)
        return self.base.set_by(entity_id, field)


class Projector:
    """Folds events into a pending `state`, and writes that to a branch's projections in batches."""

    def __init__(self, store: Store, branch: str, domain: Domain) -> None:
        self._projections = store.projections(branch)
        self._store, self._branch = store, branch
        self.domain = domain
        self.state = _PendingState(store, branch, domain)

    def take(self, event: Event, tallies: Mapping[str, Number]) -> None:
        """Fold in an event. Only a change of domain is written at once."""
        self.state.update(event.effect.fold(self.state.entity), tallies)
        if event.branch == self._branch:
            self.state.history += history_rows(event)
        if event.sets_domain:
            self._reindex(domain_of(event.body))

    def take_all(self, events: Iterable[Event]) -> None:
        """Fold in recorded events, and write them."""
        for event in events:
            self.take(event, {})
            if len(self.state.history) + len(self.state.entities) > _ROWS_PER_WRITE:
                self.flush()
        self.flush()

    def flush(self, uncreated: Sequence[str] = ()) -> None:
        """Write all that is pending. Those `uncreated` leave no trace, as deleted ones do."""
        pending = self.state
        batch = ProjectionBatch(pending.entities, pending.history, tallies=pending.tallies)
        for entity_id, entity in pending.entities.items():
            indexed = pending.stored.entity(entity_id)
            if indexed is not None and pending.stored.is_shared(entity_id):
                indexed = None
            lost, won = self.domain.index.difference(entity_id, indexed, entity)
            batch.unindex += (LookupRow(*entry, entity_id) for entry in lost)
            batch.index += (LookupRow(*entry, entity_id) for entry in won)
        for entity_id in uncreated:
            del batch.entities[entity_id]
            batch.uncreated.append(entity_id)
        if len(batch.entities) > _WORTH_SORTING:
            batch.entities = dict(sorted(batch.entities.items(), key=itemgetter(0)))
            batch.history.sort(key=attrgetter("object"))
            batch.index.sort(key=itemgetter(0))
        self._projections.write(batch)
        self.state = _PendingState(self._store, self._branch, self.domain)

    def _reindex(self, domain: Domain) -> None:
        self._projections.write(ProjectionBatch(self.state.entities, self.state.history))
        self._projections.clear_indexes()
        batch = ProjectionBatch()
        for entity_id, entity in self._projections.entities():
            batch.index += (
                LookupRow(*e, entity_id) for e in domain.index.entries(entity_id, entity)
            )
            if len(batch.index) > _ROWS_PER_WRITE:
                self._projections.write(batch)
                batch = ProjectionBatch()
        self._projections.write(batch)
        self.domain = domain
        self.state = _PendingState(self._store, self._branch, domain)
