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

# Fewer characters than this, such as "The end.", may be in any two books.
_TELLING_LENGTH = 40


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
    known = defaultdict(list)
    # A new manuscript may repeat an old one's words at another point in the story, and is read.
    for source in filter(None, (unfinished, canon) if replaced else ()):
        for entry in (entry for entry in source.sections if "cast" in entry.record):
            known[one_line(entry.section.paragraphs[0].text)].append(EarlierReading(source, entry))

    def as_logged(entry: CanonSection, shift: int = 0) -> PlannedSection:
        section = replace(entry.section, chapter=(entry.section.chapter or 0) + shift)
        return PlannedSection(section, _origin(entry), EarlierReading(canon, entry), is_given=False)

    after = logged[first - 1].section.chapter or 0 if first else 0
    chapters = chapters_of(manuscript, after)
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

    A chapter is known by most of its sentences, by some of them under its title and file name, or
    by its heading at its very path. Once one is known, the rest of its manuscript goes too, if that
    was in the same file or has a title that is here. So one chapter can be given alone, and a whole
    book under a new file name.
    """
    said = {one_line(c.text[a:b]) for c in chapters for a, b in sentence_spans(c.text)}
    names, titles = {c.file_name for c in chapters}, {c.title for c in chapters}
    paths = {(c.file, c.title) for c in chapters}

    def is_known(entries: list[CanonSection]) -> bool:
        section = entries[0].section
        own = [canon.sentences[position].quote for entry in entries for position in entry.sentences]
        shared = [sentence for sentence in own if sentence in said]
        is_named_alike = section.file_name in names and section.title in titles
        if len("".join(shared)) >= _TELLING_LENGTH and (
            is_named_alike or len(shared) * 2 > len(own)
        ):
            return True
        has_heading = section.title != Path(section.file_name).stem
        return (section.file, section.title) in paths and (has_heading or bool(shared))

    by_chapter = [list(group) for _, group in groupby(logged, _chapter_of)]
    known = {_chapter_of(entries[0]) for entries in by_chapter if is_known(entries)}
    origins = {origin for origin, _, _ in known}

    def goes(entry: CanonSection) -> bool:
        is_here = entry.section.file_name in names or entry.section.title in titles
        return _chapter_of(entry) in known or (is_here and _origin(entry) in origins)

    return [place for place, entry in enumerate(logged) if goes(entry)]


def _chapter_of(entry: CanonSection) -> tuple[int, int | None, str | None]:
    return _origin(entry), entry.section.chapter, entry.section.title


def _cut(
    chapter: Section, known: dict[str, list[EarlierReading]]
) -> Iterator[tuple[Section, EarlierReading | None]]:
    """Cut a chapter where it was cut before, so that an edit makes only its own section new."""
    paragraphs = chapter.paragraphs
    texts = [one_line(paragraph.text) for paragraph in paragraphs]

    def new_sections(start: int, end: int) -> Iterator[tuple[Section, None]]:
        unread = replace(chapter, paragraphs=paragraphs[start:end])
        return ((section, None) for section in unread.split(SECTION_TOKENS))

    done = 0
    for start, text in enumerate(texts):
        for earlier in known.get(text, ()):
            own = [one_line(paragraph.text) for paragraph in earlier.entry.section.paragraphs]
            if start >= done and own == texts[start : start + len(own)]:
                yield from new_sections(done, start)
                done = start + len(own)
                yield replace(chapter, paragraphs=paragraphs[start:done]), earlier
    yield from new_sections(done, len(texts))
