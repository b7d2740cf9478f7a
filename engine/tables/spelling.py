"""A stored value as the text of a cell, from which an import reads the same value."""

import re

from canonlog.compiler.values import Value, exact, show
from canonlog.engine.files import json_text
from canonlog.engine.tables.cells import clean

_PLAIN_MEMBER = re.compile(r"[^\[;|,\n][^;|,\n]*")


def spelled(value: Value) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, float):
        return f"{exact(value):f}"
    if not isinstance(value, list):
        return show(value)
    if all(isinstance(m, str) and _PLAIN_MEMBER.fullmatch(m) and clean(m) == m for m in value):
        return "; ".join(value)
    return json_text.dumps(value).decode()
