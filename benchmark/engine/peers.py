"""Commits and replay, beside `eventsourcing` and beside SQLite alone."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing
from importlib.metadata import version
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from canonlog.benchmark.engine.arms import Arm, Bare, Canonlog, Eventsourcing
from canonlog.benchmark.engine.rounds import machine, ratio, seconds, turns
from canonlog.benchmark.engine.workload import Handover, Story

ENTITIES = 100
# Our rate, as a multiple of eventsourcing's.
TARGETS = {"single": 1.2, "batch": 1.0, "replay": 10.0}


def run(
    *, rounds: int = 21, commits: int = 200, batch: int = 500, folder: Path = Path()
) -> dict[str, Any]:
    """Events a second. `folder` is on the disk to be measured: /tmp may be memory."""
    with TemporaryDirectory(dir=folder) as scratch, ExitStack() as stack:
        arms: list[Arm] = []
        for kind in (Canonlog, Eventsourcing, Bare):
            arm: Arm = kind(Path(scratch, kind.name), Story(ENTITIES))
            arms.append(stack.enter_context(closing(arm)))
        rates = _measure(arms, rounds, commits, batch)
    sizes = {"rounds": rounds, "commits": commits, "batch_size": batch, "entities": ENTITIES}
    versions = {**machine(), "eventsourcing": version("eventsourcing")}
    return {**sizes, "machine": versions, **{work: _summary(work, rates[work]) for work in TARGETS}}


def _measure(
    arms: Sequence[Arm], rounds: int, commits: int, batch: int
) -> dict[str, dict[str, list[float]]]:
    rates: dict[str, dict[str, list[float]]] = {work: defaultdict(list) for work in TARGETS}
    stories = {arm.name: Story(ENTITIES) for arm in arms}
    for arm in turns(arms, rounds):
        handovers = stories[arm.name].take(commits)
        rates["single"][arm.name].append(commits / seconds(_commit_each, arm, handovers))
    for arm in turns(arms, rounds):
        rates["batch"][arm.name].append(batch / seconds(arm.commit, stories[arm.name].take(batch)))
    for arm in turns(arms, rounds):
        rates["replay"][arm.name].append(rounds * (commits + batch) / seconds(arm.replay))
    if any(arm.replay() != arms[0].replay() for arm in arms[1:]):
        raise RuntimeError("the arms did not end in the same state")
    return rates


def _commit_each(arm: Arm, handovers: Sequence[Handover]) -> None:
    for handover in handovers:
        arm.commit([handover])


def _summary(work: str, rates: dict[str, list[float]]) -> dict[str, Any]:
    ours = ratio(rates[Canonlog.name], rates[Eventsourcing.name])
    return {
        "per_second": {name: round(median(values)) for name, values in rates.items()},
        "times_eventsourcing": ours,
        "target": TARGETS[work],
        "met": ours["median"] >= TARGETS[work],
    }
