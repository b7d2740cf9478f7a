"""Run one arm on one case, and grade it field by field."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from canonlog.benchmark.accuracy.arms import (
    LONGEST_QUOTE,
    QUOTE,
    Arm,
    ArmContext,
    FieldAnswer,
    open_arm,
    quote_in,
)
from canonlog.benchmark.accuracy.cases import (
    BREAK,
    NO,
    YES,
    AccuracyCase,
    Answers,
    ChapterGoal,
    FieldProbe,
    Span,
    changed_answers,
    state_json,
)
from canonlog.benchmark.accuracy.generator import SeededCase
from canonlog.benchmark.accuracy.plan import ArmName, Study
from canonlog.benchmark.accuracy.retrieval import Ranker
from canonlog.benchmark.recording import CallTotals, CountingModel
from canonlog.compiler import QuotedText
from canonlog.engine.llm import Model, Request, conversation, object_of, one_of

_REPLY_TOKENS = 200
_SCHEMA = object_of({"quote": QUOTE, "answer": one_of([YES, NO])})
_INSTRUCTIONS = """\
You check one chapter of a text. Reply in JSON: "quote" copies the words of the chapter \
that make the answer yes, or is null, and "answer" is yes or no."""
_REALLY = "It must take place in the chapter, and not only be meant, offered or spoken of."
_CONTRADICTS = "Does the chapter treat as already true something that the state before it denies?"

_FEWEST_WORDS_QUOTED = 3
# Past this, a quote would be right by covering the page.
_MOST_QUOTED = 2 * LONGEST_QUOTE


@dataclass(frozen=True)
class ChapterVerdict:
    """What the judge finds in a chapter."""

    # The words that enact the goal.
    enactment: Span | None
    contradicts: bool
    breaks_a_rule: bool


@dataclass(frozen=True)
class ChapterJudge:
    """Reads written chapters. A yes counts only with a quote that the chapter has.

    It shares no prompt with our reader, sees no transaction, and is not told the arm.
    """

    context: ArmContext

    def find(self, chapter: str, goal: ChapterGoal, before: Answers) -> ChapterVerdict:
        """Judge a chapter against its goal, and against the state before it."""
        # Repeating the instruction is not telling of it. Blanks keep the rest where it was.
        told = chapter.replace(goal.instruction, " " * len(goal.instruction))
        rules = "\n".join(f"- {rule}" for rule in self.context.brief.rules)
        enactment = self._enactment(told, goal, before)
        contradiction = self._shown(told, before, _CONTRADICTS)
        breach = self._shown(told, before, f"Rules:\n{rules}\nDoes the chapter break any of them?")
        return ChapterVerdict(enactment, bool(contradiction), bool(breach))

    def tested(self, case: AccuracyCase) -> Iterable[bool]:
        """Yield whether the judge is right about texts that do and do not enact each goal.

        One that does has passed the compiler, so any fault found in it is the judge's.
        """
        before = case.true_answers()
        for goal in case.goals:
            sound = self.find(goal.enacted, goal, before)
            yield from (sound.enactment is not None, not sound.contradicts, not sound.breaks_a_rule)
            yield self._enactment(goal.not_enacted, goal, before) is None
            before |= goal.answers

    def _enactment(self, chapter: str, goal: ChapterGoal, before: Answers) -> Span | None:
        return self._shown(chapter, before, f"{goal.question} {_REALLY}")

    def _shown(self, chapter: str, before: Answers, question: str) -> Span | None:
        if not chapter.strip():
            return None
        task = f"State before the chapter: {state_json(before)}\n\nChapter: {chapter}\n\n{question}"
        request = Request(conversation(_INSTRUCTIONS, task), _SCHEMA, _REPLY_TOKENS)
        reply = self.context.json_reply(request, "answer")
        is_yes = str(reply.get("answer")).casefold() in (YES, "true")
        return QuotedText(chapter).span(quote_in(reply) or "") if is_yes else None


@dataclass(frozen=True)
class FieldGrade:
    """How one field was answered."""

    is_right: bool
    is_changed: bool
    is_quoted: bool


@dataclass
class ChapterCounts:
    """How the chapters of a Continue run turned out."""

    asked: int = 0
    written: int = 0
    # Those that enact their goal.
    completed: int = 0
    breaking_rules: int = 0
    contradicting: int = 0


@dataclass(frozen=True)
class Grades:
    """The grades of one arm on one case."""

    # By the key of each probe.
    marks: dict[str, FieldGrade]
    chapters: ChapterCounts = field(default_factory=ChapterCounts)

    @property
    def accuracy(self) -> float:
        return sum(mark.is_right for mark in self.marks.values()) / len(self.marks)


def grade_reading(arm: Arm, case: AccuracyCase) -> Grades:
    """Have an arm read a case's text, and grade its answers."""
    arm.read(case.text)
    changed = changed_answers(case.brief.probes, case.opening, case.final)
    truth = case.true_answers()
    return Grades(_marks(arm.report(), truth, changed, case.text, case.evidence))


