"""Length, as writers count it."""

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
# A word runs on through its inner punctuation (don't, sea-dog, 3.50), but not through a dash.
_WORD = regex.compile(
    rf"[{_UNSPACED}]|[\p{{L}}\p{{N}}](?:(?!--|\.\.)[^\s–—―…，。、！？：；{_UNSPACED}])*+"
)


def count_words(text: str) -> int:
    """Each character of Chinese or Japanese is a word. Punctuation alone is none."""
    return sum(1 for _ in _WORD.finditer(text))
