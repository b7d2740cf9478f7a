"""The one client, for any OpenAI-compatible endpoint."""

import random
import re
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

from canonlog.engine.errors import ModelError
from canonlog.engine.llm.completions import read_completion, with_hidden_reasoning
from canonlog.engine.llm.endpoint import Connection, ask_capabilities, compatible_chat, ollama_chat
from canonlog.engine.llm.failures import GIVE_UP_SECONDS, Failure, FailureKind, Throttle
from canonlog.engine.llm.model import (
    Capabilities,
    Message,
    Reply,
    Request,
    RetryBudget,
    Server,
    Structured,
)
from canonlog.engine.llm.negotiation import (
    Adjustment,
    RequestBody,
    adjust_for_failure,
    adjust_for_ignored_schema,
    adjust_for_reasoning,
    body_for,
)
from canonlog.engine.llm.prompting import size_of
from canonlog.engine.llm.settings import Settings

_FIRST_BACKOFF_SECONDS = 0.5
MAX_WAIT_SECONDS = 120
# Doubling from the first backoff, these outlast a limit for the minute.
RATE_LIMIT_WAITS = 7

_MAY_PASS = (FailureKind.TRANSIENT, FailureKind.RATE_LIMIT)
_WIDEN = "Load the model with a wider one, or give a smaller --budget"
_FALLBACK_NOTES = {
    Structured.JSON: "the endpoint refused the JSON schema; asking in JSON mode",
    Structured.WORDS: "the endpoint has no JSON mode either; asking in words",
}

_PROMPTS_KEPT = 64
# A shorter request fits the least window in common use, however it is counted.
_SURE_TO_FIT_TOKENS = 3500
_LEFT_OUT = "(left out, for want of room)"


@dataclass
class _Call:
    request: Request
    retries: RetryBudget
    # These are remembered only if they help, since a refusal may be for another reason.
    adjustments: Adjustment = field(default_factory=dict)
    rate_limit_waits: int = 0


