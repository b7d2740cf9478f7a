"""A world's book, for Python programs. Its methods mirror the `book` commands."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from canonlog.engine.store import Ledger

if TYPE_CHECKING:
    from canonlog.engine.book import Audit, Edited, Loaded, Outcome, Tree
    from canonlog.engine.book import Book as Stored


class Book:
    """Get one from `World.book`. `options` are those of `book run`, such as `model` or `until`."""

    def __init__(self, ledger: Callable[[], Ledger], move: Callable[[Ledger], None]) -> None:
        """It is on its world's branch, and a revision moves both."""
        self._ledger, self._move = ledger, move

    def new(self, premise: str, words: int, **brief: Any) -> None:
        from canonlog.engine.book import checked_brief
        from canonlog.engine.book.start import start

        start(self._ledger(), checked_brief(brief | {"premise": premise, "words": words}))

    def extend(self, words: int, premise: str | None = None) -> None:
        from canonlog.engine.book import extend

        extend(self._ledger(), words, premise)

    def run(self, **options: Any) -> "Outcome":
        return self._run(lambda book, routing: None, options)

    def revise(self, path: str, wish: str | None = None, **options: Any) -> "Outcome":
        """With no `wish`, the plan is made to follow the text that `edit` took."""
        from canonlog.engine.book import order_revision

        return self._run(lambda book, routing: order_revision(book, path, wish, routing), options)

    def edit(
        self, path: str, text: str | None = None, *, by: str = "user", **options: Any
    ) -> "Edited":
        from canonlog.engine.book import edit_text, settled

        with self._claimed() as book:
            return edit_text(book, path, text, by, *settled(options))

    def plan(self) -> dict[str, Any]:
        """As a document, which `load` takes back."""
        from canonlog.engine.book import plan_document

        return plan_document(self._tree().book)

    def load(
        self,
        plan: str | os.PathLike[str] | Mapping[str, Any],
        *,
        by: str = "user",
        dry_run: bool = False,
        drop_own_text: bool = False,
    ) -> "Loaded":
        from canonlog.engine.book import load_file

        source = plan if isinstance(plan, Mapping) else Path(plan)
        with self._claimed() as book:
            loaded = load_file(book, source, by, dry_run=dry_run, drops_own_text=drop_own_text)
        if not dry_run:
            self._move(loaded.ledger)
        return loaded

    def status(self) -> dict[str, str]:
        return {path: node.status for path, node in self._tree().nodes.items()}

    def text(self, path: str) -> str | None:
        """That of a beat or a chapter."""
        from canonlog.engine.book.details import details

        tree = self._tree()
        return details(tree, tree.locate(path)).text

    def audit(self) -> "Audit":
        from canonlog.engine.book.audit import audit

        return audit(self._tree())

    def export(
        self, path: str | os.PathLike[str], *, allow_gaps: bool = False, force: bool = False
    ) -> None:
        from canonlog.engine.book.export.formats import export

        export(self._tree(), Path(path), allow_gaps=allow_gaps, force=force)

    def _run(self, prepare: Callable[..., None], options: Mapping[str, Any]) -> "Outcome":
        from canonlog.engine.book import Revised, launch, settled

        def follow(revised: Revised) -> None:
            self._move(revised.book.ledger)

        routing, how = settled(options)
        with self._claimed() as book:
            prepare(book, routing)
            return launch(book, routing, how, on_revision=follow)

    def _tree(self) -> "Tree":
        from canonlog.engine.book import Book as Stored
        from canonlog.engine.book import Tree

        return Tree(Stored(self._ledger()))

    @contextmanager
    def _claimed(self) -> Iterator["Stored"]:
        from canonlog.engine.book import Book as Stored
        from canonlog.engine.book import claimed

        with claimed(self._ledger().store):
            yield Stored(self._ledger())
