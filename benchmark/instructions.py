"""Measure how often `do` makes exactly the change that a plain instruction asks for."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import mean
from typing import Any

from pydantic import ConfigDict

from canonlog.benchmark.recording import LoggingModel, ReplayableModel
from canonlog.compiler import Invalid, Shape, Value, members, same, shaped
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


@dataclass(frozen=True)
class _Miss:
    says: str
    changed: dict[str, Value]
    diagnostics: list[str]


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
    meters, misses = [LoggingModel(recorded) for _ in cases], list[_Miss | None]()
    for case, meter in zip(cases, meters, strict=True):
        misses.append(_try(case, labelled.domain, meter, task))
        advance(len(misses), len(cases))
    sizes = [[request_size(request) for request, _ in meter.calls] for meter in meters]
    seconds = [sum(reply.seconds for _, reply in meter.calls) for meter in meters]
    marks = [(case.kind, miss is None) for case, miss in zip(cases, misses, strict=True)]
    return {
        "model": model.name,
        "right": sum(is_right for _, is_right in marks),
        "total": len(cases),
        "kinds": dict(_by_kind(marks)),
        "largest_request": max(size for each in sizes for size in each),
        "per_instruction": {
            "calls": round(mean(map(len, sizes)), 1),
            "tokens_sent": round(mean(map(sum, sizes))),
            "seconds": round(mean(seconds), 1),
        },
        "misses": [asdict(miss) for miss in misses if miss],
    }


def _read(file: Path) -> _Set:
    try:
        labelled = shaped(_Set, parse_yaml(read_text(file, 2**24))[0])
    except Invalid as invalid:
        raise InputError(f"{file} is not a set of instructions", invalid.diagnostics) from None
    if not labelled.cases:
        raise InputError(f"{file} has no cases")
    return labelled


def _try(case: _Case, domain: dict[str, Any], model: Model, task: Task) -> _Miss | None:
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
    return _Miss(case.says, changed, [found.message for found in outcome.diagnostics])


def _by_kind(marks: list[tuple[str, bool]]) -> Iterator[tuple[str, dict[str, int]]]:
    for kind in dict.fromkeys(kind for kind, _ in marks):
        own = [is_right for each, is_right in marks if each == kind]
        yield kind, {"right": sum(own), "total": len(own)}
