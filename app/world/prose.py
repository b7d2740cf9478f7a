"""The methods of `World` that read prose, and answer from what was read."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from canonlog.engine.store import Receipt, checked_text
from canonlog.engine.text import Manuscript, read_draft, read_manuscript
from canonlog.world.base import At, PathLike, WorldBase, ignore

if TYPE_CHECKING:
    from canonlog.engine.reading import (
        Citation,
        CitedDetail,
        Finding,
        IngestEstimate,
        Ingestion,
        Lint,
        StoryAnswer,
    )

# It is given how much is done, of how much, and the tokens spent.
OnReading = Callable[[int, int, int], None]

WORKERS = 4


class ProseMethods(WorldBase):
    """The part of `World` that knows a story. Those that take a `model` may raise ModelError."""

    def ingest(
        self,
        path: PathLike | Manuscript,
        *,
        discover: bool | None = None,
        check: bool = True,
        workers: int = WORKERS,
        max_cost: float | None = None,
        max_tokens: int | None = None,
        encoding: str | None = None,
        model: str | None = None,
        base_url: str | None = None,
        timeout: float | None = None,
        on_estimate: Callable[[IngestEstimate], None] = ignore,
        on_progress: OnReading = ignore,
        on_finding: Callable[[Finding], None] = ignore,
    ) -> Ingestion:
        """Read what is new or changed in a manuscript, and `check` it against itself.

        It finds the cast, unless the world has one of its own: then only with `discover`. A run
        that reaches a limit says so in `stopped`, and the next takes it up. After an edit to text
        that was read, this object is on a new branch.
        """
        from canonlog.engine.llm import read_config
        from canonlog.engine.reading import IngestListener, IngestOptions, ingest

        manuscript = path if isinstance(path, Manuscript) else preview_manuscript(path, encoding)
        options = IngestOptions(
            discover, check, workers, max_cost, max_tokens, read_config().prices
        )
        listener = IngestListener(on_estimate, on_progress, on_finding)
        reader = self._model(model, base_url, timeout)
        result = ingest(self._ledger, reader, manuscript, options, listener)
        self._move_to(result.branch)
        return result

    def estimate_ingest(
        self,
        manuscript: Manuscript,
        *,
        check: bool = True,
        model: str | None = None,
        base_url: str | None = None,
    ) -> IngestEstimate:
        """Return the sections, calls, tokens and cost that `ingest` would take."""
        from canonlog.engine.llm import capabilities_of, model_name, read_config
        from canonlog.engine.reading import IngestPlan

        is_small, config = capabilities_of(model, base_url).is_small, read_config()
        plan = IngestPlan(self._ledger, manuscript, check=check, is_small=is_small)
        return plan.estimate(config.prices.get(model_name(config, None, model) or ""))

    def lint(
        self,
        path: PathLike,
        *,
        at: At = None,
        workers: int = WORKERS,
        encoding: str | None = None,
        model: str | None = None,
        base_url: str | None = None,
        timeout: float | None = None,
        on_progress: OnReading = ignore,
    ) -> Lint:
        """Report where a draft contradicts the story or itself, and what it would change.

        The draft follows `at`. Nothing is written.
        """
        from canonlog.engine.reading import lint

        draft, seq = read_draft(Path(path), encoding, keeps_titles=False), self._seq(at)
        reader = self._model(model, base_url, timeout)
        return lint(
            self._ledger,
            reader,
            draft,
            at=seq,
            workers=workers,
            load=self._canon,
            on_progress=on_progress,
        )

    def dismiss(self, *ids: str, undo: bool = False) -> None:
        """Have findings left out from now on, by their `id`, or with `undo` shown again."""
        from canonlog.engine.reading import dismiss

        dismiss(self._ledger, ids, undo=undo)

    def ask(
        self,
        question: str,
        *,
        at: At = None,
        viewpoint: str | None = None,
        model: str | None = None,
        base_url: str | None = None,
        timeout: float | None = None,
    ) -> StoryAnswer:
        """Return an `answer` from the text, with its `citations`: none if the text does not tell.

        A `viewpoint` knows only the sections in which they are present, and their own secrets.
        """
        from canonlog.engine.reading import answer_question

        seq, reader = self._seq(at), self._model(model, base_url, timeout)
        return answer_question(
            self._ledger, reader, question, at=seq, viewer=viewpoint, load=self._canon
        )

    def search(self, words: str, *, at: At = None, limit: int = 10) -> list[Citation]:
        """Return the sentences that best fit some words, each with its chapter and line."""
        from canonlog.engine.reading import search_text

        canon = self._canon(self._ledger, self._seq(at))
        return search_text(canon, checked_text(words, "the words"), limit)

    def details(self, entity: str, *, at: At = None) -> list[CitedDetail]:
        """Return what is stated of an entity, in story order, each with its `source`."""
        from canonlog.engine.reading import details_of

        return details_of(self._ledger, self._named(entity, at), self._seq(at), self._canon)

    def bible(self, path: PathLike, *, at: At = None, force: bool = False) -> dict[str, int]:
        """Write the story bible as Markdown or DOCX, and return the size of each of its parts."""
        from canonlog.engine.reading import write_bible

        return write_bible(
            self._ledger,
            Path(path),
            self._bible_title,
            at=self._seq(at),
            force=force,
            load=self._canon,
        )

    def bible_text(self, entity: str | None = None, *, at: At = None) -> str:
        """Return the story bible as Markdown, or only one entity's entry."""
        from canonlog.engine.reading import bible_markdown

        return bible_markdown(
            self._ledger, self._bible_title, entity, at=self._seq(at), load=self._canon
        )

    def annotations(self, lint: Lint | None = None) -> dict[str, Any]:
        """Return the story's `sections`, with the place in them of its `details` and `findings`.

        With the result of a `lint`, its draft comes last, and the findings are the draft's.
        """
        from canonlog.engine.reading import annotate

        return annotate(self._ledger, self._canon(self._ledger, None), lint)

    @property
    def _bible_title(self) -> str:
        return f"Story bible: {Path(self.label).stem}" if self.label else "Story bible"

    def merge(
        self,
        keep: str,
        other: str,
        *,
        by: str = "user",
        dry_run: bool = False,
        allow_violations: bool = True,
    ) -> Receipt:
        """Make two entities one. `keep` gets the other's names, details and references.

        They were always one, so no rule can refuse it unless `allow_violations` is false.
        """
        from canonlog.engine.reading import merge_entities

        return merge_entities(
            self._ledger, keep, other, by, dry_run=dry_run, allow_violations=allow_violations
        )

    def chapter(self, *, at: At = None) -> int | None:
        """Return the latest chapter that was ingested, or None if there is none."""
        if not self._ledger.has_manuscript():
            return None
        from canonlog.engine.reading import chapters_read

        return chapters_read(self._ledger, self._seq(at))


def preview_manuscript(path: PathLike, encoding: str | None = None) -> Manuscript:
    """Return a manuscript's `chapters`, and what is `skipped`. `World.ingest` takes the result."""
    return read_manuscript(Path(path), encoding)
