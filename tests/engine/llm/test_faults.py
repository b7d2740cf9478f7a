"""Endpoints that fail, over real HTTP to a scripted server."""

import json
import socket
from email.utils import formatdate

import pytest

from canonlog.engine.llm.model import RETRIES_PER_TASK
from tests.support.endpoint import Drop, Hang, Http, completion, error
from tests.support.transactions import KEY, LIN, MEI, SHEN, handover

GOOD, STALE = handover(LIN, SHEN), handover(MEI, SHEN)
SECRET = "sk-test-0123456789"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr("canonlog.engine.llm.client.time.sleep", waits.append)
    return waits


@pytest.fixture
def do(cli, world, endpoint):
    def do(*script, flags=()):
        endpoint.script(*script)
        return cli("do", "tale.db", "Shen Yan gets the key.", "--json", *endpoint.flags, *flags)

    return do


@pytest.mark.parametrize(
    "fault",
    [
        error(500, "oops"),
        error(503, "overloaded"),
        error(429, "slow down"),
        Http(502, "<html>Bad Gateway</html>"),
        Http(200, "<html>a captive portal</html>"),
        Http(200, {"error": {"message": "the provider failed"}}),
        Http(200, {"choices": []}),
        error(200, "the provider is down", code=502),
        completion(json.dumps(STALE), finish="error"),
        completion(json.dumps(STALE), finish="insufficient_system_resource"),
        Drop,
    ],
)
def test_a_passing_fault_is_retried_and_costs_no_attempt(do, endpoint, fault):
    done = do(fault, GOOD)
    assert (done.status, done.json["attempts"], len(endpoint.requests)) == (0, 1, 2)


def test_a_timeout_is_retried_and_named(do):
    done = do(Hang, GOOD, flags=["--timeout", 1])
    assert done.status == 0
    assert "timed out" in done.err


def test_retry_after_is_honoured_in_seconds(do, waits):
    assert do(error(429, "slow down", {"Retry-After": "7"}), GOOD).status == 0
    assert sum(waits) == pytest.approx(7, abs=0.5)


@pytest.mark.parametrize(
    "limit",
    [
        error(429, "You exceeded your current quota. Please retry in 7s."),
        Http(429, [error(429, "You exceeded your current quota", d={"retryDelay": "7s"}).body]),
        error(402, "other calls hold your credit", {"Retry-After": "7"}),
    ],
)
def test_a_limit_that_says_when_it_lifts_is_no_spent_account(do, waits, limit):
    assert (do(limit, GOOD).status, waits) == (0, [7])


def test_a_limit_that_does_not_say_is_waited_on_for_a_minute_and_no_longer(do, waits):
    done = do(error(429, "slow down"))
    assert (done.status, "stays so" in done.err) == (3, True)
    assert 60 < sum(waits) < 70


@pytest.mark.parametrize("raw", ["no such tier", '{"error": {"message": "no such tier"}}'])
@pytest.mark.parametrize("status", [200, 400])
def test_the_providers_own_reason_is_shown(do, status, raw):
    about = {"raw": raw, "provider_name": "Acme"}
    done = do(error(status, "Provider returned error", code=400, metadata=about))
    assert (done.status, "Acme said: no such tier" in done.json["error"]) == (3, True)


@pytest.mark.parametrize(
    ("stopped", "words"),
    [
        (error(403, "the input was flagged for violence"), "flagged for violence"),
        (error(400, "triggered the content management policy"), "content management"),
        (completion(json.dumps(GOOD), finish="content_filter: OTHER"), "content_filter: OTHER"),
        (Http(200, {"choices": [{"finish_reason": "SAFETY"}]}), "SAFETY"),
    ],
)
def test_a_filter_is_a_refusal_with_its_reason(do, endpoint, stopped, words):
    [found] = do(stopped).json["diagnostics"]
    assert (found["code"], words in found["message"]) == ("declined", True)
    assert len(endpoint.requests) == 1


def test_a_retry_after_date_in_the_past_is_no_wait(do, waits):
    assert (
        do(error(429, "slow down", {"Retry-After": formatdate(0, usegmt=True)}), GOOD).status == 0
    )
    assert sum(waits) == 0


def test_retries_of_the_transport_and_of_the_task_add_and_do_not_multiply(do, endpoint, world):
    down = error(500, "oops")
    done = do(down, down, STALE, down, down, STALE, down)
    assert (done.status, world.seq) == (3, 1)
    assert len(endpoint.requests) == 2 + RETRIES_PER_TASK + 1


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (error(401, "bad key"), "authentication"),
        (error(429, "no credit", code="insufficient_quota"), "quota"),
        (error(402, "pay up"), "quota"),
        (error(400, "Your credit balance is too low"), "quota"),
        (error(429, "You exceeded your current quota"), "quota"),
        (error(429, "Retry in 3s", details=[{"quotaId": "RequestsPerDay"}]), "for the day"),
        (Http(400, [error(400, "API key not valid").body]), "authentication"),
        (error(403, "not in your country"), "access was refused (HTTP 403: not in your country)"),
        (error(200, "no credit", code=402), "quota"),
        (error(400, "the prompt is too long"), "context window"),
        (error(404, "no such model"), "model's name"),
        (error(429, "later", {"Retry-After": "86400"}), "86400 seconds"),
    ],
)
def test_what_waiting_cannot_mend_fails_at_once_by_name(do, endpoint, fault, words):
    done = do(fault)
    assert (done.status, len(endpoint.requests), done.json["ok"]) == (3, 1, False)
    assert words in done.err


def test_a_closed_port_is_a_failure_of_the_endpoint(cli, world):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{ours.getsockname()[1]}/v1"
        done = cli("do", "tale.db", "Go.", "--model", "m", "--base-url", url)
    assert done.status == 3
    assert "connection failed" in done.err


def test_other_spellings_of_the_request_are_found_from_complaints(do, endpoint):
    complaints = "use max_completion_tokens instead", "temperature is not supported"
    assert do(*(error(400, words) for words in complaints), GOOD).status == 0
    assert endpoint.requests[-1].keys() & {"max_tokens", "temperature"} == set()
    assert endpoint.requests[-1]["max_completion_tokens"] > 0


def test_a_reply_without_usage_is_taken(do, world):
    assert do(completion('{"state_changes": [], "text": "Rain."}', usage=None)).status == 0
    assert world.state()[KEY]["holder"] == LIN


def test_the_key_is_sent_and_neither_printed_nor_stored(do, endpoint, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    done = do(STALE, error(401, f"Incorrect API key provided: {SECRET}"))
    assert endpoint.headers[0]["Authorization"] == f"Bearer {SECRET}"
    assert SECRET not in done.out + done.err
    assert all(SECRET.encode() not in file.read_bytes() for file in tmp_path.iterdir())
