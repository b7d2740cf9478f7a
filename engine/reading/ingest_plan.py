"""What an ingest must do to bring a world up to date with a manuscript, and what that will take."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import takewhile
from typing import NamedTuple

from canonlog.engine.llm import Price, estimate_tokens
from canonlog.engine.reading.alignment import EarlierReading, PlannedSection, align
from canonlog.engine.reading.canon import Canon, CanonSection
from canonlog.engine.reading.checking import EXCERPT_TOKENS
from canonlog.engine.store import Ledger
from canonlog.engine.text import Manuscript, count_words

# Of a usual call, in tokens: a reading beside its text, and a check with no evidence or with all.
_READING_PROMPT, _READING_REPLY = 1500, 300
_BARE_CHECK, _FULL_CHECK, _CHECK_REPLY = 1800, 4800, 250
_FOLLOW_UP = (2500, 20)


class Depth(IntEnum):
    """How far a section got. It is stored with the section."""

    TEXT_KEPT = 0
    READ_BY_A_SMALL_MODEL = 1
    READ = 2
    CHECKED = 3

    @classmethod
    def of(cls, earlier: EarlierReading | None) -> "Depth":
        """Give that of an earlier reading, if there is one."""
        return cls(earlier.entry.record.get("depth", 0) if earlier else 0)


@dataclass(frozen=True)
class IngestOptions:
    """How a manuscript is read. By default it may `discover` if the world began with no cast."""

    discover: bool | None = None
    check: bool = True
    workers: int = 1
    max_cost: float | None = None
    max_tokens: int | None = None
    prices: Mapping[str, Price] = field(default_factory=dict)


class IngestEstimate(NamedTuple):
    """What a run will take. A small model's calls cannot be told, nor a cost with no price."""

    sections: int
    words: int
    calls: int | None = None
    tokens: int | None = None
    cost: float | None = None


class IngestPlan:
    """The sections that a run must write, and the event, `start`, that they follow."""

    def __init__(
        self, ledger: Ledger, manuscript: Manuscript, *, check: bool, is_small: bool
    ) -> None:
        self.ledger, self.head = ledger, ledger.head().seq
        self.canon = Canon.load(ledger, self.head)
        self.depth = Depth.CHECKED if check else Depth.READ
        if is_small:
            self.depth = Depth.READ_BY_A_SMALL_MODEL
        notes = ledger.notes("ingests")
        unfinished = Canon.load(Ledger(ledger.store, notes[-1]["onto"])) if notes else None
        story = align(manuscript, self.canon, unfinished)
        logged = [entry for entry in self.canon.sections if entry.record]
        standing = list(takewhile(self._stands, zip(story, logged, strict=False)))
        # Those of the manuscript's sections that the log has just as they are.
        self.standing = [entry for planned, entry in standing if planned.is_given]
        self.to_write = story[len(standing) :]
        outdated = (entry.event.seq - 1 for entry in logged[len(standing) :] if entry.event)
        self.start = next(outdated, self.head)

    def must_read(self, planned: PlannedSection) -> bool:
        """Tell whether a section lacks a reading as good as this run can give it."""
        depth = Depth.of(planned.earlier)
        return depth < min(self.depth, Depth.READ) and (planned.is_given or not depth)

    def must_check(self, planned: PlannedSection) -> bool:
        """Tell whether a section is to be checked in full."""
        is_due = self.depth is Depth.CHECKED and Depth.of(planned.earlier) < Depth.CHECKED
        return is_due and (planned.is_given or self.must_read(planned))

    def estimate(self, price: Price | None) -> IngestEstimate:
        """Work out the calls and tokens from the sizes of the texts.

        What an edit reaches later in the story, and second looks, are not known beforehand.
        """
        unread = [each.section for each in self.to_write if self.must_read(each)]
        words = sum(count_words(section.text) for section in unread)
        if self.depth is Depth.READ_BY_A_SMALL_MODEL:
            return IngestEstimate(len(unread), words)
        sizes = [estimate_tokens(section.text) for section in unread]
        calls = [(_READING_PROMPT + size, _READING_REPLY + size * 2 // 3) for size in sizes]
        known = sum(estimate_tokens(each.section.text) for each in self.standing)
        for planned in self.to_write:
            if self.must_check(planned):
                check = (min(_BARE_CHECK + known, _FULL_CHECK), _CHECK_REPLY)
                calls += [check, *[_FOLLOW_UP] * (known > _FULL_CHECK)] * len(
                    planned.section.split(EXCERPT_TOKENS)
                )
            known += estimate_tokens(planned.section.text)
        prompt, reply = sum(call[0] for call in calls), sum(call[1] for call in calls)
        cost = price.of(prompt, reply) if price else None
        return IngestEstimate(len(unread), words, len(calls), prompt + reply, cost)

    def _stands(self, pair: tuple[PlannedSection, CanonSection]) -> bool:
        planned, entry = pair
        logged = replace(planned, earlier=EarlierReading(self.canon, entry))
        is_due = planned.is_given and (self.must_read(logged) or self.must_check(logged))
        # The same file may be given by another path.
        is_same = replace(planned.section, file=entry.section.file) == entry.section
        return is_same and planned.section.file_name == entry.section.file_name and not is_due
