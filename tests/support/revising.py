"""Short ways to build a history, and to revise it."""

from canonlog.engine.store import Edit, Ledger, Revision, take_snapshot
from tests.support.transactions import LIN, MEI, SHEN, ZHAO, change, handover, tx

# Events 2 to 5. Giving the key to Mei in event 2 breaks event 4, and through it event 5.
STORY = [
    handover(LIN, SHEN),
    tx(change(ZHAO, "location", "loc:inn")),
    handover(SHEN, ZHAO, text="Shen sold it to Zhao.", id="sale"),
    handover(ZHAO, LIN),
]
TO_MEI = handover(LIN, MEI)


def given(ledger, *transactions, by="user", **options):
    receipts = ledger.apply(transactions, by, **options)
    assert all(receipt.ok for receipt in receipts), receipts


def revise(ledger, seq, *documents, **options):
    return Revision.begin(ledger).amend([Edit(seq, documents, **options)])


def current(ledger):
    return Ledger.open(ledger.store)


def event(ledger, seq):
    [found] = ledger.events(seq, seq)
    return found


def state(ledger, at=None):
    return take_snapshot(ledger, at=at).entities


def blamed(report):
    return {finding.seq: finding.because for finding in report.broken}


def warned(report):
    return [(finding.seq, d.code) for finding in report.warnings for d in finding.diagnostics]
