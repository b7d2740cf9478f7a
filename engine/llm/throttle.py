"""One rate limit for all the threads that call a model: they pause together, and resume fewer."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from canonlog.engine.llm.failures import Failure, Kind

FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 60
GIVE_UP_SECONDS = 900


class Throttle:
    """A rate limit halves the calls allowed at once. Each round of successes gives one back."""

    def __init__(self, report: Callable[[str], None] = lambda message: None) -> None:
        self._report = report
        self._changed = threading.Condition()
        self._allowed = float("inf")
        self._calling = 0
        self._resume_at = 0.0
        self._slowdowns = 0
        self._next_pause = FIRST_PAUSE_SECONDS
        self._refused_since: float | None = None

    @property
    def is_hopeless(self) -> bool:
        since = self._refused_since
        return since is not None and time.monotonic() - since >= GIVE_UP_SECONDS

    @contextmanager
    def turn(self) -> Iterator[None]:
        slowdowns = self._enter()
        try:
            yield
        except Failure as failure:
            if failure.kind is Kind.RATE_LIMIT and (failure.retry_after or 0) <= GIVE_UP_SECONDS:
                self._slow_down(failure.retry_after, slowdowns)
            raise
        else:
            self._speed_up()
        finally:
            with self._changed:
                self._calling -= 1
                self._changed.notify_all()

    def _enter(self) -> int:
        with self._changed:
            while (pause := self._resume_at - time.monotonic()) > 0 or self._is_full():
                self._changed.wait(pause if pause > 0 else None)
            self._calling += 1
            return self._slowdowns

    def _is_full(self) -> bool:
        return self._calling + 1 > self._allowed

    def _slow_down(self, retry_after: float | None, slowdowns_at_start: int) -> None:
        with self._changed:
            now = time.monotonic()
            self._resume_at = max(self._resume_at, now + (retry_after or 0))
            # Calls that set out together are refused together, and that is one signal.
            if slowdowns_at_start != self._slowdowns:
                return
            if not retry_after:
                self._resume_at = max(self._resume_at, now + self._next_pause)
            self._slowdowns += 1
            self._allowed = max(min(self._allowed, self._calling) / 2, 1)
            self._next_pause = min(self._next_pause * 2, LONGEST_PAUSE_SECONDS)
            self._refused_since = self._refused_since or now
            pause, allowed = self._resume_at - now, int(self._allowed)
        self._report(f"rate limited: pausing for {pause:.1f} s, then {allowed} at a time")

    def _speed_up(self) -> None:
        with self._changed:
            self._allowed += 1 / self._allowed
            self._next_pause, self._refused_since = FIRST_PAUSE_SECONDS, None
