"""How a run is to go. The command line imports this, so it imports little."""

from dataclasses import dataclass
from enum import StrEnum

from canonlog.engine.errors import InputError
from canonlog.engine.llm import Tier
from canonlog.engine.reading import Strictness

DEFAULT_WORKERS, MAX_WORKERS = 8, 64
DEFAULT_ATTEMPTS, MAX_ATTEMPTS = 3, 20
TIER_OF_LEVEL: tuple[Tier, ...] = ("frontier", "frontier", "mid", "fast")


class Until(StrEnum):
    """In the order of the levels."""

    BIBLE = "bible"
    ARCS = "arcs"
    OUTLINES = "outlines"
    PROSE = "prose"

    @property
    def level(self) -> int:
        return list(Until).index(self)


class PlanCheck(StrEnum):
    BLOCK = "block"
    FLAG = "flag"


@dataclass(frozen=True)
class Options:
    """`only` keeps the writing of beats to one part of the tree."""

    workers: int | None = None
    attempts: int = DEFAULT_ATTEMPTS
    until: Until = Until.PROSE
    plan_check: PlanCheck = PlanCheck.BLOCK
    prose_check: Strictness = Strictness.BLOCK
    max_tokens: int | None = None
    max_cost: float | None = None
    only: str = "root"

    def __post_init__(self) -> None:
        if self.workers is not None and not 1 <= self.workers <= MAX_WORKERS:
            raise InputError(f"workers must be from 1 to {MAX_WORKERS}")
        if not 1 <= self.attempts <= MAX_ATTEMPTS:
            raise InputError(f"attempts must be from 1 to {MAX_ATTEMPTS}")
        if not all(limit is None or limit >= 0 for limit in (self.max_tokens, self.max_cost)):
            raise InputError("a limit on tokens or cost must be a number, and not below zero")
