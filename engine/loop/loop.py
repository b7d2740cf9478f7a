"""Ask, compile, and ask again with the evidence, a bounded number of times."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from canonlog.compiler.diagnostics import Diagnostic, Invalid
from canonlog.compiler.documents import shaped
from canonlog.compiler.effect import Effect
from canonlog.compiler.transaction import Transaction
from canonlog.engine.context.viewpoint import Viewpoint
from canonlog.engine.errors import InputError
from canonlog.engine.log.ledger import Ledger
from canonlog.engine.log.receipt import Receipt
from canonlog.engine.loop.drift import drift
from canonlog.engine.loop.prompt import Prompt, Task, build_prompt
from canonlog.engine.loop.selectors import Expansion, Selection, expand
from canonlog.engine.loop.wire import KEYS, transaction_from
from canonlog.engine.model.calls import Noted, call_note
from canonlog.engine.model.model import Model, Patience, Reply
from canonlog.engine.model.replies import json_in
from canonlog.engine.reading.reader import is_small
from canonlog.engine.reading.strictness import Strictness

DEFAULT_ATTEMPTS = 3
MAX_ATTEMPTS = 20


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
    """No lock is held while the model thinks: each attempt meets the state as it then is."""
    if not 1 <= attempts <= MAX_ATTEMPTS:
        raise InputError(f"attempts must be from 1 to {MAX_ATTEMPTS}")
    prompt = build_prompt(ledger, task, is_small=is_small(model.name))
    task = replace(task, viewpoint=prompt.viewer)
    by = by or f"model:{model.name}"
    exchange = _Exchange(ledger, model, task, by, dry_run, bool(prompt.context.populous))
    request, patience = prompt.request, Patience()
    for attempt in range(1, attempts + 1):
        reply = model.complete(request, patience)
        if not dry_run:
            ledger.note("model_calls", call_note(model, reply, "do", attempt))
        outcome = replace(exchange.judge(reply), attempts=attempt)
        if outcome.ok or outcome.is_declined or attempt == attempts:
            break
        on_bounce(outcome)
        request = prompt.after(reply.text, _evidence(ledger, prompt, outcome))
    return outcome


class _Meant(NamedTuple):
    outline: Transaction
    expansion: Expansion
    faults: tuple[Diagnostic, ...]


@dataclass
class _Exchange:
    ledger: Ledger
    model: Model
    task: Task
    by: str
    dry_run: bool
    takes_selectors: bool
    # The first attempt that was well formed: what the model meant.
    first: _Meant | None = None
    latest_faults: tuple[Diagnostic, ...] = ()

    def judge(self, reply: Reply) -> Outcome:
        if reply.refusal:
            return self._decline(f"the model refused: {reply.refusal}")
        try:
            answer = json_in(reply, KEYS)
            if reason := answer.get("decline"):
                return self._decline(f"the model declined: {reason}")
            with self.ledger.view() as (seq, domain, state):
                written = transaction_from(answer, state)
                expansion = Expansion(written, written)
                if self.takes_selectors:
                    expansion = expand(written, domain.schema, state)
        except Invalid as invalid:
            return self._turn_down(invalid.diagnostics)
        outline = _well_formed(expansion.outline)
        if reason := outline and self._why_idle(outline, expansion):
            outcome = replace(self._decline(reason), transaction=expansion.outline)
        else:
            outcome = self._submit(expansion, outline, seq)
        return replace(outcome, selections=expansion.selections)

    def _why_idle(self, outline: Transaction, expansion: Expansion) -> str | None:
        # Asked again, a model would loosen its conditions until they fit something.
        if empty := next((found for found in expansion.selections if not found.ids), None):
            return f"nothing fits {empty}"
        if outline.changes_state and not (self.first and outline.text and self._is_void(expansion)):
            return None
        # After a bounce, a scene with its changes taken out would tell what never happened.
        if self.first and self.first.outline.changes_state:
            return "the model withdrew every change"
        return None if outline.text or outline.assertions else "the model proposed no change"

    def _is_void(self, expansion: Expansion) -> bool:
        """To set a field to the value that it has is one way to get past any rule."""
        [rehearsal] = self.ledger.apply([expansion.document], self.by, dry_run=True)
        return rehearsal.ok and rehearsal.effect == Effect()

    def _submit(self, expansion: Expansion, outline: Transaction | None, seq: int) -> Outcome:
        document, selections = expansion.document, expansion.selections
        remarks: tuple[Diagnostic, ...] = ()
        if outline and not selections:
            document, remarks = self._read_scene(document, outline)
        if outline and self.first:
            remarks += self._drift(
                self.first, expansion, outline if selections else shaped(Transaction, document)
            )
        about: dict[str, Any] = {"instruction": self.task.instruction}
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
        outcome = Outcome(receipt.ok, receipt.seq, found, receipt.effect, transaction=document)
        self.latest_faults = _errors(outcome)
        if outline and not self.first:
            self.first = _Meant(outline, expansion, self.latest_faults)
        return outcome

    def _read_scene(
        self, document: dict[str, Any], transaction: Transaction
    ) -> tuple[dict[str, Any], tuple[Diagnostic, ...]]:
        """The compiler cannot know whether the text agrees with the changes."""
        if not transaction.text or self.task.prose_check is Strictness.OFF:
            return document, ()
        from canonlog.engine.loop.scene import read_scene

        reader = Noted(self.model, "read")
        try:
            return read_scene(self.ledger, reader, document, self.task, self.by)
        finally:
            if not self.dry_run:
                reader.write_to(self.ledger)

    def _drift(
        self, first: _Meant, expansion: Expansion, retry: Transaction
    ) -> tuple[Diagnostic, ...]:
        with self.ledger.view() as view:
            found = drift(first.outline, first.faults, retry, view.state)
        return (*expansion.widening_of(first.expansion), *found)

    def _decline(self, message: str) -> Outcome:
        """With the faults that led to it, which are the real answer."""
        return self._turn_down((Diagnostic("declined", message), *self.latest_faults))

    def _turn_down(self, diagnostics: tuple[Diagnostic, ...]) -> Outcome:
        with self.ledger.writer(dry_run=self.dry_run) as writer:
            writer.reject(None, self.by, diagnostics)
            if not self.dry_run:
                writer.flush_rejections()
        return Outcome(False, None, diagnostics)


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
