"""A count of tokens that needs no tokenizer, and leans high so that a budget holds."""

import re

# Tokenizers keep about five Latin letters to a token, and split digits and punctuation apart.
_PIECE = re.compile(r"[A-Za-z]{1,5}|[!-~\n]")


def estimate_tokens(text: str) -> int:
    foreign_bytes = len(text.encode("utf-8", "replace")) - len(text.encode("ascii", "ignore"))
    return len(_PIECE.findall(text)) + (2 * foreign_bytes + 2) // 3
