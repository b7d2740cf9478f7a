"""JSON over HTTP, to one endpoint."""

import json
import socket
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakSet

import openai

from canonlog.engine.llm.failures import Failure, Kind, interpret
from canonlog.engine.llm.settings import Settings

_LOOKUP_SECONDS = 10
# A proxy that the environment names would look for these on its own machine.
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Connection:
    """Paths are relative to the base URL. Its methods raise Failure. Threads may share one."""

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
        return self._exchange(path, None, min(self._timeout, _LOOKUP_SECONDS))

    def post(self, path: str, body: dict[str, Any]) -> Any:
        return self._exchange(path, body, self._timeout)

    def close(self) -> None:
        """Ends other threads' calls too: the embedded server cannot stop while one is open."""
        self.is_closed = True
        for connection in list(self._sockets):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self._openai.close()

    def _exchange(self, path: str, body: dict[str, Any] | None, timeout: float) -> Any:
        options: openai.RequestOptions = {"timeout": timeout}
        try:
            if body is None:
                return json.loads(self._openai.get(path, cast_to=bytes, options=options))
            return json.loads(self._openai.post(path, cast_to=bytes, body=body, options=options))
        except openai.APIStatusError as error:
            response = error.response
            raise interpret(
                response.status_code, response.text, response.headers.get("retry-after")
            ) from None
        except openai.APITimeoutError:
            problem = f"it timed out after {timeout:g} seconds"
        except openai.APIConnectionError as error:
            problem = f"the connection failed ({error.__cause__ or error})"
        except (openai.OpenAIError, ValueError, RecursionError) as error:
            raise Failure(
                Kind.PASSING, f"its answer could not be read ({error})", status=200
            ) from None
        raise Failure(Kind.PASSING, problem)

    def _trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._sockets.add(details["return_value"].get_extra_info("socket"))
