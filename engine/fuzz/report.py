"""How far a search goes, and what it found."""

from dataclasses import dataclass
from typing import Any

from canonlog.compiler import Diagnostic, Effect

DEFAULT_TRIES = 3_000
DEFAULT_SECONDS = 60.0


@dataclass(frozen=True)
class Hole:
    """A claim that the rules do not uphold. With no transactions, it is broken already."""

    claim: Any
    transactions: tuple[dict[str, Any], ...]
    # For each transaction, who must submit it and what it does.
    by: tuple[str, ...]
    effects: tuple[Effect, ...]

    def to_json(self) -> dict[str, Any]:
        return {"claim": self.claim, "counterexample": list(self.transactions), "by": list(self.by)}


@dataclass(frozen=True)
class FuzzReport:
    """`ok` means that no hole was found in `tries` tries. It is never a proof."""

    holes: tuple[Hole, ...]
    diagnostics: tuple[Diagnostic, ...]
    claims: int
    seed: int
    tries: int
    accepted: int
    is_out_of_time: bool

    @property
    def ok(self) -> bool:
        return not self.holes

    @property
    def counterexample(self) -> list[dict[str, Any]]:
        """The transactions of the first hole."""
        return list(self.holes[0].transactions) if self.holes else []

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "counterexample": self.counterexample,
            "holes": [hole.to_json() for hole in self.holes],
            "diagnostics": [diagnostic.to_json() for diagnostic in self.diagnostics],
            "claims": self.claims,
            "seed": self.seed,
            "tries": self.tries,
            "accepted": self.accepted,
            "out_of_time": self.is_out_of_time,
        }
