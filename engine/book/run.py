"""Make what a book still lacks, a layer at a time. Each node is stored the moment it is made."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from canonlog.compiler import Diagnostic, Invalid
from canonlog.engine.book import layout, records
from canonlog.engine.book.costs import estimate_costs
from canonlog.engine.book.options import (
    BEATS,
    LAST_PASS,
    OUTLINES,
    PURPOSES,
    READING,
    REVISION,
    TIER_OF_LEVEL,
    NodeProgress,
    PlanCheck,
    RunOptions,
    Until,
    due_beats,
)
from canonlog.engine.book.planning.compiling import compile_plan
from canonlog.engine.book.planning.planner import PlanAsker, Planner
from canonlog.engine.book.planning.slots import Slot, open_level, open_slots
from canonlog.engine.book.records import PlanDraft, Prose
from canonlog.engine.book.revising.patching import Patcher
from canonlog.engine.book.revising.questions import RevisionQuestions
from canonlog.engine.book.revising.revision import BookRevision, Reviser, keep_retcons
from canonlog.engine.book.revising.story import RevisedStory
from canonlog.engine.book.revising.tracing import Tracer
from canonlog.engine.book.state import (
    BookState,
    JournalledModel,
    RevisionRequest,
    begin_revision,
    journalled_replies,
    pending_request,
)
from canonlog.engine.book.tree import Tree
from canonlog.engine.book.writing.assignment import standing_prose, unsettled_beats
from canonlog.engine.book.writing.last_pass import LastPass
from canonlog.engine.book.writing.memory import BookMemory
from canonlog.engine.book.writing.turns import BeatTurns
from canonlog.engine.book.writing.writer import BeatWriter
from canonlog.engine.errors import ModelError
from canonlog.engine.llm import (
    Model,
    Price,
    RunStopped,
    Tier,
    UsageMeter,
    connect_tiers,
    read_config,
    run_all,
)
from canonlog.engine.reading import Strictness

T = TypeVar("T")

_DEFAULT_WORKERS = 8
# Patches are traced in their turn, and so are the patches that this leads to, but no others.
_ROUNDS = 3
_MAX_FAILURES_IN_A_ROW = 3


@dataclass(frozen=True)
class RunResult:
    """What came of a run. `ok` says that all is complete that it was asked for."""

    ok: bool
    stopped: str | None
    failed: Mapping[str, Sequence[Diagnostic]]
    pending: int
    words: int
    calls: int
    tokens: int
    cost: float | None
    revision: BookRevision | None
    until: Until

    def to_json(self) -> dict[str, Any]:
        failed = {path: [fault.to_json() for fault in self.failed[path]] for path in self.failed}
        fields = {key: value for key, value in vars(self).items() if key != "until"}
        return fields | {"failed": failed, "revision": self.revision and self.revision.to_json()}


def connect_and_run(book: BookState, options: RunOptions) -> RunResult:
    """Connect only the tiers that have work to do, and run. The caller holds the claim."""
    is_revising = pending_request(book.ledger) or book.retcons or unsettled_beats(book)
    first = min(open_level(book), OUTLINES if is_revising else BEATS)
    is_done = first == BEATS and not (_unwritten(book, options) or due_beats(book, options))
    tiers = [] if is_done else [*dict.fromkeys(TIER_OF_LEVEL[first : options.until.level + 1])]
    with connect_tiers(options.settings(tiers), options.on_note) as models:
        if options.workers is None and all(m.capabilities.server for m in models.values()):
            # Such a server queues calls until they time out, or shares one window among them.
            options = replace(options, workers=1)
        return Run(book, models, options, read_config().prices).go()


@dataclass
class Run:
    """One run over a book, with open models. The caller holds the claim on the book."""

    book: BookState
    models: Mapping[Tier, Model]
    options: RunOptions
    prices: Mapping[str, Price] = field(default_factory=dict)

    def __post_init__(self) -> None:
        options = self.options
        limits = options.max_tokens, options.max_cost
        self._meter = UsageMeter(self.book.ledger, self.models.values(), self.prices, *limits)
        self._workers = options.workers or _DEFAULT_WORKERS
        self._lock = threading.Lock()
        self._revised: BookRevision | None = None
        self._done = self._total = self._failures_in_a_row = 0

    def go(self) -> RunResult:
        """Finish any revision, plan, and write. Raises ModelError if node after node fails."""
        self._note(layout.ROOT, "started")
        return self._outcome(self._within_limits(self._make_all))

    def preview(self, request: RevisionRequest) -> RunResult:
        """Find what a revision would plan again and patch, and leave the book as it is."""
        stopped = self._within_limits(partial(self._revise, request, dry_run=True))
        return replace(self._outcome(stopped), ok=not stopped, failed={})

    def _within_limits(self, work: Callable[[], None]) -> str | None:
        """Why the work was stopped, if it was."""
        try:
            work()
        except RunStopped as stop:
            return str(stop)
        finally:
            self._meter.close()
        return None

    def _make_all(self) -> None:
        last = self.options.until.level
        if last >= OUTLINES and (request := pending_request(self.book.ledger)):
            self._revise(request)
        while (level := open_level(self.book)) <= min(last, OUTLINES):
            self._count_nodes()
            if not self._plan_layer():
                return
        if level == BEATS and last >= OUTLINES:
            self._follow_retcons()
        if level == last == BEATS:
            self._count_nodes()
            self._write_beats()

    def _count_nodes(self) -> None:
        self._total = self._done + len(self._unfinished(Tree(self.book, is_claimed=True)))

    def _revise(self, request: RevisionRequest, *, dry_run: bool = False) -> None:
        book, replies = self.book, journalled_replies(self.book.ledger)
        writing = replace(self.options, until=Until.PROSE)

        def model(path: str) -> Model:
            return JournalledModel(self._reviser(path), book.ledger, replies)

        story = RevisedStory(book)
        revised = Reviser(
            story,
            Tracer(story, lambda path: RevisionQuestions(book, model(path), self.options.attempts)),
            asker=lambda path: self._asker(path, model(path)),
            on_plan=partial(self._report, "replanned"),
            foresee=lambda ledger: estimate_costs(ledger, writing).total,
        ).carry_out(request, dry_run=dry_run)
        self._revised = replace(self._revised or revised, book=revised.book)
        if not dry_run:
            self.book = revised.book
            self.options.on_branch(self.book.ledger)
        self.options.on_revision(revised)

    def _follow_retcons(self) -> None:
        """Trace them, patch what they unsettle, and go on with those that the patches make."""
        for left in reversed(range(_ROUNDS)):
            if self.book.has_untraced and self.options.only == layout.ROOT:
                begin_revision(self.book.ledger, request := RevisionRequest(layout.ROOT))
                self._revise(request)
            if self.options.until.level == BEATS and unsettled_beats(self.book):
                self._patch_beats(is_followed=bool(left))
            if not self.book.has_untraced:
                break
        keep_retcons(self.book, self.book.retcons)

    def _patch_beats(self, *, is_followed: bool) -> None:
        book, options = self.book, self.options
        writer = BeatWriter(BookMemory(book), options.prose_check, options.attempts)
        patcher = Patcher(
            writer, lambda path: RevisionQuestions(book, self._reviser(path), options.attempts)
        )

        def patch(path: str) -> Prose:
            models, old = (self._model(path), self._model(path, READING)), book.prose[path].text
            prose = patcher.patch(path, *models, partial(self._report, "bounced", path))
            if is_followed and prose.status != "failed":
                patcher.follow(path, old, prose.text)
            return prose

        self._count_nodes()
        for path in (p for p in unsettled_beats(book) if layout.is_within(p, options.only)):
            if prose := self._attempt(path, partial(patch, path)):
                with book.ledger.store.writing():
                    self._store(writer, path, prose, "patched")
                    keep_retcons(book, patcher.retcons)

    def _plan_layer(self) -> bool:
        """All are drafted at once from the states implied, and then compiled in story order."""
        book, slots = self.book, open_slots(self.book)
        fresh = [n for n, slot in enumerate(slots) if slot.fingerprint not in book.drafts]
        run_all((partial(self._draft, slots[n:]) for n in fresh), self._workers)
        book.refresh()
        spent = {slots[n].path for n in fresh}
        return all(self._settle(open_slots(book), slot.path in spent) for slot in slots)

    def _settle(self, slots: list[Slot], is_fresh: bool) -> bool:
        book, slot = self.book, slots[0]
        if (draft := book.drafts.get(slot.fingerprint)) is None:
            return False
        entries, faults = compile_plan(book, slots, draft.part, draft.by)
        # One that has just used up its attempts gets no more.
        if faults and self._is_strict and not (is_fresh and draft.faults):
            self._report("bounced", slot.path, faults)
            if (draft := self._draft(slots, replace(draft, faults=faults))) is None:
                return False
            entries, faults = compile_plan(book, slots, draft.part, draft.by)
        if faults and self._is_strict:
            self._fail(slot.path, faults)
            return False
        records.append(book.ledger, entries, draft.by)
        book.refresh()
        self._report("completed", slot.path, faults)
        return True

    def _draft(self, slots: Sequence[Slot], earlier: PlanDraft | None = None) -> PlanDraft | None:
        slot = slots[0]
        asker = self._asker(slot.path, self._model(slot.path))
        if draft := self._attempt(slot.path, Planner(self.book, slots, asker, earlier).draft):
            records.append(self.book.ledger, [draft.entry(slot.path, slot.fingerprint)], draft.by)
            self._report("drafted", slot.path, step=earlier is None)
        return draft

    def _write_beats(self) -> None:
        book, options = self.book, self.options
        writer = BeatWriter(BookMemory(book), options.prose_check, options.attempts)
        turns, last_pass = BeatTurns(_unwritten(book, options), self._workers), LastPass(writer)

        def check(path: str) -> None:
            if options.prose_check != Strictness.OFF and layout.is_within(path, options.only):
                was, model = writer.memory.written[path], self._model(path, LAST_PASS)
                prose = self._attempt(path, partial(last_pass.check, path, model))
                if prose and prose.text != was.text:
                    self._report("mended", path)

        follow = partial(last_pass.advance, turns.is_done_with, check)
        turns.run(partial(self._write, writer), follow)
        follow()

    def _write(self, writer: BeatWriter, path: str) -> None:
        bounce = partial(self._report, "bounced", path)
        write = partial(writer.write, path, self._model(path), self._model(path, READING), bounce)
        if prose := self._attempt(path, write):
            self._store(writer, path, prose, "completed")

    def _store(self, writer: BeatWriter, path: str, prose: Prose, what: str) -> None:
        records.append(self.book.ledger, [prose.entry(path)], prose.by)
        if prose.status != "failed":
            writer.memory.written[path] = prose
        self._report("failed" if prose.status == "failed" else what, path, prose.faults, step=True)

    def _attempt(self, path: str, make: Callable[[], T]) -> T | None:
        """None if nothing usable came of it. The log then gets nothing, and the rest go on."""
        self._note(path, "in_progress")
        try:
            made = make()
        except RunStopped:
            self._note(path, "stopped")
            raise
        except ModelError as error:
            self._count_failure(path, [Diagnostic("model-failed", error.message)], error.message)
        except Invalid as invalid:
            message = f"{self._model(path).name} gave no usable reply for {path}: {invalid}"
            self._count_failure(path, invalid.diagnostics, message)
        else:
            self._failures_in_a_row = 0
            return made
        return None

    def _count_failure(self, path: str, faults: Sequence[Diagnostic], message: str) -> None:
        self._fail(path, faults, step=True)
        with self._lock:
            self._failures_in_a_row += 1
            is_hopeless = self._failures_in_a_row >= min(_MAX_FAILURES_IN_A_ROW, self._total)
        # No layer can be finished without it, though the drafts under way are worth keeping.
        if is_hopeless or layout.level_of(path) < BEATS:
            raise ModelError(message)

    def _fail(self, path: str, faults: Sequence[Diagnostic], *, step: bool = False) -> None:
        self._note(path, "failed", faults)
        self._report("failed", path, faults, step=step)

    def _note(self, path: str, status: str, faults: Sequence[Diagnostic] = ()) -> None:
        """It speaks for the node only until the log has a later event about it."""
        self._meter.require_open()
        ledger = self.book.ledger
        note = {"path": path, "status": status, "seq": ledger.head().seq}
        ledger.note("progress", note | records.flagged(faults))

    def _report(
        self, what: str, path: str, faults: Sequence[Diagnostic] = (), *, step: bool = False
    ) -> None:
        with self._lock:
            self._done += step
            total = max(self._total, self._done)
            self.options.on_progress(NodeProgress(path, what, faults, self._done, total))

    def _asker(self, path: str, model: Model) -> PlanAsker:
        bounce = partial(self._report, "bounced", path)
        return PlanAsker(model, self.options.attempts, self._is_strict, bounce)

    def _model(self, path: str, purpose: str | None = None) -> Model:
        level = layout.level_of(path)
        model = self.models[TIER_OF_LEVEL[level]]
        return self._meter.metered(model, purpose or PURPOSES[level], path=path)

    def _reviser(self, path: str) -> Model:
        return self._meter.metered(self.models[TIER_OF_LEVEL[OUTLINES]], REVISION, path=path)

    @property
    def _is_strict(self) -> bool:
        return self.options.plan_check == PlanCheck.BLOCK

    def _unfinished(self, tree: Tree) -> list[str]:
        last, only = self.options.until.level, self.options.only
        return [
            path
            for path, node in tree.nodes.items()
            if node.level <= last and node.status != "completed"
            if node.level < BEATS or layout.is_within(path, only)
        ]

    def _outcome(self, stopped: str | None) -> RunResult:
        self.book.refresh()
        tree, meter = Tree(self.book, is_claimed=True), self._meter
        left = {path: tree.nodes[path] for path in self._unfinished(tree)}
        failed = {path: node.faults for path, node in left.items() if node.status == "failed"}
        left |= {path: tree.nodes[path] for path in due_beats(self.book, self.options)}
        counts = len(left) - len(failed), tree.words, meter.calls, meter.tokens, meter.cost
        is_ok = not (left or stopped)
        return RunResult(is_ok, stopped, failed, *counts, self._revised, self.options.until)


def _unwritten(book: BookState, options: RunOptions) -> list[str]:
    """A failed beat with a draft is not among them: it waits for the author's word."""
    paths = (path for path in book.scenes if layout.is_within(path, options.only))
    return [path for path in paths if standing_prose(book, path) is None]
