"""HTTP to one endpoint: the connection, what a server tells of its model, and Ollama's own API."""

import json
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakSet

import httpx2
import openai

from canonlog.engine.llm.failures import Failure, FailureKind, http_failure
from canonlog.engine.llm.model import Server, is_small_size
from canonlog.engine.llm.negotiation import Adjustment, RequestBody
from canonlog.engine.llm.settings import Settings
from canonlog.engine.llm.streaming import gathered, messages_in

_LOOKUP_SECONDS = 10
# A proxy that the environment names would look for these on its own machine.
_LOOPBACK = ("localhost", "127.0.0.1", "::1")

# Of an Ollama model. The first holds any call of a book. Past the second, memory runs short.
_FIRST_WINDOW, _WIDEST_WINDOW = 8192, 32_768

# As `with_streaming_response` does, it has the library leave the body to its caller.
_UNREAD = {"X-Stainless-Raw-Response": "stream"}

_OLLAMA_KEYS: tuple[str, ...] = ("model", "messages", "logprobs", "top_logprobs")
_OLLAMA_OPTIONS = ("temperature", "repeat_penalty", "repeat_last_n")


class Connection:
    """JSON over HTTP, at paths relative to the base URL. Threads may share one."""

    def __init__(self, settings: Settings) -> None:
        self.is_closed = False
        # Where a server has its own API, beside the OpenAI-compatible one.
        self.root = settings.base_url.rstrip("/").removesuffix("/v1")
        self._timeout = settings.timeout
        self._sockets: WeakSet[socket.socket] = WeakSet()
        is_on_this_machine = urlsplit(settings.base_url).hostname in _LOOPBACK
        hooks = {"request": [lambda request: request.extensions.update(trace=self._trace)]}
        self._openai = openai.OpenAI(
            base_url=settings.base_url,
            api_key=settings.api_key or "none",
            max_retries=0,  # The client decides what is tried again.
            http_client=openai.DefaultHttpxClient(
                trust_env=not is_on_this_machine, event_hooks=hooks
            ),
        )

    def get(self, path: str) -> Any:
        """Looks something up, with a short timeout. Raises Failure."""
        return self._exchange(path, None, min(self._timeout, _LOOKUP_SECONDS))

    def post(self, path: str, body: dict[str, Any]) -> Any:
        """Sends a body and returns the answer. Raises Failure."""
        return self._exchange(path, body, self._timeout)

    def stream(self, path: str, body: dict[str, Any]) -> Iterator[Any]:
        """Sends a body, and yields each message of the answer as it comes. Raises Failure."""
        options: openai.RequestOptions = {"timeout": self._timeout, "headers": _UNREAD}
        with self._failing(self._timeout):
            response = self._openai.post(
                path, cast_to=openai.APIResponse[bytes], body=body, options=options
            )
            with closing(response):
                yield from messages_in(response.iter_bytes())

    def close(self) -> None:
        """Closes it, ending other threads' calls: the embedded server cannot stop during one."""
        self.is_closed = True
        for connection in list(self._sockets):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self._openai.close()

    def _exchange(self, path: str, body: dict[str, Any] | None, timeout: float) -> Any:
        options: openai.RequestOptions = {"timeout": timeout}
        with self._failing(timeout):
            if body is None:
                return json.loads(self._openai.get(path, cast_to=bytes, options=options))
            return json.loads(self._openai.post(path, cast_to=bytes, body=body, options=options))

    @contextmanager
    def _failing(self, timeout: float) -> Iterator[None]:
        """Whatever goes wrong in an exchange is raised as a Failure."""
        try:
            yield
            return
        except openai.APIStatusError as error:
            response = error.response
            raise http_failure(
                response.status_code, response.text, response.headers.get("retry-after")
            ) from None
        except (openai.APITimeoutError, httpx2.TimeoutException):
            problem = f"it timed out after {timeout:g} seconds"
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            problem = f"the connection failed ({error.__cause__ or error})"
        except (openai.OpenAIError, ValueError, RecursionError) as error:
            raise Failure(
                FailureKind.TRANSIENT, f"its answer could not be read ({error})", status=200
            ) from None
        raise Failure(FailureKind.TRANSIENT, problem)

    def _trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._sockets.add(details["return_value"].get_extra_info("socket"))


def ask_capabilities(connection: Connection, model: str) -> Adjustment:
    """Asks an endpoint for a model's size, window and reasoning. Most hosted ones do not tell."""
    for ask in (_ollama, _lm_studio, _listing):
        try:
            return {key: fact for key, fact in ask(connection, model).items() if fact is not None}
        except Failure as failure:
            if failure.status is None:
                break  # It is not answering, which the first real request will report.
        except (LookupError, TypeError, ValueError, AttributeError):
            continue  # It is another kind of server.
    return {}


