"""Count what a trial spends."""

from collections.abc import Iterable
from dataclasses import dataclass

from canonlog.benchmark.recording import PrefixCache
from canonlog.engine.errors import CanonlogError, ModelError
from canonlog.engine.llm import (
    Message,
    Model,
    ModelWrapper,
    Reply,
    Request,
    RetryBudget,
    estimate_tokens,
)

_TOKENS_PER_MESSAGE = 5


class Unanswered(CanonlogError):
    """The endpoint failed. An arm might absorb a ModelError, and be marked down for it."""


@dataclass
class Spend:
    calls: int = 0
    prompt_tokens: int = 0
    uncached_prompt_tokens: int = 0
    completion_tokens: int = 0


def size_of(messages: Iterable[Message]) -> int:
    """In the tokens by which the product, and so every arm, keeps to its budget."""
    return sum(estimate_tokens(message["content"]) + _TOKENS_PER_MESSAGE for message in messages)


class Meter(ModelWrapper):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.spend = Spend()
        self.largest_prompt = 0
        self._cache = PrefixCache()

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        try:
            reply = self.model.complete(request, retries)
        except ModelError as error:
            message = f"{error.message}. The replies so far are kept: run it again to resume"
            raise Unanswered(message) from None
        size = size_of(request.messages)
        read = reply.prompt_tokens or size
        self.largest_prompt = max(self.largest_prompt, size)
        self.spend.calls += 1
        self.spend.prompt_tokens += read
        self.spend.uncached_prompt_tokens += self._cache.uncached(request, read)
        self.spend.completion_tokens += reply.completion_tokens or estimate_tokens(reply.text)
        return reply
