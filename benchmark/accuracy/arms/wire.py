"""The words and schema parts that the rival arms share."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from canonlog.benchmark.accuracy.corpus.probes import Probe
from canonlog.engine.llm import NULL, STRING, JsonSchema, text_of
from canonlog.engine.reading import ONLY_WHAT_HAPPENS

T = TypeVar("T")

LONGEST_QUOTE = 200
QUOTE: JsonSchema = {"anyOf": [text_of(LONGEST_QUOTE), NULL]}
# The rivals get the very warning that our own reader does.
WHAT_COUNTS = ONLY_WHAT_HAPPENS


def one_of(words: Iterable[str]) -> JsonSchema:
    return STRING | {"enum": list(words)}


def answer_schema(probe: Probe, *also: str) -> JsonSchema:
    words = [*probe.options, *also]
    if not probe.is_number:
        return one_of(words)
    return {"anyOf": [{"type": "integer"}, one_of(words)]} if words else {"type": "integer"}


def choices(probe: Probe) -> str:
    return " / ".join(["a number"] * probe.is_number + probe.options)


def quote_in(reply: Mapping[str, Any]) -> str | None:
    return quote if isinstance(quote := reply.get("quote"), str) else None


def by_subject(probes: Iterable[Probe], of: Callable[[Probe], T]) -> dict[str, dict[str, T]]:
    nested: dict[str, dict[str, T]] = {}
    for probe in probes:
        nested.setdefault(probe.subject, {})[probe.label] = of(probe)
    return nested


def state_json(answers: Mapping[Probe, str]) -> str:
    def value(probe: Probe) -> str | int:
        is_whole = probe.is_number and answers[probe].removeprefix("-").isdecimal()
        return int(answers[probe]) if is_whole else answers[probe]

    return json.dumps(by_subject(answers, value), ensure_ascii=False)
