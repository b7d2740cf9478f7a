"""Connections to the server: opening them, carrying any text over them, and job locks."""

import logging
import os
import re
import threading
import time
from contextlib import suppress
from typing import Any, TypeAlias

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Dumper, Loader
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import Format

from canonlog.engine.errors import StoreError
from canonlog.engine.store.postgres.address import Address, unreadable_url

_Connection: TypeAlias = psycopg.Connection[tuple[Any, ...]]

RECONNECT_SECONDS = 30
# With these, either end notices within a minute that the other has vanished.
KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}

_ESCAPED = re.compile("\x01([\x01\x02])")

# It would print a warning about each lost connection, which we recover from or report.
logging.getLogger("psycopg").addHandler(logging.NullHandler())

_BEGIN_JOB = "; ".join(
    [
        # At this level an idle transaction keeps no snapshot, and so holds back no vacuum.
        "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY",
        *(f"SET LOCAL tcp_{name} = {value}" for name, value in KEEPALIVES.items()),
        "SET LOCAL idle_in_transaction_session_timeout = 0",
    ]
)


def connect(address: Address) -> _Connection:
    """Connect to the server, or raise StoreError."""
    try:
        return _connect(address)
    except psycopg.Error as error:
        raise StoreError(f"cannot connect to {address.label}: {error_reason(error)}") from None


def reconnect(address: Address) -> _Connection:
    """Connect again, giving a server that has answered before time to restart."""
    deadline = time.monotonic() + RECONNECT_SECONDS
    while time.monotonic() < deadline:
        try:
            return _connect(address)
        except psycopg.OperationalError:
            time.sleep(0.1)
    return connect(address)


def error_reason(error: psycopg.Error) -> str:
    """Give the server's own words for an error, on one line."""
    return " ".join((error.diag.message_primary or str(error)).split())


def _connect(address: Address) -> _Connection:
    settings: dict[str, Any] = {
        "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", 10),
        "fallback_application_name": "canonlog",
        **KEEPALIVES,
        **_settings(address),
        "client_encoding": "UTF8",
    }
    connection = psycopg.connect(autocommit=True, **settings)
    [[serving]] = connection.execute("SELECT pg_backend_pid()")
    if serving != connection.info.backend_pid:  # A pooler greets with a process ID of its own.
        # The next transaction may run in a session that has other statements under these names.
        connection.prepare_threshold = None
    connection.adapters.register_dumper(str, _TextDumper)
    connection.adapters.register_loader("text", _TextLoader)
    return connection


def _settings(address: Address) -> dict[str, Any]:
    try:
        return conninfo_to_dict(address.conninfo)
    except (psycopg.Error, UnicodeError):
        pass  # Not even as the context of another error, for libpq quotes what it cannot read.
    raise unreadable_url()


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


class JobLock:
    """The lock that lets one long job at a time work on a world.

    It is held by a transaction, since a pooler would lend a session's lock to other clients. It has
    a connection of its own, because a session is granted a lock that it already holds.
    """

    def __init__(self, address: Address, job: str) -> None:
        self.job = job
        self._address = address
        self._holder = connect(address)
        self._guard = threading.Lock()
        self._is_released = False

    def take(self) -> bool:
        """Try to take the lock, and say whether it is ours."""
        self._holder.execute(_BEGIN_JOB)
        return self._try_lock()

    def is_lost(self) -> bool:
        """Say whether another has it. If only its connection was lost, it is taken again."""
        with self._guard:
            if self._is_released:
                return False
            try:
                return not self._try_lock()
            except psycopg.Error:
                self._holder.close()
                self._holder = reconnect(self._address)
                return not self.take()

    def release(self) -> None:
        """Free the lock, and close its connection."""
        with self._guard:
            self._is_released = True
            # Closing frees it too, but only some time after `close` has returned.
            with suppress(psycopg.Error):
                self._holder.rollback()
            self._holder.close()

    def _try_lock(self) -> bool:
        key = self._address.lock_key(f"job/{self.job}")
        [[is_ours]] = self._holder.execute(
            f"SELECT pg_try_advisory_xact_lock({key})", prepare=False
        )
        return bool(is_ours)
