"""The one client, for any OpenAI-compatible endpoint."""

import random
import re
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

from canonlog.engine.errors import ModelError
from canonlog.engine.llm import lessons, ollama
from canonlog.engine.llm.bodies import Body, body_for
from canonlog.engine.llm.capabilities import Capabilities, Server, Structured
from canonlog.engine.llm.completions import Completion, read_completion, with_hidden_reasoning
from canonlog.engine.llm.connection import Connection
from canonlog.engine.llm.failures import Failure, Kind
from canonlog.engine.llm.lessons import Lesson
from canonlog.engine.llm.model import Reply, Request, RetryBudget
from canonlog.engine.llm.prompts_seen import PromptsSeen
from canonlog.engine.llm.settings import Settings
from canonlog.engine.llm.survey import survey
from canonlog.engine.llm.throttle import GIVE_UP_SECONDS, Throttle

FIRST_BACKOFF_SECONDS = 0.5
MAX_WAIT_SECONDS = 120
# Doubling from the first backoff, these outlast a limit for the minute.
RATE_LIMIT_WAITS = 7

_WIDEN = "Load the model with a wider one, or give a smaller --budget"
_NEWS = {
    Structured.JSON: "the endpoint refused the JSON schema; asking in JSON mode",
    Structured.WORDS: "the endpoint has no JSON mode either; asking in words",
}


@dataclass
class _Call:
    request: Request
    retries: RetryBudget
    # What is done without. It is remembered only if that helps, since a refusal may be for
    # another reason.
    concessions: Lesson = field(default_factory=dict)
    rate_limit_waits: int = 0


class Client:
    """Asks until it has a reply that is whole, and learns on the way what the endpoint can do."""

    def __init__(
        self,
        settings: Settings,
        report: Callable[[str], None] = lambda message: None,
        throttle: Throttle | None = None,
    ) -> None:
        """With a `throttle`, a rate limit slows all who share it."""
        self._settings, self._report, self._throttle = settings, report, throttle
        self._connection = Connection(settings)
        self._seen = PromptsSeen()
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
                told = survey(self._connection, self.name)
                self._capabilities = self._settings.capabilities(**told)
            return self._capabilities

    def close(self) -> None:
        self._connection.close()

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        call = _Call(request, retries)
        while True:  # Each turn spends a retry, a wait, a concession or room: all run out.
            able, body = replace(self.capabilities, **call.concessions), None
            try:
                body = body_for(call.request, able, self._settings)
                if reply := self._try(call, body, able):
                    return reply
            except Failure as failure:
                if failure.kind is Kind.FILTERED:
                    return Reply("", refusal=self._safe(failure.message))
                if body and (concession := lessons.from_failure(failure, body, able)):
                    call.concessions |= concession
                else:
                    self._bear(call, failure)

    def _try(self, call: _Call, body: Body, able: Capabilities) -> Reply | None:
        """None if reasoning cut the reply off, and now will not."""
        completion = self._send(call.request, body, able)
        reply, failure = completion.reply, completion.failure
        if not able.server:
            reply = with_hidden_reasoning(reply, body.limit)
        if not failure and self._seen.was_cut(call.request, reply):
            failure = Failure(Kind.OVERFLOW, "it dropped messages to fit its context window")
        self._learn(call.concessions | ({"window": body.window} if able.widest_window else {}))
        call.concessions = {}
        if failure:
            call.retries.discard(reply)
            raise failure
        against_reasoning = lessons.from_reasoning(reply, body, able)
        self._learn(against_reasoning | lessons.from_form(reply, call.request, able))
        would_help = body.can_grow or "skips_reasoning" in against_reasoning
        if reply.is_cut_off and against_reasoning and would_help:
            call.retries.discard(reply)
            return None
        self._seen.add(call.request, reply)
        return reply

    def _send(self, request: Request, body: Body, able: Capabilities) -> Completion:
        with self._throttle.turn() if self._throttle else nullcontext():
            started = time.monotonic()
            if able.server is Server.OLLAMA:
                answer = ollama.chat(self._connection, body)
            else:
                answer = self._connection.post("chat/completions", body.json)
            return read_completion(answer, request, time.monotonic() - started)

    def _learn(self, lesson: Lesson) -> None:
        with self._lock:
            before = self.capabilities
            after = replace(before, **lesson)
            # Another thread may have met longer reasoning meanwhile.
            room = max(before.thinking_tokens, after.thinking_tokens)
            self._capabilities = replace(after, thinking_tokens=room)
        if after.structured is not before.structured and after.structured in _NEWS:
            self._report(_NEWS[after.structured])

    def _bear(self, call: _Call, failure: Failure) -> None:
        """Readies the call to be made again. Raises ModelError if that cannot help."""
        message = self._safe(f"{self.name} at {self._settings.base_url}: {failure.message}")
        if failure.kind is Kind.OVERFLOW:
            if (shorter := self._seen.shortened(call.request)) is None:
                raise ModelError(f"{message}. {_WIDEN}") from None
            call.request = shorter
            self._report(f"{message}; asking again without its rejected reply")
        elif self._connection.is_closed or failure.kind not in (Kind.PASSING, Kind.RATE_LIMIT):
            raise ModelError(message) from None
        elif (wait := self._wait(call, failure, message)) is not None:
            self._report(f"{message}; trying again in {wait:.1f} s")
            time.sleep(wait)

    def _wait(self, call: _Call, failure: Failure, message: str) -> float | None:
        """The seconds to wait, or None where the throttle sees to that. Raises ModelError."""
        throttle = self._throttle if failure.kind is Kind.RATE_LIMIT else None
        if (failure.retry_after or 0) > (GIVE_UP_SECONDS if throttle else MAX_WAIT_SECONDS):
            raise ModelError(f"{message}; it asks for a wait of {failure.retry_after:.0f} seconds")
        if failure.kind is Kind.RATE_LIMIT:
            if throttle.is_hopeless if throttle else call.rate_limit_waits == RATE_LIMIT_WAITS:
                raise ModelError(f"{message}, and stays so") from None
            if throttle:
                return None
            backoff = FIRST_BACKOFF_SECONDS * 2.0**call.rate_limit_waits
            call.rate_limit_waits += 1
        else:
            used = call.retries.used
            if call.retries.is_spent:
                raise ModelError(f"{message}; gave up after {used} retries") from None
            backoff = FIRST_BACKOFF_SECONDS * 2**used * random.uniform(0.75, 1)
            call.retries.used += 1
        return backoff if failure.retry_after is None else failure.retry_after

    def _safe(self, message: str) -> str:
        """Endpoints quote the key that they refuse, and a URL may hold a password."""
        if key := self._settings.api_key:
            message = message.replace(key, "[key]")
        return re.sub(r"(?<=//)[^/\s]*@", "", message)[:600].encode(errors="replace").decode()
