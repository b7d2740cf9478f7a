"""The commands that look at a world, and change nothing."""

from decimal import Decimal
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any

from rich.console import Group, RenderableType
from rich.text import Text
from typer import Argument, Option

from canonlog import Diagnostic, Event, World
from canonlog.cli import display, options
from canonlog.cli.command import SeenWorld
from canonlog.cli.output import Output
from canonlog.engine.store import LAST
from canonlog.engine.text import effect_lines

if TYPE_CHECKING:
    from canonlog.engine.reading import CitedDetail

_SCENE_SHOWN = 200
_ENTITIES_SHOWN, _CHANGES_SHOWN = 500, 8

_Last = Annotated[int | None, Option("--last", "-n", metavar="N", min=1, help="Only the last N.")]


def state(
    out: Output,
    world: SeenWorld,
    selector: Annotated[
        str | None, Argument(metavar="[ID|GLOB]", help="An ID, name or glob.")
    ] = None,
    where: options.Where = None,
    count: Annotated[bool, Option("--count", help="Show only how many there are.")] = False,
    sums: Annotated[
        list[str] | None, Option("--sum", metavar="FIELD", help="Show only count and total.")
    ] = None,
    limit: Annotated[
        int | None,
        Option(metavar="N", min=1, help=f"The most to show: {_ENTITIES_SHOWN}, or all in JSON."),
    ] = None,
    at: options.At = None,
) -> None:
    """Show entities as they are, or as they were."""
    if count or sums:
        seq, number, totals = world.totals(selector, where=where or (), sums=sums or (), at=at)
        written = {name: f"{Decimal(total):f}" for name, total in totals.items()}
        lines = [display.counted(number, "entity", "entities")]
        lines += (f"{name}: {Decimal(total):,f}" for name, total in totals.items())
        out.result({"seq": seq, "count": number, "sums": written}, lambda: display.lines(lines))
        return
    limit = limit or (None if out.as_json else _ENTITIES_SHOWN)
    snapshot = world.state(selector, where=where or (), at=at, limit=limit)
    if (chapter := world.chapter(at=at)) is None:
        out.result(snapshot.to_json(), lambda: display.entities(snapshot))
    else:
        data, shown = snapshot.to_json() | {"chapter": chapter}, display.entities(snapshot)
        details = world.details(*snapshot, at=at) if len(snapshot) == 1 else []
        _with_details(out, data, Group(f"As of chapter {chapter}", shown), details)
    if snapshot.left_out:
        out.note(f"and {snapshot.left_out:,} more: --limit, --json and `export` give them")


def why(
    out: Output,
    world: SeenWorld,
    target: Annotated[str, Argument(metavar="ID.FIELD", help="A field, or a whole entity.")],
    at: options.At = None,
) -> None:
    """List the changes that led to a value, oldest first."""
    changes = world.why(target, at=at)
    data = {"changes": [change.to_json() for change in changes]}
    details = [] if world.chapter() is None else world.details(target, at=at)
    _with_details(out, data, display.history(changes), details)


def log(
    out: Output,
    world: SeenWorld,
    last: _Last = None,
    since: Annotated[
        int, Option(metavar="SEQ", min=0, max=LAST, help="Only events after this one.")
    ] = 0,
) -> None:
    """List the events, oldest first. With --json, a line for each, whole."""
    for event in world.log(max(since, world.seq - last if last else 0) + 1):
        if out.as_json:
            out.json(event.to_json())
        else:
            out.show(_event(world, event))


def rejections(out: Output, world: SeenWorld, last: _Last = None) -> None:
    """List what was rejected, with the evidence."""
    notes = world.rejections(in_words=not out.as_json)[-last if last else 0 :]
    out.result({"rejections": notes}, lambda: display.lines([*map(_rejection, notes)] or ["none"]))


def rules(out: Output, world: SeenWorld, at: options.At = None) -> None:
    """List the constraints, and whether each is enforced."""
    found = world.rules(at=at)
    rows = (
        (r["id"], r["rule"] or "", r["severity"] if r["enforced"] else "not enforced")
        for r in found
    )
    out.result({"rules": found}, lambda: display.table(["id", "rule", "if broken"], rows))


def actions(out: Output, world: SeenWorld, at: options.At = None) -> None:
    """List what can be done, and the triggers that follow by themselves."""
    result = {"actions": world.actions(at=at), "triggers": world.triggers(at=at)}
    out.result(result, lambda: _actions(result))


def domain(out: Output, world: World, at: options.At = None) -> None:
    """Print a world's domain, to edit and give to `evolve`."""
    out.document(world.domain(at=at))


def _with_details(
    out: Output, data: dict[str, Any], shown: RenderableType, details: "list[CitedDetail]"
) -> None:
    rows = [(d.id, d.source.place, d.statement, d.source.quote) for d in details]
    if rows:
        data = data | {"details": [detail.to_json() for detail in details]}
        shown = Group(shown, "", display.table(["", "where", "detail", "quote"], rows))
    out.result(data, lambda: shown)


def _actions(listed: dict[str, list[dict[str, Any]]]) -> Text:
    entries = [(action["usage"], action["description"]) for action in listed["actions"]]
    entries += ((f"trigger {t['id']}", t["rule"]) for t in listed["triggers"])
    lines = (
        Text.assemble((head, "bold"), f"\n  {words}" if words else "") for head, words in entries
    )
    return display.lines(list(lines) or ["this domain has no actions"])


def _event(world: World, event: Event) -> Text:
    transaction = event.transaction or {}
    labels = (event.time, event.by, transaction.get("operation") or event.kind, event.id)
    title = Text.assemble((f"event {event.seq}", "bold"), "  ", "  ".join(filter(None, labels)))
    text = [Text(f"  {line}", "italic") for line in (transaction.get("text") or "").splitlines()]
    calls = (f"  {call}" for call in event.actions)
    changes = (f"  {line}" for line in effect_lines(event.effect, _CHANGES_SHOWN))
    warnings = map(display.diagnostic, world.in_words(event.diagnostics))
    return display.lines([title, *text, *calls, *changes, *warnings])


def _rejection(note: dict[str, Any]) -> Text:
    """What was rejected may have any shape. Its `id` and its text tell which scene it was."""
    submitted = note["transaction"] if isinstance(note["transaction"], dict) else {}
    name, text = (v if isinstance(v := submitted.get(key), str) else "" for key in ("id", "text"))
    labels = (f"after event {note['after_seq']}", note["time"], note["by"], name)
    title = Text("  ".join(filter(None, labels)), "bold")
    scene = [Text(f"  {shorten(text, _SCENE_SHOWN, placeholder='…')}", "italic")] if text else []
    found = map(Diagnostic.from_json, note["diagnostics"])
    return display.lines([title, *scene, *map(display.diagnostic, found)])
