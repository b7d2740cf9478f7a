"""Put a plan through the compiler, in place of the one that a book has.

If that changes what was compiled, the book goes on from a new branch. Prose is carried over, and
counts for as long as its beat's inputs are the same.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count, takewhile
from typing import Any

from canonlog.compiler import Diagnostic, Location, path_of
from canonlog.engine.book import layout, records
from canonlog.engine.book.layout import ROOT
from canonlog.engine.book.plan import (
    Arc,
    Chapter,
    Part,
    Plan,
    children,
    document,
    fingerprint,
    total_words,
    with_children,
)
from canonlog.engine.book.plan_file import whole_plan
from canonlog.engine.book.planning.compiling import compile_plan
from canonlog.engine.book.planning.slots import draft_key, open_slots, root_key
from canonlog.engine.book.records import BookRecord, PlanDraft
from canonlog.engine.book.state import BookState, trial
from canonlog.engine.book.writing.assignment import assignment, current_prose
from canonlog.engine.errors import RejectedError
from canonlog.engine.store import (
    Event,
    Ledger,
    Writer,
    branch_off,
    event_groups,
    repeat_events,
)
from canonlog.engine.text import SourceMap


@dataclass
class _Node:
    """`digest` is the same for two nodes that plan the same."""

    path: str
    part: Part
    key: str
    at: Location

    def __post_init__(self) -> None:
        self.digest = _digest(self.part)


@dataclass
class LoadResult:
    """What loading a plan did to a book: the beats whose prose was kept, and those to write.

    `broken` is a node that the author left alone and that no longer fits: a run mends it.
    """

    ledger: Ledger
    is_new_branch: bool
    kept: list[str] = field(default_factory=list)
    to_write: list[str] = field(default_factory=list)
    broken: dict[str, tuple[Diagnostic, ...]] = field(default_factory=dict)

    # A plan that cannot be loaded raises.
    ok = True

    def to_json(self) -> dict[str, Any]:
        broken = {path: [d.to_json() for d in found] for path, found in self.broken.items()}
        beats = {"kept": self.kept, "to_write": self.to_write, "broken": broken}
        return {"ok": True, "branch": self.ledger.branch, "new_branch": self.is_new_branch, **beats}


def replace_plan(
    old: BookState,
    plan: Plan | None,
    by: str,
    origin: SourceMap,
    *,
    name: str | None = None,
    dry_run: bool = False,
) -> LoadResult:
    """Put a complete plan in place of the book's, all or nothing. None clears the plan."""
    with trial(old.ledger.store, dry_run=dry_run):
        old.refresh()
        return _PlanLoader(old, plan, by, origin).run(name)


