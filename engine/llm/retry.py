"""Ask a model, check what it gives, and ask again with the faults, a bounded number of times."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeAlias, TypeVar

from canonlog.compiler import Diagnostic, Invalid, show
from canonlog.engine.llm.model import Ask, Message, Model, Reply, Request, RetryBudget
from canonlog.engine.llm.prompting import clip
from canonlog.engine.llm.structured import json_in, unusable

T = TypeVar("T")
# A result, and what is wrong with it. With no faults it is acceptable.
Checked: TypeAlias = tuple[T, Sequence[Diagnostic]]

JSON_ATTEMPTS = 3
RETRY_TOKENS = 100

_FAULTS_SENT = 8
_CHARACTERS_ECHOED = 6000


@dataclass(frozen=True)
class ModelAttempt(Generic[T]):
    """What came of one attempt. The first is made after an empty one, numbered 0."""

    number: int = 0
    # The text of its last reply.
    reply: str = ""
    # None if the reply could not be used.
    result: T | None = None
    faults: Sequence[Diagnostic] = ()

    def follow_up(self, request: Request, advice: str) -> Request:
        """Adds this attempt's reply and faults to the first request, if it had any faults.

        Only the latest failure is sent, so that the prompt does not grow with each attempt.
        """
        if not self.faults:
            return request
        exchange: list[Message] = [
            {"role": "assistant", "content": self.reply[:_CHARACTERS_ECHOED] or "(nothing)"},
            {"role": "user", "content": f"{describe_faults(self.faults)}\n{advice}"},
        ]
        return replace(request, messages=[*request.messages, *exchange])


def ask_and_check(
    model: Model,
    propose: Callable[[Ask, ModelAttempt[T]], Checked[T]],
    attempts: int,
    *,
    check: Callable[[T], Checked[T]] = lambda result: (result, ()),
    should_retry: Callable[[ModelAttempt[T]], bool] = lambda attempt: True,
    on_retry: Callable[[ModelAttempt[T]], None] = lambda attempt: None,
    badness: Callable[[T], Any] | None = None,
    retries: RetryBudget | None = None,
) -> T:
    """Returns the first result that has no faults, or else the least bad.

    `propose` makes one attempt: given the one before, it builds a request, asks, and reads the
    reply. It may ask several times, and raises Invalid for a reply that cannot be used. `check` is
    a further test of a result with no faults so far; what it raises ends the loop.

    While attempts remain, `should_retry` says whether another could help, and `on_retry` is told
    of the one that failed. `badness` ranks the faulty results, which otherwise go by their number
    of faults. Loops that belong to one task share its `retries`.

    Raises Invalid, with the last faults, if no reply could be used.
    """
    budget, reply = retries or RetryBudget(), Reply("")

    def ask(request: Request) -> Reply:
        nonlocal reply
        reply = model.complete(request, budget)
        return reply

    last: ModelAttempt[T] = ModelAttempt()
    faulty: list[Checked[T]] = []
    for number in range(1, attempts + 1):
        reply = Reply("")
        try:
            result, faults = propose(ask, last)
        except Invalid as invalid:
            refusal = Diagnostic("declined", f"the model refused: {reply.refusal}")
            faults = [refusal] if reply.refusal else invalid.diagnostics
            last = ModelAttempt(number, reply.text, None, faults)
        else:
            if not faults:
                result, faults = check(result)
            if not faults:
                return result
            faulty.append((result, faults))
            last = ModelAttempt(number, reply.text, result, faults)
        if number == attempts or not should_retry(last):
            break
        on_retry(last)
    if not faulty:
        raise Invalid(last.faults)
    return min(faulty, key=lambda each: badness(each[0]) if badness else len(each[1]))[0]


def ask_for_json(
    model: Model,
    request: Request,
    read: Callable[[dict[str, Any]], T],
    attempts: int = JSON_ATTEMPTS,
) -> T:
    """Asks until `read` can use a reply, unless the model refuses. Raises Invalid if none can be.

    A retry is told the fault and not shown the reply, so it is at most `RETRY_TOKENS` longer.
    """
    keys = frozenset((request.schema or {})["properties"])

    def propose(ask: Ask, last: ModelAttempt[T]) -> Checked[T]:
        hint: Message = {
            "role": "user",
            "content": clip(describe_faults(last.faults), RETRY_TOKENS - 10),
        }
        messages = [*request.messages, hint] if last.faults else request.messages
        reply = json_in(ask(replace(request, messages=messages)), keys)
        if keys.isdisjoint(reply):
            raise unusable(f"the reply has none of the keys {', '.join(sorted(keys))}")
        return read(reply), ()

    return ask_and_check(
        model, propose, attempts, should_retry=lambda last: last.faults[0].code != "declined"
    )


def describe_fault(fault: Diagnostic) -> str:
    """Writes a fault for a model: its place, its evidence, who set the value, and the remedy."""
    line = fault.message + _quoted(fault.quote)
    values = {part: show(value) for part, value in (fault.values or {}).items()}
    if unsaid := [f"{part} is {value}" for part, value in values.items() if value not in line]:
        line += f", where {', '.join(unsaid)}"
    if fault.set_by:
        line += f" (set by event {fault.set_by.seq}{_quoted(fault.set_by.quote)})"
    place = f" at {fault.path}" if fault.path else ""
    return f"{fault.code}{place}: {line}" + (f"; {fault.help}" if fault.help else "")


def describe_faults(faults: Iterable[Diagnostic]) -> str:
    """Tells a model that its reply was rejected, with the first few reasons."""
    lines = [f"- {describe_fault(fault)}" for fault in faults]
    if len(lines) > _FAULTS_SENT:
        lines[_FAULTS_SENT:] = [f"- and {len(lines) - _FAULTS_SENT} more"]
    return "\n".join(["Rejected:", *lines])


def _quoted(quote: str | None) -> str:
    return f": {show(quote)}" if quote else ""
