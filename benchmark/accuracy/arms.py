"""The arms: canonlog, a bare model, RAG, a state kept in the prompt, and two controls.

An arm is one of the compared ways to remember a text. None is ever handed the true answers.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from canonlog.benchmark.accuracy.cases import (
    BREAK,
    UNKNOWN,
    CaseBrief,
    Entities,
    FieldProbe,
    by_subject,
    state_json,
)
from canonlog.benchmark.accuracy.events import change
from canonlog.benchmark.accuracy.plan import ArmName
from canonlog.benchmark.accuracy.retrieval import Ranker, Retriever, SplitText, split_sections
from canonlog.compiler import Invalid, Value
from canonlog.engine.errors import InputError, ModelError, RejectedError
from canonlog.engine.llm import (
    NULL,
    JsonSchema,
    Message,
    Model,
    Request,
    RetryBudget,
    array_of,
    conversation,
    estimate_tokens,
    json_in,
    object_of,
    one_of,
    size_of,
    text_of,
)
from canonlog.engine.play import DEFAULT_ATTEMPTS, Task, carry_out
from canonlog.engine.reading import ONLY_WHAT_HAPPENS, SECTION_TOKENS, IngestOptions, ingest
from canonlog.engine.store import Ledger, field_history, scratch_world, take_snapshot
from canonlog.engine.text import Manuscript, ManuscriptChapter, ManuscriptParagraph

LONGEST_QUOTE = 200
QUOTE: JsonSchema = {"anyOf": [text_of(LONGEST_QUOTE), NULL]}
_LEAST_ROOM = 150
_CHAPTER_TOKENS = 500
_REPLY_TOKENS = 400
_LONGEST_WORKING = 300
# No arm is asked for continuity errors, so none pays to look for them.
_STATE_ONLY = IngestOptions(check=False)
# The rivals get the same warning about offers and plans as our own reader.
_INSTRUCTIONS = f"""\
Say how things stand at the end of a text. {ONLY_WHAT_HAPPENS} If the text does not say, give the \
likeliest answer. Reply in JSON: "quote" copies the last sentence that changed it, or is null."""
_EXAMPLE = """\
Nora slipped the lamp to Abe. Later he offered it back, but she would not touch it.

At the end: Who has the lamp? (Nora / Abe / nobody)"""
_EXAMPLE_REPLY = json.dumps({"quote": "Nora slipped the lamp to Abe.", "answer": "Abe"})

# `prompt-only` takes the steps that `ingest` does, but a small model would skip too much of those.
_SECTION_TOKENS_IF_SMALL = 650
_MOST_CHANGES, _MOST_CHANGES_IF_SMALL = 60, 16
_TOKENS_PER_CHANGE = 90
_STATE_INSTRUCTIONS = f"""\
You keep the state of a long text, a passage at a time. {ONLY_WHAT_HAPPENS} Reply in JSON. \
In "changes", list in order each sentence that sets or changes a value, with the field that it \
changes; or give null. In "state", give the whole state after the passage, and keep every other \
value as it was."""
_STATE_EXAMPLE = """\
State: {"Abe": {"mood": "calm"}, "the lamp": {"holder": "Nora"}}

Passage: It rained. Nora slipped the lamp to Abe. He offered it back, but she would not touch it."""
_STATE_EXAMPLE_REPLY = """\
{"changes": [{"quote": "Nora slipped the lamp to Abe.", "field": "the lamp: holder"}], \
"state": {"Abe": {"mood": "calm"}, "the lamp": {"holder": "Abe"}}}"""


def _with_example(system: str, example: str, reply: str, task: str) -> list[Message]:
    shown = conversation(system, example)
    return [*shown, {"role": "assistant", "content": reply}, {"role": "user", "content": task}]


def _answer_schema(probe: FieldProbe, *also: str) -> JsonSchema:
    words = [*probe.options, *also]
    if not probe.is_number:
        return one_of(words)
    return {"anyOf": [{"type": "integer"}, one_of(words)]} if words else {"type": "integer"}


def quote_in(reply: Mapping[str, Any]) -> str | None:
    """Return a reply's quote, if it is text."""
    return quote if isinstance(quote := reply.get("quote"), str) else None


