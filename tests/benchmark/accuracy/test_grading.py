import pytest

from canonlog.benchmark.accuracy.arms import ArmContext, FieldAnswer
from canonlog.benchmark.accuracy.grading import (
    ChapterCounts,
    ChapterJudge,
    grade_continuation,
    grade_reading,
    quote_overlaps,
)
from tests.benchmark.accuracy.simulated import Scripted, asked, case_of, sitting

CASE = case_of(goals=5)


class Claiming:
    """Reports every goal as reached, whatever it wrote."""

    def __init__(self, chapter):
        self._chapters = {goal.instruction: chapter(goal) for goal in CASE.goals}

    def take_up(self, text, state):
        self._answers = {p: FieldAnswer(p.answer_in(state)) for p in CASE.brief.probes}
        for goal in CASE.goals:
            self._answers |= {
                p: FieldAnswer(value, goal.enacted) for p, value in goal.answers.items()
            }

    def write(self, instruction):
        return self._chapters[instruction]

    def report(self):
        return self._answers


def chapter_in(request):
    return asked(request).partition("Chapter: ")[2].partition("\n\n")[0]


def fair(request):
    shown = [g.enacted for g in CASE.goals if g.question in asked(request)]
    is_yes = bool(shown) and shown[0] in chapter_in(request)
    return {"quote": shown[0] if is_yes else None, "answer": "yes" if is_yes else "no"}


def credulous(request):
    return {"quote": chapter_in(request), "answer": "yes"}


def judge(answer):
    return ChapterJudge(ArmContext(Scripted(answer), CASE.brief, 1500))


def changed_right(grades):
    return {mark.is_right for mark in grades.marks.values() if mark.is_changed}


def test_prose_that_enacts_the_goals_earns_full_marks():
    grades = grade_continuation(Claiming(lambda goal: f"Dusk. {goal.enacted}"), CASE, judge(fair))
    assert grades.accuracy == 1
    assert grades.chapters == ChapterCounts(asked=5, written=5, completed=5)
    assert all(mark.is_quoted == mark.is_changed for mark in grades.marks.values())


@pytest.mark.parametrize(
    ("chapter", "answer"),
    [
        (lambda goal: goal.not_enacted, fair),
        (lambda goal: goal.instruction, credulous),
        (lambda goal: None, credulous),
        (lambda goal: "Nothing much.", lambda request: {"quote": "made up", "answer": "yes"}),
    ],
)
def test_echoing_or_refusing_the_goals_earns_nothing(chapter, answer):
    grades = grade_continuation(Claiming(chapter), CASE, judge(answer))
    assert changed_right(grades) == {False}
    assert grades.chapters.completed == 0


def test_the_judge_finds_contradictions_against_the_state_so_far():
    def answer(request):
        return credulous(request) if "denies" in asked(request) else fair(request)

    judging = judge(answer)
    grades = grade_continuation(Claiming(lambda goal: goal.enacted), CASE, judging)
    assert (grades.chapters.contradicting, grades.chapters.breaking_rules) == (5, 0)
    first, *_, last = judging.context.model.prompts
    assert '"the copper flask": {"holder": "Mara Voss"}' in first
    assert '"the copper flask": {"holder": "Tobias Ashby"}' in last


def test_a_judge_that_always_agrees_is_caught():
    assert all(judge(fair).tested(CASE))
    assert list(judge(credulous).tested(CASE)) == [True, False, False, False] * 5


def test_nothing_changed_is_right_about_exactly_the_unchanged_fields():
    with sitting("nothing-changed", CASE, None) as arm:
        for grades in (grade_reading(arm, CASE), grade_continuation(arm, CASE, judge(credulous))):
            assert {(m.is_right, m.is_changed) for m in grades.marks.values()} == {
                (True, False),
                (False, True),
            }


@pytest.mark.parametrize(
    ("quote", "is_right"),
    [
        ("Mara gave Ines the key.", True),
        ("gave  Ines the", True),
        ("It rained. Mara gave Ines", True),
        ("key", False),
        ("Ines slept till noon.", False),
        ("Mara gave Tobias the key.", False),
        (None, False),
    ],
)
def test_a_quote_must_be_from_the_words_that_made_the_change(quote, is_right):
    text = "It rained. Mara gave Ines the key. Ines slept till noon."
    assert quote_overlaps(quote, text, (11, 34)) == is_right


def test_quoting_the_whole_text_earns_nothing():
    assert not quote_overlaps(CASE.text, CASE.text, (100, 150))
