"""Write a revised book to a new branch. Every later event is repeated, the prose too."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from canonlog.engine.book import layout, records
from canonlog.engine.book.changes import without_claims
from canonlog.engine.book.plan import Arc, Beat, Chapter, Part, document
from canonlog.engine.book.records import BookRecord
from canonlog.engine.book.revising.story import Story
from canonlog.engine.book.state import BookState
from canonlog.engine.book.writing.assignment import current_prose, is_outdated
from canonlog.engine.errors import RejectedError
from canonlog.engine.store import Edit, Ledger, Revision


@dataclass(frozen=True)
class Revised:
    """`outdated` are beats of the author's own, whose text stays though their inputs changed."""

    book: BookState
    was: BookState
    replanned: list[str]
    to_write: list[str]
    outdated: list[str]

    @classmethod
    def of(cls, book: BookState, was: BookState) -> "Revised":
        replanned = [p for p in book.scenes if _gist(book, p) != _gist(was, p)]
        to_write = [path for path in book.scenes if current_prose(book, path) is None]
        outdated = [path for path in book.scenes if is_outdated(book, path)]
        return cls(book, was, replanned, to_write, outdated)

    def to_json(self) -> dict[str, Any]:
        beats = {"replanned": self.replanned, "to_write": self.to_write, "outdated": self.outdated}
        return {"branch": self.book.ledger.branch, **beats}


def publish(book: BookState, edits: Sequence[Edit]) -> BookState:
    """The new branch becomes current. With no edits there is none."""
    if not edits:
        return book
    report = Revision.begin(book.ledger).amend(edits)
    if report.branch is None:
        seqs = ", ".join(str(finding.seq) for finding in report.broken if not finding.because)
        faults = [fault for finding in report.broken for fault in finding.diagnostics]
        advice = "`canonlog revise` changes or drops an event that is not the book's own"
        raise RejectedError(f"event {seqs} would no longer hold: {advice}", faults)
    return BookState(Ledger(book.ledger.store, report.branch))


def _edit_of(seq: int, entry: BookRecord, by: str) -> Edit:
    return Edit(seq, (entry.document,), by=by, about=entry.about)


def edits_of(story: Story) -> list[Edit]:
    """In the order of the log."""
    book = story.book
    chapters = {path: _chapter(story, path, was) for path, was in book.chapters().items()}
    parts: dict[str, Part] = {**dict(_arcs(story, chapters)), **chapters}
    edits = [
        _replanned(book, path, part)
        for path, part in parts.items()
        if part != book.compiled[path].part
    ]
    for path, (beat, by, faults, _) in story.changed.items():
        if (seq := book.scenes[path].seq) is not None:
            let_pass = records.flagged(replace(fault, severity="warning") for fault in faults)
            changes = records.transaction(beat.steps)
            edits.append(
                _edit_of(seq, BookRecord("beat", path, {"flags": [], **let_pass}, changes), by)
            )
    return sorted(edits, key=lambda edit: edit.seq)


def _gist(book: BookState, path: str) -> Beat:
    """A change that only starts from another value is the same plan."""
    beat = book.scenes[path].beat
    return beat.with_steps(without_claims(beat.steps))


def _chapter(story: Story, path: str, was: Chapter) -> Chapter:
    paths = [layout.beat_path(path, number) for number in range(1, len(was.beats) + 1)]
    beats = [story.changed[p].beat if p in story.changed else None for p in paths]
    return story.chapter(paths[0]).but(
        key_changes=story.still_reached(was.key_changes, paths[-1]),
        beats=[new or old for new, old in zip(beats, was.beats, strict=True)],
    )


def _arcs(story: Story, chapters: Mapping[str, Chapter]) -> Iterator[tuple[str, Arc]]:
    last_beats = {path.partition("/")[0]: path for path in story.book.scenes}
    for path, arc in story.book.arcs().items():
        own = [each.but(beats=[]) for p, each in chapters.items() if layout.is_within(p, path)]
        goals = story.still_reached(arc.key_changes, last_beats[path])
        yield path, arc.but(key_changes=goals, chapters=own)


def _replanned(book: BookState, path: str, part: Part) -> Edit:
    compiled = book.compiled[path]
    [event] = book.ledger.events(compiled.seq, compiled.seq)
    entry = BookRecord.of(event)
    content = {**entry.content, "plan": document(records.as_recorded(part))}
    return _edit_of(compiled.seq, entry._replace(content=content), compiled.by)
