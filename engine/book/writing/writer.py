"""Write one beat: build its prompt, ask, check the prose, and ask again with the faults."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from canonlog.compiler import Diagnostic, Invalid, Schema
from canonlog.engine.book.prompt_parts import (
    CALL_TOKENS,
    WISH_TOKENS,
    fault_list,
    is_english,
    language_line,
    style_lines,
)
from canonlog.engine.book.records import Prose, as_warnings
from canonlog.engine.book.state import BookState
from canonlog.engine.book.writing.assignment import Assignment, EntityFacts, Fact, assignment
from canonlog.engine.book.writing.checks import BeatChecker
from canonlog.engine.llm import (
    Ask,
    Checked,
    Model,
    ModelAttempt,
    Reply,
    Request,
    ask_and_check,
    bullet_list,
    clip,
    conversation,
    estimate_tokens,
    joined,
    size_of,
)
from canonlog.engine.reading import Strictness
from canonlog.engine.text import count_words, parse_json, whole_sentences

_STATE_HEADING = "As the passage begins:"

_FIGURE_TOKENS = 1300
_TEMPERATURE = 0.8
# Well above what a word takes, so that a writer who runs a little long is not cut off.
_TOKENS_PER_ENGLISH_WORD, _TOKENS_PER_OTHER_WORD = 2, 6
_FEWEST_WORDS = 15
_FENCED = re.compile(r"\A```[a-z]*\n(.*)\n```\Z", re.S)
_HEADINGS = re.compile(r"\A(?:(?:#{1,6} [^\n]*|\*\*[^\n*]*\*\*)\n\s*)+")


def prose_request(
    task: Assignment, schema: Schema, wish: str = "", faults: Sequence[Diagnostic] = ()
) -> Request:
    """Build the request for a beat's prose. `faults` are those of the draft before."""
    inputs = task.inputs
    system = joined(
        f"You write {inputs.form}, one passage at a time. {clip(inputs.guidance, 150)}".strip(),
        "Reply with the passage alone, in plain paragraphs: no title, markup or comment.",
        language_line(inputs.language),
        *style_lines(task.metadata),
        bullet_list("Rules:", inputs.rules, 250),
        gap="\n",
    )
    share = _FIGURE_TOKENS // max(len(inputs.figures), 1)
    figures = (_figure_line(figure, schema, share) for figure in inputs.figures)
    outcomes = (describe_fact(fact, schema) for facts in inputs.outcomes for fact in facts)
    chapter = clip(joined(inputs.chapter, inputs.purpose, gap=": "), 200)
    user = joined(
        _line("Chapter", chapter, 210),
        bullet_list("Already told:", inputs.so_far, 250),
        bullet_list(_STATE_HEADING, figures, _FIGURE_TOKENS + 100),
        _line("Not yet introduced, and so not to be named", ", ".join(inputs.not_yet), 120),
        _line("Told from the viewpoint of", inputs.viewpoint, 40),
        _line("This passage", inputs.instruction, 600),
        _line("It opens", inputs.opening, 120),
        _line("It closes", inputs.closing, 120),
        bullet_list("Show plainly how each of these comes to be so:", outcomes, 400),
        "Change nothing else, and name nobody new.",
        "" if inputs.ends_chapter else "The chapter goes on afterwards, so do not round it off.",
        _line("The author asks", wish, WISH_TOKENS),
        fault_list("An earlier draft was rejected. Avoid its faults:", faults, 400),
        # Said last, or a small model answers these notes with notes of its own.
        f"Now write the passage, as finished prose of your own, in about {inputs.words} words.",
        gap="\n",
    )
    messages = conversation(system, user)
    rate = _TOKENS_PER_ENGLISH_WORD if is_english(inputs.language) else _TOKENS_PER_OTHER_WORD
    room = min(inputs.words * rate + 200, CALL_TOKENS - size_of(messages))
    return Request(messages, max_tokens=room, temperature=_TEMPERATURE)


