"""Correct a value or a detail in a world that has a book.

A beat sees the world as it was at its own event, so a value at the end of the log would reach
none. It is put where the wrong one was set, and a retcon has the next run look at the prose.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from canonlog.compiler import Change, Diagnostic
from canonlog.engine.book import records
from canonlog.engine.book.plan import Retcon
from canonlog.engine.book.revising.candidates import Candidates
from canonlog.engine.book.revising.carrying import carry_prose
from canonlog.engine.book.revising.revision import publish_edits
from canonlog.engine.book.revising.story import describe_value
from canonlog.engine.book.state import BookState, claimed, require_no_revision, trial
from canonlog.engine.errors import RejectedError
from canonlog.engine.store import Edit, Ledger, Receipt, note_step


@dataclass(frozen=True)
class BookCorrection(Receipt):
    """The receipt of a correction in a book, which may go on from a new `branch`.

    `beats` are those that the next run will read for what rests on the old value.
    """

    branch: str | None = None
    beats: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"branch": self.branch, "beats": self.beats}


def correct_in_book(
    ledger: Ledger,
    transaction: Mapping[str, Any],
    apply: Callable[..., Receipt],
    *,
    by: str = "user",
    dry_run: bool = False,
    allow_violations: bool = False,
) -> Receipt:
    """Make a correction so that it reaches the book. `apply` would put it at the end of the log."""
    with claimed(ledger.store), trial(ledger.store, dry_run=dry_run):
        require_no_revision(ledger)
        was, receipt = BookState(ledger), apply(dry_run=True)
        change = next((c for c in receipt.effect.changes if not c.is_consequence), None)
        if not (receipt.ok and was.scenes):
            return apply(dry_run=dry_run)
        if change is None:
            receipt, book, retcons = apply(), was, list(_of_a_detail(was, transaction))
        elif notice := _if_planned(was, change):
            receipt = apply(dry_run=dry_run)
            return replace(receipt, diagnostics=(*receipt.diagnostics, notice))
        elif not (retcons := list(_of_a_value(was, change))):
            return apply(dry_run=dry_run)
        else:
            edit = replace(_edit(was, change, transaction, by), allow_violations=allow_violations)
            try:
                book = publish_edits(was, [edit])
            except RejectedError as rejected:
                cause = Diagnostic("stale-plan", "a later part of the book needs the old value")
                return Receipt(False, None, (cause, *rejected.diagnostics))
            carry_prose(was, book, {})
            receipt = replace(receipt, seq=edit.seq)
        if retcons:
            records.append(book.ledger, [records.retcons_entry([*was.retcons, *retcons])], by)
        note_step(ledger, was.seq, book.ledger, "the correction")
        candidates = Candidates(book)
        beats = tuple(path for path in book.scenes if candidates.reaching(path, retcons))
        branch = None if book is was or dry_run else book.ledger.branch
        receipt = replace(receipt, seq=None if dry_run else receipt.seq)
        return BookCorrection(**vars(receipt), branch=branch, beats=beats)


def _set_at(book: BookState, change: Change) -> int:
    """The event that gave a field its present value."""
    entity, events = book.timeline.entity_at, range(book.seq, book.first - 1, -1)
    values = ((seq, entity(change.object, seq - 1)) for seq in events)
    differs = (seq for seq, was in values if was is None or was.get(change.field) != change.old)
    return next(differs, book.first - 1)


def _if_planned(book: BookState, change: Change) -> Diagnostic | None:
    """A value that the story brought about was not misread, and only a revision changes that."""
    seq = _set_at(book, change)
    if not (path := next((p for p, scene in book.scenes.items() if scene.seq == seq), None)):
        return None
    message = f"{path} set this, so the correction holds only after the beats that are planned"
    help = f"`canonlog book revise WORLD {path} TEXT` changes what happens there"
    return Diagnostic("after-the-book", message, severity="warning", help=help)


def _edit(book: BookState, change: Change, transaction: Mapping[str, Any], by: str) -> Edit:
    """A first value that the plan gave is changed there, so that the Bible shows the right one."""
    event = book.ledger.event(_set_at(book, change))
    if not (records.record_of(event) and change.object in event.effect.creates):
        return Edit(event.seq + 1, (transaction,), is_insert=True, by=by)
    made = dict(event.transaction or {})
    made["creates"] = [
        new | {change.field: change.new} if new["id"] == change.object else new
        for new in made["creates"]
    ]
    return Edit(event.seq, (made,), by=event.by, about=event.about)


def _of_a_value(book: BookState, change: Change) -> Iterator[Retcon]:
    seq = _set_at(book, change)
    if since := next((path for path, scene in book.scenes.items() if scene.entry >= seq), None):
        was, now = describe_value(book, change.object, change.field, change.old, change.new)
        yield Retcon(since=since, was=was, now=now)


def _of_a_detail(book: BookState, transaction: Mapping[str, Any]) -> Iterator[Retcon]:
    for right in transaction.get("details", ()):
        for path, prose in book.prose.items():
            held = (d for each in prose.details for d in book.corrections.get(each.id, [each]))
            for wrong in (detail for detail in held if detail.id == right["replaces"]):
                yield Retcon(since=path, was=wrong.statement, now=right["statement"])
