"""The tables of format 1 in PostgreSQL, and views for a person who queries them."""

from canonlog.engine.store.events import FORMAT
from canonlog.engine.store.sql.projections import KEY_START

# Whatever the language of the database, "C" orders by code point.
_TEXT = 'text COLLATE "C"'

_TABLES = f"""
CREATE TABLE world (format integer NOT NULL);
INSERT INTO world VALUES ({FORMAT});
CREATE TABLE sessions (id {_TEXT} PRIMARY KEY, commits bigint NOT NULL);
CREATE TABLE branches (
    name {_TEXT} PRIMARY KEY, parent {_TEXT}, forked_at bigint NOT NULL, created text NOT NULL,
    position bigint NOT NULL
);
CREATE TABLE events (
    branch {_TEXT} NOT NULL, seq bigint NOT NULL, kind text NOT NULL, id {_TEXT},
    hash text NOT NULL, body text NOT NULL, PRIMARY KEY (branch, seq)
);
CREATE UNIQUE INDEX events_by_id ON events (branch, id) WHERE id IS NOT NULL;
CREATE INDEX domain_events ON events (branch, seq) WHERE kind <> 'transaction';
CREATE TABLE entities (
    branch {_TEXT} NOT NULL, id {_TEXT} NOT NULL, fields text, PRIMARY KEY (branch, id)
);
CREATE TABLE history (
    branch {_TEXT} NOT NULL, object {_TEXT} NOT NULL, field {_TEXT} NOT NULL, seq bigint NOT NULL,
    position bigint NOT NULL, old text, new text, "by" text NOT NULL, quote text,
    span_start bigint, span_end bigint, PRIMARY KEY (branch, object, field, seq, position)
);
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
_VIEWS = r"""
CREATE FUNCTION as_json(stored text) RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT replace(replace(stored, '\\', '\u005c'), '\u0000', '\ufffd')::jsonb
$$;
CREATE VIEW state AS
    SELECT branch, id, key AS field, value FROM entities, jsonb_each_text(as_json(fields));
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

CREATE_TABLES = _TABLES + _APPEND_ONLY + _VIEWS
