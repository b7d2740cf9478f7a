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
    def __init__(self, database: Database) -> None:
        self.database = database
        self.log = EventLog(database)
        self.notes = NoteLog(database)
        # A connection has one transaction, which a second thread would otherwise join or end.
        self._one_thread = threading.RLock()
        self._outermost: _Mode | None = None

    def projections(self, branch: str) -> Projections:
        return Projections(self.database, branch)

    def reading(self) -> AbstractContextManager[None]:
        return self._block("reading")

    def writing(self) -> AbstractContextManager[None]:
        return self._block("writing")

    def claim(self, job: str) -> AbstractContextManager[bool]:
        return self.database.claim(job)

    def close(self) -> None:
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
