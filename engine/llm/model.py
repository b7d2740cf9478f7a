"""What the rest of the engine knows of a model: requests, replies and capabilities."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

_SIZE = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z\d])")
_SMALL_BELOW_PARAMETERS = 7e9

JsonSchema: TypeAlias = dict[str, Any]

RETRIES_PER_TASK = 4


class Structured(StrEnum):
    """The ways to ask for JSON. All but the first also state the schema in the prompt."""

    SCHEMA = "schema"
    SCHEMA_AND_WORDS = "schema-and-words"
    JSON = "json"
    WORDS = "words"


class Server(StrEnum):
    """The programs that people run a model with themselves."""

    OLLAMA = "Ollama"
    LLAMA_CPP = "llama.cpp"
    LM_STUDIO = "LM Studio"


@dataclass(frozen=True)
class Capabilities:
    """What one model at one endpoint can do.

    It starts hopeful, and is corrected by what the endpoint tells, refuses and replies.
    """

    # A small model gets its work in smaller pieces.
    is_small: bool = False
    server: Server | None = None
    structured: Structured = Structured.SCHEMA
    has_logprobs: bool = True
    has_temperature: bool = True
    can_stream: bool = True
    counts_streams: bool = True
    # In tokens: a request with its reply, the most that can be asked for instead, and a reply.
    window: int | None = None
    widest_window: int | None = None
    longest_reply: int | None = None
    limit_key: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    # Added to each reply's limit, for reasoning.
    thinking_tokens: int = 0
    # Whether the model is asked not to reason. False once the endpoint has refused that.
    skips_reasoning: bool | None = None


def is_small_size(size: str | float) -> bool | None:
    """Whether a count of parameters, or a text like `3.2B`, is small. None if it states no size."""
    if isinstance(size, str):
        stated = _SIZE.findall(size.lower())
        size = max((float(n) * (1e9 if unit == "b" else 1e6) for n, unit in stated), default=0)
    return size < _SMALL_BELOW_PARAMETERS if size else None


class Message(TypedDict):
    """One turn of a conversation."""

    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    """One call to a model. With a `schema`, the reply is asked for as JSON."""

    messages: list[Message]
    schema: JsonSchema | None = None
    max_tokens: int | None = None
    temperature: float = 0
    wants_odds: bool = False
    # With it the reply is streamed. It is given the whole answer so far, without any reasoning.
    # That mostly grows, and starts again if the request must be repeated.
    on_text: Callable[[str], None] | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Reply:
    """A model's answer, without its reasoning. `completion_tokens` counts both."""

    text: str
    is_cut_off: bool = False
    refusal: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float = 0
    # How likely each first token was, where that was asked for and the endpoint tells.
    odds: Mapping[str, float] = field(default_factory=dict)
    reasoning_tokens: int = 0


Ask: TypeAlias = Callable[[Request], Reply]


@dataclass
class RetryBudget:
    """The endpoint failures that one task may still retry.

    All of a task's calls share it, so that transport retries never multiply with the task's own.
    """

    used: int = 0
    _listeners: list[Callable[[Reply], None]] = field(default_factory=list)

    @property
    def is_spent(self) -> bool:
        return self.used >= RETRIES_PER_TASK

    @contextmanager
    def on_discard(self, listener: Callable[[Reply], None]) -> Iterator[None]:
        """Tells `listener` of each reply that is paid for and not used. It may raise, to stop."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def discard(self, reply: Reply) -> None:
        """Reports a reply that was paid for and is not used."""
        for listener in self._listeners:
            listener(reply)


class Model(Protocol):
    """A model that can be called. Callers go by its `capabilities`, and never by its name."""

    @property
    def name(self) -> str: ...

    @property
    def capabilities(self) -> Capabilities: ...

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        """Answers a request. Raises ModelError if the endpoint fails for good."""


@dataclass
class ModelWrapper:
    """The base of a model that passes its requests on to another."""

    model: Model

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def capabilities(self) -> Capabilities:
        return self.model.capabilities
