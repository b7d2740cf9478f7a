"""Compile a transaction: resolve it, try it out, and judge it. Nothing is written."""

from functools import cached_property

from canonlog.compiler.creation import EntityRequest
from canonlog.compiler.diagnostics import Diagnostic, Fault, Location, suggest
from canonlog.compiler.documents import MAX_FAULTS
from canonlog.compiler.domain import Domain
from canonlog.compiler.effect import Verdict, as_warnings
from canonlog.compiler.execution import Aborted, Execution, Provenance, call_action, fire_triggers
from canonlog.compiler.explaining import stale_claim
from canonlog.compiler.fields import Field, apply_operation
from canonlog.compiler.schema import type_of
from canonlog.compiler.state import ID, State
from canonlog.compiler.transaction import CompileContext, QuotedText, StateChange, Transaction
from canonlog.compiler.values import Value, members, nfc, show, to_json


def compile_transaction(
    domain: Domain,
    state: State,
    transaction: Transaction,
    *,
    by: str,
    context: CompileContext = CompileContext(),  # noqa: B008 - It is frozen.
    allow_violations: bool = False,
) -> Verdict:
    """Judge a transaction against a state, and give its effect or what is wrong with it.

    For a flashback, `state` is the state at `as_of`.
    """
    role = context.role
    if role is not None and (refusals := _refusals(domain, transaction, role, allow_violations)):
        return Verdict(tuple(fault.at(at) for fault, at in refusals))
    if transaction.as_of is not None and transaction.changes_state:
        message = "a flashback (as_of) changes nothing, but this one has changes"
        return Verdict((Diagnostic("schema", message, "as_of"),))
    caller = {"$by": by, "$operation": transaction.operation, "$now": context.now}
    run = Execution(domain, state, caller, context)
    try:
        _Compilation(transaction, run).carry_out()
    except Fault as fault:
        run.report(fault, run.provenance.at)
    except Aborted:
        pass
    found = as_warnings(run.diagnostics, ("constraint",)) if allow_violations else run.diagnostics
    return Verdict(tuple(found), run.effect(), run.draft.tallies, run.unmet)


def _refusals(
    domain: Domain, transaction: Transaction, name: str, allow_violations: bool
) -> list[tuple[Fault, Location]]:
    try:
        role = domain.require_role(name)
    except Fault as fault:
        return [(fault, ())]
    return (
        [(role.refusal("allow violations"), ())] if allow_violations else role.refusals(transaction)
    )


