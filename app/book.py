"""A world's book, for Python programs. Its methods mirror the `book` commands."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from canonlog.engine.store import Ledger

if TYPE_CHECKING:
    from canonlog.engine.book import Audit, EditResult, LoadResult, RunListener, RunResult, Tree


class Book:
    """Get one from `World.book`. `options` are those of `book run`, such as `model` or `until`."""

    def __init__(self, ledger: Callable[[], Ledger], move: Callable[[Ledger], None]) -> None:
        """It is on its world's branch, and a revision moves both."""
        self._ledger, self._move = ledger, move

    def new(self, premise: str, words: int, **brief: Any) -> None:
        from canonlog.engine.book import start_book

        start_book(self._ledger(), brief | {"premise": premise, "words": words})

    def extend(self, words: int, premise: str | None = None) -> None:
        from canonlog.engine.book import extend_book

        extend_book(self._ledger(), words, premise)

    def run(self, **options: Any) -> "RunResult":
        from canonlog.engine.book import RunOptions, run_book

        return run_book(self._ledger(), RunOptions(**options), self._listener())

    def revise(self, path: str, wish: str | None = None, **options: Any) -> "RunResult":
        """With no `wish`, the plan is made to follow the text that `edit` took."""
        from canonlog.engine.book import RunOptions, revise_book

        return revise_book(self._ledger(), path, wish, RunOptions(**options), self._listener())

    def edit(
        self, path: str, text: str | None = None, *, by: str = "user", **options: Any
    ) -> "EditResult":
        from canonlog.engine.book import RunOptions, edit_beat

        return edit_beat(self._ledger(), path, text, by, RunOptions(**options))

    def plan(self) -> dict[str, Any]:
        """As a document, which `load` takes back."""
        from canonlog.engine.book import plan_document

        return plan_document(self._ledger())

    def load(
        self,
        plan: str | os.PathLike[str] | Mapping[str, Any],
        *,
        by: str = "user",
        dry_run: bool = False,
        drop_own_text: bool = False,
    ) -> "LoadResult":
        from canonlog.engine.book import load_plan

        source = plan if isinstance(plan, Mapping) else Path(plan)
        loaded = load_plan(self._ledger(), source, by, dry_run=dry_run, drop_own_text=drop_own_text)
        if not dry_run:
            self._move(loaded.ledger)
        return loaded

    def status(self) -> dict[str, str]:
        return {path: node.status for path, node in self._tree().nodes.items()}

    def text(self, path: str) -> str | None:
        """That of a beat or a chapter."""
        from canonlog.engine.book import node_details

        return node_details(self._tree(), path).text

    def audit(self) -> "Audit":
        from canonlog.engine.book import audit_book

        return audit_book(self._tree())

    def export(
        self, path: str | os.PathLike[str], *, allow_gaps: bool = False, force: bool = False
    ) -> None:
        from canonlog.engine.book import export_book

        export_book(self._tree(), Path(path), allow_gaps=allow_gaps, force=force)

    def _listener(self) -> "RunListener":
        from canonlog.engine.book import RunListener

        return RunListener(on_branch=self._move)

    def _tree(self) -> "Tree":
        from canonlog.engine.book import read_tree

        return read_tree(self._ledger())
