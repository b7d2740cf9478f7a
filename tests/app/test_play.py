"""`play` on a pipe. The model here is a scripted endpoint."""

import pytest

from canonlog.engine.errors import StoreError
from tests.support.endpoint import error
from tests.support.transactions import LIN, MEI, SHEN, handover


@pytest.fixture
def play(cli, world, endpoint):
    def play(*lines, flags=()):
        return cli("play", "tale.db", *endpoint.flags, "--json", *flags, stdin="\n".join(lines))

    return play


@pytest.mark.parametrize("flags", [("--as", "nobody"), ("--attempts", 0), ("--budget", 9)])
def test_an_option_that_would_fail_every_turn_is_refused_at_once(play, flags):
    assert play(flags=flags).status == 2


def test_an_endpoint_that_failed_shows_in_the_exit_status(play, world, endpoint):
    endpoint.script(error(401, "no"), handover(LIN, SHEN))
    assert (play("To Mei.", "To Shen.").status, world.seq) == (3, 2)


def test_an_interrupt_ends_the_game(play, monkeypatch):
    def interrupted(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr("canonlog.World.do", interrupted)
    done = play("To Mei.", "/state")
    assert (done.status, done.out) == (130, "")


def test_diff_takes_two_branches(play, world):
    world.fork("other").apply(handover(LIN, MEI))
    assert [change["to"] for change in play("/diff main other").json["changes"]] == [MEI]


@pytest.mark.parametrize("said", ["Mei's sum is 2+2=5", '"Go," says Mei -- and goes'])
def test_context_shows_what_the_same_line_sends(play, endpoint, said):
    endpoint.script({"decline": "no"})
    shown, _ = play(f"/context {said}", said, flags=("--budget", 900, "--no-prose")).lines
    assert shown["messages"] == endpoint.requests[0]["messages"]


def test_a_retry_says_where_the_old_scene_is(play, endpoint):
    endpoint.script(handover(LIN, SHEN), {"decline": "no"})
    assert "undid event 2: now on undo-1, and main is" in play("To Shen.", "/retry").err


def test_a_store_that_failed_a_command_shows_in_the_exit_status(play, monkeypatch):
    def failing(*arguments, **options):
        raise StoreError("the disk is gone")

    monkeypatch.setattr("canonlog.World.audit", failing)
    assert play("/audit", "/rules").status == 3


def test_a_retry_after_a_turn_that_changed_nothing_undoes_nothing(play, world, endpoint):
    endpoint.script(handover(LIN, SHEN), {"actions": []})
    assert "undid" not in play("To Shen.", "Mei sighs.", "/retry").err
    assert world.branches() == ["main"]
