"""Simulated models. They test the harness, and never give an accuracy figure."""

import json
from functools import cache

from canonlog.benchmark.accuracy.arms import ArmContext, open_arm
from canonlog.benchmark.accuracy.generator import generate
from canonlog.engine.llm import Reply, assumed_capabilities


@cache
def case_of(corpus="story", seed=1, length=3000, size=4, changes=16, goals=0):
    return generate(corpus, seed, length, size, changes, goals)


class Scripted:
    """Replies with what `answer` makes of each request: text, or data to send as JSON."""

    def __init__(self, answer=lambda request: "", name="scripted"):
        self.name, self.requests, self._answer = name, [], answer
        self.capabilities = assumed_capabilities(name)

    def complete(self, request, patience):
        self.requests.append(request)
        reply = self._answer(request)
        return Reply(reply if isinstance(reply, str) else json.dumps(reply))

    @property
    def prompts(self):
        return list(map(asked, self.requests))


class InOrder:
    """A ranker that knows nothing: the first passage is always the nearest."""

    def ranked(self, query, passages):
        return list(range(len(passages)))


def asked(request):
    return request.messages[-1]["content"]


def keys(request):
    return set((request.schema or {}).get("properties", ()))


def sitting(arm, case, model, budget=1500, ranker=None):
    return open_arm(arm, ArmContext(model, case.brief, budget), ranker or InOrder(), case.opening)


def probe(case, key):
    return next(each for each in case.brief.probes if each.key == key)


def told(case, each):
    return case.text[slice(*case.evidence[each])]


def from_the_prompt(case):
    """Right, with its quote, whenever the prompt shows the words that decide a field."""

    def answer(request):
        for each in case.evidence:
            if f"At the end: {each.question}" in asked(request) and told(case, each) in asked(
                request
            ):
                return {"quote": told(case, each), "answer": each.answer_in(case.final)}
        return {"quote": None, "answer": "no idea"}

    return answer
