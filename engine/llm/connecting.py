"""From settings to a model that can be called. Heavy imports wait until here."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING

from canonlog.engine.errors import InputError, needing
from canonlog.engine.llm.capabilities import Capabilities
from canonlog.engine.llm.model import Model
from canonlog.engine.llm.settings import (
    OPENAI_URL,
    Settings,
    Tier,
    assumed_capabilities,
    choose_model,
    model_name,
    read_config,
)

if TYPE_CHECKING:
    from canonlog.engine.llm.throttle import Throttle


@contextmanager
def connect(
    settings: Settings,
    report: Callable[[str], None] = lambda message: None,
    throttle: "Throttle | None" = None,
) -> Iterator[Model]:
    """`report` is told of waits and fallbacks as they happen."""
    from canonlog.engine.llm.client import Client

    with ExitStack() as stack:
        if settings.is_local:
            with needing("local"):
                from canonlog.engine.llm.local.server import serve
            settings = stack.enter_context(serve(settings, report))
        yield stack.enter_context(closing(Client(settings, report, throttle)))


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
    """For a pool of workers. Tiers with one model share its client, and its rate limit."""
    from canonlog.engine.llm.throttle import Throttle

    with ExitStack() as stack:
        models = {
            settings: stack.enter_context(connect(settings, report, Throttle(report)))
            for settings in dict.fromkeys(tiers.values())
        }
        yield {tier: models[settings] for tier, settings in tiers.items()}
