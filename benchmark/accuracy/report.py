"""Sum up graded results as report.json, and draw that as tables and a chart.

The unit of every statistic is a run, since the fields of one text are not independent.
"""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from math import ceil, sqrt
from statistics import fmean, stdev
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy import stats

from canonlog.benchmark.accuracy.grading import ArmResult
from canonlog.benchmark.accuracy.plan import ARMS, CONTROLS, ArmName, RunPlan, Study
from canonlog.compiler import type_of

_CONFIDENCE = 0.95

# With fewer, the least p that two-sided swapping can give is over 0.05.
_RUNS_FOR_SIGNIFICANCE = 6
_JUDGE_BAR = 0.9

_MARKUP = re.compile(r"[\\|<>\[\]*_`]")

_COLUMNS = 2
_MARKERS = "oDs^vx+"
# Arms stand a little apart, so that their intervals do not hide each other.
_DODGE = 0.03
# The same report gives the same bytes, and a $ in a model's name is no formula.
_STYLE: dict[Any, Any] = {
    "svg.hashsalt": "canonlog",
    "svg.fonttype": "none",
    "text.parse_math": False,
}


def summary(plan: RunPlan, trials: Sequence[ArmResult]) -> dict[str, Any]:
    """Sum up the runs that every arm finished, so that all are compared on the same texts."""
    arms_done = Counter((trial.model, trial.study, trial.seed) for trial in trials)
    cells: defaultdict[tuple[str, Study], dict[ArmName, list[ArmResult]]] = defaultdict(dict)
    for trial in trials:
        if arms_done[trial.model, trial.study, trial.seed] == len(plan.arms_in(trial.study)):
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


@dataclass(frozen=True)
class ReportSection:
    """The tables and warnings of one study."""

    title: str
    # Each a list of rows, from heading to cell.
    tables: list[list[dict[str, str]]]
    warnings: list[str]


def progress_line(report: Mapping[str, Any]) -> str:
    """Say how many runs are finished."""
    runs = report["runs"]
    done = f"{runs['finished']} of {runs['planned']} runs are finished"
    return f"{done}, with a budget of {report['budget']:,} tokens a prompt."


def sections(report: Mapping[str, Any]) -> Iterator[ReportSection]:
    """Lay the report out as tables of text."""
    for study in report["studies"]:
        title = (
            f"{study['task'].title()}: {study['corpus']}, {study['length']:,} characters, "
            f"{study['model']}, n = {study['runs']}"
        )
        kinds = [_accuracy, _fields, *[_chapters] * bool(study["judge"]), _spend]
        tables = [[{"arm": arm["arm"], **kind(arm)} for arm in study["arms"]] for kind in kinds]
        judged = f", judged by {study['judge']['model']}" if study["judge"] else ""
        yield ReportSection(title + judged, tables, study["warnings"])


def markdown(report: Mapping[str, Any]) -> str:
    """Write report.md."""
    blocks = ["# State accuracy", progress_line(report), "![Accuracy by length](accuracy.svg)"]
    for section in sections(report):
        blocks.append(f"## {_escaped(section.title)}")
        for rows in section.tables:
            lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
            blocks.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
        blocks.append("\n".join(f"- Warning: {_escaped(each)}" for each in section.warnings))
    return "\n\n".join(filter(None, blocks))


def _accuracy(arm: Mapping[str, Any]) -> dict[str, str]:
    accuracy, against = arm["accuracy"], arm["against_canonlog"] or {}
    interval = accuracy["interval"]
    return {
        "accuracy": f"{accuracy['mean']:.1%}",
        "sd": _shown(accuracy["sd"], ".1%"),
        "95% interval": f"{interval[0]:.1%} to {interval[1]:.1%}" if interval else "-",
        "canonlog's lead": _shown(against.get("canonlog_leads_by"), "+.1%"),
        "p": _shown(against.get("p"), ".4f"),
    }


def _fields(arm: Mapping[str, Any]) -> dict[str, str]:
    def tally(right: int, of: int) -> str:
        return f"{right / of:.0%} ({right}/{of})" if of else "-"

    return {key: tally(**arm[key]) for key in ("all", "changed", "unchanged", "quoted")}


def _chapters(arm: Mapping[str, Any]) -> dict[str, str]:
    chapters = arm["chapters"]
    return {
        "chapters written": f"{chapters['written']}/{chapters['asked']}",
        "completed": f"{chapters['completed']}/{chapters['asked']}",
        "breaking a rule": f"{chapters['breaking_rules']}/{chapters['written']}",
        "with a contradiction": f"{chapters['contradicting']}/{chapters['written']}",
    }


def _spend(arm: Mapping[str, Any]) -> dict[str, str]:
    spend = arm["per_run"]
    return {
        "calls a run": f"{spend['calls']:,}",
        "tokens read": f"{spend['prompt_tokens']:,}",
        "of them uncached": f"{spend['uncached_prompt_tokens']:,}",
        "written": f"{spend['completion_tokens']:,}",
        "largest prompt": f"{arm['largest_prompt']:,}",
    }


def _shown(figure: float | None, form: str) -> str:
    return "-" if figure is None else format(figure, form)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def chart(report: Mapping[str, Any]) -> str:
    """Draw accuracy against length as SVG, with a panel for each model, task and corpus."""
    panels = defaultdict(list)
    for study in report["studies"]:
        panels[f"{study['task'].title()}: {study['corpus']}, {study['model']}"].append(study)
    columns = min(len(panels), _COLUMNS) or 1
    rows = ceil(len(panels) / columns) or 1
    with rc_context(_STYLE):
        figure = Figure(figsize=(4.5 * columns + 1.8, 3.6 * rows), layout="constrained")
        for number, (title, studies) in enumerate(panels.items(), start=1):
            _draw(figure.add_subplot(rows, columns, number, title=title), studies)
        lines = {
            name: line
            for axes in figure.axes
            for line, name in zip(*axes.get_legend_handles_labels(), strict=True)
        }
        if lines:
            figure.legend(lines.values(), list(lines), loc="outside right upper", frameon=False)
        drawn = io.StringIO()
        figure.savefig(drawn, format="svg", metadata={"Date": None})
    return drawn.getvalue()


def _draw(axes: Axes, studies: Sequence[Mapping[str, Any]]) -> None:
    for column, arm in enumerate(studies[0]["arms"]):
        name, rank = arm["arm"], ARMS.index(arm["arm"])
        points = [study["arms"][column]["accuracy"] for study in studies]
        means = [point["mean"] for point in points]
        bounds = [point["interval"] or [point["mean"]] * 2 for point in points]
        axes.errorbar(
            [n + (rank - len(ARMS) // 2) * _DODGE for n in range(len(studies))],
            means,
            [[abs(m - b[side]) for m, b in zip(means, bounds, strict=True)] for side in (0, 1)],
            label=name,
            color="grey" if name in CONTROLS else f"C{rank}",
            linestyle=":" if name in CONTROLS else "-",
            marker=_MARKERS[rank],
            elinewidth=0.7,
        )
    axes.set_xticks(range(len(studies)), [f"{s['length']:,}\nn = {s['runs']}" for s in studies])
    axes.set(xlim=(-0.4, len(studies) - 0.6), ylim=(0, 1.03), xlabel="characters of text")
    axes.set_ylabel("fields right, with 95% interval")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
