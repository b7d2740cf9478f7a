"""What a user may say about files that do not speak for themselves."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from canonlog.compiler import Invalid, plain
from canonlog.engine.errors import InputError
from canonlog.engine.tables.headers import squashed


@dataclass(frozen=True, kw_only=True)
class TableOptions:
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
        return squashed(header) in map(squashed, self.coerced)
