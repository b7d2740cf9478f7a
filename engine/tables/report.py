"""What an import found, with a thousand rows that share a cause told as one."""

from collections.abc import Hashable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from canonlog.compiler import Diagnostic, Effect

_EXAMPLES = 3
_CAUSES_PER_COLUMN = 10


@dataclass(frozen=True, slots=True)
class Cause(Diagnostic):
    """The diagnostic of the first row, with the count of all and a few of them."""

    count: int = 0
    examples: tuple[dict[str, Any], ...] = ()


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


@dataclass
class _Group:
    first: Diagnostic
    count: int = 0
    examples: list[dict[str, Any]] = field(default_factory=list)


class Causes:
    """One cause has one code, file, and field or constraint; and one value, if that is given."""

    def __init__(self) -> None:
        self._groups: dict[Hashable, dict[str | None, _Group]] = {}

    def add(self, found: Diagnostic, value: str | None = None) -> None:
        about = found.constraint or found.field
        by_value = self._groups.setdefault((found.code, found.severity, found.file, about), {})
        if value not in by_value and len(by_value) >= _CAUSES_PER_COLUMN:
            value = None
        if value not in by_value:
            by_value[value] = _Group(found)
        group = by_value[value]
        group.count += 1
        if group.count <= _EXAMPLES:
            example = {"line": found.line, "object": found.object, "message": found.message}
            group.examples.append({key: said for key, said in example.items() if said})

    def commonest_first(self) -> list[Cause]:
        groups = [group for by_value in self._groups.values() for group in by_value.values()]
        return list(map(_cause, sorted(groups, key=lambda group: -group.count)))


def _cause(group: _Group) -> Cause:
    first = group.first
    if group.count > 1:
        is_alike = len({example["message"] for example in group.examples}) == 1
        lead = f"{group.count:,} rows{'' if is_alike else ', such as'}"
        first = replace(first, message=f"{lead}: {first.message}")
    own = {spec.name: getattr(first, spec.name) for spec in fields(first)}
    return Cause(**own, count=group.count, examples=tuple(group.examples))
