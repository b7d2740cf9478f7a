"""An effect in words, a line for each thing that it does."""

from canonlog.compiler import Effect, Entity, Ordered, Value, members, show, without


def effect_lines(effect: Effect, limit: int | None = None) -> list[str]:
    """Write a line for each roll, creation, change and deletion, up to `limit`."""
    found = [
        *(f"rolled {roll}" for roll in effect.rolls),
        *(
            _caused(f"+ {entity_id} {spell_fields(new)}".rstrip(), effect.created_by.get(entity_id))
            for entity_id, new in effect.creates.items()
        ),
        *(
            _caused(f"{c.object}.{c.field}: {spell_step(c.old, c.new)}", c.cause)
            for c in effect.changes
        ),
        *(_caused(f"- {i}", effect.deleted_by.get(i)) for i in effect.deletes),
    ]
    if limit is not None and len(found) > limit:
        return [*found[:limit], f"and {len(found) - limit:,} more"]
    return found


def _caused(line: str, cause: str | None) -> str:
    return f"{line}  ({cause})" if cause else line


def spell_fields(entity: Entity) -> str:
    """Write the fields that have a value, as NAME=VALUE."""
    return " ".join(f"{name}={show(value)}" for name, value in entity.items() if members(value))


def spell_step(old: Value, new: Value) -> str:
    """Write old → new. Of a set or a list, only what came and went, if that is all."""
    if isinstance(old, list) or isinstance(new, list):
        had, has = members(old), members(new)
        came, went = without(has, had), without(had, has)
        is_reordered = isinstance(new, Ordered) and [*without(had, went), *came] != has
        if (came or went) and not is_reordered:
            return " ".join([*(f"+{show(m)}" for m in came), *(f"-{show(m)}" for m in went)])
    return f"{show(old)} → {show(new)}"
