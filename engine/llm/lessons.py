"""What an endpoint's refusals and replies show of its capabilities."""

import re
from typing import Any, TypeAlias

from canonlog.engine.llm.bodies import Body
from canonlog.engine.llm.capabilities import Capabilities, Server, Structured
from canonlog.engine.llm.failures import Failure, Kind
from canonlog.engine.llm.model import Reply, Request
from canonlog.engine.llm.replies import fits_schema

# New values for some fields of Capabilities.
Lesson: TypeAlias = dict[str, Any]

LEAST_THINKING_TOKENS, MOST_THINKING_TOKENS = 4096, 32_768

# What an endpoint may not take: the words by which it says so, and what is then done without.
_OPTIONS: dict[str, tuple[str, Lesson]] = {
    "reasoning_effort": ("reasoning|think", {"skips_reasoning": False}),
    "logprobs": ("logprob", {"has_logprobs": False}),
    "temperature": ("temperature", {"has_temperature": False}),
}
_FORMAT = re.compile(r"response.format|schema|structured.output|grammar|guided", re.I)
_LIMIT_REACHED = re.compile("output limit was reached")
_LIMIT_TOO_HIGH = re.compile(r"(?=.*max.{0,12}tokens).*(too large|range|at most|maximum|less than)")
_WINDOW = re.compile(r"context (?:length|size|window)(?: is| of)?(?: only)? \(?(\d{3,8})\b", re.I)
_OLLAMA_DEFAULT_WINDOW = 4096


def from_failure(failure: Failure, body: Body, able: Capabilities) -> Lesson:
    """A change that may let a refused request through. None is offered twice, so they run out."""
    said = failure.complaint
    if failure.kind is Kind.OVERFLOW:
        window = int(stated[1]) if (stated := _WINDOW.search(said)) else None
        is_news = window and (able.window is None or window < able.window)
        return {"window": window, "widest_window": None} if is_news else {}
    if able.server is Server.OLLAMA and failure.status in (404, 405):  # A proxy may pass only /v1.
        return {"server": None, "window": _OLLAMA_DEFAULT_WINDOW, "widest_window": None}
    if failure.kind not in (Kind.INVALID, Kind.PASSING) and failure.status not in (404, 501):
        return {}
    if lesson := _about_the_limit(said, body, able):
        return lesson
    sent = [option for key, option in _OPTIONS.items() if key in body.json]
    if named := next((lesson for sign, lesson in sent if re.search(sign, said, re.I)), None):
        return named
    if "response_format" in body.json and (failure.kind is Kind.INVALID or _FORMAT.search(said)):
        return {"structured": Structured.JSON if able.structured.sends_schema else Structured.WORDS}
    # Gemini refuses without saying what, so each option that few endpoints have is tried without.
    rare = (lesson for _, lesson in sent if "has_temperature" not in lesson)
    return next(rare, {}) if failure.kind is Kind.INVALID else {}


def _about_the_limit(said: str, body: Body, able: Capabilities) -> Lesson:
    if _LIMIT_REACHED.search(said):
        return _against_reasoning(body.limit, able) if body.can_grow else {}
    if _LIMIT_TOO_HIGH.match(" ".join(said.split())):
        lower = [n for n in map(int, re.findall(r"\b\d{4,7}\b", said)) if n < body.limit]
        if lower:
            return {"longest_reply": max(lower)}
    if able.limit_key == "max_tokens" and "max_completion_tokens" in said:
        return {"limit_key": "max_completion_tokens"}
    return {}


def from_reasoning(reply: Reply, body: Body, able: Capabilities) -> Lesson:
    """A change that leaves the next reply its whole limit, if reasoning took some of this one's."""
    used = body.limit if reply.is_cut_off and not reply.text else reply.reasoning_tokens
    return _against_reasoning(used, able) if used > able.thinking_tokens else {}


def from_form(reply: Reply, request: Request, able: Capabilities) -> Lesson:
    """Some endpoints take a schema and ignore it. The prompt must then state it."""
    is_in_doubt = able.structured is Structured.SCHEMA and able.server is not Server.LLAMA_CPP
    is_whole = not (reply.is_cut_off or reply.refusal)
    if request.schema and is_in_doubt and is_whole and not fits_schema(reply.text, request.schema):
        return {"structured": Structured.SCHEMA_AND_WORDS}
    return {}


def _against_reasoning(used: int, able: Capabilities) -> Lesson:
    # On one's own machine, reasoning would take minutes for each of many small questions.
    if able.skips_reasoning is None and (able.is_small or able.server):
        return {"skips_reasoning": True}
    room = min(max(3 * used, LEAST_THINKING_TOKENS), MOST_THINKING_TOKENS)
    return {"thinking_tokens": room} if room > able.thinking_tokens else {}
