"""Paths and word budgets of nodes. Code owns them, so no part is skipped and the parts add up."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

from canonlog.engine.book.plan import (
    MAX_ARCS,
    MAX_BEAT_WORDS,
    MAX_BEATS,
    MAX_CHAPTERS,
    MIN_BEAT_WORDS,
    Beat,
    Brief,
)
from canonlog.engine.errors import InputError

ROOT = "root"

_USUAL_FAN_OUT = 6
# A beat longer than this is a whole scene, and fewer make a chapter.
_SCENE_WORDS, _SCENES_IN_A_CHAPTER = 800, 3


def arc_path(number: int) -> str:
    """Return the path of an arc."""
    return f"arc-{number}"


def chapter_path(arc: str, number: int) -> str:
    """Return the path of a chapter. Chapters are numbered through the whole book."""
    return f"{arc}/chapter-{number}"


def beat_paths(chapter: str, beats: Sequence[Beat]) -> dict[str, Beat]:
    """Return a chapter's beats by their paths."""
    return {f"{chapter}/beat-{number}": beat for number, beat in enumerate(beats, start=1)}


def level_of(path: str) -> int:
    """Return 0 for the root, 1 for an arc, 2 for a chapter and 3 for a beat."""
    return 0 if path == ROOT else path.count("/") + 1


def number_of(path: str) -> int:
    """Return the number of an arc, a chapter or a beat."""
    return int(path.rpartition("-")[2])


def parent_of(path: str) -> str:
    """Return the path of the node above."""
    return path.rpartition("/")[0] or ROOT


def ancestors(path: str) -> list[str]:
    """Return the paths above a node, from the root down."""
    return [] if path == ROOT else [*ancestors(parent_of(path)), parent_of(path)]


def is_within(path: str, ancestor: str) -> bool:
    """Tell whether a node is `ancestor`, or lies under it."""
    return ancestor in (ROOT, path) or path.startswith(f"{ancestor}/")


def require_feasible(brief: Brief) -> None:
    """Raise InputError if a brief's words cannot be shared among its chapters."""
    most = MAX_ARCS * MAX_CHAPTERS
    chapters = _chapter_count(brief)
    if chapters > most:
        raise InputError(f"a book has at most {most} chapters")
    if brief.words > chapters * MAX_BEATS * MAX_BEAT_WORDS:
        limit = f"{MAX_BEATS * MAX_BEAT_WORDS:,}"
        raise InputError(
            f"{brief.words:,} words do not fit in {chapters} chapters of at most {limit} words"
        )
    if chapters > 1 and brief.words < chapters * MIN_BEAT_WORDS:
        raise InputError(f"{chapters} chapters need at least {chapters * MIN_BEAT_WORDS:,} words")


def word_budgets(brief: Brief) -> list[list[list[int]]]:
    """Return the words of every beat, by arc and chapter, as a book is laid out before planning."""
    arcs = (chapter_budgets(brief, words) for words in arc_budgets(brief))
    return [[divide(words, [1] * beat_count(brief, words)) for words in arc] for arc in arcs]


def arc_budgets(brief: Brief) -> list[int]:
    """Return the words of each arc."""
    chapters = _chapter_count(brief)
    counts = divide(chapters, [1] * min(math.ceil(chapters / _USUAL_FAN_OUT), MAX_ARCS))
    return divide(brief.words, counts)


def chapter_budgets(brief: Brief, arc_words: int) -> list[int]:
    """Return the words of each chapter of an arc."""
    wanted = min(round(arc_words * _chapter_count(brief) / brief.words), MAX_CHAPTERS)
    return divide(arc_words, [1] * max(wanted, math.ceil(arc_words / (MAX_BEATS * MAX_BEAT_WORDS))))


def beat_count(brief: Brief, chapter_words: int) -> int:
    """Return how many beats a chapter should have."""
    wanted = min(round(chapter_words / brief.beat_words), chapter_words // MIN_BEAT_WORDS)
    return max(min(wanted, MAX_BEATS), math.ceil(chapter_words / MAX_BEAT_WORDS))


def beat_budgets(chapter_words: int, biases: Sequence[int]) -> list[int]:
    """Return the words of each beat. Its bias is -1, 0 or 1, for short, usual or long."""
    mean, mean_bias = chapter_words / len(biases), sum(biases) / len(biases)
    spread = max(min(mean - MIN_BEAT_WORDS, MAX_BEAT_WORDS - mean), 0) / 2
    return divide(chapter_words, [mean + (each - mean_bias) * spread for each in biases])


def divide(total: int, weights: Sequence[float]) -> list[int]:
    """Divide a total by weights, into whole shares that add up exactly."""
    whole = sum(weights)
    marks = [round(total * so_far / whole) for so_far in accumulate(weights, initial=0.0)]
    return [end - start for start, end in pairwise(marks)]


def _chapter_count(brief: Brief) -> int:
    beats = _SCENES_IN_A_CHAPTER if brief.beat_words > _SCENE_WORDS else _USUAL_FAN_OUT
    usual = math.ceil(round(brief.words / brief.beat_words) / beats)
    return brief.chapters or max(min(usual, MAX_ARCS * MAX_CHAPTERS), 1)
