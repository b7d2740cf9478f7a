"""Read a streamed answer, and put it together as if it had come whole."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from canonlog.engine.llm.completions import answer_so_far, content_and_reasoning


def messages_in(pieces: Iterable[bytes]) -> Iterator[Any]:
    """Yields the JSON of server-sent events, of JSON Lines, or of a body that was not streamed.

    Raises ValueError if what is left at the end is no JSON.
    """
    waiting = b""
    for line in _lines(pieces):
        if line.startswith((b":", b"event:", b"id:", b"retry:")):
            continue
        if (line := line.removeprefix(b"data:").strip()) == b"[DONE]":
            return
        waiting += line
        try:
            message = json.loads(waiting)
        except ValueError:
            continue  # A message may run over several lines.
        waiting = b""
        yield message
    if waiting:
        json.loads(waiting)


def _lines(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Split as bytes, since text would also be split at a U+2028 within a message."""
    rest = b""
    for piece in pieces:
        *whole, rest = (rest + piece).split(b"\n")
        yield from whole
    yield rest


def gathered(chunks: Iterable[Any], on_text: Callable[[str], None]) -> Any:
    """Joins chunks into the body of one completion, and tells `on_text` as its answer grows.

    A chunk that is an error, or no part of a completion, is given as it is.
    """
    content = reasoning = refusal = shown = ""
    ending: dict[str, Any] = {}
    usage = None
    for chunk in chunks:
        if not isinstance(chunk, dict) or chunk.get("error"):
            return chunk
        usage = chunk.get("usage") or usage
        try:
            choice = (chunk.get("choices") or [{}])[0]
            delta = choice.get("delta") or choice.get("message") or {}
            said, thought = content_and_reasoning(delta)
            content, reasoning = content + said, reasoning + thought
            refusal += delta.get("refusal") or ""
        except (KeyError, TypeError, AttributeError):
            return chunk
        ending |= {key: choice[key] for key in ("finish_reason", "error") if choice.get(key)}
        if said and (answer := answer_so_far(content)) != shown:
            on_text(shown := answer)
    message = {"content": content, "reasoning": reasoning, "refusal": refusal}
    return {"choices": [{"message": message, **ending}], "usage": usage}
