"""Write one beat: ask, check, and ask again with the fault, a bounded number of times."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from canonlog.compiler import Diagnostic, Invalid, passes
from canonlog.engine.book.records import Prose
from canonlog.engine.book.state import BookState
from canonlog.engine.book.text import whole_sentences
from canonlog.engine.book.writing.assignment import Assignment
from canonlog.engine.book.writing.checks import BeatChecker
from canonlog.engine.book.writing.prompt import STATE_HEADING, prose_request
from canonlog.engine.llm import Model, Reply, RetryBudget
from canonlog.engine.reading import Strictness
from canonlog.engine.text import count_words, parse_json

_FEWEST_WORDS = 15
_FENCED = re.compile(r"\A```[a-z]*\n(.*)\n```\Z", re.S)
_HEADINGS = re.compile(r"\A(?:(?:#{1,6} [^\n]*|\*\*[^\n*]*\*\*)\n\s*)+")


@dataclass(frozen=True)
class BeatWriter:
    book: BookState
    checker: BeatChecker
    check: Strictness
    attempts: int

    def write(
        self,
        task: Assignment,
        model: Model,
        reader: Model,
        on_bounce: Callable[[Sequence[Diagnostic]], None],
    ) -> Prose:
        """Failed, with the best draft, if none passes. Raises Invalid for unusable replies."""
        schema, wish = self.book.conventions.domain.schema, self.book.wishes.get(task.path, "")
        retries, drafts = RetryBudget(), []
        faults: Sequence[Diagnostic] = ()
        # Told what not to name, a small model names it.
        told = (
            replace(task, inputs=replace(task.inputs, not_yet=[]))
            if model.capabilities.is_small
            else task
        )
        for attempt in range(self.attempts):
            if attempt:
                on_bounce(faults)
            reply = model.complete(prose_request(told, schema, wish, faults), retries)
            try:
                draft = Prose(_passage(reply), task.fingerprint, f"model:{model.name}")
            except Invalid as invalid:
                faults = invalid.diagnostics
                continue
            draft = _cut_off(draft, task) if reply.is_cut_off else self._judged(draft, task, reader)
            if draft.status == "completed":
                return draft
            drafts.append(draft)
            faults = [fault for fault in draft.faults if fault.severity == "error"]
        if not drafts:
            raise Invalid(faults)
        return min(drafts, key=lambda draft: _badness(draft, task))

    def _judged(self, draft: Prose, task: Assignment, reader: Model) -> Prose:
        quotes, faults = None, tuple(self.checker.too_early(task, draft.text))
        if self.check != Strictness.OFF:
            try:
                check = self.checker.read(reader, task, draft.text, self.attempts)
                quotes, faults = check.quotes, faults + check.diagnostics
            except Invalid as invalid:
                if self.check == Strictness.BLOCK:
                    raise
                faults += (Diagnostic("not-read", str(invalid)),)
        if self.check != Strictness.BLOCK:
            faults = tuple(replace(fault, severity="warning") for fault in faults)
        draft = replace(draft, quotes=quotes, faults=faults)
        return draft if passes(faults) else replace(draft, status="failed")


def _cut_off(draft: Prose, task: Assignment) -> Prose:
    help = f"keep to {task.inputs.words} words"
    fault = Diagnostic("cut-off", "the passage ran on past its limit", help=help)
    return replace(draft, text=whole_sentences(draft.text), faults=(fault,), status="failed")


def _passage(reply: Reply) -> str:
    """The prose, less any wrapping. Raises Invalid if there is none."""
    if reply.refusal:
        raise Invalid([Diagnostic("declined", f"the model refused: {reply.refusal}")])
    text = _FENCED.sub(r"\1", reply.text.strip()).strip()
    if text.startswith("{"):
        with suppress(Invalid):
            texts = [value for value in parse_json(text).values() if isinstance(value, str)]
            text = max(texts, key=len, default="")
    text = _HEADINGS.sub("", text.replace("\r\n", "\n").replace("\0", "")).strip()
    if count_words(text) < _FEWEST_WORDS:
        raise Invalid([Diagnostic("bad-reply", "the reply was empty, or only a few words")])
    if STATE_HEADING in text:
        raise Invalid([Diagnostic("bad-reply", "the reply repeated the notes, and was not prose")])
    return text


def _badness(draft: Prose, task: Assignment) -> tuple[bool, int, int]:
    """One that nobody read may hold any fault."""
    errors = sum(fault.severity == "error" for fault in draft.faults)
    return draft.quotes is None, errors, abs(count_words(draft.text) - task.inputs.words)
