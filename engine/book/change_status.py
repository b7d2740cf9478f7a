"""The status of a book's changes: each is only planned until its beat's prose has been read."""

from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

from canonlog.compiler import Change, same
from canonlog.engine.book.readers import is_read
from canonlog.engine.book.records import has_book
from canonlog.engine.book.state import BookState
from canonlog.engine.book.writing.assignment import assignment, current_prose, follows, is_outdated
from canonlog.engine.store import FieldChange, Ledger, known_id

ChangeStatus: TypeAlias = Literal["planned", "confirmed", "unconfirmed", "follows"]


class PlannedChange(NamedTuple):
    """A change of a beat, its status, and the quote from the prose that confirms it."""

    change: Change
    status: ChangeStatus
    quote: str | None


def planned_changes(book: BookState, path: str) -> list[PlannedChange]:
    """Give the status of each change of a beat.

    A change that the beat's writer was not told of, being secret, is never confirmed.
    """
    domain, changes = (
        book.conventions.domain,
        book.scenes[path].changes if path in book.scenes else (),
    )
    quotes = _quotes(book, path) if changes else None

    def planned(change: Change) -> PlannedChange:
        if follows(domain, change, changes):
            return PlannedChange(change, "follows", None)
        if quotes and (quote := quotes.get(id(change))):
            return PlannedChange(change, "confirmed", quote)
        was_sought = quotes is not None and is_read(domain, change)
        return PlannedChange(change, "unconfirmed" if was_sought else "planned", None)

    return list(map(planned, changes))


def with_beats(
    ledger: Ledger, entity: str, history: list[FieldChange], at: int | None = None
) -> list[FieldChange]:
    """Add to an entity's `field_history` the beat, status and quote of each change in a book."""
    if not has_book(ledger):
        return history
    with ledger.view(at) as view:
        entity_id, book = known_id(view.state, entity), BookState(ledger, view.seq)
    beats = {scene.seq: path for path, scene in book.scenes.items()}

    def with_beat(step: FieldChange, path: str) -> FieldChange:
        planned = (p for p in planned_changes(book, path) if _is_step(p.change, entity_id, step))
        _, status, quote = next(planned, (None, "planned", None))
        return replace(step, beat=path, status=status, quote=quote, span=None)

    return [with_beat(step, beats[step.seq]) if step.seq in beats else step for step in history]


def _is_step(change: Change, entity_id: str, step: FieldChange) -> bool:
    is_there = (change.object, change.field) == (entity_id, step.field)
    return is_there and same(change.old, step.old) and same(change.new, step.new)


def _quotes(book: BookState, path: str) -> dict[int, str | None] | None:
    """By the identity of each change. None unless the beat's prose stands, and was read."""
    prose = current_prose(book, path)
    if prose is None or prose.quotes is None or prose.status == "failed" or is_outdated(book, path):
        return None
    return dict(zip(map(id, assignment(book, path).changes), prose.quotes, strict=True))
