"""A revision that was asked for and is not yet made.

It is kept as notes, with each reply that was paid for. The log gets nothing until it is whole.
"""

from collections import defaultdict, deque
from dataclasses import asdict, dataclass
from typing import Any

from canonlog.engine.book.plan import fingerprint
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Model, ModelWrapper, Reply, Request, RetryBudget
from canonlog.engine.store import Ledger


@dataclass(frozen=True)
class RevisionRequest:
    """With no `wish`, the plan is to follow the author's own text of the beat."""

    path: str
    wish: str | None = None


def begin_revision(ledger: Ledger, order: RevisionRequest) -> None:
    """It takes the place of an unfinished one, unless that is the same, and so is resumed."""
    if pending_request(ledger) != order:
        ledger.note("progress", {"order": vars(order)})


def close_revision(ledger: Ledger) -> None:
    ledger.note("progress", {"order": None})


def require_no_revision(ledger: Ledger) -> None:
    """Another change of the book would leave it behind, or make nonsense of its replies."""
    if order := pending_request(ledger):
        advice = "`book run` finishes that, and `book abandon` gives it up"
        raise InputError(f"{order.path} is being revised: {advice}")


def pending_request(ledger: Ledger) -> RevisionRequest | None:
    notes = _since_last_order(ledger)
    return RevisionRequest(**notes[0]["order"]) if notes and notes[0]["order"] else None


class ReplyJournal:
    """The pending order's replies. The same replies lead to the same questions, so a revision
    is resumed by making it again."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._replies: defaultdict[str, deque[Reply]] = defaultdict(deque)
        for note in _since_last_order(ledger):
            if "question" in note:
                self._replies[note["question"]].append(Reply(**note["reply"]))

    def around(self, model: Model) -> Model:
        return _Journalled(model, self)

    def reply(self, model: Model, request: Request, retries: RetryBudget) -> Reply:
        question = fingerprint([model.name, request.messages])
        if self._replies[question]:
            return self._replies[question].popleft()
        reply = model.complete(request, retries)
        kept = asdict(reply)
        self._ledger.note("progress", {"question": question, "reply": kept})
        return reply


@dataclass
class _Journalled(ModelWrapper):
    journal: ReplyJournal

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        return self.journal.reply(self.model, request, retries)


def _since_last_order(ledger: Ledger) -> list[dict[str, Any]]:
    notes = ledger.notes("progress")
    return notes[max((n for n, note in enumerate(notes) if "order" in note), default=len(notes)) :]
