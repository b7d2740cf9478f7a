"""Questions to a world: what is so, which entities meet a condition, why, and its actions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

from canonlog.compiler import (
    DERIVED,
    NUMERIC,
    TIMES,
    CheckSpec,
    Diagnostic,
    Fault,
    Field,
    Filter,
    Glob,
    Invalid,
    Number,
    Path,
    Resolver,
    Schema,
    Scope,
    State,
    Value,
    ValueNotation,
    add,
    audit_state,
    exact,
    field_at,
    is_number,
    members,
    nfc,
    parse_filters,
    passes,
    same,
    select,
    shaped,
    show,
)
from canonlog.engine.errors import InputError
from canonlog.engine.store.disclosure import Disclosure
from canonlog.engine.store.ledger import Ledger, checked_text, checked_texts
from canonlog.engine.store.projections import WHOLE, HistoryRow
from canonlog.engine.store.states import View, domains_until, read_events
from canonlog.engine.text import parse_json, spell_value, typed_value, value_reader


@dataclass(frozen=True, eq=False)
class Snapshot(Mapping[str, dict[str, Value]]):
    """Entities by ID, as they stood at event `seq`. It is a copy: changing it changes no world."""

    seq: int
    entities: dict[str, dict[str, Value]]
    # How many more a limit kept out.
    left_out: int = 0

    def __getitem__(self, entity_id: str) -> dict[str, Value]:
        return self.entities[entity_id]

    def __iter__(self) -> Iterator[str]:
        return iter(self.entities)

    def __len__(self) -> int:
        return len(self.entities)

    def to_json(self) -> dict[str, Any]:
        return {"seq": self.seq, "entities": self.entities}


@dataclass(frozen=True)
class FieldChange:
    """One step in a field's history. `span` places the quote in the event's text.

    A book's change has its `beat`, and a `status`: planned, confirmed, unconfirmed or follows. Its
    quote is from the beat's prose. `cause` is "action NAME", "trigger NAME" or "derived", if any.
    """

    seq: int
    field: str
    old: Value
    new: Value
    by: str
    quote: str | None
    span: tuple[int, int] | None
    beat: str | None = None
    status: str | None = None
    cause: str | None = None
    # Where the quote is, in a manuscript that was ingested.
    chapter: int | None = None
    line: int | None = None

    def to_json(self) -> dict[str, Any]:
        step = {"seq": self.seq, "field": self.field, "from": self.old, "to": self.new}
        step |= {"by": self.by, "quote": self.quote, "span": self.span and list(self.span)}
        step |= {"cause": self.cause} if self.cause else {}
        step |= {"chapter": self.chapter, "line": self.line} if self.line else {}
        return step | {"beat": self.beat, "status": self.status} if self.beat else step


@dataclass(frozen=True)
class Findings:
    """The diagnostics of a check, which is `ok` if none is an error."""

    diagnostics: tuple[Diagnostic, ...]

    @property
    def ok(self) -> bool:
        return passes(self.diagnostics)

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, "diagnostics": [found.to_json() for found in self.diagnostics]}


def take_snapshot(
    ledger: Ledger,
    selector: str | None = None,
    at: int | None = None,
    where: Sequence[str] = (),
    limit: int | None = None,
) -> Snapshot:
    """Copy the entities that fit a glob, ID, name or alias, and meet the conditions."""
    with ledger.view(at) as view, as_input_error():
        _, ids = _selected(view, selector, where)
        entities = {i: dict(view.state.entity(i) or {}) for i in ids[:limit]}
        return Snapshot(view.seq, entities, len(ids) - len(entities))


def field_history(
    ledger: Ledger, entity: str, field: str | None = None, at: int | None = None
) -> list[FieldChange]:
    """Give every change of an entity or of one field, oldest first, from its creation on."""
    with ledger.view(at) as (seq, domain, state), as_input_error():
        entity_id = known_id(state, checked_text(entity, "the entity"))
        name = None if field is None else nfc(checked_text(field, "the field"))
        rows = list(ledger.store.projections(ledger.branch).history(entity_id, name, seq))
        domains = domains_until(ledger.store, ledger.branch, seq)
        has_causes = any(d.actions or d.triggers or d.derivations for d in domains)
        changes = [
            change
            for row in reversed(rows)
            for change in _field_changes(
                row, _cause(ledger, row) if has_causes else None, domain.schema
            )
            if name in (None, change.field)
        ]
        if name is not None and not changes:
            domain.schema.require_field(entity_id, name)
    return changes


def split_target(ledger: Ledger, target: str) -> tuple[str, str | None]:
    """Split `ID.FIELD`, or take a bare `ID`. An ID may hold dots, and a field may not."""
    entity, dot, field = checked_text(target, "the entity").rpartition(".")
    with ledger.view() as view:
        try:
            return known_id(view.state, target), None
        except Fault:
            return (entity, field) if dot else (target, None)


def known_id(state: State, text: str) -> str:
    """Resolve an ID, name or alias, or the ID of an entity that was deleted. Raises a Fault."""
    return nfc(text) if state.was_deleted(nfc(text)) else Resolver(state)(text)


def find_violations(ledger: Ledger, at: int | None = None) -> Findings:
    """Judge the whole state by every constraint."""
    with ledger.view(at) as view:
        return Findings(tuple(audit_state(view.domain, view.state)))


@contextmanager
def as_input_error() -> Iterator[None]:
    """Turn a compiler's Fault into an InputError."""
    try:
        yield
    except Fault as fault:
        raise InputError(fault.message + (f": {fault.help}" if fault.help else "")) from None


def _cause(ledger: Ledger, row: HistoryRow) -> str | None:
    """The history's rows do not hold it, so it is read from the event."""
    [event] = read_events(ledger.store, ledger.branch, row.seq, row.seq)
    if row.field != WHOLE:
        return event.effect.changes[row.position - 1].cause
    return (event.effect.deleted_by if row.new is None else event.effect.created_by).get(row.object)


