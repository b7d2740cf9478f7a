"""Streamed replies, from a scripted endpoint."""

import json

import pytest

from canonlog.engine.llm import choose_model, connect
from tests.support.endpoint import Http, ask, completion, error


def events(*pieces, finish="stop"):
    deltas = [each if isinstance(each, dict) else {"content": each} for each in pieces]
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    if finish:
        chunks.append({"choices": [{"delta": {}, "finish_reason": finish}]})
        chunks.append({"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 3}})
    lines = "".join(f"data: {json.dumps(each, ensure_ascii=False)}\n\n" for each in chunks)
    return Http(200, f": ping\n\n{lines}data: [DONE]\n\n", {"Content-Type": "text/event-stream"})


@pytest.fixture
def streamed(endpoint, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)

    def streamed():
        seen = []
        with connect(choose_model("scripted", endpoint.url, None), lambda note: None) as model:
            reply = ask(model, on_text=seen.append)
        return reply, list(dict.fromkeys(seen))

    return streamed


def test_the_text_is_told_as_it_grows(endpoint, streamed):
    endpoint.script(events("The", " do\u2028or", " opens."))
    reply, seen = streamed()
    assert seen == ["The", "The do\u2028or", "The do\u2028or opens."]
    assert (reply.text, reply.prompt_tokens) == (seen[-1], 7)


@pytest.mark.parametrize(
    "reasoning", [["<th", "ink>a plan", "</thi", "nk>\n"], [{"reasoning_content": "a plan"}]]
)
def test_reasoning_is_never_told(endpoint, streamed, reasoning):
    endpoint.script(events(*reasoning, "It", " rains."))
    assert streamed()[1] == ["It", "It rains."]


def test_a_stream_that_breaks_off_starts_again(endpoint, streamed):
    endpoint.script(events("Half", finish=None), events("Whole."))
    reply, seen = streamed()
    assert (reply.text, seen) == ("Whole.", ["Half", "Whole."])


def test_an_endpoint_that_will_not_stream_is_asked_plainly(endpoint, streamed):
    refusals = ["Unknown parameter: stream_options", "You must be verified to stream this model"]
    endpoint.script(*(error(400, each) for each in refusals), completion("Whole."))
    assert streamed()[1] == ["Whole."]
    assert "stream" not in endpoint.requests[-1]


def test_ollamas_own_api_streams(endpoint, streamed):
    def chat(request):
        parts = [{"thinking": "a plan"}, {"content": "It"}, {"content": " rains."}]
        lines = [{"message": part, "done": False} for part in parts if request["stream"]]
        lines.append({"message": {"content": ""}, "done_reason": "stop", "eval_count": 9})
        return Http(200, "\n".join(map(json.dumps, lines)))

    info = {"general.architecture": "llama", "llama.context_length": 8192}
    endpoint.routes = {
        "/api/tags": {"models": [{"name": "scripted", "details": {"parameter_size": "8B"}}]},
        "/api/show": {"model_info": info},
        "/api/chat": chat,
    }
    reply, seen = streamed()
    assert (seen, reply.completion_tokens) == (["It", "It rains."], 9)
