"""A pool of workers that Ctrl-C does not have to wait for.

The standard executor's threads are joined at exit, and one may be minutes into a call.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable


def run_all(jobs: Iterable[Callable[[], object]], workers: int) -> None:
    """Once a job raises, no other starts. Those under way finish, and then it is raised here."""
    waiting = deque(jobs)
    errors: list[BaseException] = []

    def work() -> None:
        while True:
            try:
                job = waiting.popleft()
            except IndexError:
                return
            try:
                job()
            except BaseException as error:
                waiting.clear()
                errors.append(error)

    threads = [
        threading.Thread(target=work, daemon=True) for _ in range(min(workers, len(waiting)))
    ]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(0.2)  # On Windows, a wait with no end is deaf to Ctrl-C.
    finally:
        waiting.clear()
    if errors:
        raise errors[0]
