"""Measure how often `do` makes exactly the change that a plain instruction asks for."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

from pydantic import ConfigDict

from canonlog.benchmark.recording import LoggingModel, ReplayableModel
from canonlog.compiler import Invalid, Shape, members, same, shaped
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Model, request_size
from canonlog.engine.play import Task, carry_out
from canonlog.engine.store import diff_points, scratch_world
from canonlog.engine.text import parse_yaml, read_text

SETS = Path(__file__).parent / "instruction_sets"


class _Case(Shape):
    kind: str
    says: str
    # The new value of each ID.FIELD that changes. Nothing else may.
    changes: dict[str, Any]


class _Set(Shape):
    """A domain, with cases beside its own keys. One with no types builds on `narrative`."""

    model_config = ConfigDict(extra="allow")

    cases: list[_Case]

    @property
    def domain(self) -> dict[str, Any]:
        own = self.model_extra or {}
        return own if "types" in own else {"extends": "narrative"} | own


def run(
    model: Model,
    file: Path,
    task: Task,
    limit: int | None = None,
    replies: Path | None = None,
    advance: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Run each instruction on a fresh world, with `task`'s options. A rejection is a miss."""
    labelled, recorded = _read(file), ReplayableModel(model, replies)
    cases = labelled.cases[:limit]
    meters, misses = [LoggingModel(recorded) for _ in cases], []
    kinds = {case.kind: {"right": 0, "total": 0} for case in cases}
    for done, (case, meter) in enumerate(zip(cases, meters, strict=True), start=1):
        if miss := _miss(case, labelled.domain, meter, task):
            misses.append(miss)
        kinds[case.kind]["right"] += not miss
        kinds[case.kind]["total"] += 1
        advance(done, len(cases))
    sizes = [[request_size(request) for request, _ in meter.calls] for meter in meters]
    seconds = [sum(reply.seconds for _, reply in meter.calls) for meter in meters]
    return {
        "model": model.name,
        "right": len(cases) - len(misses),
        "total": len(cases),
        "kinds": kinds,
        "largest_request": max(size for each in sizes for size in each),
        "per_instruction": {
            "calls": round(mean(map(len, sizes)), 1),
            "tokens_sent": round(mean(map(sum, sizes))),
            "seconds": round(mean(seconds), 1),
        },
        "misses": misses,
    }


def _read(file: Path) -> _Set:
    try:
        labelled = shaped(_Set, parse_yaml(read_text(file, 2**24))[0])
    except Invalid as invalid:
        raise InputError(f"{file} is not a set of instructions", invalid.diagnostics) from None
    if not labelled.cases:
        raise InputError(f"{file} has no cases")
    return labelled


def _miss(case: _Case, domain: dict[str, Any], model: Model, task: Task) -> dict[str, Any] | None:
    with scratch_world(domain) as ledger:
        outcome = carry_out(ledger, model, replace(task, instruction=case.says))
        effect = diff_points(ledger, "1")
        with ledger.view() as view:
            derived = view.domain.schema.derived_names
    changed = {f"{c.object}.{c.field}": c.new for c in effect.changes if c.field not in derived}
    changed |= {**effect.creates, **dict.fromkeys(effect.deletes)}
    is_as_labelled = changed.keys() == case.changes.keys() and all(
        same(members(value), members(case.changes[place])) for place, value in changed.items()
    )
    if outcome.ok and is_as_labelled:
        return None
    messages = [found.message for found in outcome.diagnostics]
    return {"says": case.says, "changed": changed, "diagnostics": messages}
