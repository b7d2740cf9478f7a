"""The arms that canonlog is compared with: a bare model, RAG, a state in the prompt, controls."""

import json
from abc import abstractmethod
from functools import cached_property
from typing import Any

from canonlog.benchmark.accuracy.arms import (
    LONGEST_QUOTE,
    QUOTE,
    Arm,
    ArmContext,
    FieldAnswer,
    answer_schema,
    by_subject,
    choices,
    quote_in,
    state_json,
)
from canonlog.benchmark.accuracy.cases import BREAK, UNKNOWN, Entities, FieldProbe
from canonlog.benchmark.accuracy.retrieval import Ranker, Retriever, SplitText, split_sections
from canonlog.engine.llm import (
    NULL,
    JsonSchema,
    Message,
    Request,
    array_of,
    estimate_tokens,
    object_of,
    one_of,
    text_of,
)
from canonlog.engine.reading import ONLY_WHAT_HAPPENS

_REPLY_TOKENS = 400
_LONGEST_WORKING = 300
# The rivals get the same warning about offers and plans as our own reader.
_INSTRUCTIONS = f"""\
Say how things stand at the end of a text. {ONLY_WHAT_HAPPENS} If the text does not say, give the \
likeliest answer. Reply in JSON: "quote" copies the last sentence that changed it, or is null."""
_EXAMPLE = """\
Nora slipped the lamp to Abe. Later he offered it back, but she would not touch it.

At the end: Who has the lamp? (Nora / Abe / nobody)"""
_EXAMPLE_REPLY = json.dumps({"quote": "Nora slipped the lamp to Abe.", "answer": "Abe"})

# About the 400 words that `ingest` takes at a time. A longer step would skip more.
_SECTION_TOKENS = 650
_MOST_CHANGES = 16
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


class _TextArm(Arm):
    """Keeps the text, and answers each question in a call of its own from a part of it."""

    def __init__(self, context: ArmContext) -> None:
        self._context = context
        self._text = ""
        self._sentences = SplitText("")

    @abstractmethod
    def _to_answer(self, probe: FieldProbe, room: int) -> str: ...

    @abstractmethod
    def _to_write(self, instruction: str, room: int) -> str: ...

    def read(self, text: str) -> None:
        self._text = BREAK.join(filter(None, [self._text, text]))
        self._sentences = SplitText(self._text)

    def take_up(self, text: str, state: Entities) -> None:
        self.read(text)

    def write(self, instruction: str) -> str | None:
        room = self._context.room_beside(self._context.writing("", instruction))
        if chapter := self._context.chapter(self._to_write(instruction, room), instruction):
            self.read(chapter)
        return chapter

    def report(self) -> dict[FieldProbe, FieldAnswer]:
        return {probe: self._answer(probe) for probe in self._context.brief.probes}

    @cached_property
    def _room(self) -> int:
        """The same for every question, so that an endpoint can cache the text."""
        return min(
            self._context.room_beside(self._asking(p, "")) for p in self._context.brief.probes
        )

    def _answer(self, probe: FieldProbe) -> FieldAnswer:
        working = {"working": text_of(_LONGEST_WORKING)} if probe.is_number else {}
        schema = object_of({"quote": QUOTE, **working, "answer": answer_schema(probe)})
        messages = self._asking(probe, self._to_answer(probe, self._room))
        reply = self._context.json_reply(Request(messages, schema, _REPLY_TOKENS), "answer")
        return FieldAnswer(probe.understood(reply["answer"]) if reply else UNKNOWN, quote_in(reply))

    def _asking(self, probe: FieldProbe, recalled: str) -> list[Message]:
        question = f"At the end: {probe.question} ({choices(probe)})"
        working = ' Before "answer", work it out in "working".' if probe.is_number else ""
        return [
            {"role": "system", "content": _INSTRUCTIONS},
            {"role": "user", "content": _EXAMPLE},
            {"role": "assistant", "content": _EXAMPLE_REPLY},
            {
                "role": "user",
                "content": f"{self._context.brief.notes}\n\n{recalled}\n\n{question}{working}",
            },
        ]


class BareArm(_TextArm):
    """Shows the model the latest text that fits."""

    def _to_answer(self, probe: FieldProbe, room: int) -> str:
        return self._sentences.latest(room)

    def _to_write(self, instruction: str, room: int) -> str:
        return self._sentences.latest(room)


