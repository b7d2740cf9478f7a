"""What the harness asks of an arm, and what it lends to each alike."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

from canonlog.benchmark.accuracy.corpus.case import Brief
from canonlog.benchmark.accuracy.corpus.probes import Entities, Probe
from canonlog.benchmark.accuracy.meter import size_of
from canonlog.compiler import Invalid
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Message, Model, Request, RetryBudget, json_in

_LEAST_ROOM = 150
_CHAPTER_TOKENS = 500


class Answer(NamedTuple):
    value: str
    quote: str | None = None


@dataclass
class Kit:
    model: Model
    brief: Brief
    # For one prompt.
    budget: int
    # Replies that could not be used.
    unusable: int = 0

    def room_beside(self, messages: list[Message]) -> int:
        if (room := self.budget - size_of(messages)) < _LEAST_ROOM:
            raise InputError(
                f"a budget of {self.budget:,} tokens leaves no room for text: "
                f"raise --budget to {self.budget - room + _LEAST_ROOM:,} or more, or lower --size"
            )
        return room

    def json_reply(self, request: Request, key: str) -> dict[str, Any]:
        """Empty, unless it has `key`."""
        try:
            found = json_in(self.model.complete(request, RetryBudget()), frozenset({key}))
        except Invalid:
            found = {}
        self.unusable += key not in found
        return found if key in found else {}

    def writing(self, memory: str, instruction: str) -> list[Message]:
        """With the style and the rules that the canonlog arm has from its domain."""
        style, rules = self.brief.domain["prose"], (f"- {rule}" for rule in self.brief.rules)
        lines = [f"Continue the text. {style}", self.brief.notes, "Rules:", *rules]
        task = f"{memory}\n\nWrite the next chapter, and nothing else. In it: {instruction}"
        return [{"role": "system", "content": "\n".join(lines)}, {"role": "user", "content": task}]

    def chapter(self, memory: str, instruction: str) -> str | None:
        request = Request(self.writing(memory, instruction), max_tokens=_CHAPTER_TOKENS)
        return self.model.complete(request, RetryBudget()).text.strip() or None


class Arm(ABC):
    @abstractmethod
    def read(self, text: str) -> None:
        """Starting from the cast alone."""

    @abstractmethod
    def take_up(self, text: str, state: Entities) -> None:
        """Start at the end of a text. An arm that keeps a state is given the true one."""

    @abstractmethod
    def write(self, instruction: str) -> str | None:
        """The next chapter, if it comes to one."""

    @abstractmethod
    def report(self) -> dict[Probe, Answer]: ...
