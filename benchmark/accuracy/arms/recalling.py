"""The arms that keep the text, and answer each question from the part of it that they recall."""

import json
from abc import abstractmethod
from functools import cached_property

from canonlog.benchmark.accuracy.arms.arm import Answer, Arm, Kit
from canonlog.benchmark.accuracy.arms.retrieval import Ranker, Retriever
from canonlog.benchmark.accuracy.arms.texts import Sentences
from canonlog.benchmark.accuracy.arms.wire import (
    QUOTE,
    WHAT_COUNTS,
    answer_schema,
    choices,
    quote_in,
)
from canonlog.benchmark.accuracy.corpus.case import BREAK
from canonlog.benchmark.accuracy.corpus.probes import UNKNOWN, Entities, Probe
from canonlog.engine.llm import Message, Request, estimate_tokens, object_of, text_of

_REPLY_TOKENS = 400
_LONGEST_WORKING = 300
_INSTRUCTIONS = f"""\
Say how things stand at the end of a text. {WHAT_COUNTS} If the text does not say, give the \
likeliest answer. Reply in JSON: "quote" copies the last sentence that changed it, or is null."""
_EXAMPLE = """\
Nora slipped the lamp to Abe. Later he offered it back, but she would not touch it.

At the end: Who has the lamp? (Nora / Abe / nobody)"""
_EXAMPLE_REPLY = json.dumps({"quote": "Nora slipped the lamp to Abe.", "answer": "Abe"})


class Recalling(Arm):
    """Each question has a call, and the whole budget, to itself."""

    def __init__(self, kit: Kit) -> None:
        self._kit = kit
        self._text = ""
        self._sentences = Sentences("")

    @abstractmethod
    def _to_answer(self, probe: Probe, room: int) -> str: ...

    @abstractmethod
    def _to_write(self, instruction: str, room: int) -> str: ...

    def read(self, text: str) -> None:
        self._text = BREAK.join(filter(None, [self._text, text]))
        self._sentences = Sentences(self._text)

    def take_up(self, text: str, state: Entities) -> None:
        self.read(text)

    def write(self, instruction: str) -> str | None:
        room = self._kit.room_beside(self._kit.writing("", instruction))
        if chapter := self._kit.chapter(self._to_write(instruction, room), instruction):
            self.read(chapter)
        return chapter

    def report(self) -> dict[Probe, Answer]:
        return {probe: self._answer(probe) for probe in self._kit.brief.probes}

    @cached_property
    def _room(self) -> int:
        """The same for every question, so that an endpoint can cache the text."""
        return min(self._kit.room_beside(self._asking(p, "")) for p in self._kit.brief.probes)

    def _answer(self, probe: Probe) -> Answer:
        working = {"working": text_of(_LONGEST_WORKING)} if probe.is_number else {}
        schema = object_of({"quote": QUOTE, **working, "answer": answer_schema(probe)})
        messages = self._asking(probe, self._to_answer(probe, self._room))
        reply = self._kit.json_reply(Request(messages, schema, _REPLY_TOKENS), "answer")
        return Answer(probe.understood(reply["answer"]) if reply else UNKNOWN, quote_in(reply))

    def _asking(self, probe: Probe, recalled: str) -> list[Message]:
        question = f"At the end: {probe.question} ({choices(probe)})"
        working = ' Before "answer", work it out in "working".' if probe.is_number else ""
        return [
            {"role": "system", "content": _INSTRUCTIONS},
            {"role": "user", "content": _EXAMPLE},
            {"role": "assistant", "content": _EXAMPLE_REPLY},
            {
                "role": "user",
                "content": f"{self._kit.brief.notes}\n\n{recalled}\n\n{question}{working}",
            },
        ]


class Bare(Recalling):
    """The latest text that fits."""

    def _to_answer(self, probe: Probe, room: int) -> str:
        return self._sentences.latest(room)

    def _to_write(self, instruction: str, room: int) -> str:
        return self._sentences.latest(room)


class Rag(Recalling):
    """Retrieves afresh for each question and each chapter."""

    def __init__(self, kit: Kit, ranker: Ranker) -> None:
        super().__init__(kit)
        self._retriever = Retriever(ranker, kit.brief.cast)

    def _to_answer(self, probe: Probe, room: int) -> str:
        return self._recall(probe.question, room)

    def _to_write(self, instruction: str, room: int) -> str:
        return self._recall(instruction, room)

    def _recall(self, query: str, room: int) -> str:
        if estimate_tokens(self._text) <= room:
            return self._text
        return self._sentences.fitting(self._retriever.best(self._sentences, query), room)


class NoStory(Bare):
    """A control. It reads and writes nothing, and has only its goals to echo."""

    def read(self, text: str) -> None:
        return

    def write(self, instruction: str) -> None:
        super().read(instruction)
