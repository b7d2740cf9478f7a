"""The tables in SQLite and in PostgreSQL, and views for people who query them."""

import sqlite3

from canonlog.engine.store.events import FORMAT
from canonlog.engine.store.projections import KEY_START

APPLICATION_ID = int.from_bytes(b"CNLG")


def _shared_tables(key: str, number: str, references: str = "") -> str:
    """The tables that differ between the databases only in the types of keys and numbers."""
    return f"""
CREATE TABLE branches (
    name {key} PRIMARY KEY, parent {key}{references}, forked_at {number} NOT NULL,
    created TEXT NOT NULL, position {number} NOT NULL
);
CREATE TABLE events (
    branch {key} NOT NULL{references}, seq {number} NOT NULL, kind TEXT NOT NULL,
    id {key}, hash TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (branch, seq)
);
CREATE UNIQUE INDEX events_by_id ON events (branch, id) WHERE id IS NOT NULL;
CREATE INDEX domain_events ON events (branch, seq) WHERE kind <> 'transaction';
CREATE TABLE entities (
    branch {key} NOT NULL, id {key} NOT NULL, fields TEXT, PRIMARY KEY (branch, id)
);
CREATE TABLE history (
    branch {key} NOT NULL, object {key} NOT NULL, field {key} NOT NULL, seq {number} NOT NULL,
    position {number} NOT NULL, old TEXT, new TEXT, "by" TEXT NOT NULL, quote TEXT,
    span_start {number}, span_end {number}, PRIMARY KEY (branch, object, field, seq, position)
);"""


def _layers_table(key: str, number: str) -> str:
    return f"""CREATE TABLE layers (
    branch {key} NOT NULL, depth {number} NOT NULL, layer {key} NOT NULL,
    PRIMARY KEY (branch, depth)
)"""


# Each branch's entities, as `layers.py` reads them.
_PRESENT = """(
    SELECT stack.branch, id, nullif(fields, '') AS fields
    FROM (
        SELECT branch, depth, layer FROM layers
        UNION ALL SELECT name, 0, name FROM branches WHERE name NOT IN (SELECT branch FROM layers)
    ) AS stack JOIN entities ON entities.branch = stack.layer
    WHERE NOT EXISTS (
        SELECT 1 FROM layers JOIN entities AS above ON above.branch = layers.layer
        WHERE layers.branch = stack.branch AND layers.depth < stack.depth AND above.id = entities.id
    )
) AS present"""

# Wide rows keep their rowid. Stored in key order, each row of a large import would land on a page
# of its own, and these outgrow the cache.
_SQLITE_TABLES = f"""{_shared_tables("TEXT", "INTEGER", " REFERENCES branches (name)")}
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
{_layers_table("TEXT", "INTEGER")} WITHOUT ROWID;
"""


def _columns(source: str, *paths: str) -> str:
    return ", ".join(f"""json_extract({source}, '$.{p}') AS "{p.split(".")[-1]}" """ for p in paths)


_EVENT = _columns("body", "time", "by", "transaction.operation", "transaction.text", "effect")
_REJECTION = _columns("note", "time", "by", "after_seq", "transaction", "diagnostics")
_CALL = _columns(
    "note", "time", "model", "purpose", "attempt", "prompt_tokens", "completion_tokens", "seconds"
)
_SQLITE_VIEWS = {
    "state": (
        "SELECT branch, present.id, field.key AS field, "
        "CASE WHEN field.type IN ('true', 'false') THEN field.type ELSE field.value END AS value "
        f"FROM {_PRESENT}, json_each(fields) AS field"
    ),
    "log": f"SELECT branch, seq, kind, id, {_EVENT} FROM events",
    "rejections": f"SELECT branch, {_REJECTION} FROM notes WHERE kind = 'rejections'",
    "model_calls": f"SELECT branch, {_CALL} FROM notes WHERE kind = 'model_calls'",
}
SQLITE_UPGRADE = (
    f"{_layers_table('TEXT', 'INTEGER')} WITHOUT ROWID",
    "DROP VIEW IF EXISTS state",
    f"CREATE VIEW state AS {_SQLITE_VIEWS['state']}",
    f"PRAGMA user_version = {FORMAT}",
)


def create_sqlite_tables(connection: sqlite3.Connection) -> None:
    """Create the tables, views and append-only triggers in an empty SQLite database."""
    import sqlite_utils

    database = sqlite_utils.Database(connection, execute_plugins=False)
    database.executescript(f"PRAGMA application_id = {APPLICATION_ID}; {_SQLITE_TABLES}")
    database.execute(f"PRAGMA user_version = {FORMAT}")
    for name, query in _SQLITE_VIEWS.items():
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


# Whatever the language of the database, "C" orders by code point.
_TEXT = 'text COLLATE "C"'

_POSTGRES_TABLES = f"""
CREATE TABLE world (format integer NOT NULL);
INSERT INTO world VALUES (1);
CREATE TABLE sessions (id {_TEXT} PRIMARY KEY, commits bigint NOT NULL);
{_shared_tables(_TEXT, "bigint")}
CREATE TABLE lookup (
    branch {_TEXT} NOT NULL, key {_TEXT} NOT NULL, field {_TEXT} NOT NULL, entity {_TEXT} NOT NULL
);
CREATE INDEX lookup_by_key ON lookup (branch, {KEY_START}, field, entity);
CREATE TABLE tallies (
    branch {_TEXT} NOT NULL, key {_TEXT} NOT NULL, value text NOT NULL, PRIMARY KEY (branch, key)
);
CREATE TABLE notes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, kind text NOT NULL,
    branch {_TEXT} NOT NULL, note text NOT NULL
);
CREATE INDEX notes_by_kind ON notes (kind, id);
"""

_APPEND_ONLY = """
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN RAISE ''% are append-only'', TG_TABLE_NAME; END';
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events
    EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON branches
    EXECUTE FUNCTION refuse_change();
"""

# One U+0000 would make a whole view fail, so it is shown as U+FFFD.
_POSTGRES_VIEWS = r"""
CREATE FUNCTION as_json(stored text) RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT replace(replace(stored, '\\', '\u005c'), '\u0000', '\ufffd')::jsonb
$$;
CREATE VIEW log AS
    SELECT branch, seq, kind, id, (event ->> 'time')::timestamptz AS time, event ->> 'by' AS "by",
        event #>> '{transaction,operation}' AS operation, event #>> '{transaction,text}' AS text,
        event -> 'effect' AS effect
    FROM events, as_json(body) AS event;
CREATE VIEW rejections AS
    SELECT branch, r.* FROM notes, jsonb_to_record(as_json(note))
        AS r (time timestamptz, "by" text, after_seq bigint, transaction jsonb, diagnostics jsonb)
    WHERE kind = 'rejections';
CREATE VIEW model_calls AS
    SELECT branch, c.* FROM notes, jsonb_to_record(as_json(note)) AS c (
        time timestamptz, model text, purpose text, attempt bigint, prompt_tokens bigint,
        completion_tokens bigint, seconds numeric
    )
    WHERE kind = 'model_calls';
"""

POSTGRES_UPGRADE = f"""
{_layers_table(_TEXT, "bigint")};
CREATE OR REPLACE VIEW state AS
    SELECT branch, id, key AS field, value FROM {_PRESENT}, jsonb_each_text(as_json(fields));
UPDATE world SET format = {FORMAT};
"""
POSTGRES_SCHEMA = _POSTGRES_TABLES + _APPEND_ONLY + _POSTGRES_VIEWS + POSTGRES_UPGRADE