def describe_fact(fact: Fact, schema: Schema) -> str:
    """Put a fact in words, as its field `says` it."""
    field = schema.field(fact.entity, fact.field)
    says = (field and field.says) or f"{{subject}}'s {fact.field} = {{value}}"
    holds, value = fact.holds, str(fact.value)
    if isinstance(fact.value, bool):
        value, says = value.lower(), says.removesuffix(": {value}")
        holds = holds if "{value}" in says else holds == fact.value
    sentence = value.join(p.replace("{subject}", fact.subject) for p in says.split("{value}", 1))
    return sentence if holds else f"it is no longer so that {sentence}"


def _figure_line(figure: EntityFacts, schema: Schema, tokens: int) -> str:
    """The facts are the last to be cut."""
    facts = clip("; ".join(describe_fact(fact, schema) for fact in figure.facts), tokens * 2 // 3)
    about = clip(joined(figure.name, figure.definition, gap=": "), tokens - estimate_tokens(facts))
    return f"{about} ({facts})" if facts else about


def _line(label: str, text: str, tokens: int) -> str:
    return f"{label}: {clip(text, tokens)}" if text else ""


class BeatWriter:
    """Writes the beats of one book. Threads may share one."""

    def __init__(self, book: BookState, check: Strictness, attempts: int) -> None:
        self._book, self._check, self._attempts = book, check, attempts
        self._checker = BeatChecker(book)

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
        schema, wish = self._book.schema, self._book.wishes.get(path, "")
        told = task = assignment(self._book, path)
        if model.capabilities.is_small:  # Told what not to name, a small model names it.
            told = replace(task, inputs=replace(task.inputs, not_yet=[]))

        def propose(ask: Ask, last: ModelAttempt[Prose]) -> Checked[Prose]:
            reply = ask(prose_request(told, schema, wish, last.faults))
            draft = Prose(_passage(reply), task.fingerprint, f"model:{model.name}")
            draft = _cut_off(draft, task) if reply.is_cut_off else draft
            return draft, draft.faults

        return ask_and_check(
            model,
            propose,
            self._attempts,
            check=lambda draft: self._checked(draft, task, reader),
            on_retry=lambda attempt: on_bounce(attempt.faults),
            badness=lambda draft: _badness(draft, task),
        )

    def _checked(self, draft: Prose, task: Assignment, reader: Model) -> Checked[Prose]:
        quotes, faults = None, tuple(self._checker.too_early(task, draft.text))
        if self._check != Strictness.OFF:
            try:
                reading = self._checker.read(reader, task, draft.text, self._attempts)
                quotes, faults = reading.quotes, faults + reading.diagnostics
            except Invalid as invalid:
                if self._check == Strictness.BLOCK:
                    raise
                faults += (Diagnostic("not-read", str(invalid)),)
        if self._check != Strictness.BLOCK:
            faults = as_warnings(faults)
        errors = [fault for fault in faults if fault.severity == "error"]
        draft = replace(draft, quotes=quotes, faults=faults)
        return replace(draft, status="failed") if errors else draft, errors


def _cut_off(draft: Prose, task: Assignment) -> Prose:
    help = f"keep to {task.inputs.words} words"
    fault = Diagnostic("cut-off", "the passage ran on past its limit", help=help)
    return replace(draft, text=whole_sentences(draft.text), faults=(fault,), status="failed")


def _passage(reply: Reply) -> str:
    """The prose, less any wrapping. Raises Invalid if there is none."""
    text = _FENCED.sub(r"\1", reply.text.strip()).strip()
    if text.startswith("{"):
        with suppress(Invalid):
            texts = [value for value in parse_json(text).values() if isinstance(value, str)]
            text = max(texts, key=len, default="")
    text = _HEADINGS.sub("", text.replace("\r\n", "\n").replace("\0", "")).strip()
    if reply.refusal or count_words(text) < _FEWEST_WORDS:
        raise Invalid([Diagnostic("bad-reply", "the reply was empty, or only a few words")])
    if _STATE_HEADING in text:
        raise Invalid([Diagnostic("bad-reply", "the reply repeated the notes, and was not prose")])
    return text


def _badness(draft: Prose, task: Assignment) -> tuple[bool, int, int]:
    """One that nobody read may hold any fault."""
    errors = sum(fault.severity == "error" for fault in draft.faults)
    return draft.quotes is None, errors, abs(count_words(draft.text) - task.inputs.words)
