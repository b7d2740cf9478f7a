"""A test case: the graded fields, what every arm is told, and what only the grader knows."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any, TypeAlias, TypeVar

from canonlog.compiler import NUMERIC, Entity, Field, Value, members, type_of

T = TypeVar("T")
Entities: TypeAlias = Mapping[str, Entity]

YES, NO, UNKNOWN = "yes", "no", "unknown"

Span: TypeAlias = tuple[int, int]

BREAK = "\n\n"


@dataclass(frozen=True, eq=False)
class FieldProbe:
    """A graded field, or one possible member of a set. Its answers are words, never IDs.

    It is made from the cast alone, so it cannot give its answer away.
    """

    object: str
    field: str
    subject: str
    # What it is called among its subject's fields.
    label: str
    question: str
    # The answer for each value. A number has none.
    words: Mapping[Value, str]
    # The answer for null, where null can be true.
    blank: str | None = None
    member: str | None = None

    @property
    def key(self) -> str:
        return f"{self.object}.{self.field}" + (f"[{self.member}]" if self.member else "")

    @property
    def options(self) -> list[str]:
        return [*self.words.values(), *filter(None, [self.blank])]

    @property
    def is_number(self) -> bool:
        return not self.words

    def answer_in(self, state: Entities) -> str:
        """Return the true answer in a state."""
        value = state[self.object].get(self.field)
        return self.understood(self.member in members(value) if self.member else value)

    def understood(self, said: Value) -> str:
        """Turn a value or a model's words into an answer: "inn" is "the inn"."""
        if said is None:
            return self.blank or UNKNOWN
        if isinstance(said, str | bool) and said in self.words:
            return self.words[said]
        text = str(said).strip(" .").casefold()
        if self.is_number:
            with suppress(InvalidOperation):
                number = Decimal(text.replace(",", ""))
                if number.is_finite() and number.adjusted() < 30:
                    return format(round(number, 6).normalize(), "f")
        exact = [option for option in self.options if option.casefold() == text]
        near = [option for option in self.options if f" {text} " in f" {option.casefold()} "]
        return exact[0] if exact else near[0] if len(near) == 1 else UNKNOWN


Answers: TypeAlias = Mapping[FieldProbe, str]


def by_subject(
    probes: Iterable[FieldProbe], of: Callable[[FieldProbe], T]
) -> dict[str, dict[str, T]]:
    """Group a value for each probe by its entity's name, and then by its label."""
    nested: dict[str, dict[str, T]] = {}
    for probe in probes:
        nested.setdefault(probe.subject, {})[probe.label] = of(probe)
    return nested


def state_json(answers: Answers) -> str:
    """Write answers as the JSON state that prompts show."""

    def value(probe: FieldProbe) -> str | int:
        is_whole = probe.is_number and answers[probe].removeprefix("-").isdecimal()
        return int(answers[probe]) if is_whole else answers[probe]

    return json.dumps(by_subject(answers, value), ensure_ascii=False)


def probes_of(
    entity_id: str, field: Field, cast: Entities, question: str, blank: str | None = None
) -> Iterator[FieldProbe]:
    """Make the probes of one field of one entity."""
    subject = cast[entity_id]["name"]
    named = {i: entity["name"] for i, entity in cast.items() if type_of(i) in field.targets}
    yes_or_no: dict[Value, str] = {True: YES, False: NO}
    if field.is_many:
        for member, name in named.items():
            asked, label = question.format(subject=subject, value=name), f"{field.name} {name}"
            yield FieldProbe(entity_id, field.name, subject, label, asked, yes_or_no, member=member)
        return
    listed = yes_or_no if field.kind == "bool" else named or {v: v for v in field.values}
    words = {} if field.kind in NUMERIC else listed
    asked = question.format(subject=subject)
    yield FieldProbe(entity_id, field.name, subject, field.name, asked, words, blank)


@dataclass(frozen=True)
class CaseBrief:
    """What every arm knows before it reads. The domain and the notes say the same thing."""

    domain: dict[str, Any]
    cast: Entities
    notes: str
    rules: tuple[str, ...]
    probes: tuple[FieldProbe, ...]


@dataclass(frozen=True)
class ChapterGoal:
    """What a written chapter must make happen."""

    instruction: str
    # For the judge: it names what the instruction leaves to be remembered.
    question: str
    # The answers that it changes.
    answers: Answers
    # A text that enacts it and one that does not, by which the judge is itself judged.
    enacted: str
    not_enacted: str


@dataclass(frozen=True)
class AccuracyCase:
    """A text, with the true state before and after it."""

    brief: CaseBrief
    text: str
    # The state when the scene has been set, and at the end of the text.
    opening: Entities
    final: Entities
    # The words that last changed each answer.
    evidence: Mapping[FieldProbe, Span]
    goals: tuple[ChapterGoal, ...] = ()

    def true_answers(self) -> dict[FieldProbe, str]:
        """Return each probe's answer at the end of the text."""
        return {probe: probe.answer_in(self.final) for probe in self.brief.probes}


def changed_answers(
    probes: Iterable[FieldProbe], before: Entities, after: Entities
) -> dict[FieldProbe, str]:
    """Return the new answer of each probe that differs between two states."""
    answers = {probe: probe.answer_in(after) for probe in probes}
    return {probe: now for probe, now in answers.items() if now != probe.answer_in(before)}


class TextBuilder:
    """Builds a text, and notes where each answer was last changed."""

    def __init__(self) -> None:
        self.evidence: dict[FieldProbe, Span] = {}
        self.length = 0
        self._parts: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self._parts)

    def add(self, words: str, *, opens_paragraph: bool, changes: Sequence[FieldProbe] = ()) -> None:
        """Append words, which are the evidence for `changes`."""
        gap = "" if not self._parts else BREAK if opens_paragraph else " "
        start = self.length + len(gap)
        self._parts += gap, words
        self.length = start + len(words)
        self.evidence |= dict.fromkeys(changes, (start, self.length))
