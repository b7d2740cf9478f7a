"""The graded fields. A probe is made from the cast alone, so it cannot give its answer away."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import TypeAlias

from canonlog.compiler import NUMERIC, Entity, Field, Value, members, type_of

Entities: TypeAlias = Mapping[str, Entity]

YES, NO, UNKNOWN = "yes", "no", "unknown"


@dataclass(frozen=True, eq=False)
class Probe:
    """One field, or one possible member of a set. Answers are words, and never IDs."""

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
        value = state[self.object].get(self.field)
        return self.understood(self.member in members(value) if self.member else value)

    def understood(self, said: Value) -> str:
        """A value or a model's words as an answer: "inn" is "the inn", and "1,200.0" is 1200."""
        if said is None:
            return self.blank or UNKNOWN
        if isinstance(said, str | bool) and said in self.words:
            return self.words[said]
        text = str(said).strip(" .").casefold()
        if self.is_number:
            with suppress(InvalidOperation):
                if (
                    number := Decimal(text.replace(",", ""))
                ).is_finite() and number.adjusted() < 30:
                    return format(round(number, 6).normalize(), "f")
        exact = [option for option in self.options if option.casefold() == text]
        near = [option for option in self.options if f" {text} " in f" {option.casefold()} "]
        return exact[0] if exact else near[0] if len(near) == 1 else UNKNOWN


def probes_of(
    entity_id: str, field: Field, cast: Entities, question: str, blank: str | None = None
) -> Iterator[Probe]:
    subject = cast[entity_id]["name"]
    named = {i: entity["name"] for i, entity in cast.items() if type_of(i) in field.targets}
    yes_or_no: dict[Value, str] = {True: YES, False: NO}
    if field.is_many:
        for member, name in named.items():
            asked, label = question.format(subject=subject, value=name), f"{field.name} {name}"
            yield Probe(entity_id, field.name, subject, label, asked, yes_or_no, member=member)
        return
    listed = yes_or_no if field.kind == "bool" else named or {v: v for v in field.values}
    words = {} if field.kind in NUMERIC else listed
    asked = question.format(subject=subject)
    yield Probe(entity_id, field.name, subject, field.name, asked, words, blank)
