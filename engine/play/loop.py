"""Carry out an instruction: ask for a transaction, compile it, and send its faults back."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from canonlog.compiler import Diagnostic, Effect, Invalid, Transaction, passes, shaped
from canonlog.engine.errors import InputError
from canonlog.engine.llm import (
    Ask,
    Capabilities,
    Checked,
    Model,
    ModelAttempt,
    RecordingModel,
    Reply,
    Request,
    ask_and_check,
    json_in,
)
from canonlog.engine.play.drift import Intent, TransactionItem, items_in
from canonlog.engine.play.new_entities import resolve_new_entities, restated_secrets
from canonlog.engine.play.prompt import Task, build_prompt, selectable_types, tables_meant
from canonlog.engine.play.replies import KEYS, Proposal, proposal_in, transaction_from
from canonlog.engine.play.scene import read_scene
from canonlog.engine.play.selectors import Expansion, Selection, expand
from canonlog.engine.reading import Strictness
from canonlog.engine.store import Ledger, Receipt, disclosed

if TYPE_CHECKING:
    from canonlog.engine.play.steps.stepwise import StepwiseProposer

DEFAULT_ATTEMPTS = 3
MAX_ATTEMPTS = 20

_ADVICE = (
    "Repair what is at fault, and add only what a rule demands. "
    'If the instruction cannot happen, use "decline".'
)
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Outcome(Receipt):
    """The receipt for a model's last attempt, with the transaction that it proposed, if any."""

    attempts: int = 1
    transaction: dict[str, Any] | None = None
    selections: tuple[Selection, ...] = ()

    @property
    def text(self) -> str | None:
        text = (self.transaction or {}).get("text")
        return text if isinstance(text, str) else None

    @property
    def is_declined(self) -> bool:
        return any(diagnostic.code == "declined" for diagnostic in self.diagnostics)

    @property
    def is_idle(self) -> bool:
        """Whether the instruction changes nothing and has no scene, so that there is no event."""
        return self.ok and not self.transaction

    def to_json(self) -> dict[str, Any]:
        result: dict[str, Any] = {"attempts": self.attempts, "transaction": self.transaction}
        if self.selections:
            result["selections"] = [selection.to_json() for selection in self.selections]
        return super().to_json() | result | {"effect": self.effect.to_json()}


