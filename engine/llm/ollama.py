"""Ollama's own API. Its OpenAI-compatible one cannot widen a window that starts at 4,096 tokens,
and drops the oldest messages of a request that does not fit."""

from typing import Any

from canonlog.engine.llm.bodies import Body
from canonlog.engine.llm.connection import Connection

_AS_THEY_ARE: tuple[str, ...] = ("model", "messages", "logprobs", "top_logprobs")
_OPTIONS = ("temperature", "repeat_penalty", "repeat_last_n")


def chat(connection: Connection, body: Body) -> Any:
    """Takes a request, and gives its answer, as the OpenAI-compatible API would."""
    answer = connection.post(f"{connection.root}/api/chat", _request(body))
    if not isinstance(answer, dict) or not isinstance(message := answer.get("message"), dict):
        return answer
    choice = {
        "message": {"content": message.get("content"), "reasoning": message.get("thinking")},
        "finish_reason": answer.get("done_reason") or "unfinished",
        "logprobs": {"content": answer.get("logprobs")},
    }
    usage = {
        "prompt_tokens": answer.get("prompt_eval_count"),
        "completion_tokens": answer.get("eval_count"),
    }
    return {"choices": [choice], "usage": usage}


def _request(body: Body) -> dict[str, Any]:
    given = body.json
    request = {key: given[key] for key in _AS_THEY_ARE if key in given}
    options = {key: given[key] for key in _OPTIONS if key in given}
    request["options"] = options | {"num_ctx": body.window, "num_predict": body.limit}
    if wanted := given.get("response_format"):
        request["format"] = wanted["json_schema"]["schema"] if "json_schema" in wanted else "json"
    if "reasoning_effort" in given:
        request["think"] = False
    return request | {"stream": False, "truncate": False, "shift": False}