class FieldAnswer(NamedTuple):
    """An arm's answer for one field, with the words that it relies on."""

    value: str
    quote: str | None = None


@dataclass
class ArmContext:
    """The model, brief and budget that every arm is given alike."""

    model: Model
    brief: CaseBrief
    # For one prompt.
    budget: int
    # Replies that could not be used.
    unusable: int = 0

    def room_beside(self, messages: list[Message]) -> int:
        """Return the tokens left for text, or raise InputError if they are too few."""
        if (room := self.budget - size_of(messages)) < _LEAST_ROOM:
            raise InputError(
                f"a budget of {self.budget:,} tokens leaves no room for text: "
                f"raise --budget to {self.budget - room + _LEAST_ROOM:,} or more, or lower --size"
            )
        return room

    def json_reply(self, request: Request, key: str) -> dict[str, Any]:
        """Ask for a JSON object. One without `key` counts as unusable, and gives {}."""
        try:
            found = json_in(self.model.complete(request, RetryBudget()), frozenset({key}))
        except Invalid:
            found = {}
        self.unusable += key not in found
        return found if key in found else {}

    def writing(self, memory: str, instruction: str) -> list[Message]:
        """Build a chapter's prompt, with the style and rules of canonlog's domain."""
        style, rules = self.brief.domain["prose"], (f"- {rule}" for rule in self.brief.rules)
        lines = [f"Continue the text. {style}", self.brief.notes, "Rules:", *rules]
        task = f"{memory}\n\nWrite the next chapter, and nothing else. In it: {instruction}"
        return conversation("\n".join(lines), task)

    def chapter(self, memory: str, instruction: str) -> str | None:
        """Have the model write the next chapter."""
        request = Request(self.writing(memory, instruction), max_tokens=_CHAPTER_TOKENS)
        return self.model.complete(request, RetryBudget()).text.strip() or None


class Arm(ABC):
    """A way to remember a text."""

    @abstractmethod
    def read(self, text: str) -> None:
        """Read a text, starting from the cast alone."""

    @abstractmethod
    def take_up(self, text: str, state: Entities) -> None:
        """Start at the end of a text. An arm that keeps a state is given the true one."""

    @abstractmethod
    def write(self, instruction: str) -> str | None:
        """Write the next chapter, or return None on failure."""

    @abstractmethod
    def report(self) -> dict[FieldProbe, FieldAnswer]:
        """Answer every probe."""


class _CanonlogArm(Arm):
    """`ingest` reads, `do` writes, and the world's state answers."""

    def __init__(self, context: ArmContext, ledger: Ledger, attempts: int) -> None:
        self._context, self._ledger, self._attempts = context, ledger, attempts

    def read(self, text: str) -> None:
        paragraphs = tuple(
            ManuscriptParagraph(p, 2 * n + 1) for n, p in enumerate(text.split(BREAK))
        )
        chapter = ManuscriptChapter("text", len(text.split()), Path("text"), paragraphs)
        try:
            ingest(self._ledger, self._context.model, Manuscript((chapter,), ()), _STATE_ONLY)
        except (ModelError, RejectedError):
            # The product stops here for a user too, and is graded on the state that it reached.
            self._context.unusable += 1

    def take_up(self, text: str, state: Entities) -> None:
        """Set the graded fields, with no history, as the prompt-only arm is given them."""
        places = dict.fromkeys((probe.object, probe.field) for probe in self._context.brief.probes)
        changes = [
            change(i, name, state[i][name]) for i, name in places if state[i].get(name) is not None
        ]
        [receipt] = self._ledger.apply([{"state_changes": changes}], "user", allow_violations=True)
        assert receipt.seq is not None, receipt.diagnostics

    def write(self, instruction: str) -> str | None:
        task = Task(instruction, budget=self._context.budget)
        outcome = carry_out(self._ledger, self._context.model, task, attempts=self._attempts)
        self._context.unusable += any(found.code == "bad-reply" for found in outcome.diagnostics)
        return outcome.text if outcome.ok else None

    def report(self) -> dict[FieldProbe, FieldAnswer]:
        state, probes = take_snapshot(self._ledger).entities, self._context.brief.probes
        return {p: FieldAnswer(p.answer_in({p.object: {}} | state), self._quote(p)) for p in probes}

    def _quote(self, probe: FieldProbe) -> str | None:
        def answer(value: Value) -> str:
            return probe.answer_in({probe.object: {probe.field: value}})

        history = reversed(field_history(self._ledger, probe.object, probe.field))
        return next((step.quote for step in history if answer(step.old) != answer(step.new)), None)


