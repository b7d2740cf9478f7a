"""The rounds of questions about one passage."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from canonlog.engine.reading.asking.asker import Answer, Asker, Call
from canonlog.engine.reading.asking.values import ask_value
from canonlog.engine.reading.passages import Passage
from canonlog.engine.reading.questions import Move, Question, Questions
from canonlog.engine.reading.reading import Seen
from canonlog.engine.reading.stage import Stage

_MAX_RETURNS = 4
_CLEAR_LEAD = 0.5


@dataclass(frozen=True)
class Finding:
    move: Move
    seen: Seen
    sentence: int
    margin: float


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

        found = _likeliest(_without_bystanders(list(_findings(happens, answers, Seen.HAPPENING))))
        found = list(map(self._with_value, found))
        explained = {finding.move for finding in found if finding.seen is Seen.HAPPENING}
        already = _findings(holds, answers, Seen.ALREADY_SO)
        shown = [f for f in already if f.seen is Seen.ALREADY_SO and f.move not in explained]
        found = [*_likeliest(shown), *(f for f in found if f.move not in {s.move for s in shown})]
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
        current = self._stage.entities[move.object].get(move.wording.field.name)
        return move.op == "set" and move.wording.field.same(current, move.value)

    def _returns(self, found: list[Finding]) -> list[Finding]:
        """A question is answered once. So where a field has moved, what follows is read again for
        a move back to a value that it has had: lent, and then returned."""
        more: list[Finding] = []
        latest = found
        for _ in range(_MAX_RETURNS):
            moved = {f.move.place for f in latest if f.seen is not Seen.PERHAPS}
            asked = {
                question: move
                for place in sorted(moved)
                for question, move in self._ways_back(place, _in_order(found + more))
            }
            latest = _likeliest(_findings(asked, self._answers(list(asked)), Seen.HAPPENING))
            more += latest
        return more

    def _ways_back(
        self, place: tuple[str, str], found: list[Finding]
    ) -> Iterator[tuple[Question, Move]]:
        *earlier, last = (f for f in found if f.move.place == place and f.seen is not Seen.PERHAPS)
        if last.move.op == "set" and last.move.wording.field.kind in ("ref", "enum"):
            start = self._stage.entities[place[0]].get(place[1])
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
        current = self._stage.entities[move.object].get(move.wording.field.name)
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


def _without_bystanders(findings: list[Finding]) -> Iterator[Finding]:
    """A small model that reads of a death says yes to "does he die?" for all who are there, but
    most firmly for the one who does. The others are left as a maybe."""
    for finding in findings:
        field = finding.move.wording.field
        lead = max(f.margin for f in findings if f.move.wording.field == field) - finding.margin
        is_bystander = (finding.move.is_open or field.kind == "bool") and lead > _CLEAR_LEAD
        yield replace(finding, seen=Seen.PERHAPS) if is_bystander else finding


def _likeliest(findings: Iterable[Finding]) -> list[Finding]:
    """Where one sentence is said to give a field two values, only a tie keeps both."""
    findings = list(findings)
    return [
        finding
        for finding in findings
        if not any(_are_rivals(finding, f) and f.margin > finding.margin for f in findings)
    ]


def _are_rivals(a: Finding, b: Finding) -> bool:
    return (a.move.place, a.sentence) == (b.move.place, b.sentence) and a.move.op == "set"


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Within a sentence, what was already so comes before what happens."""
    return sorted(findings, key=lambda f: (f.sentence, f.seen is not Seen.ALREADY_SO))
