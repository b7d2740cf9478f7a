"""A count of tokens that needs no tokenizer, and leans high so that a budget holds."""

import json
import re
from collections.abc import Iterable

from canonlog.engine.llm.model import Message, Request

# Tokenizers keep about five Latin letters to a token, and split digits and punctuation apart.
_PIECE = re.compile(r"[A-Za-z]{1,5}|[!-~\n]")
_TOKENS_AROUND_A_MESSAGE = 5


def estimate_tokens(text: str) -> int:
    foreign_bytes = len(text.encode("utf-8", "replace")) - len(text.encode("ascii", "ignore"))
    return len(_PIECE.findall(text)) + (2 * foreign_bytes + 2) // 3


def size_of(messages: Iterable[Message]) -> int:
    return sum(estimate_tokens(m["content"]) + _TOKENS_AROUND_A_MESSAGE for m in messages)


def request_size(request: Request) -> int:
    """Counts the messages and the schema, since a hosted model reads both."""
    schema = json.dumps(request.schema, ensure_ascii=False) if request.schema else ""
    return size_of(request.messages) + estimate_tokens(schema)
