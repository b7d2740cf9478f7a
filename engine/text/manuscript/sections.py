"""Cut a book at its headings, and tell the story from what stands around it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

import regex

from canonlog.engine.text.manuscript.blocks import MIN_UNHEADED_WORDS, Block, words_in
from canonlog.engine.text.manuscript.headings import OUTSIDE_THE_STORY, HeadingKind, plain_title
from canonlog.engine.text.manuscript.outline import outline_of
from canonlog.engine.text.sentences import ends_sentence

_MAX_SUBTITLE_WORDS = 20
_MAX_SUMMARY_WORDS = 60

_STORY = set(HeadingKind) - {HeadingKind.PART, HeadingKind.NUMBER, *OUTSIDE_THE_STORY}
_GUTENBERG_START = regex.compile(r"(?im)^\W{0,9}START OF TH(?:E|IS) PROJECT GUTENBERG")
_GUTENBERG_END = regex.compile(r"(?im)^\W{0,9}END OF (?:TH(?:E|IS) )?PROJECT GUTENBERG")
_CREDIT = regex.compile(r"\s*(?:Produced by|E-?text prepared by)")


@dataclass
class ManuscriptSection:
    """A heading and the blocks under it."""

    heading: list[Block] = field(default_factory=list)
    body: list[Block] = field(default_factory=list)
    kind: HeadingKind | None = None
    number: int | None = None
    part: str | None = None
    reason: str | None = None
    """Why it is no chapter."""

    @property
    def begins_late(self) -> bool:
        return (self.number or 0) > 1 or self.kind in (HeadingKind.INTERLUDE, HeadingKind.EPILOGUE)

    @property
    def title(self) -> str:
        *numbers, name = [plain_title(block.text) for block in self.heading] or [""]
        return ": ".join([*(number.rstrip(".:") for number in numbers), name])

    @property
    def blocks(self) -> list[Block]:
        return self.heading + self.body

    @property
    def prose_words(self) -> int:
        return words_in(block for block in self.body if block.is_prose)


def sections_of(blocks: Sequence[Block], *, is_one_chapter: bool) -> list[ManuscriptSection]:
    """Divide blocks into sections, each block into exactly one."""
    blocks = _mark_boilerplate(blocks)
    sections = list(_cut([block for block in blocks if not block.aside], is_one_chapter))
    _mark_contents(sections)
    sections = [piece for section in sections for piece in _end_contents(section)]
    sections = list(_keeping_inner_matter(sections))
    _mark_matter(sections, keeps_opening=is_one_chapter)
    _mark_parts(sections)
    for section in sections:
        if not section.reason and not words_in(section.body):
            section.reason = "a heading with no text"
    for reason, run in groupby(blocks, lambda block: block.aside):
        if reason:
            sections.append(ManuscriptSection(body=list(run), reason=reason))
    return sorted((s for s in sections if s.blocks), key=lambda section: section.blocks[0].line)


def _cut(blocks: list[Block], is_one_chapter: bool) -> Iterator[ManuscriptSection]:
    outline = outline_of(blocks, is_one_chapter=is_one_chapter)
    for start, end in pairwise(sorted({0, *outline, len(blocks)})):
        label, own = outline.get(start), blocks[start:end]
        kind, number = (label.kind, label.number) if label else (None, None)
        if label is None or kind is HeadingKind.DOCUMENT:
            length = int(bool(own[0].level) and len(own) > 1)
        else:
            may_have_subtitle = kind is HeadingKind.PART or (kind in _STORY and len(own) > 2)
            has_subtitle = may_have_subtitle and len(own) > 1 and _is_subtitle(own[1])
            length = 2 if has_subtitle and not label.is_titled else 1
        yield ManuscriptSection(own[:length], own[length:], kind, number)


def _is_subtitle(block: Block) -> bool:
    text = plain_title(block.text)
    if block.level or not 0 < block.words <= _MAX_SUBTITLE_WORDS:
        return bool(block.level)
    if ends_sentence(text):
        return text.isupper() and text[0].isalpha() and text.endswith(".")
    return not regex.search(r"[,:;，：\p{Pd}]\W*$", text)


def _mark_contents(sections: list[ManuscriptSection]) -> None:
    """The entries of a contents list look like headings, but come again with the text."""
    is_in_list = False
    followers = [*sections[1:], ManuscriptSection()]
    neighbours = zip([ManuscriptSection(), *sections], followers, strict=False)
    for section, twin, (previous, following) in zip(
        sections, _twins(sections), neighbours, strict=False
    ):
        if section.kind is HeadingKind.PART:
            # Its text may be missing, where only the start of a book is given.
            is_listed = twin is not None or (
                previous.kind is HeadingKind.CONTENTS and not section.prose_words
            )
            is_entry = is_in_list and is_listed and following.kind is not HeadingKind.CHAPTER
        elif section.kind in _STORY:
            is_summary = section.prose_words < min(_MAX_SUMMARY_WORDS, (twin or 0) / 10)
            # The last entry has under it whatever follows the list, and no story begins with it.
            is_entry = is_summary or bool(twin and is_in_list and section.begins_late)
            if section.prose_words and not is_entry:
                return
        else:
            is_entry = section.kind is HeadingKind.CONTENTS
        if is_entry:
            section.kind, section.number, is_in_list = HeadingKind.CONTENTS, None, True


def _twins(sections: list[ManuscriptSection]) -> list[int | None]:
    """For each section, the most prose under any later heading of its kind and number."""
    most: dict[tuple[HeadingKind | None, int | None], int] = {}
    twins = []
    for section in reversed(sections):
        key = section.kind, section.number
        twins.append(most.get(key))
        needs_number = section.kind in (HeadingKind.CHAPTER, HeadingKind.DOCUMENT)
        if section.number is not None or not needs_number:
            most[key] = max(most.get(key, 0), section.prose_words)
    return twins[::-1]


def _end_contents(section: ManuscriptSection) -> list[ManuscriptSection]:
    """A contents list ends where prose begins."""
    if section.kind is not HeadingKind.CONTENTS:
        return [section]
    body = section.body
    end = next((index for index, block in enumerate(body) if block.is_prose), len(body))
    listed = replace(section, body=body[:end], reason="contents")
    return [listed, ManuscriptSection(body=body[end:])] if body[end:] else [listed]


def _keeping_inner_matter(sections: list[ManuscriptSection]) -> Iterator[ManuscriptSection]:
    """A note inside the story stays in its chapter, since nothing shows where the note ends."""
    last = max((i for i, section in enumerate(sections) if section.kind in _STORY), default=0)
    chapter = None
    for index, section in enumerate(sections):
        if chapter and section.kind is HeadingKind.MATTER and index < last:
            chapter.body += section.blocks
        else:
            chapter = section if section.kind in _STORY else None
            yield section


def _mark_matter(sections: list[ManuscriptSection], *, keeps_opening: bool) -> None:
    story = [i for i, s in enumerate(sections) if s.kind in _STORY and words_in(s.body)]
    if not story:
        # With no chapter to end it, a dedication cannot be told from the story after it.
        longest = max(sections, key=lambda section: section.prose_words, default=None)
        for section in sections:
            if section.kind is HeadingKind.MATTER and (section is not longest or keeps_opening):
                section.reason = "front or back matter"
        return
    enough = 1 if sections[story[0]].begins_late else MIN_UNHEADED_WORDS
    for index, section in enumerate(sections):
        is_slight = section.kind is None and section.prose_words < enough
        if section.kind is HeadingKind.MATTER or is_slight:
            section.reason = "front matter" if index < story[0] else "back matter"
        elif section.kind is HeadingKind.DOCUMENT and not section.prose_words:
            section.reason = "a page with no prose"


def _mark_parts(sections: list[ManuscriptSection]) -> None:
    """A part with no chapters is one itself. Otherwise its epigraph opens its first chapter."""
    part = None
    for section, following in pairwise([*sections, ManuscriptSection()]):
        if section.kind is not HeadingKind.PART:
            section.part = part if section.kind is not HeadingKind.EPILOGUE else None
        elif following.kind is HeadingKind.CONTENTS:
            section.reason = "contents"
        else:
            part = section.title
            is_epigraph = words_in(section.body) < MIN_UNHEADED_WORDS
            if is_epigraph and following.kind is HeadingKind.CHAPTER:
                following.body[:0], section.body = section.body, []
            if not section.body:
                section.reason = "the heading of a part"


def _mark_boilerplate(blocks: Sequence[Block]) -> list[Block]:
    texts = [block.text for block in blocks]
    start = next((i + 1 for i, text in enumerate(texts) if _GUTENBERG_START.search(text)), 0)
    if 0 < start < len(texts) and _CREDIT.match(texts[start]):
        start += 1
    end = next((i for i in range(start, len(texts)) if _GUTENBERG_END.search(texts[i])), len(texts))
    return [
        *(replace(block, aside="Project Gutenberg's header") for block in blocks[:start]),
        *blocks[start:end],
        *(replace(block, aside="Project Gutenberg's licence") for block in blocks[end:]),
    ]
