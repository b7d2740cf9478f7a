"""Read the body of a chat completion: its answer, its reasoning, how it ended and what it cost."""

import math
import re
from dataclasses import replace
from typing import Any

from canonlog.engine.llm.failures import Failure, FailureKind, error_within
from canonlog.engine.llm.model import Reply, Request
from canonlog.engine.llm.prompting import estimate_tokens

_WHOLE = re.compile(r"stop(_sequence)?|end_turn|eos(_token)?|complete", re.I)
_CUT_OFF = re.compile(r"(model_)?length|max_(output_)?tokens|model_context_window_exceeded", re.I)
_FILTERED = re.compile(r"filter|safety|recitation|prohibited|blocklist|refusal|sensitive", re.I)
_ONE_OBJECT = re.compile(r"\s*\{.*}\s*", re.S)

# How each family of models opens its reasoning, and closes it.
_MARKERS = {
    r"<(?:\w+:)?(?:think|thinking|thought|reasoning)>": (
        r"</(?:\w+:)?(?:think|thinking|thought|reasoning)>"
    ),
    r"<\|channel>": r"<channel\|>",
    r"<\|channel\|>(?!final)": r"<\|channel\|>final[^\n]{0,40}?<\|message\|>",
    r"\[THINK]": r"\[/THINK]",
    "◁think▷": "◁/think▷",
    r"<\|begin_of_thought\|>": r"<\|end_of_thought\|>",
    r"<\|START_THINKING\|>": r"<\|END_THINKING\|>",
}
_OPENS, _CLOSES = (f"(?:{'|'.join(side)})" for side in (_MARKERS, _MARKERS.values()))
_OPENING = re.compile(_OPENS, re.I)
_CLOSING = re.compile(_CLOSES, re.I)
# One that is never closed was cut off.
_BLOCK = re.compile(rf"{_OPENS}.*?(?:{_CLOSES}|\Z)", re.I | re.S)
_AROUND_THE_ANSWER = re.compile(
    r"<\|(?:start\|>assistant|return\|>|end\|>|(?:begin|end)_of_solution\|>|(?:START|END)_RESPONSE\|>)"
)
_HALF_A_MARKER = re.compile(r"(?:<[^\s<>]{0,24}|\[/?[A-Z]{0,5}|◁/?\w{0,5}|[\ud800-\udbff])\Z")
_MOST_BLOCKS_BEFORE_JSON = 20


def read_completion(body: Any, request: Request, seconds: float) -> tuple[Reply, Failure | None]:
    """Reads a response's body. Raises Failure if it is no chat completion.

    With the reply comes why it is not whole, where neither its limit nor a filter stopped it.
    """
    if isinstance(body, dict) and body.get("error"):
        raise error_within(body["error"])
    try:
        choice = body["choices"][0]
        message = choice.get("message") or {}
        text, reasoning = _answer_and_reasoning(message)
        finish = str(choice.get("finish_reason") or "")
    except (KeyError, IndexError, TypeError, AttributeError):
        raise Failure(
            FailureKind.TRANSIENT, f"its answer is not a chat completion: {body!a}"
        ) from None
    is_cut_off = bool(_CUT_OFF.fullmatch(finish))
    if request.schema and not (text.strip() or is_cut_off) and _ONE_OBJECT.fullmatch(reasoning):
        # LM Studio can hold the reasoning to the schema, and then leaves the answer empty.
        text, reasoning = reasoning, ""
    prompt_tokens, completion_tokens, reasoning_tokens = _usage(body.get("usage"))
    reasoning_tokens = reasoning_tokens or estimate_tokens(reasoning)
    if reasoning_tokens and not completion_tokens:
        completion_tokens = reasoning_tokens + estimate_tokens(text)
    reply = Reply(
        _storable(text),
        is_cut_off=is_cut_off,
        refusal=_refusal(message, finish),
        prompt_tokens=prompt_tokens,
        completion_tokens=completion_tokens,
        seconds=round(seconds, 3),
        # After reasoning, the first token is not the answer's.
        odds={} if reasoning_tokens else _odds(choice),
        reasoning_tokens=reasoning_tokens,
    )
    return reply, _failure(choice, finish, reply, request)


