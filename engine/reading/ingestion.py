"""Read a manuscript into the log, a section to an event, and check each against those before it.

The log itself says where to resume. Where the manuscript has changed, the story is written again on
a new branch from that point, and only what the change reaches is put to a model.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from canonlog.compiler import Detail, State, Timeline, passes
from canonlog.engine.errors import InputError, ModelError, RejectedError
from canonlog.engine.llm import Model, RunStopped, UsageMeter
from canonlog.engine.reading.alignment import EarlierReading, PlannedSection
from canonlog.engine.reading.canon import CanonSection
from canonlog.engine.reading.checking import (
    NOT_CHECKED_BY_A_SMALL_MODEL,
    Excerpt,
    excerpts_of,
    read_excerpts,
)
from canonlog.engine.reading.fields import StateCopy, nameable_types
from canonlog.engine.reading.findings import NOT_READ, Finding, Suspect, still_open
from canonlog.engine.reading.ingest_plan import Depth, IngestEstimate, IngestOptions, IngestPlan
from canonlog.engine.reading.lookup import chapter_clock
from canonlog.engine.reading.prompts import CHANGE
from canonlog.engine.reading.reading import Reading
from canonlog.engine.reading.rewriting import Rewrite
from canonlog.engine.reading.second_look import second_look
from canonlog.engine.reading.slips import find_slips
from canonlog.engine.reading.violations import judge_changes
from canonlog.engine.store import FIRST_SECTION_ID, Ledger
from canonlog.engine.text import Manuscript

_FAILURES_IN_A_ROW = 3
_OPENING_QUOTED = 60


@dataclass
class Ingestion:
    """What a run did. `diagnostics` are the whole manuscript's, those of earlier runs included."""

    seq: int
    branch: str
    sections: int = 0
    changes: int = 0
    details: int = 0
    created: list[str] = field(default_factory=list)
    # Paragraphs that an earlier run had read.
    resumed_after: int = 0
    diagnostics: list[Finding] = field(default_factory=list)
    dismissed: int = 0
    calls: int = 0
    tokens: int = 0
    cost: float | None = None
    # Why it ended early, and what could not be checked, in words.
    stopped: str | None = None
    unchecked: str | None = None

    @property
    def ok(self) -> bool:
        return passes(self.diagnostics) and not self.stopped

    def to_json(self) -> dict[str, Any]:
        diagnostics = [found.to_json() for found in self.diagnostics]
        return {"ok": self.ok, **vars(self), "diagnostics": diagnostics}


@dataclass(frozen=True)
class IngestListener:
    """Told of the estimate before any call, then of sections done and tokens, and of findings."""

    on_estimate: Callable[[IngestEstimate], None] = lambda estimate: None
    on_progress: Callable[[int, int, int], None] = lambda done, total, tokens: None
    on_finding: Callable[[Finding], None] = lambda finding: None


def ingest(
    ledger: Ledger,
    model: Model,
    manuscript: Manuscript,
    options: IngestOptions | None = None,
    listener: IngestListener | None = None,
) -> Ingestion:
    """Read what is new or changed in a manuscript. The result names the branch that now has it.

    Raises ModelError if the endpoint fails, or gives nothing usable. What was read is kept.
    """
    options, listener = options or IngestOptions(), listener or IngestListener()
    is_small = model.capabilities.is_small
    with ledger.store.claim("ingest") as is_ours:
        if not is_ours:
            raise InputError("another `ingest` is at work on this world")
        meter = UsageMeter(ledger, [model], options.prices, options.max_tokens, options.max_cost)
        plan = IngestPlan(ledger, manuscript, check=options.check, is_small=is_small)
        listener.on_estimate(plan.estimate(options.prices.get(model.name)))
        run = _Run(plan, meter.metered(model, "ingest"), options, listener.on_finding)
        try:
            for done, planned in enumerate(plan.to_write):
                listener.on_progress(done, len(plan.to_write), meter.tokens)
                run.write(planned)
            run.finish()
        except RunStopped as stop:
            run.result.stopped = str(stop)
        finally:
            meter.close()
    spent = replace(run.result, calls=meter.calls, tokens=meter.tokens, cost=meter.cost)
    return replace(spent, unchecked=NOT_CHECKED_BY_A_SMALL_MODEL if is_small else None)


