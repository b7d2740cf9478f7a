"""bAbI sets 1, 2 and 8 (Weston et al., Facebook AI Research), answered from projected state.

The model sees the story and never the question. The world starts with the cast alone.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from canonlog.benchmark.reading.domain import narrative_reading
from canonlog.benchmark.reading.labelled import share
from canonlog.benchmark.recording import ReplayableModel
from canonlog.compiler import bare
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Model
from canonlog.engine.reading import Reader, stage_for
from canonlog.engine.store import (
    Ledger,
    field_history,
    scratch_world,
    take_snapshot,
)
from canonlog.engine.text import read_text

_LINE = re.compile(r"(\d+) ([^\t]+)(?:\t([^\t]+)\t([\d ]+))?")


class Line(NamedTuple):
    number: int
    text: str
    answer: str | None
    support: frozenset[int]


class Answer(NamedTuple):
    text: str
    # The lines that the quotes behind it are from.
    lines: frozenset[int]


def run(
    model: Model,
    file: Path,
    questions: int = 100,
    skip: int = 0,
    replies: Path | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Quotes are right if each is from a line that the data set gives as support."""
    lines, recorded = lines_in(file), ReplayableModel(model, replies)
    domain = narrative_reading(("location", "holder")) | {"entities": cast_of(lines)}
    domain |= {"constraints": [], "never": [], "book": {}}
    asked = right = quoted = rightly_quoted = words = 0
    starts = [n for n, line in enumerate(lines) if line.number == 1]
    if skip >= len(starts):
        raise InputError(f"{file} has only {len(starts)} stories")
    for question, answer, told in _graded(Reader(recorded), domain, lines[starts[skip] :]):
        asked, words = asked + 1, words + told
        if sorted(answer.text.split(",")) == sorted((question.answer or "").split(",")):
            right += 1
            quoted += bool(answer.lines)
            rightly_quoted += bool(answer.lines) and answer.lines <= question.support
        on_progress(asked, questions)
        if asked == questions:
            break
    usage = {
        f"{k}_per_1000_words": round(v * 1000 / words) for k, v in vars(recorded.usage).items()
    }
    shares = {"accuracy": share(right, asked), "quote_accuracy": share(rightly_quoted, quoted)}
    return {"model": model.name, "questions": asked, **shares, "quoted": quoted, **usage}


def _graded(
    reader: Reader, domain: dict[str, Any], lines: list[Line]
) -> Iterator[tuple[Line, Answer, int]]:
    """Each question, its answer, and the number of words read since the last."""
    starts = [n for n, line in enumerate(lines) if line.number == 1]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        with scratch_world(domain) as ledger:
            story, told = _Story(ledger), 0
            for is_told, run in groupby(lines[start:end], lambda line: line.answer is None):
                if is_told:
                    told = story.read(reader, list(run))
                    continue
                for question in run:
                    yield question, story.answer(question.text), told
                    told = 0


@dataclass
class _Story:
    ledger: Ledger
    # The line of each quote, by its event and its words.
    sources: dict[tuple[int, str | None], int] = field(default_factory=dict)

    def read(self, reader: Reader, lines: list[Line]) -> int:
        text = "\n".join(line.text for line in lines)
        with self.ledger.view() as (_, domain, state):
            stage = stage_for(text, domain, state)
        # An event each, so that "where was she when she dropped it" is a state of the past.
        for sighting in reader.read(text, stage).changes:
            transaction = {"text": text, "state_changes": [sighting.to_change()]}
            [receipt] = self.ledger.apply([transaction], "reader")
            line = lines[text.count("\n", 0, sighting.span[0])]
            self.sources[receipt.seq or 0, sighting.quote] = line.number
        return len(text.split())

    def answer(self, question: str) -> Answer:
        named = _nouns(question)[-1]
        if question.startswith("What"):
            things = take_snapshot(self.ledger, "obj:*")
            held = [i for i in things if things[i].get("holder") == f"char:{named}"]
            lines = frozenset(n for i in held for n in self._last(i, "holder").lines)
            return Answer(",".join(map(bare, held)) or "nothing", lines)
        if " the " not in question:
            return self._last(f"char:{named}", "location")
        if not (history := field_history(self.ledger, f"obj:{named}", "holder")):
            return Answer("", frozenset())
        step = history[-1]
        place = self._last(step.new or step.old, "location", None if step.new else step.seq)
        return Answer(place.text, place.lines | {self.sources[step.seq, step.quote]})

    def _last(self, entity_id: str, name: str, at: int | None = None) -> Answer:
        if not (history := field_history(self.ledger, entity_id, name, at)):
            return Answer("", frozenset())
        step = history[-1]
        return Answer(bare(step.new), frozenset({self.sources[step.seq, step.quote]}))


def lines_in(file: Path) -> list[Line]:
    found = [_LINE.fullmatch(line.strip()) for line in read_text(file).splitlines() if line.strip()]
    lines = [
        Line(int(m[1]), m[2].strip(), m[3], frozenset(map(int, (m[4] or "").split())))
        for m in found
        if m
    ]
    if len(lines) < len(found) or not any(line.answer for line in lines):
        raise InputError(f"{file} is not a bAbI file")
    return lines


def cast_of(lines: list[Line]) -> dict[str, dict[str, str]]:
    """In bAbI a sentence starts with a person, and a place is what follows "to the"."""
    cast = {}
    for line in (line for line in lines if line.answer is None):
        person, noun = _nouns(line.text)
        cast[f"char:{person}"] = {"name": person.title()}
        cast[f"{'loc' if ' to the ' in line.text else 'obj'}:{noun}"] = {"name": f"the {noun}"}
    return cast


def _nouns(text: str) -> list[str]:
    names = re.findall(r"\b(?!Where|What)[A-Z]\w+|(?<=\bthe )\w+", text)
    return [name.lower() for name in names]
