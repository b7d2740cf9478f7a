"""A past state, at a cost that follows what is asked of it and not the length of the log."""

from collections.abc import Iterable
from functools import cached_property

from canonlog.compiler import Domain, Entity, Layer, SetBy, State
from canonlog.engine.store.states import HistoryAlone, View, domain_at
from canonlog.engine.store.store import LAST, WHOLE, HistoryRow, Store


def past_view(store: Store, branch: str, seq: int) -> View:
    domain = domain_at(store, branch, seq)
    return View(seq, domain, _Recalled(store, branch, seq, domain))


class _Recalled:
    """Single entities come from their history. The first search replays the log instead."""

    def __init__(self, store: Store, branch: str, seq: int, domain: Domain) -> None:
        self._store, self._branch, self._seq, self._domain = store, branch, seq, domain
        self._projections = store.projections(branch)
        self._history = HistoryAlone(self._projections, seq)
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

    def tally(self, key: str) -> None:
        return None

    def set_by(self, entity_id: str, field: str) -> SetBy | None:
        return self._history.set_by(entity_id, field)

    @cached_property
    def _replayed(self) -> State:
        from canonlog.engine.store.replay import replay_log

        entities = replay_log(self._store.log, self._branch, self._seq)
        return Layer(self._history, self._domain.index, entities)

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
