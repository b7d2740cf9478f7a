"""The author's own text for a beat. Whatever a reading finds in it, it is in the book."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from canonlog.compiler import Change, Diagnostic, has_member, members
from canonlog.engine.book import records
from canonlog.engine.book.changes import as_state_changes
from canonlog.engine.book.plan import MAX_CHANGES, Beat, Step, document
from canonlog.engine.book.planning.caps import PARAGRAPH
from canonlog.engine.book.readers import BeatReading
from canonlog.engine.book.records import Prose
from canonlog.engine.book.state import BookState, require_no_revision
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

    `implied` is the plan that the text tells of, if that is another than `planned`. It
    `is_followed` once later beats have been read for what rests on the text that it replaced.
    """

    path: str
    words: int
    is_read: bool
    diagnostics: tuple[Diagnostic, ...]
    planned: Beat
    implied: Beat | None
    is_followed: bool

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


@dataclass(frozen=True)
class OwnText:
    """The author's own text of the beat at `path`."""

    book: BookState
    path: str

    def store(self, text: str | None, by: str) -> None:
        """Store the text.

        With no `text`, record the author's word that the present one suits the plan as it now is.
        """
        if self.path not in self.book.scenes:
            raise InputError(f"{self.path} is not a beat whose outline is compiled, such as 2.3")
        if text is None:
            text = self._prose.text
            if not is_outdated(self.book, self.path):
                return
        require_no_revision(self.book.ledger)
        text = checked_text(text, "the text").strip()
        if not 0 < (words := count_words(text)) <= _MAX_WORDS:
            raise InputError(f"a beat's text has from 1 to {_MAX_WORDS:,} words, not {words:,}")
        fingerprint = assignment(self.book, self.path).fingerprint
        own = Prose(text, fingerprint, checked_text(by, "by"), status="own")
        self._put(replace(own, replaced=_replaced(self.book.prose.get(self.path), text)))

    def check(self, model: Model, attempts: int) -> None:
        """Have a model read it against the plan, and store what it finds.

        Raises Invalid if the reader's replies cannot be used.
        """
        prose, task = self._prose, assignment(self.book, self.path)
        checker = BeatChecker(self.book)
        check = checker.read(model, task, prose.text, attempts)
        faults = records.as_warnings([*checker.too_early(task, prose.text), *check.diagnostics])
        is_at_odds = any(fault.code in _AT_ODDS_WITH_THE_PLAN for fault in faults)
        implied = self._implied(task, prose.text, check) if is_at_odds else None
        self._put(replace(check.of(prose), faults=faults, implied=implied))

    def needs_check(self) -> bool:
        """Whether it is unread, or was read against another plan."""
        return self._prose.quotes is None or is_outdated(self.book, self.path)

    def report(self) -> EditResult:
        """Give what is stored about it."""
        prose, planned = self._prose, self.book.scenes[self.path].beat
        words, is_read = count_words(prose.text), prose.quotes is not None
        found = (prose.faults, planned, prose.implied)
        return EditResult(self.path, words, is_read, *found, prose.replaced is None)

    def settle(self) -> None:
        """Mark it as fitting the plan that was revised to follow it.

        Each change gets the sentence that it was read from.
        """
        prose, task = self._prose, assignment(self.book, self.path)
        if prose.implied:
            quotes = tuple(_quote_for(change, prose.implied) for change in task.changes)
            faults = tuple(f for f in prose.faults if f.code not in _AT_ODDS_WITH_THE_PLAN)
            prose = replace(prose, quotes=quotes, faults=faults, implied=None)
        elif len(prose.quotes or ()) != len(task.changes):
            prose = replace(prose, quotes=None)
        self._put(replace(prose, fingerprint=task.fingerprint, replaced=None))

    def _implied(self, task: Assignment, text: str, check: BeatReading) -> Beat:
        """Its instruction is the sentences that show its changes. Its ends are the text's."""
        steps: list[Step] = [*self._kept_steps(task, check), *check.undeclared]
        steps.sort(key=lambda step: text.find(step.quote) if step.quote else -1)
        beat, told = self.book.scenes[self.path].beat, split_sentences(text)
        quotes = " ".join(dict.fromkeys(step.quote for step in steps if step.quote))
        beat = beat.with_steps(steps[:MAX_CHANGES]).with_ends_of(told)
        return beat.but(instruction=(quotes or told[0])[:PARAGRAPH])

    def _kept_steps(self, task: Assignment, check: BeatReading) -> Iterator[Step]:
        """A call stays if the text shows all that it does. Else what is shown stays, as changes."""
        scene, schema = self.book.scenes[self.path], self.book.schema
        unshown = {(d.object, d.field) for d in check.diagnostics if d.code == "change-not-shown"}
        quotes = dict(zip(map(id, task.changes), check.quotes, strict=True))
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

    def _put(self, prose: Prose) -> None:
        if self.book.prose.get(self.path) != prose:
            records.append(self.book.ledger, [prose.entry(self.path)], prose.by)
            self.book.refresh()

    @property
    def _prose(self) -> Prose:
        if (prose := self.book.prose.get(self.path)) is None or prose.status != "own":
            raise InputError(f"{self.path} has no text of your own yet: give `book edit` a FILE")
        return prose


def _replaced(last: Prose | None, text: str) -> str | None:
    """The text that later beats were written after, however often it has been edited since."""
    if last is None:
        return ""
    first = last.text if last.replaced is None else last.replaced
    return None if first == text else first


def _quote_for(change: Change, beat: Beat) -> str | None:
    if change.call is not None:
        return beat.actions[change.call].quote if change.call < len(beat.actions) else None
    values = [*members(change.old), *members(change.new), change.new]
    steps = (s for s in beat.state_changes if (s.object, s.field) == (change.object, change.field))
    return next((s.quote for s in steps if s.op == "add" or has_member(values, s.to)), None)


def _quoting(step: Step, quote: str | None) -> Step:
    return step.model_copy(update={"quote": quote}) if quote else step
