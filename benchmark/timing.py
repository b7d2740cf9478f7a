"""Time work on a machine whose speed wanders: rivals take turns, and are compared by round."""

import platform
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from os import cpu_count
from statistics import median
from typing import Any, TypeVar

T = TypeVar("T")


def seconds(work: Callable[..., object], *arguments: object) -> float:
    """Time one call."""
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def turns(arms: Sequence[T], rounds: int) -> Iterator[T]:
    """Yield each arm once a round, and each in its turn first."""
    for number in range(rounds):
        first = number % len(arms)
        yield from (*arms[first:], *arms[:first])


def ratio(above: Sequence[float], below: Sequence[float]) -> dict[str, float]:
    """Return the median and range of the ratios within rounds."""
    ratios = [a / b for a, b in zip(above, below, strict=True)]
    summary = {"median": median(ratios), "min": min(ratios), "max": max(ratios)}
    return {name: round(value, 3) for name, value in summary.items()}


def machine() -> dict[str, Any]:
    """Describe the machine, for a result."""
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "cores": cpu_count(),
        "python": platform.python_version(),
        "sqlite": sqlite3.sqlite_version,
    }


def in_new_process(work: Callable[..., T], *arguments: object) -> T:
    """Call a function in a fresh process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def peak_megabytes() -> int | None:
    """Return this process's peak memory, or None on Windows."""
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak // 2**20 if sys.platform == "darwin" else peak // 2**10
