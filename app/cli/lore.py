"""`import`, when its files are character cards and lorebooks."""

import shlex
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rich.text import Text
from typer import Option

from canonlog import World, import_new_game
from canonlog.cli import display
from canonlog.cli.output import Output
from canonlog.engine.store import world_label

if TYPE_CHECKING:
    from canonlog.engine.play import LoreReport

_PANEL = "For character cards"
_NOTES_LENGTH = 600


@dataclass
class CardOptions:
    """What `import` may be told about cards."""

    player: Annotated[
        str | None,
        Option(metavar="NAME", help="Who you are, if nobody is yet.", rich_help_panel=_PANEL),
    ] = None
    greeting: Annotated[
        int, Option(metavar="N", min=0, help="An alternative greeting.", rich_help_panel=_PANEL)
    ] = 0


def import_lore(
    out: Output, world: str, files: list[Path], branch: str | None, options: dict[str, Any]
) -> bool:
    """Import into a world or make a new game, and say how to play it."""
    if branch is None and not World.exists(world):
        report = import_new_game(world, *files, **options)
    else:
        with World.open(world, branch=branch) as opened:
            report = opened.import_lore(*files, **options)
    out.verdict(report, lambda: _described(report, options["dry_run"]))
    if report.seq and not out.as_json:
        player = "" if report.player else " --player CHAR"
        out.note(f"to play: canonlog play {shlex.quote(world_label(world))}{player}")
    return report.ok


def _described(report: "LoreReport", dry_run: bool) -> Text:
    lines: list[Text | str] = []
    for each in report.files:
        kind = f"a card for {each['character']}" if each["character"] else "a lorebook"
        lines.append(
            f"{each['file']}: {kind}, {display.counted(each['entries'], 'entry', 'entries')}"
        )
        if each["greetings"] > 1:
            lines.append(f"  --greeting chooses among 0 to {each['greetings'] - 1}")
        if notes := textwrap.shorten(each["notes"], _NOTES_LENGTH):
            lines.append(f"  its creator says: {notes}")
    lines += map(display.diagnostic, report.diagnostics)
    verdict = f"imported up to event {report.seq}" if report.seq else "nothing to record"
    counts = f"{report.created:,} new, {report.changed:,} changed, {report.unchanged:,} unchanged"
    verdict = "would be imported" if dry_run else verdict
    return display.lines([*lines, Text.assemble((verdict, "bold green"), f": {counts}")])
