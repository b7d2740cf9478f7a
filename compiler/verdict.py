"""What the compiler answers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from canonlog.compiler.diagnostics import Diagnostic, passes
from canonlog.compiler.effect import Effect
from canonlog.compiler.values import Number


@dataclass(frozen=True, slots=True)
class Verdict:
    """The effect and the tallies mean something only when the verdict is `ok`."""

    diagnostics: tuple[Diagnostic, ...]
    effect: Effect = field(default_factory=Effect)
    tallies: Mapping[str, Number] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return passes(self.diagnostics)


def admitted(diagnostics: Iterable[Diagnostic], codes: tuple[str, ...]) -> list[Diagnostic]:
    """With the errors of the given codes lowered to warnings."""
    return [replace(d, severity="warning") if d.code in codes else d for d in diagnostics]
