"""The tables of format 1, and views that make sense to a person browsing the file."""

import sqlite3

from canonlog.engine.store.events import FORMAT

APPLICATION_ID = int.from_bytes(b"CNLG")

# Wide rows keep their rowid. Stored in key order, each row of a large import would land on a page
# of its own, and these outgrow the cache.
_TABLES = """
CREATE TABLE branches (
    name TEXT PRIMARY KEY, parent TEXT REFERENCES branches (name), forked_at INTEGER NOT NULL,
    created TEXT NOT NULL, position INTEGER NOT NULL
);
CREATE TABLE events (
    branch TEXT NOT NULL REFERENCES branches (name), seq INTEGER NOT NULL, kind TEXT NOT NULL,
    id TEXT, hash TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (branch, seq)
);
CREATE UNIQUE INDEX events_by_id ON events (branch, id) WHERE id IS NOT NULL;
CREATE INDEX domain_events ON events (branch, seq) WHERE kind <> 'transaction';
CREATE TABLE entities (
    branch TEXT NOT NULL, id TEXT NOT NULL, fields TEXT, PRIMARY KEY (branch, id)
);
CREATE TABLE history (
    branch TEXT NOT NULL, object TEXT NOT NULL, field TEXT NOT NULL, seq INTEGER NOT NULL,
    position INTEGER NOT NULL, old TEXT, new TEXT, "by" TEXT NOT NULL, quote TEXT,
    span_start INTEGER, span_end INTEGER, PRIMARY KEY (branch, object, field, seq, position)
);
CREATE TABLE lookup (
    branch TEXT NOT NULL, key TEXT NOT NULL, field TEXT NOT NULL, entity TEXT NOT NULL,
    PRIMARY KEY (branch, key, field, entity)
) WITHOUT ROWID;
CREATE TABLE tallies (
    branch TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (branch, key)
) WITHOUT ROWID;
CREATE TABLE notes (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, branch TEXT NOT NULL, note TEXT NOT NULL
);
CREATE INDEX notes_by_kind ON notes (kind, id);
"""


def _columns(source: str, *paths: str) -> str:
    return ", ".join(f"""json_extract({source}, '$.{p}') AS "{p.split(".")[-1]}" """ for p in paths)


_EVENT = _columns("body", "time", "by", "transaction.operation", "transaction.text", "effect")
_REJECTION = _columns("note", "time", "by", "after_seq", "transaction", "diagnostics")
_CALL = _columns(
    "note", "time", "model", "purpose", "attempt", "prompt_tokens", "completion_tokens", "seconds"
)
_VIEWS = {
    "state": (
        "SELECT branch, entities.id, field.key AS field, "
        "CASE WHEN field.type IN ('true', 'false') THEN field.type ELSE field.value END AS value "
        "FROM entities, json_each(fields) AS field"
    ),
    "log": f"SELECT branch, seq, kind, id, {_EVENT} FROM events",
    "rejections": f"SELECT branch, {_REJECTION} FROM notes WHERE kind = 'rejections'",
    "model_calls": f"SELECT branch, {_CALL} FROM notes WHERE kind = 'model_calls'",
}


def create_tables(connection: sqlite3.Connection) -> None:
    import sqlite_utils

    database = sqlite_utils.Database(connection, execute_plugins=False)
    database.executescript(f"PRAGMA application_id = {APPLICATION_ID}; {_TABLES}")
    database.execute(f"PRAGMA user_version = {FORMAT}")
    for name, query in _VIEWS.items():
        database.create_view(name, query)
    for table, key in (
        ("events", "branch = NEW.branch AND seq = NEW.seq"),
        ("branches", "name = NEW.name"),
    ):
        refuse = f"BEGIN SELECT RAISE(ABORT, '{table} are append-only'); END"
        # The third stops INSERT OR REPLACE, which fires no delete trigger unless asked to.
        taken = f"INSERT ON {table} WHEN EXISTS (SELECT 1 FROM {table} WHERE {key})"
        for action in (f"UPDATE ON {table}", f"DELETE ON {table}", taken):
            name = f"{table}_no_{action.split()[0].lower()}"
            database.execute(f"CREATE TRIGGER {name} BEFORE {action} {refuse}")
