"""Choose what a model is shown of a whole story: the notes that bear on a text, within a budget.

Notes come from three sources, since each misses what another finds: all that is known of those who
are in the text, details that share its words, and earlier sentences that do. The budget is fixed,
so a check costs the same at any length of book. What they all miss, the model can ask to look up.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import NamedTuple, TypeVar

from canonlog.compiler import COMMON_FIELDS, members
from canonlog.engine.llm import clip, estimate_tokens
from canonlog.engine.reading.canon import Canon, Citation, CitedDetail
from canonlog.engine.reading.fields import StateCopy, wording_of
from canonlog.engine.store import LAST
from canonlog.engine.text import sentence_spans

T = TypeVar("T")

# Of the budget, for the details of those in play, details alike in words, and such sentences.
_SHARES = (0.55, 0.25, 0.2)
_DETAILS_PER_LOOKUP, _SENTENCES_PER_LOOKUP = 5, 2
_HITS_PER_SENTENCE, _SEARCHED = 6, 60
_LONGEST_NOTE = 90
# What lasts is likelier to be contradicted than what merely happened.
_WEIGHTS = {"trait": 1.3, "event": 0.4, "time": 0.6}
_RECENT_TIMES = 4


class Note(NamedTuple):
    """A line that a model may cite: a detail, an earlier sentence, or a value of the state."""

    text: str
    source: Citation
    detail: CitedDetail | None = None
    object: str | None = None
    field: str | None = None


@dataclass
class Evidence:
    """Notes in story order. The first is cited as 1."""

    notes: list[Note] = field(default_factory=list)

    @property
    def lines(self) -> list[str]:
        """The notes as a prompt has them, under their chapters."""
        lines, chapter = [], None
        for number, note in enumerate(self.notes, start=1):
            if note.source.chapter != chapter:
                chapter = note.source.chapter
                lines.append("(Later)" if chapter is None else f"(Chapter {chapter})")
            lines.append(f"{number}. {note.text}")
        return lines

    def cited(self, number: object) -> Note | None:
        """Give the note of a number, or None if there is no such."""
        is_listed = type(number) is int and 1 <= number <= len(self.notes)
        return self.notes[number - 1] if is_listed and isinstance(number, int) else None


def gather_evidence(
    canon: Canon,
    copy: StateCopy,
    text: str,
    in_play: Sequence[str],
    tokens: int,
    *,
    before: int = LAST,
    admits: Callable[[Note], bool] = lambda note: True,
) -> Evidence:
    """Gather notes on a text, from the sentences `before` a position and from the state."""
    queries = [text[start:end] for start, end in sentence_spans(text)]
    limit = max(_HITS_PER_SENTENCE, _SEARCHED // max(len(queries), 1))
    alike = _by_turns(canon.search_details(query, limit) for query in queries)
    said = _by_turns(canon.search_sentences(query, limit, before) for query in queries)
    known = _interleaved(_known_of(canon, i, alike) for i in in_play)
    times = canon.latest_times(_RECENT_TIMES, before)
    sources: list[Iterator[Note]] = [
        chain(
            _stated(canon, copy, in_play),
            (detail_note(d, copy) for d in chain(times, known)),
        ),
        (detail_note(detail, copy) for detail in alike),
        map(_sentence_note, said),
    ]
    sources = [(n for n in each if n.source.position < before and admits(n)) for each in sources]
    chosen: dict[str, Note] = {}
    left = float(tokens)
    # What one source leaves of its share, the others take up in the second round.
    for source, share in zip(sources * 2, (*_SHARES, 1, 1, 1), strict=True):
        left -= _take(source, chosen, min(left, share * tokens))
    return Evidence(sorted(chosen.values(), key=lambda note: note.source.position))


def look_up(
    canon: Canon,
    copy: StateCopy,
    searches: Iterable[str],
    tokens: int,
    *,
    before: int,
    seen: Evidence,
) -> Evidence:
    """Gather a few notes for each of a model's own searches, beyond those that it has `seen`."""
    shown, found = {note.text for note in seen.notes}, []

    def best(notes: Iterable[Note], count: int) -> list[Note]:
        return [n for n in notes if n.source.position < before and n.text not in shown][:count]

    for search in searches:
        named, scores = copy.names.named(search).keys(), canon.search_details(search, _SEARCHED)
        ranked = sorted(scores, key=lambda d: -scores[d] * (2 if named & {*d.about} else 1))
        details = best((detail_note(detail, copy) for detail in ranked), _DETAILS_PER_LOOKUP)
        quoted = {note.source for note in details}
        said = (s for s in canon.search_sentences(search, _SEARCHED, before) if s not in quoted)
        found.append(details + best(map(_sentence_note, said), _SENTENCES_PER_LOOKUP))
    chosen: dict[str, Note] = {}
    _take(_interleaved(found), chosen, tokens)
    return Evidence(sorted(chosen.values(), key=lambda note: note.source.position))


