"""Accuracy against length: a panel for each model, task and corpus, and a line for each arm."""

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from canonlog.benchmark.accuracy.plan import ARMS, CONTROLS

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


def chart(report: Mapping[str, Any]) -> str:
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
