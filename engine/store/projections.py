"""A branch's projections: its entities, their history, index entries and tallies, as rows."""

import hashlib
import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import dropwhile
from typing import Any, NamedTuple

import orjson
from msgspec import Struct, structs

from canonlog.compiler import Entity, Number, SetBy, Value, is_excerpt, spliced
from canonlog.engine.errors import StoreError
from canonlog.engine.store.database import Database
from canonlog.engine.store.events import LAST
from canonlog.engine.store.layers import LayerQuery, Layers
from canonlog.engine.store.log import EventLog

# In history, the field of a row that creates or deletes a whole entity.
WHOLE = "*"
DAMAGED_PROJECTION = "a projection is damaged: `canonlog rebuild` makes it again"

_HISTORY = (
    'SELECT object, field, seq, position, old, new, "by", quote, span_start, span_end '
    "FROM history WHERE branch = ?"
)
# As an entity's `fields`: it never existed on this branch, whatever a lower layer says.
_UNKNOWN = ""
_IS_KNOWN = "(fields IS NULL OR fields <> '')"
_ENTITY = "SELECT fields FROM entities WHERE branch = ? AND id = ?"
_ENTITIES = "FROM entities WHERE branch = ? AND id >= ? AND id < ?"
# A key may be of any length, and PostgreSQL can index only its start.
KEY_START = "substr(key, 1, 100)"
_GIVEN_START = KEY_START.replace("key", "?")
_WITH_KEY = f"FROM lookup WHERE branch = ? AND key = ? AND {KEY_START} = {_GIVEN_START}"
_FIELDS = LayerQuery(f"SELECT id, fields {_ENTITIES} AND {_IS_KNOWN}", "entities.id", "id")
_IDS = LayerQuery(f"SELECT id {_ENTITIES} AND fields <> ''", "entities.id", "id")
_HOLDERS = LayerQuery(f"SELECT DISTINCT entity {_WITH_KEY}", "entity", "entity")
_HOLDERS_IN_FIELD = _HOLDERS._replace(select=f"{_HOLDERS.select} AND field = ?")
_ENTRIES = LayerQuery(
    "SELECT key, field, entity FROM lookup WHERE branch = ? AND key >= ? AND key < ? "
    f"AND {KEY_START} BETWEEN {_GIVEN_START} AND {_GIVEN_START}",
    "entity",
    "key, field, entity",
)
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
    # Entities that were created after the event to which a fork goes back.
    uncreated: list[str] = field(default_factory=list)


