"""What a beat's writer recalls of the book so far, as far as its viewpoint may know it.

None of it is in an assignment's fingerprint: if it were, one new beat would outdate all after it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from canonlog.compiler import Detail, Entity, Observer, Viewpoint, same
from canonlog.engine.book import layout
from canonlog.engine.book.canon import written_prose
from canonlog.engine.book.changes import apply_unchecked, named_ids
from canonlog.engine.book.state import BookState
from canonlog.engine.book.writing.assignment import Assignment, assignment, foretold
from canonlog.engine.reading import Canon, CitedDetail
from canonlog.engine.text import FUNCTION_WORDS, name_of, words

_BEATS_RECALLED, _CHAPTERS_RECALLED = 4, 12
# What anyone could notice, and so may be passed on from a beat that turns on a secret.
_OPEN_KINDS = ("trait", "time")
_WEIGHTS = {"trait": 1.5, "relation": 1.3, "object": 1.3, "history": 1.2, "event": 0.6}


@dataclass(frozen=True)
class Recollection:
    """What goes before a beat. `details` are the most useful first, numbered in story order."""

    premise: str = ""
    voice: str = ""
    so_far: list[str] = field(default_factory=list)
    details: list[tuple[int, str]] = field(default_factory=list)
    ending: str = ""
    # The names of those whom no earlier beat has, and how the next beat is planned to open.
    newcomers: list[str] = field(default_factory=list)
    next_opening: str = ""
    is_first: bool = False
    is_last: bool = False


class BookMemory:
    """The prose of a book, as it is `written`. Threads may share one, and add to it."""

    def __init__(self, book: BookState) -> None:
        self.book, self.written = book, written_prose(book)
        self._paths = list(book.scenes)
        self._places = {path: number for number, path in enumerate(self._paths)}
        self._foretold = {path: list(foretold(book, path)) for path in book.chapters()}
        self._first_in = {
            entity_id: path
            for path, scene in reversed(book.scenes.items())
            for entity_id in scene.beat.entities
        }
        # A manuscript that the book goes on from, or whatever else was told before it began.
        self._preface = Canon.load(book.ledger, book.first)

    def before(self, path: str) -> list[str]:
        """Return the paths of the beats before one."""
        return self._paths[: self._places[path]]

    def after(self, path: str) -> list[str]:
        """Return the paths of the beats after one."""
        return self._paths[self._places[path] + 1 :]

    def details_in(self, path: str) -> list[Detail]:
        """Return the details of a beat's prose, as the author may have corrected them."""
        details = self.written[path].details if path in self.written else ()
        if corrections := self.book.corrections:
            return [right for each in details for right in corrections.get(each.id, [each])]
        return list(details)

    def assignment(self, path: str) -> Assignment:
        """Return a beat's assignment, with the entities as earlier prose has left them."""
        return assignment(self.book, path, self._altered(path))

    def recall(self, task: Assignment) -> Recollection:
        """Gather what the writer of a beat is told of the rest of the book."""
        book, path = self.book, task.path
        scene, earlier, later = book.scenes[path], self.before(path), self.after(path)
        observer = Observer(character=scene.beat.viewpoint)
        view = Viewpoint(book.conventions.domain, book.timeline.lookup_at(scene.end), observer)
        is_own_story = not (self._preface.sentences or book.conventions.spec.first_use)
        new = [i for i in task.in_play if is_own_story and self._first_in.get(i) == path]
        following = [book.scenes[p].beat for p in later[:1] if self._may_hear(view, p, path)]
        return Recollection(
            premise=self._premise(view),
            voice=book.brief.voice,
            so_far=list(self._so_far(view, path)),
            details=self._details(view, task),
            ending=self._ending(view, path),
            newcomers=[name_of(i, view.entity(i) or {}) for i in new if earlier],
            next_opening=following[0].opening if following else "",
            is_first=not (earlier or self._preface.sentences),
            is_last=not later,
        )

    def _altered(self, path: str) -> dict[str, Entity]:
        """An incidental change holds until a plan changes the same field."""
        timeline, scenes = self.book.timeline, self.book.scenes
        altered: dict[str, Entity] = {}
        for earlier in self.before(path):
            for change in self.written[earlier].incidental if earlier in self.written else ():
                then = timeline.entity_at(change.object, scenes[earlier].end) or {}
                now = timeline.entity_at(change.object, scenes[path].entry)
                if now is not None and same(then.get(change.field), now.get(change.field)):
                    altered[change.object] = apply_unchecked(
                        change, altered.get(change.object, now)
                    )
        return altered

    def _premise(self, view: Viewpoint) -> str:
        """Code cannot tell which words of a premise give a secret away, so it gives all or none."""
        knows_all = all(map(view.knows, self.book.timeline.entities))
        return self.book.brief.premise if knows_all else self.book.metadata.blurb

    def _may_hear(self, view: Viewpoint, other: str, path: str) -> bool:
        """Whether another beat is of this viewpoint's own past, or turns on no secret from it."""
        beat = self.book.scenes[other].beat
        if beat.viewpoint == view.observer.character and self._places[other] < self._places[path]:
            return True
        return all(map(view.knows, [*beat.entities, *named_ids(beat.steps)]))

    def _so_far(self, view: Viewpoint, path: str) -> Iterator[str]:
        """From the plan, since earlier chapters may not be written yet. The latest are in full."""
        scenes, earlier = self.book.scenes, self.before(path)
        chapters: dict[str, list[str]] = {}
        for each in earlier:
            chapters.setdefault(layout.parent_of(each), []).append(each)
        recent = {layout.parent_of(each) for each in [*earlier[-_BEATS_RECALLED:], path]}
        for chapter, beats in list(chapters.items())[-_CHAPTERS_RECALLED:]:
            purpose = scenes[beats[0]].chapter.purpose
            if purpose and chapter not in recent and all(map(view.knows, self._foretold[chapter])):
                yield purpose
            else:
                heard = (each for each in beats if self._may_hear(view, each, path))
                yield from (scenes[each].beat.instruction for each in heard)

    def _ending(self, view: Viewpoint, path: str) -> str:
        if not (earlier := self.before(path)):
            return self._preface.sections[-1].section.text if self._preface.sections else ""
        prose = self.written.get(earlier[-1])
        return prose.text if prose and self._may_hear(view, earlier[-1], path) else ""

    def _details(self, view: Viewpoint, task: Assignment) -> list[tuple[int, str]]:
        """Those of the entities in play, and of nobody: first what lasts, is late or is apt."""
        known = list(self._known(view, task))
        wanted = _telling_words(f"{task.inputs.instruction} {task.inputs.opening}")

        def worth(number: int) -> float:
            statement, kind = known[number]
            lateness = 1 / (1 + (len(known) - number) / 30)
            return (
                _WEIGHTS.get(kind or "", 1) + lateness + len(wanted & _telling_words(statement)) / 4
            )

        return [(n, known[n][0]) for n in sorted(range(len(known)), key=worth, reverse=True)]

    def _known(self, view: Viewpoint, task: Assignment) -> Iterator[tuple[str, str | None]]:
        in_play = set(task.in_play)
        told: list[tuple[Iterable[Detail | CitedDetail], bool]]
        told = [((each for each in self._preface.details.values() if not each.replaced_by), True)]
        for path in filter(self.written.__contains__, self.before(task.path)):
            told.append((self.details_in(path), self._may_hear(view, path, task.path)))
        for details, is_heard in told:
            for detail in details:
                is_apt = not (detail.about and in_play.isdisjoint(detail.about))
                is_open = is_heard or detail.kind in _OPEN_KINDS
                if is_apt and is_open and all(map(view.knows, detail.about)):
                    by = detail.speaker and task.in_words(detail.speaker)
                    yield detail.statement + (f" (So says {by}.)" if by else ""), detail.kind


@lru_cache(maxsize=2**15)
def _telling_words(text: str) -> frozenset[str]:
    return frozenset(words(text)) - FUNCTION_WORDS
