"""The one client, for any OpenAI-compatible endpoint."""

import logging
import math
import random
import re
import socket
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Any
from weakref import WeakSet

import openai
from instructor import Mode
from instructor.processing import handle_response_model
from pydantic import BaseModel

from canonlog.engine.errors import ModelError
from canonlog.engine.model.failures import Failure, interpret
from canonlog.engine.model.model import JsonSchema, Patience, Reply, Request
from canonlog.engine.model.settings import Settings
from canonlog.engine.model.throttle import Throttle

logging.getLogger("instructor").addHandler(logging.NullHandler())

FIRST_BACKOFF_SECONDS = 0.5

# What an endpoint may not support, and the words by which its complaint says so.
_CONCESSIONS = {
    "max_tokens": re.compile("max_completion_tokens"),
    "temperature": re.compile("temperature"),
    "logprobs": re.compile("logprob", re.I),
    "schema": re.compile(r"response.format|schema|structured.output|grammar|guided", re.I),
}

# Left to itself in prose, a small model repeats a few lines until it is cut off.
_AGAINST_LOOPS = {"repeat_penalty": 1.06, "repeat_last_n": 256}


class Client:
    def __init__(
        self,
        settings: Settings,
        report: Callable[[str], None] = lambda message: None,
        *,
        use_proxy: bool = True,
        throttle: Throttle | None = None,
    ) -> None:
        """With a `throttle`, a rate limit slows all who share it, and spends nobody's patience."""
        self._throttle = throttle
        self._settings = settings
        self._report = report
        self._unsupported: set[str] = set()
        self._sockets: WeakSet[socket.socket] = WeakSet()
        self._is_closed = False
        hooks = {"request": [lambda request: request.extensions.update(trace=self._trace)]}
        self._openai = openai.OpenAI(
            base_url=settings.base_url,
            api_key=settings.api_key or "none",
            timeout=settings.timeout,
            max_retries=0,  # `Patience` is the only retry policy.
            http_client=openai.DefaultHttpxClient(trust_env=use_proxy, event_hooks=hooks),
        )

    @property
    def name(self) -> str:
        return self._settings.model

    def close(self) -> None:
        """It ends other threads' calls too: the embedded server cannot stop while one is open."""
        self._is_closed = True
        for connection in list(self._sockets):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self._openai.close()

    def _trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._sockets.add(details["return_value"].get_extra_info("socket"))

    def complete(self, request: Request, patience: Patience) -> Reply:
        while True:  # Each turn spends a retry, a concession or the throttle's time: all run out.
            unsupported = frozenset(self._unsupported)
            try:
                with self._throttle.turn() if self._throttle else nullcontext():
                    return self._call(request, unsupported)
            except Failure as failure:
                if self._throttle and failure.is_rate_limit:
                    if self._throttle.is_hopeless:
                        raise ModelError(f"{self._described(failure)}, and stays so") from None
                elif not self._concede(failure, request, unsupported):
                    self._wait_or_give_up(failure, patience)

    def _concede(self, failure: Failure, request: Request, unsupported: frozenset[str]) -> bool:
        unasked = {"schema": request.schema is None, "logprobs": not request.wants_odds}
        for name, sign in _CONCESSIONS.items():
            if name not in unsupported and not unasked.get(name) and sign.search(failure.complaint):
                self._unsupported.add(name)
                if name == "schema":
                    self._report("the endpoint takes no JSON schema; asking for JSON in words")
                return True
        return False

    def _wait_or_give_up(self, failure: Failure, patience: Patience) -> None:
        message = self._described(failure)
        if self._is_closed or not failure.is_passing:
            raise ModelError(message) from None
        if patience.is_spent:
            raise ModelError(f"{message}; gave up after {patience.retries_used} retries") from None
        backoff = FIRST_BACKOFF_SECONDS * 2**patience.retries_used * random.uniform(0.75, 1)
        wait = backoff if failure.retry_after is None else failure.retry_after
        patience.retries_used += 1
        self._report(f"{message}; trying again in {wait:.1f} s")
        time.sleep(wait)

    def _call(self, request: Request, unsupported: frozenset[str]) -> Reply:
        limit = "max_completion_tokens" if "max_tokens" in unsupported else "max_tokens"
        room = (request.max_tokens or self._settings.max_tokens) + self._settings.thinking_tokens
        arguments: dict[str, Any] = {
            "model": self.name,
            "messages": request.messages,
            limit: room,
        }
        if "temperature" not in unsupported:
            arguments["temperature"] = request.temperature
        if self._settings.is_local and request.temperature and request.schema is None:
            arguments["extra_body"] = _AGAINST_LOOPS
        if request.wants_odds and "logprobs" not in unsupported:
            arguments |= {"logprobs": True, "top_logprobs": 10}
        if request.schema is not None and "schema" not in unsupported:
            arguments = _with_schema(arguments, request.schema)
        started = time.monotonic()
        try:
            response = self._openai.chat.completions.with_raw_response.create(**arguments)
            body = response.http_response.json()
        except (openai.OpenAIError, ValueError, RecursionError) as error:
            raise interpret(error, self._settings.timeout) from None
        return _reply(body, time.monotonic() - started)

    def _described(self, failure: Failure) -> str:
        """Endpoints quote the key that they refuse, and a URL may hold a password."""
        message = f"{self.name} at {self._settings.base_url}: {failure.message}"
        if key := self._settings.api_key:
            message = message.replace(key, "[key]")
        return re.sub(r"(?<=//)[^/\s]*@", "", message)[:600]


def _with_schema(arguments: dict[str, Any], schema: JsonSchema) -> dict[str, Any]:
    """instructor writes the strict request. Its parser is not used: we accept more than we ask."""

    class Response(BaseModel):
        @classmethod
        def model_json_schema(cls, *args: Any, **kwargs: Any) -> JsonSchema:
            return schema

    _, prepared = handle_response_model(Response, mode=Mode.JSON_SCHEMA, **arguments)
    return dict(prepared)


def _reply(body: Any, seconds: float) -> Reply:
    try:
        choice = body["choices"][0]
        message, finish = choice["message"], choice.get("finish_reason")
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(part.get("text") or "" for part in content)
        text = content.encode("utf-8", "backslashreplace").decode()
    except (KeyError, IndexError, TypeError, AttributeError):
        # Some gateways report a provider's failure in the body of an HTTP 200.
        raise Failure(f"its answer is not a chat completion: {body!a}", is_passing=True) from None
    filtered = "the endpoint's content filter stopped it" if finish == "content_filter" else None
    usage = body.get("usage") if isinstance(body.get("usage"), dict) else {}
    return Reply(
        text,
        is_cut_off=finish == "length",
        refusal=str(message.get("refusal") or "").encode(errors="replace").decode() or filtered,
        prompt_tokens=_count(usage.get("prompt_tokens")),
        completion_tokens=_count(usage.get("completion_tokens")),
        seconds=round(seconds, 3),
        odds=_odds(choice),
    )


def _odds(choice: Any) -> dict[str, float]:
    try:
        likeliest = choice["logprobs"]["content"][0]["top_logprobs"]
        return {str(each["token"]): math.exp(min(each["logprob"], 0)) for each in likeliest}
    except (KeyError, IndexError, TypeError, OverflowError):
        return {}


def _count(value: object) -> int | None:
    return value if isinstance(value, int) and 0 <= value < 2**53 else None
