"""Find a quote in a text, white space and quotation marks aside."""

import unicodedata
from functools import cached_property

_QUOTATION_MARKS = frozenset("\"'`‘’‚‛“”„‟«»‹›「」『』〝〞＂＇ʼ")


class QuotedText:
    def __init__(self, text: str) -> None:
        self._text = text

    def span(self, quote: str) -> tuple[int, int] | None:
        """Where the quote first occurs, counted in code points."""
        wanted, _ = _significant(quote)
        if not wanted:
            return None
        if (start := _find_whole(self._text, quote)) >= 0:
            return start, start + len(quote)
        letters, positions = self._letters
        start = _find_whole(letters, wanted)
        return None if start < 0 else (positions[start], positions[start + len(wanted) - 1] + 1)

    @cached_property
    def _letters(self) -> tuple[str, list[int]]:
        return _significant(self._text)


def _find_whole(text: str, part: str) -> int:
    """Never ending between a letter and its accent: "cafe" is not in "café"."""
    start = text.find(part)
    while start >= 0 and unicodedata.combining(text[(end := start + len(part)) : end + 1] or " "):
        start = text.find(part, end)
    return start


def _significant(text: str) -> tuple[str, list[int]]:
    """The characters that count, decomposed so that both Unicode forms match, and their places."""
    letters: list[str] = []
    positions: list[int] = []
    for position, character in enumerate(text):
        if not character.isspace() and character not in _QUOTATION_MARKS:
            decomposed = unicodedata.normalize("NFD", character)
            letters += decomposed
            positions += [position] * len(decomposed)
    return "".join(letters), positions
