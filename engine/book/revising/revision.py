"""Revise a book: plan a beat or chapter again, follow that through, and write a new branch."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from canonlog.compiler import Diagnostic, Invalid
from canonlog.engine.book import layout, records
from canonlog.engine.book.changes import without_claims
from canonlog.engine.book.costs import Bill
from canonlog.engine.book.layout import ROOT
from canonlog.engine.book.plan import MAX_BEATS, Beat, Retcon, summary_of
from canonlog.engine.book.planning.answers import Answer, AnswerParser, parse_wishes
from canonlog.engine.book.planning.planner import PlanAsker, reread
from canonlog.engine.book.planning.prompts import PlanPrompts
from canonlog.engine.book.planning.slots import require_outlines
from canonlog.engine.book.prompt_parts import checked_wish, retcon_list
from canonlog.engine.book.revising.carrying import carry_prose
from canonlog.engine.book.revising.own_text import OwnText
from canonlog.engine.book.revising.story import BeatAttempt, RevisedStory
from canonlog.engine.book.revising.tracing import Tracer
from canonlog.engine.book.state import BookState, RevisionRequest, close_revision, trial
from canonlog.engine.book.tree import Tree
from canonlog.engine.book.writing.assignment import current_prose, is_outdated, unsettled_beats
from canonlog.engine.errors import InputError, ModelError, RejectedError
from canonlog.engine.llm import Checked, clip, joined
from canonlog.engine.store import Edit, Ledger, Revision

_AUTHOR = "user"
_RETCON_TOKENS, _NEIGHBOUR_TOKENS = 700, 250


@dataclass(frozen=True)
class BookRevision:
    """A revised book, the one that it `was`, the beats that differ, and the `reasons` for each.

    `to_write` have no text that stands, and `to_patch` are those of them whose old text will be
    patched: `bill` is for both. `outdated` are beats of the author's own, whose text stays though
    it may not fit. `retold` are the chapters and arcs with another summary or title.
    """

    book: BookState
    was: BookState
    replanned: list[str]
    retold: list[str]
    to_write: list[str]
    to_patch: list[str]
    outdated: list[str]
    reasons: Mapping[str, Sequence[Diagnostic]]
    bill: Bill
    is_dry_run: bool

    def to_json(self) -> dict[str, Any]:
        paths = ("replanned", "retold", "to_write", "to_patch", "outdated")
        return {
            "branch": (self.was if self.is_dry_run else self.book).ledger.branch,
            **{key: getattr(self, key) for key in paths},
            "reasons": {path: [d.to_json() for d in why] for path, why in self.reasons.items()},
            "estimate": self.bill.to_json(),
        }


def revision_request(tree: Tree, where: str, wish: str | None) -> RevisionRequest:
    """Check that a beat or a chapter can be revised, and give the request for it.

    With no `wish`, for the book to follow the author's text of a beat, or at the root corrections.
    """
    node, book = tree.locate(where), tree.book
    if node.path == ROOT and wish is None:
        if not book.has_untraced:
            raise InputError("there is no correction that the book has yet to follow")
        require_outlines(book)
        return RevisionRequest(ROOT)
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
        own = OwnText(book, node.path).report()
        if is_outdated(book, node.path):
            raise InputError(f"{node.path} has changed since your text: `book edit` reads it again")
        if own.is_followed and not own.implied:
            raise InputError(f"the book already follows your text of {node.path}")
    elif not (wish := checked_wish(wish, "the wish").strip()):
        raise InputError("say what should happen instead")
    return RevisionRequest(node.path, wish)


@dataclass
class Reviser:
    """Revises a story with each path's `asker`, and tells `on_plan` of each new plan.

    `foresee` gives the bill for what the book on a branch still lacks.
    """

    story: RevisedStory
    tracer: Tracer
    asker: Callable[[str], PlanAsker]
    on_plan: Callable[[str, Sequence[Diagnostic]], None]
    foresee: Callable[[Ledger], Bill]

    def __post_init__(self) -> None:
        self._reasons: defaultdict[str, list[Diagnostic]] = defaultdict(list)

    def carry_out(self, request: RevisionRequest, *, dry_run: bool = False) -> BookRevision:
        """Plan again what a request names and all that rests on it, and write the new branch.

        The request stays pending only after a failure that another try could get past.
        """
        was = self.story.book
        try:
            require_outlines(was)
            self._replan(request)
            self.tracer.retell_summaries()
            with trial(was.ledger.store, dry_run=dry_run):
                book = self._publish(request)
                close_revision(was.ledger)
                return self._outcome(book, dry_run=dry_run)
        except Invalid as invalid:
            close_revision(was.ledger)
            message = f"the book is as it was, since the model gave no usable reply: {invalid}"
            raise ModelError(message) from None
        except (InputError, RejectedError):
            close_revision(was.ledger)
            raise

    def _replan(self, request: RevisionRequest) -> None:
        """Each beat is taken once, in order, so the changes that follow from changes end.

        Raises RejectedError if a beat cannot be made to fit.
        """
        story, scenes = self.story, self.story.book.scenes
        own = [path for path in scenes if layout.is_within(path, request.path)]
        wishes = self._wishes(own, request.wish) if request.wish else {}
        for path in (path for path in scenes if scenes[path].seq is not None):
            story.enter(path)
            if path in wishes:
                story.take(path, self._replanned(path, wishes[path], ()))
            elif path == request.path and not request.wish:
                story.take(path, self._as_written(path))
            else:
                attempt = story.as_planned(path) if story.has_drifted else None
                if faults := [*self.tracer.review(path), *(attempt.faults if attempt else ())]:
                    attempt = self._replanned(path, None, faults)
                if attempt:
                    story.take(path, attempt)

    def _as_written(self, path: str) -> BeatAttempt:
        prose, planned = self.story.book.prose[path], self.story.book.scenes[path].beat
        beat = self.tracer.text_changed(path, prose.implied or planned, prose.replaced or "")
        _require_fit(path, attempt := self.story.attempt(path, beat, _AUTHOR))
        return attempt

    def _publish(self, request: RevisionRequest) -> BookState:
        was, tracer = self.story.book, self.tracer
        edits = self.story.edits()
        book = publish_edits(was, edits) if edits else BookState(was.ledger)
        if request.wish is None and request.path != ROOT:
            OwnText(book, request.path).settle()
        if tracer.is_reading:
            carry_prose(was, book, tracer.unsettled)
        traced = [retcon.but(is_traced=True) for retcon in tracer.retcons]
        keep_retcons(book, traced)
        return book

    def _outcome(self, book: BookState, *, dry_run: bool) -> BookRevision:
        was, to_patch = self.story.book, unsettled_beats(book)
        old, new = was.parts(), book.parts()
        found = {**self.tracer.unsettled, **{path: book.prose[path].faults for path in to_patch}}
        reasons = {p: [*self._reasons.get(p, ()), *found.get(p, ())] for p in book.scenes}
        return BookRevision(
            book,
            was,
            replanned=[p for p in book.scenes if _bare(book.scenes[p].beat) != self._was(p)],
            retold=[
                path
                for path, part in new.items()
                if (part.title, summary_of(part)) != (old[path].title, summary_of(old[path]))
            ],
            to_write=[path for path in book.scenes if current_prose(book, path) is None],
            to_patch=to_patch,
            outdated=[path for path in book.scenes if is_outdated(book, path)],
            reasons={path: why for path, why in reasons.items() if why},
            bill=self.foresee(book.ledger),
            is_dry_run=dry_run,
        )

    def _was(self, path: str) -> Beat:
        return _bare(self.story.book.scenes[path].beat)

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

        def read(answer: Answer) -> Checked[BeatAttempt]:
            beat = AnswerParser(conventions, slot, asker.caps).revised_beat(answer, old)
            [beat] = reread(conventions, slot, [beat], asker.model)
            attempt = story.attempt(path, beat, asker.by)
            return attempt, attempt.faults

        shown, is_small = old, asker.model.capabilities.is_small
        if wish and is_small:  # Shown the old plan, it gives it back.
            shown = old.with_steps([]).but(instruction="")
        around = "" if is_small else self._around(path)
        question = PlanPrompts(story.book, [slot], asker.caps).revision(shown, wish, faults, around)
        attempt = asker.ask(question, read)
        if asker.is_strict:
            _require_fit(path, attempt)
        self.on_plan(path, attempt.faults)
        if _bare(attempt.beat) != self._was(path):
            self._reasons[path] += faults
            self.tracer.plan_changed(path, attempt.beat, wish)
        return attempt

    def _around(self, path: str) -> str:
        paths = list(self.story.book.scenes)
        place = paths.index(path)
        before, after = paths[:place][-1:], paths[place + 1 :][:1]
        told = {"The beat before": before, "The beat after, which is yet to be revised": after}
        lines = (
            f"{label}: {clip(self.story.beat(each).instruction, _NEIGHBOUR_TOKENS)}"
            for label, beats in told.items()
            for each in beats
        )
        return joined(retcon_list(self.tracer.in_force(path), _RETCON_TOKENS), *lines, gap="\n")


def keep_retcons(book: BookState, retcons: Sequence[Retcon]) -> None:
    """Record the retcons, for as long as one is untraced or a beat waits to be patched."""
    book.refresh()
    is_open = unsettled_beats(book) or not all(retcon.is_traced for retcon in retcons)
    if (kept := list(retcons) if is_open else []) != book.retcons:
        records.append(book.ledger, [records.retcons_entry(kept)], _AUTHOR)
        book.refresh()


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


def _bare(beat: Beat) -> Beat:
    """A change that only starts from another value is the same plan."""
    return beat.with_steps(without_claims(beat.steps))
