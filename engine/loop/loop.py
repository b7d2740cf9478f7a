"""Ask, compile, and ask again with the evidence, a bounded number of times."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from canonlog.compiler.diagnostics import Diagnostic, Invalid
from canonlog.compiler.documents import shaped
from canonlog.compiler.transaction import Transaction
from canonlog.engine.context.viewpoint import Viewpoint
from canonlog.engine.errors import InputError
from canonlog.engine.log.ledger import Ledger
from canonlog.engine.log.receipt import Receipt
from canonlog.engine.loop.drift import drift
from canonlog.engine.loop.prompt import Prompt, Task, build_prompt
from canonlog.engine.loop.wire import KEYS, transaction_from
from canonlog.engine.model.calls import Noted, call_note
from canonlog.engine.model.model import Model, Patience, Reply
from canonlog.engine.model.replies import json_in
from canonlog.engine.reading.strictness import Strictness

DEFAULT_ATTEMPTS = 3
MAX_ATTEMPTS = 20


@dataclass(frozen=True)
class Outcome(Receipt):
    """The receipt for a model's last attempt, with the transaction that it proposed, if any."""

    attempts: int = 1
    transaction: dict[str, Any] | None = None

    @property
    def text(self) -> str | None:
        text = (self.transaction or {}).get("text")
        return text if isinstance(text, str) else None

    @property
    def is_declined(self) -> bool:
        return any(diagnostic.code == "declined" for diagnostic in self.diagnostics)

    def to_json(self) -> dict[str, Any]:
        result = {"attempts": self.attempts, "transaction": self.transaction}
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
    """No lock is held while the model thinks: each attempt meets the state as it then is."""
    if not 1 <= attempts <= MAX_ATTEMPTS:
        raise InputError(f"attempts must be from 1 to {MAX_ATTEMPTS}")
    prompt = build_prompt(ledger, task)
    exchange = _Exchange(ledger, model, task, by or f"model:{model.name}", dry_run)
    request, patience = prompt.request, Patience()
    for attempt in range(1, attempts + 1):
        reply = model.complete(request, patience)
        if not dry_run:
            ledger.note("model_calls", call_note(model, reply, "do", attempt))
        receipt, transaction = exchange.judge(reply)
        outcome = Outcome(**vars(receipt), attempts=attempt, transaction=transaction)
        if outcome.ok or outcome.is_declined or attempt == attempts:
            break
        on_bounce(outcome)
        request = prompt.after(reply.text, _evidence(ledger, prompt, outcome))
    return outcome


@dataclass
class _Exchange:
    ledger: Ledger
    model: Model
    task: Task
    by: str
    dry_run: bool
    # The first attempt that was well formed: what the model meant.
    first: Transaction | None = None
    first_faults: tuple[Diagnostic, ...] = ()
    latest_faults: tuple[Diagnostic, ...] = ()

    def judge(self, reply: Reply) -> tuple[Receipt, dict[str, Any] | None]:
        if reply.refusal:
            return self._decline(f"the model refused: {reply.refusal}"), None
        try:
            answer = json_in(reply, KEYS)
        except Invalid as invalid:
            return self._turn_down(invalid.diagnostics), None
        if reason := answer.get("decline"):
            return self._decline(f"the model declined: {reason}"), None

        with self.ledger.view() as view:
            document = transaction_from(answer, view.state)
        transaction = _well_formed(document)
        if transaction and not transaction.changes_state:
            # After a bounce, a scene with its changes taken out would tell what never happened.
            if self.first and self.first.changes_state:
                return self._decline("the model withdrew every change"), document
            if not transaction.text and not transaction.assertions:
                return self._decline("the model proposed no change"), document

        remarks: tuple[Diagnostic, ...] = ()
        if transaction:
            document, remarks = self._review(document, transaction)
        about = {"instruction": self.task.instruction}
        [receipt] = self.ledger.apply(
            [document], self.by, dry_run=self.dry_run, remarks=remarks, about=about
        )
        self.latest_faults = _errors(receipt)
        if transaction and not self.first:
            self.first, self.first_faults = transaction, self.latest_faults
        return receipt, document

    def _review(
        self, document: dict[str, Any], transaction: Transaction
    ) -> tuple[dict[str, Any], tuple[Diagnostic, ...]]:
        """What the compiler cannot know: whether the text agrees, and what a retry has added."""
        remarks: tuple[Diagnostic, ...] = ()
        if transaction.text and self.task.prose_check is not Strictness.OFF:
            from canonlog.engine.loop.scene import read_scene

            reader = Noted(self.model, "read")
            document, remarks = read_scene(self.ledger, reader, document, self.task, self.by)
            if not self.dry_run:
                reader.write_to(self.ledger)
        if self.first:
            with self.ledger.view() as view:
                retry = shaped(Transaction, document)
                remarks += drift(self.first, self.first_faults, retry, view.state)
        return document, remarks

    def _decline(self, message: str) -> Receipt:
        """With the faults that led to it, which are the real answer."""
        return self._turn_down((Diagnostic("declined", message), *self.latest_faults))

    def _turn_down(self, diagnostics: tuple[Diagnostic, ...]) -> Receipt:
        with self.ledger.writer(dry_run=self.dry_run) as writer:
            receipt = writer.reject(None, self.by, diagnostics)
            if not self.dry_run:
                writer.flush_rejections()
        return receipt


def _well_formed(document: dict[str, Any]) -> Transaction | None:
    try:
        return shaped(Transaction, document)
    except Invalid:
        return None


def _errors(receipt: Receipt) -> tuple[Diagnostic, ...]:
    return tuple(diagnostic for diagnostic in receipt.diagnostics if diagnostic.severity == "error")


def _evidence(ledger: Ledger, prompt: Prompt, receipt: Receipt) -> list[Diagnostic]:
    with ledger.view() as (_, domain, state):
        viewpoint = Viewpoint(domain.schema, state, prompt.viewer)
        rules = (*domain.rules, *domain.assertions.values())
        return [viewpoint.evidence(error, rules) for error in _errors(receipt)]
