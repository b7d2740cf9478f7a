"""The two ways to get a transaction from a model: in one request, or a step at a time."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from canonlog.compiler import Diagnostic, Invalid
from canonlog.engine.llm import Ask, Capabilities, ModelAttempt, Reply, Request, json_in
from canonlog.engine.play.prompt import Task, build_prompt, selectable_types, tables_meant
from canonlog.engine.play.replies import KEYS, Proposal, proposal_in
from canonlog.engine.store import Ledger

if TYPE_CHECKING:
    from canonlog.engine.play.steps.stepwise import StepwiseProposer

_ADVICE = (
    "Repair what is at fault, and add only what a rule demands. "
    'If the instruction cannot happen, use "decline".'
)


class Proposer:
    """Gets one task's transaction from a model, in one request or, given `steps`, by those.

    A model that answers a step with a refusal or a whole transaction is taken at its word, and
    from then on gets the one request.
    """

    # The first request, and how many entities and rules it had no room for.
    opening: Request
    left_out: tuple[int, int]

    def __init__(
        self, ledger: Ledger, task: Task, is_small: bool, steps: "StepwiseProposer | None" = None
    ) -> None:
        self.task, self._ledger, self._is_small, self._steps = task, ledger, is_small, steps
        if steps:
            self.opening, self.left_out = steps.opening, steps.left_out
        else:
            self._use_one_request()

    def propose(self, ask: Ask, last: ModelAttempt[Any]) -> Proposal:
        """Makes an attempt, given the one before. Raises Invalid for an unusable reply."""
        if self._steps is None:
            return proposal_in(ask(last.follow_up(self.opening, _ADVICE)))
        try:
            return self._steps.propose(partial(_watched, ask), last.faults)
        except _WholeReply as whole:
            self._use_one_request()
            return proposal_in(whole.reply)

    def may_mend(self, faults: Sequence[Diagnostic]) -> bool:
        """Whether another attempt could come out otherwise."""
        return self._steps is None or self._steps.may_mend(faults)

    def _use_one_request(self) -> None:
        self.opening, context = build_prompt(self._ledger, self.task, is_small=self._is_small)
        self._steps, self.left_out = None, (context.entities_left_out, context.rules_left_out)


def proposer_for(ledger: Ledger, task: Task, able: Capabilities, by: str = "model") -> Proposer:
    """Chooses how to ask: a small model goes by steps, where the domain has actions."""
    with ledger.view() as (_, domain, state):
        task = task.resolved(domain, state)
        by_steps = able.is_small and domain.actions and not task.is_rewrite
        if by_steps and tables_meant(
            task.instruction, selectable_types(task, domain, state), state
        ):
            by_steps = False
    if not by_steps:
        return Proposer(ledger, task, able.is_small)
    from canonlog.engine.play.steps.stepwise import StepwiseProposer

    return Proposer(ledger, task, able.is_small, StepwiseProposer(ledger, task, by))


class _WholeReply(Exception):
    def __init__(self, reply: Reply) -> None:
        self.reply = reply


def _watched(ask: Ask, request: Request) -> Reply:
    """Asks, and raises _WholeReply for a refusal or a whole transaction."""
    reply, asked = ask(request), (request.schema or {}).get("properties", {})
    with suppress(Invalid):
        if reply.refusal or json_in(reply, KEYS).keys() & KEYS - asked.keys():
            raise _WholeReply(reply)
    return reply
