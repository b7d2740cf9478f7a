"""Models that reason before they answer, at a scripted endpoint."""

import pytest

from canonlog.engine.errors import ModelError
from canonlog.engine.llm import STRING, object_of
from canonlog.engine.llm.negotiation import MOST_THINKING_TOKENS
from canonlog.engine.store import open_world
from tests.support.endpoint import ask, completion, error
from tests.support.services import SCENE, Anthropic, Gemini, OpenAI

ANSWER = "The ferry left at dusk.\n\nNobody waved."
OBJECT = object_of({"a": STRING})


def limits(endpoint):
    return [request["max_tokens"] for request in endpoint.requests]


def reasoning_for(tokens, *, can_stop=False, usage=lambda limit: {"completion_tokens": limit}):
    def answer(request):
        if request["max_tokens"] > tokens or (can_stop and "reasoning_effort" in request):
            return ANSWER
        return completion("", "length", usage(request["max_tokens"]))

    return answer


@pytest.mark.parametrize(
    "said",
    [
        "<think>Keep it spare.</think>\n\n{}",
        "Keep it spare.</think>{}",
        "<thinking>Keep it</thinking> <thinking>spare.</thinking>{}",
        "<thought>Keep it spare.</thought>{}",
        "<seed:think>Keep it spare.</seed:think>{}",
        "[THINK]Keep it spare.[/THINK]{}",
        "◁think▷Keep it spare.◁/think▷{}",
        "<|channel>thought\nKeep it spare.<channel|>{}",
        "<|channel|>analysis<|message|>Keep it spare.<|end|>"
        "<|start|>assistant<|channel|>final<|message|>{}<|return|>",
        "<|begin_of_thought|>Spare.<|end_of_thought|><|begin_of_solution|>{}<|end_of_solution|>",
        "{}\n<think>Was that spare?</think>",
        "{}\n<think>Was that spa",
    ],
)
def test_reasoning_in_the_text_is_taken_out(connected, endpoint, said):
    endpoint.script(said.format(ANSWER))
    assert ask(connected()).text == ANSWER


@pytest.mark.parametrize("thought", [{"type": "thinking"}, {"type": "text", "thought": True}])
def test_reasoning_among_the_parts_of_a_message_is_taken_out(connected, endpoint, thought):
    endpoint.script(completion([thought | {"text": "Hm."}, {"type": "text", "text": ANSWER}]))
    assert ask(connected()).text == ANSWER


def test_a_marker_inside_json_is_only_text(connected, endpoint):
    endpoint.script('<think>Hm.</think>{"text": "a <think> and a </think>"}')
    assert ask(connected(), OBJECT).text == '{"text": "a <think> and a </think>"}'


@pytest.mark.parametrize(
    ("reasoning", "schema", "text"),
    [('{"a": 1}', OBJECT, '{"a": 1}'), ('Perhaps {"a": 1}', OBJECT, ""), ('{"a": 1}', None, "")],
)
def test_reasoning_stands_for_the_answer_only_if_it_is_the_json_that_was_asked_for(
    connected, endpoint, reasoning, schema, text
):
    endpoint.script(completion("", reasoning_content=reasoning))
    assert ask(connected(), schema).text == text


def test_the_limit_is_raised_until_the_answer_fits_and_stays_raised(connected, endpoint):
    endpoint.script(reasoning_for(5000))
    model = connected()
    assert [ask(model).text for _ in range(2)] == [ANSWER] * 2
    first, second, third, next_call = limits(endpoint)
    assert first < second < 5000 < third == next_call


def test_reasoning_that_only_the_bill_shows_is_given_room(connected, endpoint):
    endpoint.script(completion("The ferry", "length", {"completion_tokens": 500}), ANSWER)
    assert ask(connected(), limit=500).text == ANSWER


def test_a_reply_that_runs_on_by_itself_gets_no_more_room(connected, endpoint):
    details = {"completion_tokens": 4596, "completion_tokens_details": {"reasoning_tokens": 90}}
    endpoint.script(
        completion("", "length"), completion("On and on. " * 1500, "length", details), ANSWER
    )
    assert ask(connected(), limit=500).is_cut_off
    assert len(endpoint.requests) == 2


