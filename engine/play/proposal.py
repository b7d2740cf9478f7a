"""What a model puts forward in one attempt, and what the loop needs of whoever asks it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from canonlog.compiler import Diagnostic
from canonlog.engine.llm import Ask, ModelAttempt, Reply, Request, json_in
from canonlog.engine.play.prompt import Task
from canonlog.engine.play.wire import KEYS


class Proposal(NamedTuple):
    answer: dict[str, Any]
    remarks: tuple[Diagnostic, ...] = ()
    # Why the model will not do it.
    declined: str | None = None

    @property
    def lists_its_changes(self) -> bool:
        """An empty list says that nothing changes. No list at all says nothing."""
        return any(isinstance(self.answer.get(key), list) for key in ("actions", "state_changes"))


class Proposer(Protocol):
    task: Task
    # The first request, and how many entities and rules it had no room for.
    opening: Request
    left_out: tuple[int, int]

    def propose(self, ask: Ask, last: ModelAttempt[Any]) -> Proposal:
        """Makes an attempt, given the one before. Raises Invalid for an unusable reply."""

    def may_mend(self, faults: Sequence[Diagnostic]) -> bool:
        """Whether another attempt could come out otherwise."""


def proposal_in(reply: Reply) -> Proposal:
    """Reads a reply as a whole transaction. Raises Invalid."""
    if reply.refusal:
        return Proposal({}, declined=f"the model refused: {reply.refusal}")
    answer = json_in(reply, KEYS)
    reason = answer.get("decline")
    return Proposal(answer, declined=f"the model declined: {reason}" if reason else None)
