"""Sum up graded results as the data of report.json, with statistics and warnings.

The unit of every statistic is a run, since the fields of one text are not independent.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from math import sqrt
from statistics import fmean, stdev
from typing import Any

import numpy as np
from scipy import stats

from canonlog.benchmark.accuracy.grading import ArmResult
from canonlog.benchmark.accuracy.plan import CONTROLS, ArmName, RunPlan, Study
from canonlog.compiler import type_of

_CONFIDENCE = 0.95

# With fewer, the least p that two-sided swapping can give is over 0.05.
_RUNS_FOR_SIGNIFICANCE = 6
_JUDGE_BAR = 0.9


def summary(plan: RunPlan, trials: Sequence[ArmResult]) -> dict[str, Any]:
    """Sum up the runs that every arm finished, so that all are compared on the same texts."""
    sat = Counter((trial.model, trial.study, trial.seed) for trial in trials)
    cells: defaultdict[tuple[str, Study], dict[ArmName, list[ArmResult]]] = defaultdict(dict)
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
    plan: RunPlan, model: str, study: Study, arms: Mapping[ArmName, Sequence[ArmResult]]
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
        "warnings": list(_warnings(plan, arms)),
    }


def _arm(trials: Sequence[ArmResult], ours: Sequence[ArmResult] | None) -> dict[str, Any]:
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


def _against(theirs: Sequence[ArmResult], ours: Sequence[ArmResult]) -> dict[str, float | None]:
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


def spread(shares: Sequence[float]) -> dict[str, Any]:
    """Return the mean, the sample standard deviation, and Student's interval for the mean."""
    mean = fmean(shares)
    if len(shares) < 2:
        return {"mean": round(mean, 4), "sd": None, "interval": None}
    sd = stdev(shares)
    margin = float(stats.t.ppf((1 + _CONFIDENCE) / 2, len(shares) - 1)) * sd / sqrt(len(shares))
    interval = [round(max(mean - margin, 0), 4), round(min(mean + margin, 1), 4)]
    return {"mean": round(mean, 4), "sd": round(sd, 4), "interval": interval}


def permutation_p(differences: Sequence[float]) -> float | None:
    """Return the two-sided p from swapping two arms within runs. Exact up to 13 runs."""
    if len(differences) < 2:
        return None
    test = stats.permutation_test([differences], np.mean, permutation_type="samples", rng=0)
    return round(float(test.pvalue), 4)


def _warnings(plan: RunPlan, arms: Mapping[ArmName, Sequence[ArmResult]]) -> Iterator[str]:
    """Reasons not to trust a table, which are printed with it."""
    runs = next(iter(arms.values()))
    if len(runs) < _RUNS_FOR_SIGNIFICANCE:
        yield f"with fewer than {_RUNS_FOR_SIGNIFICANCE} runs, no lead can reach p < 0.05"
    for name, trials in arms.items():
        yield from _of_arm(name, trials, plan.budget)
    if tests := [is_right for trial in runs for is_right in trial.judge_tests]:
        if plan.judge in (None, runs[0].model):
            yield "circular: the model judged its own chapters; name another with --judge"
        if sum(tests) < _JUDGE_BAR * len(tests):
            yield f"the judge was right about only {sum(tests)} of {len(tests)} known texts"


def _of_arm(name: ArmName, trials: Sequence[ArmResult], budget: int) -> Iterator[str]:
    if len(trials) > 1 and len({trial.grades.accuracy for trial in trials}) == 1:
        yield f"zero variance: {name} scored the same in every run"
    if name in CONTROLS and (fields := _always_right(trials)):
        yield f"the control {name} got these right every time: {', '.join(fields)}"
    if unusable := sum(trial.unusable for trial in trials):
        yield f"{name} lost {unusable:,} of its replies as unusable"
    if (largest := max(trial.largest_prompt for trial in trials)) > budget:
        yield f"{name} went over the budget of {budget:,} tokens, with a prompt of {largest:,}"


def _always_right(trials: Sequence[ArmResult]) -> list[str]:
    results = defaultdict(list)
    for trial in trials:
        for key, mark in trial.grades.marks.items():
            results[key].append(mark.is_right)
    return [key for key, each in results.items() if len(each) > 1 and all(each)]
