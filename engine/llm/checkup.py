"""Try a model with one small request of each kind, and say what works and what to set."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from canonlog.compiler import Invalid
from canonlog.engine.llm.capabilities import Capabilities, Structured
from canonlog.engine.llm.model import JsonSchema, Model, Reply, Request, RetryBudget
from canonlog.engine.llm.replies import json_in
from canonlog.engine.llm.schemas import STRING, object_of

# The most that any one call of a book takes.
_BOOK_WINDOW = 8000
_STORY = "Ann gave the cup to Bo."
_HOLDER = object_of({"cup_holder": STRING | {"enum": ["Ann", "Bo"]}})


@dataclass(frozen=True)
class Probe:
    """One kind of request. It judges the form of the reply, and not its sense."""

    kind: str
    ok: bool
    detail: str
    seconds: float


@dataclass(frozen=True)
class Checkup:
    model: str
    probes: tuple[Probe, ...]
    capabilities: Capabilities
    advice: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return all(probe.ok for probe in self.probes)

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, **asdict(self)}


def check_model(model: Model) -> Checkup:
    """Raises ModelError if the endpoint gives no reply at all."""
    before = model.capabilities
    probes = (_prose(model), _json(model), _yes_or_no(model))
    advice = _advice(model.name, before, model.capabilities)
    return Checkup(model.name, probes, model.capabilities, tuple(advice))


def _prose(model: Model) -> Probe:
    reply = _ask(model, f"Retell this in one short sentence: {_STORY}", None, 60)
    said = " ".join(reply.text.split())
    is_ok = bool(said) and not reply.refusal
    return Probe("prose", is_ok, reply.refusal or said[:60] or "no reply", reply.seconds)


def _json(model: Model) -> Probe:
    """The question does not name the key, so only the schema can have told the model of it."""
    question, first_way = f"{_STORY} Who has it? Reply in JSON.", model.capabilities.structured
    reply = _ask(model, question, _HOLDER, 60)
    if _fault(reply) and model.capabilities.structured is not first_way:
        reply = _ask(model, question, _HOLDER, 60)
    fault = _fault(reply)
    return Probe("json", not fault, fault or f"by {model.capabilities.structured}", reply.seconds)


def _fault(reply: Reply) -> str | None:
    try:
        answer = json_in(reply, frozenset(_HOLDER["required"]))
    except Invalid as invalid:
        return invalid.diagnostics[0].message
    return None if answer.get("cup_holder") in ("Ann", "Bo") else "the reply ignores the schema"


def _yes_or_no(model: Model) -> Probe:
    reply = _ask(model, f"Answer Yes or No. {_STORY} Does Bo have the cup?", None, 1)
    words = {token.strip().lower() for token in (*reply.odds, reply.text)}
    if not words & {"yes", "no"} and not reply.text.strip().lower().startswith(("yes", "no")):
        # Only a small model is asked in this way.
        return Probe("yes or no", not model.capabilities.is_small, "neither", reply.seconds)
    return Probe("yes or no", True, "with odds" if reply.odds else "without odds", reply.seconds)


def _ask(model: Model, question: str, schema: JsonSchema | None, limit: int) -> Reply:
    request = Request([{"role": "user", "content": question}], schema, limit, wants_odds=limit == 1)
    return model.complete(request, RetryBudget())


def _advice(name: str, before: Capabilities, after: Capabilities) -> Iterator[str]:
    if after.window and max(after.window, after.widest_window or 0) < _BOOK_WINDOW:
        yield f"load it with a context window of 8,192 or more: {after.window:,} is tight for books"
    if after.thinking_tokens > before.thinking_tokens:
        yield (
            f"`thinking_tokens = {after.thinking_tokens}` in canonlog.toml spares each command a "
            "first reply that is cut off, and has estimates allow for reasoning"
        )
    if after.structured is not Structured.SCHEMA and after.structured is not before.structured:
        yield (
            f'`structured = "{after.structured}"` under `[models.{json.dumps(name)}]` in '
            "canonlog.toml spares each command a request that fails"
        )
