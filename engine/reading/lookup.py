"""Look things up in a story with no model: sentences, details, and where chapters end."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from canonlog.compiler import Domain
from canonlog.engine.errors import InputError
from canonlog.engine.reading.canon import Canon, CanonLoader, Citation, CitedDetail
from canonlog.engine.reading.sections import Section
from canonlog.engine.store import (
    FieldChange,
    Ledger,
    as_input_error,
    field_history,
    known_id,
    split_target,
)
from canonlog.engine.text import words


def search_text(canon: Canon, query: str, limit: int) -> list[Citation]:
    """Find the sentences that best fit some words. Those with the very phrase come first."""
    phrase = f" {' '.join(words(query))} "
    if not phrase.strip():
        raise InputError("there is no word to search for")
    exact = (each for each in canon.sentences if phrase in f" {' '.join(words(each.quote))} ")
    return list(dict.fromkeys([*exact, *canon.search_sentences(query, limit)]))[:limit]


def details_of(
    ledger: Ledger, entity: str, at: int | None, load: CanonLoader = Canon.load
) -> list[CitedDetail]:
    """List an entity's details in story order. `ID.FIELD` has none."""
    entity, field = split_target(ledger, entity)
    if field:
        return []
    with ledger.view(at) as view, as_input_error():
        entity_id = known_id(view.state, entity)
    return load(ledger, at).details_about(entity_id)


def with_chapters(ledger: Ledger, history: Sequence[FieldChange]) -> list[FieldChange]:
    """Give each change that was read from a manuscript its chapter and line."""

    @cache
    def section_at(seq: int) -> Section | None:
        event = ledger.event(seq)
        record = event.about.get("ingest")
        return record and Section.from_record((event.transaction or {})["text"], record)

    return [
        replace(change, chapter=section.chapter, line=section.line_at((change.span or (0, 0))[0]))
        if (section := section_at(change.seq))
        else change
        for change in history
    ]


def chapters_read(ledger: Ledger, at: int | None = None) -> int:
    """Give the number of the last chapter that was ingested, or 0."""
    for seq in range(ledger.head().seq if at is None else at, 0, -1):
        if record := ledger.event(seq).about.get("ingest"):
            return int(record.get("number") or Canon.load(ledger, seq).last_chapter)
    return 0


def end_of_chapter(ledger: Ledger, number: int) -> int:
    """Give a chapter's last event: as it was ingested, or else by the domain's own count."""
    sections = (each for each in Canon.load(ledger).sections if each.record)
    ends = {each.section.chapter: each.event.seq for each in sections if each.event}
    if number not in (ends := ends or dict(_counted_ends(ledger))):
        known = sorted(filter(None, ends)) or [0]
        runs = f"its chapters run from {known[0]} to {known[-1]}" if ends else "it has none"
        raise InputError(f"this world has no chapter {number}: {runs}")
    return ends[number]


def chapter_clock(domain: Domain) -> tuple[str, str] | None:
    """Give the entity and field in which a domain counts chapters, if it does."""
    clock, _, name = str((domain.document.get("book") or {}).get("chapter", "")).rpartition(".")
    return (clock, name) if clock else None


def _counted_ends(ledger: Ledger) -> Iterator[tuple[int | None, int]]:
    with ledger.view() as (head, domain, _):
        clock = chapter_clock(domain)
    changes = field_history(ledger, *clock) if clock else []
    ends = [*(change.seq - 1 for change in changes[1:]), head]
    return zip((change.new for change in changes), ends, strict=False)
