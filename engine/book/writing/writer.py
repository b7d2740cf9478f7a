"""Write one beat: ask for it, have a short one go on, read it, and have its faults mended."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from canonlog.compiler import Diagnostic, Invalid
from canonlog.engine.book import layout
from canonlog.engine.book.records import Prose, as_warnings
from canonlog.engine.book.writing.assignment import Assignment
from canonlog.engine.book.writing.checks import LENGTH_TOLERANCE, BeatChecker
from canonlog.engine.book.writing.memory import BookMemory, Recollection
from canonlog.engine.book.writing.mending import EDIT_KEYS, apply_edits, mending_request
from canonlog.engine.book.writing.prompts import STATE_HEADING, ProsePrompt, describe_prose_fault
from canonlog.engine.llm import Ask, Checked, Model, ModelAttempt, Reply, ask_and_check, json_in
from canonlog.engine.reading import Strictness
from canonlog.engine.text import count_words, parse_json, whole_sentences

_FEWEST_WORDS = 15
# A shortfall of fewer words than this is not worth a call.
_FEWEST_TO_ADD, _MOST_CONTINUATIONS = 100, 2
_MOST_MADE_UP = 0.1
_FENCED = re.compile(r"\A```(?:text|markdown|md)?\n(.*)\n```\Z", re.S)
_HEADINGS = re.compile(r"\A(?:(?:#{1,6} [^\n]*|\*\*[^\n*]*\*\*)\n\s*)+")
_TITLES = re.compile(r"\A(?:#{1,2} [^\n]*\n\s*)+")


def prose_prompt(memory: BookMemory, path: str, *, is_small: bool = False) -> ProsePrompt:
    """Gather what the writer of a beat is asked, as the book now stands."""
    book, task = memory.book, memory.assignment(path)
    recalled, target = memory.recall(task), task.inputs.words
    if is_small:  # Told what not to name, it names it, and shown earlier prose, it copies it.
        task = replace(task, inputs=replace(task.inputs, not_yet=[]))
        recalled = Recollection(so_far=task.inputs.so_far)
    # It makes up for some of what its chapter is so far short or over.
    chapter = layout.parent_of(path)
    own = (p for p in memory.before(path) if layout.parent_of(p) == chapter and p in memory.written)
    short = sum((book.scenes[p].beat.words or 0) - count_words(memory.written[p].text) for p in own)
    most = int(target * _MOST_MADE_UP)
    words = target + min(max(short, -most), most)
    return ProsePrompt(task, book.schema, words, recalled, book.wishes.get(path, ""))


class BeatWriter:
    """Writes the beats of one book. Threads may share one."""

    def __init__(self, memory: BookMemory, strictness: Strictness, attempts: int) -> None:
        self.memory, self.strictness, self.attempts = memory, strictness, attempts
        self.checker = BeatChecker(memory.book)

    def write(
        self,
        path: str,
        model: Model,
        reader: Model,
        on_bounce: Callable[[Sequence[Diagnostic]], None] = lambda faults: None,
    ) -> Prose:
        """Write a beat. If no draft passes its checks, return the best, marked as failed.

        Raises Invalid if no reply could be used.
        """
        is_small, task = model.capabilities.is_small, self.memory.assignment(path)
        prompt = prose_prompt(self.memory, path, is_small=is_small)
        is_due = self.strictness != Strictness.OFF and not (is_small or prompt.recalled.is_first)
        blank = Prose("", task.fingerprint, f"model:{model.name}", is_due=is_due)
        latest = blank

        def propose(ask: Ask, last: ModelAttempt[Prose]) -> Checked[Prose]:
            if latest.text and not is_small:
                return replace(blank, text=self._mended(ask, task, latest, last)), ()
            reply = ask(prompt.request(last.faults))
            draft = replace(blank, text=_passage(reply, task))
            if reply.is_cut_off:
                return (draft := _cut_off(draft, task)), draft.faults
            return replace(draft, text=_continued(ask, prompt, draft.text)), ()

        def check(draft: Prose) -> Checked[Prose]:
            nonlocal latest
            latest, errors = self.checked(draft, task, reader)
            return latest, errors

        return ask_and_check(
            model,
            propose,
            self.attempts,
            check=check,
            on_retry=lambda attempt: on_bounce(attempt.faults),
            badness=lambda draft: _badness(draft, task),
        )

    def recheck(self, task: Assignment, prose: Prose, text: str, reader: Model) -> Checked[Prose]:
        """Check an edit of accepted prose. It is read again only if a change has lost its quote."""
        quotes = [*(prose.quotes or ()), *(change.quote for change in prose.incidental)]
        if all(quote in text for quote in quotes if quote):
            return prose.with_text(text), list(self.checker.too_early(task, text))
        return self.checked(Prose(text, prose.fingerprint, prose.by), task, reader)

    def checked(self, draft: Prose, task: Assignment, reader: Model) -> Checked[Prose]:
        """Read a draft against its plan, and return it as read, with what sends it back."""
        faults = tuple(self.checker.too_early(task, draft.text))
        if self.strictness != Strictness.OFF:
            try:
                reading = self.checker.read(reader, task, draft.text, self.attempts)
                found, incidental = self.checker.weigh(self.memory, reader, task, reading)
                draft, faults = replace(reading.of(draft), incidental=incidental), faults + found
            except Invalid as invalid:
                if self.strictness == Strictness.BLOCK:
                    raise
                faults += (Diagnostic("not-read", str(invalid)),)
        if self.strictness != Strictness.BLOCK:
            faults = as_warnings(faults)
        errors = [fault for fault in faults if fault.severity == "error"]
        return replace(draft, faults=faults, status="failed" if errors else draft.status), errors

    def _mended(self, ask: Ask, task: Assignment, draft: Prose, last: ModelAttempt[Prose]) -> str:
        errors = [fault for fault in draft.faults if fault.severity == "error"]
        said = [describe_prose_fault(fault, task, self.memory.book.schema) for fault in errors]
        advice = "" if last.result else f"Your last edits were refused: {last.faults[0].message}"
        quotes = [fault.quote for fault in errors if fault.quote]
        reply = ask(mending_request(task, draft.text, said, quotes, advice))
        return apply_edits(draft.text, json_in(reply, EDIT_KEYS))


def _continued(ask: Ask, prompt: ProsePrompt, text: str) -> str:
    """A short draft has closed already, so it goes on from before its last paragraph."""
    for _ in range(_MOST_CONTINUATIONS):
        if prompt.words - count_words(text) < max(LENGTH_TOLERANCE * prompt.words, _FEWEST_TO_ADD):
            break
        start = text.rpartition("\n\n")[0]
        start = start if start and start.count("```") % 2 == 0 else text
        reply = ask(prompt.continuation(start))
        try:
            rest = _passage(reply, prompt.task).removeprefix(start).strip()
        except Invalid:
            break
        longer = f"{start}\n\n{whole_sentences(rest) if reply.is_cut_off else rest}"
        if count_words(longer) <= count_words(text):
            break
        text = longer
    return text


def _cut_off(draft: Prose, task: Assignment) -> Prose:
    help = f"keep to {task.inputs.words} words"
    fault = Diagnostic("cut-off", "the passage ran on past its limit", help=help)
    return replace(draft, text=whole_sentences(draft.text), faults=(fault,), status="failed")


def _passage(reply: Reply, task: Assignment) -> str:
    """The prose, less any wrapping. Raises Invalid if there is none."""
    text = _FENCED.sub(r"\1", reply.text.replace("\r\n", "\n").strip()).strip()
    if text.startswith("{"):
        with suppress(Invalid):
            texts = [value for value in parse_json(text).values() if isinstance(value, str)]
            text = max(texts, key=len, default="")
    text = (_TITLES if task.is_markdown else _HEADINGS).sub("", text.replace("\0", "")).strip()
    if reply.refusal or count_words(text) < _FEWEST_WORDS:
        raise Invalid([Diagnostic("bad-reply", "the reply was empty, or only a few words")])
    if STATE_HEADING in text:
        raise Invalid([Diagnostic("bad-reply", "the reply repeated the notes, and was not prose")])
    return text


def _badness(draft: Prose, task: Assignment) -> tuple[bool, int, int]:
    """One that nobody read may hold any fault."""
    errors = sum(fault.severity == "error" for fault in draft.faults)
    return draft.quotes is None, errors, abs(count_words(draft.text) - task.inputs.words)
