"""Tell, by place alone, which of a draft's planted errors and decoys a finding is about."""

import re
from collections.abc import Mapping
from typing import Any

from canonlog.benchmark.reading.books import Planted, PlantedBook
from canonlog.engine.errors import InputError
from canonlog.engine.reading import Span
from canonlog.engine.text import read_text, sentence_spans

_WORD = re.compile(r"[^\W_]+")


class PlantedDraft:
    """A draft, and the part of it that a finding must touch for each thing that was planted.

    That is its sentence or, where one sentence has several, its own words.
    """

    def __init__(self, book: PlantedBook) -> None:
        self._text = read_text(book.file("planted"))
        self._lines = [0, *(found.end() for found in re.finditer("\n", self._text))]
        sentences, own = sentence_spans(self._text), []
        for planted in (*book.key.errors, *book.key.decoys):
            if not (span := self._find(planted.quote, self._from_line(planted.line))):
                raise InputError(f"{book.file('planted')} lacks the key's line {planted.line}")
            own.append((planted, span))
        self._targets = []
        for planted, span in own:
            touched = [each for each in sentences if _overlap(each, span)]
            sentence = touched[0][0], touched[-1][1]
            is_alone = sum(_overlap(sentence, other) for _, other in own) == 1
            self._targets.append((planted, sentence if is_alone else span))

    def hit_by(self, finding: Mapping[str, Any]) -> list[Planted]:
        """List what a finding's `words` touch, or its `quote` if it has no words to be found."""
        rest = self._from_line(finding.get("line") or 1)
        quote = self._find(finding.get("quote"), rest)
        span = self._find(finding.get("words"), quote or rest) or quote
        return [planted for planted, target in self._targets if span and _overlap(span, target)]

    def _from_line(self, line: int) -> Span:
        return self._lines[min(max(line, 1), len(self._lines)) - 1], len(self._text)

    def _find(self, quote: str | None, within: Span) -> Span | None:
        """Case and punctuation aside. Of a quote with an ellipsis, its longest part will do."""
        for part in (quote or "", max(re.split(r"\.\.\.|…", quote or ""), key=len)):
            phrase = r"[\W_]+".join(_WORD.findall(part))
            pattern = re.compile(rf"(?<![^\W_]){phrase}(?![^\W_])", re.IGNORECASE)
            if phrase and (found := pattern.search(self._text, *within)):
                return found.span()
        return None


def _overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]
