"""The append-only tables: events and branches, and the notes that are kept beside them."""

from collections.abc import Iterable, Iterator
from itertools import chain, starmap
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from canonlog.engine.errors import StoreError
from canonlog.engine.store.database import Database
from canonlog.engine.store.events import BEFORE_THE_FIRST, LAST, EventRow, Head
from canonlog.engine.text import dump_json, load_stored_json

NoteKind: TypeAlias = Literal[
    "rejections",
    "model_calls",
    "switches",
    "progress",
    "revisions",
    "unfinished",
    "steps",
    "imports",
    "ingests",
    "dismissals",
]
NOTE_KINDS: tuple[NoteKind, ...] = get_args(NoteKind)

_UP_TO = "WHERE branch = ? AND seq <= ?"
_NEWEST = "ORDER BY seq DESC LIMIT 1"
_HEAD = f"SELECT seq, hash FROM events {_UP_TO} {_NEWEST}"
_DOMAIN = f"SELECT branch, seq, hash FROM events {_UP_TO} AND kind <> 'transaction' {_NEWEST}"


class Branch(NamedTuple):
    """A branch: it shares its parent's events up to `forked_at`, maybe 0, and holds the rest."""

    name: str
    parent: str | None
    forked_at: int
    created: str


class EventLog:
    """The events and branches of a world. Whatever reads a branch reads its ancestry too."""

    def __init__(self, database: Database) -> None:
        self._db = database
        self._select = f"SELECT branch, seq, kind, id, hash, {database.body_bytes} FROM events"
        self._domain: EventRow | None = None

    def branches(self) -> list[Branch]:
        """Read every branch, parents before their children."""
        sql = "SELECT name, parent, forked_at, created FROM branches ORDER BY position, name"
        return [Branch(*row) for row in self._db.rows(sql)]

    def add_branch(self, branch: Branch) -> None:
        """Add a branch, without projections."""
        sql = "INSERT INTO branches VALUES (?, ?, ?, ?, (SELECT count(*) FROM branches))"
        self._db.run(sql, [branch])

    def ancestry(self, branch: str, last: int = LAST) -> Iterator[tuple[str, int]]:
        """Yield the branch and its ancestors, newest first, each with its last shared event."""
        seen = set()
        name: str | None = branch
        while name is not None:
            yield name, last
            row = self._db.row("SELECT parent, forked_at FROM branches WHERE name = ?", name)
            if row is None or name in seen or not isinstance(row[1], int):
                raise StoreError(f"the ancestry of the branch {branch} is damaged")
            seen.add(name)
            name, last = row[0], min(last, row[1])

    def append(self, records: Iterable[EventRow]) -> None:
        """Add sealed events."""
        rows = [(r.branch, r.seq, r.kind, r.id, r.hash, r.body.decode()) for r in records]
        self._db.run("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", rows)

    def ask_ahead(self, branch: str) -> None:
        """Say that a branch's `head` and `domain_record` are about to be read."""
        for sql in (_HEAD, _DOMAIN):
            self._db.ask_ahead(sql, [(branch, LAST)])

    def head(self, branch: str) -> Head:
        """Read the number and hash of a branch's latest event."""
        row = self._newest(_HEAD, branch, LAST)
        return Head(*row) if row else BEFORE_THE_FIRST

    def records(self, branch: str, first: int = 1, last: int = LAST) -> Iterator[EventRow]:
        """Read a range of a branch's events, in order."""
        sql = f"{self._select} {_UP_TO} AND seq >= ? ORDER BY seq"
        for segment in reversed(list(self.ancestry(branch, last))):
            yield from starmap(EventRow, self._db.rows(sql, *segment, first))

    def bodies(self, branch: str, last: int = LAST) -> Iterator[tuple[str, bytes]]:
        """Read each event's hash and body from the first on, which is all that a replay needs."""
        sql = f"SELECT hash, {self._db.body_bytes} FROM events {_UP_TO} ORDER BY seq"
        segments = reversed(list(self.ancestry(branch, last)))
        return chain.from_iterable(self._db.rows(sql, *segment) for segment in segments)

    def own_records(self, branch: str) -> Iterator[EventRow]:
        """Read every row that names a branch, in order, whatever its number or the ancestry."""
        sql = f"{self._select} WHERE branch = ? ORDER BY seq"
        return starmap(EventRow, self._db.rows(sql, branch))

    def branches_with_events(self) -> list[str]:
        """Read the name of each branch that has an event of its own, whether or not it is known."""
        sql = "SELECT DISTINCT branch FROM events ORDER BY branch"
        return [name for (name,) in self._db.rows(sql)]

    def record_with_id(self, branch: str, transaction_id: str) -> EventRow | None:
        """Find the event of the transaction that has this `id`."""
        row = self._newest(f"{self._select} {_UP_TO} AND id = ?", branch, LAST, transaction_id)
        return EventRow(*row) if row else None

    def domain_record(self, branch: str, last: int = LAST) -> EventRow | None:
        """Find the latest event that set the domain."""
        if (row := self._newest(_DOMAIN, branch, last)) is None:
            return None
        # Every commit asks for it, and its body may hold a cast of any size.
        if self._domain is None or self._domain.hash != row[2]:
            sql = f"{self._select} WHERE branch = ? AND seq = ?"
            self._domain = EventRow(*self._db.row(sql, *row[:2]))
        return self._domain

    def _newest(self, sql: str, branch: str, last: int, *parameters: object) -> Any:
        for segment in self.ancestry(branch, last):
            if row := self._db.row(sql, *segment, *parameters):
                return row
        return None


class NoteLog:
    """Notes, such as rejections and model calls: kept beside the log, with no bearing on state."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, kind: NoteKind, note: dict[str, Any]) -> None:
        """Add a note, which must name its `branch`."""
        row = (kind, note["branch"], dump_json(note).decode())
        self._db.run("INSERT INTO notes (kind, branch, note) VALUES (?, ?, ?)", [row])

    def read(self, kind: NoteKind, branch: str | None = None) -> Iterator[dict[str, Any]]:
        """Read the notes of one kind, oldest first."""
        sql = "SELECT note FROM notes WHERE kind = ? AND branch = coalesce(?, branch) ORDER BY id"
        return (load_stored_json(row[0]) for row in self._db.rows(sql, kind, branch))

    def latest(self, kind: NoteKind) -> dict[str, Any] | None:
        """Read the newest note of one kind, on any branch."""
        row = self._db.row("SELECT note FROM notes WHERE kind = ? ORDER BY id DESC LIMIT 1", kind)
        return dict(load_stored_json(row[0])) if row else None
