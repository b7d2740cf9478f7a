"""Plan a beat or a chapter again as the author wishes, and mend each later beat that breaks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from canonlog.compiler.diagnostics import Diagnostic
from canonlog.engine.book import layout
from canonlog.engine.book.plan import Beat
from canonlog.engine.book.planning import answers
from canonlog.engine.book.planning.asking import Answer, Asker
from canonlog.engine.book.planning.prompts import Question, Questions
from canonlog.engine.book.planning.rereading import reread
from canonlog.engine.book.revising.orders import Order
from canonlog.engine.book.revising.story import Story, Trial
from canonlog.engine.errors import RejectedError

AUTHOR = "user"


@dataclass
class Replanner:
    """`asker` gives one for a path. `on_plan` is told of each beat that gets another plan."""

    story: Story
    asker: Callable[[str], Asker]
    on_plan: Callable[[str, Sequence[Diagnostic]], None]

    def carry_out(self, order: Order) -> None:
        """Raises RejectedError if a beat cannot be made to fit."""
        story, scenes = self.story, self.story.book.scenes
        later = list(dropwhile(lambda path: not layout.is_within(path, order.path), scenes))
        own = [path for path in later if layout.is_within(path, order.path)]
        proposed = self._proposals(own, order.wish) if order.wish and len(own) > 1 else {}
        for path in later:
            if path not in own and not story.has_drifted:
                break
            if scenes[path].seq is not None:
                story.take(path, self._settled(path, order, proposed, is_alone=own == [path]))

    def _settled(
        self, path: str, order: Order, proposed: Mapping[str, Beat], *, is_alone: bool
    ) -> Trial:
        story = self.story
        if is_alone and order.wish:
            return self._replanned(path, story.book.scenes[path].beat, order.wish, ())
        if is_alone:
            return _whole(path, story.trial(path, _as_written(story, path), AUTHOR))
        if path in proposed:
            asker = self.asker(path)
            trial = self._trial(path, proposed[path], asker)
            if trial.faults and asker.is_strict:
                return self._replanned(path, proposed[path], order.wish, trial.faults)
            self.on_plan(path, trial.faults)
            return trial
        if (trial := story.as_planned(path)).faults:
            return self._replanned(path, story.book.scenes[path].beat, None, trial.faults)
        return trial

    def _proposals(self, paths: list[str], wish: str) -> dict[str, Beat]:
        """Those of a chapter's beats that the model would change. Each is checked in its turn."""
        book = self.story.book
        beats = [book.scenes[path].beat for path in paths]

        def read(answer: Answer) -> tuple[tuple[list[Beat | None], str], Sequence[Diagnostic]]:
            return answers.revised_in(answer, beats, book.conventions), ()

        revised, purpose = self.asker(paths[0]).ask(self._question(paths[0], beats, wish, ()), read)
        self._repurpose(paths[0], purpose)
        return {path: beat for path, beat in zip(paths, revised, strict=True) if beat}

    def _replanned(
        self, path: str, beat: Beat, wish: str | None, faults: Sequence[Diagnostic]
    ) -> Trial:
        story, asker = self.story, self.asker(path)

        def read(answer: Answer) -> tuple[tuple[Trial, str], Sequence[Diagnostic]]:
            [revised], purpose = answers.revised_in(answer, [beat], story.book.conventions)
            trial = self._trial(path, revised or beat, asker)
            return (trial, purpose), trial.faults

        trial, purpose = asker.ask(self._question(path, [beat], wish, faults), read)
        if asker.is_strict:
            _whole(path, trial)
        self._repurpose(path, purpose)
        self.on_plan(path, trial.faults)
        return trial

    def _trial(self, path: str, beat: Beat, asker: Asker) -> Trial:
        story = self.story
        [beat] = reread(story.book.conventions, story.slot(path), [beat], asker.model)
        return story.trial(path, beat, asker.by)

    def _question(
        self, path: str, beats: list[Beat], wish: str | None, faults: Sequence[Diagnostic]
    ) -> Question:
        return Questions(self.story.book, [self.story.slot(path)]).revision(beats, wish, faults)

    def _repurpose(self, path: str, purpose: str) -> None:
        if purpose and self.story.chapter(path).purpose:
            self.story.purposes[layout.parent_of(path)] = purpose


def _as_written(story: Story, path: str) -> Beat:
    """The plan that the author's text implies."""
    implied = story.book.prose[path].implied
    return implied or story.book.scenes[path].beat


def _whole(path: str, trial: Trial) -> Trial:
    if trial.faults:
        raise RejectedError(f"the book is as it was, since {path} does not fit", trial.faults)
    return trial
