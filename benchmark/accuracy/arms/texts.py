"""Cut a text to fit."""

from collections.abc import Iterable, Iterator

from canonlog.benchmark.accuracy.corpus.case import BREAK
from canonlog.engine.llm import estimate_tokens
from canonlog.engine.text import sentence_spans

_GAP = " […] "


class Sentences:
    def __init__(self, text: str) -> None:
        self._text = text
        self._spans = sentence_spans(text)

    def __len__(self) -> int:
        return len(self._spans)

    def passage(self, numbers: range) -> str:
        return self._text[self._spans[numbers[0]][0] : self._spans[numbers[-1]][1]]

    def latest(self, room: int) -> str:
        return self.fitting((range(n, n + 1) for n in reversed(range(len(self)))), room)

    def fitting(self, wanted: Iterable[range], room: int) -> str:
        """The first of `wanted` that fit, in the order of the text, with each gap marked."""
        if estimate_tokens(self._text) <= room:
            return self._text
        chosen: set[int] = set()
        for numbers in wanted:
            new = set(numbers) - chosen
            joins = len({numbers[0] - 1, numbers[-1] + 1, *numbers} & chosen) > 0
            room -= sum(map(self._cost, new)) + (0 if joins else estimate_tokens(_GAP))
            if room < 0:
                break
            chosen |= new
        starts = sorted(n for n in chosen if n - 1 not in chosen)
        ends = sorted(n + 1 for n in chosen if n + 1 not in chosen)
        return _GAP.join(self.passage(range(*run)) for run in zip(starts, ends, strict=True))

    def _cost(self, number: int) -> int:
        """With the white space that leads up to it."""
        start = self._spans[number - 1][1] if number else 0
        return estimate_tokens(self._text[start : self._spans[number][1]])


def sections(text: str, room: int) -> Iterator[str]:
    """Whole paragraphs where they fit, so that a pronoun stays with its name."""
    section = ""
    for paragraph in text.split(BREAK):
        fits = estimate_tokens(paragraph) <= room
        for start, end in [(0, len(paragraph))] if fits else sentence_spans(paragraph):
            piece = (" " if start else BREAK) + paragraph[start:end]
            if section.strip() and estimate_tokens(section + piece) > room:
                yield section.strip()
                section = ""
            section += piece
    yield section.strip()