class _Compilation:
    def __init__(self, transaction: Transaction, run: Execution) -> None:
        self._transaction = transaction
        self._run = run
        self._domain, self._draft, self._judge = run.domain, run.draft, run.judge
        self._resolve, self._report = run.resolve_seen, run.report

    def carry_out(self) -> None:
        run, draft, asked = self._run, self._draft, self._transaction
        if asked.creates:
            self._creates()
        if asked.actions:
            self._actions()
        if asked.state_changes:
            self._changes()
        if asked.details:
            self._details()
        if asked.deletes:
            self._deletes()
        if self._domain.triggers and asked.as_of is None:
            fire_triggers(run)
        run.provenance = Provenance()
        draft.refresh()
        if self._domain.judges_result:
            run.diagnostics += self._judge.result(draft.start, draft.now, draft.net_touches())
        if asked.assertions:
            self._assertions()

    @cached_property
    def _text(self) -> QuotedText:
        return QuotedText(self._transaction.text or "")

    def _creates(self) -> None:
        requests = [
            EntityRequest(new, {}, ("creates", index))
            if isinstance(new, str)
            else EntityRequest(new.id, new.model_extra or {}, ("creates", index))
            for index, new in enumerate(self._transaction.creates)
        ]
        for request in requests:
            for name in (None, *request.fields):
                self._require_in_sight(request.id, name)
        self._run.add_written(requests)

    def _require_in_sight(self, entity_id: str, name: str | None) -> None:
        """A role writes only to what it could see."""
        if not (seen := self._run.seen) or not seen.role:
            return
        if name is not None and self._domain.schema.field(entity_id, nfc(name)) is None:
            return  # It is refused as unknown.
        type_name = type_of(nfc(entity_id))
        is_there = name is not None and seen.sees(entity_id)
        is_covered = is_there and not seen.sees_field(entity_id, nfc(name or ""))
        if is_covered or not seen.may_see(type_name, name and nfc(name)):
            raise seen.role.refusal(f"write to {type_name}{f'.{name}' if name else ''}")

    def _actions(self) -> None:
        """One that fails ends the transaction, since the next may count on it."""
        for index, call in enumerate(self._transaction.actions):
            at = ("actions", index)
            span = self._span(call.quote, at, action=call.name)
            quote = call.quote if span else None
            self._run.provenance = Provenance(at, quote, span, f"action {call.name}", index)
            call_action(self._run, call)

    def _changes(self) -> None:
        for index, written in enumerate(self._transaction.state_changes):
            self._change(written, at := ("state_changes", index))
            if self._judge.skipped >= MAX_FAULTS:
                message = f"checking stopped after {MAX_FAULTS:,} changes that could not be made"
                self._report(Fault("too-large", message), at)
                break

    def _change(self, written: StateChange, at: Location) -> None:
        span = self._span(written.quote, at, object=written.object, field=written.field)
        entity_id, key = None, "object"
        try:
            entity_id, key = self._resolve(written.object), "field"
            self._require_in_sight(entity_id, written.field)
            (field, whole), key = self._run.writable(entity_id, written.field), "to"
            old, unseen = self._split(field, whole)
            if written.claims_from:
                is_seen = not self._run.seen or self._run.seen.sees_field(entity_id, field.name)
                self._check_claim(
                    entity_id, field, old if is_seen else None, written.from_, (*at, "from")
                )
            new = apply_operation(written.op, field, old, written.to, self._resolve)
            if unseen and isinstance(whole, list):
                kept = [*members(new), *unseen]
                new = whole if field.same(old, new) else field.store(kept, self._run.resolve)
        except Fault as fault:
            self._report(fault, (*at, key), object=entity_id or written.object, field=written.field)
            self._judge.skip(entity_id, written.field)
            return
        self._run.provenance = Provenance(at, written.quote if span else None, span)
        self._run.set(entity_id, field, new)

    def _split(self, field: Field, value: Value) -> tuple[Value, list[Value]]:
        """The part of a value that the caller sees, and the references in it that are unseen."""
        seen = self._run.seen if field.kind in ("ref", "any") else None
        if not (unseen := list(filter(seen.hides, members(value))) if seen else []):
            return value, []
        return [m for m in value if m not in unseen] if isinstance(value, list) else None, unseen

    def _span(self, quote: str | None, at: Location, **about: str) -> tuple[int, int] | None:
        if not quote:
            if self._domain.spec.require_quotes:
                fault = Fault("quote-not-found", "this domain needs a quote for every change")
                self._report(fault, (*at, "quote"), **about)
            return None
        span = self._text.span(quote)
        if span is None:
            where = "is not in the text" if self._transaction.text else 'needs a "text" to be in'
            message = f"the quote {show(quote)} {where}"
            fault = Fault("quote-not-found", message, "copy the words exactly as the text has them")
            self._report(fault, (*at, "quote"), **about)
        return span

    def _check_claim(
        self, entity_id: str, field: Field, actual: Value, claimed: Value, at: Location
    ) -> None:
        if self._judge.is_unsettled(entity_id, field.name):
            return
        if isinstance(claimed, str) and claimed == actual:
            return
        try:
            claimed = claimed if claimed is None else field.store(claimed, self._resolve)
        except Fault as fault:
            # A claim that fits no value is a wrong claim; one that fits two may yet be right.
            if fault.code == "ambiguous-object":
                self._report(fault, at, object=entity_id, field=field.name)
                return
            if claimed == actual and type(claimed) is type(actual):
                return
        else:
            if field.same(claimed, actual):
                return
        set_by, help = self._run.who_set(entity_id, field.name, at)
        message = f"{entity_id}.{field.name} is {show(actual)}, not {show(claimed)}"
        evidence = {"expected": to_json(claimed), "actual": actual, "set_by": set_by}
        stale = Fault("stale-from", message, help)
        self._report(stale, at, object=entity_id, field=field.name, **evidence)
        found = self._run.diagnostics
        found[-1] = stale_claim(found[-1], self._run.scope(self._draft.start))

    def _details(self) -> None:
        """A detail is kept as it is written, so it takes IDs: a name may come to mean another."""
        for index, detail in enumerate(self._transaction.details):
            self._span(detail.quote, at := ("details", index))
            for written in filter(None, [*detail.about, detail.speaker]):
                try:
                    if (entity_id := self._resolve(written)) != written:
                        raise Fault("schema", f"{show(written)} is not an ID", f"write {entity_id}")
                except Fault as fault:
                    self._report(fault, at, object=written)

    def _deletes(self) -> None:
        places: dict[str, Location] = {}
        for index, written in enumerate(self._transaction.deletes):
            try:
                places.setdefault(self._resolve(written), ("deletes", index))
            except Fault as fault:
                self._report(fault, ("deletes", index), object=written)
                self._judge.skip(None, ID)
        if places:
            self._run.provenance = Provenance()
            self._run.remove(places)

    def _assertions(self) -> None:
        known, draft = self._domain.assertions, self._draft
        claims = {name: index for index, name in enumerate(self._transaction.assertions)}
        for name, index in claims.items():
            at = ("assertions", index)
            if name in known:
                found = self._judge.assertion(known[name], draft.start, draft.now, at)
                self._run.diagnostics += found
            else:
                message = f"the domain has no assertion {show(name)}"
                self._report(Fault("unknown-assertion", message, suggest(name, known)), at)
