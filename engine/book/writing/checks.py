"""What can send a beat's prose back: the reader's findings, and a name used too early."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

from canonlog.compiler import Change, Diagnostic, Entity, Invalid, is_id, show
from canonlog.engine.book.state import BookState
from canonlog.engine.book.text import sentences
from canonlog.engine.book.writing.assignment import Assignment
from canonlog.engine.book.writing.demands import is_read
from canonlog.engine.llm import Model
from canonlog.engine.reading import ProseCheck, Stage, check_prose
from canonlog.engine.text import NameFinder

_MAX_BYSTANDERS = 6


class BeatChecker:
    """Threads may share one."""

    def __init__(self, book: BookState) -> None:
        self._book = book
        self._names = NameFinder(book.timeline.entities_at())

    def read(self, model: Model, task: Assignment, text: str, attempts: int) -> ProseCheck:
        """Raises Invalid if the reader's replies cannot be used, which is no fault of the text."""
        stage = Stage(self._book.conventions.domain, self._stage(task, text))
        asked = [is_read(stage.domain, change) for change in task.changes]
        try:
            check = check_prose(model, text, stage, list(compress(task.changes, asked)), attempts)
        except Invalid as invalid:
            said = invalid.diagnostics
            raise Invalid(
                replace(d, message=f"in reading the prose, {d.message}") for d in said
            ) from None
        quotes, check = iter(check.quotes), _allowing(task.entailed, check)
        return replace(check, quotes=tuple(next(quotes) if a else None for a in asked))

    def too_early(self, task: Assignment, text: str) -> Iterator[Diagnostic]:
        book, conventions = self._book, self._book.conventions
        if not conventions.spec.first_use:
            return
        end = book.scenes[task.path].end
        reported = set()
        for sentence in sentences(text):
            for entity_id in self._names.ids_in(sentence):
                entity = book.timeline.entity_at(entity_id, end)
                if entity_id not in reported and conventions.awaits_first_use(entity_id, entity):
                    reported.add(entity_id)
                    name = show((entity or {}).get("name") or entity_id)
                    message = f"{name} is used before it is introduced"
                    yield Diagnostic("used-too-early", message, object=entity_id, quote=sentence)

    def _stage(self, task: Assignment, text: str) -> dict[str, Entity]:
        """Those in play, any others whom the prose brings in, and what they refer to."""
        timeline = self._book.timeline
        bystanders = [i for i in self._names.ids_in(text) if i not in task.in_play]
        present = [*task.in_play, *bystanders[:_MAX_BYSTANDERS]]
        values = (v for i in present for v in (timeline.entity_at(i, task.entry) or {}).values())
        referred = [value for value in values if is_id(value)]
        found = {i: timeline.entity_at(i, task.entry) for i in [*present, *referred]}
        return {entity_id: entity for entity_id, entity in found.items() if entity is not None}


def _allowing(changes: Sequence[Change], check: ProseCheck) -> ProseCheck:
    """Prose need not show what follows from its plan, but it is no fault if it does."""
    places = {(change.object, change.field) for change in changes}
    faults = (
        fault
        for fault in check.diagnostics
        if fault.code != "undeclared-change" or (fault.object, fault.field) not in places
    )
    undeclared = (seen for seen in check.undeclared if seen.move.place not in places)
    return replace(check, diagnostics=tuple(faults), undeclared=tuple(undeclared))
