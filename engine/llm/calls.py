"""The record of model calls that is kept beside the log."""

from dataclasses import dataclass, field
from typing import Any

from canonlog.engine.llm.model import Model, Patience, Relay, Reply, Request
from canonlog.engine.store import Ledger


def call_note(model: Model, reply: Reply, purpose: str, attempt: int) -> dict[str, Any]:
    return {
        "model": model.name,
        "purpose": purpose,
        "attempt": attempt,
        "prompt_tokens": reply.prompt_tokens,
        "completion_tokens": reply.completion_tokens,
        "reasoning_tokens": reply.reasoning_tokens,
        "seconds": reply.seconds,
    }


@dataclass
class Noted(Relay):
    """A model whose many small calls are recorded as one."""

    purpose: str
    _replies: list[Reply] = field(default_factory=list)

    def complete(self, request: Request, patience: Patience) -> Reply:
        with patience.on_discard(self._replies.append):
            self._replies.append(self.model.complete(request, patience))
        return self._replies[-1]

    def write_to(self, ledger: Ledger, attempt: int = 1) -> None:
        replies, self._replies = self._replies, []
        if replies:
            whole = Reply(
                "",
                prompt_tokens=sum(reply.prompt_tokens or 0 for reply in replies) or None,
                completion_tokens=sum(reply.completion_tokens or 0 for reply in replies) or None,
                reasoning_tokens=sum(reply.reasoning_tokens for reply in replies),
                seconds=round(sum(reply.seconds for reply in replies), 3),
            )
            note = call_note(self, whole, self.purpose, attempt) | {"calls": len(replies)}
            ledger.note("model_calls", note)
