"""One question to a call, for a small model. Every call starts alike, so the endpoint's cache
leaves only the question to be read, and the answer is one token."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from canonlog.engine.llm import Message, Request, unusable
from canonlog.engine.reading.asking.asker import ONLY_WHAT_HAPPENS, Answer, Call
from canonlog.engine.reading.passages import Passage, Portion
from canonlog.engine.reading.questions import Question

_EXAMPLES = {
    "Nora slipped the compass to Abe and hurried off to the mill. He wished he could follow.": {
        "Does Nora take or receive the compass?": "No",
        "Does Abe take or receive the compass?": "Yes",
        "Does Abe go to the mill?": "No",
    },
    '"Take my lamp, and I\'ll see you in the barn," said Abe. Nora would not touch it. '
    "Years ago she had dropped it down a well.": {
        "Does Nora take or receive the lamp?": "No",
        "Does Abe go to the barn?": "No",
        "Is the lamp lost?": "No",
    },
    'Abe limped into the barn and set the lamp on a shelf. "The bridge is out," he told Nora.': {
        "Does Nora learn that the bridge has fallen?": "Yes",
        "Is the lamp put down?": "Yes",
        "Is the lamp broken?": "No",
        "Does Abe go to the barn?": "Yes",
    },
}
_CLEAR_NO = 0.55
# Odds this far under the bar are a maybe.
_DOUBT = 0.05
# About what a text that says nothing of the matter is given.
_ODDS_OF_NOTHING = 0.45
# Under these odds of a yes or a no, the model was about something else than answering.
_UNDERSTOOD = 0.001
_YES_OR_NO = re.compile(r"\W*(yes|no)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Singly:
    call: Call
    portion = Portion(80, is_narrow=True)

    def answers(self, passage: Passage, questions: Sequence[Question]) -> dict[Question, Answer]:
        odds: dict[Question, float] = {}
        ends = {question: _end(passage, question) for question in questions}
        for question in sorted(questions, key=lambda question: (question.start, -ends[question])):
            is_ruled_out = question.follows is not None and odds[question.follows] < _CLEAR_NO
            odds[question] = 0 if is_ruled_out else self._odds(passage, question, ends[question])
        likely = [q for q in questions if odds[q] >= q.bar - _DOUBT]
        if passage.lead_in:  # What that shows was taken from the passage before.
            likely = [q for q in likely if q.start or self._odds(passage, q, 0) < q.bar]
        located = self._locate(passage, {q: odds[q] for q in likely})
        return {q: Answer(located[q], _logit(odds[q]) - _logit(q.bar)) for q in likely}

    def _locate(self, passage: Passage, whole: dict[Question, float]) -> dict[Question, int]:
        """A small model cannot point. So sentences are taken off the end, which keeps the cache,
        and the one whose loss costs the answer most is the one that shows it."""
        odds = dict(whole)
        losses: dict[Question, dict[int, float]] = {question: {} for question in whole}
        for last in reversed(range(len(passage.sentences))):
            for question, lost in losses.items():
                left_to_lose = odds[question] - _ODDS_OF_NOTHING
                if last in question.sentences and left_to_lose > max(lost.values(), default=-1):
                    is_first = last == question.sentences[0]
                    without = _ODDS_OF_NOTHING if is_first else self._odds(passage, question, last)
                    lost[last], odds[question] = odds[question] - without, without
        return {question: max(lost, key=lost.__getitem__) for question, lost in losses.items()}

    def _odds(self, passage: Passage, question: Question, end: int) -> float:
        """Of a yes, from the text up to sentence `end`."""
        shown = [sentence.text for sentence in passage.sentences[question.start : end]]
        text = " ".join(filter(None, ["" if question.start else passage.lead_in, *shown]))
        messages = [*_PRIMER, _asked(question.text, text)]
        reply = self.call(Request(messages, max_tokens=1, wants_odds=True))
        yes, no = (
            sum(odds for token, odds in reply.odds.items() if token.strip().lower() == word)
            for word in ("yes", "no")
        )
        if yes + no > 0.1:
            return yes / (yes + no)
        if word := _YES_OR_NO.match(reply.text):
            return float(word[1].lower() == "yes")
        if yes + no > _UNDERSTOOD:  # It would rather talk around the question.
            return 0
        refusal = reply.refusal and f"the model refused: {reply.refusal}"
        raise unusable(refusal or "the model answered neither yes nor no")


def _end(passage: Passage, question: Question) -> int:
    """One sentence past those that bear on it may still be a refusal. More are only a noise."""
    return min(question.sentences[-1] + 2, len(passage.sentences))


def _logit(odds: float) -> float:
    odds = min(max(odds, 1e-6), 1 - 1e-6)
    return math.log(odds / (1 - odds))


def _asked(question: str, passage: str | None) -> Message:
    return {"role": "user", "content": f"Passage: {passage}\n\n{question}" if passage else question}


def _primer() -> Iterator[Message]:
    yield {"role": "system", "content": f"Answer Yes or No. {ONLY_WHAT_HAPPENS}"}
    for passage, answers in _EXAMPLES.items():
        for number, (question, answer) in enumerate(answers.items()):
            yield _asked(question, None if number else passage)
            yield {"role": "assistant", "content": answer}


_PRIMER = list(_primer())
