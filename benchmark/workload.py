"""The work that is timed: things pass from hand to hand, under three rules."""

from collections.abc import Iterable
from random import Random
from typing import Any, NamedTuple

from canonlog import Receipt

TYPES = {
    "loc": {},
    "char": {
        "fields": {
            "alive": {"type": "bool", "default": True},
            "location": {"type": "ref", "to": "loc"},
        }
    },
    "obj": {
        "fields": {
            "holder": {"type": "ref", "to": "char"},
            "destroyed": {"type": "bool", "default": False},
        }
    },
}
_CHECKS: dict[str, dict[str, Any]] = {
    "same-place": {
        "type": "equals",
        "field": "holder.location",
        "value": {"field": "holder.location", "at": "before"},
    },
    "taker-lives": {"type": "not_equals", "field": "holder.alive", "value": False},
    "still-whole": {"type": "equals", "field": "destroyed", "value": False},
}
_CHANGES_HANDS = [
    {"type": "changed", "field": "holder"},
    {"type": "exists", "field": "holder", "at": "before"},
]
CONSTRAINTS = [
    {"id": name, "rule": name, "when": _CHANGES_HANDS, "check": {"object": "obj:*", **check}}
    for name, check in _CHECKS.items()
]
_PERSON = {"type": "ref", "to": "char"}
ACTIONS = {
    "give": {
        "params": {"thing": {"type": "ref", "to": "obj"}, "giver": _PERSON, "taker": _PERSON},
        "do": "assert thing.holder == giver\nthing.holder = taker",
    }
}


class Handover(NamedTuple):
    """A thing passing from one person to another."""

    thing: str
    giver: str
    taker: str

    def as_transaction(self) -> dict[str, Any]:
        """Write it as a transaction that claims the giver."""
        change = {"object": self.thing, "field": "holder", "from": self.giver, "to": self.taker}
        return {"state_changes": [change]}

    def as_action(self) -> dict[str, Any]:
        """Write it as a call of `give`, which asserts the giver."""
        arguments = {"thing": self.thing, "giver": self.giver, "taker": self.taker}
        return {"actions": [{"name": "give", "args": arguments}]}


class HandoverStream:
    """An endless, seeded run of legal handovers. Half the entities are people, and half things."""

    def __init__(self, entities: int) -> None:
        self._random = Random(0)
        self.people = [f"char:{n}" for n in range(entities // 2)]
        self.things = [f"obj:{n}" for n in range(entities // 2)]
        self._holders = list(range(len(self.things)))

    def cast(self) -> dict[str, dict[str, Any]]:
        """Return the starting entities."""
        people = {person: {"location": "loc:inn"} for person in self.people}
        things = {thing: {"holder": self.people[n]} for n, thing in enumerate(self.things)}
        return {"loc:inn": {}, **people, **things}

    def domain(self) -> dict[str, Any]:
        """Return the domain, with its cast, three rules and one action."""
        rules = {"constraints": CONSTRAINTS, "actions": ACTIONS}
        return {"types": TYPES, "entities": self.cast(), **rules}

    def take(self, count: int) -> list[Handover]:
        """Draw the next handovers."""
        return [self._next() for _ in range(count)]

    def _next(self) -> Handover:
        thing, people = self._random.randrange(len(self.things)), len(self.people)
        giver = self._holders[thing]
        taker = self._holders[thing] = (giver + self._random.randrange(1, people)) % people
        return Handover(self.things[thing], self.people[giver], self.people[taker])


def require_accepted(receipts: Iterable[Receipt]) -> None:
    """Raise on a rejection, which would flatter the figure."""
    for receipt in receipts:
        if not receipt.ok:
            raise RuntimeError(f"the workload was rejected: {receipt.diagnostics[0].message}")
