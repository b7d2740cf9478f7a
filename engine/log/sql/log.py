"""Events and branches."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from canonlog.engine.errors import StoreError
from canonlog.engine.log.events import BEFORE_THE_FIRST, Head, Record
from canonlog.engine.log.sql.database import Database
from canonlog.engine.log.store import LAST, Branch

_SELECT = "SELECT branch, seq, kind, id, hash, body FROM events WHERE branch = ? AND seq <= ?"


class Stretch(NamedTuple):
    """The events that one branch of an ancestry gives."""

    branch: str
    last: int


class SqlLog:
    def __init__(self, database: Database) -> None:
        self._db = database

    def branches(self) -> list[Branch]:
        sql = "SELECT name, parent, forked_at, created FROM branches ORDER BY position"
        return [Branch(*row) for row in self._db.rows(sql)]

    def add_branch(self, branch: Branch) -> None:
        sql = "INSERT INTO branches VALUES (?, ?, ?, ?, (SELECT count(*) FROM branches))"
        self._db.run(sql, [branch])

    def ancestry(self, branch: str, last: int = LAST) -> Iterator[Stretch]:
        """Newest first."""
        seen = set()
        name: str | None = branch
        while name is not None:
            yield Stretch(name, last)
            row = self._db.row("SELECT parent, forked_at FROM branches WHERE name = ?", name)
            if row is None or name in seen:
                raise StoreError(f"the ancestry of the branch {branch} is damaged")
            seen.add(name)
            name, last = row[0], min(last, row[1])

    def append(self, records: Iterable[Record]) -> None:
        rows = ((*record[:-1], record.body.decode()) for record in records)
        self._db.run("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", rows)

    def head(self, branch: str) -> Head:
        sql = "SELECT seq, hash FROM events WHERE branch = ? AND seq <= ? ORDER BY seq DESC LIMIT 1"
        row = self._newest(sql, branch, LAST)
        return Head(*row) if row else BEFORE_THE_FIRST

    def records(self, branch: str, first: int = 1, last: int = LAST) -> Iterator[Record]:
        for stretch in reversed(list(self.ancestry(branch, last))):
            rows = self._db.rows(f"{_SELECT} AND seq >= ? ORDER BY seq", *stretch, first)
            yield from map(_record, rows)

    def record_with_id(self, branch: str, transaction_id: str) -> Record | None:
        row = self._newest(f"{_SELECT} AND id = ?", branch, LAST, transaction_id)
        return _record(row) if row else None

    def domain_record(self, branch: str, last: int = LAST) -> Record | None:
        sql = f"{_SELECT} AND kind <> 'transaction' ORDER BY seq DESC LIMIT 1"
        row = self._newest(sql, branch, last)
        return _record(row) if row else None

    def _newest(self, sql: str, branch: str, last: int, *parameters: object) -> Any:
        rows = (self._db.row(sql, *stretch, *parameters) for stretch in self.ancestry(branch, last))
        return next(filter(None, rows), None)


def _record(row: Any) -> Record:
    body = row[-1]
    return Record._make((*row[:-1], body.encode() if isinstance(body, str) else body))
