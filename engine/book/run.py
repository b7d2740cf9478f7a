"""Make what a book still lacks, a layer at a time. Each node is stored the moment it is made."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple, TypeVar

from canonlog.compiler import Diagnostic, Invalid
from canonlog.engine.book import layout, records
from canonlog.engine.book.planning.compiling import compile_plan
from canonlog.engine.book.planning.planner import PlanAsker, Planner
from canonlog.engine.book.planning.slots import Slot, open_level, open_slots
from canonlog.engine.book.records import PlanDraft
from canonlog.engine.book.revising.revision import BookRevision, Reviser
from canonlog.engine.book.revising.story import RevisedStory
from canonlog.engine.book.state import (
    BookState,
    JournalledModel,
    RevisionRequest,
    journalled_replies,
    pending_request,
)
from canonlog.engine.book.tree import Tree
from canonlog.engine.book.writing.assignment import current_prose
from canonlog.engine.book.writing.last_pass import LastPass
from canonlog.engine.book.writing.memory import BookMemory
from canonlog.engine.book.writing.turns import BeatTurns
from canonlog.engine.book.writing.writer import BeatWriter
from canonlog.engine.errors import InputError, ModelError
from canonlog.engine.llm import (
    TIERS,
    Model,
    Price,
    RunStopped,
    Settings,
    Tier,
    UsageMeter,
    choose_tiers,
    connect_tiers,
    read_config,
    run_all,
)
from canonlog.engine.reading import Strictness
from canonlog.engine.store import Ledger

T = TypeVar("T")

TIER_OF_LEVEL: tuple[Tier, ...] = ("frontier", "frontier", "mid", "fast")
READING, LAST_PASS = "book:reading", "book:continuity"
PURPOSES = ("book:root", "book:arc", "book:outline", "book:beat", READING, LAST_PASS)
DEFAULT_ATTEMPTS, _MAX_ATTEMPTS = 3, 20
_DEFAULT_WORKERS, _MAX_WORKERS = 8, 64
_OUTLINES, _BEATS = 2, 3
_MAX_FAILURES_IN_A_ROW = 3


class NodeProgress(NamedTuple):
    """News of a node: `what` is drafted, bounced, replanned, completed, mended or failed.

    `done` and `total` count this run's nodes.
    """

    path: str
    what: str
    faults: Sequence[Diagnostic]
    done: int
    total: int


class Until(StrEnum):
    """The last level of the tree that a run makes."""

    BIBLE = "bible"
    ARCS = "arcs"
    OUTLINES = "outlines"
    PROSE = "prose"

    @property
    def level(self) -> int:
        return list(Until).index(self)


class PlanCheck(StrEnum):
    """Whether a plan that breaks a rule is retried, or kept and flagged without what breaks it."""

    BLOCK = "block"
    FLAG = "flag"


_CHOICES = {"until": Until, "plan_check": PlanCheck, "prose_check": Strictness}


@dataclass(frozen=True)
class RunOptions:
    """The options of `book run`. A choice may be given as its text.

    `model` serves each tier that is not named, and what is None is looked up as usual.
    `only` keeps the writing of beats to one part of the tree. `on_progress` is called from any
    thread, and `on_branch` gets the ledger that the book is on after a revision or a redo.
    """

    workers: int | None = None
    attempts: int = DEFAULT_ATTEMPTS
    until: Until = Until.PROSE
    plan_check: PlanCheck = PlanCheck.BLOCK
    prose_check: Strictness = Strictness.BLOCK
    max_tokens: int | None = None
    max_cost: float | None = None
    model: str | None = None
    base_url: str | None = None
    timeout: float | None = None
    frontier: str | None = None
    mid: str | None = None
    fast: str | None = None
    only: str = layout.ROOT
    on_progress: Callable[[NodeProgress], None] = lambda progress: None
    on_note: Callable[[str], None] = lambda message: None
    on_revision: Callable[[BookRevision], None] = lambda revised: None
    on_branch: Callable[[Ledger], None] = lambda ledger: None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in list(choices):
                raise InputError(f"{name} must be one of {', '.join(choices)}")
            object.__setattr__(self, name, choices(getattr(self, name)))
        if self.workers is not None and not 1 <= self.workers <= _MAX_WORKERS:
            raise InputError(f"workers must be from 1 to {_MAX_WORKERS}")
        if not 1 <= self.attempts <= _MAX_ATTEMPTS:
            raise InputError(f"attempts must be from 1 to {_MAX_ATTEMPTS}")
        if not all(limit is None or limit >= 0 for limit in (self.max_tokens, self.max_cost)):
            raise InputError("a limit on tokens or cost must be a number, and not below zero")

    @property
    def model_names(self) -> dict[Tier, str | None]:
        return {tier: getattr(self, tier) or self.model for tier in TIERS}

    def settings(self, tiers: list[Tier]) -> dict[Tier, Settings]:
        """Choose a model for each of the tiers. Raises an error if one has none."""
        return choose_tiers({t: self.model_names[t] for t in tiers}, self.base_url, self.timeout)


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
    first = min(open_level(book), _OUTLINES if pending_request(book.ledger) else _BEATS)
    is_done = first == _BEATS and not (_unwritten(book, options) or due_beats(book, options))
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
        stopped = None
        self._note(layout.ROOT, "started")
        try:
            request = pending_request(self.book.ledger)
            if request and self.options.until.level >= _OUTLINES:
                self._revise(request)
            while (level := open_level(self.book)) <= self.options.until.level:
                self._total = self._done + len(self._unfinished(Tree(self.book, is_claimed=True)))
                if level == _BEATS:
                    self._write_beats()
                if level == _BEATS or not self._plan_layer():
                    break
        except RunStopped as stop:
            stopped = str(stop)
        finally:
            self._meter.close()
        self.book.refresh()
        return self._outcome(stopped)

    def _revise(self, request: RevisionRequest) -> None:
        ledger, replies = self.book.ledger, journalled_replies(self.book.ledger)

        def asker(path: str) -> PlanAsker:
            model = self._model(layout.parent_of(path))
            return self._asker(path, JournalledModel(model, ledger, replies))

        on_plan = partial(self._report, "replanned")
        self._revised = Reviser(RevisedStory(self.book), asker, on_plan).carry_out(request)
        self.book = self._revised.book
        self.options.on_branch(self.book.ledger)
        self.options.on_revision(self._revised)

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
            records.append(self.book.ledger, [prose.entry(path)], prose.by)
            if prose.status != "failed":
                writer.memory.written[path] = prose
            self._report(prose.status, path, prose.faults, step=True)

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
        if is_hopeless or layout.level_of(path) < _BEATS:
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

    @property
    def _is_strict(self) -> bool:
        return self.options.plan_check == PlanCheck.BLOCK

    def _unfinished(self, tree: Tree) -> list[str]:
        last, only = self.options.until.level, self.options.only
        return [
            path
            for path, node in tree.nodes.items()
            if node.level <= last and node.status != "completed"
            if node.level < _BEATS or layout.is_within(path, only)
        ]

    def _outcome(self, stopped: str | None) -> RunResult:
        tree, meter = Tree(self.book, is_claimed=True), self._meter
        left = {path: tree.nodes[path] for path in self._unfinished(tree)}
        failed = {path: node.faults for path, node in left.items() if node.status == "failed"}
        left |= {path: tree.nodes[path] for path in due_beats(self.book, self.options)}
        counts = len(left) - len(failed), tree.words, meter.calls, meter.tokens, meter.cost
        is_ok = not (left or stopped)
        return RunResult(is_ok, stopped, failed, *counts, self._revised, self.options.until)


def due_beats(book: BookState, options: RunOptions) -> list[str]:
    """Return the written beats that a run's last pass has yet to read."""
    if options.prose_check == Strictness.OFF or options.until.level < _BEATS:
        return []
    due = (path for path, prose in book.prose.items() if prose.is_due and prose.status != "failed")
    return [p for p in due if layout.is_within(p, options.only) and current_prose(book, p)]


def _unwritten(book: BookState, options: RunOptions) -> list[str]:
    """A failed beat with a draft is not among them: it waits for the author's word."""
    paths = (path for path in book.scenes if layout.is_within(path, options.only))
    return [path for path in paths if current_prose(book, path) is None]
