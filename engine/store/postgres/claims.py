"""The lock that lets one long job at a time work on a world."""

import threading
from contextlib import suppress

import psycopg

from canonlog.engine.store.postgres.address import Address
from canonlog.engine.store.postgres.connection import KEEPALIVES, connect, reconnect

_BEGIN = "; ".join(
    [
        # At this level an idle transaction keeps no snapshot, and so holds back no vacuum.
        "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY",
        *(f"SET LOCAL tcp_{name} = {value}" for name, value in KEEPALIVES.items()),
        "SET LOCAL idle_in_transaction_session_timeout = 0",
    ]
)


class Claim:
    """It is held by a transaction, since a pooler would lend a session's lock to other clients.

    It has a connection of its own, because a session is granted a lock that it already holds.
    """

    def __init__(self, address: Address, job: str) -> None:
        self.job = job
        self._address = address
        self._holder = connect(address)
        self._guard = threading.Lock()
        self._is_released = False

    def take(self) -> bool:
        self._holder.execute(_BEGIN)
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
