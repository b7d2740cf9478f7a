"""What an arm is, what all arms share, and canonlog's own arm.

An arm is one of the compared ways to remember a text. None is ever handed the true answers.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from canonlog.benchmark.accuracy.cases import BREAK, CaseBrief, Entities, FieldProbe
from canonlog.benchmark.accuracy.events import change
from canonlog.compiler import Invalid, Value
from canonlog.engine.errors import InputError, ModelError, RejectedError
from canonlog.engine.llm import (
    NULL,
    JsonSchema,
    Message,
    Model,
    Request,
    RetryBudget,
    json_in,
    one_of,
    size_of,
    text_of,
)
from canonlog.engine.play import Task, carry_out
from canonlog.engine.reading import ingest
from canonlog.engine.store import Ledger, field_history, take_snapshot
from canonlog.engine.text import Manuscript, ManuscriptChapter, ManuscriptParagraph

T = TypeVar("T")

LONGEST_QUOTE = 200
QUOTE: JsonSchema = {"anyOf": [text_of(LONGEST_QUOTE), NULL]}

_LEAST_ROOM = 150
_CHAPTER_TOKENS = 500


def answer_schema(probe: FieldProbe, *also: str) -> JsonSchema:
    """Return the JSON Schema of a probe's answer, allowing the words in `also` too."""
    words = [*probe.options, *also]
    if not probe.is_number:
        return one_of(words)
    return {"anyOf": [{"type": "integer"}, one_of(words)]} if words else {"type": "integer"}


def choices(probe: FieldProbe) -> str:
    """List a probe's possible answers for a prompt."""
    return " / ".join(["a number"] * probe.is_number + probe.options)


def quote_in(reply: Mapping[str, Any]) -> str | None:
    """Return a reply's quote, if it is text."""
    return quote if isinstance(quote := reply.get("quote"), str) else None


def by_subject(
    probes: Iterable[FieldProbe], of: Callable[[FieldProbe], T]
) -> dict[str, dict[str, T]]:
    """Group a value for each probe by its entity's name, and then by its label."""
    nested: dict[str, dict[str, T]] = {}
    for probe in probes:
        nested.setdefault(probe.subject, {})[probe.label] = of(probe)
    return nested


def state_json(answers: Mapping[FieldProbe, str]) -> str:
    """Write answers as the JSON state that prompts show."""

    def value(probe: FieldProbe) -> str | int:
        is_whole = probe.is_number and answers[probe].removeprefix("-").isdecimal()
        return int(answers[probe]) if is_whole else answers[probe]

    return json.dumps(by_subject(answers, value), ensure_ascii=False)


class FieldAnswer(NamedTuple):
    """An arm's answer for one field, with the words that it relies on."""

    value: str
    quote: str | None = None


@dataclass
class ArmContext:
    """The model, brief and budget that every arm is given alike."""

    model: Model
    brief: CaseBrief
    # For one prompt.
    budget: int
    # Replies that could not be used.
    unusable: int = 0

    def room_beside(self, messages: list[Message]) -> int:
        """Return the tokens left for text, or raise InputError if they are too few."""
        if (room := self.budget - size_of(messages)) < _LEAST_ROOM:
            raise InputError(
                f"a budget of {self.budget:,} tokens leaves no room for text: "
                f"raise --budget to {self.budget - room + _LEAST_ROOM:,} or more, or lower --size"
            )
        return room

    def json_reply(self, request: Request, key: str) -> dict[str, Any]:
        """Ask for a JSON object. One without `key` counts as unusable, and gives {}."""
        try:
            found = json_in(self.model.complete(request, RetryBudget()), frozenset({key}))
        except Invalid:
            found = {}
        self.unusable += key not in found
        return found if key in found else {}

    def writing(self, memory: str, instruction: str) -> list[Message]:
        """Build a chapter's prompt, with the style and rules of canonlog's domain."""
        style, rules = self.brief.domain["prose"], (f"- {rule}" for rule in self.brief.rules)
        lines = [f"Continue the text. {style}", self.brief.notes, "Rules:", *rules]
        task = f"{memory}\n\nWrite the next chapter, and nothing else. In it: {instruction}"
        return [{"role": "system", "content": "\n".join(lines)}, {"role": "user", "content": task}]

    def chapter(self, memory: str, instruction: str) -> str | None:
        """Have the model write the next chapter."""
        request = Request(self.writing(memory, instruction), max_tokens=_CHAPTER_TOKENS)
        return self.model.complete(request, RetryBudget()).text.strip() or None


class Arm(ABC):
    """A way to remember a text."""

    @abstractmethod
    def read(self, text: str) -> None:
        """Read a text, starting from the cast alone."""

    @abstractmethod
    def take_up(self, text: str, state: Entities) -> None:
        """Start at the end of a text. An arm that keeps a state is given the true one."""

    @abstractmethod
    def write(self, instruction: str) -> str | None:
        """Write the next chapter, or return None on failure."""

    @abstractmethod
    def report(self) -> dict[FieldProbe, FieldAnswer]:
        """Answer every probe."""


class CanonlogArm(Arm):
    """`ingest` reads, `do` writes, and the world's state answers."""

    def __init__(self, context: ArmContext, ledger: Ledger, attempts: int) -> None:
        self._context = context
        self._ledger = ledger
        self._attempts = attempts

    def read(self, text: str) -> None:
        paragraphs = tuple(
            ManuscriptParagraph(p, 2 * n + 1) for n, p in enumerate(text.split(BREAK))
        )
        chapter = ManuscriptChapter("text", len(text.split()), Path("text"), paragraphs)
        try:
            ingest(self._ledger, self._context.model, Manuscript((chapter,), ()))
        except (ModelError, RejectedError):
            # The product stops here for a user too, and is graded on the state that it reached.
            self._context.unusable += 1

    def take_up(self, text: str, state: Entities) -> None:
        """Set the graded fields, with no history, as the prompt-only arm is given them."""
        places = dict.fromkeys((probe.object, probe.field) for probe in self._context.brief.probes)
        changes = [
            change(i, name, state[i][name]) for i, name in places if state[i].get(name) is not None
        ]
        [receipt] = self._ledger.apply([{"state_changes": changes}], "user", allow_violations=True)
        assert receipt.seq is not None, receipt.diagnostics

    def write(self, instruction: str) -> str | None:
        task = Task(instruction, budget=self._context.budget)
        outcome = carry_out(self._ledger, self._context.model, task, attempts=self._attempts)
        self._context.unusable += any(found.code == "bad-reply" for found in outcome.diagnostics)
        return outcome.text if outcome.ok else None

    def report(self) -> dict[FieldProbe, FieldAnswer]:
        state = take_snapshot(self._ledger)
        return {
            probe: FieldAnswer(
                probe.answer_in({probe.object: {}} | state.entities), self._quote(probe)
            )
            for probe in self._context.brief.probes
        }

    def _quote(self, probe: FieldProbe) -> str | None:
        def answer(value: Value) -> str:
            return probe.answer_in({probe.object: {probe.field: value}})

        history = reversed(field_history(self._ledger, probe.object, probe.field))
        return next((step.quote for step in history if answer(step.old) != answer(step.new)), None)