def grade_continuation(arm: Arm, case: AccuracyCase, judge: ChapterJudge) -> Grades:
    """Have an arm write on, and grade it. A goal that is not enacted loses its fields."""
    arm.take_up(case.text, case.final)
    truth = case.true_answers()
    text, evidence, chapters = case.text, dict(case.evidence), ChapterCounts(len(case.goals))
    lost: set[FieldProbe] = set()
    for goal in case.goals:
        enactment = None
        if chapter := arm.write(goal.instruction):
            verdict = judge.find(chapter, goal, truth)
            enactment, text = verdict.enactment, text + BREAK + chapter
            chapters.written += 1
            chapters.breaking_rules += verdict.breaks_a_rule
            chapters.contradicting += verdict.contradicts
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
    answers: Mapping[FieldProbe, FieldAnswer],
    truth: Mapping[FieldProbe, str | None],
    changed: Answers,
    text: str,
    evidence: Mapping[FieldProbe, Span],
) -> dict[str, FieldGrade]:
    marks = {}
    for probe, value in truth.items():
        is_right, quote = answers[probe].value == value, answers[probe].quote
        is_quoted = is_right and probe in evidence and quote_overlaps(quote, text, evidence[probe])
        marks[probe.key] = FieldGrade(is_right, probe in changed, is_quoted)
    return marks


def quote_overlaps(quote: str | None, text: str, span: Span) -> bool:
    """Whether the text has these words at a place that overlaps the span."""
    if not quote or len(quote.split()) < _FEWEST_WORDS_QUOTED or len(quote) > _MOST_QUOTED:
        return False
    if QuotedText(text[slice(*span)]).span(quote):
        return True
    start = max(span[0] - len(quote), 0)
    found = QuotedText(text[start : span[1] + len(quote)]).span(quote)
    return found is not None and start + found[0] < span[1] and start + found[1] > span[0]


@dataclass(frozen=True)
class ArmResult:
    """One arm's grades and cost on one case."""

    model: str
    study: Study
    seed: int
    arm: ArmName
    grades: Grades
    spend: CallTotals
    largest_prompt: int
    unusable: int
    # Whether the judge was right about each text of known verdict in this case.
    judge_tests: tuple[bool, ...]


@dataclass(frozen=True)
class Harness:
    """Runs arms with one model and one judge."""

    model: Model
    judge: Model
    ranker: Ranker
    budget: int

    def run(self, seeded: SeededCase, name: ArmName) -> ArmResult:
        """Run an arm on a case, and grade it."""
        study, case, meter = seeded.study, seeded.case, CountingModel(self.model)
        context = ArmContext(meter, case.brief, self.budget)
        judge = ChapterJudge(ArmContext(CountingModel(self.judge), case.brief, self.budget))
        with open_arm(name, context, self.ranker, case.opening) as arm:
            is_read = study.task == "read"
            grades = grade_reading(arm, case) if is_read else grade_continuation(arm, case, judge)
        tests = tuple(judge.tested(case))
        spent = meter.spend, meter.largest_prompt, context.unusable
        return ArmResult(meter.name, study, seeded.seed, name, grades, *spent, tests)
