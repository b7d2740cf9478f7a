"""What an import found, with a thousand rows that share a cause told as one."""

from dataclasses import dataclass, field
from typing import Any

from canonlog.compiler import Diagnostic, Effect


@dataclass(frozen=True)
class TableSummary:
    file: str
    type: str
    key: list[str]
    rows: int


@dataclass(frozen=True)
class ImportReport:
    """`rows` were read. The other counts say what was done with them, or would have been."""

    ok: bool
    rows: int
    diagnostics: tuple[Diagnostic, ...]
    tables: tuple[TableSummary, ...]
    # The last event that it wrote, if it wrote any.
    seq: int | None = None
    created: int = 0
    changed: int = 0
    rejected: int = 0
    # The first few of its changes.
    sample: Effect = field(default_factory=Effect)

    @property
    def unchanged(self) -> int:
        return self.rows - self.created - self.changed - self.rejected if self.ok else 0

    def to_json(self) -> dict[str, Any]:
        counts = ("rows", "created", "changed", "unchanged", "rejected")
        return {
            "ok": self.ok,
            "seq": self.seq,
            **{name: getattr(self, name) for name in counts},
            "tables": [vars(table) for table in self.tables],
            "sample": self.sample.to_json(),
            "diagnostics": [found.to_json() for found in self.diagnostics],
        }
