"""Measure what one lint costs against a novel's opening, and against a million words.

The text is made-up words, and the reader is simulated, so this gives no accuracy figure.
"""

import json
import random
import re
import time
from collections.abc import Callable, Iterator
from itertools import accumulate, product
from pathlib import Path
from tempfile import TemporaryDirectory

from canonlog.benchmark.reading.steps import WORLD_FILE, Result, new_world, usage_of
from canonlog.benchmark.recording import LoggingModel
from canonlog.compiler import Detail
from canonlog.engine.llm import Capabilities, Reply, Request, RetryBudget
from canonlog.engine.reading import DETAIL_KINDS, MOST_LOOKUPS, SECTION_TOKENS, Reading, chapters_of
from canonlog.engine.store import Ledger, open_world
from canonlog.engine.text import count_words, read_manuscript

_WORDS_PER_NAME, _WORDS_PER_DETAIL = 500, 1000 / 15
_DRAFT_WORDS, _CHAPTER_WORDS = 3400, 3000
_SENTENCE_WORDS, _PARAGRAPH_SENTENCES = 20, 5

_SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprstvz", "aeiou")]
_WORDS = random.Random(0).sample(list(map("".join, product(_SYLLABLES, _SYLLABLES, "nrst"))), 15000)
# Zipf's law, for the words that follow a language's commonest.
_ODDS = list(accumulate(1 / (rank + 30) for rank in range(len(_WORDS))))
_COMMON = ["the", "of", "and", "to", "in", "was", "that", "with", "had", "for", "at", "by"]
_NAMING = re.compile(r"[A-Z][a-z]+o was [^.]+")


def run(sizes: tuple[int, int], note: Callable[[str], None]) -> Result:
    """Lint one draft against canons of two sizes, of which the smaller opens the larger."""
    small, large = (_measure(words, sizes[0], note) for words in sizes)
    ratio = round(large["tokens"] / small["tokens"], 3)
    return {"small": small, "large": large, "ratio_of_tokens": ratio}


def _measure(words: int, shared: int, note: Callable[[str], None]) -> Result:
    note(f"making a canon of {words:,} words")
    logged = LoggingModel(_SimulatedReader())
    with TemporaryDirectory() as scratch, new_world(Path(scratch), logged) as world:
        canon, draft = Path(scratch, "canon.md"), Path(scratch, "draft.md")
        canon.write_text("\n\n".join(_paragraphs(words, has_headings=True)))
        draft.write_text("\n\n".join(_paragraphs(_DRAFT_WORDS, after=shared)))
        with open_world(Path(scratch, WORLD_FILE)) as ledger:
            details = _fill(ledger, canon)
        began = time.process_time()
        world.lint(draft)
        seconds = round(time.process_time() - began, 2)
        size = {"words": words, "people": len(world.state("char:*")), "details": details}
    return size | usage_of(logged) | {"cpu_seconds": seconds}


def _fill(ledger: Ledger, canon: Path) -> int:
    """Write each section as `ingest` would, with no prompts made, and count the details."""
    chapters, count = chapters_of(read_manuscript(canon)), 0
    for section in (each for chapter in chapters for each in chapter.split(SECTION_TOKENS)):
        named = _named(section.text)
        cast = {_id(said): said[0] for said in named}
        chance = random.Random(section.text)
        details = tuple(
            Detail(
                statement=" ".join(said[:12]),
                about=[_id(said)],
                kind=chance.choice(DETAIL_KINDS),
                quote=" ".join(said[:6]),
            )
            for said in chance.choices(
                named, k=round(count_words(section.text) / _WORDS_PER_DETAIL)
            )
        )
        reading = Reading(cast, tuple(cast), details=details)
        with ledger.view() as view:
            transaction = reading.transaction(section.text, view.state)
        record = section.to_record() | reading.to_record()
        [receipt] = ledger.apply([transaction], "model:simulated", about={"ingest": record})
        assert receipt.seq is not None, receipt.diagnostics
        count += len(details)
    return count


def _named(text: str) -> list[list[str]]:
    """The words of each sentence that begins with a name."""
    return [sentence.split() for sentence in _NAMING.findall(text)]


def _id(said: list[str]) -> str:
    return f"char:{said[0].lower()}"


def _paragraphs(words: int, after: int = 0, *, has_headings: bool = False) -> Iterator[str]:
    """Half the sentences begin with a name: the newest, or mostly one of the first few."""
    chance = random.Random(after)

    def sentence(known: int) -> str:
        anyone = int(known ** chance.random()) - 1
        subject = chance.choice(["She", "He", *(_name(n) for n in (known - 1, anyone))])
        rare = chance.choices(_WORDS, cum_weights=_ODDS, k=_SENTENCE_WORDS // 2 - 1)
        rest = (f"{chance.choice(_COMMON)} {word}" for word in rare)
        return f"{subject} was {' '.join(rest)}."

    for done in range(0, words, _SENTENCE_WORDS * _PARAGRAPH_SENTENCES):
        if has_headings and done % _CHAPTER_WORDS == 0:
            yield f"# Chapter {done // _CHAPTER_WORDS + 1}"
        known = (after or done) // _WORDS_PER_NAME + 1
        yield " ".join(sentence(known) for _ in range(_PARAGRAPH_SENTENCES))


def _name(number: int) -> str:
    return f"{_WORDS[-1 - number % len(_WORDS)]}o".capitalize()


class _SimulatedReader:
    """For each excerpt, it asks for every lookup allowed, and gives one conflict to look at."""

    name, capabilities = "simulated", Capabilities()

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        prompt, wanted = request.messages[1]["content"], (request.schema or {})["properties"]
        passage = prompt.partition("Passage:\n")[2].partition("\n\n")[0]
        named, chance = _named(passage), random.Random(passage)

        def some(count: int) -> list[list[str]]:
            return chance.sample(named, min(count, len(named)))

        reply = {
            "lookups": [
                {"quote": " ".join(said[:6]), "search": " ".join([said[0], *said[3::2]])}
                for said in some(MOST_LOOKUPS)
            ],
            "conflicts": [
                {"quote": " ".join(said[:6]), "against": 1, "kind": "trait", "why": "They differ."}
                for said in some(1)
            ],
            "verdicts": [
                {"flag": int(number), "why": "Both can be true.", "verdict": "compatible"}
                for number in re.findall(r"(?m)^Flag (\d+)$", prompt)
            ],
        }
        return Reply(json.dumps({key: reply.get(key) for key in wanted}))
