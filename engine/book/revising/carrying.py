"""Carry a book's prose over to its revised plan: as it is, or marked to be patched."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from canonlog.compiler import Diagnostic
from canonlog.engine.book import records
from canonlog.engine.book.changes import as_state_changes
from canonlog.engine.book.records import Prose
from canonlog.engine.book.revising.questions import UNSETTLED
from canonlog.engine.book.state import BookState
from canonlog.engine.book.writing.assignment import Assignment, assignment, standing_prose
from canonlog.engine.book.writing.prompts import describe_fact


def carry_prose(
    was: BookState, book: BookState, unsettled: Mapping[str, Sequence[Diagnostic]]
) -> None:
    """Keep each text that suited its beat, unless it is `unsettled` or shows other changes.

    The author's own text is only flagged.
    """
    for path in book.scenes:
        if standing_prose(was, path) is None:
            continue
        prose, faults = book.prose[path], tuple(unsettled.get(path, ()))
        if prose.status != "own":
            prose = _carried(book, prose, assignment(was, path), assignment(book, path), faults)
        elif faults:
            prose = replace(prose, fingerprint="", faults=records.as_warnings(faults))
        if prose != book.prose[path]:
            records.append(book.ledger, [prose.entry(path)], prose.by)
    book.refresh()


def _carried(
    book: BookState, prose: Prose, old: Assignment, new: Assignment, faults: tuple[Diagnostic, ...]
) -> Prose:
    prose = replace(prose, fingerprint=new.fingerprint)
    faults += tuple(_other_outcomes(book, prose, old, new))
    if not faults:
        return prose if old.inputs.outcomes == new.inputs.outcomes else replace(prose, quotes=None)
    earlier = prose.faults if prose.status == "unsettled" else ()
    return replace(prose, status="unsettled", faults=earlier + faults, quotes=None, is_due=False)


def _other_outcomes(
    book: BookState, prose: Prose, old: Assignment, new: Assignment
) -> Iterator[Diagnostic]:
    had, has = old.inputs.outcomes, new.inputs.outcomes
    quotes = prose.quotes or [None] * len(had)
    for change, facts, quote in zip(old.changes, had, quotes, strict=True):
        if facts not in has:
            told = "; ".join(describe_fact(fact, book.schema) for fact in facts)
            steps = as_state_changes(book.schema, [change], claims=False)
            fault = Diagnostic(UNSETTLED, f"this no longer comes about here: {told}", quote=quote)
            value = steps[0].to if steps else change.new
            yield replace(fault, object=change.object, field=change.field, expected=value)
    for facts in has:
        if facts not in had:
            told = "; ".join(describe_fact(fact, book.schema) for fact in facts)
            yield Diagnostic(UNSETTLED, f"this must now come about here: {told}")
