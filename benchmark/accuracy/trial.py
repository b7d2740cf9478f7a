"""One arm sits one case, and is graded field by field."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from canonlog.benchmark.accuracy.arms.arm import Answer, Arm
from canonlog.benchmark.accuracy.arms.wire import LONGEST_QUOTE
from canonlog.benchmark.accuracy.corpus.case import BREAK, Case, Span, changed_answers
from canonlog.benchmark.accuracy.corpus.probes import Probe
from canonlog.benchmark.accuracy.judge import Judge
from canonlog.compiler import QuotedText

_FEWEST_WORDS_QUOTED = 3
# Past this, a quote would be right by covering the page.
_MOST_QUOTED = 2 * LONGEST_QUOTE


@dataclass(frozen=True)
class Mark:
    is_right: bool
    is_changed: bool
    is_quoted: bool


@dataclass
class Chapters:
    asked: int = 0
    written: int = 0
    # Those that enact their goal.
    completed: int = 0
    breaking_rules: int = 0
    contradicting: int = 0


@dataclass(frozen=True)
class Grades:
    # By the key of each probe.
    marks: dict[str, Mark]
    chapters: Chapters = field(default_factory=Chapters)

    @property
    def accuracy(self) -> float:
        return sum(mark.is_right for mark in self.marks.values()) / len(self.marks)


def read(arm: Arm, case: Case) -> Grades:
    arm.read(case.text)
    changed = changed_answers(case.brief.probes, case.opening, case.final)
    truth = {probe: probe.answer_in(case.final) for probe in case.brief.probes}
    return Grades(_marks(arm.report(), truth, changed, case.text, case.evidence))


def continue_(arm: Arm, case: Case, judge: Judge) -> Grades:
    """A goal that the prose does not enact loses its fields, whatever the arm reports of them."""
    arm.take_up(case.text, case.final)
    truth = {probe: probe.answer_in(case.final) for probe in case.brief.probes}
    text, evidence, chapters = case.text, dict(case.evidence), Chapters(len(case.goals))
    lost: set[Probe] = set()
    for goal in case.goals:
        enactment = None
        if chapter := arm.write(goal.instruction):
            finding = judge.find(chapter, goal, truth)
            enactment, text = finding.enactment, text + BREAK + chapter
            chapters.written += 1
            chapters.breaking_rules += finding.breaks_a_rule
            chapters.contradicting += finding.contradicts
        if chapter and enactment:
            start = len(text) - len(chapter)
            truth |= goal.answers
            evidence |= dict.fromkeys(goal.answers, (start + enactment[0], start + enactment[1]))
            chapters.completed += 1
        else:
            lost |= set(goal.answers)
    changed = {probe: value for goal in case.goals for probe, value in goal.answers.items()}
    attainable = {probe: None if probe in lost else value for probe, value in truth.items()}
    return Grades(_marks(arm.report(), attainable, changed, text, evidence), chapters)


def _marks(
    answers: Mapping[Probe, Answer],
    truth: Mapping[Probe, str | None],
    changed: Mapping[Probe, str],
    text: str,
    evidence: Mapping[Probe, Span],
) -> dict[str, Mark]:
    marks = {}
    for probe, value in truth.items():
        is_right, quote = answers[probe].value == value, answers[probe].quote
        is_quoted = is_right and probe in evidence and is_from(quote, text, evidence[probe])
        marks[probe.key] = Mark(is_right, probe in changed, is_quoted)
    return marks


def is_from(quote: str | None, text: str, span: Span) -> bool:
    """Whether the text has these words at a place that overlaps the span."""
    if not quote or len(quote.split()) < _FEWEST_WORDS_QUOTED or len(quote) > _MOST_QUOTED:
        return False
    if QuotedText(text[slice(*span)]).span(quote):
        return True
    start = max(span[0] - len(quote), 0)
    found = QuotedText(text[start : span[1] + len(quote)]).span(quote)
    return found is not None and start + found[0] < span[1] and start + found[1] > span[0]
