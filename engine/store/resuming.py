"""A file of transactions that went in only in part is not applied twice by being run again."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from canonlog.compiler import Invalid, plain
from canonlog.engine.store.ledger import Ledger
from canonlog.engine.store.receipt import Receipt
from canonlog.engine.text import dump_json


def already_applied(ledger: Ledger, transactions: Sequence[Any]) -> dict[int, int]:
    """Where these have all that the last unfinished file put in the log: its events, by place.

    A transaction with an `id` needs no such care, and is left out.
    """
    notes = ledger.notes("unfinished")
    places = iter(enumerate(transactions))
    found = {}
    for seq, applied in _applied(ledger, notes[-1]["events"] if notes else []):
        place = next((n for n, each in places if _spelling(each) == applied), None)
        if place is None:
            return {}
        found[place] = seq
    return found


def merge_receipts(done: Mapping[int, int], fresh: Sequence[Receipt]) -> list[Receipt]:
    """A receipt for each place of the file, as far as this run got."""
    receipts, waiting = list[Receipt](), deque(fresh)
    while waiting or len(receipts) in done:
        seq = done.get(len(receipts))
        receipts.append(Receipt(True, seq) if seq else waiting.popleft())
    return receipts


def note_progress(
    ledger: Ledger, receipts: Sequence[Receipt], done: Mapping[int, int], *, continues: bool
) -> None:
    """Remember which events the file has written, unless it is now finished."""
    seqs = {place: receipt.seq for place, receipt in enumerate(receipts) if receipt.seq} | {**done}
    written = [seqs[place] for place in sorted(seqs)]
    is_finished = all(receipt.ok for receipt in receipts)
    if is_finished and continues:
        ledger.note("unfinished", {"events": []})
    elif written and not is_finished:
        ledger.note("unfinished", {"events": written})


def _applied(ledger: Ledger, seqs: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    events = ledger.events(min(seqs), max(seqs)) if seqs else ()
    wanted = set(seqs)
    spellings = {e.seq: _spelling(e.transaction) for e in events if e.seq in wanted and not e.id}
    return ((seq, spellings[seq]) for seq in seqs if seq in spellings)


def _spelling(transaction: Any) -> bytes:
    try:
        return dump_json(plain(transaction), sort_keys=True)
    except Invalid:
        return b""
