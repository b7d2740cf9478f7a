"""The main commands against a SIMULATION of each service, given only a model, URL and key."""

from pathlib import Path

import pytest

from canonlog.engine.book import run
from tests.support.services import API_KEY, SCENE, SERVICES, THOUGHT, Ollama
from tests.support.transactions import KEY, SHEN


@pytest.fixture(params=SERVICES, ids=lambda service: service.__name__)
def service(request, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", API_KEY)
    monkeypatch.setattr("canonlog.engine.llm.client.time.sleep", lambda seconds: None)
    Path("draft.md").write_text(f"{SCENE} She thanked him.")
    return request.param(endpoint)


def test_do_commits_at_the_first_attempt_with_its_scene_read(cli, world, service):
    done = cli("do", "tale.db", SCENE, "--json", *service.flags)
    assert (done.status, done.json["attempts"], done.json["diagnostics"]) == (0, 1, [])
    assert world.state()[KEY]["holder"] == SHEN
    assert world.why(KEY, "holder")[-1].quote == SCENE


def test_lint_finds_the_change(cli, world, service):
    done = cli("lint", "tale.db", "draft.md", "--json", *service.flags)
    assert done.status == 0, done.err
    assert [(c["object"], c["to"]) for c in done.json["changes"]] == [(KEY, SHEN)]


def test_ingest_commits_the_change(cli, world, service):
    done = cli("ingest", "tale.db", "draft.md", *service.flags)
    assert (done.status, world.state()[KEY]["holder"]) == (0, SHEN)


def test_a_short_book_is_written_whole_and_every_token_is_counted(cli, service):
    cli("book", "new", "b.db", "--premise", "A ferryman inherits a key.", "--words", 1500)
    done = cli("book", "run", "b.db", "--json", *service.flags)
    assert done.status == 0, done.err + done.out
    assert done.json["tokens"] == service.billed
    assert cli("book", "export", "b.db", "b.md").status == 0
    text = Path("b.md").read_text()
    assert len(text.split()) == pytest.approx(1500, rel=0.1)
    assert [left for left in (THOUGHT, "channel", "BROKEN") if left in text] == []


def test_the_check_finds_that_all_works(cli, service):
    done = cli("models", "check", "--json", *service.flags)
    assert done.status == 0, done.err + done.out
    assert [probe["ok"] for probe in done.json["models"][0]["probes"]] == [True] * 3


def test_a_server_of_ones_own_gets_one_call_at_a_time(cli, endpoint, monkeypatch):
    pools, run_all = [], run.run_all
    monkeypatch.setattr(
        run, "run_all", lambda jobs, size: pools.append(size) or run_all(jobs, size)
    )
    cli("book", "new", "b.db", "--premise", "A key.", "--words", 600)
    assert cli("book", "run", "b.db", *Ollama(endpoint).flags).status == 0
    assert set(pools) == {1}
