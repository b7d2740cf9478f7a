"""From settings to a model that can be called. Heavy imports wait until here."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from canonlog.engine.errors import InputError
from canonlog.engine.model.model import Model
from canonlog.engine.model.settings import Settings


@contextmanager
def connect(
    settings: Settings, report: Callable[[str], None] = lambda message: None
) -> Iterator[Model]:
    """`report` is told of waits and fallbacks as they happen."""
    from canonlog.engine.model.client import Client

    with ExitStack() as stack:
        if settings.is_local:
            try:
                from canonlog.engine.local.server import serve
            except ImportError as error:
                advice = "pip install 'canonlog[local]'"
                raise InputError(f"the embedded model needs {error.name}: {advice}") from None
            settings = stack.enter_context(serve(settings, report))
        yield stack.enter_context(
            closing(Client(settings, report, use_proxy=not settings.is_local))
        )