class RagArm(_TextArm):
    """Retrieves passages afresh for each question and each chapter."""

    def __init__(self, context: ArmContext, ranker: Ranker) -> None:
        super().__init__(context)
        self._retriever = Retriever(ranker, context.brief.cast)

    def _to_answer(self, probe: FieldProbe, room: int) -> str:
        return self._recall(probe.question, room)

    def _to_write(self, instruction: str, room: int) -> str:
        return self._recall(instruction, room)

    def _recall(self, query: str, room: int) -> str:
        if estimate_tokens(self._text) <= room:
            return self._text
        return self._sentences.fitting(self._retriever.best(self._sentences, query), room)


class NoStoryArm(BareArm):
    """A control. It reads and writes nothing, and has only its goals to echo."""

    def read(self, text: str) -> None:
        return

    def write(self, instruction: str) -> None:
        super().read(instruction)


class PromptOnlyArm(Arm):
    """Has the model carry a JSON state forward, which nothing checks.

    Its quotes are kept outside the prompt, where they cost none of the budget.
    """

    def __init__(self, context: ArmContext) -> None:
        self._context = context
        self._text = ""
        self._fields = {f"{probe.subject}: {probe.label}": probe for probe in context.brief.probes}
        self._state = {probe: probe.answer_in(context.brief.cast) for probe in context.brief.probes}
        self._quotes: dict[FieldProbe, str | None] = {}

    def read(self, text: str) -> None:
        longest = {probe: max([UNKNOWN, *probe.options], key=len) for probe in self._state}
        room = self._context.room_beside(self._updating(longest, ""))
        limit = 2 * estimate_tokens(state_json(longest)) + _MOST_CHANGES * _TOKENS_PER_CHANGE
        for section in split_sections(text, min(room, _SECTION_TOKENS)):
            request = Request(self._updating(self._state, section), self._schema(), limit)
            self._adopt(self._context.json_reply(request, "state"))

    def take_up(self, text: str, state: Entities) -> None:
        self._text = text
        self._state = {probe: probe.answer_in(state) for probe in self._state}

    def write(self, instruction: str) -> str | None:
        state = f"{BREAK}State: {state_json(self._state)}"
        room = self._context.room_beside(self._context.writing(state, instruction))
        if chapter := self._context.chapter(
            SplitText(self._text).latest(room) + state, instruction
        ):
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
        for change in changes if isinstance(changes, list) else ():
            if isinstance(change, dict) and (field := str(change.get("field"))) in self._fields:
                self._quotes[self._fields[field]] = quote_in(change)

    def _updating(self, state: dict[FieldProbe, str], section: str) -> list[Message]:
        task = f"{self._context.brief.notes}\n\nState: {state_json(state)}\n\nPassage: {section}"
        return [
            {"role": "system", "content": _STATE_INSTRUCTIONS},
            {"role": "user", "content": _STATE_EXAMPLE},
            {"role": "assistant", "content": _STATE_EXAMPLE_REPLY},
            {"role": "user", "content": task},
        ]

    def _schema(self) -> JsonSchema:
        def value(probe: FieldProbe) -> JsonSchema:
            is_untold = self._state[probe] == UNKNOWN
            return answer_schema(probe, *[UNKNOWN] * is_untold)

        change = object_of({"quote": text_of(LONGEST_QUOTE), "field": one_of(list(self._fields))})
        subjects = by_subject(self._state, value).items()
        return object_of(
            {
                "changes": {"anyOf": [array_of(change, _MOST_CHANGES), NULL]},
                "state": object_of({subject: object_of(fields) for subject, fields in subjects}),
            }
        )


class NothingChangedArm(Arm):
    """A control with no model: it is told how things stood at the start, and says that."""

    def __init__(self, context: ArmContext, opening: Entities) -> None:
        self._probes = context.brief.probes
        self._state = opening

    def read(self, text: str) -> None:
        return

    def take_up(self, text: str, state: Entities) -> None:
        self._state = state

    def write(self, instruction: str) -> None:
        return

    def report(self) -> dict[FieldProbe, FieldAnswer]:
        return {probe: FieldAnswer(probe.answer_in(self._state)) for probe in self._probes}
