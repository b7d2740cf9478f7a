"""The one path to the log: compile a transaction, and append it if it passes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from msgspec import structs

from canonlog.compiler import (
    CompileContext,
    Diagnostic,
    Domain,
    Effect,
    Invalid,
    Layer,
    State,
    Transaction,
    Verdict,
    Viewpoint,
    compile_evolution,
    compile_transaction,
    plain,
    shaped,
    show,
)
from canonlog.engine.store.abridging import Expander, abridged, is_abridged
from canonlog.engine.store.disclosure import Disclosure
from canonlog.engine.store.events import (
    Event,
    EventKind,
    EventRow,
    Sources,
    checked_time,
    digest,
    timestamp,
)
from canonlog.engine.store.projector import Projector
from canonlog.engine.store.states import StoredState, View, domain_at, past_view
from canonlog.engine.store.store import Store
from canonlog.engine.text import dump_json, load_stored_json

_SEED_LENGTH = 32
_NO_CONTEXT = CompileContext()


@dataclass(frozen=True)
class Receipt:
    """The answer to a transaction: its `effect` is what it did, or would do.

    `seq` is None unless the transaction is in the log. A role is never told it.
    """

    ok: bool
    seq: int | None
    diagnostics: tuple[Diagnostic, ...] = ()
    effect: Effect = field(default_factory=Effect)
    # It is in the log, under a number that the caller may not know.
    is_unnumbered: bool = field(default=False, kw_only=True)

    @property
    def is_logged(self) -> bool:
        return self.seq is not None or self.is_unnumbered

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, "seq": self.seq, "diagnostics": _to_json(self.diagnostics)}


@dataclass(frozen=True)
class Evolution(Receipt):
    """The answer to a new domain. `rules` names those that it `adds`, `changes` and `removes`."""

    rules: dict[str, list[str]] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"rules": self.rules}


class Writer:
    """Appends events to a branch inside one transaction of the store. Only `flush` writes.

    In a `dry_run` it writes nothing, and meets other dice than a commit will. `likely` names
    entities that are worth fetching together with the head.
    """

    def __init__(
        self, store: Store, branch: str, *, dry_run: bool = False, likely: Iterable[str] = ()
    ) -> None:
        self._dry_run = dry_run
        self._store = store
        self._branch = branch
        store.log.ask_ahead(branch)
        store.projections(branch).ask_ahead(likely)
        self.head = store.log.head(branch)
        self._projector = Projector(store, branch, domain_at(store, branch))
        self._records: list[EventRow] = []
        self._records_by_id: dict[str, EventRow] = {}
        self._rejections: list[dict[str, Any]] = []

    @property
    def view(self) -> View:
        return View(self.head.seq, self._projector.domain, self._projector.state)

    @property
    def stored(self) -> StoredState:
        """The state as of the last `flush`."""
        return self._projector.state.stored

    def submit(
        self,
        data: object,
        by: str,
        *,
        expect_seq: int | None = None,
        allow_violations: bool = False,
        remarks: tuple[Diagnostic, ...] = (),
        about: Mapping[str, Any] | None = None,
        sources: Sources | None = None,
        context: CompileContext | None = None,
    ) -> Receipt:
        """Compile a transaction, and append it if it passes.

        `remarks` count as if the compiler had made them. `about` is stored, and never read. What
        `context` leaves blank is filled in: the present time, and the dice of this place.
        """
        document, context = None, context or _NO_CONTEXT
        try:
            document = plain(data)
            transaction = shaped(Transaction, document)
            if context.role and expect_seq is not None:
                raise Invalid([Diagnostic("forbidden", "a role is not told the events' numbers")])
            if transaction.id is not None and (earlier := self._earlier(transaction.id)):
                if not context.is_owner:
                    return _same_again_for(by, earlier, transaction)
                return _same_again(self._whole(Event.decode(earlier.body)), transaction)
            if expect_seq is not None and expect_seq != self.head.seq:
                raise Invalid([_conflict(expect_seq, self.head.seq)])
            domain, state = self._as_of(None if context.role else transaction.as_of)
        except Invalid as invalid:
            return self.reject(document, by, invalid.diagnostics, context)
        context = self.completed(context, domain)
        told = verdict = compile_transaction(
            domain, state, transaction, by=by, context=context, allow_violations=allow_violations
        )
        if not context.is_owner and (context.role is None or context.role in domain.roles):
            disclosure = Disclosure(Viewpoint(domain, state, context.observer(by)))
            told = disclosure.verdict(verdict, transaction, by, context)
        said = told.diagnostics
        if remarks or transaction.as_of is not None:
            said += remarks if context.is_owner else _in_words(remarks)
            tallies = verdict.tallies if transaction.as_of is None else {}
            verdict = Verdict(verdict.diagnostics + remarks, verdict.effect, tallies)
        if not verdict.ok:
            return self.reject(document, by, verdict.diagnostics, context, said)
        content = _content(document, domain, verdict.effect, context, about, sources)
        return Receipt(True, self.append(verdict, by, content), said, told.effect)

    def evolve(self, domain: Domain, by: str, *, allow_violations: bool = False) -> Receipt:
        """Append a change of domain. Raises Invalid if its starting entities are faulty."""
        _, old, state = self.view
        if self.head.seq and _canonical(old.document) == _canonical(domain.document):
            return Receipt(True, self.head.seq)
        verdict = compile_evolution(old, domain, state, allow_violations=allow_violations)
        if not verdict.ok:
            return Receipt(False, None, verdict.diagnostics)
        if self._dry_run:
            return Receipt(True, None, verdict.diagnostics, verdict.effect)
        kind: EventKind = "evolve" if self.head.seq else "init"
        seq = self.append(verdict, by, {"domain": domain.document}, kind)
        return Receipt(True, seq, verdict.diagnostics, verdict.effect)

    def flush(self) -> None:
        """Write the events, projections and rejections that are pending."""
        if self._dry_run:
            return
        self._store.log.append(self._records)
        self._projector.flush()
        self._records, self._records_by_id = [], {}
        self.flush_rejections()

    def flush_rejections(self) -> None:
        """Write only the rejections that are pending."""
        for note in () if self._dry_run else self._rejections:
            self._store.notes.add("rejections", note)
        self._rejections = []

    def completed(self, context: CompileContext, domain: Domain) -> CompileContext:
        """Fill in the time and the dice that the next event meets."""
        if domain.reads_now and not context.now:
            context = replace(context, now=checked_time())
        if domain.rolls and not context.seed:
            context = replace(context, seed=seed_at(self._place(), hides_dice=self._dry_run))
        return context

    def _place(self) -> str:
        """Where the next event goes: its world, its number, and what came just before it.

        The number is not enough, since an event that a revision moved keeps the dice of its old
        one. The head's hash is too much, since it changes with the time of a retry.
        """
        first, last = self._record(1), Event.decode(self._record(self.head.seq).body)
        asked = digest(_canonical(last.transaction))
        return f"{first.hash} {last.seq + 1} {asked} {last.context.seed}"

    def _record(self, seq: int) -> EventRow:
        if self._records and seq >= self._records[0].seq:
            return self._records[seq - self._records[0].seq]
        [record] = self._store.log.records(self._branch, seq, seq)
        return record

    def _earlier(self, transaction_id: str) -> EventRow | None:
        pending = self._records_by_id.get(transaction_id)
        return pending or self._store.log.record_with_id(self._branch, transaction_id)

    def _whole(self, event: Event) -> Event:
        if not is_abridged(event.effect):
            return event
        _, before = self._as_of(event.seq - 1)
        expander = Expander(lambda i, name, _: (before.entity(i) or {}).get(name))
        return structs.replace(event, effect=expander.whole(event.effect, event.seq))

    def _as_of(self, seq: int | None) -> tuple[Domain, State]:
        if seq is None or seq == self.head.seq:
            return self._projector.domain, self._projector.state
        if not 1 <= seq < self.head.seq:
            message = f"there is no event {seq}: the log runs from 1 to {self.head.seq}"
            raise Invalid([Diagnostic("unknown-event", message, "as_of")])
        if not self._records or seq < self._records[0].seq:
            return past_view(self._store, self._branch, seq)[1:]
        _, domain, written = past_view(self._store, self._branch, self._records[0].seq - 1)
        state = Layer(written, domain.index)
        for event in (Event.decode(record.body) for record in self._records if record.seq <= seq):
            state.update(event.effect.fold(state.entity), {})
        return domain, state

    def append(
        self, verdict: Verdict, by: str, content: dict[str, Any], kind: EventKind = "transaction"
    ) -> int:
        """Append the event of the compiler's verdict on the present `view`, and give its number."""
        if verdict.diagnostics:
            content["diagnostics"] = _to_json(verdict.diagnostics)
        effect = abridged(verdict.effect, self._projector.state, self.head.seq + 1)
        if effect is not verdict.effect and self._store.format == 1:
            effect = verdict.effect
        event = Event.seal(self._branch, self.head, by, kind, effect, content)
        self._records.append(event.record)
        if event.id is not None:
            self._records_by_id[event.id] = event.record
        self._projector.take(event, verdict.tallies)
        self.head = event.head
        return event.seq

    def reject(
        self,
        document: Any,
        by: str,
        diagnostics: tuple[Diagnostic, ...],
        context: CompileContext | None = None,
        told: tuple[Diagnostic, ...] | None = None,
    ) -> Receipt:
        """Note a transaction as rejected, and give its receipt, which has what is `told`."""
        told = diagnostics if told is None else told
        when = {"branch": self._branch, "time": timestamp(), "by": by, "after_seq": self.head.seq}
        what = {"transaction": document, "diagnostics": _stored(diagnostics)}
        if context and not context.is_owner:
            what |= {"role": context.role, "as": context.character, "told": _stored(told)}
        self._rejections.append(when | what)
        return Receipt(False, None, told)