class Projections:
    """One branch's present state, and the history that it added. All can be made again.

    It is a `State` as the compiler reads one.
    """

    def __init__(self, database: Database, layers: Layers, branch: str) -> None:
        self._db = database
        self._layers = layers
        self._branch = branch

    def entity(self, entity_id: str) -> Entity | None:
        return _decode_entity(self._fields(entity_id) or None)

    def ask_ahead(self, ids: Iterable[str]) -> None:
        """Say that these entities are likely to be read."""
        self._layers.ask_ahead(self._branch)
        self._db.ask_ahead(_ENTITY, ((self._branch, entity_id) for entity_id in ids))

    def was_deleted(self, entity_id: str) -> bool:
        return self._fields(entity_id) is None

    def is_shared(self, entity_id: str) -> bool:
        """Whether what is known of an entity, and so its index entries, lies in a lower layer."""
        stack = self._layers.of(self._branch)
        return len(stack) > 1 and self._db.row(_ENTITY, stack[0], entity_id) is None

    def _fields(self, entity_id: str) -> Any:
        for layer in self._layers.of(self._branch):
            if row := self._db.row(_ENTITY, layer, entity_id):
                return row[0]
        return _UNKNOWN

    def ids(self, prefix: str = "") -> Iterable[str]:
        return (row[0] for row in self._layers.rows(self._branch, _IDS, *_prefix_bounds(prefix)))

    def count(self) -> int:
        """Count the entities that exist."""
        return self._layers.count(self._branch, _IDS, *_prefix_bounds(""))

    def entities(self, prefix: str = "") -> Iterator[tuple[str, Entity | None]]:
        """Read the entities whose IDs start with `prefix`, in order, deleted ones included."""
        for entity_id, fields in self._layers.rows(self._branch, _FIELDS, *_prefix_bounds(prefix)):
            yield entity_id, _decode_entity(fields)

    def find(self, key: str, field: str | None = None) -> Iterable[str]:
        if field is None:
            rows = self._layers.rows(self._branch, _HOLDERS, key, key)
        else:
            rows = self._layers.rows(self._branch, _HOLDERS_IN_FIELD, key, key, field)
        return (row[0] for row in rows)

    def lookup(self, prefix: str = "") -> Iterator[LookupRow]:
        """Read the index entries whose keys start with `prefix`, in order."""
        bounds = _prefix_bounds(prefix)
        return map(LookupRow._make, self._layers.rows(self._branch, _ENTRIES, *bounds, *bounds))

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
        row = next(self._stored_history(entity_id, field, last), None)
        if row is None or (row.field == WHOLE and row.new is not None and field not in row.new):
            return None
        return SetBy(row.seq, row.by, row.quote)

    def field_at(self, entity_id: str, field: str, seq: int) -> Entity:
        """Give a field as it was at an event, as an entity of that one field or of none."""
        if (row := next(self.history(entity_id, field, seq), None)) is None:
            return {}
        fields = (row.new or {}) if row.field == WHOLE else {field: row.new}
        return {field: fields[field]} if field in fields else {}

    def history(
        self, entity_id: str, field: str | None = None, last: int = LAST
    ) -> Iterator[HistoryRow]:
        """Read an entity's history through the ancestry, newest first, with its `WHOLE` rows."""
        later: dict[str, Value] = {}
        for row in self._stored_history(entity_id, field, last):
            new = later.pop(row.field, None)
            if row.field == WHOLE:
                later.clear()
            elif is_excerpt(row.new):
                new = new or self._value_after(row)
                later[row.field] = old = spliced(new, row.new, row.old)
                row = structs.replace(row, old=old, new=new)
            yield row

    def _value_after(self, change: HistoryRow) -> list[Value]:
        """Go back from an excerpt to the last whole value, and then forward again."""
        rows, since = self._stored_history(change.object, change.field, change.seq), []
        for row in dropwhile(lambda row: row != change, rows):
            if row.field != WHOLE and is_excerpt(row.new):
                since.append(row)
                continue
            value = (row.new or {}).get(change.field) if row.field == WHOLE else row.new
            if not isinstance(value, list):
                break
            for step in reversed(since):
                value = spliced(value, step.old, step.new)
            return value
        raise StoreError(DAMAGED_PROJECTION)

    def _stored_history(self, entity_id: str, field: str | None, last: int) -> Iterator[HistoryRow]:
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
        branch, top, run = self._branch, self._layers.of(self._branch)[0], self._db.run
        run(
            "INSERT INTO entities VALUES (?, ?, ?) "
            "ON CONFLICT (branch, id) DO UPDATE SET fields = excluded.fields",
            [(top, entity_id, _encode(entity)) for entity_id, entity in batch.entities.items()]
            + [(top, entity_id, _UNKNOWN) for entity_id in batch.uncreated],
        )
        run(
            "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [_stored(branch, row) for row in batch.history],
        )
        run(
            f"DELETE {_WITH_KEY} AND field = ? AND entity = ?",
            [(top, row.key, *row) for row in batch.unindex],
        )
        run("INSERT INTO lookup VALUES (?, ?, ?, ?)", [(top, *row) for row in batch.index])
        run(
            "INSERT INTO tallies VALUES (?, ?, ?) "
            "ON CONFLICT (branch, key) DO UPDATE SET value = excluded.value",
            [(branch, _short(key), str(value)) for key, value in batch.tallies.items()],
        )

    def clear_indexes(self) -> None:
        """Drop what depends on the domain: the branch's index entries and tallies."""
        self._db.run("DELETE FROM lookup WHERE branch = ?", [(self._layers.flatten(self._branch),)])
        self._db.run("DELETE FROM tallies WHERE branch = ?", [(self._branch,)])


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
