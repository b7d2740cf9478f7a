"""What model calls use: their record beside the log, limits on their cost, and parallel workers."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from canonlog.engine.errors import InputError
from canonlog.engine.llm.model import Model, ModelWrapper, Reply, Request, RetryBudget
from canonlog.engine.llm.prompting import estimate_tokens, request_size, size_of
from canonlog.engine.llm.settings import DEFAULT_MAX_TOKENS, Price
from canonlog.engine.store import Ledger


@dataclass
class RecordingModel(ModelWrapper):
    """A model that keeps count of its calls, so that many small ones are recorded as one."""

    purpose: str
    _replies: list[Reply] = field(default_factory=list)

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        with retries.on_discard(self._replies.append):
            self._replies.append(self.model.complete(request, retries))
        return self._replies[-1]

    def write_to(self, ledger: Ledger, attempt: int = 1) -> None:
        """Records the calls made since the last time, as one note beside the log."""
        replies, self._replies = self._replies, []
        if replies:
            whole = Reply(
                "",
                prompt_tokens=sum(reply.prompt_tokens or 0 for reply in replies) or None,
                completion_tokens=sum(reply.completion_tokens or 0 for reply in replies) or None,
                reasoning_tokens=sum(reply.reasoning_tokens for reply in replies),
                seconds=round(sum(reply.seconds for reply in replies), 3),
            )
            note = _call_note(self, whole, self.purpose, attempt) | {"calls": len(replies)}
            ledger.note("model_calls", note)


class RunStopped(Exception):
    """A run reached a limit, or was closed. Another can take it up."""


class _Amount(NamedTuple):
    tokens: int
    cost: float


class UsageMeter:
    """Counts a run's calls, records them in any ledger, and makes none that could pass a limit.

    Threads may share one. Raises InputError for a limit on cost where one of `models` has no price.
    """

    def __init__(
        self,
        ledger: Ledger | None,
        models: Iterable[Model],
        prices: Mapping[str, Price],
        max_tokens: int | None = None,
        max_cost: float | None = None,
    ) -> None:
        self._unpriced = [model.name for model in models if model.name not in prices]
        if self._unpriced and max_cost is not None:
            where = f'[prices."{self._unpriced[0]}"] in canonlog.toml'
            raise InputError(f"a limit on cost needs `input` and `output` under {where}")
        self._ledger, self._prices = ledger, prices
        self._max_tokens, self._max_cost = max_tokens, max_cost
        self._changed = threading.Condition()
        self._reserved: list[_Amount] = []
        self._is_closed = False
        self.calls, self.tokens, self._cost = 0, 0, 0.0

    @property
    def cost(self) -> float | None:
        """What has been spent, or None if a model has no price."""
        return None if self._unpriced else round(self._cost, 6)

    def metered(self, model: Model, purpose: str, **details: Any) -> Model:
        """Wraps a model so that its calls count here. `details` go into the note of each."""
        return _MeteredModel(model, self, purpose, details)

    def close(self) -> None:
        """Ends the run, so that workers that outlive it make no more calls and store nothing."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def require_open(self) -> None:
        """Raises RunStopped once the run is over."""
        if self._is_closed:
            raise RunStopped("the run is over")

    def _call(self, caller: "_MeteredModel", request: Request, retries: RetryBudget) -> Reply:
        """A reply that is asked for again is paid for, and its successor must fit the limits."""
        with ExitStack() as reservation:

            def reserve_anew(discarded: Reply) -> None:
                self._charge(caller, request, discarded)
                reservation.close()
                reservation.enter_context(self._reserving(self._worst(caller, request)))

            reservation.enter_context(self._reserving(self._worst(caller, request)))
            with retries.on_discard(reserve_anew):
                reply = caller.model.complete(request, retries)
            self._charge(caller, request, reply)
        return reply

    def _worst(self, model: Model, request: Request) -> _Amount:
        limit = (request.max_tokens or DEFAULT_MAX_TOKENS) + model.capabilities.thinking_tokens
        return self._amount(model.name, request_size(request), limit)

    def _charge(self, caller: "_MeteredModel", request: Request, reply: Reply) -> None:
        # An endpoint need not say what it counted.
        prompt = reply.prompt_tokens or size_of(request.messages)
        completion = reply.completion_tokens or estimate_tokens(reply.text)
        with self._changed:
            spent = self._amount(caller.name, prompt, completion)
            self.calls += 1
            self.tokens, self._cost = self.tokens + spent.tokens, self._cost + spent.cost
        self.require_open()
        counts = {"prompt_tokens": prompt, "completion_tokens": completion}
        note = _call_note(caller.model, reply, caller.purpose, caller.calls) | counts
        if self._ledger:
            self._ledger.note("model_calls", {**note, **caller.details})

    @contextmanager
    def _reserving(self, worst: _Amount) -> Iterator[None]:
        with self._changed:
            # Calls under way seldom use all that they reserved, so they are waited for.
            while (limit := self._exceeded([*self._reserved, worst])) and self._reserved:
                self._changed.wait()
            self.require_open()
            if limit:
                raise RunStopped(f"the next call could pass the limit of {limit}")
            self._reserved.append(worst)
        try:
            yield
        finally:
            with self._changed:
                self._reserved.remove(worst)
                self._changed.notify_all()

    def _exceeded(self, more: list[_Amount]) -> str | None:
        tokens, cost = self._max_tokens, self._max_cost
        if tokens is not None and self.tokens + sum(each.tokens for each in more) > tokens:
            return f"{tokens:,} tokens"
        if cost is not None and self._cost + sum(each.cost for each in more) > cost:
            return f"{cost:g} in cost"
        return None

    def _amount(self, model: str, prompt: int, completion: int) -> _Amount:
        price = self._prices.get(model)
        return _Amount(prompt + completion, price.of(prompt, completion) if price else 0)


@dataclass
class _MeteredModel(ModelWrapper):
    meter: UsageMeter
    purpose: str
    details: Mapping[str, Any]
    calls: int = 0

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        self.calls += 1
        return self.meter._call(self, request, retries)


def _call_note(model: Model, reply: Reply, purpose: str, attempt: int) -> dict[str, Any]:
    return {
        "model": model.name,
        "purpose": purpose,
        "attempt": attempt,
        "prompt_tokens": reply.prompt_tokens,
        "completion_tokens": reply.completion_tokens,
        "reasoning_tokens": reply.reasoning_tokens,
        "seconds": reply.seconds,
    }


def run_all(jobs: Iterable[Callable[[], object]], workers: int) -> None:
    """Runs jobs on a pool of threads that Ctrl-C does not have to wait for.

    Once a job raises, no other starts. Those under way finish, and then it is raised here. The
    standard executor would join its threads at exit, and one may be minutes into a call.
    """
    waiting = deque(jobs)
    errors: list[BaseException] = []

    def work() -> None:
        while True:
            try:
                job = waiting.popleft()
            except IndexError:
                return
            try:
                job()
            except BaseException as error:
                waiting.clear()
                errors.append(error)

    threads = [
        threading.Thread(target=work, daemon=True) for _ in range(min(workers, len(waiting)))
    ]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(0.2)  # On Windows, a wait with no end is deaf to Ctrl-C.
    finally:
        waiting.clear()
    if errors:
        raise errors[0]
