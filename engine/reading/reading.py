"""What a passage was found to hold. Everything in it has a quote that is truly in the passage."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from canonlog.compiler import (
    Detail,
    Entity,
    Fault,
    State,
    Value,
    apply_operation,
    as_written,
    shaped,
    show,
)
from canonlog.engine.reading.fields import StateCopy, wording_of
from canonlog.engine.store import Event

_VERBS = {"set": "becomes", "append": "gains", "remove": "loses", "add": "changes by"}


@dataclass(frozen=True)
class ObservedChange:
    """A change that a text tells of. Unless `is_shown`, the text only takes it to be so already."""

    object: str
    field: str
    op: str
    value: Value
    quote: str = ""
    is_shown: bool = True

    @property
    def place(self) -> tuple[str, str]:
        return self.object, self.field

    def applied(self, copy: StateCopy, old: Value) -> Value:
        """Give the field's value after it. Raises a Fault if the field cannot take it."""
        sample = self.value if old is None else old
        kind = wording_of(copy.domain, self.object, self.field, sample).field
        return apply_operation(self.op, kind, old, self.value, as_written)

    def to_json(self) -> dict[str, Any]:
        change = {"object": self.object, "field": self.field, "op": self.op, "to": self.value}
        return change | {"quote": self.quote}

    def __str__(self) -> str:
        return f"{self.object}.{self.field} {_VERBS[self.op]} {show(self.value)}"


class ChangeInTurn(NamedTuple):
    """A change, with the values before and after it."""

    change: ObservedChange
    old: Value
    new: Value

    def contradicts(self, copy: StateCopy) -> bool:
        """Tell whether the text takes for granted what the state has otherwise.

        To fill in a blank, or to be somewhere else by the next scene, contradicts nothing.
        """
        wording = wording_of(copy.domain, *self.change.place, self.new)
        # Free text, such as a list of injuries, is never known to be complete.
        is_blank = self.old is None if self.change.op == "set" else wording.field.kind == "text"
        return not (self.change.is_shown or is_blank or wording.spec.offstage)


def in_turn(changes: Iterable[ObservedChange], copy: StateCopy) -> Iterator[ChangeInTurn]:
    """Take changes in order, passing over any that cannot be made or that changes nothing."""
    values: dict[tuple[str, str], Value] = {}
    for change in changes:
        entity = copy.entities.get(change.object) or copy.domain.schema.defaults(change.object)
        old = values.get(change.place, entity.get(change.field))
        try:
            new = values[change.place] = change.applied(copy, old)
        except Fault:
            continue
        if not copy.domain.schema.require_field(*change.place).same(old, new):
            yield ChangeInTurn(change, old, new)


class Conflict(NamedTuple):
    """Words of a passage that are at odds with a numbered note, or with others of its own."""

    words: str
    quote: str
    against: int | str
    kind: str
    why: str


@dataclass(frozen=True)
class Reading:
    """A passage's cast by ID and name, who is there in person, and what it says of them."""

    cast: Mapping[str, str] = field(default_factory=dict)
    present: tuple[str, ...] = ()
    narrator: str | None = None
    changes: tuple[ObservedChange, ...] = ()
    details: tuple[Detail, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    # Sentences on which more evidence is wanted, each with the words to search for.
    lookups: tuple[tuple[str, str], ...] = ()

    @classmethod
    def recorded(cls, event: Event) -> Self:
        """Give the reading that an ingested section was stored with."""
        record, transaction = event.about["ingest"], event.transaction or {}
        changes = tuple(
            ObservedChange(each["object"], each["field"], each["op"], each["to"], each["quote"])
            for each in transaction["state_changes"]
            if each["object"] in record["cast"]
        )
        details = tuple(shaped(Detail, each) for each in transaction["details"])
        return cls(record["cast"], tuple(record["present"]), record["narrator"], changes, details)

    def to_record(self) -> dict[str, Any]:
        """Give what an event keeps of it, beside the transaction."""
        return {"cast": dict(self.cast), "present": list(self.present), "narrator": self.narrator}

    def newcomers(self, state: State) -> dict[str, Entity]:
        """Give those of the cast that do not exist yet, with their names."""
        return {i: {"name": name} for i, name in self.cast.items() if state.entity(i) is None}

    def transaction(self, text: str, state: State) -> dict[str, Any]:
        """Give the transaction that records it."""
        return {
            "text": text,
            "creates": [{"id": i, **fields} for i, fields in self.newcomers(state).items()],
            "state_changes": [change.to_json() for change in self.changes],
            "details": [detail.model_dump(exclude_defaults=True) for detail in self.details],
        }

    def without(self, changes: Iterable[ObservedChange | None]) -> Self:
        """Give it less some of its changes."""
        dropped = list(changes)
        return replace(self, changes=tuple(each for each in self.changes if each not in dropped))
