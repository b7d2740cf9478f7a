"""What one model at one endpoint can do."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

_SIZE = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z\d])")
_SMALL_BELOW_PARAMETERS = 7e9


class Structured(StrEnum):
    """The ways to ask for JSON. All but the first also state the schema in the prompt."""

    SCHEMA = "schema"
    SCHEMA_AND_WORDS = "schema-and-words"
    JSON = "json"
    WORDS = "words"

    @property
    def sends_schema(self) -> bool:
        return self in (Structured.SCHEMA, Structured.SCHEMA_AND_WORDS)


class Server(StrEnum):
    """The programs that people run a model with themselves."""

    OLLAMA = "Ollama"
    LLAMA_CPP = "llama.cpp"
    LM_STUDIO = "LM Studio"


@dataclass(frozen=True)
class Capabilities:
    """It starts hopeful, and is put right by what the endpoint tells, refuses and replies."""

    # A small model gets its work in smaller pieces.
    is_small: bool = False
    server: Server | None = None
    structured: Structured = Structured.SCHEMA
    has_logprobs: bool = True
    has_temperature: bool = True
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
    """Judges a count of parameters, or a text that states one, as 3.2B does. None if none is."""
    if isinstance(size, str):
        stated = _SIZE.findall(size.lower())
        size = max((float(n) * (1e9 if unit == "b" else 1e6) for n, unit in stated), default=0)
    return size < _SMALL_BELOW_PARAMETERS if size else None
