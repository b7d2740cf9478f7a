"""Steps, which are events to be: made from the log or from an edit, and written to a branch.

This is the only code that applies recorded events again. An import is stored as several events,
and is one step.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple, Self, TypeAlias

from msgspec import structs

from canonlog.compiler import (
    DERIVED,
    MAX_FAULTS,
    ActionCall,
    CompileContext,
    Diagnostic,
    Domain,
    Effect,
    Entity,
    Invalid,
    Schema,
    State,
    Transaction,
    Value,
    bind_domain,
    shaped,
)
from canonlog.engine.errors import StoreError
from canonlog.engine.store.events import Event, Sources
from canonlog.engine.store.ledger import Ledger
from canonlog.engine.store.loader import Loader
from canonlog.engine.store.states import domain_of
from canonlog.engine.store.writer import Receipt, Writer
from canonlog.engine.text import dump_json

ViolationKey: TypeAlias = tuple[str, str | None, str | None]


class ImportPart(NamedTuple):
    """What the rows of one event wrote, without what was derived from that."""

    effect: Effect
    sources: Sources

    @property
    def rows(self) -> Mapping[str, Entity]:
        rows: dict[str, dict[str, Value]] = {i: dict(e) for i, e in self.effect.creates.items()}
        for change in self.effect.changes:
            rows.setdefault(change.object, {})[change.field] = change.new
        return rows


def event_groups(events: Iterable[Event]) -> Iterator[list[Event]]:
    """Group events as they are revised and repeated: each alone, but an import's together."""
    return (list(group) for _, group in groupby(events, attrgetter("group_start")))


def whole_effect(effects: Sequence[Effect]) -> Effect:
    """Join the effects of an import's parts."""
    creates = {i: entity for effect in effects for i, entity in effect.creates.items()}
    return Effect(creates, tuple(change for effect in effects for change in effect.changes))


def vanished_entities(part: ImportPart, state: State) -> Iterator[Diagnostic]:
    """Yield an error for each entity that a part updated, and that the state lacks.

    The log has only the cells that such a row changed, which cannot make the entity anew.
    """
    for entity_id in dict.fromkeys(change.object for change in part.effect.changes):
        if state.entity(entity_id) is None:
            message = f"the import updated {entity_id}, which now does not exist"
            yield Diagnostic("unknown-object", message, entity_id, object=entity_id)


def without_derived(effect: Effect, schema: Schema) -> Effect:
    """Give an effect less what it did to derived fields."""
    if not schema.derived_names:
        return effect
    creates = {i: schema.without_derived(i, new) for i, new in effect.creates.items()}
    changes = tuple(change for change in effect.changes if change.cause != DERIVED)
    return structs.replace(effect, creates=creates, changes=changes)


@dataclass(frozen=True)
class Edit:
    """A change to the past: `documents` take the place of event `seq`, or go before it.

    With none, it is dropped. They are transactions, unless they replace an event that set the
    domain. An `as_of` in them is a number of the branch that is being revised.
    """

    seq: int
    documents: tuple[Any, ...] = ()
    is_insert: bool = False
    # None is the event's own author if nothing changes, and otherwise "user".
    by: str | None = None
    allow_violations: bool = False
    about: Mapping[str, Any] = field(default_factory=dict)
    remarks: tuple[Diagnostic, ...] = ()
    # Made in a dry run, which must not show the dice that it would really meet.
    hides_dice: bool = False

    def to_json(self) -> dict[str, Any]:
        kept = {name: value for name, value in vars(self).items() if name != "hides_dice"}
        return kept | {"remarks": [remark.to_json() for remark in self.remarks]}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        remarks = tuple(map(Diagnostic.from_json, data["remarks"]))
        return replace(cls(**data), documents=tuple(data["documents"]), remarks=remarks)


@dataclass(frozen=True)
class RevisionStep:
    """An event to be. It has the number of the event that it repeats, replaces or goes before."""

    seq: int
    document: Any
    by: str
    is_domain: bool = False
    about: Mapping[str, Any] = field(default_factory=dict)
    # Warnings that the compiler did not make, and so would not make again.
    remarks: tuple[Diagnostic, ...] = ()
    # The violations that were let through the first time.
    admitted: frozenset[ViolationKey] = frozenset()
    allow_violations: bool = False
    # The rows of an import, which are compiled in place of the document.
    parts: tuple[ImportPart, ...] = ()
    # Its place among an edit's documents, if it comes from one.
    position: int | None = None
    context: CompileContext = field(default_factory=CompileContext)
    # What the same calls did the first time, if there was one.
    recorded: Effect | None = None

    @classmethod
    def repeating(cls, group: Sequence[Event], domain: Domain) -> Self:
        """Make the step that repeats one of `event_groups`, accepted under `domain`."""
        event, document = group[0], document_of(group)
        if event.sets_domain:
            return cls(event.seq, document, event.by, is_domain=True, context=event.context)
        parts = (ImportPart(without_derived(e.effect, domain.schema), e.sources) for e in group)
        return cls(
            event.seq,
            document,
            event.by,
            about=event.about,
            remarks=remarks_among(event.diagnostics, domain),
            parts=tuple(parts) if event.load else (),
            context=event.context,
            recorded=event.effect,
        )

    @property
    def id(self) -> str | None:
        given = self.document.get("id") if isinstance(self.document, dict) else None
        return given if isinstance(given, str) else None

    @property
    def as_of(self) -> int | None:
        given = self.document.get("as_of") if isinstance(self.document, dict) else None
        return given if isinstance(given, int) else None


