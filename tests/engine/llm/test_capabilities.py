"""What a model can do, as a scripted endpoint tells it and shows it."""

from pathlib import Path

import pytest

from canonlog.engine.errors import ModelError
from canonlog.engine.llm import Request, RetryBudget, assumed_capabilities, object_of, text_of
from tests.support import services
from tests.support.endpoint import ask, completion, error
from tests.support.services import format_of

SCHEMA = object_of({"plan": text_of(12)})
PLAN = {"plan": "Burn it."}
LONG = "word " * 5000


def taking(*formats, refusal="invalid argument"):
    return lambda request: PLAN if format_of(request) in formats else error(400, refusal)


def formats(endpoint):
    return list(map(format_of, endpoint.requests))


def listing(endpoint, **entry):
    endpoint.routes = {"/v1/models": {"data": [{"id": "scripted", **entry}]}}


@pytest.mark.parametrize("refusal", ["response_format is not supported", "invalid argument"])
@pytest.mark.parametrize(
    ("taken", "tried"),
    [("json_object", ["json_schema"]), (None, ["json_schema", "json_object"])],
)
def test_structure_steps_down_and_stays_down(connected, endpoint, refusal, taken, tried):
    endpoint.script(taking(taken, refusal=refusal))
    model = connected()
    assert [ask(model, SCHEMA).text for _ in range(2)] == ['{"plan": "Burn it."}'] * 2
    assert formats(endpoint) == [*tried, taken, taken]
    assert '"maxLength": 12' in endpoint.said()


def test_a_refusal_for_another_reason_costs_the_schema_nothing(connected, endpoint):
    endpoint.script(*[error(400, "no such account")] * 3, PLAN)
    model = connected()
    with pytest.raises(ModelError, match="no such account"):
        ask(model, SCHEMA)
    ask(model, SCHEMA)
    assert formats(endpoint)[-1] == "json_schema"


@pytest.mark.parametrize(
    ("first", "is_stated"), [(PLAN, False), ({"plan": "Burn it, and run."}, True), ("Sure!", True)]
)
def test_a_schema_that_is_ignored_is_stated_in_the_prompt_too(
    connected, endpoint, first, is_stated
):
    endpoint.script(first, PLAN)
    model = connected()
    ask(model, SCHEMA)
    ask(model, SCHEMA)
    assert ('"maxLength": 12' in endpoint.said(), formats(endpoint)[1]) == (
        is_stated,
        "json_schema",
    )


@pytest.mark.parametrize(
    ("name", "size", "is_small"),
    [("llama3.2", "3.2B", True), ("tinyllama", "637M", True), ("big-3b-experts", "30.5B", False)],
)
def test_ollama_tells_a_models_size(connected, endpoint, name, size, is_small):
    type("Sized", (services.Ollama,), {"model": name, "size": size})(endpoint)
    assert connected(name).capabilities.is_small is is_small


@pytest.mark.parametrize(
    ("name", "is_small"),
    [
        ("local", True),
        ("local:HuggingFaceTB/SmolLM2-135M-Instruct", True),
        ("llama3.2:3b", True),
        ("qwen3:30b-a3b", False),
        ("local:models/big-70B.gguf", False),
        ("gpt-4o-mini", False),
    ],
)
def test_where_no_endpoint_tells_the_size_a_name_may(name, is_small):
    assert assumed_capabilities(name).is_small is is_small


def test_llama_cpp_tells_of_its_one_model_under_any_name(connected, endpoint):
    listing(endpoint, owned_by="llamacpp", meta={"n_params": 10**9, "n_ctx": 2048})
    able = connected("anything").capabilities
    assert (able.is_small, able.window) == (True, 2048)


@pytest.mark.parametrize("told", [[], {"models": 1, "data": [None]}, "<html>"])
def test_an_endpoint_that_tells_nonsense_has_told_nothing(connected, endpoint, told):
    endpoint.routes = dict.fromkeys(["/api/tags", "/api/v1/models", "/v1/models"], told)
    assert connected("scripted:3b").capabilities.is_small


def test_the_file_outranks_the_endpoint(connected, endpoint):
    stated = 'small = false\nwindow = 600\nstructured = "words"\nlogprobs = false'
    Path("canonlog.toml").write_text(f'questions = "singly"\n[models.scripted]\n{stated}')
    listing(endpoint, meta={"n_params": 10**9, "n_ctx": 9000})
    endpoint.script(PLAN)
    ask(model := connected(), SCHEMA, 5000, wants_odds=True)
    assert not model.capabilities.is_small
    assert endpoint.requests[0].keys() & {"logprobs", "response_format"} == set()
    assert 200 < endpoint.requests[0]["max_tokens"] < 600


def test_a_request_past_the_window_is_not_sent(connected, endpoint):
    listing(endpoint, max_model_len=4096)
    with pytest.raises(ModelError, match="context window of 4,096"):
        ask(connected(), said=LONG)
    assert endpoint.requests == []


def test_a_window_is_learned_from_a_complaint(connected, endpoint):
    endpoint.script(error(400, "This model's maximum context length is 2048 tokens."), "Hi.")
    ask(connected(), limit=3000)
    assert 1900 < endpoint.requests[1]["max_tokens"] < 2048


def test_ollama_is_given_a_window_that_holds_the_request(connected, endpoint):
    ollama = services.Ollama(endpoint)
    model = connected(ollama.model)
    for said in ("Hello.", LONG * 2, "Hello."):
        ask(model, said=said)
    assert [chat["options"]["num_ctx"] for chat in ollama.chats] == [8192, 16_384, 16_384]
    with pytest.raises(ModelError, match="context window of 32,768"):
        ask(model, said=LONG * 7)


def test_ollama_behind_a_proxy_that_passes_only_v1_is_held_to_its_default(connected, endpoint):
    ollama = services.Ollama(endpoint)
    endpoint.routes["/api/chat"] = error(404, "not found")
    model = connected(ollama.model)
    assert ask(model).text
    with pytest.raises(ModelError, match="context window of 4,096"):
        ask(model, said=LONG)


@pytest.mark.parametrize("is_told", [True, False])
def test_a_retry_that_does_not_fit_keeps_its_task_and_leaves_out_the_rejected_reply(
    connected, endpoint, reports, is_told
):
    def dropping_the_oldest(request):
        kept = [message["content"] for message in request["messages"]]
        while len("".join(kept)) > 4096 * 5:
            del kept[0]
        return completion(kept[0][:4], usage={"prompt_tokens": len("".join(kept)) // 5})

    if is_told:
        listing(endpoint, context_length=4096)
    endpoint.script(dropping_the_oldest)
    model, task = connected(), "task " * 3000
    ask(model, said=task)
    turns = {"user": task, "assistant": "oops " * 1500}
    retry = [{"role": role, "content": said} for role, said in [*turns.items(), ("user", "No.")]]
    assert model.complete(Request(retry), RetryBudget()).text == "task"
    assert "context window" in reports[0]
