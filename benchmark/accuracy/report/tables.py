"""The report as tables of text, for the terminal and for Markdown."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

_MARKUP = re.compile(r"[\\|<>\[\]*_`]")


@dataclass(frozen=True)
class Section:
    title: str
    # Each a list of rows, from heading to cell.
    tables: list[list[dict[str, str]]]
    warnings: list[str]


def standing(report: Mapping[str, Any]) -> str:
    runs = report["runs"]
    done = f"{runs['finished']} of {runs['planned']} runs are finished"
    return f"{done}, with a budget of {report['budget']:,} tokens a prompt."


def sections(report: Mapping[str, Any]) -> Iterator[Section]:
    for study in report["studies"]:
        title = (
            f"{study['task'].title()}: {study['corpus']}, {study['length']:,} characters, "
            f"{study['model']}, n = {study['runs']}"
        )
        kinds = [_accuracy, _fields, *[_chapters] * bool(study["judge"]), _spend]
        tables = [[{"arm": arm["arm"], **kind(arm)} for arm in study["arms"]] for kind in kinds]
        judged = f", judged by {study['judge']['model']}" if study["judge"] else ""
        yield Section(title + judged, tables, study["warnings"])


def markdown(report: Mapping[str, Any]) -> str:
    blocks = ["# State accuracy", standing(report), "![Accuracy by length](accuracy.svg)"]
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
        "sd": shown(accuracy["sd"], ".1%"),
        "95% interval": f"{interval[0]:.1%} to {interval[1]:.1%}" if interval else "-",
        "canonlog's lead": shown(against.get("canonlog_leads_by"), "+.1%"),
        "p": shown(against.get("p"), ".4f"),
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


def shown(figure: float | None, form: str) -> str:
    return "-" if figure is None else format(figure, form)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
