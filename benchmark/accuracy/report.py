"""Draw the data of report.json as tables and as a chart."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from canonlog.benchmark.accuracy.plan import ARMS, CONTROLS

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
