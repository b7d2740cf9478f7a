"""What a user may say about files that do not speak for themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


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
    delimiter: str | None = None
    encoding: str | None = None
    header: int | None = None
