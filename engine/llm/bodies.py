"""Write the body of a request, in the form that an endpoint can take."""

import logging
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from instructor import Mode
from instructor.processing import handle_response_model
from pydantic import BaseModel

from canonlog.engine.llm.capabilities import Capabilities, Server, Structured
from canonlog.engine.llm.failures import Failure, Kind
from canonlog.engine.llm.model import JsonSchema, Message, Request
from canonlog.engine.llm.prompting import size_of
from canonlog.engine.llm.settings import Settings

logging.getLogger("instructor").addHandler(logging.NullHandler())

# Left to itself in prose, a small model repeats a few lines until it is cut off.
_AGAINST_LOOPS = {"repeat_penalty": 1.06, "repeat_last_n": 256}
# With less room than this for its reply, a request is not worth sending.
_LEAST_REPLY_TOKENS = 200

# For each way of asking, the modes of instructor that give its messages and its response format.
_MODES = {
    Structured.SCHEMA: (Mode.JSON_SCHEMA, Mode.JSON_SCHEMA),
    Structured.SCHEMA_AND_WORDS: (Mode.JSON, Mode.JSON_SCHEMA),
    Structured.JSON: (Mode.JSON, Mode.JSON),
    Structured.WORDS: (Mode.MD_JSON, Mode.MD_JSON),
}


@dataclass(frozen=True)
class Body:
    json: dict[str, Any]
    # In tokens: the reply's limit, and the window that the request and its reply keep within.
    limit: int
    window: int | None
    # Whether more room for reasoning would raise the limit.
    can_grow: bool


def body_for(request: Request, able: Capabilities, settings: Settings) -> Body:
    """Raises Failure if the request cannot fit the endpoint's window."""
    json: dict[str, Any] = {"model": settings.model, "messages": request.messages}
    if request.schema is not None:
        json |= _asking_for(request.schema, request.messages, able.structured)
    if able.has_temperature:
        json["temperature"] = request.temperature
    if able.server and able.is_small and request.temperature and request.schema is None:
        json |= _AGAINST_LOOPS
    if request.wants_odds and able.has_logprobs:
        json |= {"logprobs": True, "top_logprobs": 10}
    if able.skips_reasoning:
        json["reasoning_effort"] = "none"
        if able.server is Server.LLAMA_CPP:
            json["chat_template_kwargs"] = {"enable_thinking": False}
    wanted = (request.max_tokens or settings.max_tokens) + able.thinking_tokens
    limit, window = _fitted(size_of(json["messages"]), wanted, able)
    return Body(json | {able.limit_key: limit}, limit, window, can_grow=limit == wanted)


def _fitted(prompt: int, wanted: int, able: Capabilities) -> tuple[int, int | None]:
    """The reply's limit and the window. Past its window, a server drops text and says nothing."""
    limit = min(wanted, able.longest_reply or wanted)
    if (window := able.window) is None:
        return limit, None
    if prompt + limit > window and able.widest_window:
        # By doubling, since each new size loads the model again.
        window = max(window, min(2 ** (prompt + limit - 1).bit_length(), able.widest_window))
    if prompt + min(limit, _LEAST_REPLY_TOKENS) > window:
        message = f"a request of about {prompt:,} tokens does not fit its context window"
        raise Failure(Kind.OVERFLOW, f"{message} of {window:,}")
    return min(limit, window - prompt), window


def _asking_for(schema: JsonSchema, messages: list[Message], way: Structured) -> dict[str, Any]:
    """instructor writes the request. Its parser is not used: we accept more than we ask."""

    class Response(BaseModel):
        @classmethod
        def model_json_schema(cls, *args: Any, **kwargs: Any) -> JsonSchema:
            return schema

    wording, format = _MODES[way]
    written = {
        mode: handle_response_model(Response, mode=mode, messages=deepcopy(messages))[1]
        for mode in {wording, format}
    }
    return {**written[format], "messages": written[wording]["messages"]}
