"""Property tests of your own world, for pytest and Hypothesis. See docs/testing.md."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, ClassVar

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from canonlog.engine.fuzz import (
    DEFAULT_TRIES,
    FuzzReport,
    Goal,
    Sandbox,
    SearchMove,
    history_strategy,
    move_strategy,
)
from canonlog.engine.store import Receipt
from canonlog.engine.text import DomainLike, dump_json
from canonlog.world import World

__all__ = ["WorldMachine", "assert_never", "histories", "scratch", "transactions"]


def scratch(domain: DomainLike) -> World:
    """Create a world in memory, which is gone once it is closed."""
    return World.scratch(domain)


def transactions(source: World | DomainLike, *, by: str = "user") -> st.SearchStrategy[Any]:
    """Generate single transactions for the state as it is at this call. Most are legal."""
    with _world(source) as world:
        sandbox, _ = world.sandbox(by=by)
    return move_strategy(sandbox).map(sandbox.document)


def histories(
    source: World | DomainLike, *, max_size: int = 20, by: str = "user"
) -> st.SearchStrategy[list[dict[str, Any]]]:
    """Generate lists of transactions that are all accepted, in order, from the present state."""
    with _world(source) as world:
        sandbox, _ = world.sandbox(by=by)
    return history_strategy(sandbox, max_size)


def assert_never(
    source: World | DomainLike,
    *claims: Any,
    seed: int = 0,
    tries: int = DEFAULT_TRIES,
    by: Sequence[str] = ("user",),
) -> FuzzReport:
    """Fail with the shortest way found to one of `claims`, or of the domain's `never` list."""
    with _world(source) as world:
        # No limit on time, so that a slow machine passes or fails just as a fast one does.
        report = world.fuzz(*claims, seed=seed, tries=tries, seconds=float("inf"), by=by)
    if not report.claims:
        raise AssertionError("there is no claim to test: give one, or add `never:` to the domain")
    for hole in report.holes:
        steps = "".join(f"\n  {_line(transaction)}" for transaction in hole.transactions)
        raise AssertionError(f"the rules allow {_line(hole.claim)}{steps or ', from the start'}")
    return report


class WorldMachine(RuleBasedStateMachine):
    """A stateful test. Subclass it with a `domain`, and add invariants that read `self.world`.

    Each step submits a generated transaction, and fails if that breaks a `never` claim.
    """

    domain: ClassVar[DomainLike]
    by: ClassVar[str] = "user"

    world: World
    # Those of the latest step.
    transaction: dict[str, Any] | None = None
    receipt: Receipt | None = None

    def __init__(self) -> None:
        super().__init__()
        self.world = scratch(self.domain)
        self._copy: tuple[int, Sandbox, dict[Goal, Any]] | None = None

    @rule(data=st.data())
    def submit(self, data: st.DataObject) -> None:
        """Submit one generated transaction."""
        sandbox, claims = self._sandbox()
        drawn = move_strategy(sandbox).map(lambda m: _Drawn(sandbox, m))
        self.transaction = sandbox.document(move := data.draw(drawn).move)
        self.receipt = self.world.apply(self.transaction, by=self.by)
        if self.receipt.ok:
            trial = sandbox.attempt(sandbox.start, move)
            for goal, claim in claims.items():
                if goal.is_met_by(trial):
                    raise AssertionError(f"the rules allow {_line(claim)}")

    def teardown(self) -> None:
        """Close the world."""
        self.world.close()

    def _sandbox(self) -> tuple[Sandbox, dict[Goal, Any]]:
        """Made again after every event, since a subclass's own rules may write to the world too."""
        if self._copy is None or self._copy[0] != self.world.seq:
            self._copy = self.world.seq, *self.world.sandbox(by=self.by)
        return self._copy[1:]


@dataclass
class _Drawn:
    """Hypothesis prints what was drawn, and a failing test should show the transaction."""

    sandbox: Sandbox
    move: SearchMove

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        printer.text(_line(self.sandbox.document(self.move)))


def _world(source: World | DomainLike) -> AbstractContextManager[World]:
    return nullcontext(source) if isinstance(source, World) else scratch(source)


def _line(data: Any) -> str:
    return dump_json(data).decode()
