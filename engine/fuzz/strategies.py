"""Hypothesis strategies built from a domain, by the same means as the search."""

from random import Random
from typing import Any

from hypothesis import strategies as st

from canonlog.engine.fuzz.edits import Editor
from canonlog.engine.fuzz.moves import Move
from canonlog.engine.fuzz.pursuit import Pursuit
from canonlog.engine.fuzz.sandbox import Position, Sandbox

_TRIES_TO_MEND = 5
_PROPOSALS = 3


def legal_move(sandbox: Sandbox, position: Position, random: Random) -> Position:
    """One move on, if one of a few random moves can be made legal; else `position` itself."""
    for _ in range(_PROPOSALS):
        move = Editor(sandbox.stock, position.state, random).any_move()
        # Mending has chance of its own, so that an example stays a few choices that shrink well.
        walk = Pursuit(sandbox, position, Random(0), _TRIES_TO_MEND)
        if move.edits and walk.make(move, depth=0):
            return walk.position
    return position


@st.composite
def moves(draw: st.DrawFn, sandbox: Sandbox, position: Position) -> Move:
    """Most are legal. For about one in five, one that the rules refuse is looked for."""
    random = draw(st.randoms(use_true_random=False))
    if random.randrange(5) < 4 and (next_ := legal_move(sandbox, position, random)) is not position:
        return next_.trail[-1]
    editor = Editor(sandbox.stock, position.state, random)
    proposals = [editor.any_move() for _ in range(_PROPOSALS)]
    return min(proposals, key=lambda move: sandbox.attempt(position, move).verdict.ok)


@st.composite
def histories(draw: st.DrawFn, sandbox: Sandbox, max_size: int) -> list[dict[str, Any]]:
    position = sandbox.start
    for random in draw(st.lists(st.randoms(use_true_random=False), max_size=max_size)):
        position = legal_move(sandbox, position, random)
    return [sandbox.document(move) for move in position.trail]
