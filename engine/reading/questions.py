"""The closed questions that a passage raises: one for each way that a field could have moved."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal, TypeAlias

from canonlog.compiler import (
    Entity,
    Fault,
    Value,
    apply_operation,
    as_written,
    has_member,
    members,
    same,
    show,
    type_of,
)
from canonlog.engine.reading.passages import Passage
from canonlog.engine.reading.stage import Stage
from canonlog.engine.reading.wording import Wording, readable, spoken
from canonlog.engine.text import name_of

Op: TypeAlias = Literal["set", "append", "remove", "add"]

# A passage that only speaks of something half persuades a small model that it is so. These odds,
# like the starter's, were fitted to the embedded model on the benchmark's tuning passages.
_BAR = 0.7
_BAR_FOR_AN_END = 0.87
_BAR_FOR_A_CONTRADICTION = 0.8
_BAR_FOR_A_MOVE_OFFSTAGE = 0.9
# Plans, orders and lies are spoken, so what only speech names needs this many times the odds.
_HEARSAY_ODDS = 2
_DEFINITION_SHOWN = 600


@dataclass(frozen=True, eq=False)
class Move:
    """One way in which one field might change. With `is_open`, the value is yet to be asked for."""

    object: str
    wording: Wording
    op: Op
    value: Value
    is_open: bool = False
    # It is asked about even where no sentence names those that it concerns.
    is_expected: bool = False

    @property
    def place(self) -> tuple[str, str]:
        return self.object, self.wording.field.name

    @property
    def is_stated(self) -> bool:
        """Whether it moves a count by, or to, a known number."""
        return self.wording.is_count and self.value is not None

    @property
    def number(self) -> Decimal:
        return Decimal(str(self.value))

    @property
    def amount(self) -> Decimal:
        """That number as a text would state it."""
        return abs(self.number) if self.op == "add" else self.number

    def shifting(self, by: Decimal) -> "Move":
        """Raises a Fault if the field has no such number."""
        return replace(self, op="add", value=self.wording.field.store_member(by, as_written))

    def applied_to(self, old: Value) -> Value:
        """`old` itself, if the field cannot hold the result."""
        field = replace(self.wording.field, nullable=True)
        try:
            return apply_operation(self.op, field, old, self.value, as_written)
        except Fault:
            return old

    def is_like(self, other: "Move") -> bool:
        is_same_value = self.wording.field.member.same(self.value, other.value)
        return (self.place, self.op) == (other.place, other.op) and is_same_value


@dataclass(frozen=True, eq=False)
class Question:
    text: str
    # The sentences that could show it.
    sentences: tuple[int, ...]
    # The odds of a yes at which it is believed.
    bar: float = _BAR
    # The passage is read from this sentence on.
    start: int = 0
    # A clear no to that question is a no to this one.
    follows: "Question | None" = None


class Questions:
    def __init__(self, passage: Passage, stage: Stage) -> None:
        self._passage = passage
        self._stage = stage

    def moves(self) -> Iterator[Move]:
        for entity_id in self._passage.names:
            entity = self._stage.entities[entity_id]
            for wording in readable(self._stage.domain, entity_id, entity):
                yield from self._moves_of(entity_id, wording, entity.get(wording.field.name))

    def happens(self, move: Move, after: int = -1) -> Question:
        subject, wording, bar = self._called(move.object), move.wording, _BAR_FOR_AN_END
        if move.is_open:
            text, bar = wording.changes(subject), wording.spec.sure
        elif move.op == "add":
            text, bar = wording.shifts(subject, move.number), wording.spec.sure
        elif move.op == "remove":
            text = wording.ends(subject, self._called(move.value))
        elif same(move.value, wording.resting_value):
            text = wording.ends(subject, self._called(self._value_that_ends(move)))
        else:
            text, bar = wording.happens(subject, self._called(move.value)), wording.spec.sure
        if not (move.is_expected or self._passage.hearsay.isdisjoint([move.object, move.value])):
            bar = bar * _HEARSAY_ODDS / (bar * _HEARSAY_ODDS + 1 - bar)
        return Question(text, tuple(n for n in self._sentences(move) if n > after), bar, after + 1)

    def holds(self, move: Move, happens: Question) -> Question | None:
        """Only of a reference: the others have no state to be found in but by coming to it."""
        if move.wording.field.kind != "ref" or move.op == "remove" or move.value is None:
            return None
        text = move.wording.holds(self._called(move.object), self._called(move.value))
        if move.op == "set" and self._stage.value(*move.place) is None:  # It contradicts nothing.
            return Question(text, self._sentences(move))
        if move.wording.spec.offstage:
            return Question(text, self._sentences(move), _BAR_FOR_A_MOVE_OFFSTAGE, follows=happens)
        return Question(text, self._sentences(move), _BAR_FOR_A_CONTRADICTION)

    def ask(self, move: Move) -> str:
        return move.wording.ask(self._called(move.object))

    def redefinitions(self) -> Iterator[tuple[str, Question]]:
        for entity_id, name in self._passage.names.items():
            if definition := self._stage.entities[entity_id].get("definition"):
                meaning = show(definition, _DEFINITION_SHOWN)
                text = f"We know this of {name}: {meaning}. Does the passage say otherwise?"
                yield entity_id, Question(text, self._passage.bearing_on(entity_id))

    def _moves_of(self, entity_id: str, wording: Wording, current: Value) -> Iterator[Move]:
        field = wording.field
        move = Move(entity_id, wording, "append" if field.is_many else "set", None)
        if not wording.is_listable:
            yield from self._stated(move, current) if wording.is_count else ()
            yield replace(move, is_open=True)
        elif field.kind == "bool":
            is_so = wording.resting_value if current is None else current
            yield replace(move, value=not is_so)
            return
        else:
            values = (
                v for v in self._values(entity_id, wording) if not has_member(members(current), v)
            )
            yield from (replace(move, value=value) for value in values)
        if wording.spec.ends and field.is_many:
            yield from (replace(move, op="remove", value=member) for member in members(current))
        elif wording.can_be_emptied and current is not None:
            yield move

    def _stated(self, move: Move, current: Value) -> Iterator[Move]:
        """A number in the text may be a count's change, or its result. A blank count can rise or
        fall only once an earlier number may have filled it."""
        field, passage = move.wording.field, self._passage
        stated = [a for n in passage.bearing_on(move.object) for a in passage.sentences[n].amounts]
        for amount in dict.fromkeys(stated):
            with suppress(Fault):
                if amount > 0 and (current is not None or amount in stated[1:]):
                    yield from (move.shifting(amount), move.shifting(-amount))
                yield replace(move, value=field.store_member(amount, as_written))

    def _values(self, entity_id: str, wording: Wording) -> Iterator[Value]:
        field, entities = wording.field, self._stage.entities
        yield from field.values
        for other in self._passage.names if field.kind == "ref" else ():
            is_of_its_type = not field.targets or type_of(other) in field.targets
            if other != entity_id and is_of_its_type and _has(entities[other], wording.spec.among):
                yield other

    def _value_that_ends(self, move: Move) -> Value:
        if move.wording.field.kind == "bool":
            return not move.value
        return self._stage.value(*move.place)

    def _sentences(self, move: Move) -> tuple[int, ...]:
        is_entity = move.wording.field.kind == "ref" and move.value is not None
        bearing = self._passage.bearing_on(move.object, *([move.value] if is_entity else []))
        stating = bearing
        if move.is_stated:
            stating = tuple(n for n in bearing if move.amount in self._passage.sentences[n].amounts)
        return stating or (bearing or self._passage.bearing_on() if move.is_expected else ())

    def _called(self, value: Value) -> str:
        is_known = isinstance(value, str) and value in self._stage.entities
        own = {value: name_of(value, self._stage.entities[value])} if is_known else {}
        return spoken(value, own | dict(self._passage.names))


def _has(entity: Entity, wanted: Mapping[str, Value]) -> bool:
    return all(same(entity.get(name), value) for name, value in wanted.items())