class _BareArm(Arm):
    """Shows the model the latest text that fits, with a call for each question."""

    def __init__(self, context: ArmContext) -> None:
        self._context, self._text = context, ""
        self._sentences = SplitText("")

    def _recall(self, query: str, room: int) -> str:
        return self._sentences.latest(room)

    def read(self, text: str) -> None:
        self._text = BREAK.join(filter(None, [self._text, text]))
        self._sentences = SplitText(self._text)

    def take_up(self, text: str, state: Entities) -> None:
        self.read(text)

    def write(self, instruction: str) -> str | None:
        room = self._context.room_beside(self._context.writing("", instruction))
        if chapter := self._context.chapter(self._recall(instruction, room), instruction):
            self.read(chapter)
        return chapter

    def report(self) -> dict[FieldProbe, FieldAnswer]:
        return {probe: self._answer(probe) for probe in self._context.brief.probes}

    @cached_property
    def _room(self) -> int:
        """The same for every question, so that an endpoint can cache the text."""
        prompts = (self._asking(probe, "") for probe in self._context.brief.probes)
        return min(map(self._context.room_beside, prompts))

    def _answer(self, probe: FieldProbe) -> FieldAnswer:
        working = {"working": text_of(_LONGEST_WORKING)} if probe.is_number else {}
        schema = object_of({"quote": QUOTE, **working, "answer": _answer_schema(probe)})
        messages = self._asking(probe, self._recall(probe.question, self._room))
        reply = self._context.json_reply(Request(messages, schema, _REPLY_TOKENS), "answer")
        return FieldAnswer(probe.understood(reply["answer"]) if reply else UNKNOWN, quote_in(reply))

    def _asking(self, probe: FieldProbe, recalled: str) -> list[Message]:
        choices = " / ".join(["a number"] * probe.is_number + probe.options)
        question = f"At the end: {probe.question} ({choices})"
        working = ' Before "answer", work it out in "working".' if probe.is_number else ""
        task = f"{self._context.brief.notes}\n\n{recalled}\n\n{question}{working}"
        return _with_example(_INSTRUCTIONS, _EXAMPLE, _EXAMPLE_REPLY, task)


class _RagArm(_BareArm):
    """Retrieves passages afresh for each question and each chapter."""

    def __init__(self, context: ArmContext, ranker: Ranker) -> None:
        super().__init__(context)
        self._retriever = Retriever(ranker, context.brief.cast)

    def _recall(self, query: str, room: int) -> str:
        if estimate_tokens(self._text) <= room:
            return self._text
        return self._sentences.fitting(self._retriever.best(self._sentences, query), room)


class _NoStoryArm(_BareArm):
    """A control. It reads and writes nothing, and has only its goals to echo."""

    def read(self, text: str) -> None:
        return

    def write(self, instruction: str) -> None:
        super().read(instruction)


