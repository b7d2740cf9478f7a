"""Look for holes in a domain's rules, by running transactions on a copy of a world in memory.

Start at `fuzz_world` in `search.py`, which sends two kinds of walk into a `Sandbox`. A `CallWalk`
plays actions, with arguments from `arguments.py`. A `DirectedWalk` makes raw changes; where a rule
objects, `remedies.py` finds edits that would satisfy it. `shrink.py` shortens what is found,
`coverage.py` tells what was not, and `generators.py` offers the same moves to Hypothesis.
"""

from canonlog.engine.fuzz.generators import history_strategy, move_strategy
from canonlog.engine.fuzz.goals import Goal, sandbox_of
from canonlog.engine.fuzz.moves import SearchMove
from canonlog.engine.fuzz.sandbox import Sandbox
from canonlog.engine.fuzz.search import DEFAULT_SECONDS, DEFAULT_TRIES, FuzzReport, Hole, fuzz_world
