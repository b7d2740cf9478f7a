"""A branch's projections: its entities, their history, index entries and tallies, as rows."""

import hashlib
import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

import orjson
from msgspec import Struct, structs

from canonlog.compiler import Entity, Number, SetBy, Value
from canonlog.engine.errors import StoreError
from canonlog.engine.store.database import Database
from canonlog.engine.store.events import LAST
from canonlog.engine.store.log import EventLog

# In history, the field of a row that creates or deletes a whole entity.
WHOLE = "*"
DAMAGED_PROJECTION = "a projection is damaged: `canonlog rebuild` makes it again"

_HISTORY = (
    'SELECT object, field, seq, position, old, new, "by", quote, span_start, span_end '
    "FROM history WHERE branch = ?"
)
_ENTITY = "SELECT fields FROM entities WHERE branch = ? AND id = ?"
_ENTITIES = "FROM entities WHERE branch = ? AND id >= ? AND id < ?"
# A key may be of any length, and PostgreSQL can index only its start.
KEY_START = "substr(key, 1, 100)"
_GIVEN_START = KEY_START.replace("key", "?")
_WITH_KEY = f"FROM lookup WHERE branch = ? AND key = ? AND {KEY_START} = {_GIVEN_START}"
_INTEGER = re.compile(r"-?[0-9]{1,4000}")
_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?(E[+-][0-9]{1,9})?")


class HistoryRow(Struct, frozen=True, gc=False, array_like=True):
    """One change of a field, or the creation or deletion of a `WHOLE` entity."""

    object: str
    field: str
    seq: int
    position: int
    old: Value
    new: Value
    by: str
    quote: str | None = None
    span_start: int | None = None
    span_end: int | None = None


class LookupRow(NamedTuple):
    """An index entry: the entity that has a key in a field."""

    key: str
    field: str
    entity: str


@dataclass
class ProjectionBatch:
    """Changes to one branch's projections."""

    entities: dict[str, Entity | None] = field(default_factory=dict)
    history: list[HistoryRow] = field(default_factory=list)
    unindex: list[LookupRow] = field(default_factory=list)
    index: list[LookupRow] = field(default_factory=list)
    tallies: dict[str, Number] = field(default_factory=dict)


