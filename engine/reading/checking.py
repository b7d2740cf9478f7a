"""Have a model read a text in excerpts, each beside its evidence, and say outright what conflicts.

Its conflicts are only suspects, as are those of `violations.py` and `slips.py`. All of them go on
to `second_look.py`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, islice

from canonlog.compiler import Diagnostic, Invalid
from canonlog.engine.llm import Model, run_all
from canonlog.engine.reading.canon import Canon, CanonSection
from canonlog.engine.reading.evidence import Evidence, Note, gather_evidence, look_up
from canonlog.engine.reading.fields import StateCopy
from canonlog.engine.reading.findings import NOT_READ, Finding, Suspect
from canonlog.engine.reading.prompts import CHANGE, CONFLICT_KINDS, Passage
from canonlog.engine.reading.reader import read_passage
from canonlog.engine.reading.reading import Reading
from canonlog.engine.text import sentence_spans

# About 850 words of English, or half a section. A shorter one has more evidence for each sentence.
EXCERPT_TOKENS = 1400
NOT_CHECKED_BY_A_SMALL_MODEL = (
    "A small model cannot judge continuity, so traits, relations, knowledge, time and retold "
    "events were not checked, and no details were recorded. What it finds is only a warning. For "
    "a full check, give a larger model with --model."
)

_NOTES_TOKENS, _LOOKED_UP_TOKENS = 3700, 1700
_LEAD_IN_TOKENS, _RECENT_SECTIONS = 90, 5


@dataclass
class Excerpt:
    """Some sentences of a canon, to be read in one call, and what came of that."""

    canon: Canon
    sentences: range
    passage: Passage
    evidence: Evidence = field(default_factory=Evidence)
    reading: Reading = field(default_factory=Reading)
    # Why it could not be read, if it could not.
    failure: Diagnostic | None = None

    @classmethod
    def of(
        cls, canon: Canon, text: str, start: int, copy: StateCopy, parts: Sequence[str]
    ) -> "Excerpt":
        """Make one of the text that begins at a sentence, with what leads up to it."""
        read = (entry for entry in reversed(canon.sections) if entry.record.get("cast"))
        recent = list(islice(read, _RECENT_SECTIONS))
        passage = Passage(
            text,
            copy,
            parts,
            before=canon.text_before(canon.sentences[start], _LEAD_IN_TOKENS),
            narrator=recent[0].record["narrator"] if recent else None,
            recent=[entity_id for entry in recent for entity_id in canon.cast_of(entry)],
        )
        return cls(canon, range(start, start + len(sentence_spans(text))), passage)

    @property
    def was_refused(self) -> bool:
        return self.failure is not None and self.failure.code == "declined"

    def add_evidence(self, only: Callable[[Note], bool] | None = None) -> None:
        """Put the notes that bear on it beside it, or `only` some of those."""
        passage, start = self.passage, self.sentences.start
        about = (
            passage.copy,
            passage.text,
            passage.in_play,
            min(passage.room_for_notes, _NOTES_TOKENS),
        )
        notes = gather_evidence(self.canon, *about, before=start).notes
        self.evidence = Evidence(list(filter(only, notes)))
        # With little before it, there is nothing more to look up.
        is_partial = only is None and start > len(notes)
        parts = [part for part in passage.parts if is_partial or part != "lookups"]
        self.passage = replace(passage, notes=self.evidence.lines, parts=parts)

    def follow_up(self) -> "Excerpt | None":
        """Give the sentences on which the model wanted more evidence, if more is to be found."""
        lookups, start = self.reading.lookups, self.sentences.start
        found = filter(None, (self.canon.locate(quote, self.sentences) for quote, _ in lookups))
        # Each with the one before it, for its pronouns.
        positions = sorted({max(s.position - back, start) for s in found for back in (0, 1)})
        text = "\n\n".join(self.canon.sentences[position].quote for position in positions)
        passage = replace(self.passage, text=text, parts=["conflicts"], before="", recent=())
        searches, room = (
            (search for _, search in lookups),
            min(passage.room_for_notes, _LOOKED_UP_TOKENS),
        )
        evidence = look_up(
            self.canon, passage.copy, searches, room, before=start, seen=self.evidence
        )
        passage = replace(passage, notes=evidence.lines)
        return Excerpt(self.canon, self.sentences, passage, evidence) if evidence.notes else None

    def conflicts(self) -> Iterator[Suspect]:
        """Yield what the model found at odds, where both quotes exist."""
        for conflict in self.reading.conflicts:
            sentence = self.canon.locate(conflict.quote, self.sentences)
            note = self.evidence.cited(conflict.against)
            against = note.source if note else None
            if isinstance(conflict.against, str):
                against = self.canon.locate(conflict.against, self.sentences)
            if not sentence or not against or conflict.kind == CHANGE:
                continue
            against, sentence = sorted((against, sentence), key=lambda each: each.position)
            finding = Finding(
                "contradiction",
                conflict.why,
                object=note.object if note else None,
                field=note.field if note else None,
                kind=conflict.kind if conflict.kind in CONFLICT_KINDS else None,
                words=conflict.words if conflict.words in sentence.quote else None,
                against=against,
            )
            yield Suspect(finding, sentence)

    def unread(self) -> Iterator[Finding]:
        """Yield a finding if it could not be read."""
        if self.failure:
            what = "checked" if "changes" not in self.passage.parts else "read"
            message = f"The text from here on was not {what}: {self.failure.message}"
            yield Finding(NOT_READ, message).at(self.canon.sentences[self.sentences.start])


def excerpts_of(
    canon: Canon, entry: CanonSection, copy: StateCopy, parts: Sequence[str]
) -> Iterator[Excerpt]:
    """Cut one of a canon's sections into excerpts of the size for a check."""
    start = entry.sentences.start
    for part in entry.section.split(EXCERPT_TOKENS):
        yield (excerpt := Excerpt.of(canon, part.text, start, copy, parts))
        start = excerpt.sentences.stop


def read_excerpts(
    model: Model,
    excerpts: Sequence[Excerpt],
    workers: int,
    on_read: Callable[[int], None] = lambda done: None,
) -> list[Excerpt]:
    """Have a model read excerpts side by side, and then their follow-ups, which are returned.

    Each gets its `reading`, or its `failure`.
    """
    done = count(1)

    def read(excerpt: Excerpt) -> None:
        try:
            excerpt.reading = read_passage(model, excerpt.passage)
        except Invalid as invalid:
            excerpt.failure = invalid.diagnostics[0]
        on_read(min(next(done), len(excerpts)))

    run_all([partial(read, each) for each in excerpts], workers)
    follow_ups = list(filter(None, (each.follow_up() for each in excerpts if each.reading.lookups)))
    run_all([partial(read, each) for each in follow_ups], workers)
    return follow_ups
