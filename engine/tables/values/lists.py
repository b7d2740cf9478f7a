"""Cells that hold several values."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal

from canonlog.compiler import INTEGERS, Kind
from canonlog.engine.tables.cells import Cell, Figure, clean, number_cell, text_of


def members_of(cell: Cell, separators: str = "[;|\n]") -> list[Cell]:
    """The members of a cell that is written `a; b`, or as a JSON list."""
    if isinstance(cell, Figure):
        return [cell]
    listed = json_list(text := text_of(cell))
    return list(filter(None, map(clean, re.split(separators, text)))) if listed is None else listed


def json_list(text: str) -> list[Cell] | None:
    """None unless it is a list of single values."""
    if text.startswith("["):
        with suppress(ValueError, RecursionError):
            found = json.loads(text, parse_int=str, parse_float=number_cell, parse_constant=str)
            if not any(isinstance(member, list | dict) for member in found):
                cells = [str(m).lower() if isinstance(m, bool) else m for m in found]
                "".join(map(text_of, cells)).encode()  # A lone surrogate makes it no list.
                return cells
    return None


@dataclass
class ListSurvey:
    """What the JSON lists of one column hold."""

    _kinds: set[Kind] = field(default_factory=set)

    @property
    def kind(self) -> Kind:
        """The one that holds every member."""
        kinds: set[Kind] = {"decimal"} if self._kinds == {"int", "decimal"} else self._kinds
        return min(kinds) if len(kinds) == 1 else "text"

    def take(self, texts: Iterable[str]) -> None:
        for text in texts:
            members = [text] if json_list(text) is None else json.loads(text, parse_int=Decimal)
            self._kinds.update(map(_kind_of, members))


def _kind_of(member: object) -> Kind:
    if isinstance(member, bool):
        return "bool"
    if isinstance(member, Decimal) and int(member) in INTEGERS:
        return "int"
    return "decimal" if isinstance(member, Decimal | float) else "text"
