"""Hold a manuscript against what a world has read: which sections stand, moved, or are new."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from canonlog.engine.llm import one_line
from canonlog.engine.reading.canon import Canon, CanonSection
from canonlog.engine.reading.evidence import Note
from canonlog.engine.reading.sections import SECTION_TOKENS, Section, chapters_of
from canonlog.engine.text import Manuscript, sentence_spans


@dataclass(frozen=True, eq=False)
class EarlierReading:
    """A section as some branch has it, and that branch's canon."""

    canon: Canon
    entry: CanonSection

    def lacked(self, note: Note) -> bool:
        """Tell whether a note is from a sentence that was not yet there when it was checked."""
        source = note.source
        known = self.canon.locate(source.quote)
        is_earlier = known is not None and known.position < self.entry.sentences.stop
        return not is_earlier and source.position >= 0


@dataclass(frozen=True)
class PlannedSection:
    """A section of the story as it is to be. `origin` numbers the manuscript that it is from."""

    section: Section
    origin: int
    earlier: EarlierReading | None = None
    # Whether it is in the manuscript at hand, and not in one that was read beside it.
    is_given: bool = True


def align(manuscript: Manuscript, canon: Canon, unfinished: Canon | None) -> list[PlannedSection]:
    """Plan the whole story: the manuscript, in place of its earlier version or else at the end.

    The sections of an `unfinished` ingest can be used again too.
    """
    logged = [entry for entry in canon.sections if entry.record]
    replaced = _replaced(chapters_of(manuscript), logged, canon)
    first = replaced[0] if replaced else len(logged)
    origin = _origin(logged[first]) if replaced else max(map(_origin, logged), default=0) + 1
    sources = [each for each in (unfinished, canon) if each]
    known = defaultdict(list)
    for source in sources:
        for entry in (entry for entry in source.sections if entry.record):
            known[one_line(entry.section.paragraphs[0].text)].append(EarlierReading(source, entry))

    def as_logged(entry: CanonSection, shift: int = 0) -> PlannedSection:
        section = replace(entry.section, chapter=(entry.section.chapter or 0) + shift)
        return PlannedSection(section, _origin(entry), EarlierReading(canon, entry), is_given=False)

    after = logged[first - 1].section.chapter or 0 if first else 0
    chapters = chapters_of(manuscript, after)
    if (
        not replaced
    ):  # A new manuscript may repeat an old one's words, at another point in the story.
        known.clear()
    given = [PlannedSection(s, origin, earlier) for c in chapters for s, earlier in _cut(c, known)]
    rest = [entry for n, entry in enumerate(logged) if n > first and n not in replaced]
    gap = (chapters[-1].chapter or 0) + 1 - (rest[0].section.chapter or 0) if rest else 0
    return [*map(as_logged, logged[:first]), *given, *(as_logged(e, max(gap, 0)) for e in rest)]


def _origin(entry: CanonSection) -> int:
    return int(entry.record.get("manuscript", 0))


def _replaced(
    chapters: Sequence[Section], logged: Sequence[CanonSection], canon: Canon
) -> list[int]:
    """The places of the logged sections of which these chapters are a later version.

    A chapter is known by having most of its sentences, or its file and title and any of them. Once
    one is known, the rest of its manuscript goes too, if that was in the same file or has a title
    that is here. So one chapter can be given alone, and a whole book under a new file name.
    """
    said = {one_line(c.text[a:b]) for c in chapters for a, b in sentence_spans(c.text)}
    files, titles = {_name(c) for c in chapters}, {c.title for c in chapters}
    places = {(_name(c), c.title) for c in chapters}
    origins, found = set[int](), set[int]()
    for _, group in groupby(
        enumerate(logged), lambda p: (p[1].section.chapter, p[1].section.title)
    ):
        numbers, entries = zip(*group, strict=True)
        shared = [canon.sentences[n].quote in said for entry in entries for n in entry.sentences]
        section = entries[0].section
        is_in_its_place = (_name(section), section.title) in places
        has_heading = section.title != Path(section.file or "").stem
        if sum(shared) * 2 > len(shared) or (is_in_its_place and (has_heading or any(shared))):
            origins.add(_origin(entries[0]))
            found.update(numbers)
    return [
        number
        for number, entry in enumerate(logged)
        if number in found
        or (
            _origin(entry) in origins
            and (_name(entry.section) in files or entry.section.title in titles)
        )
    ]


def _name(section: Section) -> str:
    return Path(section.file or "").name


def _cut(
    chapter: Section, known: dict[str, list[EarlierReading]]
) -> Iterator[tuple[Section, EarlierReading | None]]:
    """Cut a chapter where it was cut before, so that an edit makes only its own section new."""
    paragraphs = chapter.paragraphs
    texts = [one_line(paragraph.text) for paragraph in paragraphs]
    unread = start = 0
    while start <= len(texts):
        earlier = next(
            (e for e in known.get("".join(texts[start : start + 1]), ()) if _fits(e, texts, start)),
            None,
        )
        if earlier or start == len(texts):
            new = replace(chapter, paragraphs=paragraphs[unread:start])
            yield from ((section, None) for section in new.split(SECTION_TOKENS))
        if earlier:
            unread = start + len(earlier.entry.section.paragraphs)
            yield replace(chapter, paragraphs=paragraphs[start:unread]), earlier
        start = unread if earlier else start + 1


def _fits(earlier: EarlierReading, texts: list[str], start: int) -> bool:
    own = [one_line(paragraph.text) for paragraph in earlier.entry.section.paragraphs]
    return "cast" in earlier.entry.record and own == texts[start : start + len(own)]
