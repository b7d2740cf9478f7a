"""Where the author's own texts go, when another plan takes the place of the book's."""

from collections.abc import Iterator
from itertools import takewhile

from canonlog.engine.book import layout
from canonlog.engine.book.plan import Plan
from canonlog.engine.book.plan_file import whole_plan
from canonlog.engine.book.state import BookState


def places(book: BookState, plan: Plan | None) -> dict[str, str | None]:
    """A beat is known by its instruction, or by its path if it was only reworded. None if lost."""
    if not book.own_texts:
        return {}
    old, new = (dict(_instructions(book, each)) for each in (whole_plan(book), plan))
    return {path: _place(path, old, new) for path in book.own_texts}


def _place(path: str, old: dict[str, str], new: dict[str, str]) -> str | None:
    if path not in old:
        return None
    twins, heirs = ([p for p in side if side[p] == old[path]] for side in (old, new))
    if len(twins) == len(heirs):
        return heirs[twins.index(path)]
    chapter = layout.parent_of(path)
    before, after = ([p for p in side if layout.is_within(p, chapter)] for side in (old, new))
    is_reworded = before == after and (new[path] == old[path] or new[path] not in old.values())
    return path if is_reworded else None


def _instructions(book: BookState, plan: Plan | None) -> Iterator[tuple[str, str]]:
    """Past an arc that is still to be planned, no chapter has a number yet."""
    number = book.brief.follows
    arcs = takewhile(lambda arc: arc.chapters, plan.macro_arc if plan else ())
    for index, arc in enumerate(arcs, start=1):
        for chapter in arc.chapters:
            path = layout.chapter_path(layout.arc_path(index), number := number + 1)
            for place, beat in enumerate(chapter.beats, start=1):
                yield layout.beat_path(path, place), beat.instruction
