"""An inferred domain as YAML to edit, with the rules that the data suggests as comments."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from canonlog.compiler import NUMERIC
from canonlog.engine.tables.inference import Guess
from canonlog.engine.tables.targets import Target

_BARE = re.compile(r"(?!(true|false|null)$)[a-z_][\w-]*( [\w-]+)*", re.IGNORECASE | re.ASCII)
_ROWS_TO_SUGGEST_UNIQUE = 20


def domain_text(
    document: dict[str, Any], targets: Sequence[Target], guesses: Sequence[Guess]
) -> str:
    lines = [f"name: {_flow(document['name'])}", "", "types:"]
    hints = {(g.target.type, g.field.name): g.may_refer_to for g in guesses}
    for name, spec in document["types"].items():
        for target in (target for target in targets if target.type == name):
            source, key = _flow(target.table.sheet.label), _flow(target.key_headers)
            lines.append(f"  # {source}: {target.table.size:,} rows, keyed by {key}")
        lines += [f"  {_flow(name)}:", "    fields:"] if spec else [f"  {_flow(name)}: {{}}"]
        for field, field_spec in spec.get("fields", {}).items():
            types = hints[name, field]
            which = ", ".join(types) if len(types) <= 3 else "several types"
            hint = f"  # or a ref? Its values are all keys of {which}" if types else ""
            lines.append(f"      {_flow(field)}: {_flow(field_spec)}{hint}")
    lines += ["", "# Every row keeps these rules. Take the # off those that must always hold."]
    lines.append("constraints:")
    for guess in guesses:
        if sum(target.type == guess.target.type for target in targets) == 1:
            for rule_id, words, check in _suggestions(guess):
                lines += [f"#  - id: {_flow(rule_id)}", f"#    rule: {_flow(words)}"]
                lines.append(f"#    check: {_flow(check)}")
    return "\n".join(lines) + "\n"


def _suggestions(guess: Guess) -> Iterator[tuple[str, str, dict[str, Any]]]:
    target, field, profile = guess.target, guess.field, guess.profile
    if guess.column in target.key or not profile.filled:
        return
    stem, about = f"{target.type}-{field.name}", {"object": f"{target.type}:*", "field": field.name}
    if profile.filled == target.table.size and not profile.no_value_mark:
        yield (
            f"{stem}-required",
            f"Each {target.type} has its {field.name}",
            {"type": "exists", **about},
        )
    if field.kind in NUMERIC and not profile.numbers.has_negatives:
        words = f"No {target.type} has a negative {field.name}"
        yield f"{stem}-not-negative", words, {"type": "range", **about, "min": 0}
    if field.kind == "text" and _ROWS_TO_SUGGEST_UNIQUE <= profile.filled == len(profile.sample):
        words = f"Each {target.type} has a {field.name} of its own"
        yield f"{stem}-unique", words, {"type": "unique", **about}


def _flow(data: Any) -> str:
    if isinstance(data, dict):
        return "{" + ", ".join(f"{key}: {_flow(value)}" for key, value in data.items()) + "}"
    if isinstance(data, list):
        return "[" + ", ".join(map(_flow, data)) + "]"
    if isinstance(data, str) and _BARE.fullmatch(data):
        return data
    return json.dumps(data, ensure_ascii=not str(data).isprintable())
