"""A book as one branch has it: its log, any unfinished revision, and the claim to change it.

A revision is kept as notes, with each reply that was paid for, until it is whole.
"""

import time
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from canonlog.compiler import Change, CompileContext, Detail, Diagnostic, Schema, Timeline, shaped
from canonlog.engine.book import layout, records
from canonlog.engine.book.changes import as_steps, explicit_fields
from canonlog.engine.book.conventions import Conventions
from canonlog.engine.book.layout import ROOT
from canonlog.engine.book.plan import (
    Arc,
    Beat,
    Brief,
    Chapter,
    Metadata,
    Part,
    Plan,
    Retcon,
    fingerprint,
)
from canonlog.engine.book.records import PlanDraft, Prose
from canonlog.engine.errors import InputError, StoreError
from canonlog.engine.llm import ModelWrapper, Reply, Request, RetryBudget
from canonlog.engine.store import LAST, Event, Ledger, Store

_SHAPES: tuple[type[Part], ...] = (Plan, Arc, Chapter)
_JOB = "book"
# `is_running` holds the claim for an instant, which must not turn a run away.
_TRIES, _PAUSE_SECONDS = 4, 0.05


@dataclass
class CompiledPart:
    """A planning node that is in the log. `part` reaches one level down, and no further."""

    part: Part
    seq: int
    by: str
    flags: tuple[Diagnostic, ...]


@dataclass
class Scene:
    """A compiled beat. It starts from the state at event `entry`.

    `changes` are its whole effect, with what its actions did and what followed by rule.
    """

    chapter: Chapter
    index: int
    entry: int
    by: str
    seq: int | None = None
    changes: tuple[Change, ...] = ()
    context: CompileContext = field(default_factory=CompileContext)
    flags: tuple[Diagnostic, ...] = ()

    @property
    def end(self) -> int:
        return self.seq or self.entry

    @property
    def beat(self) -> Beat:
        return self.chapter.beats[self.index]


