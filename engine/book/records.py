"""How a book is kept in the log: each result is an event, with a record in its `about`.

    brief                 what the author asked for
    root, arc, outline    a compiled plan. The first two create entities
    extend, sequel        the wish that a planned book go on, and the arcs that were added for it
    beat                  one beat's planned actions and changes. An outline's beats follow it
    draft                 a plan that is made, and not yet compiled
    prose                 a beat's text and how it read. The latest counts
    checked               that the last pass has read a beat, and left its text as it was
    retcons               all that is no longer so, until the book has followed. The latest counts
    redo                  the author's wish to have a node made again

A record names others by path, never by `seq`, so that it means the same on any branch.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from canonlog.compiler import Detail, Diagnostic, QuotedText, StateChange, shaped
from canonlog.engine.book.layout import ROOT
from canonlog.engine.book.plan import (
    Arc,
    Beat,
    Brief,
    Chapter,
    Part,
    Retcon,
    Step,
    by_kind,
    document,
)
from canonlog.engine.errors import RejectedError
from canonlog.engine.store import BOOK_BRIEF_ID, Edit, Event, Ledger, Writer
from canonlog.engine.text import sentence_spans

_KEY = "book"
OPERATION = "book"
_SUBJECTS = {"about", "speaker"}

Kind: TypeAlias = Literal[
    "brief",
    "root",
    "arc",
    "outline",
    "extend",
    "sequel",
    "beat",
    "draft",
    "prose",
    "checked",
    "retcons",
    "redo",
]


class BookRecord(NamedTuple):
    """An event of a book, before it is written: its record and its transaction."""

    kind: Kind
    path: str
    content: Mapping[str, Any]
    transaction: Mapping[str, Any]

    @classmethod
    def of(cls, event: Event) -> "BookRecord":
        """Take a stored event apart."""
        content = dict(event.about[_KEY])
        return cls(content.pop("record"), content.pop("path"), content, event.transaction or {})

    @property
    def about(self) -> dict[str, Any]:
        return {_KEY: {"record": self.kind, "path": self.path, **self.content}}

    @property
    def document(self) -> dict[str, Any]:
        return {"operation": OPERATION, **self.transaction}

    def as_edit(self, seq: int, by: str) -> Edit:
        """Return the edit that puts it in place of an event."""
        return Edit(seq, (self.document,), by=by, about=self.about)


@dataclass(frozen=True)
class PlanDraft:
    """A plan that is made, and not yet compiled."""

    part: Part
    by: str
    faults: tuple[Diagnostic, ...] = ()

    def entry(self, path: str, fingerprint: str) -> BookRecord:
        """Return the record that stores it."""
        content = {"fingerprint": fingerprint, "plan": document(self.part)}
        return BookRecord("draft", path, content | flagged(self.faults), {})


@dataclass(frozen=True)
class Prose:
    """A beat's text, and how it read.

    `quotes` answer the assignment's changes one for one, and are None if nobody read it. The
    status `own` is that of the author's text, and `implied` is the other plan that it tells of,
    and `replaced` the text before it, until the book follows. An `unsettled` text is out of the
    book until its `faults` are patched.
    `incidental` changes are in the text and not in the plan. It `is_due` until the last pass.
    """

    text: str
    fingerprint: str
    by: str
    quotes: tuple[str | None, ...] | None = None
    faults: tuple[Diagnostic, ...] = ()
    status: Literal["completed", "failed", "accepted", "own", "unsettled"] = "completed"
    implied: Beat | None = None
    details: tuple[Detail, ...] = ()
    present: tuple[str, ...] = ()
    incidental: tuple[StateChange, ...] = ()
    is_due: bool = False
    replaced: str | None = None

    def with_text(self, text: str) -> Self:
        """Return it with its text edited, less the details of the sentences that were."""
        told = [self.text[a:b] for a, b in sentence_spans(self.text)]
        gone = [sentence for sentence in told if sentence not in text]
        kept = (d for d in self.details if not any((d.quote or "") in each for each in gone))
        return replace(self, text=text, details=tuple(kept))

    def accepted(self) -> Self:
        """Return a failed draft as the author takes it: with its faults as warnings."""
        return replace(self, status="accepted", faults=as_warnings(self.faults))

    def entry(self, path: str) -> BookRecord:
        """Return the record that stores it."""
        quotes = None if self.quotes is None else list(self.quotes)
        content: dict[str, Any] = {
            "fingerprint": self.fingerprint,
            "status": self.status,
            "quotes": quotes,
        }
        extras = flagged(self.faults)
        if self.implied:
            extras = {"implied": document(self.implied), **extras}
        if self.replaced is not None:
            extras["replaced"] = self.replaced
        quoted = QuotedText(self.text)
        details = [d for d in self.details if quoted.span(d.quote or "")]
        # The event is at the end of the log, where those whom it tells of may no longer exist.
        reading = {
            "subjects": [d.model_dump(include=_SUBJECTS, exclude_defaults=True) for d in details],
            "present": list(self.present),
            "incidental": list(map(document, self.incidental)),
            "due": self.is_due,
        }
        stated = [d.model_dump(exclude=_SUBJECTS, exclude_defaults=True) for d in details]
        content |= extras | {key: value for key, value in reading.items() if value}
        told = {"text": self.text} | ({"details": stated} if stated else {})
        return BookRecord("prose", path, content, told)

    @classmethod
    def of(cls, event: Event, record: Mapping[str, Any]) -> Self:
        """Read it back from its event."""
        text = (event.transaction or {}).get("text") or ""
        quotes = None if record["quotes"] is None else tuple(record["quotes"])
        implied = shaped(Beat, record["implied"]) if "implied" in record else None
        stated = (event.transaction or {}).get("details", ())
        details = zip(stated, record.get("subjects", ()), strict=False)
        return cls(
            text,
            record["fingerprint"],
            event.by,
            quotes,
            flags(record),
            record["status"],
            implied,
            details=tuple(shaped(Detail, said | subjects) for said, subjects in details),
            present=tuple(record.get("present", ())),
            incidental=tuple(shaped(StateChange, each) for each in record.get("incidental", ())),
            is_due=record.get("due", False),
            replaced=record.get("replaced"),
        )


def brief_entry(brief: Brief) -> BookRecord:
    """Return the record that starts a book."""
    return BookRecord("brief", ROOT, {"brief": document(brief)}, {"id": BOOK_BRIEF_ID})


def extend_entry(brief: Brief) -> BookRecord:
    """Return the record that asks for a sequel."""
    return BookRecord("extend", ROOT, {"brief": document(brief)}, {})


def as_recorded(part: Part) -> dict[str, Any]:
    """Return a part as data, less its entities and beats' steps, which are in the transactions."""
    if isinstance(part, Chapter):
        return document(part.but(beats=[beat.with_steps([]) for beat in part.beats]))
    return document(
        part.but(entities={}) if isinstance(part, Arc) else part.but(global_entities={})
    )


