"""What a world's prose has established: its sentences and details, in story order, and searchable.

It is made from the log, in memory, so it is the same for any store, branch or past event.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, Self, TypeAlias

from canonlog.compiler import Detail, Entity, QuotedText, shaped
from canonlog.engine.llm import clip, one_line
from canonlog.engine.reading.sections import Section
from canonlog.engine.store import LAST, Event, Ledger
from canonlog.engine.text import FUNCTION_WORDS, sentence_spans, words

# A word in more texts than this tells little, and would make a search cost more as a book grows.
_MOST_TEXTS_SEARCHED = 3000
# The stemmer knows only English. Elsewhere, words that agree this far count as one.
_STEM_LETTERS = 5


@dataclass(frozen=True)
class Citation:
    """Words of the story, and where they stand. `position` counts sentences from its start."""

    quote: str
    chapter: int | None = None
    line: int | None = None
    file: str | None = None
    seq: int | None = None
    position: int = -1

    @property
    def place(self) -> str:
        """Where a person would look for it."""
        if self.chapter is not None:
            return f"ch. {self.chapter}, line {self.line}"
        return f"event {self.seq}" if self.seq else "the world's state"

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "position"}


@dataclass(frozen=True)
class CitedDetail:
    """A detail, the entities that it is now about, and its source."""

    id: str
    statement: str
    kind: str | None
    about: tuple[str, ...]
    speaker: str | None
    source: Citation
    # The part of the source that states it.
    words: str = ""
    replaced_by: str | None = None

    def to_json(self) -> dict[str, Any]:
        own = {key: value for key, value in vars(self).items() if key != "source"}
        return own | {"about": list(self.about)} | self.source.to_json()


@dataclass(frozen=True)
class CanonSection:
    """A section, and its `sentences` among all. `record` is what `ingest` kept about it."""

    section: Section
    sentences: range
    event: Event | None = None
    record: Mapping[str, Any] = field(default_factory=dict)


class TextIndex:
    """Ranks texts by BM25, in SQLite's FTS5. A text is known by the order in which it was added."""

    def __init__(self, reach: int | None = None) -> None:
        self._reach = reach
        self._waiting: list[tuple[int, str]] = []
        self._size = 0
        self._counts = Counter[str]()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute(
            "CREATE VIRTUAL TABLE texts USING fts5(terms, content='', tokenize='porter ascii')"
        )

    def add(self, text: str) -> None:
        """Add a text. It is indexed by the next search."""
        self._waiting.append((self._size, text))
        self._size += 1

    def search(self, query: str, limit: int, before: int = LAST) -> dict[int, float]:
        """Score the texts that best fit the query's words, best first, among the first `before`."""
        if not min(before, self._size):
            return {}
        rows = [(number, _terms(text)) for number, text in self._waiting]
        self._waiting.clear()
        self._counts.update(term for _, terms in rows for term in set(terms))
        added = ((number, " ".join(terms)) for number, terms in rows)
        self._database.executemany("INSERT INTO texts (rowid, terms) VALUES (?, ?)", added)
        terms = sorted(set(_terms(query)), key=lambda term: (self._counts[term], term))
        most = self._reach or _MOST_TEXTS_SEARCHED
        rare = [term for term in terms if self._counts[term] <= most]
        rare = rare or ([] if self._reach else terms[:1])
        if not rare:
            return {}
        found = self._database.execute(
            "SELECT rowid, -rank FROM texts(?) WHERE rowid < ? ORDER BY rank LIMIT ?",
            (" OR ".join(f'"{term}"' for term in rare), before, limit),
        )
        return dict(found)


def _terms(text: str) -> list[str]:
    telling = (word for word in words(text.replace("_", " ")) if word not in FUNCTION_WORDS)
    return [word if word.isascii() else word[:_STEM_LETTERS] for word in telling]


