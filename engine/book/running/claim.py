"""Only one process at a time may work on a world's book."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from canonlog.engine.errors import InputError, StoreError
from canonlog.engine.store import Store

_JOB = "book"
# `is_running` holds the claim for an instant, which must not turn a run away.
_TRIES, _PAUSE_SECONDS = 4, 0.05


@contextmanager
def claimed(store: Store) -> Iterator[None]:
    for _ in range(_TRIES):
        with store.claim(_JOB) as is_ours:
            if is_ours:
                yield
                return
        time.sleep(_PAUSE_SECONDS)
    raise InputError("another run is at work on this book: wait for it, or stop it")


def is_running(store: Store) -> bool:
    with suppress(StoreError), store.claim(_JOB) as is_free:
        return not is_free
    return False  # Nobody runs in a folder that cannot be written.
