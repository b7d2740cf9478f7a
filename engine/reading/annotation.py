"""A story's texts with what was read in them, each detail and finding at its place in a text."""

from bisect import bisect_right
from collections import defaultdict
from functools import cached_property
from typing import Any

from canonlog.compiler import QuotedText
from canonlog.engine.reading.bible import heading_of
from canonlog.engine.reading.canon import Canon, CanonSection, Citation, CitedDetail
from canonlog.engine.reading.fields import StateCopy, nameable_types
from canonlog.engine.reading.findings import Finding, still_open
from canonlog.engine.reading.ingest_plan import Depth
from canonlog.engine.reading.linting import Lint
from canonlog.engine.reading.sections import Span
from canonlog.engine.store import Ledger
from canonlog.engine.text import sentence_spans

# A detail's words may run on from the sentence in which they begin.
_SENTENCES_QUOTED = 3


def annotate(ledger: Ledger, canon: Canon, lint: Lint | None = None) -> dict[str, Any]:
    """Give the `sections` of a story, its `details`, and its open `findings`, as plain data.

    A place in the text is a section's index and a `span` of code points. With a `lint`, its draft
    is added to `canon`, and the findings are the draft's.
    """
    with ledger.view() as (_, domain, state):
        types = nameable_types(domain, state.ids())
        copy = StateCopy.for_text("", domain, state)
    drafts = [canon.add_section(chapter) for chapter in lint.draft] if lint else []
    story = _Story(canon, copy)
    if lint:
        findings = list(lint.diagnostics)
    else:
        findings = still_open(ledger, (f for each in canon.sections for f in Finding.all_in(each)))
    sections = [story.section(entry) for entry in canon.sections]
    for section in sections[len(sections) - len(drafts) :]:
        section |= {"origin": "draft", "present": [], "checked": not (lint and lint.unchecked)}
    return {
        "headings": {name: heading_of(name) for name in types},
        "sections": sections,
        "details": list(map(story.detail, canon.details.values())),
        "findings": [story.finding(found, is_of_draft=bool(lint)) for found in findings],
    }


class _Story:
    def __init__(self, canon: Canon, copy: StateCopy) -> None:
        self._canon, self._copy = canon, copy
        self._starts = [entry.sentences.start for entry in canon.sections]
        self._spans: list[Span] = [
            span for entry in canon.sections for span in sentence_spans(entry.section.text)
        ]

    def section(self, entry: CanonSection) -> dict[str, Any]:
        section, is_ingested = entry.section, bool(entry.event and entry.record)
        first = self._canon.sentences[entry.sentences.start] if entry.sentences else None
        if "cast" in entry.record:
            cast, present = self._canon.cast_of(entry), self._canon.cast_of(entry, "present")
        else:  # No model has said who is there, so all whom it names are taken to be.
            cast = present = list(self._copy.names.named(section.text))
        return {
            "seq": entry.event.seq if entry.event else first and first.seq,
            "origin": "manuscript" if is_ingested else "scene",
            "file": section.file,
            "chapter": section.chapter,
            "title": section.title,
            "text": section.text,
            "sentences": self._spans[entry.sentences.start : entry.sentences.stop],
            "lines": [self._canon.sentences[position].line for position in entry.sentences],
            "cast": cast,
            "present": present,
            "checked": entry.record.get("depth") == Depth.CHECKED,
        }

    def detail(self, detail: CitedDetail) -> dict[str, Any]:
        keys = ("id", "statement", "kind", "about", "speaker", "replaced_by")
        place = self._place(detail.source.position, detail.words)
        return {key: getattr(detail, key) for key in keys} | {"seq": detail.source.seq, "at": place}

    def finding(self, found: Finding, *, is_of_draft: bool) -> dict[str, Any]:
        sentence = Citation(found.quote or "", found.chapter, found.line)
        other = found.against or Citation("")
        return found.to_json() | {
            "at": self._place(self._position(sentence, is_of_draft), found.words),
            "against_at": self._place(self._position(other, is_of_draft and other.seq is None)),
        }

    def _position(self, cited: Citation, is_of_draft: bool) -> int:
        """The same words may stand in several places, as in a chapter and in a new draft of it."""
        alike = (s for s in self._by_quote.get(cited.quote, ()) if (s.seq is None) == is_of_draft)
        nearest = sorted(alike, key=lambda s: (s.chapter != cited.chapter, s.line != cited.line))
        return nearest[0].position if nearest else -1

    @cached_property
    def _by_quote(self) -> dict[str, list[Citation]]:
        found = defaultdict(list)
        for sentence in self._canon.sentences:
            found[sentence.quote].append(sentence)
        return found

    def _place(self, position: int, words: str | None = None) -> dict[str, Any] | None:
        """Where some words of a sentence are, or else the whole of it."""
        if position < 0:
            return None
        index = bisect_right(self._starts, position) - 1
        entry, (start, end) = self._canon.sections[index], self._spans[position]
        last = min(position + _SENTENCES_QUOTED, entry.sentences.stop) - 1
        found = QuotedText(entry.section.text[start : self._spans[last][1]]).span(words or "")
        if found and start + found[0] < end:
            start, end = start + found[0], start + found[1]
        return {"section": index, "span": (start, end)}
