"""Plan a beat or a chapter again as the author wishes, and mend each later beat that breaks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from canonlog.compiler import Diagnostic
from canonlog.engine.book import layout
from canonlog.engine.book.plan import Beat
from canonlog.engine.book.planning import answers
from canonlog.engine.book.planning.asking import Answer, Asker
from canonlog.engine.book.planning.prompts import PlanPrompts
from canonlog.engine.book.planning.rereading import reread
from canonlog.engine.book.revising.pending_revision import RevisionRequest
from canonlog.engine.book.revising.story import Story, Trial
from canonlog.engine.errors import RejectedError

AUTHOR = "user"


@dataclass
class Replanner:
    """`asker` gives one for a path. `on_plan` is told of each beat that gets another plan."""

    story: Story
    asker: Callable[[str], Asker]
    on_plan: Callable[[str, Sequence[Diagnostic]], None]

    def carry_out(self, order: RevisionRequest) -> None:
        """Raises RejectedError if a beat cannot be made to fit."""
        story, scenes = self.story, self.story.book.scenes
        later = list(dropwhile(lambda path: not layout.is_within(path, order.path), scenes))
        own = [path for path in later if layout.is_within(path, order.path)]
        wishes = self._wishes(own, order.wish) if order.wish else {}
        for path in later:
            if path not in own and not story.has_drifted:
                break
            if scenes[path].seq is None:
                continue
            story.enter(path)
            if path in wishes:
                trial = self._replanned(path, wishes[path], ())
            elif path in own and not order.wish:
                trial = _whole(path, story.trial(path, _as_written(story, path), AUTHOR))
            elif (trial := story.as_planned(path)).faults:
                trial = self._replanned(path, None, trial.faults)
            story.take(path, trial)

    def _wishes(self, paths: list[str], wish: str) -> dict[str, str]:
        """For each beat that it concerns. A model shares a chapter's wish out among its beats."""
        if len(paths) == 1:
            return {paths[0]: wish}
        beats = [self.story.book.scenes[path].beat for path in paths]
        question = self._questions(paths[0]).wishes(beats, wish)
        shares = self.asker(paths[0]).ask(
            question, lambda a: (answers.wishes_in(a, len(paths)), ())
        )
        return {path: share for path, share in zip(paths, shares, strict=True) if share}

    def _replanned(self, path: str, wish: str | None, faults: Sequence[Diagnostic]) -> Trial:
        story, asker = self.story, self.asker(path)
        old, conventions = story.book.scenes[path].beat, story.book.conventions

        def read(answer: Answer) -> tuple[tuple[Trial, str], Sequence[Diagnostic]]:
            beat, purpose = answers.revised_in(answer, old, conventions)
            [beat] = reread(conventions, story.slot(path), [beat], asker.model)
            trial = story.trial(path, beat, asker.by)
            return (trial, purpose), trial.faults

        # Shown the old plan, a small model gives it back.
        shown = (
            old.with_steps([]).but(instruction="")
            if wish and asker.model.capabilities.is_small
            else old
        )
        trial, purpose = asker.ask(self._questions(path).revision(shown, wish, faults), read)
        if asker.is_strict:
            _whole(path, trial)
        if purpose and story.chapter(path).purpose:
            story.purposes[layout.parent_of(path)] = purpose
        self.on_plan(path, trial.faults)
        return trial

    def _questions(self, path: str) -> PlanPrompts:
        return PlanPrompts(self.story.book, [self.story.slot(path)])


def _as_written(story: Story, path: str) -> Beat:
    """The plan that the author's text implies."""
    implied = story.book.prose[path].implied
    return implied or story.book.scenes[path].beat


def _whole(path: str, trial: Trial) -> Trial:
    if trial.faults:
        raise RejectedError(f"the book is as it was, since {path} does not fit", trial.faults)
    return trial
