"""The planning nodes that are still to be compiled, each with the state that it starts from."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from canonlog.compiler import Entity, StateChange
from canonlog.engine.book import layout
from canonlog.engine.book.changes import apply_unchecked
from canonlog.engine.book.layout import ROOT
from canonlog.engine.book.plan import Arc, Chapter, document, fingerprint, summary_of
from canonlog.engine.book.state import BookState
from canonlog.engine.errors import InputError

Entities: TypeAlias = dict[str, Entity | None]

_PLANNING_LEVELS = (0, 1, 2)


@dataclass(frozen=True)
class Slot:
    """A node that is still to be planned, and the `entities` that it starts from.

    `entry` is what its parent says of it, and `tick` is the time that passes in it.
    """

    path: str
    entry: Arc | Chapter | None
    fingerprint: str
    entities: Entities
    tick: list[StateChange]
    is_first: bool

    @property
    def goals(self) -> list[StateChange]:
        """The key changes that it must make."""
        return self.entry.key_changes if self.entry else []

    @property
    def is_outline(self) -> bool:
        """Whether its parts are beats."""
        return isinstance(self.entry, Chapter)


def open_level(book: BookState) -> int:
    """Return the highest level that is not complete, which is the one to work on."""
    layers: list[Iterable[str]] = [book.arcs(), book.chapters()]
    is_open = [any(path not in book.compiled for path in layer) for layer in layers]
    return [book.unplanned is not None, *is_open, True].index(True)


def open_slots(book: BookState) -> list[Slot]:
    """Return the open level's slots. The first has its exact state, the rest what is implied."""
    level = open_level(book)
    if level == 0:
        is_first = not (book.bible or book.brief.follows)
        return [Slot(ROOT, None, root_key(book), book.timeline.entities_at(), [], is_first)]
    return list(_slots(book, level)) if level in _PLANNING_LEVELS else []


def require_outlines(book: BookState) -> None:
    """Raise InputError unless every chapter is outlined."""
    if open_level(book) in _PLANNING_LEVELS:
        raise InputError("the book is not all outlined: `book run --until outlines` does that")


def root_key(book: BookState) -> str:
    """Return the fingerprint that a draft of the Bible, or of a sequel, is kept under."""
    if book.bible and book.sequel:
        return fingerprint([len(book.bible.macro_arc), document(book.sequel)])
    return fingerprint(document(book.brief))


def draft_key(arc_path: str, place: int, entry: Arc | Chapter) -> str:
    """Return the fingerprint that a draft of an arc or a chapter is kept under.

    Key changes are left out: whenever a draft is used, it is held against the present ones.
    """
    return fingerprint([arc_path, place, entry.title, summary_of(entry), entry.words])


def draft_keys(book: BookState, level: int) -> Iterator[tuple[str, Arc | Chapter, str]]:
    """Yield each arc or chapter, with its path and its `draft_key`."""
    if level == 1:
        yield from ((path, arc, draft_key(path, 0, arc)) for path, arc in book.arcs().items())
        return
    places = Counter[str]()
    for path, chapter in book.chapters().items():
        arc_path = layout.parent_of(path)
        places[arc_path] += 1
        yield path, chapter, draft_key(arc_path, places[arc_path], chapter)


def _slots(book: BookState, level: int) -> Iterator[Slot]:
    entities, chapters = book.timeline.entities_at(), book.chapters()
    # Only an outline's changes are in the log, and only an outline makes time pass.
    to_come: defaultdict[str, list[Chapter]] = defaultdict(list)
    for path, chapter in chapters.items():
        if path not in book.compiled:
            to_come[path if level == 2 else layout.parent_of(path)].append(chapter)
    opening = next(iter(chapters))
    for path, entry, key in draft_keys(book, level):
        if not (own := to_come[path]):
            continue
        is_first = layout.is_within(opening, path) and not (book.scenes or book.brief.follows)
        tick = book.conventions.tick(len(own) - is_first)
        promised = [change for chapter in own for change in chapter.key_changes]
        if path not in book.compiled:
            yield Slot(path, entry, key, entities, tick, is_first)
            promised = entry.key_changes
        entities = _assumed(entities, [*tick, *promised])


def _assumed(entities: Entities, changes: Iterable[StateChange]) -> Entities:
    after = dict(entities)
    for change in changes:
        if (entity := after.get(change.object)) is not None:
            after[change.object] = apply_unchecked(change, entity)
    return after
