"""What a world held before, as far as an import needs to know."""

from functools import cache

from canonlog.compiler import Entity, Field, Value
from canonlog.engine.store import WHOLE, Head, Ledger, Store, past_view, read_events


class Export:
    """The world as an export showed it."""

    def __init__(self, store: Store, branch: str, seq: int) -> None:
        self._store, self._branch, self._seq = store, branch, seq

    def entity(self, entity_id: str) -> Entity | None:
        return past_view(self._store, self._branch, self._seq).state.entity(entity_id)

    def value(self, entity_id: str, field: str) -> Value:
        """One question to the store, where a whole entity takes one for each field."""
        history = self._store.projections(self._branch).history(entity_id, field, self._seq)
        if (row := next(history, None)) is None:
            return None
        return (row.new or {}).get(field) if row.field == WHOLE else row.new


class Past:
    """It lives inside one transaction of the store."""

    def __init__(self, ledger: Ledger) -> None:
        self._store, self._branch = ledger.store, ledger.branch
        self._exports: dict[Head, Export | None] = {}
        self._is_import = cache(self._is_import_event)

    def export(self, stamp: Head) -> Export | None:
        """From whichever branch has the stamp's event. None if it is another world's."""
        if stamp not in self._exports:
            branch = self._branch_with(stamp)
            self._exports[stamp] = Export(self._store, branch, stamp.seq) if branch else None
        return self._exports[stamp]

    def was_replaced(self, entity_id: str, field: Field, value: Value) -> bool:
        """Whether the field had this value, and lost it to an event after its last import."""
        for row in self._store.projections(self._branch).history(entity_id, field.name):
            if row.field == WHOLE or self._is_import(row.seq):
                return False
            if field.same(row.old, value):
                return True
        return False

    def _branch_with(self, stamp: Head) -> str | None:
        log = self._store.log
        for name in (self._branch, *(branch.name for branch in log.branches())):
            if any(r.hash.startswith(stamp.hash) for r in log.records(name, stamp.seq, stamp.seq)):
                return name
        return None

    def _is_import_event(self, seq: int) -> bool:
        return any(event.sources for event in read_events(self._store, self._branch, seq, seq))
