"""Read each new beat against all the text before it, in story order, and mend what disagrees.

Chapters that are written side by side each invent their own details. The earlier one stands.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

from canonlog.compiler import Diagnostic, Invalid
from canonlog.engine.book import records
from canonlog.engine.book.canon import BookCanon
from canonlog.engine.book.records import Prose, as_warnings
from canonlog.engine.book.writing.assignment import Assignment
from canonlog.engine.book.writing.mending import apply_edits, mending_request
from canonlog.engine.book.writing.writer import BeatWriter
from canonlog.engine.llm import Model, ask_for_json, clip
from canonlog.engine.reading import (
    CHANGE,
    SECTION_TOKENS,
    Citation,
    Passage,
    StateCopy,
    Strictness,
    gather_evidence,
    read_passage,
    section_of,
)

NOTES_TOKENS = 3700

_CONTEXT_TOKENS, _SENTENCE_TOKENS = 40, 90
_ADVICE = (
    "The earlier text stands: make this passage agree with it. Make no edit for a fault that is "
    "none: a lie or a mistake that the author means, a memory, a change that time explains, or "
    "two things that can both be true."
)


class LastPass:
    """Follows the writers through a book. Any thread may move it on, and one does at a time."""

    def __init__(self, writer: BeatWriter) -> None:
        self._writer, self._memory, self._book = writer, writer.memory, writer.memory.book
        self._waiting, self._lock = deque(self._book.scenes), threading.Lock()
        self._canon, self._unindexed = BookCanon(self._book), list[str]()
        for event in self._book.ledger.events(1, self._book.first):
            self._canon.take(event)

    def advance(self, is_ready: Callable[[str], bool], check: Callable[[str], None]) -> None:
        """Have `check` called for each beat that is due, as far as they are ready."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            while self._waiting and is_ready(self._waiting[0]):
                if prose := self._memory.written.get(path := self._waiting.popleft()):
                    if prose.is_due:
                        check(path)
                    self._unindexed.append(path)
        finally:
            self._lock.release()

    def check(self, path: str, model: Model) -> Prose:
        """Check the next beat, and store and return it: mended, flagged, or as it was."""
        for earlier in self._unindexed:
            details = self._memory.details_in(earlier)
            self._canon.add_beat(earlier, self._memory.written[earlier], details)
        self._unindexed.clear()
        was, task = self._memory.written[path], self._memory.assignment(path)
        prose, faults = was, list[Diagnostic]()
        try:
            faults = list(self._conflicts(task, was.text, model))
            if faults and self._writer.strictness == Strictness.BLOCK:
                prose, faults = self._mended(task, was, faults, model)
        except Invalid as invalid:
            message = f"it was not checked against earlier text: {invalid}"
            faults = faults or [Diagnostic("not-read", message)]
        prose = replace(prose, is_due=False, faults=prose.faults + as_warnings(faults))
        is_same = prose.text == was.text
        entry = records.checked_entry(path, as_warnings(faults)) if is_same else prose.entry(path)
        records.append(self._book.ledger, [entry], prose.by)
        self._memory.written[path] = prose
        return prose

    def _conflicts(self, task: Assignment, text: str, model: Model) -> Iterator[Diagnostic]:
        copy = StateCopy(self._book.conventions.domain, self._writer.checker.cast(task, text))
        for section in section_of(text).split(SECTION_TOKENS):
            passage = Passage(section.text, copy, ["conflicts"])
            room = min(passage.room_for_notes, NOTES_TOKENS)
            evidence = gather_evidence(self._canon, copy, section.text, list(copy.entities), room)
            passage = replace(passage, notes=evidence.lines)
            for conflict in read_passage(model, passage, self._writer.attempts).conflicts:
                note = evidence.cited(conflict.against)
                source = note.source if note else Citation(str(conflict.against))
                if conflict.kind != CHANGE and (note or isinstance(conflict.against, str)):
                    yield Diagnostic(
                        "contradiction",
                        conflict.why,
                        quote=conflict.quote,
                        help=self._cited(source),
                    )

    def _cited(self, source: Citation) -> str:
        lead = self._canon.text_before(source, _CONTEXT_TOKENS)
        said = f"{lead} {clip(source.quote, _SENTENCE_TOKENS)}".strip()
        return f'chapter {source.chapter} has "{said}"' if source.chapter else f'against "{said}"'

    def _mended(
        self, task: Assignment, prose: Prose, faults: list[Diagnostic], model: Model
    ) -> tuple[Prose, list[Diagnostic]]:
        """The mended prose and no faults, unless the mending breaks the beat's own plan."""
        said = [task.in_words(f'{f.message} Here: "{f.quote}"; {f.help}') for f in faults]
        request = mending_request(task, prose.text, said, [f.quote or "" for f in faults], _ADVICE)
        attempts = self._writer.attempts
        text = ask_for_json(model, request, lambda reply: apply_edits(prose.text, reply), attempts)
        if text == prose.text:
            return prose, []
        mended, errors = self._writer.recheck(task, prose, text, model)
        return (prose, faults) if errors else (mended, [])