class _PromptOnlyArm(Arm):
    """Has the model carry a JSON state forward, which nothing checks.

    Its quotes are kept outside the prompt, where they cost none of the budget.
    """

    def __init__(self, context: ArmContext) -> None:
        self._context, self._text = context, ""
        self._fields = {f"{probe.subject}: {probe.label}": probe for probe in context.brief.probes}
        self._state = {probe: probe.answer_in(context.brief.cast) for probe in context.brief.probes}
        self._quotes: dict[FieldProbe, str | None] = {}
        is_small = context.model.capabilities.is_small
        self._section_tokens = _SECTION_TOKENS_IF_SMALL if is_small else SECTION_TOKENS
        self._most_changes = _MOST_CHANGES_IF_SMALL if is_small else _MOST_CHANGES

    def read(self, text: str) -> None:
        longest = {probe: max([UNKNOWN, *probe.options], key=len) for probe in self._state}
        room = self._context.room_beside(self._updating(longest, ""))
        limit = 2 * estimate_tokens(state_json(longest)) + self._most_changes * _TOKENS_PER_CHANGE
        for section in split_sections(text, min(room, self._section_tokens)):
            request = Request(self._updating(self._state, section), self._schema(), limit)
            self._adopt(self._context.json_reply(request, "state"))

    def take_up(self, text: str, state: Entities) -> None:
        self._text = text
        self._state = {probe: probe.answer_in(state) for probe in self._state}

    def write(self, instruction: str) -> str | None:
        state = f"{BREAK}State: {state_json(self._state)}"
        room = self._context.room_beside(self._context.writing(state, instruction))
        memory = SplitText(self._text).latest(room) + state
        if chapter := self._context.chapter(memory, instruction):
            self._text += BREAK + chapter
            self.read(chapter)
        return chapter

    def report(self) -> dict[FieldProbe, FieldAnswer]:
        return {p: FieldAnswer(value, self._quotes.get(p)) for p, value in self._state.items()}

    def _adopt(self, reply: dict[str, Any]) -> None:
        """Whatever the reply leaves out stays as it was."""
        state, changes = reply.get("state"), reply.get("changes")
        for probe in self._state:
            fields = state.get(probe.subject) if isinstance(state, dict) else None
            if isinstance(fields, dict) and probe.label in fields:
                self._state[probe] = probe.understood(fields[probe.label])
        for item in changes if isinstance(changes, list) else ():
            if isinstance(item, dict) and (field := str(item.get("field"))) in self._fields:
                self._quotes[self._fields[field]] = quote_in(item)

    def _updating(self, state: dict[FieldProbe, str], section: str) -> list[Message]:
        task = f"{self._context.brief.notes}\n\nState: {state_json(state)}\n\nPassage: {section}"
        return _with_example(_STATE_INSTRUCTIONS, _STATE_EXAMPLE, _STATE_EXAMPLE_REPLY, task)

    def _schema(self) -> JsonSchema:
        def value(probe: FieldProbe) -> JsonSchema:
            is_untold = self._state[probe] == UNKNOWN
            return _answer_schema(probe, *[UNKNOWN] * is_untold)

        change = object_of({"quote": text_of(LONGEST_QUOTE), "field": one_of(list(self._fields))})
        subjects = by_subject(self._state, value).items()
        state = object_of({subject: object_of(fields) for subject, fields in subjects})
        changes = {"anyOf": [array_of(change, self._most_changes), NULL]}
        return object_of({"changes": changes, "state": state})


@dataclass
class _NothingChangedArm(Arm):
    """A control with no model: it is told how things stood at the start, and says that."""

    _probes: tuple[FieldProbe, ...]
    _state: Entities

    def read(self, text: str) -> None:
        return

    def take_up(self, text: str, state: Entities) -> None:
        self._state = state

    def write(self, instruction: str) -> None:
        return

    def report(self) -> dict[FieldProbe, FieldAnswer]:
        return {probe: FieldAnswer(probe.answer_in(self._state)) for probe in self._probes}


@contextmanager
def open_arm(
    name: ArmName, context: ArmContext, ranker: Ranker, opening: Entities
) -> Iterator[Arm]:
    """Make an arm by its name."""
    match name:
        case "canonlog" | "no-bounce":
            with scratch_world(context.brief.domain) as ledger:
                yield _CanonlogArm(context, ledger, DEFAULT_ATTEMPTS if name == "canonlog" else 1)
        case "prompt-only":
            yield _PromptOnlyArm(context)
        case "rag":
            yield _RagArm(context, ranker)
        case "bare":
            yield _BareArm(context)
        case "no-story":
            yield _NoStoryArm(context)
        case "nothing-changed":
            yield _NothingChangedArm(context.brief.probes, opening)
