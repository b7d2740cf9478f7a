"""Whether a branch has a book: one look-up, and none of the book's imports."""

from canonlog.engine.store import Ledger

BRIEF_ID = "book:brief"


def has_book(ledger: Ledger) -> bool:
    with ledger.store.reading():
        return ledger.store.log.record_with_id(ledger.branch, BRIEF_ID) is not None
