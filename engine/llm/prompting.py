"""Measure text in tokens, and cut it to size for a prompt."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from canonlog.engine.llm.model import Message, Request

# Tokenizers keep about five Latin letters to a token, and split digits and punctuation apart.
_PIECE = re.compile(r"[A-Za-z]{1,5}|[!-~\n]")
_TOKENS_AROUND_A_MESSAGE = 5


@lru_cache(maxsize=256)  # A prompt's parts are measured again as it is cut to size.
def estimate_tokens(text: str) -> int:
    """Estimates a text's tokens with no tokenizer, leaning high so that a budget holds."""
    foreign_bytes = len(text.encode("utf-8", "replace")) - len(text.encode("ascii", "ignore"))
    return len(_PIECE.findall(text)) + (2 * foreign_bytes + 2) // 3


def size_of(messages: Iterable[Message]) -> int:
    """Estimates the tokens of a conversation."""
    return sum(estimate_tokens(m["content"]) + _TOKENS_AROUND_A_MESSAGE for m in messages)


def request_size(request: Request) -> int:
    """Estimates the tokens of a request's messages and schema, since a hosted model reads both."""
    schema = json.dumps(request.schema, ensure_ascii=False) if request.schema else ""
    return size_of(request.messages) + estimate_tokens(schema)


def one_line(text: str) -> str:
    """Puts text on one line, so that no stored text can pass for a line of a prompt."""
    kept = (c for c in text if c.isspace() or unicodedata.category(c) != "Cc")
    return " ".join((text if text.isprintable() else "".join(kept)).split())


def clip(text: str, tokens: int) -> str:
    """Puts text on one line, and cuts it to a number of tokens."""
    text = one_line(text)
    if (size := estimate_tokens(text)) <= tokens:
        return text
    while size > tokens:
        text = text[: math.floor(len(text) * tokens / (size + 1))]
        size = estimate_tokens(text)
    return text + "…"


def lines_within(lines: Iterable[str], tokens: int) -> list[str]:
    """Returns as many of the first lines as fit in a number of tokens."""
    kept = []
    for line in lines:
        if (tokens := tokens - estimate_tokens(line) - 1) < 0:
            break
        kept.append(line)
    return kept


def bullet_list(title: str, items: Iterable[str], tokens: int) -> str:
    """Lists as many items as fit under a title. With no items there is no title."""
    lines = lines_within((f"- {clip(item, tokens - 5)}" for item in items), tokens)
    return "\n".join([title, *lines]) if lines else ""


def joined(*sections: str, gap: str = "\n\n") -> str:
    """Joins the sections that are not empty."""
    return gap.join(filter(None, sections))


def few_shot(system: str, examples: Mapping[str, str], question: str) -> list[Message]:
    """Puts a question after worked examples, each a question and its answer."""
    messages: list[Message] = [{"role": "system", "content": system}]
    for asked, answer in examples.items():
        messages += {"role": "user", "content": asked}, {"role": "assistant", "content": answer}
    return [*messages, {"role": "user", "content": question}]


def conversation(system: str, user: str) -> list[Message]:
    """Makes a system message and a user's."""
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]
