"""What an author asks to have changed, and the steps of the history that results."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

from canonlog.compiler import (
    ActionCall,
    Diagnostic,
    Domain,
    Effect,
    Invalid,
    Occasion,
    Transaction,
    shaped,
)
from canonlog.engine.store.events import DOMAIN_KINDS, Event
from canonlog.engine.store.revision.imports import Part, whole_transaction
from canonlog.engine.text import dump_json

Breach: TypeAlias = tuple[str, str | None, str | None]


@dataclass(frozen=True)
class Edit:
    """`documents` take the place of event `seq`, or go before it. With none, it is dropped.

    They are transactions, unless they replace an event that set the domain. An `as_of` in them
    is a number of the branch that is being revised.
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
class Step:
    """An event to be. It has the number of the event that it repeats, replaces or goes before."""

    seq: int
    document: Any
    by: str
    is_domain: bool = False
    about: Mapping[str, Any] = field(default_factory=dict)
    # Warnings that the compiler did not make, and so would not make again.
    remarks: tuple[Diagnostic, ...] = ()
    # The violations that were let through the first time.
    admitted: frozenset[Breach] = frozenset()
    allow_violations: bool = False
    # The rows of an import, which are compiled in place of the document.
    parts: tuple[Part, ...] = ()
    # Its place among an edit's documents, if it comes from one.
    position: int | None = None
    occasion: Occasion = field(default_factory=Occasion)
    # What the same calls did the first time, if there was one.
    recorded: Effect | None = None

    @classmethod
    def repeating(cls, act: Sequence[Event], domain: Domain) -> Self:
        """`domain` is the one under which the event, or the import's events, were accepted."""
        event, document = act[0], document_of(act)
        if event.kind in DOMAIN_KINDS:
            return cls(event.seq, document, event.by, is_domain=True, occasion=event.occasion)
        return cls(
            event.seq,
            document,
            event.by,
            about=event.about,
            remarks=remarks_among(event.diagnostics, domain),
            parts=tuple(Part.of(each, domain.schema) for each in act if each.load),
            occasion=event.occasion,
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


def document_of(act: Sequence[Event]) -> Any:
    if act[0].kind in DOMAIN_KINDS:
        return act[0].domain
    return whole_transaction(act) if act[0].load else act[0].transaction


def calls_in(document: Any) -> list[ActionCall]:
    """There are none in what is not a well-formed transaction."""
    try:
        return shaped(Transaction, document).actions
    except Invalid:
        return []


def breach(found: Diagnostic) -> Breach:
    return found.code, found.constraint, found.object


def remarks_among(warnings: Iterable[Diagnostic], domain: Domain) -> tuple[Diagnostic, ...]:
    """The compiler warns only of constraints, and of what the domain has lowered."""
    return tuple(
        d for d in warnings if d.code != "constraint" and domain.severity(d.code) == "error"
    )


def is_same_document(a: Any, b: Any) -> bool:
    """Not `==`, to which true is 1."""
    return dump_json(a, sort_keys=True) == dump_json(b, sort_keys=True)


def steps_of(edit: Edit, original: Step, branch: str) -> Iterator[Step]:
    """All happen at the original's time, and replacements create under the IDs that it gave.

    The first replacement is its heir, with its `id`, its `about` and its dice.
    """
    earlier_ids = () if edit.is_insert else original.occasion.earlier_ids
    for position, document in enumerate(edit.documents):
        step = Step(
            edit.seq,
            document,
            edit.by or "user",
            about=edit.about,
            remarks=edit.remarks,
            allow_violations=edit.allow_violations,
            position=position,
            occasion=Occasion(original.occasion.now, earlier_ids=earlier_ids),
        )
        yield step if edit.is_insert or position else _heir(step, original, edit, branch)


def _heir(step: Step, original: Step, edit: Edit, branch: str) -> Step:
    document, about = step.document, {**original.about, **step.about}
    if original.id and isinstance(document, dict) and document.get("id") is None:
        document = document | {"id": original.id}
    heir = replace(
        step, document=document, is_domain=original.is_domain, admitted=original.admitted
    )
    if calls_in(document) == calls_in(original.document):  # The log shows their dice already.
        heir = replace(heir, occasion=original.occasion, recorded=original.recorded)
    elif not edit.hides_dice:
        heir = replace(heir, occasion=original.occasion)
    if is_same_document(document, original.document):
        heir = replace(heir, remarks=original.remarks, parts=original.parts)
        return replace(heir, by=edit.by or original.by, about=about)
    return replace(heir, about=about | {"revision": {"branch": branch, "seq": original.seq}})
