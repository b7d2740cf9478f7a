"""A transaction as the search handles it, a flat run of edits, and the making of such edits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any, Literal, NamedTuple, TypeAlias

from canonlog.compiler import (
    ID,
    Field,
    Glob,
    Number,
    State,
    Value,
    add,
    has_member,
    is_id,
    members,
    reference_key,
)
from canonlog.engine.fuzz.value_pool import ValuePool, shifted_by

# What a domain with `require_quotes` gets for a text, and for every quote.
_TEXT = "Made by canonlog fuzz."
_MAX_REFERRERS = 8
_ORDER = {"caller": 0, "create": 1, "start": 1, "call": 2, "delete": 4}
_CHANGES = 3


class MoveEdit(NamedTuple):
    """One edit, or one call of the action that `object` names.

    `start` gives a new entity a first value. `caller` sets `$by`, `$operation` or `$dice`.
    """

    op: Literal["caller", "create", "start", "call", "set", "append", "remove", "delete"]
    object: str
    field: str = ID
    value: Value = None

    @classmethod
    def call(cls, action: str, arguments: Mapping[str, Value]) -> "MoveEdit":
        """Make a call. It holds tuples for lists, to be hashable, and leaves out what is null."""
        given = ((k, tuple(v) if isinstance(v, list) else v) for k, v in arguments.items())
        return cls("call", action, value=tuple(pair for pair in given if pair[1] is not None))

    @property
    def arguments(self) -> dict[str, Value]:
        """Those of a call, and none for any other edit."""
        pairs = self.value if self.op == "call" else ()
        return {name: list(value) if isinstance(value, tuple) else value for name, value in pairs}

    @property
    def is_change(self) -> bool:
        return self.op in ("set", "append", "remove")

    @property
    def named(self) -> list[str]:
        """The entities that it changes, or gives as values."""
        values = self.arguments.values() if self.op == "call" else (self.object, self.value)
        return [each for value in values for each in members(value) if is_id(each)]

    def renamed(self, old: str, new: str) -> "MoveEdit":
        """Give the edit with one entity in the place of another."""

        def swapped(value: Value) -> Value:
            if isinstance(value, tuple):
                return tuple(map(swapped, value))
            return new if value == old else value

        return self._replace(object=swapped(self.object), value=swapped(self.value))

    def replaces(self, other: "MoveEdit") -> bool:
        """Whether it sets the same thing as another edit."""
        return self.op in ("caller", "start", "set") and self[:3] == other[:3]


Edits: TypeAlias = tuple[MoveEdit, ...]


@dataclass(frozen=True)
class SearchMove:
    """A transaction as edits, in the order in which the compiler takes them."""

    edits: Edits = ()

    @classmethod
    def of(cls, edits: Iterable[MoveEdit]) -> "SearchMove":
        """Make a move of edits in any order."""
        return cls(tuple(sorted(edits, key=lambda edit: _ORDER.get(edit.op, _CHANGES))))

    @property
    def state_edits(self) -> Edits:
        """The edits that change state."""
        return tuple(edit for edit in self.edits if edit.op != "caller")

    @property
    def call(self) -> MoveEdit | None:
        """The call that it makes, if any."""
        return next((edit for edit in self.edits if edit.op == "call"), None)

    def with_caller(self, name: str, value: Value) -> "SearchMove":
        """Give the move with its `$by`, `$operation` or `$dice` set."""
        return self.amended((MoveEdit("caller", "", name, value),))

    def creates(self, entity_id: str) -> bool:
        """Whether it creates an entity."""
        return MoveEdit("create", entity_id) in self.edits

    def preceded_by(self, edits: Edits) -> "SearchMove":
        """Give the move with some edits before its own."""
        return SearchMove.of((*edits, *self.edits))

    def amended(self, edits: Edits) -> "SearchMove":
        """Add edits. Each takes the place of one that sets the same field, or else comes last."""
        result = list(self.edits)
        for edit in edits:
            places = [index for index, old in enumerate(result) if edit.replaces(old)]
            if places:
                result[places[-1]] = edit
            elif edit not in result:
                result.append(edit)
        return SearchMove.of(result)

    def caller(self, usual_by: str) -> dict[str, Value]:
        """Give its `$by`, its `$operation`, and the seed of its `$dice`."""
        given = {edit.field: edit.value for edit in self.edits if edit.op == "caller"}
        return {"$by": usual_by, "$operation": None, "$dice": ""} | given

    def transaction(self, *, with_quotes: bool) -> dict[str, Any]:
        """Write it as a transaction document."""
        new_ids = (edit.object for edit in self.edits if edit.op == "create")
        creates: dict[str, dict[str, Value]] = {i: {"id": i} for i in new_ids}
        quote = {"quote": _TEXT} if with_quotes else {}
        calls = (edit for edit in self.edits if edit.op == "call")
        changes = []
        for op, entity_id, field, value in self.state_edits:
            if op == "start" and entity_id in creates:
                creates[entity_id][field] = list(value) if isinstance(value, tuple) else value
            elif op in ("set", "append", "remove"):
                change = {"object": entity_id, "field": field, "op": op, "to": value}
                if op == "set":
                    del change["op"]
                changes.append(change | quote)
        parts = {
            "operation": self.caller("")["$operation"],
            "text": with_quotes and _TEXT,
            "creates": list(creates.values()),
            "actions": [{"name": call.object, "args": call.arguments} | quote for call in calls],
            "state_changes": changes,
            "deletes": [edit.object for edit in self.edits if edit.op == "delete"],
        }
        return {key: part for key, part in parts.items() if part}


def as_first_value(edit: MoveEdit) -> MoveEdit:
    """Make an edit part of its entity's creation. A tuple stands for a list, to be hashable."""
    value = {"append": (edit.value,), "remove": ()}.get(edit.op, edit.value)
    return MoveEdit("start", edit.object, edit.field, value)


