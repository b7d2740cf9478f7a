"""What the database does for one commit or one read, counted, does not follow the world's size."""

from contextlib import contextmanager

from canonlog.engine.store import (
    Ledger,
    create_world,
    field_history,
    is_url,
    open_world,
    take_snapshot,
)
from tests.support.bank import BANK, payment
from tests.support.transactions import change, tx

ROWS_READ = (
    "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables "
    "WHERE schemaname = current_schema()"
)

WORK = {
    "commit": lambda ledger, n: ledger.apply([payment(f"new-{n}", id=f"new-{n}")], "user"),
    "rejection": lambda ledger, n: ledger.apply(
        [tx(change("obj:key", "holder", None, from_=None))], "user"
    ),
    "read": lambda ledger, n: take_snapshot(ledger, "purse:a"),
    "read by name": lambda ledger, n: take_snapshot(ledger, "key"),
    "read in the past": lambda ledger, n: take_snapshot(ledger, "purse:a", ledger.head().seq - 2),
    "why": lambda ledger, n: field_history(ledger, "obj:key", "holder"),
    "open": lambda ledger, n: Ledger.open(ledger.store),
}


@contextmanager
def counter(place, database):
    """Gives a function that counts SQLite's instructions, or the rows that PostgreSQL reads."""
    if is_url(place):
        yield lambda: int(database.row(ROWS_READ)[0])
        return
    steps = []
    database._connection.set_progress_handler(lambda: steps.append(None), 1)
    yield steps.__len__
    database._connection.set_progress_handler(None, 1)


def costs(place, ledger, size):
    ledger.apply([payment(f"{size}-{n}", id=f"{size}-{n}") for n in range(size)], "user")
    found = {}
    with ledger.store.writing(), counter(place, ledger.store.database) as count:
        for name, work in WORK.items():
            # Often enough for a statement to be prepared, and then given a plan for all cases.
            for n in range(12):
                before = count()
                work(ledger, f"{size}-{n}")
            found[name] = count() - before
    return found


def test_no_cost_follows_the_size_of_the_world(place):
    create_world(place, BANK, "user")
    with open_world(place) as ledger:
        small, large = costs(place, ledger, 120), costs(place, ledger, 300)
    assert all(small.values())
    assert {name: cost for name, cost in large.items() if cost > 1.5 * small[name]} == {}
