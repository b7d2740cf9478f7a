"""Choose the part of a text that fits a prompt: the latest sentences, or the most relevant."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, Protocol

from canonlog.benchmark.accuracy.cases import BREAK, Entities
from canonlog.benchmark.recording import ReplyFile
from canonlog.engine.errors import ModelError, needing
from canonlog.engine.llm import estimate_tokens
from canonlog.engine.text import FUNCTION_WORDS, sentence_spans, words

_GAP = " […] "

# Passages overlap, so that a sentence is always found with the one before it.
_SENTENCES_PER_PASSAGE = 2

_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"


class SplitText:
    """A text split into sentences, from which parts are chosen to fit a number of tokens."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._spans = sentence_spans(text)

    def __len__(self) -> int:
        return len(self._spans)

    def passage(self, numbers: range) -> str:
        """Return a run of sentences."""
        return self._text[self._spans[numbers[0]][0] : self._spans[numbers[-1]][1]]

    def latest(self, room: int) -> str:
        """Return the last sentences that fit."""
        return self.fitting((range(n, n + 1) for n in reversed(range(len(self)))), room)

    def fitting(self, wanted: Iterable[range], room: int) -> str:
        """Return the first of `wanted` that fit, in text order, with each gap marked."""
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


def split_sections(text: str, room: int) -> Iterator[str]:
    """Cut a text into whole paragraphs where they fit, so a pronoun stays with its name."""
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


class Ranker(Protocol):
    """Orders passages by nearness in meaning to a query."""

    def ranked(self, query: str, passages: Sequence[str]) -> list[int]:
        """Return the number of every passage, nearest first."""


class Retriever:
    """Finds the passages that bear on a question.

    Nearness alone would be an easy rival, since the last event decides a state.
    """

    def __init__(self, ranker: Ranker, cast: Entities) -> None:
        self._ranker = ranker
        self._words = cache(words)
        names = [set(words(e["name"])) - FUNCTION_WORDS for e in cast.values() if "name" in e]
        bearers = Counter(chain.from_iterable(names))
        # Of each name, the words that no other has, if there are any.
        self._names = [(name, {w for w in name if bearers[w] == 1} or name) for name in names]

    def best(self, sentences: SplitText, query: str) -> Iterator[range]:
        """Alternate the nearest passages with the nearest and latest that name the subject."""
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


class MiniLm:
    """A ranker that uses all-MiniLM-L6-v2 (Sentence Transformers), in its ONNX form."""

    def __init__(self) -> None:
        self._vectors: dict[str, Any] = {}

    def ranked(self, query: str, passages: Sequence[str]) -> list[int]:
        import numpy as np

        nearness = np.stack([self._vector(text) for text in passages]) @ self._vector(query)
        return [int(n) for n in np.argsort(-nearness, kind="stable")]

    def _vector(self, text: str) -> Any:
        """One text at a time: with no padding, the mean of the tokens needs no mask."""
        import numpy as np

        if text not in self._vectors:
            tokenizer, session = self._parts
            ids = np.array([tokenizer.encode(text, padding=None).ids], dtype=np.int64)
            masks = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            mean = session.run(["last_hidden_state"], {"input_ids": ids, **masks})[0][0].mean(0)
            self._vectors[text] = mean / np.linalg.norm(mean)
        return self._vectors[text]

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        with needing("bench"):
            from huggingface_hub import hf_hub_download
            from onnxruntime import InferenceSession, SessionOptions
            from tokenizers import Tokenizer
        try:
            files = [
                hf_hub_download(_EMBEDDING_MODEL, name)
                for name in ("tokenizer.json", "onnx/model.onnx")
            ]
        except Exception as error:  # The hub client passes on those of its HTTP library.
            reason = str(error).strip().partition("\n")[0]
            raise ModelError(f"cannot fetch {_EMBEDDING_MODEL}: {reason}") from error
        tokenizer = Tokenizer.from_file(files[0]).compile()
        options = SessionOptions()
        options.intra_op_num_threads = 1  # Idle threads spin, and would slow an embedded model.
        return tokenizer, InferenceSession(files[1], options, providers=["CPUExecutionProvider"])


class RecordedRanker:
    """Keeps a ranker's results for a replay, since floats differ between machines."""

    def __init__(self, ranker: Ranker, file: Path) -> None:
        self._ranker = ranker
        self._replies = ReplyFile(file)

    def ranked(self, query: str, passages: Sequence[str]) -> list[int]:
        kept = self._replies.reply_to(
            [_EMBEDDING_MODEL, query, passages],
            lambda: {"order": self._ranker.ranked(query, passages)},
        )
        return list(kept["order"])