class BookState:
    """The plans, drafts and prose of a book, and every state of its world, read from the log.

    There is no other manifest. It holds no lock: `refresh` takes in what was written since.
    """

    brief: Brief
    identity: str
    first: int  # The event that began it.
    conventions: Conventions
    schema: Schema

    def __init__(self, ledger: Ledger, last: int = LAST) -> None:
        if not ledger.has_book():
            raise InputError("this world has no book: `canonlog book new` starts one")
        self.ledger = ledger
        self.seq = 0
        self.sequel: Brief | None = None  # Asked for, and not yet planned.
        self.timeline = Timeline()
        self.compiled: dict[str, CompiledPart] = {}
        self.scenes: dict[str, Scene] = {}
        self.drafts: dict[str, PlanDraft] = {}  # By fingerprint.
        self.prose: dict[str, Prose] = {}  # The latest, even if its inputs have since changed.
        self.wishes: dict[str, str] = {}  # What the author said in asking for a node again.
        self.touched: dict[str, int] = {}  # The latest event about each node.
        self.corrections: dict[str, list[Detail]] = {}  # What stands for a retracted detail.
        self.retcons: list[Retcon] = []  # Those that the book has yet to follow.
        self._draft_keys: dict[str, str] = {}
        self.refresh(last)

    def refresh(self, last: int = LAST) -> None:
        """Take in the events that were written since, by whoever wrote them."""
        with self.ledger.view() as view:
            if not self.seq or view.domain is not self.conventions.domain:
                self.conventions = Conventions(view.domain)
                self.schema = view.domain.schema
        for event in self.ledger.events(self.seq + 1, last):
            self.timeline.apply(event.effect, seq=event.seq, by=event.by)
            if record := records.record_of(event):
                self._take(event, record)
            elif event.transaction:
                self._take_corrections(event.transaction)
            self.seq = event.seq

    @property
    def bible(self) -> Plan | None:
        root = self.compiled.get(ROOT)
        return root.part if root and isinstance(root.part, Plan) else None

    @property
    def unplanned(self) -> Brief | None:
        """What the root has yet to make arcs for."""
        return self.sequel if self.bible else self.brief

    @property
    def metadata(self) -> Metadata:
        return self.bible.metadata if self.bible else Metadata(title=self.brief.title)

    @property
    def own_texts(self) -> list[str]:
        """The beats whose text is the author's."""
        return [path for path, prose in self.prose.items() if prose.status == "own"]

    @property
    def has_untraced(self) -> bool:
        """Whether there is a retcon for which later beats have yet to be read."""
        return not all(retcon.is_traced for retcon in self.retcons)

    def arcs(self) -> dict[str, Arc]:
        """Return the arcs by path. One that is not yet planned has only its length."""
        listed = list(self.bible.macro_arc) if self.bible else []
        if brief := self.unplanned:
            listed += (Arc(title="", words=words) for words in layout.arc_budgets(brief))
        paths = (layout.arc_path(number) for number in range(1, len(listed) + 1))
        return {path: self._latest(path, arc) for path, arc in zip(paths, listed, strict=True)}

    def chapters(self) -> dict[str, Chapter]:
        """Return the chapters by path. One that is not yet planned has only its length."""
        found: dict[str, Chapter] = {}
        for arc_path, arc in self.arcs().items():
            for chapter in arc.chapters or self._blank_chapters(arc):
                path = layout.chapter_path(arc_path, self.brief.follows + len(found) + 1)
                found[path] = self._latest(path, chapter)
        return found

    def parts(self) -> dict[str, Arc | Chapter]:
        """Return the chapters and then the arcs, by path."""
        return {**self.chapters(), **self.arcs()}

    def beats(self) -> dict[str, Beat]:
        """Return the beats by path. One that is not yet planned has only its length."""
        found: dict[str, Beat] = {}
        for path, chapter in self.chapters().items():
            found |= layout.beat_paths(path, chapter.beats or self._blank_beats(chapter))
        return found

    def _latest(self, path: str, entry: Any) -> Any:
        return self.compiled[path].part if path in self.compiled else entry

    def _blank_chapters(self, arc: Arc) -> list[Chapter]:
        budgets = layout.chapter_budgets(self.brief, arc.words or 0)
        return [Chapter(title="", words=words) for words in budgets]

    def _blank_beats(self, chapter: Chapter) -> list[Beat]:
        count = layout.beat_count(self.brief, chapter.words or 0)
        budgets = layout.divide(chapter.words or 0, [1] * count)
        return [Beat(instruction="", words=words) for words in budgets]

    def _take(self, event: Event, record: Mapping[str, Any]) -> None:
        kind, path = record["record"], record["path"]
        if kind == "retcons":
            self.retcons = [shaped(Retcon, each) for each in record["retcons"]]
            return
        self.touched[path] = event.seq
        if kind == "brief":
            self.brief, self.identity = shaped(Brief, record["brief"]), event.hash
            self.first = event.seq
        elif kind == "extend":
            self.sequel = shaped(Brief, record["brief"])
        elif kind == "beat":
            self._take_beat(event, path, record)
        elif kind == "prose":
            self.prose[path] = Prose.of(event, record)
            self.wishes.pop(path, None)
        elif kind == "checked":
            if prose := self.prose.get(path):
                faults = prose.faults + records.flags(record)
                self.prose[path] = replace(prose, is_due=False, faults=faults)
        elif kind == "redo":
            self.wishes[path] = record["note"]
            self.prose.pop(path, None)
            self.drafts.pop(self._draft_keys.get(path, ""), None)
        elif kind == "draft":
            part = shaped(_SHAPES[layout.level_of(path)], record["plan"])
            self.drafts[record["fingerprint"]] = PlanDraft(part, event.by, records.flags(record))
            self._draft_keys[path] = record["fingerprint"]
        else:
            self._take_plan(event, path, record)

    def _take_corrections(self, transaction: Mapping[str, Any]) -> None:
        for wrong in transaction.get("retracts", ()):
            details = (shaped(Detail, each) for each in transaction.get("details", ()))
            right = [detail for detail in details if detail.replaces == wrong]
            # A correction may itself be corrected.
            earlier = [i for i, own in self.corrections.items() if wrong in (d.id for d in own)]
            self.corrections |= dict.fromkeys([wrong, *earlier], right)

    def _take_plan(self, event: Event, path: str, record: Mapping[str, Any]) -> None:
        """Entities and changes are read from the effects, so that a revised event counts."""
        part = shaped(_SHAPES[layout.level_of(path)], record["plan"])
        if isinstance(part, Plan) and (bible := self.bible):
            cast = bible.global_entities | self._cast(event.effect.creates)
            arcs = [*bible.macro_arc, *part.macro_arc]
            self.compiled[ROOT].part = bible.but(global_entities=cast, macro_arc=arcs)
            self.compiled[ROOT].flags += records.flags(record)
            self.sequel = None
            return
        if isinstance(part, Plan):
            part = part.but(global_entities=self._cast(self.timeline.entities_at()))
        elif isinstance(part, Arc):
            part = part.but(entities=self._cast(event.effect.creates))
        else:
            for index, beat_path in enumerate(layout.beat_paths(path, part.beats)):
                self.scenes[beat_path] = Scene(part, index, event.seq, event.by)
        self.compiled[path] = CompiledPart(part, event.seq, event.by, records.flags(record))
        self.wishes.pop(path, None)

    def _take_beat(self, event: Event, path: str, record: Mapping[str, Any]) -> None:
        if (scene := self.scenes.get(path)) is None:
            return  # A revision dropped its outline.
        scene.entry, scene.seq, scene.changes = event.seq - 1, event.seq, event.effect.changes
        scene.by, scene.context, scene.flags = event.by, event.context, records.flags(record)
        beats, steps = scene.chapter.beats, as_steps(self.schema, event.actions, scene.changes)
        beats[scene.index] = scene.beat.with_steps(steps)
        for later in list(layout.beat_paths(layout.parent_of(path), beats))[scene.index + 1 :]:
            self.scenes[later].entry = event.seq

    def _cast(self, entities: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        return {
            entity_id: explicit_fields(self.schema, entity_id, entity)
            for entity_id, entity in entities.items()
            if entity is not None and self.conventions.is_cast(entity_id)
        }


@dataclass(frozen=True)
class RevisionRequest:
    """The author's request to revise a beat or a chapter.

    With no `wish`, the plan is to follow the author's own text of the beat. At the root, the
    book is to follow its retcons.
    """

    path: str
    wish: str | None = None


def begin_revision(ledger: Ledger, request: RevisionRequest) -> None:
    """Record a request in place of any unfinished one. The same one again is resumed."""
    if pending_request(ledger) != request:
        ledger.note("progress", {"order": vars(request)})


def close_revision(ledger: Ledger) -> None:
    """Record that no revision is pending."""
    ledger.note("progress", {"order": None})


def require_no_revision(ledger: Ledger) -> None:
    """Raise InputError if a revision is pending, which another change would make nonsense of."""
    if request := pending_request(ledger):
        advice = "`book run` finishes that, and `book abandon` gives it up"
        raise InputError(f"{request.path} is being revised: {advice}")


def pending_request(ledger: Ledger) -> RevisionRequest | None:
    """Give the request that is unfinished, if there is one."""
    orders = [note["order"] for note in ledger.notes("progress") if "order" in note]
    return RevisionRequest(**orders[-1]) if orders and orders[-1] else None


def journalled_replies(ledger: Ledger) -> defaultdict[str, deque[Reply]]:
    """Return the replies that were paid for since a revision last ended, by their fingerprints.

    Those of a dry run are among them, so the revision that follows does what it showed.
    """
    replies: defaultdict[str, deque[Reply]] = defaultdict(deque)
    for note in ledger.notes("progress"):
        if "question" in note:
            replies[note["question"]].append(Reply(**note["reply"]))
        elif "order" in note and not note["order"]:
            replies.clear()
    return replies


@dataclass
class JournalledModel(ModelWrapper):
    """A model that gives the journalled `replies` first, and journals each new one.

    The same replies lead to the same questions, so a revision is resumed by making it again.
    """

    ledger: Ledger
    replies: defaultdict[str, deque[Reply]]

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        question = fingerprint([self.name, request.messages])
        if self.replies[question]:
            return self.replies[question].popleft()
        reply = self.model.complete(request, retries)
        self.ledger.note("progress", {"question": question, "reply": asdict(reply)})
        return reply


class _DryRun(Exception):
    """Leaves the store's transaction, which is thereby rolled back."""


@contextmanager
def trial(store: Store, *, dry_run: bool) -> Iterator[None]:
    """Write in one transaction of the store, which a `dry_run` takes back at its end."""
    with suppress(_DryRun), store.writing():
        yield
        if dry_run:
            raise _DryRun


@contextmanager
def claimed(store: Store) -> Iterator[None]:
    """Hold the claim on a world's book. Raises InputError if another process has it."""
    for _ in range(_TRIES):
        with store.claim(_JOB) as is_ours:
            if is_ours:
                yield
                return
        time.sleep(_PAUSE_SECONDS)
    raise InputError("another run is at work on this book: wait for it, or stop it")


def is_running(store: Store) -> bool:
    """Tell whether some process holds the claim on a world's book."""
    with suppress(StoreError), store.claim(_JOB) as is_free:
        return not is_free
    return False  # Nobody runs in a folder that cannot be written.
