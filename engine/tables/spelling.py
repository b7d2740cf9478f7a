"""A stored value as the text of a cell, from which an import reads the same value."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal

from canonlog.compiler import DATE, Field, Value, bare, exact, show, type_of
from canonlog.engine.tables.cells import clean
from canonlog.engine.text import dump_json

_PLAIN_MEMBER = re.compile(r"[^\[;|,\n][^;|,\n]*")


def spelled(value: Value) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float | Decimal):
        return f"{exact(value):f}"
    if not isinstance(value, list):
        return show(value)
    if all(isinstance(m, str) and _PLAIN_MEMBER.fullmatch(m) and clean(m) == m for m in value):
        return "; ".join(value)
    return dump_json(value).decode()


def exported(field: Field, stored: Value) -> object:
    """What an export has for a stored value, before a format spells it."""
    if isinstance(stored, list):
        return [exported(field, m) if field.kind == "ref" else m for m in stored]
    if not isinstance(stored, str):
        return stored
    if field.kind == "ref" and field.targets == (type_of(stored),):
        return short_id(stored)
    if field.kind == "date" and DATE.fullmatch(stored):
        with suppress(ValueError):
            return date.fromisoformat(stored)
    return field.load(stored)


def short_id(entity_id: str) -> str:
    """Without its prefix, unless an import would then take it for another."""
    key = bare(entity_id)
    return entity_id if key.startswith(f"{type_of(entity_id)}:") or key.endswith(".0") else key
