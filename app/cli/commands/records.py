"""What a world has on record: its events, its rejections, its rules and its actions."""

from typing import Annotated, Any

from rich.text import Text
from typer import Option

from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.compiler import Diagnostic, Domain
from canonlog.engine.store import LAST, Event, describe_actions, open_world

_Last = Annotated[int | None, Option("--last", "-n", metavar="N", min=1, help="Only the last N.")]

_CHANGES_SHOWN = 8


def log(
    out: Output,
    world: options.WorldName,
    last: _Last = None,
    since: Annotated[
        int, Option(metavar="SEQ", min=0, max=LAST, help="Only events after this one.")
    ] = 0,
    branch: options.Branch = None,
) -> None:
    """List the events, oldest first. With --json, a line for each, whole."""
    with open_world(world, branch) as ledger:
        skipped = max(since, ledger.head().seq - last if last else 0)
        for event in ledger.events(skipped + 1):
            if out.as_json:
                out.json(event.to_json())
            else:
                out.show(_event(event))


def rejections(
    out: Output, world: options.WorldName, last: _Last = None, branch: options.Branch = None
) -> None:
    """List what was rejected, with the evidence."""
    with open_world(world, branch) as ledger:
        notes = ledger.notes("rejections")[-last if last else 0 :]
    out.result(
        {"rejections": notes}, lambda: display.lines(list(map(_rejection, notes)) or ["none"])
    )


def rules(
    out: Output, world: options.WorldName, at: options.At = None, branch: options.Branch = None
) -> None:
    """List the constraints, and whether each is enforced."""
    with open_world(world, branch) as ledger, ledger.view(at) as view:
        found = view.domain.rules
    listed = [
        {"id": r.id, "rule": r.words, "severity": r.severity, "enforced": r.check is not None}
        for r in found
    ]
    rows = ((r.id, r.words or "", r.severity if r.check else "not enforced") for r in found)
    out.result({"rules": listed}, lambda: display.table(["id", "rule", "if broken"], rows))


def actions(
    out: Output, world: options.WorldName, at: options.At = None, branch: options.Branch = None
) -> None:
    """List what can be done, and the triggers that follow by themselves."""
    with open_world(world, branch) as ledger:
        listed = describe_actions(ledger, at)
        with ledger.view(at) as (_, domain, _):
            triggers = [{"id": t.id, "rule": t.condition.words} for t in domain.triggers]
    out.result({"actions": listed, "triggers": triggers}, lambda: _actions(domain))


def _actions(domain: Domain) -> Text:
    entries = [(str(action), action.description) for action in domain.actions.values()]
    entries += ((f"trigger {t.id}", t.condition.words) for t in domain.triggers)
    lines = (
        Text.assemble((head, "bold"), f"\n  {words}" if words else "") for head, words in entries
    )
    return display.lines(list(lines) or ["this domain has no actions"])


def _event(event: Event) -> Text:
    transaction = event.transaction or {}
    labels = (event.time, event.by, transaction.get("operation") or event.kind, event.id)
    title = Text.assemble((f"event {event.seq}", "bold"), "  ", "  ".join(filter(None, labels)))
    text = [Text(f"  {line}", "italic") for line in (transaction.get("text") or "").splitlines()]
    calls = (f"  {call}" for call in event.actions)
    changes = (f"  {line}" for line in display.effect_lines(event.effect, _CHANGES_SHOWN))
    return display.lines(
        [title, *text, *calls, *changes, *map(display.diagnostic, event.diagnostics)]
    )


def _rejection(note: dict[str, Any]) -> Text:
    title = Text(f"after event {note['after_seq']}  {note['time']}  {note['by']}", "bold")
    found = map(Diagnostic.from_json, note["diagnostics"])
    return display.lines([title, *map(display.diagnostic, found)])
