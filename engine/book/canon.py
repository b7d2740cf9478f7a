"""A written book as the readers of prose see it: each beat's present text, once, in story order.

A beat's text is logged long after its changes, in whatever order the beats were written. Here it
stands where its changes do, so that any event divides the story into a before and an after.
"""

from collections import Counter, deque
from collections.abc import Iterable

from canonlog.compiler import Detail
from canonlog.engine.book import layout, records
from canonlog.engine.book.records import Prose
from canonlog.engine.book.state import BookState
from canonlog.engine.book.writing.assignment import current_prose
from canonlog.engine.errors import InputError
from canonlog.engine.reading import Canon, Section, end_of_chapter
from canonlog.engine.store import LAST, Ledger


class BookCanon(Canon):
    """A canon that takes a book's beats. A line is counted from the start of its chapter."""

    def __init__(self, book: BookState) -> None:
        super().__init__()
        self._book, self._titles = book, {p: c.title for p, c in book.chapters().items()}
        self._lines = Counter[str]()

    def add_beat(self, path: str, prose: Prose, details: Iterable[Detail]) -> None:
        """Add the next beat's text, and the details that it states."""
        scene, chapter = self._book.scenes[path], layout.parent_of(path)
        place = {
            "file": chapter,
            "chapter": self._titles[chapter],
            "line": self._lines[chapter] + 1,
        }
        section = Section.from_record(prose.text, place | {"number": layout.number_of(chapter)})
        self._lines[chapter] += prose.text.count("\n") + 2
        present = [*filter(None, [scene.beat.viewpoint]), *(prose.present or scene.beat.entities)]
        cast = dict.fromkeys([*present, *scene.beat.entities])
        record = {"cast": cast, "present": present, "narrator": None}
        self.add_reading(section, scene.end, record, details)


def written_prose(book: BookState) -> dict[str, Prose]:
    """Return the text that is in the book, by path: no failed draft, and none that is outdated."""
    found = {path: current_prose(book, path) for path in book.scenes}
    return {path: prose for path, prose in found.items() if prose and prose.status != "failed"}


def load_book_canon(ledger: Ledger, at: int | None = None) -> Canon:
    """Read a branch that has a book, as far as the story has come by an event."""
    book = BookState(ledger)
    canon, waiting = BookCanon(book), deque(written_prose(book).items())
    for event in ledger.events():
        if not records.record_of(event):
            canon.take_up_to(event, at)
        while waiting and book.scenes[waiting[0][0]].end <= min(event.seq, at or LAST):
            path, prose = waiting.popleft()
            canon.add_beat(path, prose, prose.details)
    return canon


def end_of_book_chapter(ledger: Ledger, number: int) -> int:
    """Give the event of a chapter's last beat, or its last event if it was ingested."""
    book = BookState(ledger)
    ends = {layout.number_of(layout.parent_of(p)): scene.end for p, scene in book.scenes.items()}
    if number in ends:
        return ends[number]
    if not ends or ledger.has_manuscript():
        return end_of_chapter(ledger, number)
    runs = f"its chapters run from {min(ends)} to {max(ends)}"
    raise InputError(f"this world has no chapter {number}: {runs}")
