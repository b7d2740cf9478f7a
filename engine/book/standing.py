"""A plan is not yet a fact: a beat's change is planned until the beat's prose has been read."""

from typing import Literal, NamedTuple, TypeAlias

from canonlog.compiler import Change
from canonlog.engine.book.book import Book
from canonlog.engine.book.writing.assignment import assignment, current_prose, is_outdated
from canonlog.engine.book.writing.demands import follows, is_read

Standing: TypeAlias = Literal["planned", "confirmed", "unconfirmed", "follows"]


class Planned(NamedTuple):
    change: Change
    standing: Standing
    quote: str | None


def standings(book: Book, path: str) -> list[Planned]:
    """One for each change of the beat's event.

    A change that the beat's writer was not told of, being secret, is never confirmed.
    """
    domain, changes = (
        book.conventions.domain,
        book.scenes[path].changes if path in book.scenes else (),
    )
    quotes = _quotes(book, path) if changes else None

    def planned(change: Change) -> Planned:
        if follows(domain, change, changes):
            return Planned(change, "follows", None)
        if quotes and (quote := quotes.get(id(change))):
            return Planned(change, "confirmed", quote)
        was_sought = quotes is not None and is_read(domain, change)
        return Planned(change, "unconfirmed" if was_sought else "planned", None)

    return list(map(planned, changes))


def _quotes(book: Book, path: str) -> dict[int, str | None] | None:
    """By the identity of each change. None unless the beat's prose stands, and was read."""
    prose = current_prose(book, path)
    if prose is None or prose.quotes is None or prose.status == "failed" or is_outdated(book, path):
        return None
    return dict(zip(map(id, assignment(book, path).changes), prose.quotes, strict=True))
