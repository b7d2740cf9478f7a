"""The model loop: ask for a transaction, compile it, and send a rejection back."""

from canonlog.engine.play.loop import DEFAULT_ATTEMPTS, MAX_ATTEMPTS, Outcome, carry_out
from canonlog.engine.play.prompt import DEFAULT_BUDGET, MIN_CONTEXT_TOKENS, Task
from canonlog.engine.play.proposal import Proposer
from canonlog.engine.play.proposers import proposer_for
from canonlog.engine.play.retelling import can_be_retold, retell
