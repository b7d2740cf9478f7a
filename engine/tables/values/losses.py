"""Refuse a cell that its field would take only in part, or that was damaged before it came."""

from collections.abc import Sequence

from canonlog.compiler import NUMERIC, Fault, Field, Value, identity, show
from canonlog.engine.tables.cells import SPREADSHEET_ERRORS, Array, Cell, text_of
from canonlog.engine.tables.values.dates import has_time
from canonlog.engine.tables.values.lists import json_list
from canonlog.engine.tables.values.numbers import CODE, ROUNDED


class Loss(Fault):
    """What --coerce accepts."""

    def __init__(self, cell: Cell, problem: str, help: str) -> None:
        super().__init__("lossy", f"{show(text_of(cell), 60)} {problem}", help)


def require_whole_value(cell: Cell, field: Field, date_format: str | None) -> None:
    """For a cell or a member that has been read as a value of `field`."""
    text = text_of(cell)
    if isinstance(cell, Array):
        _require_flat(cell)
        raise Loss(cell, f"is a list, and {field.name} holds one value", _retyping("a list"))
    if field.kind in NUMERIC and CODE.fullmatch(text):
        raise Loss(cell, "looks like a code, which a number would not keep", _retyping("text"))
    if field.kind == "date" and has_time(text, date_format):
        raise Loss(cell, "has a time of day, which a date would not keep", _retyping("a datetime"))
    if field.kind == "text" and (found := damage(text)):
        raise found


def require_every_member(cell: Cell, field: Field, values: Sequence[Value]) -> None:
    _require_flat(cell)
    if field.is_ordered and len(values) > 1 and None in values:
        raise Loss(cell, "has a member with no value, which a list cannot hold", "give it one")
    is_json = json_list(text_of(cell)) is not None
    if is_json and not field.is_ordered and len(set(map(identity, values))) < len(values):
        raise Loss(cell, "has repeats, which a set would not keep", _retyping("a list"))


def damage(text: str) -> Loss | None:
    """What a spreadsheet has lost of a text, if that shows."""
    if text in SPREADSHEET_ERRORS:
        help = f"mend the formula, or read it as no value with --null {show(text)}"
        return Loss(text, "is a spreadsheet's error", help)
    if ROUNDED.fullmatch(text):
        help = "save the column again, as text"
        return Loss(text, "looks like a long code that a spreadsheet has rounded", help)
    return None


def _require_flat(cell: Cell) -> None:
    if isinstance(cell, Array) and json_list(cell.text) is None:
        help = "give its members a table of their own, or leave the column out with --map COL="
        raise Loss(cell, "is a list of objects or of lists, which no field can hold", help)


def _retyping(kind: str) -> str:
    return f"make the field {kind} in the domain, and `evolve`"
