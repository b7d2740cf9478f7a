"""Ask an endpoint what it has to tell of a model: its size, its window, whether it reasons."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from canonlog.engine.llm.capabilities import Server, is_small_size
from canonlog.engine.llm.connection import Connection
from canonlog.engine.llm.failures import Failure
from canonlog.engine.llm.lessons import Lesson

# Of an Ollama model. The first holds any call of a book. Past the second, memory runs short.
_FIRST_WINDOW, _WIDEST_WINDOW = 8192, 32_768


def survey(connection: Connection, model: str) -> Lesson:
    """Gives nothing for an endpoint that does not tell, as most hosted ones do not."""
    for ask in (_ollama, _lm_studio, _listing):
        try:
            return {key: fact for key, fact in ask(connection, model).items() if fact is not None}
        except Failure as failure:
            if failure.status is None:
                break  # It is not answering, which the first real request will report.
        except (LookupError, TypeError, ValueError, AttributeError):
            continue  # It is another kind of server.
    return {}


def _ollama(connection: Connection, model: str) -> Lesson:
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


def _lm_studio(connection: Connection, model: str) -> Lesson:
    entry = _entry(connection.get(f"{connection.root}/api/v1/models")["models"], "key", [model])
    windows = [int(loaded["config"]["context_length"]) for loaded in entry["loaded_instances"]]
    return {
        "server": Server.LM_STUDIO,
        "is_small": is_small_size(entry.get("params_string") or ""),
        "window": min(windows, default=None),
    }


def _listing(connection: Connection, model: str) -> Lesson:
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
