"""The status of every node and change of a book. `read_tree` is the way in for what only reads."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from canonlog.compiler import Change, Diagnostic, same, show, suggest
from canonlog.engine.book import layout, records
from canonlog.engine.book.layout import ROOT
from canonlog.engine.book.plan import Arc, Beat, Chapter, Part, document, summary_of, total_words
from canonlog.engine.book.planning.slots import draft_keys, root_key
from canonlog.engine.book.readers import is_read
from canonlog.engine.book.state import BookState, is_running, pending_request
from canonlog.engine.book.writing.assignment import (
    assignment,
    current_prose,
    follows,
    is_outdated,
    standing_prose,
)
from canonlog.engine.book.writing.checks import lint_beats
from canonlog.engine.book.writing.memory import BookMemory
from canonlog.engine.book.writing.writer import prose_prompt
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Message
from canonlog.engine.store import LAST, FieldChange, Ledger, known_id
from canonlog.engine.text import count_words

Status: TypeAlias = Literal["pending", "in_progress", "completed", "failed"]

_SHORT_PATH = re.compile(r"(?:chapter-)?([0-9]{1,6})(?:(?:\.|/beat-)([0-9]{1,6}))?")
_INTERRUPTED = Diagnostic("interrupted", "its run ended before it did; the next run makes it again")
_OUTDATED = Diagnostic(
    "outdated-text",
    "this is your own text, and its plan or the state before it has changed since",
    severity="warning",
    help="`canonlog book edit` reads it again",
)


@dataclass(frozen=True)
class Node:
    """The root, an arc, a chapter or a beat, and how far it is.

    `plan` is what is known of it so far. A failed beat's `text` is its best draft. `faults` are
    why it failed, or else what was let pass in it.
    """

    path: str
    status: Status
    title: str
    target: int
    plan: Part | Beat | None = None
    text: str | None = None
    faults: tuple[Diagnostic, ...] = ()

    @property
    def level(self) -> int:
        return layout.level_of(self.path)

    @property
    def summary(self) -> str | None:
        """What comes in an arc or a chapter."""
        return summary_of(self.plan) if isinstance(self.plan, Arc | Chapter) else None

    @cached_property
    def words(self) -> int:
        """The words of its own text that are in the book."""
        return count_words(self.text) if self.text and self.status == "completed" else 0


class Tree:
    """The nodes of a book by path, in reading order."""

    def __init__(self, book: BookState, *, is_claimed: bool = False) -> None:
        """`is_claimed` says that the caller holds the book's claim, so that no run can be live."""
        self.book = book
        self.title = book.metadata.title or "Untitled"
        self._beat_plans, self._notes = book.beats(), _progress(book)
        is_begun = any(note["status"] == "in_progress" for note in self._notes.values())
        self._is_running = is_begun and not is_claimed and is_running(book.ledger.store)
        self.nodes = {node.path: node for node in self._in_reading_order()}

    @property
    def words(self) -> int:
        return sum(node.words for node in self.nodes.values())

    @property
    def being_revised(self) -> str | None:
        """The path of the node whose revision was begun and not finished."""
        request = pending_request(self.book.ledger)
        return request.path if request else None

    @property
    def gaps(self) -> list[str]:
        """The paths of the beats that are not completed."""
        return [beat.path for beat in self.beats() if beat.status != "completed"]

    def text_of(self, path: str) -> str:
        """Return the text of the completed beats at or under a node."""
        return "\n\n".join(beat.text for beat in self.beats(path) if beat.words and beat.text)

    def under(self, path: str) -> list[Node]:
        """Return a node's children."""
        return self._children.get(path, [])

    def beats(self, within: str = ROOT) -> list[Node]:
        """Return the beats at or under a node."""
        node = self.nodes[within]
        if node.level == 3:
            return [node]
        return [beat for child in self.under(within) for beat in self.beats(child.path)]

    def locate(self, text: str) -> Node:
        """Find a node by its path, or as `12` for a chapter and `12.3` for a beat."""
        path = text.strip().strip("/")
        if short := _SHORT_PATH.fullmatch(path):
            ending = f"/chapter-{int(short[1])}" + (f"/beat-{int(short[2])}" if short[2] else "")
            path = next((known for known in self.nodes if known.endswith(ending)), path)
        if path not in self.nodes:
            raise InputError(f"the book has no node {show(text)}: {suggest(path, self.nodes)}")
        return self.nodes[path]

    @cached_property
    def flags(self) -> dict[str, list[Diagnostic]]:
        """Each node's faults and lint warnings. A flag's `path` is its node's."""
        found = {path: list(node.faults) for path, node in self.nodes.items()}
        texts = {node.path: node.text for node in self.beats() if node.text and node.words}
        restricted = self.book.metadata.style.restricted_words
        for path, flag in lint_beats(self._beat_plans, texts, restricted):
            found[path].append(flag)
        return {p: [replace(flag, path=p) for flag in found[p]] for p in found if found[p]}

    @cached_property
    def _children(self) -> dict[str, list[Node]]:
        children: dict[str, list[Node]] = {}
        for path, node in self.nodes.items():
            if path != ROOT:
                children.setdefault(layout.parent_of(path), []).append(node)
        return children

    def _in_reading_order(self) -> Iterator[Node]:
        book = self.book
        keys = {path: key for level in (1, 2) for path, _, key in draft_keys(book, level)}
        parts = book.parts()
        targets = dict.fromkeys([ROOT, *parts], 0)
        for path, beat in self._beat_plans.items():
            for ancestor in layout.ancestors(path):
                targets[ancestor] += total_words(beat)
        yield self._planning_node(ROOT, book.bible, root_key(book), self.title, targets[ROOT])
        for path, beat in self._beat_plans.items():
            for above in layout.ancestors(path)[1:]:
                if part := parts.pop(above, None):
                    yield self._planning_node(above, part, keys[above], part.title, targets[above])
            yield self._beat_node(path, beat)

    def _planning_node(
        self, path: str, part: Part | None, key: str, title: str, target: int
    ) -> Node:
        compiled = self.book.compiled.get(path)
        if compiled and not (path == ROOT and self.book.sequel):
            faults = records.as_warnings(compiled.flags)
            return Node(path, "completed", title, target, part, faults=faults)
        draft = self.book.drafts.get(key)
        status, faults = self._unfinished(path)
        return Node(path, status, title, target, draft.part if draft else part, faults=faults)

    def _beat_node(self, path: str, beat: Beat) -> Node:
        node = Node(path, "pending", beat.instruction, beat.words or 0, beat)
        if (prose := current_prose(self.book, path)) is None:
            status, faults = self._unfinished(path)
            if not faults and (unsettled := standing_prose(self.book, path)):
                faults = records.as_warnings(unsettled.faults)
            return replace(node, status=status, faults=faults)
        status = "failed" if prose.status == "failed" else "completed"
        faults = prose.faults
        if is_outdated(self.book, path):
            faults = (_OUTDATED, *(fault for fault in faults if fault.code == "unsettled"))
        faults += self.book.scenes[path].flags
        return replace(node, status=status, text=prose.text, faults=faults)

    def _unfinished(self, path: str) -> tuple[Status, tuple[Diagnostic, ...]]:
        note = self._notes.get(path, {})
        if note.get("status") == "in_progress":
            return ("in_progress", ()) if self._is_running else ("failed", (_INTERRUPTED,))
        is_failed = note.get("status") == "failed"
        return ("failed", records.flags(note)) if is_failed else ("pending", ())


