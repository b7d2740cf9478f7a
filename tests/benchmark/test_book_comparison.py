"""The models here are simulated, so these tests are of the harness alone."""

import pytest

from canonlog.benchmark.book import comparison
from canonlog.benchmark.book.full_size import prepared_plan
from canonlog.engine.errors import ModelError
from canonlog.engine.llm import Capabilities, Price, Reply
from canonlog.engine.store import scratch_world
from tests.support.books import Simulated, begin, current, key_plan, said, save, simulated


class Judge:
    name, capabilities = "judge", Capabilities()

    def __init__(self, verdict=lambda prompt: "null"):
        self.verdict = verdict

    def complete(self, request, patience):
        return Reply(f'{{"contradiction": {self.verdict(said(request))}}}')


def is_late(prompt):
    """Only the full context, after 12 beats of 600 words, is this long."""
    return len(prompt.split()) > 7400


@pytest.fixture(scope="module")
def book():
    with scratch_world("narrative") as ledger:
        yield current(begin(ledger, 9000, prepared_plan(9000)))


def test_only_the_full_context_outgrows_the_budget_and_it_costs_the_most(book):
    prices = {"simulated": Price(input=1, output=1)}
    result = comparison.run(book, Simulated(), Judge(), prices)
    tree, rolling, full = result["arms"].values()
    assert tree["largest_call"] < rolling["largest_call"] <= 8000 < full["largest_call"]
    growth = [part["largest_prompt"] for part in full["parts"]]
    assert (growth, len(growth), full["beats"]) == (sorted(set(growth)), 5, 15)
    assert (full["cost"] > rolling["cost"], result["is_circular"]) == (True, False)


def test_a_rival_sees_the_latest_prose_and_no_present_state(book):
    model = Simulated()
    *_, earlier, last = comparison.ARMS["rolling"](book, model)
    prompt = said(model.requests[-1])
    assert earlier in prompt and last not in prompt and "As the passage begins" not in prompt


def test_a_contradiction_counts_where_it_is_and_only_with_its_words(book):
    def overrule(kind, prompt, text):
        return f"{text} The moon was cheese." if is_late(prompt) else None

    judge = Judge(lambda prompt: '"The moon was cheese"')
    arms = comparison.run(book, Simulated(overrule), judge, {})["arms"]
    assert [part["contradictions"] for part in arms["full"]["parts"]] == [0, 0, 0, 0, 3]
    assert arms["tree"]["contradictions"] == 0


def test_an_arm_that_the_endpoint_refuses_is_reported_as_far_as_it_got(book):
    def refuse(kind, prompt, text):
        if is_late(prompt):
            raise ModelError("the context is too long")

    full = comparison.run(book, Simulated(refuse), Judge(), {})["arms"]["full"]
    assert (full["beats"], full["stopped"]) == (12, "the context is too long")


def test_the_command_resumes_from_its_replies_and_leaves_the_world_alone(cli, world, endpoint):
    endpoint.script(lambda r: {"contradiction": None} if "Facts" in str(r) else simulated(r))
    cli("book", "new", "tale.db", "--premise", "A key.", "--words", 240)
    cli("book", "load", "tale.db", save(key_plan()))
    command = ["bench", "book", "--compare", "tale.db", "--replies", "r.jsonl", *endpoint.flags]
    seq, first, calls = world.seq, cli(*command, "--json").json, len(endpoint.requests)
    assert (first["is_circular"], first["arms"]["tree"]["beats"]) == (True, 4)
    assert (cli(*command, "--json").json, len(endpoint.requests), world.seq) == (first, calls, seq)
