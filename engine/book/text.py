"""Text cut to size."""

import math
import unicodedata

from canonlog.engine.llm import estimate_tokens
from canonlog.engine.text import ends_sentence, sentence_spans


def paragraphs(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def sentences(text: str) -> list[str]:
    return [line[start:end] for line in paragraphs(text) for start, end in sentence_spans(line)]


def whole_sentences(text: str) -> str:
    """Without an unfinished last sentence, unless that is all there is."""
    spans = sentence_spans(text)
    return text[: spans[-2][1]] if len(spans) > 1 and not ends_sentence(text) else text


def one_line(text: str) -> str:
    """So that no stored text can pass for a line of a prompt."""
    kept = (c for c in text if c.isspace() or unicodedata.category(c) != "Cc")
    return " ".join((text if text.isprintable() else "".join(kept)).split())


def clip(text: str, tokens: int) -> str:
    """On one line, and within a number of tokens."""
    text = one_line(text)
    if (size := estimate_tokens(text)) <= tokens:
        return text
    while size > tokens:
        text = text[: math.floor(len(text) * tokens / (size + 1))]
        size = estimate_tokens(text)
    return text + "…"
