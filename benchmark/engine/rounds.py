"""Timing on a machine whose speed wanders: arms take turns, and are compared within a round."""

import platform
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from os import cpu_count
from statistics import median
from typing import Any, TypeVar

T = TypeVar("T")


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def turns(arms: Sequence[T], rounds: int) -> Iterator[T]:
    """Each arm once a round, and each in its turn the first."""
    for number in range(rounds):
        first = number % len(arms)
        yield from (*arms[first:], *arms[:first])


def ratio(above: Sequence[float], below: Sequence[float]) -> dict[str, float]:
    ratios = [a / b for a, b in zip(above, below, strict=True)]
    summary = {"median": median(ratios), "min": min(ratios), "max": max(ratios)}
    return {name: round(value, 3) for name, value in summary.items()}


def machine() -> dict[str, Any]:
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "cores": cpu_count(),
        "python": platform.python_version(),
        "sqlite": sqlite3.sqlite_version,
    }
