"""The prompt-only arm: the model carries a JSON state forward, and nothing checks it."""

from typing import Any

from canonlog.benchmark.accuracy.arms.arm import Answer, Arm, Kit
from canonlog.benchmark.accuracy.arms.texts import Sentences, sections
from canonlog.benchmark.accuracy.arms.wire import (
    LONGEST_QUOTE,
    WHAT_COUNTS,
    answer_schema,
    by_subject,
    one_of,
    quote_in,
    state_json,
)
from canonlog.benchmark.accuracy.corpus.case import BREAK
from canonlog.benchmark.accuracy.corpus.probes import UNKNOWN, Entities, Probe
from canonlog.engine.llm import (
    NULL,
    JsonSchema,
    Message,
    Request,
    array_of,
    estimate_tokens,
    object_of,
    text_of,
)

# About the 400 words that `ingest` takes at a time. A longer step would skip more.
_SECTION_TOKENS = 650
_MOST_CHANGES = 16
_TOKENS_PER_CHANGE = 90
_INSTRUCTIONS = f"""\
You keep the state of a long text, a passage at a time. {WHAT_COUNTS} Reply in JSON. In "changes", \
list in order each sentence that sets or changes a value, with the field that it changes; or give \
null. In "state", give the whole state after the passage, and keep every other value as it was."""
_EXAMPLE = """\
State: {"Abe": {"mood": "calm"}, "the lamp": {"holder": "Nora"}}

Passage: It rained. Nora slipped the lamp to Abe. He offered it back, but she would not touch it."""
_EXAMPLE_REPLY = """\
{"changes": [{"quote": "Nora slipped the lamp to Abe.", "field": "the lamp: holder"}], \
"state": {"Abe": {"mood": "calm"}, "the lamp": {"holder": "Abe"}}}"""


class PromptOnly(Arm):
    """Its quotes are kept outside the prompt, where they cost none of the budget."""

    def __init__(self, kit: Kit) -> None:
        self._kit = kit
        self._text = ""
        self._fields = {f"{probe.subject}: {probe.label}": probe for probe in kit.brief.probes}
        self._state = {probe: probe.answer_in(kit.brief.cast) for probe in kit.brief.probes}
        self._quotes: dict[Probe, str | None] = {}

    def read(self, text: str) -> None:
        longest = {probe: max([UNKNOWN, *probe.options], key=len) for probe in self._state}
        room = self._kit.room_beside(self._updating(longest, ""))
        limit = 2 * estimate_tokens(state_json(longest)) + _MOST_CHANGES * _TOKENS_PER_CHANGE
        for section in sections(text, min(room, _SECTION_TOKENS)):
            request = Request(self._updating(self._state, section), self._schema(), limit)
            self._adopt(self._kit.json_reply(request, "state"))

    def take_up(self, text: str, state: Entities) -> None:
        self._text = text
        self._state = {probe: probe.answer_in(state) for probe in self._state}

    def write(self, instruction: str) -> str | None:
        state = f"{BREAK}State: {state_json(self._state)}"
        room = self._kit.room_beside(self._kit.writing(state, instruction))
        if chapter := self._kit.chapter(Sentences(self._text).latest(room) + state, instruction):
            self._text += BREAK + chapter
            self.read(chapter)
        return chapter

    def report(self) -> dict[Probe, Answer]:
        return {p: Answer(value, self._quotes.get(p)) for p, value in self._state.items()}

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

    def _updating(self, state: dict[Probe, str], section: str) -> list[Message]:
        task = f"{self._kit.brief.notes}\n\nState: {state_json(state)}\n\nPassage: {section}"
        return [
            {"role": "system", "content": _INSTRUCTIONS},
            {"role": "user", "content": _EXAMPLE},
            {"role": "assistant", "content": _EXAMPLE_REPLY},
            {"role": "user", "content": task},
        ]

    def _schema(self) -> JsonSchema:
        def value(probe: Probe) -> JsonSchema:
            is_untold = self._state[probe] == UNKNOWN
            return answer_schema(probe, *[UNKNOWN] * is_untold)

        change = object_of({"quote": text_of(LONGEST_QUOTE), "field": one_of(self._fields)})
        subjects = by_subject(self._state, value).items()
        return object_of(
            {
                "changes": {"anyOf": [array_of(change, _MOST_CHANGES), NULL]},
                "state": object_of({subject: object_of(fields) for subject, fields in subjects}),
            }
        )