def _ollama(connection: Connection, model: str) -> Adjustment:
    api = f"{connection.root}/api"
    names = (model, f"{model}:latest")
    entry = _entry(connection.get(f"{api}/tags")["models"], "name", names)
    if entry.get("remote_host"):  # Ollama passes such a model's requests on to its cloud.
        return {}
    shown = connection.post(f"{api}/show", {"model": model})
    about = shown["model_info"]
    widest = min(int(about[f"{about['general.architecture']}.context_length"]), _WIDEST_WINDOW)
    window = min(_FIRST_WINDOW, widest)
    with suppress(Failure, LookupError):  # Asking for less than is loaded would load it again.
        loaded = _entry(connection.get(f"{api}/ps")["models"], "name", names)
        window = max(window, int(loaded["context_length"]))
    return {
        "server": Server.OLLAMA,
        "is_small": is_small_size(entry["details"]["parameter_size"]),
        "window": window,
        "widest_window": widest,
        "skips_reasoning": "thinking" in shown.get("capabilities", ()) or None,
    }


def _lm_studio(connection: Connection, model: str) -> Adjustment:
    entry = _entry(connection.get(f"{connection.root}/api/v1/models")["models"], "key", [model])
    windows = [int(loaded["config"]["context_length"]) for loaded in entry["loaded_instances"]]
    return {
        "server": Server.LM_STUDIO,
        "is_small": is_small_size(entry.get("params_string") or ""),
        "window": min(windows, default=None),
    }


def _listing(connection: Connection, model: str) -> Adjustment:
    """The standard list of models, to which llama.cpp, vLLM and OpenRouter each add their own."""
    listed = connection.get("models")["data"]
    # With one model loaded, llama.cpp answers to any name.
    is_sole = len(listed) == 1 and listed[0].get("owned_by") == "llamacpp"
    entry = listed[0] if is_sole else _entry(listed, "id", [model])
    meta = entry.get("meta") or {}
    window = meta.get("n_ctx") or entry.get("max_model_len") or entry.get("context_length")
    return {
        "server": Server.LLAMA_CPP if entry.get("owned_by") == "llamacpp" else None,
        "is_small": is_small_size(meta.get("n_params", 0)),
        "window": int(window) if window else None,
    }


def _entry(listed: Any, key: str, names: Sequence[str]) -> Any:
    """Raises LookupError if none of the names is listed."""
    for entry in listed:
        if entry[key].lower() in map(str.lower, names):
            return entry
    raise LookupError(key)


def compatible_chat(
    connection: Connection, body: RequestBody, on_text: Callable[[str], None] | None
) -> Any:
    """Calls the OpenAI-compatible API. A streamed answer is given as if it had come whole."""
    if on_text and body.json.get("stream"):
        return gathered(connection.stream("chat/completions", body.json), on_text)
    return connection.post("chat/completions", body.json)


def ollama_chat(
    connection: Connection, body: RequestBody, on_text: Callable[[str], None] | None
) -> Any:
    """Calls Ollama's own API, with the request and the answer in the OpenAI-compatible form.

    Ollama's compatible API cannot widen a window that starts at 4,096 tokens, and drops the oldest
    messages of a request that does not fit.
    """
    path, request = f"{connection.root}/api/chat", _ollama_request(body)
    if on_text and request["stream"]:
        return gathered(map(_from_ollama, connection.stream(path, request)), on_text)
    return _from_ollama(connection.post(path, request))


def _from_ollama(answer: Any) -> Any:
    if not isinstance(answer, dict) or not isinstance(message := answer.get("message"), dict):
        return answer
    choice = {
        "message": {"content": message.get("content"), "reasoning": message.get("thinking")},
        "finish_reason": answer.get("done_reason") or "unfinished",
        "logprobs": {"content": answer.get("logprobs")},
    }
    usage = {
        "prompt_tokens": answer.get("prompt_eval_count"),
        "completion_tokens": answer.get("eval_count"),
    }
    return {"choices": [choice], "usage": usage}


def _ollama_request(body: RequestBody) -> dict[str, Any]:
    given = body.json
    request = {key: given[key] for key in _OLLAMA_KEYS if key in given}
    options = {key: given[key] for key in _OLLAMA_OPTIONS if key in given}
    request["options"] = options | {"num_ctx": body.window, "num_predict": body.limit}
    if wanted := given.get("response_format"):
        request["format"] = wanted["json_schema"]["schema"] if "json_schema" in wanted else "json"
    if "reasoning_effort" in given:
        request["think"] = False
    return request | {"stream": "stream" in given, "truncate": False, "shift": False}
