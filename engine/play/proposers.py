"""The two ways to get a transaction from a model: in one request, or a step at a time."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

from canonlog.compiler import Diagnostic, Invalid
from canonlog.engine.llm import Ask, Capabilities, ModelAttempt, Reply, Request, json_in
from canonlog.engine.play.prompt import Task, build_prompt, selectable_types, tables_meant
from canonlog.engine.play.replies import KEYS, Proposal, proposal_in
from canonlog.engine.store import Ledger

_ADVICE = (
    "Repair what is at fault, and add only what a rule demands. "
    'If the instruction cannot happen, use "decline".'
)


class Proposer(Protocol):
    """A way to get one task's transaction from a model."""

    task: Task
    # The first request, and how many entities and rules it had no room for.
    opening: Request
    left_out: tuple[int, int]

    def propose(self, ask: Ask, last: ModelAttempt[Any]) -> Proposal:
        """Makes an attempt, given the one before. Raises Invalid for an unusable reply."""

    def may_mend(self, faults: Sequence[Diagnostic]) -> bool:
        """Whether another attempt could come out otherwise."""


def proposer_for(ledger: Ledger, task: Task, able: Capabilities, by: str = "model") -> Proposer:
    """Chooses how to ask: a small model goes by steps, where the domain has actions."""
    is_small = able.is_small
    with ledger.view() as (_, domain, state):
        task = task.resolved(domain, state)
        by_steps = (
            is_small
            and bool(domain.actions)
            and not task.is_rewrite
            and not tables_meant(task.instruction, selectable_types(task, domain, state), state)
        )
    if not by_steps:
        return _OneRequestProposer(ledger, task, is_small)
    from canonlog.engine.play.steps.stepwise import StepwiseProposer

    at_once = partial(_OneRequestProposer, ledger, task, is_small)
    return _FallbackProposer(StepwiseProposer(ledger, task, by), at_once)


class _OneRequestProposer:
    def __init__(self, ledger: Ledger, task: Task, is_small: bool) -> None:
        self.task = task
        self.opening, context = build_prompt(ledger, task, is_small=is_small)
        self.left_out = context.entities_left_out, context.rules_left_out

    def propose(self, ask: Ask, last: ModelAttempt[Any]) -> Proposal:
        return proposal_in(ask(last.follow_up(self.opening, _ADVICE)))

    def may_mend(self, faults: Sequence[Diagnostic]) -> bool:
        return True


class _WholeReply(Exception):
    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class _FallbackProposer:
    """Goes by steps, until a model refuses or replies with a whole transaction. That is taken."""

    def __init__(self, stepwise: Proposer, at_once: Callable[[], Proposer]) -> None:
        self.task, self.opening, self.left_out = stepwise.task, stepwise.opening, stepwise.left_out
        self._current, self._at_once = stepwise, at_once
        self._is_by_steps = True

    def propose(self, ask: Ask, last: ModelAttempt[Any]) -> Proposal:
        try:
            return self._current.propose(partial(_watched, ask) if self._is_by_steps else ask, last)
        except _WholeReply as whole:
            reply = whole.reply
        self._current, self._is_by_steps = self._at_once(), False
        return self._current.propose(lambda request: reply, last)

    def may_mend(self, faults: Sequence[Diagnostic]) -> bool:
        return self._current.may_mend(faults)


def _watched(ask: Ask, request: Request) -> Reply:
    """Asks, and raises _WholeReply for a refusal or a whole transaction."""
    reply, asked = ask(request), (request.schema or {}).get("properties", {})
    with suppress(Invalid):
        if reply.refusal or json_in(reply, KEYS).keys() & KEYS - asked.keys():
            raise _WholeReply(reply)
    return reply