class Canon:
    """The sections, sentences and details of a story so far.

    With a `reach`, the cost of a search has a bound: it passes over a word that more texts have,
    and `details_about` gives only that many of an entity's first and last.
    """

    def __init__(self, reach: int | None = None) -> None:
        self._reach = reach
        self._times: list[str] = []
        self.sections: list[CanonSection] = []
        self.sentences: list[Citation] = []
        self.details: dict[str, CitedDetail] = {}
        # The entities that a reading created, each with the name and definition that it gave.
        self.discovered: dict[str, Entity] = {}
        self._positions: dict[str, int] = {}
        self._about: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._merged: dict[str, str] = {}
        self._detail_ids: list[str] = []
        self._sentence_index, self._detail_index = TextIndex(reach), TextIndex(reach)

    @classmethod
    def load(cls, ledger: Ledger, at: int | None = None) -> Self:
        """Read a branch, up to an event if one is given. Later corrections count all the same."""
        canon = cls()
        for event in ledger.events():
            canon.take_up_to(event, at)
        return canon

    def take_up_to(self, event: Event, at: int | None) -> None:
        """Take an event that is not after `at`, or that corrects one that is not."""
        if at is None or event.seq <= at:
            self.take(event)
        elif self.details.keys() & set((event.transaction or {}).get("retracts", ())):
            self.take_details(event)

    def take(self, event: Event) -> None:
        """Add an event's text, details and merge. Only a book knows which of its drafts stand."""
        if "book" in event.about:
            return
        if text := (event.transaction or {}).get("text"):
            record = event.about.get("ingest", {})
            section = Section.from_record(text, record)
            if record and section.chapter is None:  # The first release kept only titles.
                is_new = not self.sections or self.sections[-1].section.title != section.title
                section = replace(section, chapter=self.last_chapter + is_new)
            self.add_section(section, event.seq)
            self.settle(event)
        else:
            self.take_details(event)
        if merge := event.about.get("merge"):
            self._merge(merge["keep"], merge["other"])

    def add_section(self, section: Section, seq: int | None = None) -> CanonSection:
        """Add a text, which need not be in the log."""
        first = len(self.sentences)
        for start, end in sentence_spans(section.text):
            quote, position = one_line(section.text[start:end]), len(self.sentences)
            line = section.line_at(start) if section.file else None
            self.sentences.append(
                Citation(quote, section.chapter, line, section.file, seq, position)
            )
            self._positions.setdefault(quote, position)
            self._sentence_index.add(quote)
        self.sections.append(CanonSection(section, range(first, len(self.sentences))))
        return self.sections[-1]

    def add_reading(
        self, section: Section, seq: int, record: Mapping[str, Any], details: Iterable[Detail]
    ) -> None:
        """Add a text that stands at an event, with its cast's `record` and its details."""
        entry = replace(self.add_section(section, seq), record=record)
        self.sections[-1] = entry
        self._add_details(details, seq, entry.sentences, {})

    def settle(self, event: Event) -> None:
        """Note the event that the latest section became, and add its details."""
        record = event.about.get("ingest", {})
        entry = self.sections[-1] = replace(self.sections[-1], event=event, record=record)
        for position in entry.sentences:
            if self.sentences[position].seq is None:
                self.sentences[position] = replace(self.sentences[position], seq=event.seq)
        entities = event.effect.fold(lambda entity_id: None) if record else {}
        for entity_id in event.effect.creates if record else ():
            entity = entities[entity_id] or {}
            self.discovered[entity_id] = {key: entity.get(key) for key in ("name", "definition")}
        self.take_details(event, entry.sentences)

    def take_details(self, event: Event, own: range = range(0)) -> None:
        """Add an event's details, which quote its `own` sentences, and drop those it retracts."""
        transaction = event.transaction or {}
        retracted = {i: self.details.pop(i, None) for i in transaction.get("retracts", ())}
        details = (shaped(Detail, each) for each in transaction.get("details", ()))
        self._add_details(details, event.seq, own, retracted)

    def _add_details(
        self,
        details: Iterable[Detail],
        seq: int,
        own: range,
        retracted: Mapping[str | None, CitedDetail | None],
    ) -> None:
        for detail in details:
            source = self.locate(detail.quote or "", own)
            if corrected := retracted.get(detail.replaces):
                source = corrected.source
            elif earlier := self.details.get(detail.replaces or ""):
                self.details[earlier.id] = replace(earlier, replaced_by=detail.id)
            source = source or Citation(detail.statement, seq=seq)
            about = tuple(detail.about)
            self.details[detail.id] = CitedDetail(
                detail.id,
                one_line(detail.statement),
                detail.kind,
                about,
                detail.speaker,
                source,
                one_line(detail.quote or ""),
            )
            for entity_id in about:
                self._about[entity_id][detail.id] = None
            self._times += [detail.id] * (detail.kind == "time")
            self._detail_ids.append(detail.id)
            self._detail_index.add(f"{detail.statement} {source.quote}")

    @property
    def last_chapter(self) -> int:
        numbers = (entry.section.chapter for entry in reversed(self.sections))
        return next((number for number in numbers if number is not None), 0)

    @property
    def has_manuscript(self) -> bool:
        return any(entry.record for entry in self.sections)

    def locate(self, quote: str, within: range | None = None) -> Citation | None:
        """Find the sentence that is a quote, or one `within` a range in which the quote begins."""
        opening = next((one_line(quote[a:b]) for a, b in sentence_spans(quote)), "")
        if within is None:
            position = self._positions.get(opening)
            return None if position is None else self.sentences[position]
        near = self.sentences[within.start : within.stop] if opening else []
        exactly = (each for each in near if each.quote == opening)
        partly = (each for each in near if opening in each.quote)
        loosely = (each for each in near if QuotedText(each.quote).span(opening))
        return next(chain(exactly, partly, loosely), None)

    def text_before(self, sentence: Citation, tokens: int) -> str:
        """Give the end of what comes before a sentence in its chapter."""
        text = self._joined(sentence, range(max(sentence.position - 2, 0), sentence.position))
        return clip(text[::-1], tokens)[::-1]

    def text_after(self, sentence: Citation, tokens: int) -> str:
        """Give the start of what follows a sentence in its chapter."""
        return clip(
            self._joined(sentence, range(sentence.position + 1, sentence.position + 2)), tokens
        )

    def _joined(self, sentence: Citation, positions: range) -> str:
        near = self.sentences[positions.start : positions.stop] if sentence.position >= 0 else []
        return " ".join(each.quote for each in near if each.chapter == sentence.chapter)

    def details_about(self, entity_id: str) -> list[CitedDetail]:
        """List an entity's details, in story order."""
        ids = self._about.get(entity_id, {})
        if self._reach and len(ids) > self._reach:
            half = self._reach // 2
            ids = dict.fromkeys(chain(islice(ids, half), islice(reversed(ids), half)))
        found = (self.details[i] for i in ids if i in self.details)
        return sorted(found, key=lambda detail: detail.source.position)

    def latest_times(self, count: int, before: int) -> list[CitedDetail]:
        """List the last few details of when things happen, among those before a position."""
        found: dict[str, CitedDetail] = {}
        for detail in filter(None, map(self.details.get, reversed(self._times))):
            if len(found) == count:
                break
            if detail.source.position < before:
                found[detail.id] = detail
        return list(found.values())[::-1]

    def cast_of(self, entry: CanonSection, key: str = "cast") -> list[str]:
        """List those whom a section speaks of, or who are `present` in it, by their IDs now."""
        return [self._merged.get(entity_id, entity_id) for entity_id in entry.record.get(key, ())]

    def search_sentences(self, query: str, limit: int, before: int = LAST) -> dict[Citation, float]:
        """Score the sentences that best fit a query, among those before a position."""
        found = self._sentence_index.search(query, limit, before)
        return {self.sentences[position]: score for position, score in found.items()}

    def search_details(self, query: str, limit: int) -> dict[CitedDetail, float]:
        """Score the details that best fit a query, by their statements and their quotes."""
        found = {self._detail_ids[n]: s for n, s in self._detail_index.search(query, limit).items()}
        return {self.details[i]: score for i, score in found.items() if i in self.details}

    def _merge(self, keep: str, other: str) -> None:
        self._merged = {old: keep if new == other else new for old, new in self._merged.items()}
        self._merged[other] = keep
        self._about[keep] |= self._about.pop(other, {})
        for detail in list(self.details.values()):
            if other in (*detail.about, detail.speaker):
                about = tuple(dict.fromkeys(keep if i == other else i for i in detail.about))
                speaker = keep if detail.speaker == other else detail.speaker
                self.details[detail.id] = replace(detail, about=about, speaker=speaker)


# Reads a branch up to an event, as `Canon.load` does.
CanonLoader: TypeAlias = Callable[[Ledger, int | None], Canon]
