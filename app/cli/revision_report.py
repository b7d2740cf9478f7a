"""How a revision's report looks to a person."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Any

from rich.text import Text

from canonlog.cli import display
from canonlog.cli.output import Output
from canonlog.engine.play import Outcome, can_be_retold
from canonlog.engine.store import RevisionReport, StepFinding, calls_in

_FINDINGS_SHOWN = 20
_TEXT_SHOWN = 200


@dataclass
class Answers:
    """What a model makes of each event, shown as it comes: a repair that passes may be untrue."""

    out: Output
    listed: list[dict[str, Any]] = field(default_factory=list)

    def take(self, seq: int, outcome: Outcome) -> None:
        self.listed.append(outcome.to_json() | {"seq": seq})
        if self.out.as_json:
            return
        verdict = "retold by the model" if outcome.ok else "the model could not repair it"
        scene = [Text(f"  {outcome.text}", "italic")] if outcome.ok and outcome.text else []
        calls = calls_in(outcome.transaction) if outcome.ok else []
        changes = (f"  {line}" for line in (*calls, *display.effect_lines(outcome.effect)))
        found = map(_indented, map(display.diagnostic, outcome.diagnostics))
        title = Text(f"event {seq}: {verdict}", "bold")
        self.out.show(display.lines([title, *scene, *changes, *found, ""]))


def tell(
    out: Output, world: str, report: RevisionReport, answers: Sequence[dict[str, Any]] = ()
) -> bool:
    result = report.to_json() | ({"answers": answers} if answers else {})
    out.result(result, lambda: display.lines([*_findings(report), *_verdict(report, world)]))
    return report.ok


def _findings(report: RevisionReport) -> Iterator[Text | str]:
    own = [finding for finding in report.broken if not finding.because]
    later = [finding for finding in report.broken if finding.because]
    for finding in own[:_FINDINGS_SHOWN]:
        yield _finding(
            finding, "is rejected" if finding.step.position is not None else "no longer holds"
        )
    for finding in later[:_FINDINGS_SHOWN]:
        yield f"event {finding.seq} breaks only because event {finding.because} does"
    for finding in report.warnings[:_FINDINGS_SHOWN]:
        yield _finding(finding, "holds, but")
    groups = own, later, report.warnings
    if unshown := sum(len(group[_FINDINGS_SHOWN:]) for group in groups):
        yield f"and {unshown:,} more, which --json lists"
    if any(groups):
        yield ""


def _finding(finding: StepFinding, verdict: str) -> Text:
    document, shown = finding.step.document, finding.diagnostics[:_FINDINGS_SHOWN]
    unshown = len(finding.diagnostics) - len(shown)
    more = [Text(f"and {unshown:,} more")] if unshown else []
    text = document.get("text") if isinstance(document, dict) else None
    told = (
        [Text(shorten(text, _TEXT_SHOWN, placeholder="…"), "italic")]
        if isinstance(text, str)
        else []
    )
    calls = (Text(str(call)) for call in calls_in(document)[:_FINDINGS_SHOWN])
    details = map(_indented, [*told, *calls, *map(display.diagnostic, shown), *more])
    return display.lines([Text(f"event {finding.seq} {verdict}:", "bold"), *details])


def _indented(text: Text) -> Text:
    return display.lines(Text("  ") + line for line in text.split())


def _verdict(report: RevisionReport, world: str) -> Iterator[Text | str]:
    revision, old = report.revision, report.revision.ledger.branch
    broken = display.counted(len({finding.seq for finding in report.broken}), "event")
    if report.is_refused:
        yield "nothing was changed"
    elif revision.dry_run:
        yield f"{broken} would be broken" if report.broken else "the revision would be whole"
    elif report.branch:
        yield Text(f"{report.branch} is whole, and is now the current branch", "bold green")
        yield f"{old} is as it was: `{_command('diff', world, old)}` compares them"
    else:
        yield Text(f"{revision.name} has {broken} to repair; {old} is as it was", "bold")
        yield from _advice(report, world)


def _advice(report: RevisionReport, world: str) -> Iterator[str]:
    first = report.broken[0]
    codes = {found.code for found in first.diagnostics}
    choices = {"FILE": "replace it (--print gives it to edit)", "--drop": "leave it out"}
    if codes == {"stale-from"}:
        choices["--keep"] = "keep its changes, and update its claims"
    elif codes <= {"stale-from", "constraint"}:
        choices["--keep --allow-violations"] = "keep it, though it breaks a rule"
    if can_be_retold(first):
        choices["--ask"] = "have the model tell it again"
    which = [] if report.revision.is_at_hand else ["--name", report.revision.name]
    start, width = _command("repair", world, *which, str(first.seq)), max(map(len, choices))
    yield from (f"  {start} {action:{width}}  {effect}" for action, effect in choices.items())


def _command(*arguments: str) -> str:
    return shlex.join(["canonlog", *arguments])
