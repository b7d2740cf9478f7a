"""Read a draft against a world, and write nothing."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from canonlog.compiler import Timeline
from canonlog.engine.errors import ModelError
from canonlog.engine.llm import Model, UsageMeter
from canonlog.engine.reading.canon import Canon, CanonLoader, Citation
from canonlog.engine.reading.checking import (
    NOT_CHECKED_BY_A_SMALL_MODEL,
    Excerpt,
    excerpts_of,
    read_excerpts,
)
from canonlog.engine.reading.fields import StateCopy
from canonlog.engine.reading.findings import Finding, Suspect, still_open
from canonlog.engine.reading.reading import ObservedChange
from canonlog.engine.reading.second_look import second_look
from canonlog.engine.reading.sections import Section, chapters_of
from canonlog.engine.reading.slips import find_slips
from canonlog.engine.reading.violations import compile_reading, judge_changes
from canonlog.engine.store import Findings, Ledger
from canonlog.engine.text import Manuscript

_PARTS = ("changes", "conflicts", "lookups")


class DraftChange(NamedTuple):
    """A change that a draft makes, and its sentence."""

    change: ObservedChange
    sentence: Citation

    def to_json(self) -> dict[str, Any]:
        return self.change.to_json() | {"file": self.sentence.file, "line": self.sentence.line}


@dataclass(frozen=True)
class Lint(Findings):
    """A draft's findings and changes, and what it took to find them."""

    diagnostics: tuple[Finding, ...]
    changes: tuple[DraftChange, ...]
    calls: int
    tokens: int
    dismissed: int
    # What could not be checked, in words, if anything.
    unchecked: str | None
    # The chapters that were checked, and the event that they follow.
    draft: tuple[Section, ...] = field(repr=False)
    after: int

    def to_json(self) -> dict[str, Any]:
        changes = [change.to_json() for change in self.changes]
        own = {key: value for key, value in vars(self).items() if key not in ("draft", "after")}
        return own | super().to_json() | {"changes": changes}


def lint(
    ledger: Ledger,
    model: Model,
    draft: Manuscript,
    *,
    at: int | None = None,
    workers: int = 1,
    load: CanonLoader = Canon.load,
    on_progress: Callable[[int, int, int], None] = lambda done, total, tokens: None,
) -> Lint:
    """Check a draft that follows event `at`, against the story so far and against itself.

    Raises ModelError if the model gives nothing usable for any of it.
    """
    at = ledger.head().seq if at is None else ledger.require_event(at)
    canon, meter = load(ledger, at), UsageMeter(None, [model], {})
    reader, is_small = meter.metered(model, "lint"), model.capabilities.is_small
    # A draft of an earlier chapter keeps the number that its heading gives.
    stated = draft.chapters[0].number
    chapters = chapters_of(draft, stated - 1 if stated else canon.last_chapter)
    with ledger.view(at) as (_, domain, state):
        copy = StateCopy.for_text("\n\n".join(each.text for each in chapters), domain, state)
    entries = [canon.add_section(chapter) for chapter in chapters]
    excerpts = [e for entry in entries for e in excerpts_of(canon, entry, copy, _PARTS)]
    for excerpt in () if is_small else excerpts:
        excerpt.add_evidence()
    follow_ups = read_excerpts(
        reader, excerpts, workers, lambda n: on_progress(n, len(excerpts), meter.tokens)
    )
    failures = [each.failure for each in excerpts if each.failure and not each.was_refused]
    if len(failures) == len(excerpts):
        raise ModelError(f"the model gave no usable reading of {chapters[0].place}", failures[:1])

    suspects = [suspect for excerpt in (*excerpts, *follow_ups) for suspect in excerpt.conflicts()]
    suspects += _violations(ledger, at, excerpts, f"model:{model.name}")
    suspects += find_slips(canon, copy, range(entries[0].sentences.start, len(canon.sentences)))
    findings, misread = second_look(reader, canon, copy, suspects, workers)
    findings += (found for excerpt in (*excerpts, *follow_ups) for found in excerpt.unread())
    changes = tuple(
        DraftChange(change, sentence)
        for excerpt in excerpts
        for change in excerpt.reading.without(misread).changes
        if (sentence := canon.locate(change.quote, excerpt.sentences))
    )
    shown = still_open(ledger, findings)
    unchecked = NOT_CHECKED_BY_A_SMALL_MODEL if is_small else None
    dismissed = len(findings) - len(shown)
    spent = meter.calls, meter.tokens
    return Lint(tuple(shown), changes, *spent, dismissed, unchecked, tuple(chapters), at)


def _violations(ledger: Ledger, at: int, excerpts: list[Excerpt], by: str) -> list[Suspect]:
    """Each excerpt meets the state as those before it leave it."""
    suspects = []
    with ledger.view(at) as (_, domain, stored):
        state = Timeline(domain, base=stored)
        for excerpt in excerpts:
            suspects += judge_changes(excerpt, state, by)
            verdict = compile_reading(excerpt, state, by)
            state.apply(verdict.effect, seq=at + 1, by=by)
    # What the draft itself set is in no event.
    return [
        each._replace(finding=replace(each.finding, set_by=None))
        if each.finding.set_by and each.finding.set_by.seq > at
        else each
        for each in suspects
    ]
