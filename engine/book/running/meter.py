"""Every call of a run is recorded here, and none is made that could pass the run's limits."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from canonlog.engine.llm import (
    Model,
    Patience,
    Price,
    Relay,
    Reply,
    Request,
    call_note,
    estimate_tokens,
    request_size,
    size_of,
)
from canonlog.engine.store import Ledger

PURPOSES = ("book:root", "book:arc", "book:outline", "book:beat", "book:reading")
READING = PURPOSES[-1]

_USUAL_MAX_TOKENS = 2000


class Stop(Exception):
    """The run ends here, and another can take it up."""


class _Amount(NamedTuple):
    tokens: int
    cost: float


class Meter:
    def __init__(
        self,
        ledger: Ledger,
        prices: Mapping[str, Price],
        max_tokens: int | None = None,
        max_cost: float | None = None,
    ) -> None:
        self._ledger, self._prices = ledger, prices
        self._max_tokens, self._max_cost = max_tokens, max_cost
        self._changed = threading.Condition()
        self._reserved: list[_Amount] = []
        self._is_closed = False
        self.calls, self.tokens, self.cost = 0, 0, 0.0

    def metered(self, model: Model, purpose: str, path: str) -> Model:
        return _Metered(model, self, purpose, path)

    def close(self) -> None:
        """Workers that outlive their run make no more calls, and store nothing."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def require_open(self) -> None:
        if self._is_closed:
            raise Stop("the run is over")

    def call(self, caller: "_Metered", request: Request, patience: Patience) -> Reply:
        """A reply that is asked for again is paid for, and its successor must fit the limits."""
        with ExitStack() as reservation:

            def reserve_anew(discarded: Reply) -> None:
                self._charge(caller, request, discarded)
                reservation.close()
                reservation.enter_context(self._reserving(self._worst(caller, request)))

            reservation.enter_context(self._reserving(self._worst(caller, request)))
            with patience.on_discard(reserve_anew):
                reply = caller.model.complete(request, patience)
            self._charge(caller, request, reply)
        return reply

    def _worst(self, model: Model, request: Request) -> _Amount:
        limit = (request.max_tokens or _USUAL_MAX_TOKENS) + model.capabilities.thinking_tokens
        return self._amount(model.name, request_size(request), limit)

    def _charge(self, caller: "_Metered", request: Request, reply: Reply) -> None:
        # An endpoint need not say what it counted.
        prompt = reply.prompt_tokens or size_of(request.messages)
        completion = reply.completion_tokens or estimate_tokens(reply.text)
        with self._changed:
            spent = self._amount(caller.name, prompt, completion)
            self.calls += 1
            self.tokens, self.cost = self.tokens + spent.tokens, self.cost + spent.cost
        self.require_open()
        counts = {"prompt_tokens": prompt, "completion_tokens": completion, "path": caller.path}
        note = call_note(caller.model, reply, caller.purpose, caller.calls) | counts
        self._ledger.note("model_calls", note)

    @contextmanager
    def _reserving(self, worst: _Amount) -> Iterator[None]:
        with self._changed:
            # Calls under way seldom use all that they reserved, so they are waited for.
            while (limit := self._passed([*self._reserved, worst])) and self._reserved:
                self._changed.wait()
            self.require_open()
            if limit:
                raise Stop(f"the next call could pass the limit of {limit}")
            self._reserved.append(worst)
        try:
            yield
        finally:
            with self._changed:
                self._reserved.remove(worst)
                self._changed.notify_all()

    def _passed(self, more: list[_Amount]) -> str | None:
        tokens, cost = self._max_tokens, self._max_cost
        if tokens is not None and self.tokens + sum(each.tokens for each in more) > tokens:
            return f"{tokens:,} tokens"
        if cost is not None and self.cost + sum(each.cost for each in more) > cost:
            return f"{cost:g} in cost"
        return None

    def _amount(self, model: str, prompt: int, completion: int) -> _Amount:
        price = self._prices.get(model)
        return _Amount(prompt + completion, price.of(prompt, completion) if price else 0)


@dataclass
class _Metered(Relay):
    meter: Meter
    purpose: str
    path: str
    calls: int = 0

    def complete(self, request: Request, patience: Patience) -> Reply:
        self.calls += 1
        return self.meter.call(self, request, patience)
