"""Hypothesis strategies for a domain. Hypothesis is imported only when one is made."""

from random import Random
from typing import TYPE_CHECKING, Any

from canonlog.compiler import Action
from canonlog.engine.errors import InputError
from canonlog.engine.fuzz.call_walk import CallWalk
from canonlog.engine.fuzz.directed_walk import DirectedWalk
from canonlog.engine.fuzz.moves import EditGenerator, SearchMove
from canonlog.engine.fuzz.sandbox import Position, Sandbox, TriedMove

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_TRIES_TO_MEND = 5
_PROPOSALS = 3


def move_strategy(sandbox: Sandbox, *kinds: str | None) -> "SearchStrategy[SearchMove]":
    """Generate single moves from the sandbox's start. About one in five aims to be refused.

    `kinds` are actions' names, and None for raw changes. By default they are all that is allowed.
    """
    from hypothesis import strategies as st

    actions = [sandbox.actions[kind] if kind else None for kind in kinds] or _allowed(sandbox)
    randoms = st.randoms(use_true_random=False)
    return randoms.map(lambda random: _any_move(sandbox, random.choice(actions), random))


def history_strategy(sandbox: Sandbox, max_size: int) -> "SearchStrategy[list[dict[str, Any]]]":
    """Generate lists of transactions that are all accepted, in order, from the sandbox's start."""
    from hypothesis import strategies as st

    actions = _allowed(sandbox)

    def history(randoms: list[Random]) -> list[dict[str, Any]]:
        position = sandbox.start
        for random in randoms:
            position = _legal_move(sandbox, position, random.choice(actions), random)
        return [sandbox.document(move) for move in position.trail]

    return st.lists(st.randoms(use_true_random=False), max_size=max_size).map(history)


def _allowed(sandbox: Sandbox) -> list[Action | None]:
    """Raw changes, which None stands for, come up as often as all the actions together."""
    edits = [None] * (len(sandbox.actions) or 1) if sandbox.may_edit else []
    if not edits and not sandbox.actions:
        raise InputError(f"the role {sandbox.role} may do nothing, so there is nothing to generate")
    return [*edits, *sandbox.actions.values()]


def _any_move(sandbox: Sandbox, action: Action | None, random: Random) -> SearchMove:
    start = sandbox.start
    is_legal = random.randrange(5) < 4
    if is_legal and (reached := _legal_move(sandbox, start, action, random)) is not start:
        return reached.trail[-1]
    if action:
        return _call(sandbox, start, action, random, is_wild=True).move
    generator = EditGenerator(sandbox.pool, start.state, random)
    proposals = [generator.any_move() for _ in range(_PROPOSALS)]
    return min(proposals, key=lambda move: sandbox.attempt(start, move).verdict.ok)


def _legal_move(
    sandbox: Sandbox, position: Position, action: Action | None, random: Random
) -> Position:
    """One move on, if one of a few random moves can be made legal; else `position` itself."""
    for _ in range(_PROPOSALS):
        if action:
            trial = _call(sandbox, position, action, random)
            if trial.verdict.ok:
                return trial.result
            continue
        move = EditGenerator(sandbox.pool, position.state, random).any_move()
        # Mending has chance of its own, so that an example stays a few choices that shrink well.
        walk = DirectedWalk(sandbox, position, Random(0), _TRIES_TO_MEND)
        if move.edits and walk.make(move, depth=0):
            return walk.position
    return position


def _call(
    sandbox: Sandbox, position: Position, action: Action, random: Random, *, is_wild: bool = False
) -> TriedMove:
    """A call is one choice to Hypothesis, since its many small draws would overrun an example."""
    own = Random(random.getrandbits(32))
    by = sandbox.callers.near(None, position.links, own)
    return CallWalk(sandbox, own, _TRIES_TO_MEND + 1).call(position, action, by, is_wild=is_wild)
