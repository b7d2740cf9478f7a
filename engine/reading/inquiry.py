"""The rounds of questions about one passage."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from canonlog.engine.reading.asking.asker import Answer, Asker, Call
from canonlog.engine.reading.asking.values import ask_value
from canonlog.engine.reading.passages import Passage
from canonlog.engine.reading.questions import Move, Question, Questions
from canonlog.engine.reading.reading import Seen
from canonlog.engine.reading.stage import Stage
from canonlog.engine.reading.weighing import Finding, likeliest, weighed


class Inquiry:
    def __init__(self, asker: Asker, call: Call, passage: Passage, stage: Stage) -> None:
        self._asker = asker
        self._call = call
        self._passage = passage
        self._stage = stage
        self._questions = Questions(passage, stage)

    def run(self, expected: Sequence[Move]) -> tuple[list[Finding], list[tuple[str, int]]]:
        """The findings in order, and each entity that is redefined, with the sentence."""
        moves = self._moves(expected)
        happens = {self._questions.happens(move): move for move in moves}
        holds = {h: move for q, move in happens.items() if (h := self._questions.holds(move, q))}
        redefines = {question: i for i, question in self._questions.redefinitions()}
        answers = self._answers([*happens, *holds, *redefines])

        found = weighed(_findings(happens, answers, Seen.HAPPENING))
        found = list(map(self._with_value, found))
        explained = {finding.move for finding in found if finding.seen is Seen.HAPPENING}
        already = _findings(holds, answers, Seen.ALREADY_SO)
        shown = [f for f in already if f.seen is Seen.ALREADY_SO and f.move not in explained]
        found = [*likeliest(shown), *(f for f in found if f.move not in {s.move for s in shown})]
        found = _in_order(found + self._returns(found))
        sure = {q: answer for q, answer in answers.items() if answer.is_sure}
        return found, [(i, sure[q].sentence) for q, i in redefines.items() if q in sure]

    def _moves(self, expected: Sequence[Move]) -> list[Move]:
        awaited = [move for move in expected if not self._is_so_already(move)]
        raised = (
            move
            for move in self._questions.moves()
            if not any(e.is_like(move) or (move.is_open and e.place == move.place) for e in awaited)
        )
        distinct = (m for n, m in enumerate(awaited) if not any(map(m.is_like, awaited[:n])))
        return [*distinct, *raised]

    def _is_so_already(self, move: Move) -> bool:
        current = self._stage.value(*move.place)
        return move.op == "set" and move.wording.field.same(current, move.value)

    def _returns(self, found: list[Finding]) -> list[Finding]:
        """A question is answered once. So where a field has moved, what follows is read again for
        a move back to a value that it has had (lent, and then returned), or for a like payment."""
        more: list[Finding] = []
        latest = found
        while latest:
            sure = [finding for finding in latest if finding.seen is not Seen.PERHAPS]
            asked = {
                question: move
                for place in sorted({finding.move.place for finding in sure})
                for question, move in self._ways_back(place, _in_order(found + more))
            }
            for payment in (finding for finding in sure if finding.move.op == "add"):
                again = replace(payment.move, is_expected=False)
                asked[self._questions.happens(again, after=payment.sentence)] = again
            latest = weighed(_findings(asked, self._answers(list(asked)), Seen.HAPPENING))
            more += latest
        return more

    def _ways_back(
        self, place: tuple[str, str], found: list[Finding]
    ) -> Iterator[tuple[Question, Move]]:
        *earlier, last = (f for f in found if f.move.place == place and f.seen is not Seen.PERHAPS)
        if last.move.op == "set" and last.move.wording.field.kind in ("ref", "enum"):
            start = self._stage.value(*place)
            for value in dict.fromkeys([start, *(finding.move.value for finding in earlier)]):
                if value != last.move.value and (
                    value is not None or last.move.wording.can_be_emptied
                ):
                    move = replace(last.move, value=value, is_expected=False)
                    yield self._questions.happens(move, after=last.sentence), move

    def _answers(self, questions: Sequence[Question]) -> dict[Question, Answer]:
        answerable = [question for question in questions if question.sentences]
        return self._asker.answers(self._passage, answerable) if answerable else {}

    def _with_value(self, finding: Finding) -> Finding:
        move = finding.move
        if not move.is_open or finding.seen is Seen.PERHAPS:
            return finding
        current = self._stage.value(*move.place)
        value = ask_value(self._call, self._passage, self._questions.ask(move), move, current)
        if value is None:
            return replace(finding, seen=Seen.PERHAPS)
        return replace(finding, move=replace(move, value=value, is_open=False))


def _findings(
    asked: Mapping[Question, Move], answers: Mapping[Question, Answer], seen: Seen
) -> Iterator[Finding]:
    for question, move in asked.items():
        if answer := answers.get(question):
            how = seen if answer.is_sure else Seen.PERHAPS
            yield Finding(move, how, answer.sentence, answer.margin)


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Within a sentence, what was already so comes before what happens, and a change to a count
    before the total that it comes to."""
    return sorted(
        findings, key=lambda f: (f.sentence, f.seen is not Seen.ALREADY_SO, f.move.op != "add")
    )
