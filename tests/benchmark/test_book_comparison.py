"""The models here are simulated or scripted, so these tests are of the harness alone."""

import json

import pytest

from canonlog.benchmark.book import comparison
from canonlog.benchmark.book.judge import judge_books
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Capabilities, Reply
from canonlog.engine.store import scratch_world
from tests.support.books import Simulated, begin, current, key_plan, run, said, save, simulated

BOOKS = {"one": "Her eyes were *grey*. It rained. Her eyes were blue.", "two": "All was well."}
NOTHING = {"contradictions": [], "reasons": "Alike.", "better": "A"}
SUMMARY = "Much has happened."


class Judge:
    name, capabilities = "judge", Capabilities()

    def __init__(self, verdict=lambda prompt: NOTHING):
        self.verdict = verdict

    def complete(self, request, patience):
        return Reply(json.dumps(self.verdict(said(request))))


class Summing(Simulated):
    def complete(self, request, patience):
        is_summary = "running summary" in said(request)
        return Reply(SUMMARY) if is_summary else super().complete(request, patience)


def test_a_contradiction_counts_once_and_only_with_both_its_quotes():
    def verdict(prompt):
        label = "A" if "BOOK A =====\n\nHer" in prompt else "B"
        pairs = [("eyes were grey", "were blue"), ("It snowed", "It rained"), ("It", "It")]
        found = [{"book": label, "earlier": a, "later": b, "why": "?"} for a, b in pairs]
        return NOTHING | {"contradictions": found, "better": "B" if label == "A" else "A"}

    result = judge_books(Judge(verdict), "Eyes.", BOOKS)
    assert [(each["book"], each["later"]) for each in result["contradictions"]] == [
        ("one", "were blue")
    ]
    assert (result["better"], [each["unverified"] for each in result["readings"]]) == (
        "two",
        [2, 2],
    )


def test_a_judge_that_goes_by_position_prefers_neither():
    assert judge_books(Judge(), "Eyes.", BOOKS)["better"] is None


def test_the_rival_has_a_summary_and_the_last_passage_and_the_judge_is_blind():
    model, seen = Summing(), []
    with scratch_world("narrative-example") as ledger:
        begin(ledger, plan=key_plan())
        with pytest.raises(InputError, match="not finished"):
            comparison.run(current(ledger), model, Judge(), {})
        run(ledger)
        judge = Judge(lambda prompt: seen.append(prompt) or NOTHING)
        arms = comparison.run(current(ledger), model, judge, {})["arms"]
    last = said(model.requests[-1])
    assert SUMMARY in last and "The last passage ended" in last and "passage begins" not in last
    assert [(arm["words"], arm["calls"]) for arm in arms.values()] == [(240, 11), (240, 7)]
    for prompt in seen:
        assert all(arm["text"] in prompt and name not in prompt for name, arm in arms.items())


def test_the_command_resumes_from_its_replies_and_prints_a_table(cli, world, endpoint):
    def answer(request):
        if "running summary" in str(request):
            return SUMMARY
        return NOTHING if "Two books" in str(request) else simulated(request)

    endpoint.script(answer)
    cli("book", "new", "tale.db", "--premise", "A key.", "--words", 240)
    cli("book", "load", "tale.db", save(key_plan()))
    cli("book", "run", "tale.db", *endpoint.flags)
    command = ["bench", "book", "--compare", "tale.db", "--replies", "r.jsonl", *endpoint.flags]
    assert list(cli(*command, "--no-judge", "--json").json["arms"]) == ["tree", "rolling"]
    assert "tokens" in cli(*command, "--no-judge").out and "Two books" not in str(endpoint.requests)
    written = len(endpoint.requests)
    seq, first, calls = world.seq, cli(*command, "--json").json, len(endpoint.requests)
    assert calls == written + 2
    assert (first["is_circular"], first["beats"], first["label"]) == (True, 4, "model-judged")
    assert ["words", "240", "240"] in map(str.split, cli(*command).out.splitlines())
    assert (len(endpoint.requests), world.seq) == (calls, seq)