def seed_at(place: str, *, hides_dice: bool) -> str:
    """Give the seed of the dice at a place in a history, or of those that a dry run meets."""
    return digest(f"{place} {'dry' if hides_dice else 'real'}".encode())[:_SEED_LENGTH]


def _content(
    document: Any,
    domain: Domain,
    effect: Effect,
    context: CompileContext,
    about: Mapping[str, Any] | None,
    sources: Sources | None,
) -> dict[str, Any]:
    """What an event keeps of a transaction, and of all that bore on it."""
    content = {"transaction": document}
    if domain.reads_now:
        content["now"] = context.now
    if effect.rolls:
        content["seed"] = context.seed
    if about:
        content["about"] = about
    if sources:
        content["sources"] = sources
    if context.role:
        content["role"] = context.role
    if context.character:
        content["as"] = context.character
    return content


def _conflict(expected: int, actual: int) -> Diagnostic:
    message = f"the log was expected to be at event {expected}, and is at event {actual}"
    help = "read the state again, and resubmit"
    return Diagnostic("conflict", message, expected=expected, actual=actual, help=help)


def _in_words(remarks: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """A remark that has `words` is for the owner, and others are told only those."""
    return tuple(
        Diagnostic(r.code, r.words, r.path, r.severity, help=r.help) if r.words else r
        for r in remarks
    )


def _same_again(event: Event, transaction: Transaction) -> Receipt:
    if _spelling(shaped(Transaction, event.transaction)) != _spelling(transaction):
        message = f"event {event.seq} has the id {show(transaction.id)}, and other content"
        raise Invalid([Diagnostic("duplicate-id", message, "id", help="give this one a new id")])
    return Receipt(True, event.seq, event.diagnostics, event.effect)


def _same_again_for(by: str, record: EventRow, transaction: Transaction) -> Receipt:
    """A repeat by one who does not see all. What they saw of it then is not kept."""
    event = Event.decode(record.body)
    if event.by != by or _spelling(shaped(Transaction, event.transaction)) != _spelling(
        transaction
    ):
        message = f"the id {show(transaction.id)} is taken"
        raise Invalid([Diagnostic("duplicate-id", message, "id", help="give this one a new id")])
    return Receipt(True, event.seq)


def _spelling(transaction: Transaction) -> bytes:
    """The same whatever the order of keys, and whether or not defaults are spelled out."""
    claims = [change.claims_from for change in transaction.state_changes]
    return _canonical([transaction.model_dump(), claims])


def _canonical(data: object) -> bytes:
    return dump_json(load_stored_json(dump_json(data)), sort_keys=True)


def _to_json(diagnostics: Iterable[Diagnostic]) -> list[dict[str, Any]]:
    return [diagnostic.to_json() for diagnostic in diagnostics]


def _stored(diagnostics: Iterable[Diagnostic]) -> list[dict[str, Any]]:
    return [diagnostic.to_stored_json() for diagnostic in diagnostics]
