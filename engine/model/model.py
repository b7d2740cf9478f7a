"""What the rest of the engine knows of a model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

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
    text: str
    is_cut_off: bool = False
    refusal: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float = 0
    # How likely each first token was, where that was asked for and the endpoint tells.
    odds: Mapping[str, float] = field(default_factory=dict)


Ask: TypeAlias = Callable[[Request], Reply]


@dataclass
class Patience:
    """The endpoint failures that one task may still retry. All its calls share it, so that
    retries of the transport never multiply with retries of the task."""

    retries_used: int = 0

    @property
    def is_spent(self) -> bool:
        return self.retries_used >= RETRIES_PER_TASK


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def complete(self, request: Request, patience: Patience) -> Reply:
        """Raises ModelError if the endpoint fails for good."""
