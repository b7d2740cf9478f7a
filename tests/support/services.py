"""SIMULATED services. Each follows the documents that it names, and none was compared with the real
thing. They all front one scripted writer, who knows a schema only if it is enforced or stated."""

import json
import re
import threading

from canonlog.benchmark.book.simulation import reply_to
from tests.support.endpoint import Http, completion, error
from tests.support.reader import moves, reading
from tests.support.schemas import strict_mode_faults
from tests.support.transactions import KEY, LIN, SHEN, handover

SCENE = "Lin Zheng handed the black key to Shen Yan."
THOUGHT = "Let me think. "
API_KEY = "sk-simulated"

_read = reading({"handed": [moves(KEY, "holder", SHEN)]})


def tokens(text):
    return -(-len(text) // 4)


def written(messages, schema=None):
    """What the model behind every service has to say."""
    said = "\n".join(message["content"] for message in messages)
    if "\nInstruction: " in said:
        return json.dumps(handover(LIN, SHEN, text=SCENE))
    if "Answer Yes or No" in said:
        return "Yes"
    if not schema and (stated := re.search(r"json_schema:\s*", said)):
        schema, _ = json.JSONDecoder().raw_decode(said, stated.end())
    if schema and "Passage:\n" in said and SCENE in said:
        request = {"messages": messages, "response_format": {"json_schema": {"schema": schema}}}
        return json.dumps(_read(request))
    if schema or re.search(r"in about \d+ words", said):
        return reply_to(messages, schema)
    return "Gladly. Here is my answer, in a form of my own."


class Turn:
    """One reply. Reasoning comes first, and counts against the limit."""

    def __init__(self, messages, schema, limit, reasoning):
        whole = written(messages, schema)
        self.reasoning = min(reasoning, limit)
        self.text = whole[: (limit - self.reasoning) * 4]
        self.thought = (THOUGHT * self.reasoning)[: self.reasoning * 4]
        self.finish = "stop" if self.text == whole else "length"
        self.prompt = sum(tokens(message["content"]) + 4 for message in messages)
        self.written = self.reasoning + tokens(self.text)

    def usage(self, **more):
        counts = {"prompt_tokens": self.prompt, "completion_tokens": self.written}
        return counts | {"total_tokens": self.prompt + self.written} | more

    def itemised(self):
        return self.usage(completion_tokens_details={"reasoning_tokens": self.reasoning})


def schema_of(request):
    return request.get("response_format", {}).get("json_schema", {}).get("schema")


def format_of(request):
    return request.get("response_format", {}).get("type")


class Service:
    """Takes over a scripted endpoint. `billed` is every token that it would charge for."""

    path = "/v1"
    reasoning = 1500

    def __init__(self, endpoint):
        self.billed = 0
        self.url = endpoint.url.removesuffix("/v1") + self.path
        self.flags = ["--model", self.model, "--base-url", self.url]
        self._done, self._lock = set(), threading.Lock()
        endpoint.script(self.answer)
        endpoint.routes = self.routes()

    def routes(self):
        return {f"{self.path.rstrip('/')}/models": {"data": [{"id": self.model}]}}

    def once(self, name):
        with self._lock:
            is_first = name not in self._done
            self._done.add(name)
        return is_first

    def turn(self, messages, schema, limit, reasoning=None):
        turn = Turn(messages, schema, limit, self.reasoning if reasoning is None else reasoning)
        with self._lock:
            self.billed += turn.prompt + turn.written
        return turn


class OpenAI(Service):
    """platform.openai.com/docs/guides/reasoning, and /structured-outputs."""

    model = "gpt-reasoning"

    def answer(self, request):
        if "max_tokens" in request:
            advice = "Use 'max_completion_tokens' instead."
            return error(400, f"'max_tokens' is not supported with this model. {advice}")
        for key in {"temperature", "logprobs"} & request.keys():
            return error(400, f"'{key}' is not supported with this model.", param=key)
        if (schema := schema_of(request)) and (faults := strict_mode_faults(schema)):
            return error(400, f"Invalid schema for response_format: {faults[0]}")
        if request["max_completion_tokens"] < 16:
            cause = "max_tokens or model output limit was reached."
            return error(400, f"Could not finish the message because {cause}")
        turn = self.turn(request["messages"], schema, request["max_completion_tokens"])
        return completion(turn.text, turn.finish, turn.itemised())


class Anthropic(Service):
    """docs.anthropic.com/en/api/openai-sdk: `response_format`, `logprobs` and `reasoning_effort`
    are ignored, and reasoning is neither returned nor counted apart."""

    model, path = "claude-thinking", "/v1/"

    def answer(self, request):
        if self.once("overloaded"):
            return error(529, "Overloaded", {"Retry-After": "0"}, type="overloaded_error")
        turn = self.turn(request["messages"], None, request["max_tokens"])
        return completion(turn.text, turn.finish, turn.usage())


class Gemini(Service):
    """ai.google.dev/gemini-api/docs/openai: reasoning cannot be turned off. From users' reports:
    errors come in a list, a large schema gets a bare 400, and only the total counts reasoning."""

    model, path = "gemini-thinking", "/v1beta/openai/"

    def answer(self, request):
        if self.once("limit for the minute"):
            details = [
                {"violations": [{"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"}]},
                {"retryDelay": "0s"},
            ]
            said = "You exceeded your current quota, please check your plan and billing details."
            return Http(429, [error(429, said, details=details).body])
        known = {"model", "messages", "max_tokens", "temperature", "response_format"}
        if request.keys() - known or len(json.dumps(schema_of(request))) > 1500:
            return Http(400, [error(400, "Request contains an invalid argument.").body])
        turn = self.turn(request["messages"], schema_of(request), request["max_tokens"])
        usage = turn.usage(completion_tokens=tokens(turn.text))
        return completion(turn.text or None, turn.finish, usage)


class DeepSeek(Service):
    """api-docs.deepseek.com/guides/json_mode and /thinking_mode, and the finish reasons of
    /api/create-chat-completion."""

    model, path = "deepseek-thinking", ""

    def answer(self, request):
        if format_of(request) == "json_schema":
            return error(400, "This response_format type is unavailable now")
        if format_of(request) and "json" not in json.dumps(request["messages"]).lower():
            return error(400, "Prompt must contain the word 'json' to use 'response_format'")
        turn = self.turn(request["messages"], None, request["max_tokens"])
        if turn.finish == "stop" and self.once(f"short of resources for {format_of(request)}"):
            turn.text, turn.finish = f"{turn.text[:-30]} BROKEN", "insufficient_system_resource"
        return completion(turn.text, turn.finish, turn.itemised(), reasoning_content=turn.thought)


class OpenRouter(Service):
    """openrouter.ai/docs/api/reference/errors-and-debugging: a provider's error comes in the body
    of a 200, and a 402 with Retry-After passes. Its provider here takes only plain requests."""

    model, path = "vendor/thinking", "/api/v1"

    def routes(self):
        return {"/api/v1/models": {"data": [{"id": self.model, "context_length": 200_000}]}}

    def answer(self, request):
        if self.once("in flight"):
            source = {"limit_source": "openrouter_in_flight_budget"}
            return error(402, "Budget in use", {"Retry-After": "0.01"}, code=402, metadata=source)
        if format_of(request):
            raw = {"raw": '{"error": {"message": "unknown field"}}', "provider_name": "Vendor"}
            return error(200, "Provider returned error", code=400, metadata=raw)
        turn = self.turn(request["messages"], None, request["max_tokens"])
        if turn.text.startswith("{") and turn.finish == "stop":
            turn.text = f"```json\n{turn.text}\n```"
        elif turn.finish == "stop" and self.once("provider gone"):
            turn.text, turn.finish = f"{turn.text[:-30]} BROKEN", "error"
        return completion(turn.text, turn.finish, turn.itemised(), reasoning=turn.thought)


class Ollama(Service):
    """docs.ollama.com/api/openai-compatibility and /api/chat: the window is 4,096 tokens unless the
    second sets it, and what does not fit is dropped, oldest first."""

    model, size = "thinker", "8.2B"

    def routes(self):
        entry = {"name": f"{self.model}:latest", "details": {"parameter_size": self.size}}
        about = {"general.architecture": "qwen3", "qwen3.context_length": 40_960}
        self.chats = []
        return {
            "/api/tags": {"models": [entry]},
            "/api/ps": {"models": []},
            "/api/show": {"model_info": about, "capabilities": ["completion", "thinking"]},
            "/api/chat": self.chat,
        }

    def answer(self, request):
        kept = self._within(request["messages"], 4096)
        reasoning = 0 if request.get("reasoning_effort") == "none" else None
        turn = self.turn(kept, schema_of(request), request["max_tokens"], reasoning)
        return completion(turn.text, turn.finish, turn.usage(), reasoning=turn.thought)

    def chat(self, request):
        self.chats.append(request)
        options = request["options"]
        kept = self._within(request["messages"], options.get("num_ctx", 4096))
        if kept != request["messages"] and request.get("truncate") is False:
            return Http(400, {"error": "the input length exceeds the context length"})
        reasoning = 0 if request.get("think") is False else None
        turn = self.turn(kept, request.get("format"), options["num_predict"], reasoning)
        return {
            "message": {"role": "assistant", "content": turn.text, "thinking": turn.thought},
            "done_reason": turn.finish,
            "prompt_eval_count": turn.prompt,
            "eval_count": turn.written,
        }

    def _within(self, messages, window):
        kept = list(messages)
        while kept and sum(tokens(message["content"]) for message in kept) > window:
            del kept[0]
        return kept


class LMStudio(Service):
    """lmstudio.ai/docs/developer/rest/list, and /docs/advanced/structured-output. From users'
    reports: a schema's JSON comes in `reasoning_content`, and Gemma's reasoning in the text."""

    model, window, reasoning = "google/gemma", 4096, 300

    def routes(self):
        loaded = [{"id": self.model, "config": {"context_length": self.window}}]
        entry = {"key": self.model, "params_string": "26B-A4B", "loaded_instances": loaded}
        return {"/api/v1/models": {"models": [entry]}}

    def answer(self, request):
        if format_of(request) == "json_object":
            return Http(400, {"error": "'response_format.type' must be 'json_schema' or 'text'"})
        schema = schema_of(request)
        turn = self.turn(request["messages"], schema, request["max_tokens"], 0 if schema else None)
        if turn.prompt + turn.written > self.window:
            loaded = f"the model is loaded with context length of only {self.window} tokens"
            return Http(400, {"error": f"The context overflows: {loaded}"})
        if schema:
            return completion("", turn.finish, turn.usage(), reasoning_content=turn.text)
        answer = f"<channel|>{turn.text}" if turn.text else ""
        return completion(f"<|channel>thought\n{turn.thought}{answer}", turn.finish, turn.usage())


SERVICES = [OpenAI, Anthropic, Gemini, DeepSeek, OpenRouter, Ollama, LMStudio]
