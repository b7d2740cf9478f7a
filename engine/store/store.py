"""`Store`: a world's tables on one connection, and how reads and writes of them nest."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from canonlog.engine.store.database import Access, Database
from canonlog.engine.store.events import FORMAT
from canonlog.engine.store.layers import Layers
from canonlog.engine.store.log import EventLog, NoteLog
from canonlog.engine.store.projections import Projections


class Store:
    """A world's log, notes and projections. It keeps rows, and knows nothing of what they mean.

    Every call on its parts is made inside `reading` or `writing`. Threads may share a store.
    """

    def __init__(self, database: Database, format: int = FORMAT) -> None:
        self.database = database
        self.log = EventLog(database)
        self.notes = NoteLog(database)
        self.layers = Layers(database, lambda: self.format > 1)
        self._opened_as = format
        # A connection has one transaction, which a second thread would otherwise join or end.
        self._one_thread = threading.RLock()
        self._outermost: Access | None = None

    @property
    def format(self) -> int:
        """The world's format. An old one is read each time, since anybody may upgrade it."""
        return FORMAT if self._opened_as == FORMAT else self.database.read_format()

    def projections(self, branch: str) -> Projections:
        """Give one branch's projections."""
        return Projections(self.database, self.layers, branch)

    def clear_projections(self) -> None:
        """Drop the projections of every branch."""
        for table in ("entities", "history", "lookup", "tallies", "layers"):
            self.database.run(f"DELETE FROM {table}", [()])
        self.layers.forget()

    def reading(self) -> AbstractContextManager[None]:
        """Hold one unchanging view of the world, which holds no writer up."""
        return self._block("read")

    def writing(self) -> AbstractContextManager[None]:
        """Hold the world's one write lock. On leaving, all is durable, or nothing was written.

        Inside another `writing` it fails alone, and is durable only with the outer one.
        """
        return self._block("write")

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
    def _block(self, access: Access) -> Iterator[None]:
        with self._one_thread:
            outer = self._outermost
            if (outer, access) == ("read", "write"):
                raise RuntimeError(
                    "a write cannot begin inside a read, whose view may be out of date"
                )
            nested = self.database.savepoint if access == "write" else nullcontext
            with nested() if outer else self.database.transaction(access):
                self._outermost = outer or access
                try:
                    yield
                finally:
                    self._outermost = outer
                    self.layers.forget()
