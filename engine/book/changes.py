"""Convert between the steps that a plan writes and the changes that the compiler makes of them."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, TypeVar

from canonlog.compiler import (
    ActionCall,
    Change,
    Entity,
    Schema,
    Shape,
    StateChange,
    Value,
    add,
    has_member,
    identity,
    is_id,
    members,
    same,
    show,
    to_json,
)
from canonlog.engine.book.plan import Step

S = TypeVar("S", bound=Shape)


def as_state_changes(
    schema: Schema, changes: Iterable[Change], *, claims: bool
) -> list[StateChange]:
    """Write resolved changes as a plan would: one member of a set at a time.

    What followed by rule is left out, since it will follow again. `claims` adds each `from`.
    """
    asked = (change for change in changes if not change.is_consequence)
    return [step for change in asked for step in _steps(schema, change, claims)]


def as_steps(schema: Schema, calls: Iterable[ActionCall], changes: Iterable[Change]) -> list[Step]:
    """Return the plan of a beat that made these calls, and had these changes as its effect."""
    raw = (change for change in changes if change.cause is None)
    return [*without_claims(calls), *as_state_changes(schema, raw, claims=True)]


def without_claims(steps: Iterable[S]) -> list[S]:
    """Return the steps with no `from` and no `quote`."""
    claims = {"from_", "quote"}
    return [s.model_validate(s.model_dump(exclude=claims, exclude_unset=True)) for s in steps]


def named_ids(steps: Iterable[Step]) -> list[str]:
    """Return the IDs that the steps name."""
    named = (s.args.values() if isinstance(s, ActionCall) else (s.object, s.to) for s in steps)
    return [each for values in named for value in values for each in members(value) if is_id(each)]


def changed_values(change: Change) -> list[Value]:
    """Return the values that a change takes away or brings."""
    had, has = members(change.old), members(change.new)
    return [m for m in had if not has_member(has, m)] + [m for m in has if not has_member(had, m)]


def explicit_fields(schema: Schema, entity_id: str, entity: Entity) -> dict[str, Any]:
    """Return an entity's fields, less its defaults and what is derived."""
    defaults = schema.defaults(entity_id)
    return {
        name: entity[name]
        for name in changed_fields(schema, entity_id, entity, defaults)
        if name in entity and not schema.is_derived(entity_id, name)
    }


def changed_fields(schema: Schema, entity_id: str, one: Entity, other: Entity) -> list[str]:
    """Return the fields in which two versions of an entity differ."""

    def differs(name: str) -> bool:
        field = schema.field(entity_id, name)
        is_same = field.same if field and field.is_ordered else same
        return not is_same(one.get(name), other.get(name))

    return list(filter(differs, {**one, **other}))


def apply_unchecked(change: StateChange, entity: Entity) -> Entity:
    """Return the entity after a change, with no rule checked."""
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


def unmet_goals(
    goals: Iterable[StateChange], entities: Mapping[str, Entity | None]
) -> list[StateChange]:
    """Return the key changes that are not in force. Of several for one value, the last counts."""
    final = {(g.object, g.field, g.op != "set" and identity(g.to)): g for g in goals}
    return [goal for goal in final.values() if not _holds(goal, entities.get(goal.object) or {})]


def describe_step(step: Step) -> str:
    """Put a step in words, for a prompt or a person."""
    if isinstance(step, ActionCall):
        return str(step)
    verb = {"append": "gains", "remove": "loses", "add": "grows by"}.get(step.op, "becomes")
    return f"{step.object}.{step.field} {verb} {show(step.to)}"


def _holds(goal: StateChange, entity: Entity) -> bool:
    value = entity.get(goal.field)
    if goal.op == "set":
        return same(value, goal.to)
    return has_member(members(value), goal.to) == (goal.op == "append")


def _steps(schema: Schema, change: Change, claims: bool) -> Iterator[StateChange]:
    place: dict[str, Any] = {"object": change.object, "field": change.field}
    field = schema.field(change.object, change.field)
    had, has = members(change.old), members(change.new)
    is_ordered = bool(field and field.is_ordered)
    if is_ordered and has[: len(had)] == had:
        yield from (StateChange(**place, op="append", to=m) for m in has[len(had) :])
    elif is_ordered or not (isinstance(change.old, list) or isinstance(change.new, list)):
        yield StateChange(**place, **({"from_": change.old} if claims else {}), to=change.new)
    else:
        yield from (StateChange(**place, op="remove", to=m) for m in had if not has_member(has, m))
        yield from (StateChange(**place, op="append", to=m) for m in has if not has_member(had, m))
