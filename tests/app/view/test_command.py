from pathlib import Path

import pytest

from canonlog.view import content
from tests.support.transactions import LIN, MEI, handover


def test_the_page_is_named_after_the_world_and_is_the_same_each_time(cli, world):
    written = cli("view", "tale.db", "--json").json
    page = Path("tale.view.html").read_bytes()
    assert written == {"ok": True, "file": "tale.view.html", "bytes": len(page)}
    assert cli("view", "tale.db", "-o", "-").out.encode() == page


def test_a_page_shows_one_branch(cli, world):
    world.fork("draft").apply(handover(LIN, MEI, text="Only in the draft."))
    assert "Only in the draft." in cli("view", "tale.db", "-o", "-", "--branch", "draft").out
    assert "Only in the draft." not in cli("view", "tale.db", "-o", "-").out


def test_the_world_is_never_overwritten_by_its_page(cli, world):
    run = cli("view", "tale.db", "-o", "tale.db")
    assert run.status == 2
    assert "never overwritten" in run.err
    assert world.verify().ok


def test_a_log_past_the_limit_is_refused_and_the_earlier_page_is_kept(cli, world, monkeypatch):
    cli("view", "tale.db")
    before = Path("tale.view.html").read_bytes()
    monkeypatch.setattr(content, "MAX_LOG_BYTES", 1_000_000)
    world.apply({"text": "x" * 1_000_000})
    run = cli("view", "tale.db")
    assert run.status == 2
    assert "1 MB of log, which this world passes at event 2" in run.err
    assert Path("tale.view.html").read_bytes() == before


@pytest.mark.parametrize("command", ["ingest", "lint"])
@pytest.mark.parametrize("page", ["draft.md", "tale.db", "nowhere/page.html", ".", "-"])
def test_a_page_that_cannot_be_written_is_refused_before_any_call(
    cli, world, endpoint, command, page
):
    Path("draft.md").write_text("It rained.")
    assert cli(command, "tale.db", "draft.md", "--page", page, *endpoint.flags).status == 2
    assert (endpoint.requests, Path("draft.md").read_text()) == ([], "It rained.")
