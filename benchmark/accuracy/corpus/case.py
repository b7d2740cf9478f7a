"""One exam: what every arm is told, and apart from that, what only the grader knows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from canonlog.benchmark.accuracy.corpus.probes import Entities, Probe

Span: TypeAlias = tuple[int, int]

BREAK = "\n\n"


@dataclass(frozen=True)
class Brief:
    """Known before a word is read. The domain and the notes say the same, in two forms."""

    domain: dict[str, Any]
    cast: Entities
    notes: str
    rules: tuple[str, ...]
    probes: tuple[Probe, ...]


@dataclass(frozen=True)
class Goal:
    instruction: str
    # For the judge: it names what the instruction leaves to be remembered.
    question: str
    # The answers that it changes.
    answers: Mapping[Probe, str]
    # A text that enacts it and one that does not, by which the judge is itself judged.
    enacted: str
    not_enacted: str


@dataclass(frozen=True)
class Case:
    brief: Brief
    text: str
    # The state when the scene has been set, and at the end of the text.
    opening: Entities
    final: Entities
    # The words that last changed each answer.
    evidence: Mapping[Probe, Span]
    goals: tuple[Goal, ...] = ()


def changed_answers(probes: Iterable[Probe], before: Entities, after: Entities) -> dict[Probe, str]:
    answers = {probe: probe.answer_in(after) for probe in probes}
    return {probe: now for probe, now in answers.items() if now != probe.answer_in(before)}


class Page:
    """A text being put together, which notes where each answer was last changed."""

    def __init__(self) -> None:
        self.evidence: dict[Probe, Span] = {}
        self.length = 0
        self._parts: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self._parts)

    def add(self, words: str, *, opens_paragraph: bool, changes: Sequence[Probe] = ()) -> None:
        gap = "" if not self._parts else BREAK if opens_paragraph else " "
        start = self.length + len(gap)
        self._parts += gap, words
        self.length = start + len(words)
        self.evidence |= dict.fromkeys(changes, (start, self.length))