def checked_entry(path: str, faults: Iterable[Diagnostic]) -> BookRecord:
    """Return the record that the last pass has read a beat, and what it left unmended."""
    return BookRecord("checked", path, flagged(faults), {})


def retcons_entry(retcons: Iterable[Retcon]) -> BookRecord:
    """Return the record of all the retcons that the book has yet to follow."""
    return BookRecord("retcons", ROOT, {"retcons": list(map(document, retcons))}, {})


def redo_entry(path: str, note: str) -> BookRecord:
    """Return the record that asks for a node again."""
    return BookRecord("redo", path, {"note": note}, {})


def transaction(
    steps: Iterable[Step] = (), cast: Mapping[str, Mapping[str, Any]] | None = None
) -> dict[str, Any]:
    """Return the transaction that creates a cast and takes some steps."""
    creates = [{**fields, "id": entity_id} for entity_id, fields in (cast or {}).items()]
    parts = {"creates": creates} | {k: list(map(document, s)) for k, s in by_kind(steps).items()}
    return {key: value for key, value in parts.items() if value}


def as_warnings(faults: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """Turn faults that were let pass into warnings."""
    return tuple(replace(fault, severity="warning") for fault in faults)


def flagged(faults: Iterable[Diagnostic]) -> dict[str, Any]:
    """Return faults as a record holds them."""
    found = [fault.to_json() for fault in faults]
    return {"flags": found} if found else {}


def flags(record: Mapping[str, Any]) -> tuple[Diagnostic, ...]:
    """Return the faults that a record holds."""
    return tuple(map(Diagnostic.from_json, record.get("flags", ())))


def record_of(event: Event) -> dict[str, Any] | None:
    """Return an event's record, or None if the event is not a book's."""
    record = event.about.get(_KEY)
    return record if isinstance(record, dict) else None


def submit(writer: Writer, entries: Iterable[BookRecord], by: str) -> None:
    """Write records with an open writer. Raises RejectedError if the world's rules refuse one."""
    for entry in entries:
        receipt = writer.submit(entry.document, by, about=entry.about)
        if not receipt.ok:
            raise RejectedError(f"the world's rules refuse {entry.path}", receipt.diagnostics)
    writer.flush()


def append(ledger: Ledger, entries: Iterable[BookRecord], by: str) -> None:
    """Write all of the records, or none."""
    with ledger.writer() as writer:
        submit(writer, entries, by)
