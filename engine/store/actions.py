"""A world's actions: what they are, and a call of one as a person types it."""

from collections.abc import Iterable
from typing import Any

from canonlog.compiler import Field, Value, members, show
from canonlog.engine.errors import InputError
from canonlog.engine.store.ledger import Ledger, checked_text
from canonlog.engine.text import typed_value


def describe_actions(ledger: Ledger, at: int | None = None) -> list[dict[str, Any]]:
    """Each action's name, description and parameters, as the domain declares them."""
    with ledger.view(at) as view:
        specs = view.domain.spec.actions
    return [
        {
            "name": name,
            "description": spec.description,
            "params": {key: p.model_dump(exclude_unset=True) for key, p in spec.params.items()},
        }
        for name, spec in specs.items()
    ]


def parse_action_arguments(ledger: Ledger, action: str, words: Iterable[str]) -> dict[str, Value]:
    """From `NAME=VALUE` words. A name that the action lacks is left for the compiler to refuse."""
    with ledger.view() as view:
        known = view.domain.actions.get(action)
    arguments: dict[str, Value] = {}
    for word in words:
        name, equals, typed = checked_text(word, "an argument").partition("=")
        if not equals:
            help = f": call it as {known}" if known else ""
            raise InputError(f"{show(word)} is not NAME=VALUE{help}")
        param = (known and known.params.get(name)) or Field(name, "text")
        if param.is_many:
            arguments[name] = [*arguments.get(name, ()), *_members(typed, param)]
        elif name in arguments:
            raise InputError(f"{name} is given twice")
        else:
            arguments[name] = typed_value(typed, param)
    return arguments


def _members(typed: str, param: Field) -> list[Value]:
    """A JSON list, or members between commas. A comma in a text is part of it."""
    whole = typed_value(typed, param)
    if not isinstance(whole, str) or param.kind == "text" or whole in param.values:
        return members(whole)
    return [typed_value(part.strip(), param.member) for part in typed.split(",") if part.strip()]