def document_of(group: Sequence[Event]) -> Any:
    """Give the domain or the whole transaction that one of `event_groups` submitted."""
    if not group[0].load:
        return group[0].domain if group[0].sets_domain else group[0].transaction
    parts = [event.transaction or {} for event in group]
    keys = ("creates", "state_changes")
    return parts[0] | {key: [item for part in parts for item in part[key]] for key in keys}


def calls_in(document: Any) -> list[ActionCall]:
    """Give a transaction's action calls, or none if it is not well formed."""
    try:
        return shaped(Transaction, document).actions
    except Invalid:
        return []


def violation_key(found: Diagnostic) -> ViolationKey:
    """Give what identifies a violation from one compilation to the next."""
    return found.code, found.constraint, found.object


def remarks_among(warnings: Iterable[Diagnostic], domain: Domain) -> tuple[Diagnostic, ...]:
    """Pick the warnings that the compiler did not make.

    The compiler warns only of constraints, and of what the domain has lowered.
    """
    return tuple(
        d for d in warnings if d.code != "constraint" and domain.severity(d.code) == "error"
    )


def is_same_document(a: Any, b: Any) -> bool:
    """Compare two JSON documents. To `==`, true would be 1."""
    return dump_json(a, sort_keys=True) == dump_json(b, sort_keys=True)


def steps_of(edit: Edit, original: RevisionStep, branch: str) -> Iterator[RevisionStep]:
    """Give an edit's steps. They happen at the original's time, and create under its IDs.

    The first replacement is its successor, with its `id`, its `about` and its dice.
    """
    earlier_ids = () if edit.is_insert else original.context.earlier_ids
    for position, document in enumerate(edit.documents):
        step = RevisionStep(
            edit.seq,
            document,
            edit.by or "user",
            about=edit.about,
            remarks=edit.remarks,
            allow_violations=edit.allow_violations,
            position=position,
            context=replace(original.context, seed="", earlier_ids=earlier_ids),
        )
        yield step if edit.is_insert or position else _successor(step, original, edit, branch)


def _successor(step: RevisionStep, original: RevisionStep, edit: Edit, branch: str) -> RevisionStep:
    document, about = step.document, {**original.about, **step.about}
    if original.id and isinstance(document, dict) and document.get("id") is None:
        document = document | {"id": original.id}
    successor = replace(
        step, document=document, is_domain=original.is_domain, admitted=original.admitted
    )
    if calls_in(document) == calls_in(original.document):  # The log shows their dice already.
        successor = replace(successor, context=original.context, recorded=original.recorded)
    elif not edit.hides_dice:
        successor = replace(successor, context=original.context)
    if is_same_document(document, original.document):
        successor = replace(successor, remarks=original.remarks, parts=original.parts)
        return replace(successor, by=edit.by or original.by, about=about)
    return replace(successor, about=about | {"revision": {"branch": branch, "seq": original.seq}})


def recorded_steps(ledger: Ledger, last: int) -> Iterator[RevisionStep]:
    """Give the steps that make a branch's first events again, just as they are."""
    domain = bind_domain({})
    for group in event_groups(ledger.events(1, last)):
        domain = domain_of(group[0].body) if group[0].sets_domain else domain
        yield replace(RevisionStep.repeating(group, domain), allow_violations=True)


def write_steps(writer: Writer, steps: Iterable[RevisionStep]) -> None:
    """Append steps that are known to hold, renumbering their flashbacks. The caller flushes."""
    # For each step, its number and that of the event that it became.
    written: list[tuple[int, int]] = []
    start = writer.head.seq
    for step in steps:
        earlier = bisect_right(written, step.as_of or 0, key=itemgetter(0))
        as_of = written[earlier - 1][1] if earlier else min(step.as_of or 0, start)
        if not (receipt := _write(writer, step, as_of)).ok:
            raise StoreError(f"event {step.seq} could not be written again", receipt.diagnostics)
        written.append((step.seq, writer.head.seq))


def repeat_events(writer: Writer, group: Sequence[Event]) -> Receipt:
    """Append one of `event_groups` to another branch, with all that was recorded about it.

    Violations are admitted only if they were the first time. A refused import is left half
    written, so the caller must then undo the store's transaction.
    """
    event, step = group[0], RevisionStep.repeating(group, writer.view.domain)
    admits = any(step.is_domain or found.code == "constraint" for found in event.diagnostics)
    step = replace(step, allow_violations=event.load["allow_violations"] if event.load else admits)
    receipt = _write(writer, step, min(step.as_of or 0, writer.head.seq))
    writer.flush()
    return receipt


def _write(writer: Writer, step: RevisionStep, as_of: int) -> Receipt:
    """`as_of` is where the step looks back to on the writer's branch, if it is a flashback."""
    if step.parts:
        return _write_import(writer, step)
    if step.is_domain:
        domain = bind_domain(step.document)
        receipt = writer.evolve(domain, step.by, allow_violations=step.allow_violations)
        writer.flush()  # A flashback finds its domain in the store.
        return receipt
    return writer.submit(
        step.document if step.as_of is None else step.document | {"as_of": as_of},
        step.by,
        allow_violations=step.allow_violations,
        remarks=step.remarks,
        about=step.about,
        context=step.context,
    )


def _write_import(writer: Writer, step: RevisionStep) -> Receipt:
    loader = Loader(writer, step.by, allow_violations=step.allow_violations, now=step.context.now)
    faults: list[Diagnostic] = []
    for part in step.parts:
        faults += vanished_entities(part, writer.view.state)
        faults += loader.add(part.rows, part.sources).diagnostics
    errors = [*faults, *(found for found in loader.settle() if found.severity == "error")]
    return Receipt(loader.is_sound and not faults, writer.head.seq, tuple(errors[:MAX_FAULTS]))
