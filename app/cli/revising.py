"""The commands that change what has already happened, and repair what that breaks."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any

from rich.text import Text
from typer import Argument, Option

from canonlog import InputError, World
from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.cli.play import Attempts
from canonlog.engine.play import DEFAULT_ATTEMPTS, Outcome, can_be_retold
from canonlog.engine.store import RevisionReport, StepFinding, calls_in
from canonlog.engine.text import effect_lines

_FINDINGS_SHOWN, _TEXT_SHOWN = 20, 200

_File = Annotated[
    Path | None,
    Argument(help="One transaction or several, or a domain for an event that set one; - is stdin."),
]


@dataclass
class _EditOptions:
    dry_run: options.DryRun = False
    allow_violations: options.AllowViolations = False
    by: options.ByOrDefault = None


def revise(
    out: Output,
    world: World,
    seq: Annotated[int, Argument(help="The event to change.")],
    how: _EditOptions,
    file: _File = None,
    drop: Annotated[bool, Option("--drop", help="Leave the event out.")] = False,
    insert: Annotated[bool, Option("--insert", help="Put FILE before the event.")] = False,
    name: Annotated[str | None, Option(help="The revised branch, if not revision-N.")] = None,
) -> bool:
    """Change an earlier event on a new branch, and report the later ones that no longer hold."""
    if drop == (file is not None) or (drop and insert):
        raise InputError("give FILE to replace the event, FILE with --insert, or --drop alone")
    report = world.revise(seq, file=file, insert=insert, name=name, **vars(how))
    return _show_report(out, world, report)


def repair(
    out: Output,
    world: World,
    endpoint: options.ModelOptions,
    how: _EditOptions,
    seq: Annotated[int | None, Argument(help="The event, by its number before revision.")] = None,
    file: _File = None,
    drop: Annotated[bool, Option("--drop", help="Leave it out.")] = False,
    keep: Annotated[bool, Option("--keep", help="Keep its changes; update its claims.")] = False,
    ask: Annotated[bool, Option("--ask", help="Have the model tell it again.")] = False,
    every: Annotated[bool, Option("--all", help="Do so to every broken event.")] = False,
    show: Annotated[bool, Option("--print", help="Print its transaction, to edit.")] = False,
    abandon: Annotated[bool, Option("--abandon", help="Give the revision up.")] = False,
    name: Annotated[str | None, Option(help="The revision, if not the branch's latest.")] = None,
    attempts: Attempts = DEFAULT_ATTEMPTS,
) -> bool:
    """Mend what a revision broke. With no event named, list what is still broken."""
    flags = {"--drop": drop, "--keep": keep, "--ask": ask, "--print": show, "--abandon": abandon}
    _require_one_action({"FILE": file is not None} | flags, seq, every=every)
    which: dict[str, Any] = {"name": name, "dry_run": how.dry_run}
    answers: list[dict[str, Any]] = []

    def show_answer(event: int, outcome: Outcome) -> None:
        answers.append(outcome.to_json() | {"seq": event})
        if not out.as_json:
            out.show(_answer(event, outcome))

    if abandon:
        name = world.abandon_revision(**which)
        verb = "would abandon" if how.dry_run else "abandoned"
        out.result({"ok": True, "revision": name}, lambda: f"{verb} {name}")
        return True
    if show and seq is not None:
        for document in world.revised_event(seq, name=name):
            out.json(document, indent=not out.as_json)
        return True
    if file and seq is not None:
        report = world.repair(seq, file=file, name=name, **vars(how))
    elif drop:
        report = world.repair_by_dropping(seq, **which)
    elif keep:
        report = world.repair_by_keeping(seq, allow_violations=how.allow_violations, **which)
    elif ask:
        report = world.repair_by_asking(
            seq, by=how.by, attempts=attempts, on_answer=show_answer, **which, **vars(endpoint)
        )
    else:
        report = world.check_revision(**which)
    return _show_report(out, world, report, answers)


def _require_one_action(actions: dict[str, bool], seq: int | None, *, every: bool) -> None:
    chosen = [action for action, is_chosen in actions.items() if is_chosen]
    targets = (seq is not None) + every
    if len(chosen) > 1:
        raise InputError(f"{' and '.join(chosen)} cannot go together")
    if not chosen and targets:
        raise InputError("say what to do: give a FILE, --drop, --keep, --ask or --print")
    if chosen == ["--abandon"] and targets:
        raise InputError("--abandon gives up the whole revision; --drop leaves an event out")
    if chosen in (["FILE"], ["--print"]) and (every or not targets):
        raise InputError(f"{chosen[0]} is for one event: give its number")
    if chosen and chosen != ["--abandon"] and targets != 1:
        raise InputError(f"{chosen[0]} needs an event's number or --all, and not both")


def _answer(seq: int, outcome: Outcome) -> Text:
    """What a model made of an event, in full, since a repair that passes may still be untrue."""
    verdict = "retold by the model" if outcome.ok else "the model could not repair it"
    scene = [Text(f"  {outcome.text}", "italic")] if outcome.ok and outcome.text else []
    calls = calls_in(outcome.transaction) if outcome.ok else []
    changes = (f"  {line}" for line in (*calls, *effect_lines(outcome.effect)))
    found = map(_indented, map(display.diagnostic, outcome.diagnostics))
    return display.lines([Text(f"event {seq}: {verdict}", "bold"), *scene, *changes, *found, ""])


def _show_report(
    out: Output, world: World, report: RevisionReport, answers: Sequence[dict[str, Any]] = ()
) -> bool:
    result = report.to_json() | ({"answers": answers} if answers else {})
    out.result(result, lambda: display.lines([*_findings(report), *_verdict(report, world.label)]))
    return report.ok


def _findings(report: RevisionReport) -> Iterator[Text | str]:
    own = [finding for finding in report.broken if not finding.because]
    later = [finding for finding in report.broken if finding.because]
    for finding in own[:_FINDINGS_SHOWN]:
        is_new = finding.step.position is not None
        yield _finding(finding, "is rejected" if is_new else "no longer holds")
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
    text = document.get("text") if isinstance(document, dict) else None
    details = []
    if isinstance(text, str):
        details.append(Text(shorten(text, _TEXT_SHOWN, placeholder="…"), "italic"))
    details += (Text(str(call)) for call in calls_in(document)[:_FINDINGS_SHOWN])
    details += map(display.diagnostic, shown)
    if unshown := len(finding.diagnostics) - len(shown):
        details.append(Text(f"and {unshown:,} more"))
    title = Text(f"event {finding.seq} {verdict}:", "bold")
    return display.lines([title, *map(_indented, details)])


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
        yield f"{old} is as it was: `{shlex.join(['canonlog', 'diff', world, old])}` compares them"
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
    start = shlex.join(["canonlog", "repair", world, *which, str(first.seq)])
    width = max(map(len, choices))
    yield from (f"  {start} {action:{width}}  {effect}" for action, effect in choices.items())
