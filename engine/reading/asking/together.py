"""All of a passage's questions in one call, for a capable model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from canonlog.engine.llm import JsonSchema, Message, Request, array_of, json_in, object_of, unusable
from canonlog.engine.reading.asking.asker import ONLY_WHAT_HAPPENS, Answer, Call
from canonlog.engine.reading.passages import Passage, Portion
from canonlog.engine.reading.questions import Question

_QUESTIONS_PER_CALL = 60
_TOKENS_PER_ANSWER = 25
_MARGINS = {"yes": 1.0, "unsure": -1.0}

_INSTRUCTIONS = f"""\
Answer questions about a passage from its words alone. {ONLY_WHAT_HAPPENS}
Leave out each question whose answer is no, or is not stated. For the others, give the number of \
the first sentence that shows it. Reply with one JSON object:
{{"answers": [{{"question": 2, "answer": "yes" or "unsure", "sentence": 5}}]}}"""


@dataclass(frozen=True)
class Together:
    call: Call
    portion = Portion(600)

    def answers(self, passage: Passage, questions: Sequence[Question]) -> dict[Question, Answer]:
        found: dict[Question, Answer] = {}
        for start in range(0, len(questions), _QUESTIONS_PER_CALL):
            found |= self._ask(passage, questions[start : start + _QUESTIONS_PER_CALL])
        return found

    def _ask(self, passage: Passage, questions: Sequence[Question]) -> dict[Question, Answer]:
        room = _TOKENS_PER_ANSWER * (len(questions) + 2)
        request = Request(_messages(passage, questions), _schema(len(questions)), room)
        listed = json_in(self.call(request), frozenset({"answers"})).get("answers")
        if not isinstance(listed, list) or not all(isinstance(item, dict) for item in listed):
            raise unusable('the reply has no list of "answers"')
        found: dict[Question, Answer] = {}
        for item in listed:
            if margin := _MARGINS.get(str(item.get("answer", "yes")).lower()):
                question = questions[_index(item, "question", len(questions))]
                sentence = _index(item, "sentence", len(passage.sentences))
                if sentence >= question.start:
                    found.setdefault(question, Answer(sentence, margin))
        return found


def _messages(passage: Passage, questions: Sequence[Question]) -> list[Message]:
    lines = [f"Just before the passage: {passage.lead_in}\n"] if passage.lead_in else []
    lines += ["Passage:", *(f"[{n}] {s.text}" for n, s in enumerate(passage.sentences, start=1))]
    lines.append("\nQuestions:")
    for number, question in enumerate(questions, start=1):
        scope = f"After sentence {question.start}: " if question.start else ""
        lines.append(f"{number}. {scope}{question.text}")
    return [
        {"role": "system", "content": _INSTRUCTIONS},
        {"role": "user", "content": "\n".join(lines)},
    ]


def _schema(questions: int) -> JsonSchema:
    number = {"type": "integer"}
    answer = {"type": "string", "enum": list(_MARGINS)}
    item = object_of({"question": number, "answer": answer, "sentence": number})
    return object_of({"answers": array_of(item, questions)})


def _index(item: dict[str, Any], key: str, count: int) -> int:
    written = str(item.get(key))
    if not (written.isdecimal() and len(written) < 9 and 1 <= int(written) <= count):
        raise unusable(f"the reply points at {key} {written[:20]}, and there are {count}")
    return int(written) - 1
