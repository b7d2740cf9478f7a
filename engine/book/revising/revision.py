"""Revise a book: plan a beat or chapter again, mend what that breaks, and write a new branch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any

from canonlog.compiler import Diagnostic, Invalid
from canonlog.engine.book import layout
from canonlog.engine.book.changes import without_claims
from canonlog.engine.book.plan import MAX_BEATS, Beat
from canonlog.engine.book.planning.answers import Answer, AnswerParser, parse_wishes
from canonlog.engine.book.planning.planner import PlanAsker, reread
from canonlog.engine.book.planning.prompts import PlanPrompts
from canonlog.engine.book.planning.slots import require_outlines
from canonlog.engine.book.prompt_parts import checked_wish
from canonlog.engine.book.revising.own_text import OwnText
from canonlog.engine.book.revising.story import BeatAttempt, RevisedStory
from canonlog.engine.book.state import BookState, RevisionRequest, close_revision
from canonlog.engine.book.tree import Tree
from canonlog.engine.book.writing.assignment import current_prose, is_outdated
from canonlog.engine.errors import InputError, ModelError, RejectedError
from canonlog.engine.store import Edit, Ledger, Revision

_AUTHOR = "user"


@dataclass(frozen=True)
class BookRevision:
    """A revised book, the one that it `was`, and the beats that differ.

    `outdated` are beats of the author's own, whose text stays though their inputs changed.
    """

    book: BookState
    was: BookState
    replanned: list[str]
    to_write: list[str]
    outdated: list[str]

    def to_json(self) -> dict[str, Any]:
        beats = {"replanned": self.replanned, "to_write": self.to_write, "outdated": self.outdated}
        return {"branch": self.book.ledger.branch, **beats}


def revision_request(tree: Tree, where: str, wish: str | None) -> RevisionRequest:
    """Check that a beat or a chapter can be revised, and give the request for it.

    With no `wish`, for the revision that the author's text of a beat implies.
    """
    node, book = tree.locate(where), tree.book
    if node.level < 2:
        raise InputError(f"a beat or a chapter is revised; `book redo` plans {node.path} anew")
    require_outlines(book)
    beats = tree.beats(node.path)
    if len(beats) > MAX_BEATS:
        raise InputError(f"{node.path} has over {MAX_BEATS} beats: revise them one at a time")
    if book.scenes[beats[0].path].seq is None:
        chapter = layout.parent_of(beats[0].path)
        raise InputError(f"{beats[0].path} has lost its event: `book redo` plans {chapter} anew")
    if wish is None:
        if not OwnText(book, node.path).report().implied or is_outdated(book, node.path):
            raise InputError(f"`book edit` has found no other plan in the text of {node.path}")
    elif not (wish := checked_wish(wish, "the wish").strip()):
        raise InputError("say what should happen instead")
    return RevisionRequest(node.path, wish)


@dataclass
class Reviser:
    """Revises a story with each path's `asker`, and tells `on_plan` of each new plan."""

    story: RevisedStory
    asker: Callable[[str], PlanAsker]
    on_plan: Callable[[str, Sequence[Diagnostic]], None]

    def carry_out(self, request: RevisionRequest) -> BookRevision:
        """Plan again what a request names and all that this breaks, and write the new branch.

        The request stays pending only after a failure that another try could get past.
        """
        was = self.story.book
        try:
            require_outlines(was)
            self._replan(request)
            with was.ledger.store.writing():
                book = publish_edits(was, self.story.edits())
                if request.wish is None:
                    OwnText(book, request.path).settle()
                close_revision(was.ledger)
        except Invalid as invalid:
            close_revision(was.ledger)
            message = f"the book is as it was, since the model gave no usable reply: {invalid}"
            raise ModelError(message) from None
        except (InputError, RejectedError):
            close_revision(was.ledger)
            raise
        replanned = [p for p in book.scenes if _bare_plan(book, p) != _bare_plan(was, p)]
        to_write = [path for path in book.scenes if current_prose(book, path) is None]
        outdated = [path for path in book.scenes if is_outdated(book, path)]
        return BookRevision(book, was, replanned, to_write, outdated)

    def _replan(self, request: RevisionRequest) -> None:
        """Raises RejectedError if a beat cannot be made to fit."""
        story, scenes = self.story, self.story.book.scenes
        later = list(dropwhile(lambda path: not layout.is_within(path, request.path), scenes))
        own = [path for path in later if layout.is_within(path, request.path)]
        wishes = self._wishes(own, request.wish) if request.wish else {}
        for path in later:
            if path not in own and not story.has_drifted:
                break
            if scenes[path].seq is None:
                continue
            story.enter(path)
            if path in wishes:
                attempt = self._replanned(path, wishes[path], ())
            elif path in own and not request.wish:
                as_written = story.book.prose[path].implied or scenes[path].beat
                _require_fit(path, attempt := story.attempt(path, as_written, _AUTHOR))
            elif (attempt := story.as_planned(path)).faults:
                attempt = self._replanned(path, None, attempt.faults)
            story.take(path, attempt)

    def _wishes(self, paths: list[str], wish: str) -> dict[str, str]:
        """For each beat that it concerns. A model shares a chapter's wish out among its beats."""
        if len(paths) == 1:
            return {paths[0]: wish}
        beats = [self.story.book.scenes[path].beat for path in paths]
        asker, slot = self.asker(paths[0]), self.story.slot(paths[0])
        question = PlanPrompts(self.story.book, [slot], asker.caps).wishes(beats, wish)
        shares = asker.ask(question, lambda answer: (parse_wishes(answer, len(paths)), ()))
        return {path: share for path, share in zip(paths, shares, strict=True) if share}

    def _replanned(self, path: str, wish: str | None, faults: Sequence[Diagnostic]) -> BeatAttempt:
        story, asker, slot = self.story, self.asker(path), self.story.slot(path)
        old, conventions = story.book.scenes[path].beat, story.book.conventions

        def read(answer: Answer) -> tuple[tuple[BeatAttempt, str], Sequence[Diagnostic]]:
            beat, purpose = AnswerParser(conventions, slot, asker.caps).revised_beat(answer, old)
            [beat] = reread(conventions, slot, [beat], asker.model)
            attempt = story.attempt(path, beat, asker.by)
            return (attempt, purpose), attempt.faults

        shown = old
        if wish and asker.model.capabilities.is_small:  # Shown the old plan, it gives it back.
            shown = old.with_steps([]).but(instruction="")
        question = PlanPrompts(story.book, [slot], asker.caps).revision(shown, wish, faults)
        attempt, purpose = asker.ask(question, read)
        if asker.is_strict:
            _require_fit(path, attempt)
        if purpose and story.chapter(path).purpose:
            story.purposes[layout.parent_of(path)] = purpose
        self.on_plan(path, attempt.faults)
        return attempt


def _require_fit(path: str, attempt: BeatAttempt) -> None:
    if attempt.faults:
        raise RejectedError(f"the book is as it was, since {path} does not fit", attempt.faults)


def publish_edits(book: BookState, edits: Sequence[Edit]) -> BookState:
    """Write the book with edits to a new, current branch. With no edits there is none."""
    if not edits:
        return book
    report = Revision.begin(book.ledger).amend(edits)
    if report.branch is None:
        seqs = ", ".join(str(finding.seq) for finding in report.broken if not finding.because)
        faults = [fault for finding in report.broken for fault in finding.diagnostics]
        advice = "`canonlog revise` changes or drops an event that is not the book's own"
        raise RejectedError(f"event {seqs} would no longer hold: {advice}", faults)
    return BookState(Ledger(book.ledger.store, report.branch))


def _bare_plan(book: BookState, path: str) -> Beat:
    """A change that only starts from another value is the same plan."""
    beat = book.scenes[path].beat
    return beat.with_steps(without_claims(beat.steps))
