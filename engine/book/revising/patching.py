"""Patch the text that a revision has unsettled, with the least change that will do."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from canonlog.compiler import Diagnostic, Invalid
from canonlog.engine.book.plan import Retcon
from canonlog.engine.book.prompt_parts import retcon_list
from canonlog.engine.book.records import Prose
from canonlog.engine.book.revising.candidates import Candidates
from canonlog.engine.book.revising.questions import UNSETTLED, RevisionQuestions, text_versions
from canonlog.engine.book.writing.assignment import Assignment
from canonlog.engine.book.writing.mending import EDIT_KEYS, ELISION, apply_edits, mending_request
from canonlog.engine.book.writing.prompts import ProsePrompt, describe_prose_fault
from canonlog.engine.book.writing.writer import BeatWriter
from canonlog.engine.llm import Ask, Checked, Model, ModelAttempt, ask_and_check, joined, json_in
from canonlog.engine.reading import Strictness

_BEATS_RECALLED, _RETCON_TOKENS = 12, 1100
_ADVICE = f"""\
The book has been revised, and this text was written for the old version. Make it fit the plan \
above, and assume nothing that is no longer so: not outright, not by allusion or echo, and not in \
what anyone knows, feels or does. The faults are where to start; look for others like them. Write \
as if the book had always been so: never point to what did not happen, or bring about here what \
the author took out. Leave every other word, and keep about the same length. To replace a long \
stretch, give as "old" its first words, then {ELISION}, then its last words. Make no edit for a \
fault that is none."""
_UNTOUCHED = Diagnostic(UNSETTLED, "the passage is still as it was, and must follow its new plan")


class Patcher:
    """Patches a book's beats, which are given to it in story order.

    `retcons` are the book's, and those that its own patches have added.
    """

    def __init__(self, writer: BeatWriter, questions: Callable[[str], RevisionQuestions]) -> None:
        self._writer, self._memory, self._book = writer, writer.memory, writer.memory.book
        self._questions, self._candidates = questions, Candidates(self._book)
        self.retcons = list(self._book.retcons)

    def patch(
        self,
        path: str,
        model: Model,
        reader: Model,
        on_bounce: Callable[[Sequence[Diagnostic]], None],
    ) -> Prose:
        """Return a beat's text patched or, if no patch passes the checks, written anew.

        Raises Invalid if no reply could be used.
        """
        if not model.capabilities.is_small:
            with suppress(Invalid):
                if (prose := self._patched(path, model, reader, on_bounce)).status != "failed":
                    return prose
        return self._writer.write(path, model, reader, on_bounce)

    def follow(self, path: str, old: str, new: str) -> None:
        """Add the retcons that a patch itself makes for the beats after it."""
        later, ask = self._memory.after(path), self._questions(path)
        if later and old != new and not ask.model.capabilities.is_small:
            versions = text_versions(self._book.scenes[path].beat, old, new)
            with suppress(Invalid):  # The last pass still reads what was patched.
                self.retcons += ask.retcons(later[0], versions, self._in_force(path))

    def _patched(
        self,
        path: str,
        model: Model,
        reader: Model,
        on_bounce: Callable[[Sequence[Diagnostic]], None],
    ) -> Prose:
        was, task = self._book.prose[path], self._memory.assignment(path)
        must_change = any(fault.severity == "error" for fault in was.faults)
        is_due = self._writer.strictness != Strictness.OFF and bool(self._memory.before(path))
        blank = Prose("", task.fingerprint, f"model:{model.name}", is_due=is_due)
        text, faults = was.text, list(was.faults)

        def propose(ask: Ask, last: ModelAttempt[Prose]) -> Checked[Prose]:
            is_refused = last.faults and not last.result
            refusal = (
                f"Your last edits were refused: {last.faults[0].message}" if is_refused else ""
            )
            said = [describe_prose_fault(fault, task, self._book.schema) for fault in faults]
            quotes, advice = [f.quote for f in faults if f.quote], joined(_ADVICE, refusal)
            reply = ask(mending_request(task, text, said, quotes, advice, self._notes(task)))
            return replace(blank, text=apply_edits(text, json_in(reply, EDIT_KEYS))), ()

        def check(draft: Prose) -> Checked[Prose]:
            nonlocal text, faults
            if must_change and draft.text == was.text:
                faults = [*was.faults, _UNTOUCHED]
            # With no edit, the model holds that what was found is no fault.
            elif draft.text == text or not (faults := self._still_resting(path, draft.text)):
                draft, errors = self._writer.checked(draft, task, reader)
                faults = [*errors, *_shown_again(draft, was)]
            text = draft.text
            return replace(draft, status="failed") if faults else draft, faults

        def bounce(attempt: ModelAttempt[Prose]) -> None:
            on_bounce(attempt.faults)

        return ask_and_check(model, propose, self._writer.attempts, check=check, on_retry=bounce)

    def _still_resting(self, path: str, text: str) -> list[Diagnostic]:
        if self._writer.strictness == Strictness.OFF:
            return []
        scenes, earlier = self._book.scenes, self._memory.before(path)[-_BEATS_RECALLED:]
        story = [scenes[each].beat.instruction for each in earlier]
        ask = self._questions(path)
        return ask.review(scenes[path].beat, text, self._in_force(path), story).text

    def _notes(self, task: Assignment) -> str:
        prompt = ProsePrompt(task, self._book.schema, 0, self._memory.recall(task))
        return joined(retcon_list(self._in_force(task.path), _RETCON_TOKENS), prompt.notes())

    def _in_force(self, path: str) -> list[Retcon]:
        return self._candidates.in_force(path, self.retcons)


def _shown_again(draft: Prose, was: Prose) -> list[Diagnostic]:
    """A change that the revision took out must not stay on as an incidental one."""
    return [
        replace(fault, quote=change.quote)
        for fault in was.faults
        for change in draft.incidental
        if (change.object, change.field, change.to) == (fault.object, fault.field, fault.expected)
    ]
