"""Drive a world by instructions in plain words: `do`, `play`, and repairs by a model.

Start at `carry_out` in `loop.py`. A capable model gets one request, from `prompt.py`; a small one
is led through `steps/`. `replies.py` reads what comes back, and `scene.py`, `drift.py` and
`new_entities.py` check what the compiler cannot. `memory.py` recalls earlier scenes, `lore/` has
cards and lorebooks, and `game/` is the turn of a world that is played as a game.
"""

from canonlog.engine.play.game.perception import Perception, Sighting, capitalized
from canonlog.engine.play.game.premise import design_world
from canonlog.engine.play.game.referee import RefereeAnswer
from canonlog.engine.play.game.settings import play_settings
from canonlog.engine.play.game.turn import GAME_BUDGET, Turn, TurnTaker, answer_of
from canonlog.engine.play.game.typed import typed_calls, usage_of
from canonlog.engine.play.loop import (
    DEFAULT_ATTEMPTS,
    MAX_ATTEMPTS,
    Outcome,
    carry_out,
    proposer_for,
)
from canonlog.engine.play.lore.exporting import export_lorebook
from canonlog.engine.play.lore.greeting import greet
from canonlog.engine.play.lore.importing import LoreOptions, LoreReport, import_lore
from canonlog.engine.play.memory import Memory, Scene
from canonlog.engine.play.prompt import DEFAULT_BUDGET, Task, context_for
from canonlog.engine.play.retelling import can_be_retold, retell
