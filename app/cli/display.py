"""How results look to a person."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from canonlog.compiler import (
    Diagnostic,
    Entity,
    Value,
    members,
    show,
    type_of,
)
from canonlog.engine.errors import CanonlogError
from canonlog.engine.store import FieldChange, Receipt
from canonlog.engine.text import effect_lines, in_words, spell_fields, spell_step
from canonlog.world import World

_SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow"}
_EFFECT_LINES = 20
_MAX_COLUMNS = 10
_QUOTE_LENGTH = 400


def lines(parts: Iterable[Text | str]) -> Text:
    """Join texts, one to a line."""
    return Text("\n").join(Text(part) if isinstance(part, str) else part for part in parts)


def table(headers: Sequence[str], rows: Iterable[Sequence[RenderableType]]) -> Table:
    """Lay rows out under their headers."""
    columns = (Column(header, overflow="fold") for header in headers)
    grid = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        grid.add_row(*row)
    return grid


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Write a number with its noun: 1 event, 2 events."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def headline(found: Diagnostic) -> Text:
    """Show a diagnostic's severity, code and message."""
    title = (f"{found.severity}[{found.code}]", _SEVERITY_STYLES[found.severity])
    return Text.assemble(title, ": ", found.message)


def diagnostic(found: Diagnostic) -> Text:
    """Show the problem, where it is, the evidence and the fix, each on a line of its own."""
    found = in_words(found)
    line = f"line {found.line}" if found.line else ""
    place = f"{found.file}:{found.line}" if found.file and found.line else found.file or line
    place += f"{':' if found.file else ', column '}{found.column}" if found.column else ""
    details = {"at": ", ".join(filter(None, (place, found.path)))}
    details["text"] = show(" ".join(found.quote.split()), _QUOTE_LENGTH) if found.quote else ""
    if found.values and not found.help:  # The help says the same in words.
        details["values"] = ", ".join(f"{k} = {show(v)}" for k, v in found.values.items())
    if source := found.set_by:
        quote = f": {show(source.quote)}" if source.quote else ""
        details["set by"] = f"event {source.seq} ({source.by}){quote}"
    details["help"] = found.help or ""
    rest = (Text.assemble((f"  {k}: ", "cyan"), text) for k, text in details.items() if text)
    return lines([headline(found), *rest])


def findings(found: Sequence[Diagnostic], all_clear: str) -> Text:
    """Show diagnostics and their count, or `all_clear` if there are none."""
    errors = sum(each.severity == "error" for each in found)
    summary = f"{counted(errors, 'error')}, {counted(len(found) - errors, 'warning')}"
    return lines([*map(diagnostic, found), summary if found else Text(all_clear, "green")])


def failure(error: CanonlogError) -> Text:
    """Show an error with its diagnostics."""
    title = Text.assemble(("error", "bold red"), ": ", error.message)
    return lines([title, *map(diagnostic, error.diagnostics)])


def receipt(answer: Receipt, label: str = "", *, world: World | None = None) -> Text:
    """Show the verdict on a transaction, what it did, and its diagnostics.

    With the `world` that gave it, they say in which scene each fact came to be so.
    """
    found = world.in_words(answer.diagnostics) if world else answer.diagnostics
    if not answer.ok:
        verdict = ("rejected", "bold red")
    elif answer.seq is None:
        verdict = ("accepted" if answer.is_logged else "would be accepted", "bold green")
    else:
        verdict = (f"accepted as event {answer.seq}", "bold green")
    done = (f"  {line}" for line in effect_lines(answer.effect, _EFFECT_LINES))
    return lines([Text.assemble(label, verdict), *done, *map(diagnostic, found)])


def _cell(value: Value) -> str:
    return ", ".join(m if isinstance(m, str) else show(m) for m in members(value))


def entities(found: Mapping[str, Entity]) -> RenderableType:
    """Show one entity a field to a row, or several in a table for each type."""
    if len(found) == 1:
        [(entity_id, entity)] = found.items()
        return table([entity_id, ""], ((name, _cell(value)) for name, value in entity.items()))
    return Group(*_tables_by_type(found)) if found else "no entities"


def _tables_by_type(found: Mapping[str, Entity]) -> Iterator[RenderableType]:
    for position, (type_name, group) in enumerate(groupby(found, type_of)):
        ids = list(group)
        used = dict.fromkeys(n for i in ids for n, value in found[i].items() if members(value))
        names = sorted(used, key=lambda name: name != "name")
        if position:
            yield ""
        if len(names) > _MAX_COLUMNS:
            yield table([type_name, "fields"], ((i, spell_fields(found[i])) for i in ids))
        else:
            rows = ((i, *(_cell(found[i].get(name)) for name in names)) for i in ids)
            yield table([type_name, *names], rows)


def history(changes: Sequence[FieldChange]) -> RenderableType:
    """Show the changes that `why` found, in the columns that have anything to say."""
    if not changes:
        return "never set"
    columns = {
        "event": [str(c.seq) for c in changes],
        "chapter": [f"{c.chapter}, line {c.line}" if c.line else "" for c in changes],
        "field": [c.field for c in changes],
        "change": [spell_step(c.old, c.new) for c in changes],
        "by": [c.beat or c.by for c in changes],
        "cause": [c.cause or "" for c in changes],
        "status": [c.status or "" for c in changes],
        "quote": [c.quote or "" for c in changes],
    }
    shown = {name: cells for name, cells in columns.items() if any(cells) or name == "quote"}
    return table(list(shown), zip(*shown.values(), strict=True))
