"""Wrap a model to count what it uses, or to keep its replies so that a run can be replayed."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from canonlog.engine.errors import CanonlogError, InputError, ModelError
from canonlog.engine.llm import (
    Capabilities,
    Model,
    ModelWrapper,
    Reply,
    Request,
    RetryBudget,
    assumed_capabilities,
    estimate_tokens,
    size_of,
)
from canonlog.engine.text import read_lines


class ReplyFile:
    """Replies by request, a line to each. With no file, they are kept in memory."""

    def __init__(self, file: Path | None) -> None:
        self._file = file
        self._replies: dict[str, dict[str, Any]] = {}
        for line in read_lines(file) if file and file.exists() else ():
            with suppress(ValueError, KeyError, TypeError):  # A kill may have cut a line short.
                entry = json.loads(line)
                self._replies[entry["request"]] = entry["reply"]

    def __contains__(self, request: object) -> bool:
        return _key(request) in self._replies

    def reply_to(self, request: object, ask: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """Return the kept reply, or call `ask` and keep its reply."""
        if (key := _key(request)) not in self._replies:
            self._replies[key] = ask()
            self._keep({"request": key, "reply": self._replies[key]})
        return self._replies[key]

    def _keep(self, entry: dict[str, Any]) -> None:
        if self._file:
            try:
                with self._file.open("a") as stream:
                    stream.write("\n" + json.dumps(entry))
            except OSError as error:
                raise InputError(f"cannot write {self._file}: {error.strerror}") from error


def _key(request: object) -> str:
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()[:24]


class _PrefixCache:
    """Stands for an endpoint that keeps its last prompt."""

    def __init__(self) -> None:
        self._last = ""

    def uncached(self, request: Request, prompt_tokens: int) -> int:
        prompt = json.dumps(request.messages)
        shared = len(os.path.commonprefix([prompt, self._last]))  # noqa: RUF071 - Not paths.
        self._last = prompt
        return round(prompt_tokens * (1 - shared / len(prompt)))


class ReplayableModel(ModelWrapper):
    """A model whose replies are kept in a file, so that no request is sent twice."""

    def __init__(self, model: Model, file: Path | None) -> None:
        super().__init__(model)
        self._replies = ReplyFile(file)

    @property
    def capabilities(self) -> Capabilities:
        """A replay has no endpoint to ask, so a size that only the endpoint told is kept too."""
        able, key = self.model.capabilities, [self.name, "size"]
        if key in self._replies or able.is_small != assumed_capabilities(self.name).is_small:
            return replace(able, **self._replies.reply_to(key, lambda: {"is_small": able.is_small}))
        return able

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        kept = self._replies.reply_to(
            [self.name, asdict(request)], lambda: asdict(self.model.complete(request, retries))
        )
        return Reply(**kept)


class EndpointFailed(CanonlogError):
    """The endpoint failed. It is no ModelError, which an arm might catch and be marked down for."""


@dataclass
class CallTotals:
    """The calls and tokens that an arm used."""

    calls: int = 0
    prompt_tokens: int = 0
    uncached_prompt_tokens: int = 0
    completion_tokens: int = 0


def tokens_used(request: Request, reply: Reply) -> tuple[int, int]:
    """Return the tokens read and written, estimating those that the endpoint did not count."""
    read = reply.prompt_tokens or size_of(request.messages)
    return read, reply.completion_tokens or estimate_tokens(reply.text)


class CountingModel(ModelWrapper):
    """A model that adds up its calls, and stops the whole run if the endpoint fails."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.spend = CallTotals()
        self.largest_prompt = 0
        self._cache = _PrefixCache()

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        try:
            reply = self.model.complete(request, retries)
        except ModelError as error:
            message = f"{error.message}. The replies so far are kept: run it again to resume"
            raise EndpointFailed(message) from None
        read, written = tokens_used(request, reply)
        self.largest_prompt = max(self.largest_prompt, size_of(request.messages))
        self.spend.calls += 1
        self.spend.prompt_tokens += read
        self.spend.uncached_prompt_tokens += self._cache.uncached(request, read)
        self.spend.completion_tokens += written
        return reply


@dataclass
class LoggingModel(ModelWrapper):
    """A model that keeps each request and its reply in memory."""

    calls: list[tuple[Request, Reply]] = field(default_factory=list)

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        reply = self.model.complete(request, retries)
        self.calls.append((request, reply))
        return reply
