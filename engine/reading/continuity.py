"""Read a section against a world, and say where it is at odds with what came before."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from canonlog.compiler import (
    CompileContext,
    Diagnostic,
    Domain,
    Invalid,
    State,
    Transaction,
    Verdict,
    compile_transaction,
    shaped,
    show,
)
from canonlog.engine.errors import ModelError
from canonlog.engine.reading.discovery import Naming, discover
from canonlog.engine.reading.reader import Reader
from canonlog.engine.reading.reading import Reading, Seen, Sighting, Span
from canonlog.engine.reading.sections import BREAK, Section
from canonlog.engine.reading.stage import Stage, stage_for
from canonlog.engine.store import View, checked_time
from canonlog.engine.text import file_label

T = TypeVar("T")

_TRIES = 3
_OPENING_QUOTED = 60
_CHANGE_PATH = re.compile(r"state_changes\[(\d+)]")
_IS_FLASHBACK = "Is this a memory, a dream or a flashback to an earlier time?"


@dataclass(frozen=True)
class Told:
    """A change, and the line of the text that tells of it."""

    sighting: Sighting
    file: str
    line: int

    def to_json(self) -> dict[str, Any]:
        return self.sighting.to_change() | {"file": self.file, "line": self.line}


@dataclass(frozen=True)
class Account:
    """What a section does to a world. `doubts` are the findings that the compiler cannot make."""

    transaction: dict[str, Any]
    verdict: Verdict
    changes: tuple[Told, ...]
    violations: tuple[Diagnostic, ...]
    doubts: tuple[Diagnostic, ...]

    @property
    def findings(self) -> list[Diagnostic]:
        return sorted(self.doubts + self.violations, key=lambda found: found.line or 0)


@dataclass
class Continuity:
    reader: Reader
    view: Callable[[], AbstractContextManager[View]]
    by: str
    discovers: bool = False
    # Changes that are in no event, by the field that they changed.
    unlogged: dict[tuple[str, str], Told] = field(default_factory=dict)

    def account(self, section: Section, *, turns_chapter: bool) -> Account:
        """A reading is never bent until it passes: what it breaks becomes a finding."""
        with self.view() as (_, domain, state):
            stage = stage_for(section.before + BREAK + section.text, domain, state)
        namings: list[Naming] = []
        if self.discovers:
            namings, stage = _retried(section, lambda: self._discover(section, stage))
        reading = _retried(
            section, lambda: self.reader.read(section.text, stage, before=section.before)
        )
        tick = _tick(domain, section) if turns_chapter else []
        account = self._judge(section, reading, namings, tick)
        faulty = {found.quote for found in account.findings if found.severity == "error"}
        spans = (span for span in reading.spans if section.text[slice(*span)] in faulty)
        if recalled := {span for span in spans if self._is_flashback(section, span, stage)}:
            return self._judge(section, reading.without(recalled), namings, tick)
        return account

    def _discover(self, section: Section, stage: Stage) -> tuple[list[Naming], Stage]:
        def was_deleted(entity_id: str) -> bool:
            with self.view() as view:
                return view.state.was_deleted(entity_id)

        return discover(self.reader, section.text, stage, was_deleted)

    def _is_flashback(self, section: Section, span: Span, stage: Stage) -> bool:
        so_far = f"{section.before} {section.text[: span[1]]}".split()
        lead_up = " ".join(so_far[-self.reader.asker.portion.words :])
        return _retried(section, lambda: self.reader.is_so(_IS_FLASHBACK, lead_up, stage))

    def _judge(
        self, section: Section, reading: Reading, namings: list[Naming], tick: list[dict[str, Any]]
    ) -> Account:
        file = file_label(section.first.file)
        told = [Told(s, file, section.line_at(s.span[0])) for s in reading.changes]
        preamble = [*tick, *(naming.to_change() for naming in namings)]
        changes = [*preamble, *(each.sighting.to_change() for each in told)]
        creates = [naming.object for naming in namings if naming.is_new]
        document = {"text": section.text, "creates": creates, "state_changes": changes}
        with self.view() as (_, domain, state):
            transaction, context = shaped(Transaction, document), CompileContext(checked_time())
            verdict = compile_transaction(domain, state, transaction, by=self.by, context=context)
            doubts = [
                self._traced(found, file, section.line_at(span[0]), span, told, state)
                for found, span in _doubts(reading)
            ]
            violations = []
            for found in verdict.diagnostics:
                path = _CHANGE_PATH.match(found.path)
                if path and (index := int(path[1]) - len(preamble)) >= 0:
                    cause = told[index]
                    quoted = replace(found, quote=cause.sighting.quote)
                    found = self._traced(quoted, file, cause.line, cause.sighting.span, told, state)
                violations.append(replace(found, file=file, line=found.line or section.first.line))
        return Account(document, verdict, tuple(told), tuple(violations), tuple(doubts))

    def _traced(
        self, found: Diagnostic, file: str, line: int, span: Span, told: list[Told], state: State
    ) -> Diagnostic:
        """With its place, and the other side of the contradiction: an event, or an earlier line."""
        found = replace(found, file=file, line=line, path="")
        place = (found.object or "", found.field or "")
        earlier = [t for t in told if t.sighting.move.place == place and t.sighting.span < span]
        if source := earlier[-1] if earlier else self.unlogged.get(place):
            where = f"line {source.line}" if source.file == file else f"{source.file}:{source.line}"
            help = f"{where} made it so: {show(' '.join(source.sighting.quote.split()))}"
            return replace(found, set_by=None, help=help)
        if found.code == "unsure":
            return found
        return replace(found, set_by=found.set_by or state.set_by(*place))


def _doubts(reading: Reading) -> Iterator[tuple[Diagnostic, Span]]:
    for sighting in reading.sightings:
        if sighting.seen is Seen.PERHAPS:
            yield sighting.as_doubt(), sighting.span
        elif sighting.contradicts:
            yield sighting.as_contradiction(), sighting.span
    for redefinition in reading.redefinitions:
        yield redefinition.as_contradiction(), redefinition.span


def _tick(domain: Domain, section: Section) -> list[dict[str, Any]]:
    """What tells the domain's rules that a chapter has passed, if it keeps count of them."""
    clock, _, name = str((domain.document.get("book") or {}).get("chapter", "")).rpartition(".")
    opening = {"quote": section.text[:_OPENING_QUOTED]}
    return [{"object": clock, "field": name, "op": "add", "to": 1} | opening] if clock else []


def _retried(section: Section, ask: Callable[[], T]) -> T:
    for _ in range(_TRIES):
        try:
            return ask()
        except Invalid as invalid:
            faults = invalid.diagnostics
    place = f"{file_label(section.first.file)}:{section.first.line}"
    raise ModelError(f"the model gave no usable reading of {place} in {_TRIES} tries", faults)
