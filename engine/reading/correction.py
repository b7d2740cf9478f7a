"""From a value as a person types it to the transaction that sets it."""

from typing import Any

from canonlog.compiler import Resolver
from canonlog.engine.errors import InputError
from canonlog.engine.reading.questions import Op
from canonlog.engine.store import Ledger, as_input_error, checked_text, split_target
from canonlog.engine.text import typed_value


def correction_for(ledger: Ledger, target: str, typed: str, op: Op | None = None) -> dict[str, Any]:
    """With no `op`, one member is added to a set, and any other value is set."""
    entity, name = split_target(ledger, target)
    if name is None:
        raise InputError(f"name a field too, as in {target}.FIELD")
    with ledger.view() as (_, domain, state), as_input_error():
        entity_id = Resolver(state)(entity)
        field = domain.schema.require_field(entity_id, name)
    value = typed_value(checked_text(typed, "the value"), field)
    op = op or ("append" if field.is_many and not isinstance(value, list | None) else "set")
    change = {"object": entity_id, "field": field.name, "op": op, "to": value}
    return {"operation": "correct", "state_changes": [change]}
