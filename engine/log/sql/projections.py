"""One branch's entities, index entries, tallies and history."""

import heapq
from collections.abc import Iterable, Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

import orjson

from canonlog.compiler.values import Entity, Number, Value
from canonlog.engine.errors import StoreError
from canonlog.engine.log.sql.database import Database, prefix_bounds
from canonlog.engine.log.sql.log import SqlLog
from canonlog.engine.log.store import LAST, WHOLE, Batch, HistoryRow, LookupRow

_HISTORY = (
    'SELECT object, field, seq, position, old, new, "by", quote, span_start, span_end '
    "FROM history WHERE branch = ?"
)
_ENTITIES = "FROM entities WHERE branch = ? AND id >= ? AND id < ?"
_DAMAGED = "a projection is damaged: `canonlog rebuild` makes it again"


class SqlProjections:
    def __init__(self, database: Database, branch: str) -> None:
        self._db = database
        self._branch = branch

    def entity(self, entity_id: str) -> Entity | None:
        row = self._entity_row(entity_id)
        return _decode(row[0]) if row else None

    def was_deleted(self, entity_id: str) -> bool:
        row = self._entity_row(entity_id)
        return row is not None and row[0] is None

    def ids(self, prefix: str = "") -> Iterable[str]:
        sql = f"SELECT id {_ENTITIES} AND fields IS NOT NULL ORDER BY id"
        return (row[0] for row in self._db.rows(sql, self._branch, *prefix_bounds(prefix)))

    def count(self) -> int:
        sql = "SELECT count(fields) FROM entities WHERE branch = ?"
        return int(self._db.row(sql, self._branch)[0])

    def entities(self, prefix: str = "") -> Iterator[tuple[str, Entity | None]]:
        sql = f"SELECT id, fields {_ENTITIES} ORDER BY id"
        for entity_id, fields in self._db.rows(sql, self._branch, *prefix_bounds(prefix)):
            yield entity_id, _decode(fields)

    def find(self, key: str, field: str | None = None) -> Iterable[str]:
        sql = "SELECT DISTINCT entity FROM lookup WHERE branch = ? AND key = ?"
        if field is None:
            rows = self._db.rows(f"{sql} ORDER BY entity", self._branch, key)
        else:
            rows = self._db.rows(f"{sql} AND field = ? ORDER BY entity", self._branch, key, field)
        return (row[0] for row in rows)

    def lookup(self, prefix: str = "") -> Iterator[LookupRow]:
        sql = (
            "SELECT key, field, entity FROM lookup WHERE branch = ? AND key >= ? AND key < ? "
            "ORDER BY key, field, entity"
        )
        return map(LookupRow._make, self._db.rows(sql, self._branch, *prefix_bounds(prefix)))

    def tally(self, key: str) -> Number | None:
        sql = "SELECT value FROM tallies WHERE branch = ? AND key = ?"
        row = self._db.row(sql, self._branch, key)
        if row is None:
            return None
        try:
            return int(row[0]) if row[0].lstrip("-").isdecimal() else Decimal(row[0])
        except InvalidOperation as error:
            raise StoreError(_DAMAGED) from error

    def history(
        self, entity_id: str, field: str | None = None, last: int = LAST
    ) -> Iterator[HistoryRow]:
        sql = f"{_HISTORY} AND seq <= ? AND object = ?"
        newest_first = "ORDER BY seq DESC, position DESC"
        for stretch in SqlLog(self._db).ancestry(self._branch, last):
            if field is None:
                rows = self._db.rows(f"{sql} {newest_first}", *stretch, entity_id)
                yield from map(_history_row, rows)
                continue
            # Merged lazily, because one query for both would sort the field's whole past.
            reads = (
                self._db.rows(f"{sql} AND field = ? {newest_first}", *stretch, entity_id, name)
                for name in (field, WHOLE)
            )
            yield from map(_history_row, heapq.merge(*reads, key=lambda r: r[2:4], reverse=True))

    def own_history(self) -> Iterator[HistoryRow]:
        return map(_history_row, self._db.rows(_HISTORY, self._branch))

    def write(self, batch: Batch) -> None:
        branch, run = self._branch, self._db.run
        run(
            "INSERT INTO entities VALUES (?, ?, ?) "
            "ON CONFLICT (branch, id) DO UPDATE SET fields = excluded.fields",
            [(branch, entity_id, _encode(entity)) for entity_id, entity in batch.entities.items()],
        )
        run(
            "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(branch, *r[:4], _encode(r.old), _encode(r.new), *r[6:]) for r in batch.history],
        )
        run(
            "DELETE FROM lookup WHERE branch = ? AND key = ? AND field = ? AND entity = ?",
            [(branch, *row) for row in batch.unindex],
        )
        run("INSERT INTO lookup VALUES (?, ?, ?, ?)", [(branch, *row) for row in batch.index])
        run(
            "INSERT INTO tallies VALUES (?, ?, ?) "
            "ON CONFLICT (branch, key) DO UPDATE SET value = excluded.value",
            [(branch, key, str(value)) for key, value in batch.tallies.items()],
        )

    def clear_indexes(self) -> None:
        self._empty("lookup", "tallies")

    def clear(self) -> None:
        self._empty("entities", "history", "lookup", "tallies")

    def _empty(self, *tables: str) -> None:
        for table in tables:
            self._db.run(f"DELETE FROM {table} WHERE branch = ?", [(self._branch,)])

    def _entity_row(self, entity_id: str) -> Any:
        sql = "SELECT fields FROM entities WHERE branch = ? AND id = ?"
        return self._db.row(sql, self._branch, entity_id)


def _encode(value: Value) -> str | None:
    return None if value is None else orjson.dumps(value).decode()


def _decode(stored: str | None) -> Any:
    try:
        return None if stored is None else orjson.loads(stored)
    except orjson.JSONDecodeError as error:
        raise StoreError(_DAMAGED) from error


def _history_row(row: Any) -> HistoryRow:
    return HistoryRow._make((*row[:4], _decode(row[4]), _decode(row[5]), *row[6:]))
