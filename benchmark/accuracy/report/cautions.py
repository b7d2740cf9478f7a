"""Reasons not to trust a table. They are printed with it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from canonlog.benchmark.accuracy.plan import CONTROLS, ArmName, Plan
from canonlog.benchmark.accuracy.sitting import Trial

# With fewer, the least p that two-sided swapping can give is over 0.05.
_RUNS_FOR_SIGNIFICANCE = 6
_JUDGE_BAR = 0.9


def cautions(plan: Plan, arms: Mapping[ArmName, Sequence[Trial]]) -> Iterator[str]:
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


def _of_arm(name: ArmName, trials: Sequence[Trial], budget: int) -> Iterator[str]:
    if len(trials) > 1 and len({trial.grades.accuracy for trial in trials}) == 1:
        yield f"zero variance: {name} scored the same in every run"
    if name in CONTROLS and (fields := _always_right(trials)):
        yield f"the control {name} got these right every time: {', '.join(fields)}"
    if unusable := sum(trial.unusable for trial in trials):
        yield f"{name} lost {unusable:,} of its replies as unusable"
    if (largest := max(trial.largest_prompt for trial in trials)) > budget:
        yield f"{name} went over the budget of {budget:,} tokens, with a prompt of {largest:,}"


def _always_right(trials: Sequence[Trial]) -> list[str]:
    results = defaultdict(list)
    for trial in trials:
        for key, mark in trial.grades.marks.items():
            results[key].append(mark.is_right)
    return [key for key, each in results.items() if len(each) > 1 and all(each)]
