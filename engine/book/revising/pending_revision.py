"""A revision that was asked for and is not yet made.

It is kept as notes, with each reply that was paid for. The log gets nothing until it is whole.
"""

from collections import defaultdict, deque
from dataclasses import asdict, dataclass
from typing import Any

from canonlog.engine.book.plan import fingerprint
from canonlog.engine.errors import InputError
from canonlog.engine.llm import ModelWrapper, Reply, Request, RetryBudget
from canonlog.engine.store import Ledger


@dataclass(frozen=True)
class RevisionRequest:
    """The author's request to revise a beat or a chapter.

    With no `wish`, the plan is to follow the author's own text of the beat.
    """

    path: str
    wish: str | None = None


def begin_revision(ledger: Ledger, request: RevisionRequest) -> None:
    """Record a request in place of any unfinished one. The same one again is resumed."""
    if pending_request(ledger) != request:
        ledger.note("progress", {"order": vars(request)})


def close_revision(ledger: Ledger) -> None:
    """Record that no revision is pending."""
    ledger.note("progress", {"order": None})


def require_no_revision(ledger: Ledger) -> None:
    """Raise InputError if a revision is pending, which another change would make nonsense of."""
    if request := pending_request(ledger):
        advice = "`book run` finishes that, and `book abandon` gives it up"
        raise InputError(f"{request.path} is being revised: {advice}")


def pending_request(ledger: Ledger) -> RevisionRequest | None:
    """Give the request that is unfinished, if there is one."""
    notes = _notes_of_last_request(ledger)
    return RevisionRequest(**notes[0]["order"]) if notes and notes[0]["order"] else None


def journalled_replies(ledger: Ledger) -> defaultdict[str, deque[Reply]]:
    """Return the replies that the pending revision has paid for, by their request's fingerprint."""
    replies: defaultdict[str, deque[Reply]] = defaultdict(deque)
    for note in _notes_of_last_request(ledger):
        if "question" in note:
            replies[note["question"]].append(Reply(**note["reply"]))
    return replies


@dataclass
class JournalledModel(ModelWrapper):
    """A model that gives the journalled `replies` first, and journals each new one.

    The same replies lead to the same questions, so a revision is resumed by making it again.
    """

    ledger: Ledger
    replies: defaultdict[str, deque[Reply]]

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        question = fingerprint([self.name, request.messages])
        if self.replies[question]:
            return self.replies[question].popleft()
        reply = self.model.complete(request, retries)
        self.ledger.note("progress", {"question": question, "reply": asdict(reply)})
        return reply


def _notes_of_last_request(ledger: Ledger) -> list[dict[str, Any]]:
    notes = ledger.notes("progress")
    return notes[max((n for n, note in enumerate(notes) if "order" in note), default=len(notes)) :]
