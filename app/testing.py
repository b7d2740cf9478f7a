"""Property tests of your own world, for pytest and Hypothesis. See docs/testing.md."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, ClassVar

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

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


def transactions(
    source: World | DomainLike, *, by: str = "user", role: str | None = None
) -> st.SearchStrategy[Any]:
    """Generate single transactions for the state as it is at this call. Most are legal."""
    with _world(source) as world:
        sandbox, _ = world.sandbox(by=by, role=role)
    return move_strategy(sandbox).map(sandbox.document)


def histories(
    source: World | DomainLike, *, max_size: int = 20, by: str = "user", role: str | None = None
) -> st.SearchStrategy[list[dict[str, Any]]]:
    """Generate lists of transactions that are all accepted, in order, from the present state."""
    with _world(source) as world:
        sandbox, _ = world.sandbox(by=by, role=role)
    return history_strategy(sandbox, max_size)


def assert_never(
    source: World | DomainLike,
    *claims: Any,
    seed: int = 0,
    tries: int = DEFAULT_TRIES,
    by: str | Sequence[str] = (),
    role: str | None = None,
) -> FuzzReport:
    """Fail with the shortest way found to one of `claims`, or of the domain's `never` list."""
    with _world(source) as world:
        # No limit on time, so that a slow machine passes or fails just as a fast one does.
        report = world.fuzz(*claims, seed=seed, tries=tries, seconds=float("inf"), by=by, role=role)
    if not report.claims:
        raise AssertionError("there is no claim to test: give one, or add `never:` to the domain")
    for hole in report.holes:
        steps = "".join(
            f"\n  {_step(*step)}" for step in zip(hole.transactions, hole.by, strict=True)
        )
        raise AssertionError(f"the rules allow {_line(hole.claim)}{steps or ', from the start'}")
    return report


class WorldMachine(RuleBasedStateMachine):
    """A stateful test. Subclass it with a `domain`, and add invariants that read `self.world`.

    It has a rule `act_NAME` for each action that its `role` may call, and `submit` for raw changes.
    A step fails if it breaks a `never` claim. With a role and no `by`, each step picks its caller.
    """

    domain: ClassVar[DomainLike]
    by: ClassVar[str | None] = None
    role: ClassVar[str | None] = None

    world: World
    # Those of the latest step.
    transaction: dict[str, Any] | None = None
    caller: str | None = None
    receipt: Receipt | None = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if hasattr(cls, "domain"):
            with scratch(cls.domain) as world:
                actions = [action["name"] for action in world.actions()]
            for action in actions:
                if not hasattr(cls, name := f"act_{action}"):
                    setattr(cls, name, _action_rule(name, action))

    def __init__(self) -> None:
        super().__init__()
        self.world = scratch(self.domain)
        self._copy: tuple[int, Sandbox, dict[Goal, Any]] | None = None

    @precondition(lambda self: self._sandbox()[0].may_edit)
    @rule(data=st.data())
    def submit(self, data: st.DataObject) -> None:
        """Submit one generated transaction of raw changes."""
        self._step(data, None)

    def teardown(self) -> None:
        """Close the world."""
        self.world.close()

    def _step(self, data: st.DataObject, action: str | None) -> None:
        sandbox, claims = self._sandbox()
        move = data.draw(move_strategy(sandbox, action).map(lambda m: _Drawn(sandbox, m))).move
        self.transaction, self.caller = sandbox.document(move), sandbox.by(move)
        seq = self.world.seq
        self.receipt = self.world.apply(self.transaction, by=self.caller, role=self.role)
        if self.world.seq > seq:
            # A receipt tells only what the role sees, and a claim is about all that happened.
            [event] = self.world.log(seq + 1)
            trial = sandbox.witnessed(move, event.effect)
            for goal, claim in claims.items():
                if goal.is_met_by(trial):
                    raise AssertionError(f"the rules allow {_line(claim)}")

    def _sandbox(self) -> tuple[Sandbox, dict[Goal, Any]]:
        """Made again after every event, since a subclass's own rules may write to the world too."""
        if self._copy is None or self._copy[0] != self.world.seq:
            self._copy = self.world.seq, *self.world.sandbox(by=self.by, role=self.role)
        return self._copy[1:]


def _action_rule(name: str, action: str) -> Callable[..., None]:
    def call(self: WorldMachine, data: st.DataObject) -> None:
        self._step(data, action)

    call.__name__ = call.__qualname__ = name
    is_allowed = precondition(lambda self: action in self._sandbox()[0].actions)
    return is_allowed(rule(data=st.data())(call))


@dataclass
class _Drawn:
    """Hypothesis prints what was drawn, and a failing test should show the transaction."""

    sandbox: Sandbox
    move: SearchMove

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        printer.text(_step(self.sandbox.document(self.move), self.sandbox.by(self.move)))


def _world(source: World | DomainLike) -> AbstractContextManager[World]:
    return nullcontext(source) if isinstance(source, World) else scratch(source)


def _step(transaction: dict[str, Any], by: str) -> str:
    return _line(transaction) + ("" if by == "user" else f" by {by}")


def _line(data: Any) -> str:
    return dump_json(data).decode()