def _field_changes(row: HistoryRow, cause: str | None, schema: Schema) -> Iterator[FieldChange]:
    change = partial(FieldChange, row.seq, by=row.by, quote=row.quote, span=None)
    if row.field != WHOLE:
        span = None if row.span_start is None else (row.span_start, row.span_end or 0)
        yield change(row.field, row.old, row.new, span=span, cause=cause)
        return
    old, new = row.old or {}, row.new or {}
    for name in old | new:
        if not same(old.get(name), new.get(name)):
            own = DERIVED if new and schema.is_derived(row.object, name) else cause
            yield change(name, old.get(name), new.get(name), cause=own)


@contextmanager
def disclosed(ledger: Ledger, at: int | None = None) -> Iterator[Disclosure]:
    """Hold what the ledger's reader may be told of the domain. Only the owner can go back."""
    with ledger.view(at if ledger.whole is ledger else None) as view:
        yield Disclosure.of(view.domain, view.state)


def describe_actions(ledger: Ledger, at: int | None = None) -> list[dict[str, Any]]:
    """Give each action's name, description and parameters, as the domain declares them."""
    with disclosed(ledger, at) as disclosure:
        domain = disclosure.seen.domain
        shown = filter(disclosure.shows_action, domain.actions.values())
        specs = {action.name: domain.spec.actions[action.name] for action in shown}
    return [
        {
            "name": name,
            "description": spec.description,
            "usage": str(domain.actions[name]),
            "params": {key: p.model_dump(exclude_unset=True) for key, p in spec.params.items()},
        }
        | ({"confirm": True} if spec.confirm else {})
        for name, spec in specs.items()
    ]


def parse_action_arguments(ledger: Ledger, action: str, words: Iterable[str]) -> dict[str, Value]:
    """Read `NAME=VALUE` words. A name that the action lacks is left for the compiler to refuse."""
    with disclosed(ledger) as disclosure:
        known = disclosure.seen.domain.actions.get(action)
        known = known if known and disclosure.shows_action(known) else None
    arguments: dict[str, Value] = {}
    for word in words:
        name, equals, typed = checked_text(word, "an argument").partition("=")
        if not equals:
            help = f": call it as {known}" if known else ""
            raise InputError(f"{show(word)} is not NAME=VALUE{help}")
        param = (known and known.params.get(name)) or Field(name, "text")
        if param.is_many:
            arguments[name] = [*arguments.get(name, ()), *_members(typed, param)]
        elif name in arguments:
            raise InputError(f"{name} is given twice")
        else:
            arguments[name] = typed_value(typed, param)
    return arguments


def _members(typed: str, param: Field) -> list[Value]:
    """A JSON list, or members between commas. A comma in a text is part of it."""
    whole = typed_value(typed, param)
    if not isinstance(whole, str) or param.kind == "text" or whole in param.values:
        return members(whole)
    return [typed_value(part.strip(), param.member) for part in typed.split(",") if part.strip()]


def ids_where(
    schema: Schema, state: State, glob: Glob, where: Sequence[str | Filter]
) -> Iterator[str]:
    """Yield the IDs that match a glob and meet every condition. Raises a Fault.

    A condition in text is a filter, several joined by `and`, or a check as JSON.
    """
    conditions = [each for written in where for each in _parsed(written)]
    return select(schema, state, glob, conditions, ValueNotation(_read_value, spell_value))


def totals_where(
    ledger: Ledger,
    selector: str | None,
    where: Sequence[str],
    paths: Sequence[str],
    at: int | None = None,
) -> tuple[int, int, dict[str, Number]]:
    """Give the event's number, the count of entities, and the exact sum of each path over them."""
    with ledger.view(at) as view, as_input_error():
        glob, ids = _selected(view, selector, where)
        scope = Scope.of(view.domain.schema, view.state)
        sums: dict[str, Number] = {}
        for written in paths:
            path = Path(tuple(nfc(checked_text(written, "the field")).split(".")))
            field = field_at(scope.schema, glob, path.fields)
            if field and field.kind not in NUMERIC:
                raise Fault("wrong-type", f"{written} is not a number, so it has no sum")
            values = (m for i in ids for r in path.read(scope.about(i)) for m in members(r.value))
            sums[written] = reduce(add, map(exact, filter(is_number, values)), exact(0))
        return view.seq, len(ids), sums


def _selected(view: View, selector: str | None, where: Sequence[str]) -> tuple[Glob, list[str]]:
    glob = Glob(nfc(checked_text(selector or "*", "the selector")))
    if glob.is_one_id:
        glob = Glob(Resolver(view.state)(glob.pattern))
        if not where:  # Listing IDs, however few, would make a past state replay the log.
            return glob, [glob.pattern]
    conditions = checked_texts(where, "a condition")
    return glob, list(ids_where(view.domain.schema, view.state, glob, conditions))


def _parsed(condition: str | Filter) -> Sequence[Filter | CheckSpec]:
    if isinstance(condition, Filter):
        return [condition]
    if not condition.lstrip().startswith("{"):
        return parse_filters(condition)
    try:
        return [shaped(CheckSpec, parse_json(condition))]
    except Invalid as invalid:
        first = invalid.diagnostics[0]
        raise Fault(first.code, first.message, first.help) from None


def _read_value(text: str, field: Field) -> Value:
    try:
        return value_reader(field)(text)
    except Fault as fault:
        if field.kind == "enum":
            raise
        # The reader's own help names the options of an import.
        help = "write it YYYY-MM-DD" if field.kind in TIMES else None
        raise Fault(fault.code, fault.message, help) from None