class _Run:
    """Sections are read in order, since each is shown the cast so far. Its checks run beside it."""

    def __init__(
        self,
        plan: IngestPlan,
        model: Model,
        options: IngestOptions,
        on_finding: Callable[[Finding], None],
    ) -> None:
        self._plan, self._model, self._workers = plan, model, options.workers
        self._by, self._on_finding = f"model:{model.name}", on_finding
        with plan.ledger.view() as (_, domain, state):
            records = (entry.record for entry in plan.canon.sections if "own_cast" in entry.record)
            has_cast = _has_any(state, nameable_types(domain, state.ids()))
            self._own_cast: bool = next(records, {"own_cast": has_cast})["own_cast"]
        # Shown beside the present cast, so that a section that is read again keeps its IDs.
        self._later_cast = plan.canon.discovered.copy()
        self._discovers = not self._own_cast if options.discover is None else options.discover
        self._rewrite = Rewrite(plan)
        self._ledger, self._canon = self._rewrite.ledger, self._rewrite.canon
        # The latest sections for which no reply could be used, and how many were put to the model.
        self._failures: list[Finding] = []
        self._asked = 0
        self.result = Ingestion(plan.head, plan.ledger.branch)
        self.result.resumed_after = sum(len(each.section.paragraphs) for each in plan.standing)
        self._report(found for entry in plan.standing for found in Finding.all_in(entry))

    def write(self, planned: PlannedSection) -> None:
        """Read and check a section as far as it needs, and commit it."""
        self._report(self._rewrite.repeat_before(planned))
        canon, section = self._canon, planned.section
        turns_chapter = canon.has_manuscript and section.chapter != canon.last_chapter
        entry, copy = canon.add_section(section), self._copy(section.text)
        whole = Excerpt.of(canon, section.text, entry.sentences.start, copy, ("cast", "changes"))
        whole.passage = replace(whole.passage, discovers=self._discovers, is_taken=self._is_taken)
        reused = self._reusable(planned)
        checks = list(self._checks(planned, entry, copy, reused))
        checks += read_excerpts(self._model, checks if reused else [whole, *checks], self._workers)
        if reused and reused.entry.event:
            whole.reading = Reading.recorded(reused.entry.event)

        suspects = [suspect for excerpt in checks for suspect in excerpt.conflicts()]
        suspects += self._violations(whole, reused)
        if self._plan.must_check(planned) or not (reused or self._plan.depth is Depth.READ):
            suspects += find_slips(canon, copy, entry.sentences)
        findings, misread = second_look(self._model, canon, copy, suspects, self._workers)
        if reused:
            findings = self._with_earlier(findings, reused, entry)
        failures = [found for excerpt in (whole, *checks) for found in excerpt.unread()]
        depth = (
            Depth.of(reused) if reused and not self._plan.must_check(planned) else self._plan.depth
        )
        if failures:
            depth = Depth.TEXT_KEPT if whole.failure else Depth.READ
        reading = _with_replacements(whole.reading.without(misread), checks)
        self._commit(planned, reading, [*failures[:1], *findings], depth, turns_chapter)
        if reused:
            self.result.resumed_after += len(section.paragraphs) if planned.is_given else 0
        else:
            self._count(whole, reading)

    def finish(self) -> None:
        """Make the new text the world's."""
        if self._failures and len(self._failures) == self._asked:
            raise self._unusable_model()
        self._report(self._rewrite.finish())
        self.result.seq, self.result.branch = self._ledger.head().seq, self._ledger.branch

    def _reusable(self, planned: PlannedSection) -> EarlierReading | None:
        """An earlier reading serves, unless it speaks of someone since merged or deleted."""
        if not planned.earlier or self._plan.must_read(planned):
            return None
        with self._ledger.view() as view:
            is_stale = any(map(view.state.was_deleted, planned.earlier.entry.record["cast"]))
        return None if is_stale else planned.earlier

    def _checks(
        self,
        planned: PlannedSection,
        entry: CanonSection,
        copy: StateCopy,
        reused: EarlierReading | None,
    ) -> Iterator[Excerpt]:
        """A section that was checked is held only against evidence that is new to it."""
        seen = reused if Depth.of(reused) is Depth.CHECKED else None
        if self._plan.depth is Depth.CHECKED and (
            seen or not reused or self._plan.must_check(planned)
        ):
            for excerpt in excerpts_of(self._canon, entry, copy, ("conflicts", "lookups")):
                excerpt.add_evidence(seen.lacked if seen else None)
                if excerpt.evidence.notes or not seen:
                    yield excerpt

    def _copy(self, text: str) -> StateCopy:
        with self._ledger.view() as (_, domain, state):
            present = StateCopy.for_text(text, domain, state).entities
            later = {
                i: entity
                for i, entity in self._later_cast.items()
                if self._discovers and state.entity(i) is None and not state.was_deleted(i)
            }
        return StateCopy(domain, {**present, **later})

    def _is_taken(self, entity_id: str) -> bool:
        with self._ledger.view() as (_, _, state):
            is_here = state.was_deleted(entity_id) or state.entity(entity_id) is not None
        return is_here or entity_id in self._later_cast

    def _violations(self, whole: Excerpt, reused: EarlierReading | None) -> list[Suspect]:
        """Those that an earlier run met have had their second look."""
        with self._ledger.view() as (_, domain, state):
            found = judge_changes(whole, Timeline(domain, base=state), self._by)
        met = reused.entry.event.diagnostics if reused and reused.entry.event else ()
        known = {(each.constraint, each.object) for each in met}
        return [
            each for each in found if (each.finding.constraint, each.finding.object) not in known
        ]

    def _with_earlier(
        self, fresh: list[Finding], reused: EarlierReading, entry: CanonSection
    ) -> list[Finding]:
        """Add the earlier findings, at their new lines, whose other quote still comes first."""
        findings = []
        for found in Finding.all_in(reused.entry):
            sentence, against = (
                self._canon.locate(found.quote or "", entry.sentences),
                found.against,
            )
            if against and against.line and not (against := self._canon.locate(against.quote)):
                continue
            if sentence and found.code != NOT_READ:
                findings.append(replace(found, against=against).at(sentence))
        findings += [new for new in fresh if not any(map(new.is_same_error, findings))]
        return sorted(findings, key=lambda found: found.line or 0)

    def _commit(
        self,
        planned: PlannedSection,
        reading: Reading,
        findings: list[Finding],
        depth: Depth,
        turns_chapter: bool,
    ) -> None:
        section = planned.section
        record = section.to_record() | reading.to_record()
        record |= {"manuscript": planned.origin, "own_cast": self._own_cast, "depth": int(depth)}
        record |= {"findings": [found.to_json() for found in findings]}
        with self._ledger.view() as (_, domain, state):
            transaction = reading.transaction(section.text, state)
        for new in transaction["creates"]:
            if who := self._later_cast.get(new["id"], {}).get("definition"):
                new["definition"] = who
        if not self._ledger.has_manuscript():
            transaction["id"] = FIRST_SECTION_ID
        if turns_chapter and (clock := chapter_clock(domain)):
            tick = {"object": clock[0], "field": clock[1], "op": "add", "to": 1}
            transaction["state_changes"].insert(0, tick | {"quote": section.text[:_OPENING_QUOTED]})
        # The compiler records a broken rule itself.
        remarks = (replace(f.plain(), severity="warning") for f in findings if not f.constraint)
        [receipt] = self._ledger.apply(
            [transaction],
            self._by,
            allow_violations=True,
            remarks=tuple(remarks),
            about={"ingest": record},
        )
        if receipt.seq is None:
            raise RejectedError(f"the reading of {section.place} was rejected", receipt.diagnostics)
        self._canon.settle(self._ledger.event(receipt.seq))
        self.result.created += (i for i in receipt.effect.creates if i not in self._later_cast)
        self.result.seq = self._plan.ledger.head().seq
        self._report(findings)

    def _report(self, findings: Iterable[Finding]) -> None:
        findings = list(findings)
        shown = still_open(self._ledger, findings) if findings else []
        self.result.dismissed += len(findings) - len(shown)
        self.result.diagnostics += shown
        for found in shown:
            self._on_finding(found)

    def _count(self, whole: Excerpt, reading: Reading) -> None:
        """A refusal is the section's own. Replies that are never usable are the model's fault."""
        self._asked += 1
        self.result.sections += not whole.failure
        self.result.changes += len(reading.changes)
        self.result.details += len(reading.details)
        is_unusable = whole.failure and not whole.was_refused
        self._failures = [*self._failures, *whole.unread()] if is_unusable else []
        if len(self._failures) == _FAILURES_IN_A_ROW:
            raise self._unusable_model()

    def _unusable_model(self) -> ModelError:
        first = self._failures[0]
        return ModelError(f"the model gave no usable reading of {first.file}:{first.line}", [first])


def _has_any(state: State, types: Iterable[str]) -> bool:
    return any(True for name in types for _ in state.ids(f"{name}:"))


def _with_replacements(reading: Reading, checks: Sequence[Excerpt]) -> Reading:
    """Where a check saw an earlier detail cease to be so, one of that sentence replaces it."""
    details = list(reading.details)
    for excerpt in checks:
        for change in (each for each in excerpt.reading.conflicts if each.kind == CHANGE):
            note = excerpt.evidence.cited(change.against)
            if not (note and note.detail and change.why):
                continue
            about = [i for i in note.detail.about if i in reading.cast]
            alike = (
                d for d in details if (d.quote or "") in change.quote and {*d.about} & {*about}
            )
            if successor := next((each for each in alike if not each.replaces), None):
                details.remove(successor)
            else:
                successor = Detail(
                    statement=change.why, about=about, kind="event", quote=change.quote
                )
            details.append(successor.model_copy(update={"replaces": note.detail.id}))
    return replace(reading, details=tuple(details))
