"""Group diagnostics by cause, so that a thousand rows with one fault are told as one."""

from collections.abc import Hashable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from canonlog.compiler.diagnostics import Diagnostic

_EXAMPLES = 3
_CAUSES_PER_COLUMN = 10


@dataclass(frozen=True, slots=True)
class Cause(Diagnostic):
    """The first diagnostic of a group, with the count of all and a few examples."""

    count: int = 0
    examples: tuple[dict[str, Any], ...] = ()


@dataclass
class _Group:
    first: Diagnostic
    count: int = 0
    examples: list[dict[str, Any]] = field(default_factory=list)


class Causes:
    """Collects diagnostics into groups that share a code, a file, and a field or constraint."""

    def __init__(self) -> None:
        self._groups: dict[Hashable, dict[str | None, _Group]] = {}

    def add(self, found: Diagnostic, value: str | None = None) -> None:
        """Count a diagnostic. Each distinct `value` makes a group of its own, up to a limit."""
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
        """List the groups, the largest first."""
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
