"""The methods of `World` that tell of faults in words, with the scene or the line behind each."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from canonlog.compiler import Diagnostic, SetBy, with_names
from canonlog.engine.store import Event
from canonlog.engine.text import in_words
from canonlog.world.base import WorldBase

# Any other may hold an ID as it was typed, or as it should be.
_ABOUT_ENTITIES = (
    "constraint",
    "requirement",
    "assertion-failed",
    "stale-from",
    "still-referenced",
)


class WordingMethods(WorldBase):
    """The part of `World` that words what was rejected."""

    def in_words(self, diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
        """Return diagnostics as a person is shown them.

        Each `message` says what is so, by names, and since which scene or line. Each `help` says
        what would meet the rule. The other fields keep their IDs.
        """

        @cache
        def event_at(seq: int) -> Event | None:
            return next(self._ledger.events(seq, seq), None)

        def source(entity_id: str, field: str, set_by: SetBy) -> str:
            event = event_at(set_by.seq)
            place = event and event.by == set_by.by and _place(event, entity_id, set_by.quote)
            return place or f"event {set_by.seq}"

        return tuple(in_words(self._with_names(found), source) for found in diagnostics)

    def rejections(self, *, in_words: bool = False) -> list[dict[str, Any]]:
        """Return each rejected transaction with its diagnostics, oldest first.

        With `in_words`, they are as that method gives them.
        """
        notes = self._ledger.notes("rejections")
        for note in notes:
            stored = note["diagnostics"]
            if in_words:
                stored = [d.to_json() for d in self.in_words(map(Diagnostic.from_json, stored))]
            note["diagnostics"] = [{k: v for k, v in d.items() if k != "evidence"} for d in stored]
        return notes

    def _with_names(self, found: Diagnostic) -> Diagnostic:
        """One that was stored with no evidence can still have names for its IDs."""
        if found.evidence or found.code not in _ABOUT_ENTITIES:
            return found
        with self._ledger.view() as view:
            return with_names(found, view.state)


def _place(event: Event, entity_id: str, quote: str | None) -> str | None:
    """Where an event changed an entity: a beat, a line of a text or of a table, or a scene."""
    effect, submitted = event.effect, event.transaction or {}
    if entity_id not in (*effect.creates, *(change.object for change in effect.changes)):
        return None  # The diagnostic is from another branch, or from a dry run.
    if record := event.about.get("ingest"):
        from canonlog.engine.reading import Section

        section = Section.from_record(submitted["text"], record)
        line = section.line_at(max(submitted["text"].find(quote or ""), 0))
        return f"ch. {section.chapter}, {section.file_name}:{line}"
    if event.about:
        from canonlog.engine.book import record_of

        if record := record_of(event):
            return str(record["path"])
    # An import's quote is its file and row.
    return quote if event.sources else event.id and f"{event.id}, event {event.seq}"
