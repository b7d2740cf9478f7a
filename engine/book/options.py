"""The options of a run, and what its calls are for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from canonlog.compiler import Diagnostic
from canonlog.engine.book import layout
from canonlog.engine.book.state import BookState
from canonlog.engine.book.writing.assignment import current_prose
from canonlog.engine.errors import InputError
from canonlog.engine.llm import TIERS, Settings, Tier, choose_tiers
from canonlog.engine.reading import Strictness
from canonlog.engine.store import Ledger

if TYPE_CHECKING:
    from canonlog.engine.book.revising.revision import BookRevision

TIER_OF_LEVEL: tuple[Tier, ...] = ("frontier", "frontier", "mid", "fast")
READING, LAST_PASS, REVISION = "book:reading", "book:continuity", "book:revision"
PURPOSES = ("book:root", "book:arc", "book:outline", "book:beat", READING, LAST_PASS, REVISION)
DEFAULT_ATTEMPTS, _MAX_ATTEMPTS = 3, 20
_MAX_WORKERS = 64
OUTLINES, BEATS = 2, 3


class NodeProgress(NamedTuple):
    """News of a node: `what` is drafted, bounced, replanned, completed, patched, mended or failed.

    `done` and `total` count this run's nodes.
    """

    path: str
    what: str
    faults: Sequence[Diagnostic]
    done: int
    total: int


class Until(StrEnum):
    """The last level of the tree that a run makes."""

    BIBLE = "bible"
    ARCS = "arcs"
    OUTLINES = "outlines"
    PROSE = "prose"

    @property
    def level(self) -> int:
        return list(Until).index(self)


class PlanCheck(StrEnum):
    """Whether a plan that breaks a rule is retried, or kept and flagged without what breaks it."""

    BLOCK = "block"
    FLAG = "flag"


_CHOICES = {"until": Until, "plan_check": PlanCheck, "prose_check": Strictness}


@dataclass(frozen=True)
class RunOptions:
    """The options of `book run`. A choice may be given as its text.

    `model` serves each tier that is not named, and what is None is looked up as usual.
    `only` keeps the writing of beats to one part of the tree. `on_progress` is called from any
    thread, and `on_branch` gets the ledger that the book is on after a revision or a redo.
    """

    workers: int | None = None
    attempts: int = DEFAULT_ATTEMPTS
    until: Until = Until.PROSE
    plan_check: PlanCheck = PlanCheck.BLOCK
    prose_check: Strictness = Strictness.BLOCK
    max_tokens: int | None = None
    max_cost: float | None = None
    model: str | None = None
    base_url: str | None = None
    timeout: float | None = None
    frontier: str | None = None
    mid: str | None = None
    fast: str | None = None
    only: str = layout.ROOT
    on_progress: Callable[[NodeProgress], None] = lambda progress: None
    on_note: Callable[[str], None] = lambda message: None
    on_revision: Callable[["BookRevision"], None] = lambda revised: None
    on_branch: Callable[[Ledger], None] = lambda ledger: None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in list(choices):
                raise InputError(f"{name} must be one of {', '.join(choices)}")
            object.__setattr__(self, name, choices(getattr(self, name)))
        if self.workers is not None and not 1 <= self.workers <= _MAX_WORKERS:
            raise InputError(f"workers must be from 1 to {_MAX_WORKERS}")
        if not 1 <= self.attempts <= _MAX_ATTEMPTS:
            raise InputError(f"attempts must be from 1 to {_MAX_ATTEMPTS}")
        if not all(limit is None or limit >= 0 for limit in (self.max_tokens, self.max_cost)):
            raise InputError("a limit on tokens or cost must be a number, and not below zero")

    @property
    def model_names(self) -> dict[Tier, str | None]:
        return {tier: getattr(self, tier) or self.model for tier in TIERS}

    def settings(self, tiers: list[Tier]) -> dict[Tier, Settings]:
        """Choose a model for each of the tiers. Raises an error if one has none."""
        return choose_tiers({t: self.model_names[t] for t in tiers}, self.base_url, self.timeout)


def due_beats(book: BookState, options: RunOptions) -> list[str]:
    """Return the written beats that a run's last pass has yet to read."""
    if options.prose_check == Strictness.OFF or options.until.level < BEATS:
        return []
    due = (path for path, prose in book.prose.items() if prose.is_due and prose.status != "failed")
    return [p for p in due if layout.is_within(p, options.only) and current_prose(book, p)]
