"""What every format is read into, before any chapter is looked for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from canonlog.engine.text.sentences import count_words, ends_sentence

# Less prose than this, under no chapter's heading, is a dedication or an epigraph.
MIN_UNHEADED_WORDS = 150

_NUMBERED_ENTRY = re.compile(r"\W*+(?:\d+[.):]?|[IVXLC]+[.):])\s")


class CutReason(StrEnum):
    """What an author keeps in the file but out of the text. Not even a draft has it."""

    COMMENT = "a comment"
    HIDDEN = "hidden text"
    STRUCK = "struck-out text"
    METADATA = "metadata"


@dataclass(frozen=True)
class Block:
    """A paragraph or a heading."""

    text: str
    line: int
    level: int | None = None
    """From 1 down, if the format marks it as a heading."""
    aside: str | None = None
    """What it is, if it is known to be no part of the story."""
    document: int = 0
    """Which of an e-book's inner files holds it."""

    @cached_property
    def words(self) -> int:
        return count_words(self.text)

    @cached_property
    def is_prose(self) -> bool:
        is_entry = _NUMBERED_ENTRY.match(self.text) or self.text.isupper()
        leads_on = self.text.rstrip("\"'”’ ").endswith((":", "—", "--"))
        return (ends_sentence(self.text) or leads_on) and not is_entry


def tidy(text: str) -> str:
    """Drop soft hyphens and spare spaces, as a page would show the text."""
    return re.sub(" +", " ", text).replace("\xad", "").strip()


def words_in(blocks: Iterable[Block]) -> int:
    """Count the words of some blocks."""
    return sum(block.words for block in blocks)
