"""Between changes as a plan writes them and changes as the compiler resolves them."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any

from canonlog.compiler.effect import Change
from canonlog.compiler.schema import Schema
from canonlog.compiler.transaction import StateChange
from canonlog.compiler.values import (
    Entity,
    Value,
    add,
    has_member,
    identity,
    members,
    same,
    show,
    to_json,
)


def written(changes: Iterable[Change], *, claims: bool) -> list[StateChange]:
    """One member of a set at a time, so that a plan says no more than it means."""
    asked = (change for change in changes if not change.is_consequence)
    return [step for change in asked for step in _steps(change, claims)]


def unclaimed(changes: Iterable[StateChange]) -> list[StateChange]:
    """With no `from` and no `quote`."""
    kept = {"object", "field", "op", "to"}
    return [StateChange(**each.model_dump(include=kept, exclude_unset=True)) for each in changes]


def declared(schema: Schema, entity_id: str, entity: Entity) -> dict[str, Any]:
    """An entity less what goes without saying: its defaults, and what is derived."""
    defaults = schema.defaults(entity_id)
    return {
        name: entity[name]
        for name in differences(schema, entity_id, entity, defaults)
        if name in entity and not schema.is_derived(entity_id, name)
    }


def differences(schema: Schema, entity_id: str, one: Entity, other: Entity) -> list[str]:
    """The fields in which two versions of an entity differ."""

    def differs(name: str) -> bool:
        field = schema.field(entity_id, name)
        is_same = field.same if field and field.is_ordered else same
        return not is_same(one.get(name), other.get(name))

    return list(filter(differs, {**one, **other}))


def applied(change: StateChange, entity: Entity) -> Entity:
    """The entity after a change that is taken on trust."""
    old, new = entity.get(change.field), change.to
    if change.op == "add":
        new = _sum(old or 0, change.to)
    elif change.op != "set":
        kept = [member for member in members(old) if not same(member, change.to)]
        new = [*kept, change.to] if change.op == "append" else kept
    return {**entity, change.field: new}


def _sum(old: Value, amount: Value) -> Value:
    """A decimal is stored as text, which `+` would join."""
    if not (isinstance(old, str) or isinstance(amount, str)):
        return old + amount
    try:
        return to_json(add(Decimal(str(old)), Decimal(str(amount))))
    except ArithmeticError:
        return old


def unreached(
    goals: Iterable[StateChange], entities: Mapping[str, Entity | None]
) -> list[StateChange]:
    """Of several goals for one value, the last counts."""
    final = {(g.object, g.field, g.op != "set" and identity(g.to)): g for g in goals}
    return [goal for goal in final.values() if not _holds(goal, entities.get(goal.object) or {})]


def in_words(change: StateChange) -> str:
    verb = {"append": "gains", "remove": "loses", "add": "grows by"}.get(change.op, "becomes")
    return f"{change.object}.{change.field} {verb} {show(change.to)}"


def _holds(goal: StateChange, entity: Entity) -> bool:
    value = entity.get(goal.field)
    if goal.op == "set":
        return same(value, goal.to)
    return has_member(members(value), goal.to) == (goal.op == "append")


def _steps(change: Change, claims: bool) -> Iterator[StateChange]:
    place: dict[str, Any] = {"object": change.object, "field": change.field}
    if not isinstance(change.old, list) and not isinstance(change.new, list):
        yield StateChange(**place, **({"from_": change.old} if claims else {}), to=change.new)
        return
    had, has = members(change.old), members(change.new)
    yield from (StateChange(**place, op="remove", to=m) for m in had if not has_member(has, m))
    yield from (StateChange(**place, op="append", to=m) for m in has if not has_member(had, m))