def read_tree(ledger: Ledger, last: int = LAST) -> Tree:
    """Read the book on a ledger's branch, as it stood at event `last`."""
    return Tree(BookState(ledger, last))


def _progress(book: BookState) -> dict[str, Mapping[str, Any]]:
    """The latest run's last word on each node, unless the log has a later one."""
    notes: dict[str, Mapping[str, Any]] = {}
    for note in book.ledger.notes("progress"):
        if note.get("status") == "started":
            notes.clear()
        elif "path" in note and note["seq"] >= book.touched.get(note["path"], 0):
            notes[note["path"]] = note
    return notes


class PlannedChange(NamedTuple):
    """A change of a beat, its status, and the quote from the prose that confirms it.

    It is only planned until the beat's prose has been read.
    """

    change: Change
    status: Literal["planned", "confirmed", "unconfirmed", "follows"]
    quote: str | None


def planned_changes(book: BookState, path: str) -> list[PlannedChange]:
    """Give the status of each change of a beat.

    A change that the beat's writer was not told of, being secret, is never confirmed.
    """
    if path not in book.scenes or not (changes := book.scenes[path].changes):
        return []
    domain, quotes = book.conventions.domain, _quotes(book, path)

    def planned(change: Change) -> PlannedChange:
        if follows(domain, change, changes):
            return PlannedChange(change, "follows", None)
        if quotes and (quote := quotes.get(id(change))):
            return PlannedChange(change, "confirmed", quote)
        was_sought = quotes is not None and is_read(domain, change)
        return PlannedChange(change, "unconfirmed" if was_sought else "planned", None)

    return list(map(planned, changes))


