"""Which passages bear on a question.

Nearness in meaning alone would be an easy rival: a state is decided by the last thing to happen to
it. So the nearest passages take turns with the nearest, and the latest, that name what is asked of.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, zip_longest
from typing import Protocol

from canonlog.benchmark.accuracy.arms.texts import Sentences
from canonlog.benchmark.accuracy.corpus.probes import Entities
from canonlog.engine.text import FUNCTION_WORDS, words

# Passages overlap, so that a sentence is always found with the one before it.
_SENTENCES_PER_PASSAGE = 2


class Ranker(Protocol):
    def ranked(self, query: str, passages: Sequence[str]) -> list[int]:
        """The number of every passage, nearest in meaning first."""


class Retriever:
    def __init__(self, ranker: Ranker, cast: Entities) -> None:
        self._ranker = ranker
        self._words = cache(words)
        names = [set(words(e["name"])) - FUNCTION_WORDS for e in cast.values() if "name" in e]
        bearers = Counter(chain.from_iterable(names))
        # Of each name, the words that no other has, if there are any.
        self._names = [(name, {w for w in name if bearers[w] == 1} or name) for name in names]

    def best(self, sentences: Sentences, query: str) -> Iterator[range]:
        count = len(sentences)
        spans = [range(n, min(n + _SENTENCES_PER_PASSAGE, count)) for n in range(count)]
        passages = list(map(sentences.passage, spans))
        nearest = self._ranker.ranked(query, passages)
        asked = set(words(query))
        keywords = {word for name, own in self._names if name <= asked for word in own}
        naming = {n for n, text in enumerate(passages) if keywords.intersection(self._words(text))}
        turns = zip_longest(
            sorted(naming, reverse=True), [n for n in nearest if n in naming], nearest
        )
        return (spans[n] for n in chain.from_iterable(turns) if n is not None)
