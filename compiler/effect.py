"""What an accepted transaction does, with nothing left to resolve: all that replay needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from canonlog.compiler.values import Entity, Value


@dataclass(frozen=True, slots=True)
class Change:
    object: str
    field: str
    old: Value
    new: Value
    quote: str | None = None
    span: tuple[int, int] | None = None

    def to_json(self) -> dict[str, Any]:
        data = {"object": self.object, "field": self.field, "from": self.old, "to": self.new}
        return data | {"quote": self.quote, "span": list(self.span)} if self.span else data

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        span = tuple(data["span"]) if "span" in data else None
        return cls(data["object"], data["field"], data["from"], data["to"], data.get("quote"), span)


@dataclass(frozen=True, slots=True)
class Effect:
    """Creates come first, with their first values; then changes; then deletes, with their last."""

    creates: Mapping[str, Entity] = field(default_factory=dict)
    changes: tuple[Change, ...] = ()
    deletes: Mapping[str, Entity] = field(default_factory=dict)

    def fold(self, read: Callable[[str], Entity | None]) -> dict[str, Entity | None]:
        """The entities that this effect touches, as it leaves them."""
        touched = {entity_id: dict(entity) for entity_id, entity in self.creates.items()}
        for change in self.changes:
            if change.object not in touched:
                touched[change.object] = dict(read(change.object) or {})
            touched[change.object][change.field] = change.new
        return {**touched, **dict.fromkeys(self.deletes)}

    def to_json(self) -> dict[str, Any]:
        return {
            "creates": self.creates,
            "changes": [change.to_json() for change in self.changes],
            "deletes": self.deletes,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(data["creates"], tuple(map(Change.from_json, data["changes"])), data["deletes"])
