"""Find by code the beats and summaries that a change could reach. A model then reads only those."""

from collections.abc import Iterable
from dataclasses import dataclass

from canonlog.engine.book import layout
from canonlog.engine.book.changes import named_ids
from canonlog.engine.book.plan import Retcon
from canonlog.engine.book.state import BookState
from canonlog.engine.reading import TextIndex
from canonlog.engine.text import FUNCTION_WORDS, NameFinder, words

_HITS = 12


@dataclass(frozen=True)
class _Reach:
    """Whom a retcon is about, and the beats that it reaches whoever is in them."""

    entities: set[str]
    beats: set[str]


class Candidates:
    """A retcon reaches a later beat that has one of its entities, or most of its words, or is near.

    An allusion may share no word with what it recalls, so the net is wide.
    """

    def __init__(self, book: BookState) -> None:
        self._book, self._paths = book, list(book.scenes)
        self._places = {path: number for number, path in enumerate(self._paths)}
        self._names, self._index = NameFinder(book.timeline.entities_at()), TextIndex()
        self._reaches: dict[tuple[str, str, str], _Reach] = {}
        for path in self._paths:
            self._index.add(self._words_of(path))

    def in_force(self, path: str, retcons: Iterable[Retcon]) -> list[Retcon]:
        """Return those of the retcons that hold from a beat on, or from before it."""
        return [r for r in retcons if self._places.get(r.since, 0) <= self._places[path]]

    def reaching(self, path: str, retcons: Iterable[Retcon]) -> list[Retcon]:
        """Return those of the retcons on which a beat could rest."""
        in_force = self.in_force(path, retcons)
        cast = self.cast(path) if in_force else set()
        reaches = zip(in_force, map(self._reach, in_force), strict=True)
        return [r for r, reach in reaches if path in reach.beats or cast & reach.entities]

    def is_reached(self, summary: str, retcons: Iterable[Retcon]) -> bool:
        """Tell whether a summary names an entity of a retcon, or has one of its cues."""
        named, said = set(self._names.ids_in(summary)), set(words(summary)) - FUNCTION_WORDS
        return any(
            named & self._reach(retcon).entities or said & set(words(" ".join(retcon.cues)))
            for retcon in retcons
        )

    def cast(self, path: str) -> set[str]:
        """Return those whom a beat's plan, text or details have."""
        beat, prose = self._book.scenes[path].beat, self._book.prose.get(path)
        noted = [*prose.present, *(i for d in prose.details for i in d.about)] if prose else []
        planned = filter(None, [beat.viewpoint, *beat.entities, *named_ids(beat.steps)])
        return {*planned, *noted, *self._names.ids_in(self._words_of(path))}

    def _reach(self, retcon: Retcon) -> _Reach:
        if (key := (retcon.since, retcon.was, retcon.now)) not in self._reaches:
            start, said = self._places.get(retcon.since, 0), f"{retcon.was}\n{retcon.now}"
            ranked = self._index.search(" ".join([said, *retcon.cues]), len(self._paths))
            hits = [self._paths[number] for number in ranked if number >= start][:_HITS]
            chapter = layout.parent_of(self._paths[start])
            near = [p for p in self._paths if layout.is_within(p, chapter)]
            entities = set(self._names.ids_in(said)) or self.cast(self._paths[start])
            self._reaches[key] = _Reach(entities, {*hits, *near, *self._paths[start : start + 2]})
        return self._reaches[key]

    def _words_of(self, path: str) -> str:
        beat, prose = self._book.scenes[path].beat, self._book.prose.get(path)
        told = [prose.text, *(detail.statement for detail in prose.details)] if prose else []
        return "\n".join([beat.instruction, beat.opening, beat.closing, *told])
