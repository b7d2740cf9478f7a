"""Compile a transaction: resolve it, try it out, and judge it. Nothing is written."""

from collections.abc import Mapping
from itertools import islice

from canonlog.compiler.creation import Newcomer, create
from canonlog.compiler.diagnostics import Diagnostic, Fault, Location, path_of, suggest
from canonlog.compiler.documents import MAX_FAULTS, MAX_VALUES
from canonlog.compiler.domain import Domain
from canonlog.compiler.draft import Draft
from canonlog.compiler.effect import Change, Effect
from canonlog.compiler.fields import Field
from canonlog.compiler.index import ID, reference_key
from canonlog.compiler.judge import Judge
from canonlog.compiler.names import AlreadyReported, Resolver
from canonlog.compiler.operations import operate
from canonlog.compiler.quotes import QuotedText
from canonlog.compiler.rules.rule import Touches
from canonlog.compiler.state import State
from canonlog.compiler.transaction import StateChange, Transaction
from canonlog.compiler.values import Entity, Value, members, show, to_json
from canonlog.compiler.verdict import Verdict, admitted


def compile_transaction(
    domain: Domain,
    state: State,
    transaction: Transaction,
    *,
    by: str,
    allow_violations: bool = False,
) -> Verdict:
    """For a flashback, `state` is the state at `as_of`."""
    if transaction.as_of is not None and transaction.changes_state:
        message = "a flashback (as_of) changes nothing, but this one has changes"
        return Verdict((Diagnostic("schema", message, "as_of"),))
    return _Compilation(domain, state, transaction, by).run(allow_violations)


