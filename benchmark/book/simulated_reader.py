"""The simulated model as a reader. It understands only the sentences that it writes itself."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from canonlog.compiler import Field, type_of
from canonlog.engine.reading import readable
from canonlog.engine.text import load_domain

_STATEMENT = re.compile(r"\bSo (.+?)\.(?= |$)", re.M)


def changes_stated(prompt: str) -> Iterator[dict[str, Any]]:
    """Yield the changes that a reading request's passage states, in a shipped domain's words.

    It looks at the cast and the passage, and never at the changes that the request expects.
    """
    lines = (line.split(" | ") for line in _block(prompt, "Known cast:").splitlines())
    cast = {name: line[0] for line in lines if line[1:] for name in line[1].split(" / ")}
    for sentence in _STATEMENT.finditer(_block(prompt, "Passage:")):
        # "Mei has the key" could tell of an injury too, so a known name wins over free text.
        meanings = sorted(_meanings(sentence[1], cast), key=lambda m: m["to"] not in cast.values())
        yield from ({"quote": sentence[0], **change, "shown": True} for change in meanings[:1])


def cast_noted(prompt: str) -> list[dict[str, Any]]:
    """Return the known cast, with the start of each of the passage's paragraphs as a detail."""
    ids = [
        line.split(" | ")[0] for line in _block(prompt, "Known cast:").splitlines() if ":" in line
    ]
    paragraphs = [line.split() for line in _block(prompt, "Passage:").splitlines()]
    details = [
        {"kind": "trait", "note": " ".join(said[:10]), "quote": " ".join(said[:5]), "by": None}
        for said in paragraphs
    ]
    return [
        {"id": entity_id, "present": True, "details": details[number :: len(ids)]}
        for number, entity_id in enumerate(ids)
    ]


def _meanings(statement: str, cast: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    for pattern, type_name, field in _wordings():
        said = pattern.fullmatch(statement)
        if said and type_of(subject := cast.get(said["subject"], "")) == type_name:
            value = said.groupdict().get("value", "true")
            to = {"ref": cast.get(value), "bool": value == "true"}.get(field.kind, value)
            if to is not None:
                op = "append" if field.is_many else "set"
                yield {"object": subject, "field": field.name, "op": op, "to": to}


def _block(prompt: str, heading: str) -> str:
    return prompt.partition(f"\n{heading}\n")[2].partition("\n\n")[0]


@cache
def _wordings() -> list[tuple[re.Pattern[str], str, Field]]:
    domains = (load_domain(name)[0] for name in ("narrative", "manual"))
    return [
        (
            re.compile(says.format(subject="(?P<subject>.+)", value="(?P<value>.+)")),
            name,
            each.field,
        )
        for domain in domains
        for name in domain.schema.types
        for each in readable(domain, f"{name}:", {})
        if (says := each.field.says)
    ]
