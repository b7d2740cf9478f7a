"""The author's own text for a beat. Whatever a reading finds in it, it is in the book."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from canonlog.compiler import Change, Diagnostic, has_member, members
from canonlog.engine.book import records
from canonlog.engine.book.changes import as_state_changes
from canonlog.engine.book.plan import MAX_CHANGES, Beat, Step, document
from canonlog.engine.book.planning.schemas import PARAGRAPH, SENTENCE
from canonlog.engine.book.readers import BeatReading
from canonlog.engine.book.records import Prose
from canonlog.engine.book.revising.pending_revision import require_no_revision
from canonlog.engine.book.state import BookState
from canonlog.engine.book.writing.assignment import Assignment, assignment, is_outdated
from canonlog.engine.book.writing.checks import BeatChecker
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Model
from canonlog.engine.store import checked_text
from canonlog.engine.text import count_words, read_draft, split_sentences

_MAX_WORDS = 3000

_WRAPPED = 55
_AT_ODDS_WITH_THE_PLAN = ("change-not-shown", "undeclared-change")


@dataclass(frozen=True)
class EditResult:
    """An author's own text of a beat, and what a reading found in it.

    `implied` is the plan that the text tells of, if that is another than `planned`.
    """

    path: str
    words: int
    is_read: bool
    diagnostics: tuple[Diagnostic, ...]
    planned: Beat
    implied: Beat | None

    # What a reading finds in the author's text is never an error.
    ok = True

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": True,
            "path": self.path,
            "words": self.words,
            "read": self.is_read,
            "diagnostics": [found.to_json() for found in self.diagnostics],
            "implied": document(self.implied) if self.implied else None,
        }


def read_text_file(file: Path, encoding: str | None = None) -> str:
    """Read a beat's text from a file of any manuscript format, and unwrap its lines."""
    chapters = read_draft(file, encoding).chapters
    return "\n\n".join(_unwrapped(p.text) for c in chapters for p in c.paragraphs)


def _unwrapped(paragraph: str) -> str:
    """Short lines, as of verse, were broken on purpose."""
    lines = paragraph.splitlines()
    return " ".join(lines) if all(len(line) >= _WRAPPED for line in lines[:-1]) else paragraph


def set_own_text(book: BookState, path: str, text: str | None, by: str) -> None:
    """Store the author's own text for a beat.

    With no `text`, record their word that the present one suits the plan as it now is.
    """
    if path not in book.scenes:
        raise InputError(f"{path} is not a beat whose outline is compiled, such as 2.3")
    if text is None:
        text = _own(book, path).text
        if not is_outdated(book, path):
            return
    require_no_revision(book.ledger)
    if not 0 < (words := count_words(text := checked_text(text, "the text").strip())) <= _MAX_WORDS:
        raise InputError(f"a beat's text has from 1 to {_MAX_WORDS:,} words, not {words:,}")
    fingerprint = assignment(book, path).fingerprint
    _store(book, path, Prose(text, fingerprint, checked_text(by, "by"), status="own"))


def check_own_text(book: BookState, path: str, model: Model, attempts: int) -> None:
    """Have a model read the author's text against the plan, and store what it finds.

    Raises Invalid if the reader's replies cannot be used.
    """
    prose, task, checker = _own(book, path), assignment(book, path), BeatChecker(book)
    check = checker.read(model, task, prose.text, attempts)
    found = (*checker.too_early(task, prose.text), *check.diagnostics)
    faults = records.as_warnings(found)
    is_at_odds = any(fault.code in _AT_ODDS_WITH_THE_PLAN for fault in faults)
    implied = _implied(book, task, prose.text, check) if is_at_odds else None
    _store(book, path, replace(prose, quotes=check.quotes, faults=faults, implied=implied))


def needs_check(book: BookState, path: str) -> bool:
    """Whether the author's text is unread, or was read against another plan."""
    return _own(book, path).quotes is None or is_outdated(book, path)


def own_text_report(book: BookState, path: str) -> EditResult:
    """Give what is stored about the author's text of a beat."""
    prose, planned = _own(book, path), book.scenes[path].beat
    words, is_read = count_words(prose.text), prose.quotes is not None
    return EditResult(path, words, is_read, prose.faults, planned, prose.implied)


def settle_own_text(book: BookState, path: str) -> None:
    """Mark the author's text as fitting the plan that was revised to follow it.

    Each change gets the sentence that it was read from.
    """
    prose, task = _own(book, path), assignment(book, path)
    beat = prose.implied or book.scenes[path].beat
    quotes = tuple(_quote_for(change, beat) for change in task.changes)
    faults = tuple(fault for fault in prose.faults if fault.code not in _AT_ODDS_WITH_THE_PLAN)
    _store(book, path, Prose(prose.text, task.fingerprint, prose.by, quotes, faults, "own"))


def _quote_for(change: Change, beat: Beat) -> str | None:
    if change.call is not None:
        return beat.actions[change.call].quote if change.call < len(beat.actions) else None
    values = [*members(change.old), *members(change.new), change.new]
    steps = (s for s in beat.state_changes if (s.object, s.field) == (change.object, change.field))
    return next((s.quote for s in steps if s.op == "add" or has_member(values, s.to)), None)


def _implied(book: BookState, task: Assignment, text: str, check: BeatReading) -> Beat:
    """Its instruction is the sentences that show its changes. It opens and closes as written."""
    steps: list[Step] = [*_kept_steps(book, task, check), *check.undeclared]
    steps.sort(key=lambda step: text.find(step.quote) if step.quote else -1)
    beat, told = book.scenes[task.path].beat, split_sentences(text)
    quotes = " ".join(dict.fromkeys(step.quote for step in steps if step.quote))
    return beat.with_steps(steps[:MAX_CHANGES]).but(
        instruction=(quotes or told[0])[:PARAGRAPH],
        opening=beat.opening and told[0][:SENTENCE],
        closing=beat.closing and told[-1][:SENTENCE],
    )


def _kept_steps(book: BookState, task: Assignment, check: BeatReading) -> Iterator[Step]:
    """A call stays if the text shows all that it does. Else what is shown stays, as changes."""
    scene, schema = book.scenes[task.path], book.schema
    unshown = {(d.object, d.field) for d in check.diagnostics if d.code == "change-not-shown"}
    quotes = {id(change): quote for change, quote in zip(task.changes, check.quotes, strict=True)}
    missing = [c for c in task.changes if (c.object, c.field) in unshown and not quotes[id(c)]]
    broken = {change.call for change in missing}
    for index, call in enumerate(scene.beat.actions):
        if index not in broken:
            shown = (quotes[id(change)] for change in task.changes if change.call == index)
            yield _quoting(call, next(filter(None, shown), None))
    for change in scene.changes:
        quote = quotes.get(id(change))
        if change not in missing and (change.call is None or (change.call in broken and quote)):
            for step in as_state_changes(schema, [change], claims=False):
                yield _quoting(step, quote)


def _quoting(step: Step, quote: str | None) -> Step:
    return step.model_copy(update={"quote": quote}) if quote else step


def _own(book: BookState, path: str) -> Prose:
    if (prose := book.prose.get(path)) is None or prose.status != "own":
        raise InputError(f"{path} has no text of your own yet: give `book edit` a FILE")
    return prose


def _store(book: BookState, path: str, prose: Prose) -> None:
    if book.prose.get(path) != prose:
        records.append(book.ledger, [prose.entry(path)], prose.by)
        book.refresh()
