"""Real processes, forked from this one so that each costs no start-up.

SQLite's connections do not survive a fork: close a world before starting one of these.
"""

import multiprocessing
import os
import traceback
from contextlib import ExitStack, contextmanager

import pytest

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")


class Child:
    """Runs a generator function. Iterating gives what it has yielded, until it ends or dies."""

    def __init__(self, work, *arguments):
        context = multiprocessing.get_context("fork")
        self._reports, theirs = context.Pipe(duplex=False)
        self._process = context.Process(target=_report, args=(theirs, work, arguments))
        self._process.start()
        theirs.close()

    def __iter__(self):
        return self

    def __next__(self):
        try:
            report, failure = self._reports.recv()
        except EOFError:
            raise StopIteration from None
        assert failure is None, failure
        return report

    def kill(self):
        self._process.kill()
        self._process.join()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()
        self._reports.close()


@contextmanager
def children(count, work, *arguments):
    """Each is given its own number, and a barrier at which to wait for all the others."""
    barrier = multiprocessing.get_context("fork").Barrier(count, timeout=120)
    with ExitStack() as stack:
        yield [stack.enter_context(Child(work, n, barrier, *arguments)) for n in range(count)]


def _report(pipe, work, arguments):
    try:
        for report in work(*arguments):
            pipe.send((report, None))
    except BaseException:
        pipe.send((None, traceback.format_exc()))
