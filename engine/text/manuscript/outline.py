"""Find the headings that divide a book, judging by the book as a whole."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

import regex

from canonlog.engine.text.manuscript.blocks import MIN_UNHEADED_WORDS, Block, words_in
from canonlog.engine.text.manuscript.headings import (
    MAX_HEADING_LENGTH,
    HeadingKind,
    HeadingLabel,
    heading_of,
)
from canonlog.engine.text.sentences import ends_sentence

Outline = dict[int, HeadingLabel]
"""By the index of the block."""

_MAX_NUMBERS_MISSED = 2
_TITLED_CHAPTER = HeadingLabel(HeadingKind.CHAPTER, is_titled=True)
_CAPITALS = regex.compile(r"\p{Lu}[^\p{Ll}\n]*\p{Lu}\.?")


def outline_of(blocks: Sequence[Block], *, is_one_chapter: bool) -> Outline:
    """Choose the headings. In a file that should be one chapter, only explicit ones count."""
    labels = {i: label for i, block in enumerate(blocks) if (label := heading_of(block.text))}
    named = {i: label for i, label in labels.items() if label.kind is not HeadingKind.NUMBER}
    if is_one_chapter:
        return named
    found = _marked(blocks, labels) | named
    chapters = [index for index, label in found.items() if label.kind is HeadingKind.CHAPTER]
    counted = _counted(blocks, labels) if len(chapters) < 2 else {}
    # Numbers that begin only inside a chapter are those of its scenes.
    if counted and not (chapters and chapters[0] < min(counted)):
        return found | counted
    return found if chapters else (_titled(blocks, labels) or _documents(blocks)) | found


def _marked(blocks: Sequence[Block], labels: Outline) -> Outline:
    """Headings at the level of chapters. Those above are parts, and those below are scenes."""
    levels = {
        index: block.level
        for index, block in enumerate(blocks)
        if block.level and len(block.text) <= MAX_HEADING_LENGTH
    }
    kinds = {index: label.kind for index, label in labels.items()}
    unnamed = {
        i: level for i, level in levels.items() if kinds.get(i) in (None, HeadingKind.NUMBER)
    }
    named = Counter(level for i, level in levels.items() if kinds.get(i) is HeadingKind.CHAPTER)
    chosen = max(named, key=named.__getitem__, default=None)
    if chosen is None and len(unnamed) > 2 * list(kinds.values()).count(HeadingKind.CHAPTER):
        chosen = _chapter_level(unnamed)
    if chosen is None:
        return {}
    # The first heading, alone at its level, is the title of the book.
    counts, first = Counter(levels.values()), min(levels)
    return {
        index: replace(
            labels.get(index, _TITLED_CHAPTER),
            kind=HeadingKind.CHAPTER if level == chosen else HeadingKind.PART,
        )
        for index, level in unnamed.items()
        if level == chosen or (level < chosen and (index != first or counts[level] > 1))
    }


def _chapter_level(levels: dict[int, int]) -> int | None:
    """The highest level that recurs, and that mostly has text under it, not further headings."""
    for level in sorted(set(levels.values())):
        at_level = [index for index in levels if levels[index] == level]
        over_text = [index for index in at_level if levels.get(index + 1, 0) <= level]
        if len(at_level) > 1 and 2 * len(over_text) > len(at_level):
            return level
    return None


def _counted(blocks: Sequence[Block], labels: Outline) -> Outline:
    """The run of numbers, all written alike, that stands most often over prose."""
    families: dict[tuple[str | None, bool], dict[int, int]] = defaultdict(dict)
    for index, label in labels.items():
        if label.kind is HeadingKind.NUMBER and label.number is not None:
            families[label.style, label.is_titled][index] = label.number
    runs = [_counting(numbers) for numbers in families.values()]

    def over_prose(run: list[int]) -> int:
        return sum(any(block.is_prose for block in blocks[i + 1 : i + 3]) for i in run)

    best = max((run for run in runs if not _are_pages(blocks, run)), key=over_prose, default=[])
    return {i: replace(labels[i], kind=HeadingKind.CHAPTER) for i in best} if len(best) > 1 else {}


def _counting(numbers: dict[int, int]) -> list[int]:
    """Numbers with nothing between them are a list. A run may restart, repeat or miss a few."""
    spaced = [i for i in numbers if i + 1 not in numbers and numbers.get(i - 1) != numbers[i] - 1]
    run: list[int] = []
    for position, index in enumerate(spaced):
        number = numbers[index]
        following = numbers[spaced[position + 1]] if position + 1 < len(spaced) else None
        if not run:
            fits = number <= 1 or (following == number + 1 and number < 1000)
        else:
            expected = numbers[run[-1]] + 1
            is_near = number == 1 or -1 <= number - expected <= _MAX_NUMBERS_MISSED
            restarts = (number, following) == (1, 2)
            fits = number == expected or restarts or (is_near and following != expected)
        if fits:
            run.append(index)
    return run


def _are_pages(blocks: Sequence[Block], run: list[int]) -> bool:
    """Page numbers fall in the middle of sentences."""
    inside = [
        index
        for index in run
        if 0 < index < len(blocks) - 1
        and not ends_sentence(blocks[index - 1].text)
        and blocks[index + 1].text.lstrip()[:1].islower()
    ]
    return 4 * len(inside) > len(run)


def _titled(blocks: Sequence[Block], labels: Outline) -> Outline:
    """Bare titles: those that a contents list promises, or lines in capitals over long text."""
    contents = next((i for i in labels if labels[i].kind is HeadingKind.CONTENTS), len(blocks))
    listed: set[str] = set()
    for block in takewhile(lambda block: not block.is_prose, blocks[contents + 1 :]):
        listed.update(map(_bare, block.text.split("\n")))
    over_prose = [
        index
        for index, (block, below) in enumerate(pairwise(blocks))
        if 0 < len(block.text) <= MAX_HEADING_LENGTH and not block.is_prose and below.is_prose
    ]
    listed.discard("")
    found = [index for index in over_prose if _bare(blocks[index].text) in listed]
    if len(found) < 2:
        capitals = [i for i in over_prose if _CAPITALS.fullmatch(blocks[i].text.strip())]
        spans = pairwise([*capitals, len(blocks)])
        found = [i for i, end in spans if words_in(blocks[i:end]) >= MIN_UNHEADED_WORDS]
    return dict.fromkeys(found, _TITLED_CHAPTER) if len(found) > 1 else {}


def _bare(entry: str) -> str:
    """Without its number, its page and its punctuation."""
    return "".join(filter(str.isalpha, regex.sub(r"^\W*[IVXLC]+\.", "", entry))).casefold()


def _documents(blocks: Sequence[Block]) -> Outline:
    """An e-book with no headings still keeps each chapter in a file of its own."""
    starts = [i for i, (a, b) in enumerate(pairwise(blocks), 1) if a.document != b.document]
    return dict.fromkeys([0, *starts] if starts else [], HeadingLabel(HeadingKind.DOCUMENT))
