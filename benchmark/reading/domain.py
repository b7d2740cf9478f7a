"""The shipped narrative domain, asked only about the fields that are graded."""

from collections.abc import Container
from copy import deepcopy
from typing import Any

from canonlog.engine.text import load_domain


def narrative_reading(graded: Container[str]) -> dict[str, Any]:
    document = deepcopy(load_domain("narrative")[0].document)
    for entity_type in document["types"].values():
        for name, field in entity_type.get("fields", {}).items():
            if name not in graded:
                field["reading"] = False
    return document
