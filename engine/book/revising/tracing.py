"""Follow a change through a story: what it makes no longer so, and what rests on that."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress

from canonlog.compiler import Diagnostic, Invalid
from canonlog.engine.book import layout
from canonlog.engine.book.plan import Beat, Retcon, summary_of
from canonlog.engine.book.revising.candidates import Candidates
from canonlog.engine.book.revising.questions import (
    UNSETTLED,
    RevisionQuestions,
    plan_versions,
    text_versions,
)
from canonlog.engine.book.revising.story import RevisedStory
from canonlog.engine.book.writing.assignment import standing_prose
from canonlog.engine.text import split_sentences

_BEATS_RECALLED = 12
_REPLANNED = Diagnostic(UNSETTLED, "it was written for an older plan", severity="warning")


class Tracer:
    """Is told of each beat that changes, in story order, and reads those that come after.

    `unsettled` has why each beat's text must be patched. A small model judges no meaning: with
    one, only summaries are reworded.
    """

    def __init__(self, story: RevisedStory, questions: Callable[[str], RevisionQuestions]) -> None:
        self._story, self._book, self._questions = story, story.book, questions
        self._candidates = Candidates(story.book)
        self.is_reading = not questions(layout.ROOT).model.capabilities.is_small
        self.retcons = list(story.book.retcons)
        self.unsettled: defaultdict[str, list[Diagnostic]] = defaultdict(list)

    def in_force(self, path: str) -> list[Retcon]:
        """Return the retcons that hold at a beat."""
        return self._candidates.in_force(path, self.retcons)

    def plan_changed(self, path: str, new: Beat, wish: str | None) -> None:
        """Take note of a beat's new plan, and of the author's wish if that is its cause."""
        old = self._book.scenes[path].beat
        if wish:
            self.retcons.append(Retcon(since=path, now=wish))
            self.unsettled[path].append(Diagnostic(UNSETTLED, f"the author asks: {wish}"))
        else:
            self.unsettled[path].append(_REPLANNED)
        plain = Retcon(since=path, was=old.instruction, now=new.instruction)
        self._add(plain, plan_versions(old, new, self._text(path), wish))

    def text_changed(self, path: str, beat: Beat, replaced: str) -> Beat:
        """Take note of the author's text of a beat, and return its plan, made true of the text."""
        old, text = self._book.scenes[path].beat, self._text(path)
        plain = Retcon(since=path, was=old.instruction, now=beat.instruction)
        found = self._add(plain, text_versions(old, replaced, text))
        if not (found and self.is_reading):
            return beat
        _, instruction = self._questions(path).retold("", old.instruction, [text], found)
        if instruction == old.instruction:
            return beat
        return beat.with_ends_of(split_sentences(text)).but(instruction=instruction)

    def review(self, path: str) -> Sequence[Diagnostic]:
        """Have a beat read if a change could reach it, and return what speaks against its plan."""
        story, candidates = self._story, self._candidates
        new = candidates.reaching(path, self._untraced)
        state = story.differences(path, candidates.cast(path)) if story.has_drifted else []
        if not (self.is_reading and (new or state)):
            return ()
        retcons = [*new, *(r for r in self.in_force(path) if r not in new)]
        beat, before = story.beat(path), story.instructions_before(path, _BEATS_RECALLED)
        try:
            found = self._questions(path).review(beat, self._text(path), retcons, before, state)
        except Invalid as invalid:
            message = f"it may assume what is no longer so, and could not be read: {invalid}"
            self.unsettled[path].append(Diagnostic(UNSETTLED, message, severity="warning"))
            return ()
        if found.text:
            self.unsettled[path] += found.text
        return found.plan

    def retell_summaries(self) -> None:
        """Have the chapters and then the arcs that a change could reach told as they now are."""
        story, book = self._story, self._book
        for path in book.parts():
            part, beats = story.part(path), [p for p in book.scenes if layout.is_within(p, path)]
            if not (retcons := self._candidates.in_force(beats[-1], self._untraced)):
                continue
            is_changed = any(story.beat(p) != book.scenes[p].beat for p in beats)
            told = f"{part.title}\n{summary_of(part)}"
            is_reached = self._candidates.is_reached(told, retcons) or any(
                each in self.unsettled for each in beats
            )
            if (is_changed or is_reached) if self.is_reading else (is_changed and summary_of(part)):
                ask, content = self._questions(path).retold, story.content(path)
                story.retell(path, *ask(part.title, summary_of(part), content, retcons))

    def _add(self, plain: Retcon, versions: str) -> list[Retcon]:
        """The two plans as they are stand in, if the model cannot tell how they differ."""
        found = [plain] * (plain.was != plain.now)
        if self.is_reading:
            known = self.in_force(plain.since)
            with suppress(Invalid):
                found = self._questions(plain.since).retcons(plain.since, versions, known)
        self.retcons += found
        return found

    @property
    def _untraced(self) -> list[Retcon]:
        return [retcon for retcon in self.retcons if not retcon.is_traced]

    def _text(self, path: str) -> str:
        prose = standing_prose(self._book, path)
        return prose.text if prose else ""
