"""`bench accuracy`, `bench report` and `bench estimate`, against a scripted endpoint."""

import json
import shutil
from pathlib import Path

import pytest

from canonlog.benchmark.accuracy import runs
from canonlog.benchmark.accuracy.generator import seeded_cases
from canonlog.benchmark.accuracy.plan import ARMS, SMALL, RunPlan
from canonlog.benchmark.recording import ReplayableModel
from canonlog.engine.llm import Request, RetryBudget
from tests.benchmark.accuracy.simulated import InOrder, Scripted
from tests.support.endpoint import error
from tests.support.pages import ROOT

TINY = ["--corpus", "story", "--length", 2000, "--size", 3, "--changes", 4, "--chapters", 1]
READ = [*TINY, "--task", "read", "--runs", 2, "--arm", "canonlog", "--arm", "prompt-only"]
REPORTS = ("report.json", "report.md", "accuracy.svg")
SHRUG = {"changes": [], "answer": "no", "state": {}, "text": "Nothing much happened."}


def reports():
    return [Path("out", name).read_bytes() for name in REPORTS]


def test_every_arm_sits_both_tasks_and_the_report_is_made_again_with_no_model(
    cli, endpoint, monkeypatch
):
    monkeypatch.setattr(runs, "MiniLm", InOrder)
    endpoint.script(SHRUG)
    ran = cli("bench", "accuracy", "out", *TINY, "--runs", 1, "--budget", 900, *endpoint.flags)
    assert ran.status == 0
    assert "Continue: story, 2,000 characters, scripted, n = 1, judged by scripted" in ran.out
    read, written = json.loads(Path("out/report.json").read_text())["studies"]
    assert [arm["arm"] for arm in written["arms"]] == list(ARMS)
    assert [arm["arm"] for arm in read["arms"]] == [arm for arm in ARMS if arm != "no-bounce"]

    first, calls = reports(), len(endpoint.requests)
    for name in REPORTS:
        Path("out", name).unlink()
    monkeypatch.setattr(runs, "MiniLm", None)
    assert cli("bench", "report", "out").out == ran.out
    assert (reports(), len(endpoint.requests)) == (first, calls)
    assert Path("out/rankings.jsonl").exists()


def test_a_run_that_fails_resumes_and_asks_nothing_twice(cli, endpoint):
    command = ["bench", "accuracy", "out", *READ, *endpoint.flags, "--json"]
    endpoint.script(*[SHRUG] * 3, error(401, "the key has expired"))
    failed = cli(*command)
    assert (failed.status, "run it again to resume" in failed.err) == (3, True)
    assert cli("bench", "report", "out", "--json").json["runs"] == {"planned": 2, "finished": 1}

    endpoint.script(SHRUG)
    assert cli(*command).json["runs"]["finished"] == 2
    del endpoint.requests[3]
    assert len({json.dumps(request) for request in endpoint.requests}) == len(endpoint.requests)


def test_a_report_is_not_replaced_by_less_when_its_replies_no_longer_fit(cli, endpoint):
    endpoint.script(SHRUG)
    cli("bench", "accuracy", "out", *READ, *endpoint.flags)
    first = reports()
    Path("canonlog.toml").write_text('questions = "singly"')
    refused = cli("bench", "report", "out")
    assert (refused.status, "no longer cover" in refused.err, reports()) == (2, True, first)


def test_models_are_compared_on_the_same_prompts(cli, endpoint):
    endpoint.script(SHRUG)
    report = cli("bench", "accuracy", "out", *READ, *endpoint.flags, "--model", "other", "--json")
    assert [study["model"] for study in report.json["studies"]] == ["scripted", "other"]
    sent = [
        [r["messages"] for r in endpoint.requests if r["model"] == m] for m in ("scripted", "other")
    ]
    assert sent[0] == sent[1] != []


def test_the_estimate_is_of_the_calls_that_the_run_makes(cli, endpoint):
    Path("canonlog.toml").write_text("[prices.scripted]\ninput = 1000\noutput = 0")
    plan = [*TINY, "--task", "read", "--runs", 3, "--arm", "bare", "--arm", "no-story"]
    total = cli("bench", "estimate", *plan, "--model", "scripted", "--json").json["total"]
    assert total["cost"] == pytest.approx(total["prompt_tokens"] / 1000)
    endpoint.script(SHRUG)
    cli("bench", "accuracy", "out", *plan, *endpoint.flags)
    assert total["calls"] == len(endpoint.requests) == 16 * 3 + 16


def test_the_estimate_gives_hours_at_a_speed_and_no_accuracy(cli):
    arguments = ["bench", "estimate", *TINY, "--runs", 1, "--model", "local", "--speed", 25, 8]
    estimated = cli(*arguments, "--json")
    total = estimated.json["total"]
    seconds = total["uncached_prompt_tokens"] / 25 + total["completion_tokens"] / 8
    assert (total["hours"], total["cost"]) == (pytest.approx(seconds / 3600, abs=0.01), None)
    assert "accuracy" not in estimated.out


def test_the_small_plan_grades_sixty_fields_at_each_length():
    fields = {3000: 0, 12_000: 0}
    for each in seeded_cases(
        RunPlan(("local",), tuple(s for grid in SMALL for s in grid.studies()))
    ):
        if each.study.task == "read":
            fields[each.study.length] += len(each.case.brief.probes)
        else:
            assert len(each.case.goals) == 1
    assert min(fields.values()) >= 60


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["out", "--arm", "rga"], "--arm takes canonlog, no-bounce"),
        (["out", "--corpus", "babi"], "needs both --babi FILE and --novel FILE"),
        (["out", "--task", "read", "--arm", "no-bounce"], "nothing to run"),
        (["out", "--length", 1000], "raise --length"),
        (["out", *READ, "--budget", 200], "raise --budget"),
        ([".", *READ], "holds other files"),
        (["notes.txt", *READ], "cannot use the folder"),
    ],
)
def test_a_plan_that_cannot_be_run_costs_nothing(cli, endpoint, arguments, message):
    Path("notes.txt").write_text("mine")
    refused = cli("bench", "accuracy", *arguments, *endpoint.flags)
    assert (refused.status, endpoint.requests) == (2, [])
    assert message in refused.err


@pytest.mark.parametrize(("plan", "message"), [(None, "has no plan.json"), ("[1]", "is no plan")])
def test_a_report_needs_a_run(cli, plan, message):
    if plan:
        Path("plan.json").write_text(plan)
    refused = cli("bench", "report", ".")
    assert (refused.status, message in refused.err) == (2, True)


def test_a_reply_cut_short_by_a_kill_is_asked_for_again():
    file, model = Path("replies.jsonl"), Scripted(lambda request: "}}")
    request = Request([{"role": "user", "content": "?"}])
    ReplayableModel(model, file).complete(request, RetryBudget())
    file.write_text(file.read_text()[:-1])
    for _ in range(2):
        assert ReplayableModel(model, file).complete(request, RetryBudget()).text == "}}"
    assert len(model.requests) == 2


def test_the_published_replies_still_give_the_published_report(cli):
    published = ROOT / "benchmark" / "results"
    shutil.copytree(published, "again")
    assert cli("bench", "report", "again").status == 0
    assert Path("again/report.md").read_text() == (published / "report.md").read_text()