def with_beats(
    ledger: Ledger, entity: str, history: list[FieldChange], at: int | None = None
) -> list[FieldChange]:
    """Add to an entity's `field_history` the beat, status and quote of each change in a book."""
    with ledger.view(at) as view:
        entity_id, book = known_id(view.state, entity), BookState(ledger, view.seq)
    beats = {scene.seq: path for path, scene in book.scenes.items()}

    def with_beat(step: FieldChange, path: str) -> FieldChange:
        planned = (p for p in planned_changes(book, path) if _is_step(p.change, entity_id, step))
        _, status, quote = next(planned, (None, "planned", None))
        return replace(step, beat=path, status=status, quote=quote, span=None)

    return [with_beat(step, beats[step.seq]) if step.seq in beats else step for step in history]


def _is_step(change: Change, entity_id: str, step: FieldChange) -> bool:
    is_there = (change.object, change.field) == (entity_id, step.field)
    return is_there and same(change.old, step.old) and same(change.new, step.new)


def _quotes(book: BookState, path: str) -> dict[int, str | None] | None:
    """By the identity of each change. None unless the beat's prose stands, and was read."""
    prose = current_prose(book, path)
    if prose is None or prose.quotes is None or prose.status == "failed" or is_outdated(book, path):
        return None
    return dict(zip(map(id, assignment(book, path).changes), prose.quotes, strict=True))


@dataclass(frozen=True)
class NodeDetails:
    """All that `book show` says of a node. A chapter's `text` is that of its completed beats."""

    node: Node
    plan: dict[str, Any]
    changes: list[PlannedChange]
    text: str | None
    flags: list[Diagnostic]
    prompt: list[Message]

    def to_json(self) -> dict[str, Any]:
        changes = [
            change.to_json() | {"status": status, "quote": quote}
            for change, status, quote in self.changes
        ]
        return {
            "path": self.node.path,
            "status": self.node.status,
            "plan": self.plan,
            "changes": changes,
            "text": self.text,
            "flags": [flag.to_json() for flag in self.flags],
        } | ({"prompt": self.prompt} if self.prompt else {})


def node_details(tree: Tree, path: str, *, with_prompt: bool = False) -> NodeDetails:
    """Gather a node's plan, changes, text and flags, and if asked a beat's prompt."""
    node = tree.locate(path)
    book, text, prompt = tree.book, node.text, []
    plan = document(node.plan) if node.plan else {}
    if isinstance(node.plan, Beat):
        plan.pop("state_changes", None)
    elif node.level == 2:
        text = tree.text_of(node.path) or None
    if with_prompt:
        if node.path not in book.scenes:
            raise InputError("only a beat whose outline is compiled has a prompt to show")
        prompt = prose_prompt(BookMemory(book), node.path).request().messages
    changes = planned_changes(book, node.path)
    return NodeDetails(node, plan, changes, text, tree.flags.get(node.path, []), prompt)
