"""Estimate what a plan will cost, by rehearsing its first runs with a simulated model."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from random import Random
from typing import Any

from canonlog.benchmark.accuracy.generator import SeededCase, seeded_cases
from canonlog.benchmark.accuracy.grading import Harness
from canonlog.benchmark.accuracy.plan import RunPlan
from canonlog.benchmark.recording import CallTotals, CountingModel, ReplayableModel
from canonlog.engine.llm import (
    Capabilities,
    JsonSchema,
    Price,
    Reply,
    Request,
    RetryBudget,
    assumed_capabilities,
    estimate_tokens,
)

# The second stands for all later ones, which share some requests with the first.
_RUNS_REHEARSED = 2
_SHARE_OF_YES = 0.08
_CHAPTER_CHARACTERS = 700
_FILLER = "and so the long day went on " * 30
_PASSAGE_START, _QUOTE_WORDS = 40, 5
_JUDGE = "judge"


@dataclass(frozen=True)
class SimulatedModel:
    """A model and ranker whose replies have a likely form and length, and no meaning."""

    name: str

    @property
    def capabilities(self) -> Capabilities:
        return assumed_capabilities(self.name)

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        asked = request.messages[-1]["content"]
        if request.wants_odds:
            # A yes stays one as the reader shortens the passage, which is its dearest case.
            chance = Random(asked[:_PASSAGE_START] + asked.rpartition("\n")[2])
            return Reply("Yes" if chance.random() < _SHARE_OF_YES else "No")
        if request.schema is None:
            return Reply(_FILLER[:_CHAPTER_CHARACTERS])
        # The reader gives up on a model whose quotes are not in the passage.
        quote = " ".join(asked.partition("Passage:\n")[2].split()[:_QUOTE_WORDS]) or "1"
        text = json.dumps(_instance(request.schema, request.schema, Random(asked), quote))
        size = estimate_tokens(text)
        return Reply(text, completion_tokens=min(size, request.max_tokens or size))

    def ranked(self, query: str, passages: Sequence[str]) -> list[int]:
        return Random(query).sample(range(len(passages)), len(passages))


def _instance(part: JsonSchema, whole: JsonSchema, chance: Random, text: str) -> Any:
    match part:
        case {"$ref": reference}:
            return _instance(whole["$defs"][reference.rpartition("/")[2]], whole, chance, text)
        case {"anyOf": [first, *_]}:
            return _instance(first, whole, chance, text)
        case {"type": [first, *_]}:
            return _instance({"type": first}, whole, chance, text)
        case {"enum": values}:
            return chance.choice(values)
        case {"properties": properties}:
            return {key: _instance(each, whole, chance, text) for key, each in properties.items()}
        case {"items": item, "maxItems": most}:
            return [_instance(item, whole, chance, text) for _ in range(ceil(sqrt(most)))]
        case {"maxLength": most}:
            return _FILLER[: min(most // 2, _CHAPTER_CHARACTERS)]
    return {"null": None, "boolean": True, "string": text}.get(part["type"], 1)


def estimate(
    plan: RunPlan, prices: Mapping[str, Price], speed: tuple[float, float] | None = None
) -> dict[str, Any]:
    """Estimate calls, tokens, cost and hours. `speed` is tokens read, and written, a second."""
    cases = list(seeded_cases(plan, _RUNS_REHEARSED))
    rows: list[dict[str, Any]] = []
    for name in plan.models:
        totals: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for seeded, arm, spend in _rehearsal(plan, name, cases):
            times = 1 if seeded.seed == plan.seed else seeded.study.runs - 1
            totals[seeded.study.task, arm].update({k: n * times for k, n in vars(spend).items()})
        for (task, arm), counts in totals.items():
            payer = (plan.judge or name) if arm == _JUDGE else name
            thinking = assumed_capabilities(payer).thinking_tokens
            counts["completion_tokens"] += counts["calls"] * thinking
            cost = _cost(CallTotals(**counts), prices.get(payer), speed)
            rows.append({"model": payer, "task": task, "arm": arm, **counts, **cost})
    keys = (*vars(CallTotals()), "cost", "hours")
    return {"rows": rows, "total": {key: _total(rows, key) for key in keys}}


def check_plan(plan: RunPlan, cases: Sequence[SeededCase]) -> None:
    """Raise what a run would, as for too small a budget, before any call is paid for."""
    longest_first = sorted(cases, key=lambda each: -each.study.length)
    shortest = {(each.study.task, each.study.corpus): each for each in longest_first}
    list(_rehearsal(plan, plan.models[0], list(shortest.values())))


def _rehearsal(
    plan: RunPlan, name: str, cases: Sequence[SeededCase]
) -> Iterator[tuple[SeededCase, str, CallTotals]]:
    """Metered below the record, since a request that two trials share is sent once."""
    simulated = SimulatedModel(name)
    model, judge = CountingModel(simulated), CountingModel(SimulatedModel(plan.judge or name))
    recorded = ReplayableModel(model, None), ReplayableModel(judge, None)
    harness = Harness(*recorded, simulated, plan.budget)
    for seeded in cases:
        judge.spend = CallTotals()
        for arm in plan.arms_in(seeded.study):
            model.spend = CallTotals()
            harness.run(seeded, arm)
            yield seeded, arm, model.spend
        if judge.spend.calls:
            yield seeded, _JUDGE, judge.spend


def _cost(
    spend: CallTotals, price: Price | None, speed: tuple[float, float] | None
) -> dict[str, float | None]:
    seconds = speed and spend.uncached_prompt_tokens / speed[0] + spend.completion_tokens / speed[1]
    return {
        "cost": round(price.of(spend.prompt_tokens, spend.completion_tokens), 4) if price else None,
        "hours": None if seconds is None else round(seconds / 3600, 3),
    }


def _total(rows: Sequence[Mapping[str, Any]], key: str) -> float | None:
    """None if any part is unknown, since the sum of the rest would pass for the whole."""
    parts = [row[key] for row in rows]
    return None if None in parts else round(sum(parts), 4)
