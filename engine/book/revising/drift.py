"""How the state of a revised story differs from the one that the log has at the same point."""

from dataclasses import dataclass, field
from typing import Self

from canonlog.compiler import Schema, Value
from canonlog.engine.book.changes import changed_fields
from canonlog.engine.book.planning.slots import Entities


@dataclass(frozen=True)
class Drift:
    """`whole` are the entities that only one of the two has, as the revised story has them."""

    values: dict[str, dict[str, Value]] = field(default_factory=dict)
    whole: Entities = field(default_factory=dict)

    @classmethod
    def between(cls, schema: Schema, logged: Entities, revised: Entities) -> Self:
        drift = cls()
        for entity_id in sorted({*logged, *revised}):
            was, now = logged.get(entity_id), revised.get(entity_id)
            if was is now:
                continue
            if was is None or now is None:
                drift.whole[entity_id] = now
            elif names := sorted(changed_fields(schema, entity_id, was, now)):
                drift.values[entity_id] = {name: now.get(name) for name in names}
        return drift

    def __bool__(self) -> bool:
        return bool(self.values or self.whole)

    def less(self, since: "Drift") -> "Drift":
        """Without the values that the log has set `since`."""
        values = {
            i: {name: value for name, value in own.items() if name not in since.values.get(i, ())}
            for i, own in self.values.items()
        }
        return Drift({entity_id: own for entity_id, own in values.items() if own}, self.whole)

    def over(self, logged: Entities) -> Entities:
        """The revised state."""
        entities = logged | self.whole
        for entity_id, values in self.values.items():
            if (entity := entities.get(entity_id)) is not None:
                entities[entity_id] = {
                    k: v for k, v in {**entity, **values}.items() if v is not None
                }
        return entities