class _Compilation:
    def __init__(self, domain: Domain, state: State, transaction: Transaction, by: str) -> None:
        self._domain = domain
        self._transaction = transaction
        self._draft = Draft(domain, state)
        self._judge = Judge(domain, {"$by": by, "$operation": transaction.operation})
        self._refused_ids: set[str] = set()
        self._resolve = Resolver(self._draft.now, self._refused_ids)
        self._text = QuotedText(transaction.text or "")
        self._diagnostics: list[Diagnostic] = []

    def run(self, allow_violations: bool) -> Verdict:
        creates, changes, deletes = self._creates(), self._changes(), self._deletes()
        draft = self._draft
        self._diagnostics += self._judge.result(draft.start, draft.now, draft.net_touches())
        self._assertions()
        found = admitted(self._diagnostics, ("constraint",) if allow_violations else ())
        return Verdict(tuple(found), Effect(creates, changes, deletes), draft.tallies)

    def _step(self, entities: Mapping[str, Entity | None], touches: Touches) -> None:
        after = self._draft.propose(entities, touches)
        self._diagnostics += self._judge.step(self._draft.now, after, touches)
        self._draft.accept(after, touches)

    def _report(self, fault: Fault, at: Location, **evidence: Value) -> None:
        if not isinstance(fault, AlreadyReported):
            severity = self._domain.severity(fault.code)
            self._diagnostics.append(fault.at(at, severity=severity, **evidence))

    def _creates(self) -> dict[str, Entity]:
        if not self._transaction.creates:
            return {}
        newcomers = (
            Newcomer(new, {}, ("creates", index))
            if isinstance(new, str)
            else Newcomer(new.id, new.model_extra or {}, ("creates", index))
            for index, new in enumerate(self._transaction.creates)
        )
        creation = create(self._domain, self._draft.now, newcomers)
        self._diagnostics += creation.diagnostics
        self._refused_ids |= creation.refused_ids
        if creation.refused_ids:
            self._judge.skip(None, ID)
        for entity_id, name in creation.refused_fields:
            self._judge.skip(entity_id, name)
        self._step(creation.entities, _whole(creation.entities, creation.places))
        return creation.entities

    def _changes(self) -> tuple[Change, ...]:
        changes = []
        # Each append records the whole set, so many of them cost far more than they look.
        values_recorded = 0
        for index, written in enumerate(self._transaction.state_changes):
            if change := self._change(written, ("state_changes", index)):
                changes.append(change)
                values_recorded += len(members(change.new))
            if values_recorded > MAX_VALUES:
                message = f"the changes would record more than {MAX_VALUES:,} values"
                help = "append many members as one list"
                self._report(Fault("too-large", message, help), ("state_changes", index))
                break
            if self._has_failed_enough(("state_changes", index)):
                break
        return tuple(changes)

    def _has_failed_enough(self, at: Location) -> bool:
        if self._judge.skipped < MAX_FAULTS:
            return False
        message = f"checking stopped after {MAX_FAULTS:,} changes that could not be made"
        self._report(Fault("too-large", message), at)
        return True

    def _change(self, written: StateChange, at: Location) -> Change | None:
        span = self._span(written, at)
        entity_id, key = None, "object"
        try:
            entity_id, key = self._resolve(written.object), "field"
            field, key = self._domain.schema.require_field(entity_id, written.field), "to"
            entity = self._draft.now.entity(entity_id) or {}
            old = entity.get(field.name)
            if written.claims_from:
                self._check_claim(entity_id, field, old, written.from_, (*at, "from"))
            new = operate(written.op, field, old, written.to, self._resolve)
        except Fault as fault:
            self._report(fault, (*at, key), object=entity_id or written.object, field=written.field)
            self._judge.skip(entity_id, written.field)
            return None
        if field.same(old, new):
            return None
        self._step({entity_id: {**entity, field.name: new}}, {(entity_id, field.name): at})
        return Change(entity_id, field.name, old, new, written.quote if span else None, span)

    def _span(self, written: StateChange, at: Location) -> tuple[int, int] | None:
        if not written.quote:
            if self._domain.spec.require_quotes:
                fault = Fault("quote-not-found", "this domain needs a quote for every change")
                self._report(fault, (*at, "quote"), object=written.object, field=written.field)
            return None
        span = self._text.span(written.quote)
        if span is None:
            where = "is not in the text" if self._transaction.text else 'needs a "text" to be in'
            message = f"the quote {show(written.quote)} {where}"
            fault = Fault("quote-not-found", message, "copy the words exactly as the text has them")
            self._report(fault, (*at, "quote"), object=written.object, field=written.field)
        return span

    def _check_claim(
        self, entity_id: str, field: Field, actual: Value, claimed: Value, at: Location
    ) -> None:
        if self._judge.is_unsettled(entity_id, field.name):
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
        earlier = self._draft.touches.get((entity_id, field.name))
        self._report(
            Fault(
                "stale-from",
                f"{entity_id}.{field.name} is {show(actual)}, not {show(claimed)}",
                f"{path_of(earlier)} of this transaction made it so" if earlier else None,
            ),
            at,
            object=entity_id,
            field=field.name,
            expected=to_json(claimed),
            actual=actual,
            set_by=None if earlier else self._draft.start.set_by(entity_id, field.name),
        )

    def _deletes(self) -> dict[str, Entity]:
        places: dict[str, Location] = {}
        for index, written in enumerate(self._transaction.deletes):
            try:
                places.setdefault(self._resolve(written), ("deletes", index))
            except Fault as fault:
                self._report(fault, ("deletes", index), object=written)
                self._judge.skip(None, ID)
        now = self._draft.now
        doomed = {i: now.entity(i) or {} for i in places if self._is_let_go(i, places)}
        if doomed:
            self._step(dict.fromkeys(doomed), _whole(doomed, places))
        return doomed

    def _is_let_go(self, entity_id: str, leaving: Mapping[str, Location]) -> bool:
        holders = self._draft.now.find(reference_key(entity_id))
        referrers = list(islice((other for other in holders if other not in leaving), 10))
        if referrers:
            message = f"{entity_id} cannot be deleted: it is referred to by {show(referrers)}"
            help = "change those references in the same transaction"
            fault = Fault("still-referenced", message, help)
            self._report(fault, leaving[entity_id], object=entity_id)
            self._judge.skip(entity_id, ID)
        return not referrers

    def _assertions(self) -> None:
        known, draft = self._domain.assertions, self._draft
        claims = {name: index for index, name in enumerate(self._transaction.assertions)}
        for name, index in claims.items():
            at = ("assertions", index)
            if name in known:
                self._diagnostics += self._judge.assertion(known[name], draft.start, draft.now, at)
            else:
                message = f"the domain has no assertion {show(name)}"
                self._report(Fault("unknown-assertion", message, suggest(name, known)), at)


def _whole(entities: Mapping[str, Entity], places: Mapping[str, Location]) -> Touches:
    return {(i, name): places[i] for i, entity in entities.items() for name in (ID, *entity)}
