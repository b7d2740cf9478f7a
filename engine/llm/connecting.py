"""Connect to a model, and check that it works. The heavy imports wait until here."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass
from typing import Any

from canonlog.compiler import Invalid
from canonlog.engine.errors import InputError, needing
from canonlog.engine.llm.model import (
    Capabilities,
    JsonSchema,
    Model,
    Reply,
    Request,
    RetryBudget,
    Structured,
)
from canonlog.engine.llm.settings import (
    OPENAI_URL,
    Settings,
    Tier,
    assumed_capabilities,
    choose_model,
    model_name,
    read_config,
)
from canonlog.engine.llm.structured import json_in, object_of, one_of

# The most that any one call of a book takes.
_BOOK_WINDOW = 8000
_STORY = "Ann gave the cup to Bo."
_HOLDER = object_of({"cup_holder": one_of(["Ann", "Bo"])})


@contextmanager
def connect(
    settings: Settings,
    report: Callable[[str], None] = lambda message: None,
    *,
    is_shared: bool = False,
) -> Iterator[Model]:
    """Opens a model for use, starting the embedded one if that is what was chosen.

    `report` is told of waits and fallbacks. If it `is_shared`, a rate limit slows all its threads.
    """
    from canonlog.engine.llm.client import Client

    with ExitStack() as stack:
        if settings.is_local:
            with needing("local"):
                from canonlog.engine.llm.embedded import serve
            settings = stack.enter_context(serve(settings, report))
        yield stack.enter_context(closing(Client(settings, report, is_shared)))


def capabilities_of(model: str | None, base_url: str | None = None) -> Capabilities:
    """Finds what a model can do without calling or loading it. With no model, assumes the best."""
    try:
        settings = choose_model(model, base_url)
    except InputError:
        return assumed_capabilities(model_name(read_config(), None, model) or "")
    if settings.is_local or settings.base_url == OPENAI_URL:
        return settings.capabilities()
    with connect(settings) as connected:
        return connected.capabilities


@contextmanager
def connect_tiers(
    tiers: Mapping[Tier, Settings], report: Callable[[str], None] = lambda message: None
) -> Iterator[dict[Tier, Model]]:
    """Opens a model for each tier, for workers to share. Tiers with one model share a client."""
    with ExitStack() as stack:
        models = {
            settings: stack.enter_context(connect(settings, report, is_shared=True))
            for settings in dict.fromkeys(tiers.values())
        }
        yield {tier: models[settings] for tier, settings in tiers.items()}


@dataclass(frozen=True)
class CheckupProbe:
    """The result of one kind of request, judged by the reply's form and not its sense."""

    kind: str
    ok: bool
    detail: str
    seconds: float


@dataclass(frozen=True)
class Checkup:
    """What works with a model, and what to set."""

    model: str
    probes: tuple[CheckupProbe, ...]
    capabilities: Capabilities
    advice: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return all(probe.ok for probe in self.probes)

    def to_json(self) -> dict[str, Any]:
        """Gives the form that `models check --json` prints."""
        return {"ok": self.ok, **asdict(self)}


def check_model(model: Model) -> Checkup:
    """Tries one small request of each kind. Raises ModelError if there is no reply at all."""
    before = model.capabilities
    probes = (_prose(model), _json(model), _yes_or_no(model))
    advice = _advice(model.name, before, model.capabilities)
    return Checkup(model.name, probes, model.capabilities, tuple(advice))


def _prose(model: Model) -> CheckupProbe:
    reply = _ask(model, f"Retell this in one short sentence: {_STORY}", None, 60)
    said = " ".join(reply.text.split())
    is_ok = bool(said) and not reply.refusal
    return CheckupProbe("prose", is_ok, reply.refusal or said[:60] or "no reply", reply.seconds)


def _json(model: Model) -> CheckupProbe:
    """The question does not name the key, so only the schema can have told the model of it."""
    question, first_way = f"{_STORY} Who has it? Reply in JSON.", model.capabilities.structured
    reply = _ask(model, question, _HOLDER, 60)
    if _fault(reply) and model.capabilities.structured is not first_way:
        reply = _ask(model, question, _HOLDER, 60)
    fault, way = _fault(reply), model.capabilities.structured
    return CheckupProbe("json", not fault, fault or f"by {way}", reply.seconds)


def _fault(reply: Reply) -> str | None:
    try:
        answer = json_in(reply, frozenset(_HOLDER["required"]))
    except Invalid as invalid:
        return invalid.diagnostics[0].message
    return None if answer.get("cup_holder") in ("Ann", "Bo") else "the reply ignores the schema"


def _yes_or_no(model: Model) -> CheckupProbe:
    reply = _ask(model, f"Answer Yes or No. {_STORY} Does Bo have the cup?", None, 1)
    words = {token.strip().lower() for token in (*reply.odds, reply.text)}
    if not words & {"yes", "no"} and not reply.text.strip().lower().startswith(("yes", "no")):
        # Only a small model is asked in this way.
        return CheckupProbe("yes or no", not model.capabilities.is_small, "neither", reply.seconds)
    detail = "with odds" if reply.odds else "without odds"
    return CheckupProbe("yes or no", True, detail, reply.seconds)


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
