"""What the rest of the engine knows of a model."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

from canonlog.engine.llm.capabilities import Capabilities

JsonSchema: TypeAlias = dict[str, Any]

RETRIES_PER_TASK = 4


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    messages: list[Message]
    schema: JsonSchema | None = None
    max_tokens: int | None = None
    temperature: float = 0
    wants_odds: bool = False


@dataclass(frozen=True)
class Reply:
    """An answer without its reasoning. `completion_tokens` counts both."""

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
    """The endpoint failures that one task may still retry. All its calls share it, so that
    retries of the transport never multiply with retries of the task."""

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
        for listener in self._listeners:
            listener(reply)


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def capabilities(self) -> Capabilities: ...

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        """Raises ModelError if the endpoint fails for good."""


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
