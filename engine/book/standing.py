"""A plan is not yet a fact: a beat's change is planned until the beat's prose has been read."""

from typing import Literal, NamedTuple, TypeAlias

from canonlog.compiler.effect import Change
from canonlog.engine.book.book import Book
from canonlog.engine.book.writing.assignment import assignment, current_prose, is_outdated
from canonlog.engine.book.writing.checks import is_read

Standing: TypeAlias = Literal["planned", "confirmed", "unconfirmed"]


class Planned(NamedTuple):
    change: Change
    standing: Standing
    quote: str | None


def standings(book: Book, path: str) -> list[Planned]:
    """A change that the beat's writer was not told of, being secret, is never confirmed."""
    changes = book.scenes[path].changes if path in book.scenes else ()
    prose = current_prose(book, path) if changes else None
    if prose is None or prose.quotes is None or prose.status == "failed" or is_outdated(book, path):
        return [Planned(change, "planned", None) for change in changes]
    told = zip(assignment(book, path).changes, prose.quotes, strict=True)
    quotes = {id(change): quote for change, quote in told}
    return [_as_read(book, change, quotes.get(id(change))) for change in changes]


def _as_read(book: Book, change: Change, quote: str | None) -> Planned:
    if quote:
        return Planned(change, "confirmed", quote)
    return Planned(change, "unconfirmed" if is_read(book, change) else "planned", None)
