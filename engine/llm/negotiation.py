"""Write a request in the form that an endpoint takes, and learn that form from how it answers."""

import json
import logging
import re
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypeAlias

from instructor import Mode
from instructor.processing import handle_response_model
from pydantic import BaseModel

from canonlog.engine.llm.failures import Failure, FailureKind
from canonlog.engine.llm.model import (
    Capabilities,
    JsonSchema,
    Message,
    Reply,
    Request,
    Server,
    Structured,
)
from canonlog.engine.llm.prompting import size_of
from canonlog.engine.llm.settings import Settings
from canonlog.engine.llm.structured import fits_schema

logging.getLogger("instructor").addHandler(logging.NullHandler())

# Left to itself in prose, a small model repeats a few lines until it is cut off.
_REPEAT_PENALTY = {"repeat_penalty": 1.06, "repeat_last_n": 256}
# With less room than this for its reply, a request is not worth sending.
_LEAST_REPLY_TOKENS = 200

# For each way of asking, the modes of instructor that give its messages and its response format.
_MODES = {
    Structured.SCHEMA: (Mode.JSON_SCHEMA, Mode.JSON_SCHEMA),
    Structured.SCHEMA_AND_WORDS: (Mode.JSON, Mode.JSON_SCHEMA),
    Structured.JSON: (Mode.JSON, Mode.JSON),
    Structured.WORDS: (Mode.MD_JSON, Mode.MD_JSON),
}

# New values for some fields of Capabilities.
Adjustment: TypeAlias = dict[str, Any]

LEAST_THINKING_TOKENS, MOST_THINKING_TOKENS = 4096, 32_768

# What an endpoint may not take: the words by which it says so, and what is then done without.
_OPTIONS: dict[str, tuple[str, Adjustment]] = {
    "reasoning_effort": ("reasoning|think", {"skips_reasoning": False}),
    "logprobs": ("logprob", {"has_logprobs": False}),
    "temperature": ("temperature", {"has_temperature": False}),
    "stream_options": ("stream.options|include.usage", {"counts_streams": False}),
    "stream": (r"\bstream", {"can_stream": False}),
}
_FORMAT = re.compile(r"response.format|schema|structured.output|grammar|guided", re.I)
_LIMIT_REACHED = re.compile("output limit was reached")
_LIMIT_TOO_HIGH = re.compile(r"(?=.*max.{0,12}tokens).*(too large|range|at most|maximum|less than)")
_WINDOW = re.compile(r"context (?:length|size|window)(?: is| of)?(?: only)? \(?(\d{3,8})\b", re.I)
_OLLAMA_DEFAULT_WINDOW = 4096


@dataclass(frozen=True)
class RequestBody:
    """A request as it is sent, with the limits that it was fitted to."""

    json: dict[str, Any]
    # In tokens: the reply's limit, and the window that the request and its reply keep within.
    limit: int
    window: int | None
    # Whether more room for reasoning would raise the limit.
    can_grow: bool


def body_for(request: Request, able: Capabilities, settings: Settings) -> RequestBody:
    """Writes a request for an endpoint. Raises Failure if it cannot fit the window."""
    json: dict[str, Any] = {"model": settings.model, "messages": request.messages}
    if request.schema is not None:
        json |= _asking_for(request.schema, request.messages, able.structured)
    if able.has_temperature:
        json["temperature"] = request.temperature
    if able.server and able.is_small and request.temperature and request.schema is None:
        json |= _REPEAT_PENALTY
    if request.wants_odds and able.has_logprobs:
        json |= {"logprobs": True, "top_logprobs": 10}
    if request.on_text and able.can_stream:
        json["stream"] = True
        if able.counts_streams:
            json["stream_options"] = {"include_usage": True}
    if able.skips_reasoning:
        json["reasoning_effort"] = "none"
        if able.server is Server.LLAMA_CPP:
            json["chat_template_kwargs"] = {"enable_thinking": False}
    wanted = (request.max_tokens or settings.max_tokens) + able.thinking_tokens
    limit, window = _fitted(size_of(json["messages"]), wanted, able)
    return RequestBody(json | {able.limit_key: limit}, limit, window, can_grow=limit == wanted)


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
        raise Failure(FailureKind.OVERFLOW, f"{message} of {window:,}")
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
    # It indents a schema that it puts in words, which doubles what that costs.
    indented, compact = (json.dumps(schema, indent=n, ensure_ascii=False) for n in (2, None))
    worded = written[wording]["messages"]
    worded[0]["content"] = worded[0]["content"].replace(indented, compact)
    return {**written[format], "messages": worded}


