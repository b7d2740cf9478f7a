"""Events and branches."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from canonlog.engine.errors import StoreError
from canonlog.engine.store.events import BEFORE_THE_FIRST, Head, Record
from canonlog.engine.store.sql.database import Database
from canonlog.engine.store.store import LAST, Branch

_UP_TO = "WHERE branch = ? AND seq <= ?"
_NEWEST = "ORDER BY seq DESC LIMIT 1"


class Stretch(NamedTuple):
    """The events that one branch of an ancestry gives."""

    branch: str
    last: int


class SqlLog:
    def __init__(self, database: Database) -> None:
        self._db = database
        body = database.bytes_of("body")
        self._select = f"SELECT branch, seq, kind, id, hash, {body} FROM events"
        self._domain: Record | None = None

    def branches(self) -> list[Branch]:
        sql = "SELECT name, parent, forked_at, created FROM branches ORDER BY position, name"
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
            if row is None or name in seen or not isinstance(row[1], int):
                raise StoreError(f"the ancestry of the branch {branch} is damaged")
            seen.add(name)
            name, last = row[0], min(last, row[1])

    def append(self, records: Iterable[Record]) -> None:
        rows = [(*record[:-1], record.body.decode()) for record in records]
        self._db.run("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", rows)

    def head(self, branch: str) -> Head:
        row = self._newest(f"SELECT seq, hash FROM events {_UP_TO} {_NEWEST}", branch, LAST)
        return Head(*row) if row else BEFORE_THE_FIRST

    def records(self, branch: str, first: int = 1, last: int = LAST) -> Iterator[Record]:
        sql = f"{self._select} {_UP_TO} AND seq >= ? ORDER BY seq"
        for stretch in reversed(list(self.ancestry(branch, last))):
            yield from map(Record._make, self._db.rows(sql, *stretch, first))

    def bodies(self, branch: str, last: int = LAST) -> Iterator[tuple[str, bytes]]:
        sql = f"SELECT hash, {self._db.bytes_of('body')} FROM events {_UP_TO} ORDER BY seq"
        stretches = reversed(list(self.ancestry(branch, last)))
        return chain.from_iterable(self._db.rows(sql, *stretch) for stretch in stretches)

    def all_records(self) -> Iterator[Record]:
        return map(Record._make, self._db.rows(f"{self._select} ORDER BY branch, seq"))

    def record_with_id(self, branch: str, transaction_id: str) -> Record | None:
        row = self._newest(f"{self._select} {_UP_TO} AND id = ?", branch, LAST, transaction_id)
        return Record._make(row) if row else None

    def domain_record(self, branch: str, last: int = LAST) -> Record | None:
        sql = f"SELECT branch, seq, hash FROM events {_UP_TO} AND kind <> 'transaction' {_NEWEST}"
        if (row := self._newest(sql, branch, last)) is None:
            return None
        # Every commit asks for it, and its body may hold a cast of any size.
        if self._domain is None or self._domain.hash != row[2]:
            sql = f"{self._select} WHERE branch = ? AND seq = ?"
            self._domain = Record._make(self._db.row(sql, *row[:2]))
        return self._domain

    def _newest(self, sql: str, branch: str, last: int, *parameters: object) -> Any:
        rows = (self._db.row(sql, *stretch, *parameters) for stretch in self.ancestry(branch, last))
        return next(filter(None, rows), None)
