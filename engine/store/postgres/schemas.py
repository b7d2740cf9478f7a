"""Create and open worlds, without harm to anything else in their database."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from canonlog.compiler import suggest
from canonlog.engine.errors import InputError
from canonlog.engine.store.postgres.address import SCHEMA_PREFIX, Address
from canonlog.engine.store.postgres.database import PostgresDatabase
from canonlog.engine.store.postgres.tables import CREATE_TABLES
from canonlog.engine.store.sql.store import SqlStore
from canonlog.engine.store.store import require_known_format


@contextmanager
def creating(address: Address) -> Iterator[SqlStore]:
    """An empty store, which others see only once the block has filled it."""
    database = PostgresDatabase(address)
    # Under the write lock, so that of two that create one world, the second finds it there.
    with closing(SqlStore(database)) as store, store.writing():
        [encoding] = database.row("SELECT current_setting('server_encoding')")
        if encoding != "UTF8":
            raise InputError(f"the database of {address.label} is in {encoding}, not in UTF8")
        if _is_taken(database, address):
            raise InputError(f"{address.label} already exists, and is never overwritten")
        database.script(f'CREATE SCHEMA "{address.schema}"; {CREATE_TABLES}')
        yield store


def open_schema(address: Address) -> SqlStore:
    with ExitStack() as on_failure:
        database = on_failure.enter_context(closing(PostgresDatabase(address)))
        with database.snapshot():
            if address.world not in (worlds := _worlds(database)):
                help = suggest(address.world, worlds) if worlds else "`canonlog init` creates one"
                raise InputError(f"there is no world at {address.label}: {help}")
            # Named in full, so that a lack of permission is reported as that.
            [found] = database.row(f'SELECT max(format) FROM "{address.schema}".world')
        require_known_format(found, address.label)
        on_failure.pop_all()
    return SqlStore(database)


def exists(address: Address) -> bool:
    with closing(PostgresDatabase(address)) as database, database.snapshot():
        return _is_taken(database, address)


def _is_taken(database: PostgresDatabase, address: Address) -> bool:
    return bool(database.row("SELECT 1 FROM pg_namespace WHERE nspname = ?", address.schema))


def _worlds(database: PostgresDatabase) -> list[str]:
    sql = (
        "SELECT schemaname::text FROM pg_tables "
        "WHERE tablename = 'world' AND starts_with(schemaname, ?) ORDER BY schemaname"
    )
    return [schema.removeprefix(SCHEMA_PREFIX) for (schema,) in database.rows(sql, SCHEMA_PREFIX)]
