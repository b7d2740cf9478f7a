"""A file of transactions: one, a list of them, or one to a line."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from canonlog.compiler import Invalid
from canonlog.engine.errors import InputError
from canonlog.engine.text.files import file_label, read_text
from canonlog.engine.text.json_text import parse_json_values


def read_transactions(path: Path) -> list[Any]:
    """All of them or an error, so that a fault on the last line leaves nothing half applied."""
    try:
        values = [value for value, _ in parse_json_values(read_text(path))]
    except Invalid as invalid:
        diagnostics = (replace(d, file=file_label(path)) for d in invalid.diagnostics)
        raise InputError(f"{file_label(path)} cannot be read", diagnostics) from None
    if not values:
        raise InputError(f"{file_label(path)} is empty: it holds no transaction")
    return values[0] if len(values) == 1 and isinstance(values[0], list) else values
