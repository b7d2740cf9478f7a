"""Hypothesis strategies for a domain. Hypothesis is imported only when one is made."""

from random import Random
from typing import TYPE_CHECKING, Any

from canonlog.engine.fuzz.directed_walk import DirectedWalk
from canonlog.engine.fuzz.moves import EditGenerator, SearchMove
from canonlog.engine.fuzz.sandbox import Position, Sandbox

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_TRIES_TO_MEND = 5
_PROPOSALS = 3


def move_strategy(sandbox: Sandbox) -> "SearchStrategy[SearchMove]":
    """Generate single moves from the sandbox's start. About one in five aims to be refused."""
    from hypothesis import strategies as st

    return st.randoms(use_true_random=False).map(lambda random: _any_move(sandbox, random))


def history_strategy(sandbox: Sandbox, max_size: int) -> "SearchStrategy[list[dict[str, Any]]]":
    """Generate lists of transactions that are all accepted, in order, from the sandbox's start."""
    from hypothesis import strategies as st

    randoms = st.lists(st.randoms(use_true_random=False), max_size=max_size)
    return randoms.map(lambda drawn: _history(sandbox, drawn))


def _any_move(sandbox: Sandbox, random: Random) -> SearchMove:
    start = sandbox.start
    if random.randrange(5) < 4 and (reached := _legal_move(sandbox, start, random)) is not start:
        return reached.trail[-1]
    generator = EditGenerator(sandbox.pool, start.state, random)
    proposals = [generator.any_move() for _ in range(_PROPOSALS)]
    return min(proposals, key=lambda move: sandbox.attempt(start, move).verdict.ok)


def _history(sandbox: Sandbox, randoms: list[Random]) -> list[dict[str, Any]]:
    position = sandbox.start
    for random in randoms:
        position = _legal_move(sandbox, position, random)
    return [sandbox.document(move) for move in position.trail]


def _legal_move(sandbox: Sandbox, position: Position, random: Random) -> Position:
    """One move on, if one of a few random moves can be made legal; else `position` itself."""
    for _ in range(_PROPOSALS):
        move = EditGenerator(sandbox.pool, position.state, random).any_move()
        # Mending has chance of its own, so that an example stays a few choices that shrink well.
        walk = DirectedWalk(sandbox, position, Random(0), _TRIES_TO_MEND)
        if move.edits and walk.make(move, depth=0):
            return walk.position
    return position
