"""What differs between two points of a world's history: in the state, and in what was done."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from canonlog.compiler import (
    ActionCall,
    Change,
    Effect,
    Entity,
    Ordered,
    Roll,
    Schema,
    Value,
    all_entities,
    same,
)
from canonlog.engine.store.branches import locate_point
from canonlog.engine.store.ledger import Ledger
from canonlog.engine.store.states import domains_until
from canonlog.engine.text import dump_json


class LoggedCall(NamedTuple):
    """An action call that only one of two points has. It is `undone` if that is the first."""

    seq: int
    by: str
    call: ActionCall
    rolls: tuple[Roll, ...]
    undone: bool

    @property
    def signature(self) -> bytes:
        """What two calls share if one only repeats the other."""
        call = self.call
        return dump_json([call.name, call.args, list(map(str, self.rolls))], sort_keys=True)

    def to_json(self) -> dict[str, Any]:
        call = {"name": self.call.name, "args": self.call.args}
        return {"seq": self.seq, "by": self.by, **call, "undone": self.undone}


@dataclass(frozen=True)
class Difference(Effect):
    """The net effect that leads from one point to another, and the calls on the way."""

    actions: tuple[LoggedCall, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"actions": [call.to_json() for call in self.actions]}


class _Point(NamedTuple):
    ledger: Ledger
    seq: int
    schema: Schema
    entities: dict[str, Entity]

    @classmethod
    def at(cls, ledger: Ledger, at: int | None) -> Self:
        with ledger.view(at) as (seq, domain, state):
            return cls(ledger, seq, domain.schema, {i: dict(e) for i, e in all_entities(state)})

    def calls_after(self, seq: int, *, undone: bool) -> list[LoggedCall]:
        domains = domains_until(self.ledger.store, self.ledger.branch, self.seq)
        if not any(domain.actions for domain in domains):
            return []
        return [
            LoggedCall(event.seq, event.by, call, event.effect.rolls, undone)
            for event in self.ledger.events(seq + 1, self.seq)
            for call in event.actions
        ]


def diff_points(ledger: Ledger, since: str, until: str | None = None) -> Difference:
    """Compare two points, each `SEQ`, `BRANCH` or `BRANCH@SEQ`. `until` defaults to the present."""
    with ledger.store.reading():
        start = locate_point(ledger, since)
        end = (ledger, None) if until is None else locate_point(ledger, until)
        old, new = _Point.at(*start), _Point.at(*end)
        shared = _last_shared(old, new)
        left, taken = old.calls_after(shared, undone=True), new.calls_after(shared, undone=False)
    return Difference(
        {i: entity for i, entity in new.entities.items() if i not in old.entities},
        tuple(_changes(old, new)),
        {i: entity for i, entity in old.entities.items() if i not in new.entities},
        actions=(*_unmatched(left, taken), *_unmatched(taken, left)),
    )


def _changes(old: _Point, new: _Point) -> Iterator[Change]:
    for entity_id, entity in new.entities.items():
        if (earlier := old.entities.get(entity_id)) is None:
            continue
        for name in {**earlier, **entity}:
            was, now = earlier.get(name), entity.get(name)
            fields = (point.schema.field(entity_id, name) for point in (old, new))
            if any(field and field.is_ordered for field in fields):
                was, now = _ordered(was), _ordered(now)
            if not same(was, now):
                yield Change(entity_id, name, was, now)


def _ordered(value: Value) -> Value:
    return Ordered(value) if isinstance(value, list) else value


def _last_shared(a: _Point, b: _Point) -> int:
    """A hash covers all that came before it, so histories that have parted never agree again."""

    def have_parted(seq: int) -> bool:
        return a.ledger.event(seq).hash != b.ledger.event(seq).hash

    return bisect_left(range(1, min(a.seq, b.seq) + 1), True, key=have_parted)


def _unmatched(calls: Sequence[LoggedCall], others: Sequence[LoggedCall]) -> list[LoggedCall]:
    """They are paired off from the end, since a revision repeats the events after its edit."""
    spare, alone = Counter(other.signature for other in others), []
    for call in reversed(calls):
        spare[signature := call.signature] -= 1
        if spare[signature] < 0:
            alone.append(call)
    return alone[::-1]
