"""Look for holes in a domain's rules, by running transactions on a copy of a world in memory."""

from canonlog.engine.fuzz.generators import history_strategy, move_strategy
from canonlog.engine.fuzz.goals import Goal, sandbox_of
from canonlog.engine.fuzz.moves import Move
from canonlog.engine.fuzz.sandbox import Sandbox
from canonlog.engine.fuzz.search import DEFAULT_SECONDS, DEFAULT_TRIES, FuzzReport, Hole, fuzz_world