class _PlanLoader:
    def __init__(self, old: BookState, plan: Plan | None, by: str, origin: SourceMap) -> None:
        self._old, self._by, self._origin = old, by, origin
        self._nodes, self._present = _nodes(old, plan), _nodes(old, whole_plan(old))
        made = {n.digest: old.compiled.get(n.path) or old.drafts.get(n.key) for n in self._present}
        self._authors = {digest: found.by for digest, found in made.items() if found}
        self._own_text_moves = _own_text_moves(old, plan)

    def run(self, name: str | None) -> LoadResult:
        old, ledger = self._old, self._old.ledger
        digests = {node.path: node.digest for node in self._nodes}
        compiled = (node for node in self._present if node.path in old.compiled)
        changed = [old.compiled[n.path].seq for n in compiled if digests.get(n.path) != n.digest]
        last_shared = min(changed, default=old.seq + 1) - 1
        if is_new_branch := bool(changed or name):
            ledger = branch_off(ledger, last_shared, name, stem="plan")
        self._book, self._writer = BookState(ledger), Writer(ledger.store, ledger.branch)
        # A root that is compiled again has its sequels' arcs in it.
        self._others = _other_events(old, last_shared, with_sequels=ROOT in self._book.compiled)
        loaded = LoadResult(ledger, is_new_branch)
        self._forget_cleared()
        self._compile(loaded)
        self._repeat_others(until=old.seq)
        self._carry_prose(loaded)
        if old.retcons != self._book.retcons:
            self._submit([records.retcons_entry(old.retcons)], self._by)
        if old.sequel and self._book.bible and not self._book.sequel:
            self._submit([records.extend_entry(old.sequel)], self._by)
        return loaded

    def _forget_cleared(self) -> None:
        """Or else a run would take up the old draft of a node that the author has cleared."""
        keys = self._book.drafts.keys() - {node.key for node in self._nodes}
        cleared = [records.redo_entry(node.path, "") for node in self._present if node.key in keys]
        self._submit(cleared, self._by)

    def _compile(self, loaded: LoadResult) -> None:
        """In order, while the plan has the next node that the book lacks. The rest are drafts."""
        book, faults = self._book, dict[str, tuple[Diagnostic, ...]]()
        waiting = {node.path: node for node in self._nodes if node.path not in book.compiled}
        while (node := waiting.get(self._next_path())) and not faults:
            self._repeat_others(until=self._old_place(node.path))
            entries, found = compile_plan(book, open_slots(book), node.part, self._author(node))
            if not found:
                self._submit(entries, self._author(waiting.pop(node.path)))
            elif node.digest in self._authors:
                faults[node.path], loaded.broken[node.path] = found, self._placed(node, found)
            else:
                raise RejectedError("the plan was not loaded", self._placed(node, found))
        for node in waiting.values():
            known = book.drafts.get(node.key)
            if known is None or _digest(known.part) != node.digest:
                draft = PlanDraft(node.part, self._author(node), faults.get(node.path, ()))
                self._submit([draft.entry(node.path, node.key)], draft.by)

    def _next_path(self) -> str:
        """A sequel's arcs come in only when all before them is outlined."""
        sequel = next((first for first, *_ in self._others if _is_sequel(first)), None)
        if sequel and not open_slots(self._book):
            self._repeat_others(until=sequel.seq)
        return next((slot.path for slot in open_slots(self._book)), "")

    def _old_place(self, path: str) -> int:
        """A sequel's arc may be planned with the first ones now, but nothing happens sooner."""
        if (was := self._old.compiled.get(path)) is None:
            return 0
        opening = next((scene.entry for scene in self._old.scenes.values()), was.seq)
        return was.seq if layout.level_of(path) == 2 else min(was.seq, opening)

    def _author(self, node: _Node) -> str:
        return self._authors.get(node.digest, self._by)

    def _carry_prose(self, loaded: LoadResult) -> None:
        """A model's text is known by its fingerprint, wherever its beat has moved."""
        book = self._book
        made = {path: prose for path, prose in self._old.prose.items() if prose.status != "own"}
        by_fingerprint = {prose.fingerprint: prose for prose in made.values()}
        # Until its outline is compiled again, there is no telling whether a text still holds.
        carried = {p: made[p] for p in made if p not in book.scenes} if open_slots(book) else {}
        for path in book.scenes:
            key, prose = assignment(book, path).fingerprint, made.get(path)
            if prose := (prose if prose and prose.fingerprint == key else by_fingerprint.get(key)):
                carried[path] = prose
        carried |= {new: self._old.prose[old] for old, new in self._own_text_moves.items() if new}
        for path, prose in carried.items():
            if book.prose.get(path) != prose:
                records.submit(self._writer, [prose.entry(path)], prose.by)
        book.refresh()
        for path in book.scenes:
            (loaded.kept if current_prose(book, path) else loaded.to_write).append(path)

    def _repeat_others(self, until: int) -> None:
        while self._others and self._others[0][0].seq <= until:
            receipt = repeat_events(self._writer, group := self._others.pop(0))
            if not receipt.ok:
                message = f"the plan was not loaded: event {group[0].seq} would no longer hold"
                raise RejectedError(message, receipt.diagnostics)
            self._book.refresh()

    def _submit(self, entries: list[BookRecord], by: str) -> None:
        records.submit(self._writer, entries, by)
        self._book.refresh()

    def _placed(self, node: _Node, faults: tuple[Diagnostic, ...]) -> tuple[Diagnostic, ...]:
        paths = (".".join(filter(None, (path_of(node.at), fault.path))) for fault in faults)
        return self._origin.locate(replace(f, path=p) for f, p in zip(faults, paths, strict=True))