class Client:
    """A model behind an endpoint. It asks until a reply is whole, and learns what works there."""

    def __init__(self, settings: Settings, report: Callable[[str], None], is_shared: bool) -> None:
        self._settings, self._report = settings, report
        self._throttle = Throttle(report) if is_shared else None
        self._connection = Connection(settings)
        self._recent = _RecentPrompts()
        self._capabilities: Capabilities | None = None
        self._lock = threading.RLock()

    @property
    def name(self) -> str:
        return self._settings.model

    @property
    def capabilities(self) -> Capabilities:
        """What is known so far. The endpoint is asked when this is first needed."""
        with self._lock:
            if self._capabilities is None:
                told = ask_capabilities(self._connection, self.name)
                self._capabilities = self._settings.capabilities(**told)
            return self._capabilities

    def close(self) -> None:
        """Closes the connection, and ends any call under way."""
        self._connection.close()

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        call = _Call(request, retries)
        while True:  # Each turn spends a retry, a wait, an adjustment or room: all run out.
            able, body = replace(self.capabilities, **call.adjustments), None
            try:
                body = body_for(call.request, able, self._settings)
                if reply := self._try(call, body, able):
                    return reply
            except Failure as failure:
                if failure.kind is FailureKind.FILTERED:
                    return Reply("", refusal=self._redacted(failure.message))
                if body and (adjustment := adjust_for_failure(failure, body, able)):
                    call.adjustments |= adjustment
                else:
                    self._prepare_retry(call, failure)

    def _try(self, call: _Call, body: RequestBody, able: Capabilities) -> Reply | None:
        """None if reasoning cut the reply off, and now will not."""
        with self._throttle.turn() if self._throttle else nullcontext():
            started = time.monotonic()
            chat = ollama_chat if able.server is Server.OLLAMA else compatible_chat
            answer = chat(self._connection, body, call.request.on_text)
            reply, failure = read_completion(answer, call.request, time.monotonic() - started)
        if not able.server:
            reply = with_hidden_reasoning(reply, body.limit)
        if not failure and self._recent.was_cut(call.request, reply):
            failure = Failure(FailureKind.OVERFLOW, "it dropped messages to fit its context window")
        self._learn(call.adjustments | ({"window": body.window} if able.widest_window else {}))
        call.adjustments = {}
        if failure:
            call.retries.discard(reply)
            raise failure
        against_reasoning = adjust_for_reasoning(reply, body, able)
        self._learn(against_reasoning | adjust_for_ignored_schema(reply, call.request, able))
        would_help = body.can_grow or "skips_reasoning" in against_reasoning
        if reply.is_cut_off and against_reasoning and would_help:
            call.retries.discard(reply)
            return None
        self._recent.add(call.request, reply)
        if call.request.on_text:  # Its end was held back, or the endpoint does not stream.
            call.request.on_text(reply.text.strip())
        return reply

    def _learn(self, adjustment: Adjustment) -> None:
        with self._lock:
            before = self.capabilities
            after = replace(before, **adjustment)
            # Another thread may have met longer reasoning meanwhile.
            room = max(before.thinking_tokens, after.thinking_tokens)
            self._capabilities = replace(after, thinking_tokens=room)
        if after.structured is not before.structured and after.structured in _FALLBACK_NOTES:
            self._report(_FALLBACK_NOTES[after.structured])

    def _prepare_retry(self, call: _Call, failure: Failure) -> None:
        """Readies the call to be made again. Raises ModelError if that cannot help."""
        message = self._redacted(f"{self.name} at {self._settings.base_url}: {failure.message}")
        if failure.kind is FailureKind.OVERFLOW:
            if (shorter := self._recent.shortened(call.request)) is None:
                raise ModelError(f"{message}. {_WIDEN}") from None
            call.request = shorter
            self._report(f"{message}; asking again without its rejected reply")
        elif self._connection.is_closed or failure.kind not in _MAY_PASS:
            raise ModelError(message) from None
        elif (wait := self._wait(call, failure, message)) is not None:
            self._report(f"{message}; trying again in {wait:.1f} s")
            time.sleep(wait)

    def _wait(self, call: _Call, failure: Failure, message: str) -> float | None:
        """The seconds to wait, or None where the throttle sees to that. Raises ModelError."""
        throttle = self._throttle if failure.kind is FailureKind.RATE_LIMIT else None
        if (failure.retry_after or 0) > (GIVE_UP_SECONDS if throttle else MAX_WAIT_SECONDS):
            raise ModelError(f"{message}; it asks for a wait of {failure.retry_after:.0f} seconds")
        if failure.kind is FailureKind.RATE_LIMIT:
            if throttle.is_hopeless if throttle else call.rate_limit_waits == RATE_LIMIT_WAITS:
                raise ModelError(f"{message}, and stays so") from None
            if throttle:
                return None
            backoff = _FIRST_BACKOFF_SECONDS * 2.0**call.rate_limit_waits
            call.rate_limit_waits += 1
        else:
            used = call.retries.used
            if call.retries.is_spent:
                raise ModelError(f"{message}; gave up after {used} retries") from None
            backoff = _FIRST_BACKOFF_SECONDS * 2**used * random.uniform(0.75, 1)
            call.retries.used += 1
        return backoff if failure.retry_after is None else failure.retry_after

    def _redacted(self, message: str) -> str:
        """Endpoints quote the key that they refuse, and a URL may hold a password."""
        if key := self._settings.api_key:
            message = message.replace(key, "[key]")
        return re.sub(r"(?<=//)[^/\s]*@", "", message)[:600].encode(errors="replace").decode()


class _RecentPrompts:
    """The latest prompts with their token counts, to see when an endpoint drops messages.

    A retry is an earlier prompt, the reply to it, and what was wrong with that. Threads may share
    one.
    """

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}
        self._lock = threading.Lock()

    def add(self, request: Request, reply: Reply) -> None:
        with self._lock:
            self._counts[_key(request.messages)] = reply.prompt_tokens or 0
            if len(self._counts) > _PROMPTS_KEPT:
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
