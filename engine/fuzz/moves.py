"""A transaction as the search handles it: a flat run of edits, easy to add to and take from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from canonlog.compiler import ID, Value

# What a domain with `require_quotes` gets for a text, and for every quote.
_TEXT = "Made by canonlog fuzz."
_ORDER = {"caller": 0, "create": 1, "start": 1, "set": 2, "append": 2, "remove": 2, "delete": 3}


class Edit(NamedTuple):
    """`start` gives a new entity a first value, and `caller` sets `$by` or `$operation`."""

    op: Literal["caller", "create", "start", "set", "append", "remove", "delete"]
    object: str
    field: str = ID
    value: Value = None

    @property
    def is_change(self) -> bool:
        return self.op in ("set", "append", "remove")

    def replaces(self, other: "Edit") -> bool:
        return self.op in ("caller", "start", "set") and self[:3] == other[:3]


@dataclass(frozen=True)
class Move:
    """Its edits stand in the order in which the compiler takes them."""

    edits: tuple[Edit, ...] = ()

    @classmethod
    def of(cls, edits: Iterable[Edit]) -> "Move":
        return cls(tuple(sorted(edits, key=lambda edit: _ORDER[edit.op])))

    @property
    def deeds(self) -> tuple[Edit, ...]:
        """The edits that change state."""
        return tuple(edit for edit in self.edits if edit.op != "caller")

    def creates(self, entity_id: str) -> bool:
        return Edit("create", entity_id) in self.edits

    def preceded_by(self, edits: tuple[Edit, ...]) -> "Move":
        return Move.of((*edits, *self.edits))

    def amended(self, edits: tuple[Edit, ...]) -> "Move":
        """Each edit takes the place of one that sets the same field, or else comes last."""
        result = list(self.edits)
        for edit in edits:
            places = [index for index, old in enumerate(result) if edit.replaces(old)]
            if places:
                result[places[-1]] = edit
            elif edit not in result:
                result.append(edit)
        return Move.of(result)

    def caller(self, usual_by: str) -> dict[str, Value]:
        given = {edit.field: edit.value for edit in self.edits if edit.op == "caller"}
        return {"$by": usual_by, "$operation": None} | given

    def transaction(self, *, with_quotes: bool) -> dict[str, Any]:
        new_ids = (edit.object for edit in self.edits if edit.op == "create")
        creates: dict[str, dict[str, Value]] = {i: {"id": i} for i in new_ids}
        changes = []
        for op, entity_id, field, value in self.deeds:
            if op == "start" and entity_id in creates:
                creates[entity_id][field] = list(value) if isinstance(value, tuple) else value
            elif op in ("set", "append", "remove"):
                change = {"object": entity_id, "field": field, "op": op, "to": value}
                if op == "set":
                    del change["op"]
                changes.append(change | {"quote": _TEXT} if with_quotes else change)
        parts = {
            "operation": self.caller("")["$operation"],
            "text": with_quotes and _TEXT,
            "creates": list(creates.values()),
            "state_changes": changes,
            "deletes": [edit.object for edit in self.edits if edit.op == "delete"],
        }
        return {key: part for key, part in parts.items() if part}


def as_first_value(edit: Edit) -> Edit:
    """The same edit as part of its entity's creation. A tuple stands for a list, to be hashable."""
    value = {"append": (edit.value,), "remove": ()}.get(edit.op, edit.value)
    return Edit("start", edit.object, edit.field, value)
