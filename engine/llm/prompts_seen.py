"""Know a retry from a first request, so as to see when an endpoint drops its opening messages."""

import threading
from dataclasses import replace

from canonlog.engine.llm.model import Message, Reply, Request
from canonlog.engine.llm.prompting import size_of

_KEPT = 64
# A shorter request fits the least window in common use, however it is counted.
_SURE_TO_FIT_TOKENS = 3500
_LEFT_OUT = "(left out, for want of room)"


class PromptsSeen:
    """The latest prompts, with the endpoint's count of each. Threads may share one.

    A retry is an earlier prompt, the reply to it, and what was wrong with that.
    """

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}
        self._lock = threading.Lock()

    def add(self, request: Request, reply: Reply) -> None:
        with self._lock:
            self._counts[_key(request.messages)] = reply.prompt_tokens or 0
            if len(self._counts) > _KEPT:
                del self._counts[next(iter(self._counts))]

    def was_cut(self, request: Request, reply: Reply) -> bool:
        """Whether the endpoint counted fewer tokens in a retry than in its opening alone."""
        opening = self._counts.get(_key(request.messages[:-2]), 0)
        is_fewer = 0 < (reply.prompt_tokens or 0) < opening
        return is_fewer and size_of(request.messages) > _SURE_TO_FIT_TOKENS

    def shortened(self, request: Request) -> Request | None:
        """A retry without the rejected reply. None if there is none to leave out."""
        opening = request.messages[:-2]
        if _key(opening) not in self._counts or request.messages[-2]["content"] == _LEFT_OUT:
            return None
        gap: Message = {"role": "assistant", "content": _LEFT_OUT}
        return replace(request, messages=[*opening, gap, request.messages[-1]])


def _key(messages: list[Message]) -> int:
    return hash(tuple(message["content"] for message in messages))
