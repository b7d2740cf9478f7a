"""The planning nodes that are still to be compiled, each with the state that it starts from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from canonlog.compiler.transaction import StateChange
from canonlog.compiler.values import Entity
from canonlog.engine.book import layout
from canonlog.engine.book.book import Book
from canonlog.engine.book.changes import applied
from canonlog.engine.book.layout import ROOT
from canonlog.engine.book.plan import Arc, Chapter, document, fingerprint

Entities: TypeAlias = dict[str, Entity | None]

PLANNING_LEVELS = (0, 1, 2)


@dataclass(frozen=True)
class Slot:
    """`entry` is what its parent says of it. `tick` is the time that passes in it."""

    path: str
    entry: Arc | Chapter | None
    fingerprint: str
    entities: Entities
    tick: list[StateChange]
    is_first: bool

    @property
    def goals(self) -> list[StateChange]:
        return self.entry.key_changes if self.entry else []


def open_level(book: Book) -> int:
    """A layer starts only when the one above it is complete."""
    layers: list[Iterable[str]] = [[ROOT], book.arcs(), book.chapters()]
    is_open = [any(path not in book.compiled for path in layer) for layer in layers]
    return [*is_open, True].index(True)


def open_slots(book: Book) -> list[Slot]:
    """Those of the open layer. The first has its exact state, and the rest what is implied."""
    level = open_level(book)
    if level == 0:
        return [Slot(ROOT, None, root_key(book), book.timeline.entities(), [], True)]
    return list(_slots(book, level)) if level in PLANNING_LEVELS else []


def root_key(book: Book) -> str:
    return fingerprint(document(book.brief))


def draft_key(arc_path: str, place: int, entry: Arc | Chapter) -> str:
    """Key changes are left out: whenever a draft is used, it is held against the present ones."""
    gist = entry.summary if isinstance(entry, Arc) else entry.purpose
    return fingerprint([arc_path, place, entry.title, gist, entry.words])


def keyed(book: Book, level: int) -> Iterator[tuple[str, Arc | Chapter, str]]:
    """Each arc or chapter, with its path and the fingerprint of a draft for it."""
    if level == 1:
        yield from ((path, arc, draft_key(path, 0, arc)) for path, arc in book.arcs().items())
        return
    places: dict[str, int] = {}
    for path, chapter in book.chapters().items():
        arc_path = layout.parent_of(path)
        places[arc_path] = places.get(arc_path, 0) + 1
        yield path, chapter, draft_key(arc_path, places[arc_path], chapter)


def _slots(book: Book, level: int) -> Iterator[Slot]:
    entities = book.timeline.entities()
    for index, (path, entry, key) in enumerate(keyed(book, level)):
        chapters = 1
        if isinstance(entry, Arc):
            chapters = len(entry.chapters or layout.chapter_budgets(book.brief, entry.words or 0))
        tick = book.conventions.tick(chapters - (index == 0))
        if path not in book.compiled:
            yield Slot(path, entry, key, entities, tick, index == 0)
            entities = assumed(entities, [*tick, *entry.key_changes])
        elif isinstance(entry, Arc):
            # Only an outline's changes are in the log.
            promised = (change for chapter in entry.chapters for change in chapter.key_changes)
            entities = assumed(entities, [*tick, *promised])


def assumed(entities: Entities, changes: Iterable[StateChange]) -> Entities:
    after = dict(entities)
    for change in changes:
        if (entity := after.get(change.object)) is not None:
            after[change.object] = applied(change, entity)
    return after
