"""Hand beats to workers: chapters side by side, and the beats of one chapter in order."""

import threading
from collections import deque
from collections.abc import Callable, Iterable

from canonlog.engine.book import layout
from canonlog.engine.llm import run_all


class BeatTurns:
    """The beats that a run has yet to write, by chapter."""

    def __init__(self, paths: Iterable[str], workers: int) -> None:
        self._chapters: dict[str, deque[str]] = {}
        for path in paths:
            self._chapters.setdefault(layout.parent_of(path), deque()).append(path)
        self._workers, self._lock = workers, threading.Lock()
        self._busy: set[str] = set()
        self._is_stopped = False

    def run(self, write: Callable[[str], None], between: Callable[[], None]) -> None:
        """Write every beat, and call `between` after each. Once either raises, no more starts."""

        def work() -> None:
            try:
                while path := self._take():
                    write(path)
                    self._release(layout.parent_of(path))
                    between()
            except BaseException:
                self._is_stopped = True
                raise

        run_all([work] * self._workers, self._workers)

    def is_done_with(self, path: str) -> bool:
        """Tell whether a beat's chapter has nothing left to write, and the run goes on."""
        return not self._is_stopped and layout.parent_of(path) not in self._chapters

    def _take(self) -> str | None:
        """The earliest chapter, so that later ones can recall it, unless one would be left last."""
        with self._lock:
            free = [beats for path, beats in self._chapters.items() if path not in self._busy]
            if self._is_stopped or not free:
                return None
            longest, left = max(free, key=len), sum(map(len, self._chapters.values()))
            is_pressing = len(longest) * self._workers >= left - len(self._busy)
            path = (longest if is_pressing else free[0]).popleft()
            self._busy.add(layout.parent_of(path))
            return path

    def _release(self, chapter: str) -> None:
        with self._lock:
            self._busy.remove(chapter)
            if not self._chapters[chapter]:
                del self._chapters[chapter]
