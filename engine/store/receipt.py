"""The answer to a transaction."""

from dataclasses import dataclass, field
from typing import Any

from canonlog.compiler import Diagnostic, Effect


@dataclass(frozen=True)
class Receipt:
    """`seq` is None unless the transaction is in the log. `effect` is what it did, or would do."""

    ok: bool
    seq: int | None
    diagnostics: tuple[Diagnostic, ...] = ()
    effect: Effect = field(default_factory=Effect)

    def to_json(self) -> dict[str, Any]:
        diagnostics = [diagnostic.to_json() for diagnostic in self.diagnostics]
        return {"ok": self.ok, "seq": self.seq, "diagnostics": diagnostics}


@dataclass(frozen=True)
class Evolution(Receipt):
    """The answer to a new domain. `rules` names those that it `adds`, `changes` and `removes`."""

    rules: dict[str, list[str]] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"rules": self.rules}
