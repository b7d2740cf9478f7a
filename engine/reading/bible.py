"""The story bible: who and what is in a story, what is known of each, and where it is told."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import TypeAlias

from canonlog.compiler import Entity, Resolver, all_entities, fold, members, type_of
from canonlog.engine.errors import InputError
from canonlog.engine.reading.canon import Canon, CanonLoader, Citation, CitedDetail
from canonlog.engine.reading.fields import StateCopy, nameable_types, readable
from canonlog.engine.reading.findings import Finding, still_open
from canonlog.engine.store import Ledger, as_input_error, checked_text
from canonlog.engine.text import (
    DOCUMENT_WRITERS,
    STDOUT,
    Document,
    DocumentLine,
    known_names,
    new_file,
    without_article,
)

# The shipped story domain's types. Any other is listed under its own name.
_HEADINGS = {"char": "People", "loc": "Places", "obj": "Things", "fact": "Secrets"}
# The order of an entry's details.
_KINDS = {
    "trait": "Traits",
    "relation": "Relations",
    "history": "History",
    "whereabouts": "Whereabouts",
    "object": "Objects",
    "knowledge": "Knowledge",
    "event": "Events",
}
_IN_TIME, _OF_BOTH_PARTIES = ("event", "time"), ("relation", "object")
_QUOTE_LENGTH = 140

# Under each heading, its entries.
_Parts: TypeAlias = dict[str, list[list[DocumentLine]]]


def write_bible(
    ledger: Ledger,
    path: Path,
    title: str,
    *,
    at: int | None = None,
    force: bool = False,
    load: CanonLoader = Canon.load,
) -> dict[str, int]:
    """Write the bible as Markdown or DOCX, by the file's name. Gives the size of each part."""
    write = DOCUMENT_WRITERS.get(".md" if path == STDOUT else path.suffix.lower())
    if write is None:
        raise InputError(f"{path} names no format: end it with .md or .docx")
    parts = _parts(load(ledger, at), ledger, at)
    with new_file(path, force=force) as stream:
        write(_document(title, parts), stream)
    return {heading.lower(): len(entries) for heading, entries in parts.items()}


def bible_markdown(
    ledger: Ledger,
    title: str,
    entity: str | None = None,
    *,
    at: int | None = None,
    load: CanonLoader = Canon.load,
) -> str:
    """Give the bible as Markdown, or only one entity's entry."""
    stream = io.BytesIO()
    DOCUMENT_WRITERS[".md"](_document(title, _parts(load(ledger, at), ledger, at, entity)), stream)
    return stream.getvalue().decode()


def _parts(canon: Canon, ledger: Ledger, at: int | None, only: str | None = None) -> _Parts:
    with ledger.view(at) as (_, domain, state), as_input_error():
        types = nameable_types(domain, state.ids())
        only = None if only is None else Resolver(state)(checked_text(only, "the entity"))
        entities = {i: e for i, e in all_entities(state) if type_of(i) in types or i == only}
    bible = _Bible(canon, StateCopy(domain, entities))
    if only:
        return {heading_of(type_of(only)): [bible.entry(only)]}
    parts = {heading_of(name): list(bible.entries(name)) for name in types}
    parts |= {"Timeline": list(bible.timeline()), "Spellings": list(bible.spellings())}
    findings = (found for entry in canon.sections for found in Finding.all_in(entry))
    return parts | {"Queries": list(map(_query, still_open(ledger, findings)))}


def heading_of(type_name: str) -> str:
    """Give the heading under which a type's entities are listed."""
    return _HEADINGS.get(type_name, type_name.capitalize())


def _document(title: str, parts: _Parts) -> Document:
    lines: list[DocumentLine] = []
    for heading, entries in parts.items():
        if entries:
            lines += chain([DocumentLine(heading, "Heading 1")], *entries)
    return Document(title, lines)