Trail: TypeAlias = tuple[SearchMove, ...]


@dataclass(frozen=True)
class EditGenerator:
    """Proposes edits to a state, each after those it needs, such as a new entity to refer to."""

    pool: ValuePool
    state: State
    random: Random

    def of_field(
        self, entity_id: str, field: Field, hints: Sequence[Value] = (), gaps: Sequence[Number] = ()
    ) -> list[Edits]:
        """List edits of a field. `hints` are values to try, and `gaps` amounts to move by."""
        pool, state = self.pool, self.state
        current = (state.entity(entity_id) or {}).get(field.name)
        values = [*hints, *pool.values(field, state, self.random)]
        if field.kind not in ("ref", "enum", "bool"):
            values += [near for value in values for near in shifted_by(value, [1])]
            for member in members(field.load(current))[-1:]:
                values += shifted_by(member, [1, *gaps, *(add(gap, 1) for gap in gaps)])
        if pool.is_many(field, current):
            had = members(current)
            fresh = [f"x{len(had)}"] if field.kind in ("text", "any") else []
            fitting = pool.fitted(field, values + fresh, state)
            edits = [MoveEdit("append", entity_id, field.name, v) for v in fitting if v not in had]
            edits += (MoveEdit("remove", entity_id, field.name, v) for v in had[-_MAX_REFERRERS:])
        else:
            fitting = pool.fitted(field, values, state) + ([None] if field.nullable else [])
            edits = [MoveEdit("set", entity_id, field.name, v) for v in fitting]
            edits = [edit for edit in edits if not field.same(edit.value, current)]
        return [self._with_new_entities(edit) for edit in edits]

    def of_existence(self, entity_id: str) -> list[Edits]:
        """List the edits that create an entity, or else delete it."""
        if self.state.entity(entity_id) is None:
            can_create = self.pool.can_create(entity_id, self.state)
            return [(MoveEdit("create", entity_id),)] if can_create else []
        referrers = list(islice(self.state.find(reference_key(entity_id)), _MAX_REFERRERS + 1))
        if len(referrers) > _MAX_REFERRERS:
            return []
        others = (referrer for referrer in referrers if referrer != entity_id)
        unlinking = (edit for other in others for edit in self._unlinking(other, entity_id))
        return [(*unlinking, MoveEdit("delete", entity_id))]

    def any_move(self) -> SearchMove:
        """Make a random move, mostly of a field that some rule reads. It may be rejected."""
        pool, random = self.pool, self.random
        if not pool.types:
            return SearchMove()
        glob = Glob(f"{random.choice(pool.types)}:*")
        existing, unused = pool.existing(glob, self.state, random), pool.unused(glob, self.state)
        luck = random.randrange(12)
        if existing and luck == 11:
            edits = self._one_of(self.of_existence(random.choice(existing)))
        elif existing and (luck < 10 or not unused):
            edits = self._any_change(random.choice(existing))
        else:
            edits = tuple(edit for new in unused for edit in self._any_creation(new))
        operations = pool.named("$operation")
        if operations and random.randrange(4) == 3:
            edits += (MoveEdit("caller", "", "$operation", random.choice(operations)),)
        return SearchMove().amended(edits)

    def _any_change(self, entity_id: str) -> Edits:
        fields = self.pool.fields(entity_id)
        read = [field for field in fields if field.name in self.pool.read_fields]
        return self._one_of(self.of_field(entity_id, self.random.choice(fields + read)))

    def _any_creation(self, entity_id: str) -> Iterator[MoveEdit]:
        yield MoveEdit("create", entity_id)
        for field in self.pool.fields(entity_id):
            if self.random.randrange(3) == 2:
                yield from self._one_of(self.of_field(entity_id, field))

    def _one_of(self, options: list[Edits]) -> Edits:
        return self.random.choice(options) if options else ()

    def _with_new_entities(self, edit: MoveEdit) -> Edits:
        named = dict.fromkeys((edit.object, edit.value))
        new = [MoveEdit("create", i) for i in named if self.pool.can_create(i, self.state)]
        return (*new, as_first_value(edit) if MoveEdit("create", edit.object) in new else edit)

    def _unlinking(self, holder: str, target: str) -> Iterator[MoveEdit]:
        entity = self.state.entity(holder) or {}
        for field in self.pool.fields(holder):
            value = entity.get(field.name)
            if field.kind not in ("ref", "any") or not has_member(members(value), target):
                continue
            if isinstance(value, list):
                yield MoveEdit("remove", holder, field.name, target)
            elif field.nullable:
                yield MoveEdit("set", holder, field.name, None)
            else:
                yield from self._one_of(self.of_field(holder, field))
