"""Rejections and model calls."""

from collections.abc import Iterator
from typing import Any

from canonlog.engine.store.sql.database import Database
from canonlog.engine.store.store import NoteKind
from canonlog.engine.text import dump_json, load_stored_json


class SqlNotes:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, kind: NoteKind, note: dict[str, Any]) -> None:
        row = (kind, note["branch"], dump_json(note).decode())
        self._db.run("INSERT INTO notes (kind, branch, note) VALUES (?, ?, ?)", [row])

    def read(self, kind: NoteKind, branch: str | None = None) -> Iterator[dict[str, Any]]:
        sql = "SELECT note FROM notes WHERE kind = ? AND branch = coalesce(?, branch) ORDER BY id"
        return (load_stored_json(row[0]) for row in self._db.rows(sql, kind, branch))

    def latest(self, kind: NoteKind) -> dict[str, Any] | None:
        row = self._db.row("SELECT note FROM notes WHERE kind = ? ORDER BY id DESC LIMIT 1", kind)
        return dict(load_stored_json(row[0])) if row else None