class Projections:
    """One branch's present state, and the history that it added. All can be made again.

    It is a `State` as the compiler reads one.
    """

    def __init__(self, database: Database, branch: str) -> None:
        self._db = database
        self._branch = branch

    def entity(self, entity_id: str) -> Entity | None:
        row = self._db.row(_ENTITY, self._branch, entity_id)
        return _decode_entity(row[0]) if row else None

    def ask_ahead(self, ids: Iterable[str]) -> None:
        """Say that these entities are likely to be read."""
        self._db.ask_ahead(_ENTITY, ((self._branch, entity_id) for entity_id in ids))

    def was_deleted(self, entity_id: str) -> bool:
        row = self._db.row(_ENTITY, self._branch, entity_id)
        return row is not None and row[0] is None

    def ids(self, prefix: str = "") -> Iterable[str]:
        sql = f"SELECT id {_ENTITIES} AND fields IS NOT NULL ORDER BY id"
        return (row[0] for row in self._db.rows(sql, self._branch, *_prefix_bounds(prefix)))

    def count(self) -> int:
        """Count the entities that exist."""
        sql = "SELECT count(fields) FROM entities WHERE branch = ?"
        return int(self._db.row(sql, self._branch)[0])

    def entities(self, prefix: str = "") -> Iterator[tuple[str, Entity | None]]:
        """Read the entities whose IDs start with `prefix`, in order, deleted ones included."""
        sql = f"SELECT id, fields {_ENTITIES} ORDER BY id"
        for entity_id, fields in self._db.rows(sql, self._branch, *_prefix_bounds(prefix)):
            yield entity_id, _decode_entity(fields)

    def find(self, key: str, field: str | None = None) -> Iterable[str]:
        sql, given = f"SELECT DISTINCT entity {_WITH_KEY}", (self._branch, key, key)
        if field is None:
            rows = self._db.rows(f"{sql} ORDER BY entity", *given)
        else:
            rows = self._db.rows(f"{sql} AND field = ? ORDER BY entity", *given, field)
        return (row[0] for row in rows)

    def lookup(self, prefix: str = "") -> Iterator[LookupRow]:
        """Read the index entries whose keys start with `prefix`, in order."""
        sql = (
            "SELECT key, field, entity FROM lookup WHERE branch = ? AND key >= ? AND key < ? "
            f"AND {KEY_START} BETWEEN {_GIVEN_START} AND {_GIVEN_START} ORDER BY key, field, entity"
        )
        bounds = _prefix_bounds(prefix)
        return map(LookupRow._make, self._db.rows(sql, self._branch, *bounds, *bounds))

    def tally(self, key: str) -> Number | None:
        sql = "SELECT value FROM tallies WHERE branch = ? AND key = ?"
        row = self._db.row(sql, self._branch, _short(key))
        if row is None:
            return None
        if not isinstance(value := row[0], str) or not _DECIMAL.fullmatch(value):
            raise StoreError(DAMAGED_PROJECTION)
        return int(value) if _INTEGER.fullmatch(value) else Decimal(value)

    def set_by(self, entity_id: str, field: str, last: int = LAST) -> SetBy | None:
        """Find the latest event, up to `last`, that set a field."""
        row = next(self.history(entity_id, field, last), None)
        if row is None or (row.field == WHOLE and row.new is not None and field not in row.new):
            return None
        return SetBy(row.seq, row.by, row.quote)

    def history(
        self, entity_id: str, field: str | None = None, last: int = LAST
    ) -> Iterator[HistoryRow]:
        """Read an entity's history through the ancestry, newest first, with its `WHOLE` rows."""
        sql = f"{_HISTORY} AND seq <= ? AND object = ?"
        newest_first = "ORDER BY seq DESC, position DESC"
        for segment in EventLog(self._db).ancestry(self._branch, last):
            if field is None:
                rows = self._db.rows(f"{sql} {newest_first}", *segment, entity_id)
                yield from map(_history_row, rows)
                continue
            # Merged lazily, because one query for both would sort the field's whole past.
            reads = (
                self._db.rows(f"{sql} AND field = ? {newest_first}", *segment, entity_id, name)
                for name in {field, WHOLE}
            )
            yield from map(_history_row, heapq.merge(*reads, key=lambda r: r[2:4], reverse=True))

    def own_history(self) -> Iterator[HistoryRow]:
        """Read the history rows of this branch's own events."""
        sql = f"{_HISTORY} ORDER BY object, field, seq, position"
        return map(_history_row, self._db.rows(sql, self._branch))

    def write(self, batch: ProjectionBatch) -> None:
        """Store a batch of changes."""
        branch, run = self._branch, self._db.run
        run(
            "INSERT INTO entities VALUES (?, ?, ?) "
            "ON CONFLICT (branch, id) DO UPDATE SET fields = excluded.fields",
            [(branch, entity_id, _encode(entity)) for entity_id, entity in batch.entities.items()],
        )
        run(
            "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [_stored(branch, row) for row in batch.history],
        )
        run(
            f"DELETE {_WITH_KEY} AND field = ? AND entity = ?",
            [(branch, row.key, *row) for row in batch.unindex],
        )
        run("INSERT INTO lookup VALUES (?, ?, ?, ?)", [(branch, *row) for row in batch.index])
        run(
            "INSERT INTO tallies VALUES (?, ?, ?) "
            "ON CONFLICT (branch, key) DO UPDATE SET value = excluded.value",
            [(branch, _short(key), str(value)) for key, value in batch.tallies.items()],
        )

    def clear(self, *, only_indexes: bool = False) -> None:
        """Drop the branch's projections, or only those that depend on the domain."""
        indexes = ("lookup", "tallies")
        for table in indexes if only_indexes else ("entities", "history", *indexes):
            self._db.run(f"DELETE FROM {table} WHERE branch = ?", [(self._branch,)])


def _short(key: str) -> str:
    """A tally's key spells out a whole condition, and may be too long for an index."""
    return key if len(key) < 200 else key[:136] + hashlib.sha256(key.encode()).hexdigest()


def _encode(value: Value) -> str | None:
    return None if value is None else orjson.dumps(value).decode()


def _decode(stored: str | None) -> Any:
    try:
        return None if stored is None else orjson.loads(stored)
    except orjson.JSONDecodeError as error:
        raise StoreError(DAMAGED_PROJECTION) from error


def _decode_entity(stored: str | None) -> Entity | None:
    if stored is None:
        return None
    if not isinstance(entity := _decode(stored), dict):
        raise StoreError(DAMAGED_PROJECTION)
    return entity


def _stored(branch: str, row: HistoryRow) -> tuple[object, ...]:
    entity_id, name, seq, position, old, new, by, quote, start, end = structs.astuple(row)
    return branch, entity_id, name, seq, position, _encode(old), _encode(new), by, quote, start, end


def _history_row(stored: Any) -> HistoryRow:
    entity_id, name, seq, position, old, new, by, quote, start, end = stored
    decode = _decode_entity if name == WHOLE else _decode
    old, new = decode(old), decode(new)
    return HistoryRow(entity_id, name, seq, position, old, new, by, quote, start, end)


def _prefix_bounds(prefix: str) -> tuple[str, str]:
    """Unlike LIKE, a range uses the index and has no characters to escape."""
    return prefix, prefix + "\U0010ffff" * 2
