"""What a text was found to show."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, TypeAlias

from canonlog.compiler import Diagnostic, Severity, Value, same, show
from canonlog.engine.reading.questions import Move

Span: TypeAlias = tuple[int, int]


class Seen(Enum):
    HAPPENING = auto()
    # The text takes it to be so already, and the state does not.
    ALREADY_SO = auto()
    PERHAPS = auto()


@dataclass(frozen=True)
class Sighting:
    move: Move
    seen: Seen
    # The field's value just before, with the text's earlier changes counted.
    old: Value
    span: Span
    quote: str

    @property
    def fills_a_blank(self) -> bool:
        return self.old is None and self.move.op == "set"

    @property
    def contradicts(self) -> bool:
        """To fill in a blank, or to be somewhere else by the next scene, contradicts nothing."""
        is_excused = self.fills_a_blank or self.move.wording.spec.offstage
        return self.seen is Seen.ALREADY_SO and not is_excused

    def to_change(self) -> dict[str, Any]:
        move, (entity_id, name) = self.move, self.move.place
        how = {"from": self.old} if move.op == "set" else {"op": move.op}
        return {"object": entity_id, "field": name, **how, "to": move.value, "quote": self.quote}

    def remark(self, code: str, message: str, severity: Severity = "error") -> Diagnostic:
        place, values = self.move.place, (self.move.value, self.old)
        return Diagnostic(code, message, "", severity, *place, None, *values, quote=self.quote)

    def as_doubt(self) -> Diagnostic:
        return self.remark("unsure", f"the text may show that {described(self.move)}", "warning")

    def as_contradiction(self) -> Diagnostic:
        place, verb = ".".join(self.move.place), "is" if self.move.op == "set" else "includes"
        taken = f"the text takes it that {place} {verb} {show(self.move.value)}"
        return self.remark("contradiction", f"{taken}, but it is {show(self.old)}")


@dataclass(frozen=True)
class Redefinition:
    object: str
    definition: str
    span: Span
    quote: str

    def as_contradiction(self) -> Diagnostic:
        message = (
            f"the text is at odds with the definition of {self.object}: {show(self.definition)}"
        )
        evidence: dict[str, Any] = {"actual": self.definition, "quote": self.quote}
        return Diagnostic(
            "contradiction", message, object=self.object, field="definition", **evidence
        )


@dataclass
class Reading:
    """In the order of the text."""

    sightings: list[Sighting] = field(default_factory=list)
    redefinitions: list[Redefinition] = field(default_factory=list)

    @property
    def changes(self) -> list[Sighting]:
        return [sighting for sighting in self.sightings if sighting.seen is not Seen.PERHAPS]

    @property
    def spans(self) -> list[Span]:
        return sorted({s.span for s in self.sightings} | {r.span for r in self.redefinitions})

    def without(self, spans: Container[Span]) -> "Reading":
        """What followed a dropped change now starts from where that one did."""
        kept = Reading([], [r for r in self.redefinitions if r.span not in spans])
        values: dict[tuple[str, str], Value] = {}
        for sighting in self.sightings:
            move = sighting.move
            old = values.setdefault(move.place, sighting.old)
            new = move.applied_to(old)
            if sighting.span in spans or (not move.is_open and same(old, new)):
                continue
            kept.sightings.append(replace(sighting, old=old))
            if sighting.seen is not Seen.PERHAPS:
                values[move.place] = new
        return kept


def described(move: Move) -> str:
    place = ".".join(move.place)
    if move.is_open:
        return f"{place} changes"
    verb = {"set": "becomes", "append": "gains", "remove": "loses", "add": "changes by"}[move.op]
    return f"{place} {verb} {show(move.value)}"