def test_reasoning_without_end_is_given_up_on(connected, endpoint):
    endpoint.script(reasoning_for(10**9))
    assert ask(connected()).is_cut_off
    assert limits(endpoint)[-1] == 100 + MOST_THINKING_TOKENS


def test_room_keeps_within_the_longest_reply_that_the_endpoint_allows(connected, endpoint):
    too_high = error(400, "the valid range of max_tokens is [1, 4000]")
    answer = reasoning_for(3000)
    endpoint.script(lambda request: too_high if request["max_tokens"] > 4000 else answer(request))
    assert ask(connected()).text == ANSWER
    assert limits(endpoint)[-1] == 4000


def test_a_small_model_is_asked_not_to_reason(connected, endpoint):
    endpoint.script(reasoning_for(500, can_stop=True))
    assert ask(connected("thinker:4b"), limit=1).text == ANSWER
    assert limits(endpoint) == [1, 1]


@pytest.mark.parametrize("refusal", ["reasoning_effort is not supported", "invalid argument"])
def test_one_that_cannot_stop_is_given_room(connected, endpoint, refusal):
    answer = reasoning_for(500)
    endpoint.script(lambda r: error(400, refusal) if "reasoning_effort" in r else answer(r))
    assert ask(connected("thinker:4b"), limit=1).text == ANSWER


def test_the_odds_of_a_first_thought_are_not_those_of_the_answer(connected, endpoint):
    reply = completion("<think>Hm.</think>Yes")
    odds = [{"token": "<think>", "logprob": 0}, {"token": "No", "logprob": -3}]
    reply.body["choices"][0]["logprobs"] = {"content": [{"top_logprobs": odds}]}
    endpoint.script(reply)
    assert ask(connected(), wants_odds=True).odds == {}


def test_reasoning_that_shows_only_in_the_total_is_counted(connected, endpoint):
    usage = {"prompt_tokens": 50, "completion_tokens": 10, "total_tokens": 860}
    endpoint.script(completion(ANSWER, usage=usage))
    assert ask(connected()).completion_tokens == 810


def test_prose_with_no_finish_reason_is_not_taken_for_whole(connected, endpoint, monkeypatch):
    monkeypatch.setattr("canonlog.engine.llm.client.time.sleep", lambda seconds: None)
    endpoint.script(completion("{}", None))
    assert ask(connected(), OBJECT).text == "{}"
    with pytest.raises(ModelError, match="broke off"):
        ask(connected())


@pytest.fixture
def book(cli):
    cli("book", "new", "b.db", "--premise", "A ferryman inherits a key.", "--words", 4000)
    return lambda command, *flags: cli("book", command, "b.db", "--json", *flags)


@pytest.mark.parametrize("service", [OpenAI, Anthropic, Gemini])
@pytest.mark.parametrize("limit", [9000, 30_000])
def test_reasoning_never_takes_a_run_past_its_limit(book, endpoint, service, limit):
    service = service(endpoint)
    service.reasoning = 6000
    done = book("run", "--max-tokens", limit, *service.flags)
    assert "could pass the limit" in done.json["stopped"]
    assert 0 < done.json["tokens"] == service.billed <= limit


@pytest.mark.parametrize("service", [OpenAI, Anthropic, Gemini])
def test_an_estimate_counts_the_reasoning_that_the_model_has_shown(book, endpoint, service):
    service = service(endpoint)
    assert book("run", "--until", "outlines", *service.flags).status == 0
    seen, unseen = (book("estimate", "--model", m).json["total"] for m in (service.model, "other"))
    more = seen["completion_tokens"] - unseen["completion_tokens"]
    assert more == pytest.approx(seen["calls"] * service.reasoning, rel=0.15)


def test_a_discarded_reply_is_in_the_record_of_calls(cli, world, endpoint):
    service = OpenAI(endpoint)
    service.reasoning = 3000
    assert cli("do", "tale.db", SCENE, "--json", *service.flags).json["attempts"] == 1
    with open_world("tale.db") as ledger:
        notes = ledger.notes("model_calls")
    assert sum(n["prompt_tokens"] + n["completion_tokens"] for n in notes) == service.billed