def carry_out(
    ledger: Ledger,
    model: Model,
    task: Task,
    *,
    attempts: int = DEFAULT_ATTEMPTS,
    by: str | None = None,
    dry_run: bool = False,
    on_bounce: Callable[[Outcome], None] = lambda outcome: None,
) -> Outcome:
    """Has a model turn a task into a transaction, and commits it if it passes.

    `on_bounce` is told of each rejection that is sent back. No lock is held while the model thinks,
    so each attempt meets the state as it then is.
    """
    if not 1 <= attempts <= MAX_ATTEMPTS:
        raise InputError(f"attempts must be from 1 to {MAX_ATTEMPTS}")
    by = by or f"model:{model.name}"
    proposer = proposer_for(ledger, task, model.capabilities, by)
    judge = _Judge(ledger, model, proposer.task, by, dry_run)
    recording = RecordingModel(model, "do")

    def attempt(ask: Ask, last: ModelAttempt[Outcome]) -> Checked[Outcome]:
        try:
            outcome = judge.decide(proposer.propose(ask, last))
        except Invalid as invalid:
            outcome = judge.reject(invalid.diagnostics)
        finally:
            if not dry_run:
                recording.write_to(ledger, last.number + 1)
        faults = [] if outcome.ok else _evidence(outcome)
        return replace(outcome, attempts=last.number + 1), faults

    def should_retry(last: ModelAttempt[Outcome]) -> bool:
        # No other proposal mends a reader that gives no usable answer.
        is_final = any(fault.code in ("declined", "not-read") for fault in last.faults)
        return not is_final and proposer.may_mend(last.faults)

    def on_retry(last: ModelAttempt[Outcome]) -> None:
        if last.result is not None:
            on_bounce(last.result)

    return ask_and_check(
        recording,
        attempt,
        attempts,
        should_retry=should_retry,
        on_retry=on_retry,
        badness=lambda outcome: -outcome.attempts,  # The last attempt is the answer.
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
        task = task.resolved(domain)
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


class _FirstAttempt(NamedTuple):
    outline: Transaction
    expansion: Expansion
    faults: tuple[Diagnostic, ...]


@dataclass
class _Judge:
    """Decides each attempt at one task, and commits the one that passes."""

    ledger: Ledger
    model: Model
    task: Task
    by: str
    dry_run: bool
    # The first attempt that was well formed: what the model meant.
    first: _FirstAttempt | None = None
    latest_faults: tuple[Diagnostic, ...] = ()

    def decide(self, proposal: Proposal) -> Outcome:
        """Submits a proposal. Raises Invalid if it cannot be made into a transaction."""
        if proposal.declined:
            return self._decline(proposal.declined)
        with self.ledger.view() as (seq, domain, state):
            written = transaction_from(proposal.answer, domain.actions)
            written, twins = resolve_new_entities(written, state)
            expansion = Expansion(written, written)
            if selectable_types(self.task, domain, state):
                expansion = expand(written, domain.schema, state)
        outline, remarks = _well_formed(expansion.outline), proposal.remarks + twins
        if reason := outline and self._reason_to_decline(outline, expansion):
            outcome = replace(self._decline(reason), transaction=expansion.outline)
        elif not outline or outline.changes_state or outline.text or outline.assertions:
            outcome = self._submit(expansion, outline, seq, remarks)
        elif (proposal.lists_its_changes or twins) and not self.task.is_rewrite:
            outcome = Outcome(True, None, remarks, transaction={})
        else:
            outcome = self._decline("the model proposed no change")
        return replace(outcome, selections=expansion.selections)

    def reject(self, diagnostics: tuple[Diagnostic, ...]) -> Outcome:
        with self.ledger.writer(dry_run=self.dry_run) as writer:
            writer.reject(None, self.by, diagnostics, self.ledger.context)
            if not self.dry_run:
                writer.flush_rejections()
        return Outcome(False, None, diagnostics)

    def _reason_to_decline(self, outline: Transaction, expansion: Expansion) -> str | None:
        # Asked again, a model would loosen its conditions until they fit something.
        if empty := next((found for found in expansion.selections if not found.ids), None):
            return f"nothing fits {empty}"
        # After a bounce, an event with its changes taken out would tell what never happened.
        had_changes = self.first and self.first.outline.changes_state
        if had_changes and (not outline.changes_state or self._changes_nothing(expansion)):
            return "the model withdrew every change"
        return None

    def _changes_nothing(self, expansion: Expansion) -> bool:
        """To set a field to the value that it has is one way to get past any rule."""
        rehearsal = self._rehearse(expansion.document)
        return rehearsal.ok and rehearsal.effect == Effect()

    def _rehearse(self, document: dict[str, Any]) -> Receipt:
        return self.ledger.apply([document], self.by, dry_run=True)[0]

    def _submit(
        self,
        expansion: Expansion,
        outline: Transaction | None,
        seq: int,
        remarks: tuple[Diagnostic, ...],
    ) -> Outcome:
        document, selections = expansion.document, expansion.selections
        strayed: tuple[Diagnostic, ...] = ()
        if outline and self.task.viewpoint:
            effect = self.ledger.whole.apply([document], self.by, dry_run=True)[0].effect
            with disclosed(self.ledger) as disclosure:
                remarks += tuple(restated_secrets(effect, disclosure.seen))
        if outline and not selections and passes(remarks):
            document, misread = self._read_scene(document, outline)
            outline, remarks = shaped(Transaction, document), remarks + misread
        if outline and self.first:
            strayed = self._drift(self.first, expansion, outline)
        remarks += strayed
        about: dict[str, Any] = {"instruction": self.task.instruction}
        with self.ledger.view() as view:
            # With roles, a character alone may have been shown more than they perceive.
            if self.task.viewpoint and not view.domain.roles:
                about["viewpoint"] = self.task.viewpoint
        if selections:
            about["selections"] = [selection.to_json() for selection in selections]
        [receipt] = self.ledger.apply(
            [document],
            self.by,
            dry_run=self.dry_run,
            # Another writer may have changed what fits a selector.
            expect_seq=seq if selections else None,
            remarks=remarks,
            about=about,
        )
        found = expansion.as_written([d for d in receipt.diagnostics if d not in remarks])
        found += tuple(remark for remark in remarks if remark in receipt.diagnostics)
        if self.first and not passes(strayed):  # Why the instruction failed is still the answer.
            found += tuple(fault for fault in self.first.faults if fault not in found)
        outcome = replace(Outcome(**vars(receipt)), diagnostics=found, transaction=document)
        self.latest_faults = _errors(outcome)
        if outline and not self.first:
            self.first = _FirstAttempt(outline, expansion, self.latest_faults)
        return outcome

    def _read_scene(
        self, document: dict[str, Any], transaction: Transaction
    ) -> tuple[dict[str, Any], tuple[Diagnostic, ...]]:
        """Checks that the text agrees with the changes, which the compiler cannot know."""
        if not transaction.text or self.task.prose_check is Strictness.OFF:
            return document, ()
        reader = RecordingModel(self.model, "read")
        try:
            return read_scene(self.ledger, reader, document, self.task, self.by)
        finally:
            if not self.dry_run:
                reader.write_to(self.ledger)

    def _drift(
        self, first: _FirstAttempt, expansion: Expansion, retry: Transaction
    ) -> tuple[Diagnostic, ...]:
        from canonlog.engine.play.steps.cast import InstructionCast

        def is_demanded(item: TransactionItem) -> bool:
            """Whether the retry would be rejected without it."""
            if expansion.selections:
                return False
            rest = [each for n, each in enumerate(document[item.key]) if n != item.number]
            return not self._rehearse(document | {item.key: rest}).ok

        document, said = expansion.document, "" if self.task.is_rewrite else self.task.instruction
        with self.ledger.view() as (_, domain, state):
            actions = domain.actions
            before, now = ([*items_in(each, actions, state)] for each in (first.outline, retry))
            cast = InstructionCast(said, domain, state, self.task.viewpoint)
        intent = Intent(before, first.faults, [*cast.named, *_NUMBER.findall(said)])
        found = intent.drift(now, is_demanded, has_text=bool(retry.text or first.outline.text))
        return (*expansion.widening_of(first.expansion), *found)

    def _decline(self, message: str) -> Outcome:
        """Rejects as declined, with the faults that led to it, which are the real answer."""
        return self.reject((Diagnostic("declined", message), *self.latest_faults))


def _well_formed(document: dict[str, Any]) -> Transaction | None:
    try:
        return shaped(Transaction, document)
    except Invalid:
        return None


def _evidence(receipt: Receipt) -> list[Diagnostic]:
    """The errors as a model is told them, without what only repeats their messages."""
    return [replace(error, quote=None, values=None) for error in _errors(receipt)]


def _errors(receipt: Receipt) -> tuple[Diagnostic, ...]:
    return tuple(diagnostic for diagnostic in receipt.diagnostics if diagnostic.severity == "error")