def adjust_for_failure(failure: Failure, body: RequestBody, able: Capabilities) -> Adjustment:
    """Finds a change that may let a refused request through. None is offered twice."""
    said = failure.complaint
    if failure.kind is FailureKind.OVERFLOW:
        window = int(stated[1]) if (stated := _WINDOW.search(said)) else None
        is_news = window and (able.window is None or window < able.window)
        return {"window": window, "widest_window": None} if is_news else {}
    if able.server is Server.OLLAMA and failure.status in (404, 405):  # A proxy may pass only /v1.
        return {"server": None, "window": _OLLAMA_DEFAULT_WINDOW, "widest_window": None}
    is_invalid = failure.kind is FailureKind.INVALID
    if not (is_invalid or failure.kind is FailureKind.TRANSIENT or failure.status in (404, 501)):
        return {}
    if adjustment := _about_the_limit(said, body, able):
        return adjustment
    sent = [option for key, option in _OPTIONS.items() if key in body.json]
    for sign, adjustment in sent:
        if re.search(sign, said, re.I):
            return adjustment
    if "response_format" in body.json and (is_invalid or _FORMAT.search(said)):
        sent_schema = able.structured in (Structured.SCHEMA, Structured.SCHEMA_AND_WORDS)
        return {"structured": Structured.JSON if sent_schema else Structured.WORDS}
    # Gemini refuses without saying what, so each option that few endpoints have is tried without.
    rare = (adjustment for _, adjustment in sent if "has_temperature" not in adjustment)
    return next(rare, {}) if is_invalid else {}


def _about_the_limit(said: str, body: RequestBody, able: Capabilities) -> Adjustment:
    if _LIMIT_REACHED.search(said):
        return _against_reasoning(body.limit, able) if body.can_grow else {}
    if _LIMIT_TOO_HIGH.match(" ".join(said.split())):
        lower = [n for n in map(int, re.findall(r"\b\d{4,7}\b", said)) if n < body.limit]
        if lower:
            return {"longest_reply": max(lower)}
    if able.limit_key == "max_tokens" and "max_completion_tokens" in said:
        return {"limit_key": "max_completion_tokens"}
    return {}


def adjust_for_reasoning(reply: Reply, body: RequestBody, able: Capabilities) -> Adjustment:
    """Finds a change that leaves the next reply its whole limit, if reasoning ate into this one."""
    used = body.limit if reply.is_cut_off and not reply.text else reply.reasoning_tokens
    return _against_reasoning(used, able) if used > able.thinking_tokens else {}


def adjust_for_ignored_schema(reply: Reply, request: Request, able: Capabilities) -> Adjustment:
    """Puts the schema in the prompt too, if the endpoint took it and then ignored it."""
    is_in_doubt = able.structured is Structured.SCHEMA and able.server is not Server.LLAMA_CPP
    is_whole = not (reply.is_cut_off or reply.refusal)
    if request.schema and is_in_doubt and is_whole and not fits_schema(reply.text, request.schema):
        return {"structured": Structured.SCHEMA_AND_WORDS}
    return {}


def _against_reasoning(used: int, able: Capabilities) -> Adjustment:
    # On one's own machine, reasoning would take minutes for each of many small questions.
    if able.skips_reasoning is None and (able.is_small or able.server):
        return {"skips_reasoning": True}
    room = min(max(3 * used, LEAST_THINKING_TOKENS), MOST_THINKING_TOKENS)
    return {"thinking_tokens": room} if room > able.thinking_tokens else {}
