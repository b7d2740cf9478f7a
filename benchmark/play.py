"""Whether a turn costs more as a game goes on. The model is simulated: this shows no accuracy."""

import json
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from canonlog.engine.llm import Capabilities, Reply, Request, RetryBudget, request_size
from canonlog.engine.play import Memory, TurnTaker
from canonlog.engine.store import Ledger, create_world, open_world

PLAYER = "char:wren"
EARLY, WINDOW = 50, 20

# The example, with no deadline.
_DOMAIN = {"extends": "adventure-example", "entities": {"quest:lamp": {"deadline": None}}}
_SYLLABLES = ("ba", "ke", "di", "fo", "gu", "la", "mo", "ni", "ro", "tu")
_SENTENCES, _WORDS = 9, 12
_TURNS_TO_A_NEWCOMER = 25


@dataclass
class SimulatedModel:
    """Stands in for referee, narrator and reader. Its prose is made-up words."""

    name: str = "simulated"
    capabilities: Capabilities = field(default_factory=Capabilities)
    sizes: list[int] = field(default_factory=list)
    seconds: float = 0
    _chance: random.Random = field(default_factory=lambda: random.Random(1))
    _turn: int = 0
    _prose: list[str] = field(default_factory=list)

    def sentence(self) -> str:
        """Makes up a sentence. A word's frequency falls with its rank, as in a real text."""
        ranks = (int(20_000 ** self._chance.random()) for _ in range(_WORDS))
        said = ("".join(_SYLLABLES[int(digit)] for digit in str(rank)) for rank in ranks)
        return f"{' '.join(said).capitalize()}."

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        started = time.perf_counter()
        self.sizes.append(request_size(request))
        if request.schema is None:
            self._prose = [self.sentence() for _ in range(_SENTENCES)]
            text = " ".join(self._prose)
        else:
            is_referee = "actions" in request.schema["properties"]
            text = json.dumps(self._actions() if is_referee else self._reading())
        self.seconds += time.perf_counter() - started
        return Reply(text)

    def _actions(self) -> dict[str, Any]:
        self._turn += 1
        to = "loc:quay" if self._turn % 2 else "loc:inn"
        calls = [{"name": "go", "args": [PLAYER, to]}, {"name": "search", "args": [PLAYER]}]
        return {"actions": calls, "impossible": False}

    def _reading(self) -> dict[str, Any]:
        notes = [{"kind": "trait", "note": each, "quote": each} for each in self._prose[:4]]
        cast = [{"id": PLAYER, "details": notes[:2]}, {"id": "loc:inn", "details": notes[2:]}]
        if self._turn % _TURNS_TO_A_NEWCOMER == 0:
            cast.append({"id": "char:new", "name": f"Stranger {self._turn}"})
        return {"cast": cast}


@dataclass
class SimulatedGame:
    """A game that plays itself, a turn at a time."""

    ledger: Ledger
    model: SimulatedModel = field(default_factory=SimulatedModel)
    memory: Memory = field(default_factory=Memory)

    def turn(self) -> tuple[float, list[int]]:
        """Plays a turn, and gives the engine's seconds and the tokens of each request."""
        model, line = self.model, self.model.sentence()
        model.sizes, model.seconds, started = [], 0, time.perf_counter()
        turn = TurnTaker(self.ledger, self.memory, PLAYER, "simulated").play(model, line)
        if not turn.ok or turn.refusal:
            raise RuntimeError(f"a simulated turn went wrong: {turn}")
        return time.perf_counter() - started - model.seconds, model.sizes


@contextmanager
def simulated_game(path: Path, turns: int) -> Iterator[SimulatedGame]:
    """Opens a new game that has been played for some turns."""
    create_world(path, _DOMAIN, "user")
    with open_world(path, None) as ledger:
        game = SimulatedGame(ledger)
        for _ in range(turns):
            game.turn()
        yield game


def measure_play(turns: int) -> dict[str, Any]:
    """Compares the turns around the 50th with those around a later one, taking them in turn."""
    with (
        TemporaryDirectory() as folder,
        simulated_game(Path(folder, "early.db"), EARLY - WINDOW // 2) as early,
        simulated_game(Path(folder, "late.db"), turns - WINDOW // 2) as late,
    ):
        pairs = [(early.turn(), late.turn()) for _ in range(WINDOW)]
    first, last = (
        {
            "turn": number,
            "ms": round(1000 * median(seconds for seconds, _ in taken), 1),
            "tokens": [max(sizes[call] for _, sizes in taken) for call in range(3)],
        }
        for number, taken in zip((EARLY, turns), zip(*pairs, strict=True), strict=True)
    )
    return {"early": first, "late": last}
