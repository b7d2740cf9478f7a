"""Whether a branch has a book: one look-up, and none of the book's imports."""

from canonlog.engine.store import Ledger

BRIEF_ID = "book:brief"


def has_book(ledger: Ledger) -> bool:
    return ledger.has_transaction(BRIEF_ID)
