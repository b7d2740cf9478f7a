"""The report as data. The tables and the chart are drawn from this alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from canonlog.benchmark.accuracy.plan import ArmName, Plan, Study
from canonlog.benchmark.accuracy.report.cautions import cautions
from canonlog.benchmark.accuracy.report.statistics import permutation_p, spread
from canonlog.benchmark.accuracy.sitting import Trial
from canonlog.compiler import type_of


def summary(plan: Plan, trials: Sequence[Trial]) -> dict[str, Any]:
    """Only runs that every arm finished count, so that all are compared on the same texts."""
    sat = Counter((trial.model, trial.study, trial.seed) for trial in trials)
    cells: defaultdict[tuple[str, Study], dict[ArmName, list[Trial]]] = defaultdict(dict)
    for trial in trials:
        if sat[trial.model, trial.study, trial.seed] == len(plan.arms_in(trial.study)):
            cells[trial.model, trial.study].setdefault(trial.arm, []).append(trial)
    planned = len(plan.models) * len(list(plan.rounds()))
    finished = sum(len(next(iter(arms.values()))) for arms in cells.values())
    return {
        "budget": plan.budget,
        "runs": {"planned": planned, "finished": finished},
        "studies": [_study(plan, model, study, arms) for (model, study), arms in cells.items()],
    }


def _study(
    plan: Plan, model: str, study: Study, arms: Mapping[ArmName, Sequence[Trial]]
) -> dict[str, Any]:
    runs = next(iter(arms.values()))
    tests = [is_right for trial in runs for is_right in trial.judge_tests]
    judge = {"model": plan.judge or model, "tests": len(tests), "right": sum(tests)}
    return {
        "model": model,
        **asdict(study),
        "runs": len(runs),
        "seeds": [trial.seed for trial in runs],
        "judge": judge if study.task == "continue" else None,
        "arms": [_arm(trials, arms.get("canonlog")) for trials in arms.values()],
        "warnings": list(cautions(plan, arms)),
    }


def _arm(trials: Sequence[Trial], ours: Sequence[Trial] | None) -> dict[str, Any]:
    marks = [(key, mark) for trial in trials for key, mark in trial.grades.marks.items()]
    kinds = defaultdict(list)
    for key, mark in marks:
        kinds[f"{type_of(key)}.{key.partition('[')[0].rpartition('.')[2]}"].append(mark.is_right)
    chapters = _summed(vars(trial.grades.chapters) for trial in trials)
    spend = _summed(vars(trial.spend) for trial in trials)
    return {
        "arm": trials[0].arm,
        "accuracy": spread([trial.grades.accuracy for trial in trials]),
        "all": _tally(mark.is_right for _, mark in marks),
        "changed": _tally(mark.is_right for _, mark in marks if mark.is_changed),
        "unchanged": _tally(mark.is_right for _, mark in marks if not mark.is_changed),
        "quoted": _tally(mark.is_quoted for _, mark in marks),
        "by_field": {kind: _tally(results) for kind, results in kinds.items()},
        "against_canonlog": _against(trials, ours) if ours and ours is not trials else None,
        "chapters": chapters if chapters["asked"] else None,
        "per_run": {key: round(count / len(trials)) for key, count in spend.items()},
        "largest_prompt": max(trial.largest_prompt for trial in trials),
    }


def _against(theirs: Sequence[Trial], ours: Sequence[Trial]) -> dict[str, float | None]:
    leads = [a.grades.accuracy - b.grades.accuracy for a, b in zip(ours, theirs, strict=True)]
    return {"canonlog_leads_by": round(fmean(leads), 4), "p": permutation_p(leads)}


def _tally(results: Iterable[bool]) -> dict[str, int]:
    listed = list(results)
    return {"right": sum(listed), "of": len(listed)}


def _summed(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for each in counts:
        total.update(each)
    return dict(total)
