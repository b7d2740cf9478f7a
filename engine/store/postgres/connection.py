"""Connect to the server, and carry any text to it and back."""

import logging
import os
import re
import time
from typing import Any, TypeAlias

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Dumper, Loader
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import Format

from canonlog.engine.errors import StoreError
from canonlog.engine.store.postgres.address import Address, unreadable

Connection: TypeAlias = psycopg.Connection[tuple[Any, ...]]

RECONNECT_SECONDS = 30
# With these, either end notices within a minute that the other has vanished.
KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}

_ESCAPED = re.compile("\x01([\x01\x02])")

# It would print a warning about each lost connection, which we recover from or report.
logging.getLogger("psycopg").addHandler(logging.NullHandler())


def connect(address: Address) -> Connection:
    try:
        return _connect(address)
    except psycopg.Error as error:
        raise StoreError(f"cannot connect to {address.label}: {reason(error)}") from None


def reconnect(address: Address) -> Connection:
    """A server that has answered before is given time to restart."""
    deadline = time.monotonic() + RECONNECT_SECONDS
    while time.monotonic() < deadline:
        try:
            return _connect(address)
        except psycopg.OperationalError:
            time.sleep(0.1)
    return connect(address)


def reason(error: psycopg.Error) -> str:
    return " ".join((error.diag.message_primary or str(error)).split())


def _connect(address: Address) -> Connection:
    settings: dict[str, Any] = {
        "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", 10),
        "fallback_application_name": "canonlog",
        **KEEPALIVES,
        **_settings(address),
        "client_encoding": "UTF8",
    }
    connection = psycopg.connect(autocommit=True, **settings)
    if _is_pooled(connection):
        # The next transaction may run in a session that has other statements under these names.
        connection.prepare_threshold = None
    connection.adapters.register_dumper(str, _TextDumper)
    connection.adapters.register_loader("text", _TextLoader)
    return connection


def _is_pooled(connection: Connection) -> bool:
    """A pooler greets its client with a process ID of its own making."""
    [[serving]] = connection.execute("SELECT pg_backend_pid()")
    return bool(serving != connection.info.backend_pid)


def _settings(address: Address) -> dict[str, Any]:
    try:
        return conninfo_to_dict(address.conninfo)
    except (psycopg.Error, UnicodeError):
        pass  # Not even as the context of another error, for libpq quotes what it cannot read.
    raise unreadable()


class _TextDumper(Dumper):
    """PostgreSQL's text cannot hold U+0000. This escape keeps the order of any two texts."""

    oid = psycopg.adapters.types["text"].oid
    format = Format.BINARY

    def dump(self, obj: str) -> bytes:
        return obj.encode().replace(b"\x01", b"\x01\x02").replace(b"\x00", b"\x01\x01")


class _TextLoader(Loader):
    format = Format.BINARY

    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        return _ESCAPED.sub(lambda found: chr(ord(found[1]) - 1), text) if "\x01" in text else text
