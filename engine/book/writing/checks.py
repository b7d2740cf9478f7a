"""Check a beat's prose: `BeatChecker` can send it back, and the lints, by code alone, only warn."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import zip_longest

from canonlog.compiler import Diagnostic, Entity, StateChange, fold, is_id, show
from canonlog.engine.book.plan import Beat
from canonlog.engine.book.readers import BeatReading, places_told, read_against_plan
from canonlog.engine.book.state import BookState
from canonlog.engine.book.writing.assignment import Assignment
from canonlog.engine.book.writing.incidental import upsetting
from canonlog.engine.book.writing.memory import BookMemory
from canonlog.engine.llm import Model
from canonlog.engine.reading import wording_of
from canonlog.engine.text import NameFinder, count_words, split_sentences, words

_MAX_BYSTANDERS = 6
LENGTH_TOLERANCE = 0.15
_ENDING_SENTENCES = 5
_SHARE_OF_CUES = 0.2
_STEM = 4
# About ten words of English, or sixteen characters of Chinese.
_REPEATED_BYTES = 48
_NOT_LETTERS = re.compile(r"[\W_]+")


class BeatChecker:
    """Finds the faults that can send a beat's prose back. Threads may share one."""

    def __init__(self, book: BookState) -> None:
        self._book = book
        self._names = NameFinder(book.timeline.entities_at())

    def read(self, model: Model, task: Assignment, text: str, attempts: int) -> BeatReading:
        """Read prose against its plan. Raises Invalid if the reader's replies cannot be used."""
        domain, cast = self._book.conventions.domain, self.cast(task, text)
        return read_against_plan(model, domain, cast, text, task.changes, task.entailed, attempts)

    def weigh(
        self, memory: BookMemory, model: Model, task: Assignment, reading: BeatReading
    ) -> tuple[tuple[Diagnostic, ...], tuple[StateChange, ...]]:
        """Return a reading's faults as they count against a model's draft, and what is incidental.

        What the beat's own instruction orders is only a warning, since no draft could avoid it.
        """
        lasting = [c for c in self._lasting(task, reading) if not self._is_offstage(c)]
        upsets = {(c.object, c.field) for c in upsetting(memory, task.path, lasting)}
        faults = [
            replace(fault, severity="warning")
            if fault.code == "change-not-shown" and self._is_offstage(fault)
            else fault
            for fault in reading.diagnostics
            if fault.code != "undeclared-change" or (fault.object, fault.field) in upsets
        ]
        # A contradiction of a definition has no place that a plan's words could change.
        unasked = [f for f in faults if f.code != "change-not-shown" and f.field != "definition"]
        if any(fault.field for fault in unasked) and not model.capabilities.is_small:
            inputs, domain = task.inputs, self._book.conventions.domain
            plan = task.in_words(f"{inputs.opening} {inputs.instruction} {inputs.closing}".strip())
            ordered = places_told(model, domain, self.cast(task, plan), plan)
            allowed = [fault for fault in unasked if (fault.object, fault.field) in ordered]
            faults = [replace(f, severity="warning") if f in allowed else f for f in faults]
        return tuple(faults), tuple(lasting)

    def _lasting(self, task: Assignment, reading: BeatReading) -> list[StateChange]:
        """The last value that the text gives each field, unless a planned change sets it after."""
        last = {(c.object, c.field, c.op != "set" and show(c.to)): c for c in reading.undeclared}
        quotes = zip(task.changes, reading.quotes, strict=True)
        planned = {(c.object, c.field): reading.text.find(quote) for c, quote in quotes if quote}
        return [
            change
            for change in last.values()
            if change.op != "set"
            or reading.text.find(change.quote or "")
            > planned.get((change.object, change.field), -1)
        ]

    def _is_offstage(self, about: StateChange | Diagnostic) -> bool:
        """Whether it may change without the text telling of it, as where someone is does."""
        domain = self._book.conventions.domain
        return wording_of(domain, about.object or "", about.field or "").spec.offstage

    def too_early(self, task: Assignment, text: str) -> Iterator[Diagnostic]:
        """Yield a fault for each entity that the text names before the book introduces it."""
        book, conventions = self._book, self._book.conventions
        if not conventions.spec.first_use:
            return
        end = book.scenes[task.path].end
        reported = set()
        for sentence in split_sentences(text):
            for entity_id in self._names.ids_in(sentence):
                entity = book.timeline.entity_at(entity_id, end)
                if entity_id not in reported and conventions.awaits_first_use(entity_id, entity):
                    reported.add(entity_id)
                    name = show((entity or {}).get("name") or entity_id)
                    message = f"{name} is used before it is introduced"
                    yield Diagnostic("used-too-early", message, object=entity_id, quote=sentence)

    def cast(self, task: Assignment, text: str) -> dict[str, Entity]:
        """Return those in play, any others whom the prose brings in, and what they refer to."""
        timeline, entry = self._book.timeline, self._book.scenes[task.path].entry
        bystanders = [i for i in self._names.ids_in(text) if i not in task.in_play]
        present = [*task.in_play, *bystanders[:_MAX_BYSTANDERS]]
        values = (v for i in present for v in (timeline.entity_at(i, entry) or {}).values())
        referred = [value for value in values if is_id(value)]
        found = {i: task.altered.get(i, timeline.entity_at(i, entry)) for i in present + referred}
        return {entity_id: entity for entity_id, entity in found.items() if entity is not None}


