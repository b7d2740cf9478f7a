"""The queue in which writers of one file wait.

SQLite before 3.51.3 can lose a commit in WAL mode when one connection writes while another
checkpoints. A checkpoint runs inside COMMIT, so holding this lock until COMMIT returns keeps the
two apart. It is taken on the -wal file: closing any descriptor of the database itself would drop
the locks that SQLite holds on it.
"""

import os
import random
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from canonlog.engine.errors import StoreError
from canonlog.engine.store.sql.database import WAIT_SECONDS

if sys.platform != "win32":
    import fcntl

IS_AVAILABLE = sys.platform != "win32"


@contextmanager
def sole_writer(wal: str) -> Iterator[None]:
    try:
        descriptor = os.open(wal, os.O_RDONLY)
    except OSError as error:
        raise StoreError(f"cannot lock {wal}: {error.strerror}") from error
    try:
        deadline = time.monotonic() + WAIT_SECONDS
        while not _take(descriptor):
            if time.monotonic() > deadline:
                raise StoreError(f"another writer has held the world for {WAIT_SECONDS} seconds")
            time.sleep(random.uniform(0.0005, 0.005))
        yield
    finally:
        os.close(descriptor)


def _take(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