def answer_so_far(content: str) -> str:
    """Gives the answer in an unfinished reply, with no reasoning and no half of a marker."""
    return _storable(_without_thinking(_HALF_A_MARKER.sub("", content)))


def with_hidden_reasoning(reply: Reply, limit: int) -> Reply:
    """Counts as reasoning what was charged beyond all that the text could have cost.

    Anthropic neither shows its reasoning nor counts it apart.
    """
    shown = estimate_tokens(reply.text) + reply.text.count("  ")
    rest = min(reply.completion_tokens or 0, limit) - shown
    is_hidden = not reply.reasoning_tokens and rest > 50 + shown // 3
    return replace(reply, reasoning_tokens=rest) if is_hidden else reply


def content_and_reasoning(message: dict[str, Any]) -> tuple[str, str]:
    """Gives a message's text, and the reasoning that the endpoint keeps apart from it."""
    content = message.get("content") or ""
    reasoning = str(message.get("reasoning_content") or message.get("reasoning") or "")
    if isinstance(content, list):
        said = [p for p in content if p.get("type", "text") == "text" and not p.get("thought")]
        reasoning += "".join(str(part) for part in content if part not in said)
        content = "".join(part.get("text") or "" for part in said)
    return content, reasoning


def _answer_and_reasoning(message: dict[str, Any]) -> tuple[str, str]:
    content, reasoning = content_and_reasoning(message)
    answer = _without_thinking(content)
    if answer == content.strip():
        return content, reasoning
    return answer, reasoning + content.replace(answer, "")


def _refusal(message: dict[str, Any], finish: str) -> str | None:
    if refusal := message.get("refusal"):
        return _storable(str(refusal))
    if _FILTERED.search(finish):
        return _storable(f"the endpoint's content filter stopped it ({finish})")
    return None


def _failure(choice: dict[str, Any], finish: str, reply: Reply, request: Request) -> Failure | None:
    if choice.get("error"):
        return error_within(choice["error"])
    # JSON and a single token show for themselves whether they are whole. Prose does not.
    is_evident = not finish and bool(request.schema or request.wants_odds)
    if _WHOLE.fullmatch(finish) or reply.is_cut_off or reply.refusal or is_evident:
        return None
    reason = choice.get("native_finish_reason") or finish or "none"
    return Failure(
        FailureKind.TRANSIENT, f"it broke off its reply, with the finish reason {reason!a}"
    )


def _usage(usage: Any) -> tuple[int | None, int | None, int]:
    """The tokens of the prompt, of all that was written, and of the reasoning within that."""
    prompt, completion = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    details = usage.get("completion_tokens_details") if isinstance(usage, dict) else None
    reasoning = _count(details, "reasoning_tokens") or 0
    # Gemini leaves its reasoning out of every count but the total.
    written = (_count(usage, "total_tokens") or 0) - prompt if prompt else 0
    if written > (completion or 0):
        return prompt, written, max(reasoning, written - (completion or 0))
    return prompt, completion, reasoning


def _count(counts: Any, key: str) -> int | None:
    value = counts.get(key) if isinstance(counts, dict) else None
    return value if isinstance(value, int) and 0 <= value < 2**53 else None


def _odds(choice: Any) -> dict[str, float]:
    try:
        likeliest = choice["logprobs"]["content"][0]["top_logprobs"]
        return {str(each["token"]): math.exp(min(each["logprob"], 0)) for each in likeliest}
    except (KeyError, IndexError, TypeError, OverflowError):
        return {}


def _storable(text: str) -> str:
    """JSON can carry half of a surrogate pair, and UTF-8 cannot."""
    return text.encode("utf-8", "backslashreplace").decode()


def _without_thinking(text: str) -> str:
    """The answer alone. Inside JSON, a marker is only text."""
    for _ in range(_MOST_BLOCKS_BEFORE_JSON):
        text = text.strip()
        if text.startswith(("{", "```")):
            return text
        # Some chat templates open the block themselves, so that a reply holds only its end.
        opening, closing = _OPENING.search(text), _CLOSING.search(text)
        if not closing or (opening and 0 < opening.start() < closing.start()):
            break
        text = text[closing.end() :]
    return _AROUND_THE_ANSWER.sub("", _BLOCK.sub("", text)).strip()
