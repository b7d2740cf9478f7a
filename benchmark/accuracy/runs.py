"""Run a plan in a folder. Raw replies are its only record: all else is made again from them."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import TypeAdapter, ValidationError

from canonlog.benchmark.accuracy.estimate import SimulatedModel, check_plan
from canonlog.benchmark.accuracy.generator import SeededCase, seeded_cases
from canonlog.benchmark.accuracy.grading import ArmResult, Harness
from canonlog.benchmark.accuracy.plan import RunPlan
from canonlog.benchmark.accuracy.report import chart, markdown, summary
from canonlog.benchmark.accuracy.retrieval import MiniLm, Ranker, RecordedRanker
from canonlog.benchmark.recording import ReplayableModel
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Model, Reply, Request, RetryBudget
from canonlog.engine.text import new_file, read_text

Connect: TypeAlias = Callable[[str], AbstractContextManager[Model]]
Progress: TypeAlias = Callable[[int, int], None]

PLAN, REPLIES, RANKINGS, REPORT = "plan.json", "replies.jsonl", "rankings.jsonl", "report.json"

_PLAN_FORM = TypeAdapter(RunPlan)


class _NotRecorded(Exception):
    """The run had not got this far."""


class _RecordOnly(SimulatedModel):
    """In place of a model or a ranker, when only the record may answer."""

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        raise _NotRecorded

    def ranked(self, query: str, passages: Sequence[str]) -> list[int]:
        raise _NotRecorded


def run(
    plan: RunPlan,
    folder: Path,
    connect: Connect,
    on_progress: Progress = lambda done, total: None,
    ranker: Ranker | None = None,
) -> dict[str, Any]:
    """Run a plan and write its report. No request that the folder has a reply to is sent again."""
    cases = list(seeded_cases(plan))
    check_plan(plan, cases)
    _start(plan, cases, folder)
    trials = _trials(plan, cases, folder, connect, ranker or MiniLm(), on_progress)
    return _write_report(plan, list(trials), folder)


def replay(folder: Path, on_progress: Progress = lambda done, total: None) -> dict[str, Any]:
    """Write a folder's report again with no model. A run that lacks a reply is left out."""
    if not (folder / PLAN).is_file():
        raise InputError(f"{folder} has no {PLAN}: name the folder of a `bench accuracy` run")
    try:
        plan = _PLAN_FORM.validate_json(read_text(folder / PLAN))
    except ValidationError as error:
        raise InputError(f"{folder / PLAN} is no plan: {error.errors()[0]['msg']}") from None
    cases, ranker = list(seeded_cases(plan)), _RecordOnly("")
    trials = _trials(
        plan, cases, folder, lambda name: nullcontext(_RecordOnly(name)), ranker, on_progress
    )
    return _write_report(plan, list(trials), folder)


def _trials(
    plan: RunPlan,
    cases: Sequence[SeededCase],
    folder: Path,
    connect: Connect,
    ranker: Ranker,
    on_progress: Progress,
) -> Iterator[ArmResult]:
    entries = [(seeded, arm) for seeded in cases for arm in plan.arms_in(seeded.study)]
    ranker = RecordedRanker(ranker, folder / RANKINGS)
    for number, name in enumerate(plan.models):
        with ExitStack() as stack:
            models = {
                each: ReplayableModel(stack.enter_context(connect(each)), folder / REPLIES)
                for each in dict.fromkeys([name, plan.judge or name])
            }
            harness = Harness(models[name], models[plan.judge or name], ranker, plan.budget)
            for done, (seeded, arm) in enumerate(entries, start=number * len(entries)):
                on_progress(done, len(plan.models) * len(entries))
                with suppress(_NotRecorded):
                    yield harness.run(seeded, arm)


def _start(plan: RunPlan, cases: Sequence[SeededCase], folder: Path) -> None:
    try:
        if folder.exists() and not (folder / PLAN).exists() and any(folder.iterdir()):
            raise InputError(f"{folder} holds other files: name a new folder, or one to resume")
        folder.mkdir(parents=True, exist_ok=True)
        _save(folder / PLAN, _PLAN_FORM.dump_json(plan, indent=2).decode())
        (folder / "texts").mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot use the folder {folder}: {error.strerror}") from None
    for each in cases:
        name = f"{each.study.corpus}-{each.study.length}-seed-{each.seed}.txt"
        _save(folder / "texts" / name, each.case.text)


def _write_report(plan: RunPlan, trials: Sequence[ArmResult], folder: Path) -> dict[str, Any]:
    report = {"plan": _PLAN_FORM.dump_python(plan, mode="json"), **summary(plan, trials)}
    if _finished_before(report["plan"], folder) > report["runs"]["finished"]:
        raise InputError(
            f"the replies in {folder} no longer cover the runs of its report, which is left as it "
            "is: use the version of canonlog, and the canonlog.toml, that made them"
        )
    _save(folder / REPORT, json.dumps(report, indent=2))
    _save(folder / "report.md", markdown(report))
    _save(folder / "accuracy.svg", chart(report))
    return report


def _finished_before(plan: object, folder: Path) -> int:
    with suppress(InputError, ValueError, KeyError, TypeError):
        earlier = json.loads(read_text(folder / REPORT))
        if earlier["plan"] == plan:
            return int(earlier["runs"]["finished"])
    return 0


def _save(path: Path, text: str) -> None:
    with new_file(path, force=True) as stream:
        stream.write(text.rstrip().encode() + b"\n")