def detail_note(detail: CitedDetail, copy: StateCopy) -> Note:
    """Write a detail as a note, with who says it, and whether it has since changed."""
    remarks = [f"says {copy.in_words(detail.speaker)}"] * bool(detail.speaker)
    remarks += ["no longer so"] * bool(detail.replaced_by)
    text = clip(detail.statement, _LONGEST_NOTE) + "".join(f" ({each})" for each in remarks)
    return Note(text, detail.source, detail, next(iter(detail.about), None))


def _sentence_note(sentence: Citation) -> Note:
    return Note(f'"{clip(sentence.quote, _LONGEST_NOTE)}"', sentence)


def _take(source: Iterator[Note], chosen: dict[str, Note], tokens: float) -> int:
    """Move notes from a source while they fit, and give what they cost."""
    spent, chapters = 0, {note.source.chapter for note in chosen.values()}
    for note in source:
        if note.text not in chosen:
            cost = estimate_tokens(note.text) + 5 + 9 * (note.source.chapter not in chapters)
            if spent + cost > tokens:
                break
            chosen[note.text], spent = note, spent + cost
            chapters.add(note.source.chapter)
    return spent


def _by_turns(rankings: Iterable[dict[T, float]]) -> dict[T, float]:
    """Each item with its best score. A query's later hits count for less than its first."""
    best: dict[T, float] = {}
    for ranking in rankings:
        for rank, (item, score) in enumerate(ranking.items()):
            best[item] = max(best.get(item, 0), score / (1 + rank / 4))
    return dict(sorted(best.items(), key=lambda pair: -pair[1]))


def _known_of(canon: Canon, entity_id: str, alike: dict[CitedDetail, float]) -> list[CitedDetail]:
    """An entity's details: where it was last, then those that last or are like the text."""
    details = canon.details_about(entity_id)
    last_seen = [d for d in details if d.kind == "whereabouts" and d.about[0] == entity_id][-2:]

    def worth(numbered: tuple[int, CitedDetail]) -> float:
        number, detail = numbered
        from_an_end = min(number, len(details) - 1 - number)
        own = 1 if detail.about[0] == entity_id else 0.5
        lasting = _WEIGHTS.get(detail.kind or "", 1) * own
        return lasting + (detail in last_seen) + 0.5 / (1 + from_an_end) + alike.get(detail, 0) / 10

    return [detail for _, detail in sorted(enumerate(details), key=worth, reverse=True)]


def _interleaved(lists: Iterable[list[T]]) -> Iterator[T]:
    """One of each in turn, so that a short list is taken whole before a long one is."""
    return filter(None, chain.from_iterable(zip_longest(*lists)))


def _stated(canon: Canon, copy: StateCopy, in_play: Sequence[str]) -> Iterator[Note]:
    """Definitions and fixed values. A field that prose can change is the compiler's to judge."""
    for entity_id in in_play:
        if entity_id in canon.discovered:  # Its definition is a model's, and no part of the text.
            continue
        for name, value in copy.entities[entity_id].items():
            wording = wording_of(copy.domain, entity_id, name, value)
            is_fixed = wording.field.kind == "text" and not (
                wording.is_read or wording.field.hidden
            )
            if name == "definition" and value:
                text = f"{copy.in_words(entity_id)}: {copy.in_words(value)}"
            elif is_fixed and name not in COMMON_FIELDS and members(value):
                text = copy.statement(entity_id, name, value)
            else:
                continue
            yield Note(clip(text, 2 * _LONGEST_NOTE), Citation(text), None, entity_id, name)
