"""`Store`: a world's tables on one connection, and how reads and writes of them nest."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Literal

from canonlog.engine.store.database import Database
from canonlog.engine.store.log import EventLog, NoteLog
from canonlog.engine.store.projections import Projections

_Mode = Literal["reading", "writing"]


class Store:
    """A world's log, notes and projections. It keeps rows, and knows nothing of what they mean.

    Every call on its parts is made inside `reading` or `writing`. Threads may share a store.
    """

    def __init__(self, database: Database) -> None:
        self.database = database
        self.log = EventLog(database)
        self.notes = NoteLog(database)
        # A connection has one transaction, which a second thread would otherwise join or end.
        self._one_thread = threading.RLock()
        self._outermost: _Mode | None = None

    def projections(self, branch: str) -> Projections:
        """Give one branch's projections."""
        return Projections(self.database, branch)

    def reading(self) -> AbstractContextManager[None]:
        """Hold one unchanging view of the world, which holds no writer up."""
        return self._block("reading")

    def writing(self) -> AbstractContextManager[None]:
        """Hold the world's one write lock. On leaving, all is durable, or nothing was written.

        Inside another `writing` it fails alone, and is durable only with the outer one.
        """
        return self._block("writing")

    def claim(self, job: str) -> AbstractContextManager[bool]:
        """Try to take the lock of a long job, and say whether it is ours.

        It holds up no reader or writer, and ends with the block or the process.
        """
        return self.database.claim(job)

    def close(self) -> None:
        """Close the connection, once no thread is in a block."""
        with self._one_thread:
            self.database.close()

    @contextmanager
    def _block(self, mode: _Mode) -> Iterator[None]:
        with self._one_thread:
            outer = self._outermost
            with self._begin(mode):
                self._outermost = outer or mode
                try:
                    yield
                finally:
                    self._outermost = outer

    def _begin(self, mode: _Mode) -> AbstractContextManager[None]:
        if self._outermost is None:
            return self.database.snapshot() if mode == "reading" else self.database.transaction()
        if mode == "reading":
            return nullcontext()
        if self._outermost == "reading":
            raise RuntimeError("a write cannot begin inside a read, whose view may be out of date")
        return self.database.savepoint()
