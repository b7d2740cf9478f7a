"""`World.book`: the operations on a world's book. It is imported only when it is first used."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from canonlog.compiler import QuotedText
from canonlog.engine.book import (
    Audit,
    Beat,
    BookSize,
    Costs,
    Edition,
    EditResult,
    LoadResult,
    Node,
    NodeDetails,
    RunOptions,
    RunResult,
    Tree,
    abandon_revision,
    accept_drafts,
    audit_book,
    bible_document,
    edit_beat,
    estimate_costs,
    export_book,
    extend_book,
    load_plan,
    node_details,
    plan_document,
    planned_changes,
    read_text_file,
    read_tree,
    redo_node,
    revise_book,
    run_book,
    start_book,
    start_book_in,
)
from canonlog.engine.store import LAST, Ledger
from canonlog.engine.text import DomainLike
from canonlog.world.base import At, PathLike, WorldBase


class Book:
    """A world's book, as `World.book` gives it. When it goes on from a new branch, the world does.

    `path` names a node, as "arc-1/chapter-2" or "2.3" do. `options` are those of `book run`, such
    as `model` or `until`, and two callbacks: `on_progress` gets each node as it is made, from any
    thread, and `on_revision` a revised plan. A method raises InputError if there is no book, or if
    it would write while another run is at work, and ModelError if the endpoint fails.
    """

    def __init__(self, world: WorldBase) -> None:
        self._world = world

    @property
    def exists(self) -> bool:
        """Whether this branch has a book."""
        return self._ledger.has_book()

    def new(self, premise: str, words: int, **brief: Any) -> BookSize:
        """Start a book, and return its layout. `brief` may give `title`, `chapters` and so on."""
        return start_book(self._ledger, brief | {"premise": premise, "words": words})

    def extend(self, words: int, premise: str | None = None) -> BookSize:
        """Have a planned or an ingested book go on from its final state. `run` writes it."""
        return extend_book(self._ledger, words, premise)

    def load(
        self,
        plan: PathLike | Mapping[str, Any],
        *,
        to: str | None = None,
        by: str = "user",
        dry_run: bool = False,
        drop_own_text: bool = False,
    ) -> LoadResult:
        """Compile your plan. One that alters what was compiled goes on a new branch, named `to`.

        Raises RejectedError if it breaks the rules.
        """
        source = plan if isinstance(plan, Mapping) else Path(plan)
        loaded = load_plan(
            self._ledger, source, by, name=to, dry_run=dry_run, drop_own_text=drop_own_text
        )
        if not dry_run:
            self._world._move_to(loaded.ledger.branch)
        return loaded

    def run(self, **options: Any) -> RunResult:
        """Make what the book still lacks. It can be stopped at any time, and run again."""
        return run_book(self._ledger, self._options(**options))

    def revise(
        self, path: str, wish: str | None = None, *, dry_run: bool = False, **options: Any
    ) -> RunResult:
        """Plan a beat or a chapter again on a new branch, and patch only what rests on it.

        With no `wish`, the book follows the text that `edit` took, or for "root" its corrections.
        """
        return revise_book(self._ledger, path, wish, self._options(**options), dry_run=dry_run)

    def abandon(self) -> str:
        """Give up a revision that was stopped before its plan was whole, and return its path."""
        return abandon_revision(self._ledger)

    def edit(
        self,
        path: str,
        text: str | None = None,
        *,
        file: PathLike | None = None,
        encoding: str | None = None,
        by: str = "user",
        **options: Any,
    ) -> EditResult:
        """Put your own text, or a file's, in a beat, and report how it stands against the plan."""
        text = text if file is None else read_text_file(Path(file), encoding)
        return edit_beat(self._ledger, path, text, by, self._options(**options))

    def accept(self, path: str, *, by: str = "user") -> list[str]:
        """Take the best draft of a failed node, or of each under it, and return their paths."""
        return accept_drafts(self._ledger, path, by)

    def redo(self, path: str, note: str = "", *, failed: bool = False, **options: Any) -> RunResult:
        """Make a node again, or only the `failed` beats under it. `note` says what to change."""
        return redo_node(self._ledger, path, note, self._options(**options), only_failed=failed)

    def estimate(self, **options: Any) -> Costs:
        """Estimate the calls, tokens and cost of what is still to be made. No model is called."""
        return estimate_costs(self._ledger, self._options(**options))

    def bible(self) -> dict[str, Any]:
        """Return the metadata, entities and macro arc as a document, which `load` takes back."""
        return bible_document(self._ledger)

    def plan(self) -> dict[str, Any]:
        """Return the whole plan as a document, which `load` takes back."""
        return plan_document(self._ledger)

    def tree(self, *, at: At = None) -> Tree:
        """Return the nodes in reading order, each with its plan, status and text."""
        return read_tree(self._ledger, self._world._seq(at) or LAST)

    def status(self) -> dict[str, str]:
        """Return each node's status by its path."""
        return {path: node.status for path, node in self.tree().nodes.items()}

    def show(self, path: str, *, prompt: bool = False) -> NodeDetails:
        """Return a node's plan, changes, text and flags, and with `prompt` a beat's request."""
        return node_details(self.tree(), path, with_prompt=prompt)

    def text(self, path: str) -> str | None:
        """Return the text of a beat or a chapter, if it has any."""
        return self.show(path).text

    def contents(self, *, at: At = None) -> dict[str, Any]:
        """Return the `title`, the `premise` and the `nodes`, with their flags, as plain data."""
        tree, flags = self.tree(at=at), defaultdict(list)
        for flag in audit_book(tree).diagnostics:
            flags[flag.path].append(flag.to_json() | {"path": ""})
        nodes = [_as_data(tree, node) | {"flags": flags[path]} for path, node in tree.nodes.items()]
        return {"title": tree.title, "premise": tree.book.brief.premise, "nodes": nodes}

    def audit(self) -> Audit:
        """Report flags, unconfirmed changes, unknown names, loose ends, drift of style and cost."""
        return audit_book(self.tree())

    def export(self, path: PathLike, *, allow_gaps: bool = False, force: bool = False) -> Edition:
        """Write the book to a .md, .epub or .docx file, and return what was written.

        Without `allow_gaps`, raises RejectedError if a beat is not complete.
        """
        return export_book(self.tree(), Path(path), allow_gaps=allow_gaps, force=force)

    @property
    def _ledger(self) -> Ledger:
        return self._world._ledger

    def _options(self, **options: Any) -> RunOptions:
        def follow(ledger: Ledger) -> None:
            self._world._move_to(ledger.branch)

        return RunOptions(on_note=self._world._on_note, on_branch=follow, **options)


def new_book(
    path: PathLike,
    premise: str,
    words: int,
    *,
    domain: DomainLike | None = None,
    branch: str | None = None,
    **brief: Any,
) -> BookSize:
    """Start a book in the world at `path`, or else in a new one that is kept only if it starts."""
    return start_book_in(path, brief | {"premise": premise, "words": words}, domain, branch)


def _as_data(tree: Tree, node: Node) -> dict[str, Any]:
    scene, prose = tree.book.scenes.get(node.path), QuotedText(node.text or "")
    ends = (node.plan.opening, node.plan.closing) if isinstance(node.plan, Beat) else ()
    return {
        "path": node.path,
        "level": node.level,
        "status": node.status,
        "title": node.title,
        "about": node.summary,
        "plan": [words for words in ends if words],
        "words": sum(beat.words for beat in tree.beats(node.path)),
        "target": node.target,
        "text": node.text,
        "seq": scene and scene.seq,
        # One for each change of the beat's event: whether the prose shows it, and where.
        "readings": [
            {"standing": standing, "span": prose.span(quote) if quote else None}
            for _, standing, quote in planned_changes(tree.book, node.path)
        ],
    }