def lint_beats(
    beats: Mapping[str, Beat], texts: Mapping[str, str], restricted: Iterable[str]
) -> Iterator[tuple[str, Diagnostic]]:
    """Yield each warning about the `texts` of a book's beats, with its beat's path."""
    # The pattern is for a text's `words`, joined by spaces.
    choices = "|".join(filter(None, (re.escape(" ".join(words(each))) for each in restricted)))
    pattern = re.compile(rf"(?<!\S)(?:{choices})(?!\S)") if choices else None
    for path, after in zip_longest(beats, [*beats.values()][1:]):
        if path in texts:
            yield from ((path, flag) for flag in _lint(texts[path], beats[path], after, pattern))
    yield from _repeated_passages(texts)


def _lint(
    text: str, beat: Beat, following: Beat | None, restricted: re.Pattern[str] | None
) -> Iterator[Diagnostic]:
    """Warn of a beat's length, an ending that does not lead on, and restricted words."""
    length, target = count_words(text), beat.words or 0
    if abs(length - target) > LENGTH_TOLERANCE * target:
        message = f"it has {length:,} words, and was meant to have {target:,}"
        yield Diagnostic("length", message, severity="warning", expected=target, actual=length)
    told = split_sentences(text)
    if following and following.opening and not _leads_on(told, beat.closing, following.opening):
        message = f"it ends {show(told[-1])}, and the next is to open {show(following.opening)}"
        yield Diagnostic("loose-closing", message, severity="warning")
    if restricted and restricted.search(" ".join(words(text))):
        uses = {w: s for s in reversed(told) for w in restricted.findall(" ".join(words(s)))}
        for word, sentence in sorted(uses.items()):
            message = f"{show(word)} is restricted: {show(sentence)}"
            yield Diagnostic("restricted-word", message, severity="warning")


def _repeated_passages(texts: Mapping[str, str]) -> Iterator[tuple[str, Diagnostic]]:
    """Warn, by path, of sentences that begin or end as one of an earlier beat does."""
    first_in: dict[bytes, str] = {}
    for path, text in texts.items():
        found = []
        for sentence in split_sentences(text):
            letters = _NOT_LETTERS.sub("", fold(sentence)).encode()
            if len(letters) >= _REPEATED_BYTES:
                ends = (letters[:_REPEATED_BYTES], letters[-_REPEATED_BYTES:])
                sources = [first_in.setdefault(end, path) for end in ends]
                found += [(source, sentence) for source in sources if source != path][:1]
        if found:
            source, sentence = found[0]
            more = f", and {len(found) - 1} more" if len(found) > 1 else ""
            message = f"it repeats {source}: {show(sentence)}{more}"
            yield path, Diagnostic("repeated-passage", message, severity="warning")


def _leads_on(told: list[str], closing: str, opening: str) -> bool:
    """By shared words alone: it finds an ending about something else, and judges no subtler."""
    ending = _stems(" ".join(told[-_ENDING_SENTENCES:]))
    cues = filter(None, (_stems(closing), _stems(opening)))
    shares = [len(cue & ending) / len(cue) for cue in cues]
    return max(shares, default=1) >= _SHARE_OF_CUES


def _stems(text: str) -> set[str]:
    """Short words are mostly grammar, except in scripts whose every word is one character."""
    return {w[:_STEM] for w in words(text) if len(w) >= _STEM or (len(w) == 1 and w > "\u0e00")}
