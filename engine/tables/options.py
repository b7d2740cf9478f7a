"""The options of an import, and the names that headers give to fields and types."""

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import inflection

from canonlog.compiler import MAX_ID_LENGTH, Invalid, plain
from canonlog.engine.errors import InputError


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """How to read the tables, and what an import may do with them."""

    # One for each table, in order. A composite key is written "order,line".
    types: Sequence[str] = ()
    keys: Sequence[str] = ()
    sheets: Sequence[str] = ()
    # From COLUMN or TYPE.COLUMN to a field, or to "" to leave the column out.
    columns: Mapping[str, str] = field(default_factory=dict)
    # Each is FORMAT or COLUMN=FORMAT.
    date_formats: Sequence[str] = ()
    decimal: str | None = None
    nulls: Sequence[str] = ()
    # Columns that may lose what their fields cannot hold, such as the zeros of 007.
    coerced: Sequence[str] = ()
    # No row is one of totals, whatever its arithmetic.
    no_totals: bool = False
    delimiter: str | None = None
    encoding: str | None = None
    header: int | None = None
    # From a spelling in reference columns to the key or name that it stands for.
    aliases: Mapping[str, str] = field(default_factory=dict)
    ignore_extra: bool = False
    extend: bool = False
    allow_violations: bool = False
    # Take a cell's value even where it clashes with a later event.
    overwrite: bool = False
    rejects: str | os.PathLike[str] | None = None
    force: bool = False
    dry_run: bool = False
    by: str = "import"

    def __post_init__(self) -> None:
        """A lone string would be taken letter by letter."""
        for name in ("types", "keys", "sheets", "date_formats", "nulls", "coerced"):
            if isinstance(given := getattr(self, name), str):
                object.__setattr__(self, name, (given,))
        try:
            plain([value for value in vars(self).values() if not isinstance(value, os.PathLike)])
        except Invalid as invalid:
            raise InputError(f"an option cannot be used: {invalid}") from None

    def coerces(self, header: str) -> bool:
        """Tell whether --coerce names a column."""
        return header_key(header) in map(header_key, self.coerced)


def snake_case(header: str) -> str:
    """Make a field's name of a header."""
    spelled = unicodedata.normalize("NFKC", header[: MAX_ID_LENGTH // 2]).replace("%", " pct ")
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in spelled)
    return "_".join(re.findall(r"[^\s_]+", inflection.underscore("".join(kept))))


def header_key(name: str) -> str:
    """Make one key of "Close Date", "CloseDate", "CLOSEDATE" and "close_date"."""
    return snake_case(name).replace("_", "").casefold()


def type_name(table_name: str) -> str:
    """Make a type's name of a table's: "Order Lines 2024-05" gives order_line."""
    name = re.sub(r"(_\d+)+$", "", snake_case(table_name))
    return inflection.singularize(name) or name or "row"
