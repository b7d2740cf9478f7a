"""Reads the chapters that an arm wrote. It shares no prompt with our reader, sees no transaction,
and is not told which arm wrote them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from canonlog.benchmark.accuracy.arms.arm import Kit
from canonlog.benchmark.accuracy.arms.wire import QUOTE, one_of, quote_in, state_json
from canonlog.benchmark.accuracy.corpus.case import Case, Goal, Span
from canonlog.benchmark.accuracy.corpus.probes import NO, YES, Probe
from canonlog.compiler import QuotedText
from canonlog.engine.llm import Message, Request, object_of

_REPLY_TOKENS = 200
_SCHEMA = object_of({"quote": QUOTE, "answer": one_of([YES, NO])})
_INSTRUCTIONS = """\
You check one chapter of a text. Reply in JSON: "quote" copies the words of the chapter \
that make the answer yes, or is null, and "answer" is yes or no."""
_REALLY = "It must take place in the chapter, and not only be meant, offered or spoken of."
_CONTRADICTS = "Does the chapter treat as already true something that the state before it denies?"


@dataclass(frozen=True)
class Finding:
    # The words that enact the goal.
    enactment: Span | None
    contradicts: bool
    breaks_a_rule: bool


@dataclass(frozen=True)
class Judge:
    """A yes counts only with a quote that the chapter has."""

    kit: Kit

    def find(self, chapter: str, goal: Goal, before: Mapping[Probe, str]) -> Finding:
        # Repeating the instruction is not telling of it. Blanks keep the rest where it was.
        told = chapter.replace(goal.instruction, " " * len(goal.instruction))
        rules = "\n".join(f"- {rule}" for rule in self.kit.brief.rules)
        return Finding(
            self._enactment(told, goal, before),
            bool(self._shown(told, before, _CONTRADICTS)),
            bool(
                self._shown(told, before, f"Rules:\n{rules}\nDoes the chapter break any of them?")
            ),
        )

    def tested(self, case: Case) -> Iterable[bool]:
        """Whether it is right about texts that do, and do not, enact each goal by construction.
        One that does has passed the compiler, so any fault found in it is the judge's."""
        before = {probe: probe.answer_in(case.final) for probe in case.brief.probes}
        for goal in case.goals:
            sound = self.find(goal.enacted, goal, before)
            yield from (sound.enactment is not None, not sound.contradicts, not sound.breaks_a_rule)
            yield self._enactment(goal.not_enacted, goal, before) is None
            before |= goal.answers

    def _enactment(self, chapter: str, goal: Goal, before: Mapping[Probe, str]) -> Span | None:
        return self._shown(chapter, before, f"{goal.question} {_REALLY}")

    def _shown(self, chapter: str, before: Mapping[Probe, str], question: str) -> Span | None:
        if not chapter.strip():
            return None
        task = f"State before the chapter: {state_json(before)}\n\nChapter: {chapter}\n\n{question}"
        messages: list[Message] = [
            {"role": "system", "content": _INSTRUCTIONS},
            {"role": "user", "content": task},
        ]
        reply = self.kit.json_reply(Request(messages, _SCHEMA, _REPLY_TOKENS), "answer")
        is_yes = str(reply.get("answer")).casefold() in (YES, "true")
        return QuotedText(chapter).span(quote_in(reply) or "") if is_yes else None
