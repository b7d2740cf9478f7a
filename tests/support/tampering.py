"""Write to a world behind canonlog's back."""

import sqlite3
from contextlib import closing

from canonlog.engine.store import is_url
from canonlog.engine.store.postgres.address import parse_address


def run_sql(place, script, *, past_guards=True):
    if is_url(place):
        import psycopg

        address = parse_address(place)
        with psycopg.connect(address.conninfo) as connection:
            connection.execute(f'SET search_path = "{address.schema}"')
            if past_guards:
                connection.execute("SET session_replication_role = replica")
            connection.execute(script)
        return
    with closing(sqlite3.connect(place)) as connection:
        if past_guards:
            triggers = connection.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'")
            script = "".join(f"DROP TRIGGER {name};" for (name,) in triggers) + script
        connection.executescript(script)
