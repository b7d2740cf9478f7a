"""How much a planner may put in a reply. Its prompt, its schema and its parser share these."""

from dataclasses import dataclass, replace
from typing import Self

from canonlog.engine.book.plan import MAX_IN_PLAY
from canonlog.engine.llm import Model

# The most characters in each kind of text, for any model.
WORD, NAME, PHRASE, SENTENCE, PARAGRAPH = 30, 80, 120, 200, 400

_LONG_BOOK, _VERY_LONG_BOOK = 8_000, 60_000
# What the summaries or instructions of one reply may come to.
_CHARACTERS_IN_ALL = 5000


@dataclass(frozen=True)
class PlanCaps:
    """The longest of each text and list. The defaults suit a small model."""

    is_small: bool = True
    definition: int = SENTENCE
    # Of an arc's summary, a chapter's purpose or a beat's instruction.
    account: int = PARAGRAPH
    in_play: int = 6
    members: int = 3
    steps_of_an_arc: int = 3
    steps_of_a_chapter: int = 4
    steps_of_a_beat: int = 3

    @classmethod
    def of(cls, model: Model) -> Self:
        """Return the caps that suit a model."""
        return (
            cls() if model.capabilities.is_small else cls(False, 400, 1000, MAX_IN_PLAY, 8, 5, 6, 8)
        )

    def for_parts(self, count: int) -> Self:
        """Return them for a reply of so many parts, which must all fit in it."""
        return replace(self, account=min(self.account, max(_CHARACTERS_IN_ALL // count, PARAGRAPH)))

    def cast_scale(self, words: int) -> int:
        """Return how many times its domain's `cast` a book's Bible may have."""
        if self.is_small:
            return 1 + (words >= _LONG_BOOK) + (words >= _VERY_LONG_BOOK)
        return 2 + (words >= _LONG_BOOK)