class _Bible:
    def __init__(self, canon: Canon, copy: StateCopy) -> None:
        self._canon, self._copy = canon, copy
        self._chapters: defaultdict[str, set[int]] = defaultdict(set)
        for entry in canon.sections:
            for entity_id in canon.cast_of(entry):
                self._chapters[entity_id].add(entry.section.chapter or 0)

    def entries(self, type_name: str) -> Iterator[list[DocumentLine]]:
        """Those of whom most is told come first."""
        ids = [i for i in self._copy.entities if type_of(i) == type_name]
        return map(self.entry, sorted(ids, key=lambda i: -len(self._canon.details_about(i))))

    def entry(self, entity_id: str) -> list[DocumentLine]:
        heading = DocumentLine(self._copy.in_words(entity_id), "Heading 2")
        summary = " ".join(f"{part[0].upper()}{part[1:]}." for part in self._summary(entity_id))
        return [heading, *[DocumentLine(summary)] * bool(summary), *self._details(entity_id)]

    def timeline(self) -> Iterator[list[DocumentLine]]:
        """Each chapter's dates and events, and whatever is about nobody."""
        told = [d for d in self._canon.details.values() if d.kind in _IN_TIME or not d.about]
        told.sort(key=lambda detail: detail.source.position)
        for chapter, details in groupby(told, lambda detail: detail.source.chapter):
            lines = [
                DocumentLine("Other" if chapter is None else f"Chapter {chapter}", "Heading 2")
            ]
            for detail in details:
                lead, aside = "When:" if detail.kind == "time" else "", f"({detail.source.place})"
                lines.append(self._line(detail)._replace(lead=lead, aside=aside))
            yield lines

    def spellings(self) -> Iterator[list[DocumentLine]]:
        """Every proper name as the text has it, and whose it is."""
        copy = self._copy
        names = {
            (fold(without_article(name)), name, copy.in_words(i))
            for i, entity in copy.entities.items()
            for name in known_names(i, entity)
            if not without_article(name).islower() and not copy.is_secret(i)
        }
        for _, name, owner in sorted(names):
            yield [DocumentLine(name, "List Bullet", aside="" if name == owner else f"({owner})")]

    def _summary(self, entity_id: str) -> Iterator[str]:
        copy, entity = self._copy, self._copy.entities[entity_id]
        if who := copy.in_words(entity.get("definition") or "").rstrip("."):
            yield who
        if aliases := known_names(entity_id, entity)[1:]:
            yield f"Also called: {'; '.join(aliases)}"
        if chapters := self._chapters[entity_id]:
            yield f"In chapter{'s' if len(chapters) > 1 else ''} {_ranges(chapters)}"
        if values := list(self._last_values(entity_id, entity)):
            yield f"When last seen: {'; '.join(values)}"
        entity_type = copy.domain.schema.types.get(type_of(entity_id))
        for name in entity_type.known_through if entity_type else ():
            holders = [
                i for i, each in copy.entities.items() if entity_id in members(each.get(name))
            ]
            if holders:
                yield f"Who {name} it: {copy.in_words(holders)}"

    def _last_values(self, entity_id: str, entity: Entity) -> Iterator[str]:
        """Who has a secret is told under the secret."""
        copy = self._copy
        for field in (each.field for each in readable(copy.domain, entity_id, entity)):
            value = entity.get(field.name)
            is_secret = any(copy.is_secret(target) for target in field.targets)
            if members(value) and value != field.default and not is_secret:
                yield copy.statement(entity_id, field.name, value)

    def _details(self, entity_id: str) -> Iterator[DocumentLine]:
        """By kind. What merely happens is left to the timeline, unless it is all that is known."""
        details = self._canon.details_about(entity_id)
        own = [d for d in details if d.about[0] == entity_id or d.kind in _OF_BOTH_PARTIES]
        own = [detail for detail in own if detail.kind not in _IN_TIME] or details
        for kind in dict.fromkeys([*_KINDS, *(detail.kind or "" for detail in own)]):
            if alike := [detail for detail in own if (detail.kind or "") == kind]:
                yield DocumentLine("", lead=_KINDS.get(kind) or kind.capitalize() or "Other")
                yield from map(self._line, alike)

    def _line(self, detail: CitedDetail) -> DocumentLine:
        said = [detail.statement]
        if detail.speaker:
            said.append(f"So says {self._copy.in_words(detail.speaker)}.")
        if later := self._canon.details.get(detail.replaced_by or ""):
            said.append(f"No longer so from {later.source.place}.")
        return DocumentLine(
            " ".join(said), "List Bullet", aside=_cited(detail.source, detail.words)
        )


def _query(found: Finding) -> list[DocumentLine]:
    aside = _cited(Citation(found.quote or "", found.chapter, found.line), found.words or "")
    aside += f" against {_cited(found.against)}" if found.against else ""
    return [DocumentLine(found.message, "List Bullet", found.id, aside)]


def _cited(source: Citation, words: str = "") -> str:
    """A long sentence is cut down to what stands around the words that count."""
    quote = source.quote
    if len(quote) > _QUOTE_LENGTH:
        middle = max(quote.find(words), 0) + len(words) // 2
        start = min(max(middle - _QUOTE_LENGTH // 2, 0), len(quote) - _QUOTE_LENGTH)
        part = quote[start : start + _QUOTE_LENGTH]
        part = "…" + part.split(" ", 1)[-1] if start else part
        quote = part if start + _QUOTE_LENGTH == len(quote) else part.rsplit(" ", 1)[0] + "…"
    return f"“{quote}” ({source.place})"


def _ranges(numbers: Iterable[int]) -> str:
    """Write 1, 2, 3, 5 as a range and a number."""
    runs = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return ", ".join(f"{s[0]}–{s[-1]}" if len(s) > 1 else str(s[0]) for s in spans)