def _nodes(book: BookState, plan: Plan | None) -> list[_Node]:
    """Those that are planned, in the order in which they are compiled."""
    if plan is None:
        return []
    arcs, outlines, numbers = [], [], count(book.brief.follows + 1)
    for index, arc in enumerate(plan.macro_arc):
        path, at = layout.arc_path(index + 1), ("macro_arc", index)
        arcs.append(_Node(path, arc, draft_key(path, 0, arc), at))
        for place, chapter in enumerate(arc.chapters):
            key, where = draft_key(path, place + 1, chapter), (*at, "chapters", place)
            outlines.append(_Node(layout.chapter_path(path, next(numbers)), chapter, key, where))
    nodes = [_Node(ROOT, plan, root_key(book), ()), *arcs, *outlines]
    return [node for node in nodes if node.path == ROOT or children(node.part)]


def _digest(part: Part) -> str:
    """Of its children, a node decides only the headings and lengths."""
    if isinstance(part, Plan | Arc):
        headings = (with_children(c, []).but(words=total_words(c)) for c in children(part))
        bare = (each.but(entities={}) if isinstance(each, Arc) else each for each in headings)
        part = with_children(part, bare)
    return fingerprint(document(part) | {"words": None})


def _other_events(book: BookState, after: int, *, with_sequels: bool) -> list[list[Event]]:
    """The events that no node of the plan makes again, such as an `apply` between two runs."""
    events = book.ledger.events(after + 1)
    others = (e for e in events if not records.record_of(e) or (with_sequels and _is_sequel(e)))
    return list(event_groups(others))


def _is_sequel(event: Event) -> bool:
    return (records.record_of(event) or {}).get("record") == "sequel"


def lost_own_text(book: BookState, plan: Plan | None) -> str | None:
    """Return the path of a text of the author's that would have no beat in another plan."""
    return next((path for path, new in _own_text_moves(book, plan).items() if new is None), None)


def _own_text_moves(book: BookState, plan: Plan | None) -> dict[str, str | None]:
    """For each of the author's own texts, the path of its beat in another plan.

    A beat is known by its instruction, or by its path if it was only reworded. None if it is lost.
    """
    if not book.own_texts:
        return {}
    old, new = (dict(_instructions(book, each)) for each in (whole_plan(book), plan))
    return {path: _new_path(path, old, new) for path in book.own_texts}


def _new_path(path: str, old: dict[str, str], new: dict[str, str]) -> str | None:
    if path not in old:
        return None
    was_at, now_at = ([p for p in side if side[p] == old[path]] for side in (old, new))
    if len(was_at) == len(now_at):
        return now_at[was_at.index(path)]
    chapter = layout.parent_of(path)
    before, after = ([p for p in side if layout.is_within(p, chapter)] for side in (old, new))
    is_reworded = before == after and (new[path] == old[path] or new[path] not in old.values())
    return path if is_reworded else None


def _instructions(book: BookState, plan: Plan | None) -> Iterator[tuple[str, str]]:
    """Past an arc that is still to be planned, no chapter has a number yet."""
    numbered = plan and plan.but(macro_arc=[*takewhile(lambda arc: arc.chapters, plan.macro_arc)])
    for node in _nodes(book, numbered):
        if isinstance(node.part, Chapter):
            for path, beat in layout.beat_paths(node.path, node.part.beats).items():
                yield path, beat.instruction
