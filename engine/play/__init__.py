"""Drive a world by instructions in plain words: `do`, `play`, and repairs by a model.

Start at `carry_out` in `loop.py`. A capable model gets one request, from `prompt.py`; a small one
is led through `steps/`. `replies.py` reads what comes back, and `scene.py`, `drift.py` and
`new_entities.py` check what the compiler cannot.
"""

from canonlog.engine.play.loop import (
    DEFAULT_ATTEMPTS,
    MAX_ATTEMPTS,
    Outcome,
    carry_out,
    proposer_for,
)
from canonlog.engine.play.prompt import DEFAULT_BUDGET, Task, context_for
from canonlog.engine.play.retelling import can_be_retold, retell
