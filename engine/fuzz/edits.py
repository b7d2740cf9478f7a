"""The edits that can be made at one place in a state, and a random move built from them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from random import Random
from typing import TypeAlias

from canonlog.compiler import (
    Field,
    Glob,
    Number,
    State,
    Value,
    add,
    exact,
    has_member,
    is_number,
    members,
    reference_key,
)
from canonlog.engine.fuzz.distance import as_date
from canonlog.engine.fuzz.moves import Edit, Move, as_first_value
from canonlog.engine.fuzz.stock import Stock

# An edit, after those that it cannot do without: a new entity to refer to, a reference let go.
Edits: TypeAlias = tuple[Edit, ...]

_MAX_REFERRERS = 8


@dataclass(frozen=True)
class Editor:
    stock: Stock
    state: State
    random: Random

    def of_field(
        self, entity_id: str, field: Field, hints: Sequence[Value] = (), gaps: Sequence[Number] = ()
    ) -> list[Edits]:
        """`hints` are values worth trying, and `gaps` amounts worth adding or taking away."""
        stock, state = self.stock, self.state
        current = (state.entity(entity_id) or {}).get(field.name)
        values = [*hints, *stock.values(field, state, self.random)]
        if field.kind not in ("ref", "enum", "bool"):
            values += [near for value in values for near in _shifted(value, [1])]
            for member in members(field.load(current))[-1:]:
                values += _shifted(member, [1, *gaps, *(add(gap, 1) for gap in gaps)])
        if stock.is_many(field, current):
            had = members(current)
            fresh = [f"x{len(had)}"] if field.kind in ("text", "any") else []
            fitting = stock.fitted(field, values + fresh, state)
            edits = [Edit("append", entity_id, field.name, v) for v in fitting if v not in had]
            edits += (Edit("remove", entity_id, field.name, v) for v in had[-_MAX_REFERRERS:])
        else:
            fitting = stock.fitted(field, values, state) + ([None] if field.nullable else [])
            edits = [Edit("set", entity_id, field.name, v) for v in fitting]
            edits = [edit for edit in edits if not field.same(edit.value, current)]
        return [self._with_new_entities(edit) for edit in edits]

    def of_existence(self, entity_id: str) -> list[Edits]:
        """Its creation, or else its deletion."""
        if self.state.entity(entity_id) is None:
            can_create = self.stock.can_create(entity_id, self.state)
            return [(Edit("create", entity_id),)] if can_create else []
        referrers = list(islice(self.state.find(reference_key(entity_id)), _MAX_REFERRERS + 1))
        if len(referrers) > _MAX_REFERRERS:
            return []
        others = (referrer for referrer in referrers if referrer != entity_id)
        letting_go = (edit for other in others for edit in self._letting_go(other, entity_id))
        return [(*letting_go, Edit("delete", entity_id))]

    def any_move(self) -> Move:
        """Mostly a change to a field that some rule reads. It may well be rejected."""
        stock, random = self.stock, self.random
        if not stock.types:
            return Move()
        glob = Glob(f"{random.choice(stock.types)}:*")
        existing, unused = stock.existing(glob, self.state, random), stock.unused(glob, self.state)
        luck = random.randrange(12)
        if existing and luck == 11:
            edits = self._one_of(self.of_existence(random.choice(existing)))
        elif existing and (luck < 10 or not unused):
            edits = self._any_change(random.choice(existing))
        else:
            edits = tuple(edit for new in unused for edit in self._any_creation(new))
        operations = stock.named("$operation")
        if operations and random.randrange(4) == 3:
            edits += (Edit("caller", "", "$operation", random.choice(operations)),)
        return Move().amended(edits)

    def _any_change(self, entity_id: str) -> Edits:
        fields = self.stock.fields(entity_id)
        read = [field for field in fields if field.name in self.stock.read_fields]
        return self._one_of(self.of_field(entity_id, self.random.choice(fields + read)))

    def _any_creation(self, entity_id: str) -> Iterator[Edit]:
        yield Edit("create", entity_id)
        for field in self.stock.fields(entity_id):
            if self.random.randrange(3) == 2:
                yield from self._one_of(self.of_field(entity_id, field))

    def _one_of(self, options: list[Edits]) -> Edits:
        return self.random.choice(options) if options else ()

    def _with_new_entities(self, edit: Edit) -> Edits:
        named = dict.fromkeys((edit.object, edit.value))
        new = [Edit("create", i) for i in named if self.stock.can_create(i, self.state)]
        return (*new, as_first_value(edit) if Edit("create", edit.object) in new else edit)

    def _letting_go(self, holder: str, target: str) -> Iterator[Edit]:
        entity = self.state.entity(holder) or {}
        for field in self.stock.fields(holder):
            value = entity.get(field.name)
            if field.kind not in ("ref", "any") or not has_member(members(value), target):
                continue
            if isinstance(value, list):
                yield Edit("remove", holder, field.name, target)
            elif field.nullable:
                yield Edit("set", holder, field.name, None)
            else:
                yield from self._one_of(self.of_field(holder, field))


def _shifted(value: Value, amounts: Iterable[Number]) -> list[Value]:
    """A number, or a date in days, moved each way by each amount."""
    signed = [change for amount in amounts for change in (amount, -amount)]
    if is_number(value):
        return [add(exact(value), change) for change in signed]
    shifted = []
    if day := as_date(value):
        for change in signed:
            with suppress(OverflowError):
                shifted.append((day + timedelta(days=int(change))).isoformat())
    return shifted
