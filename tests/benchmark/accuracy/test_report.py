from dataclasses import replace
from xml.etree import ElementTree

import pytest

from canonlog.benchmark.accuracy.grading import ArmResult, ChapterCounts, FieldGrade, Grades
from canonlog.benchmark.accuracy.plan import Grid, RunPlan
from canonlog.benchmark.accuracy.report import chart, markdown, permutation_p, spread, summary
from canonlog.benchmark.recording import CallTotals

[STUDY] = Grid(["read"], ["story"], [3000], runs=2).studies()
PLAN = RunPlan(("m",), (STUDY,), ("canonlog", "no-story"), budget=100)


def made_up(arm, seed, key, lamp, **more):
    """Marks written for the test: the key has changed hands, and the lamp has not."""
    marks = {
        "obj:key.holder": FieldGrade(key, True, key),
        "obj:lamp.holder": FieldGrade(lamp, False, False),
    }
    made = ArmResult("m", STUDY, seed, arm, Grades(marks), CallTotals(2, 30, 20, 4), 50, 0, ())
    return replace(made, **more)


TRIALS = [
    made_up("canonlog", 1, True, True),
    made_up("no-story", 1, False, True),
    made_up("canonlog", 2, False, False),
    made_up("no-story", 2, False, True),
]


def warnings(trials, plan=PLAN):
    return summary(plan, trials)["studies"][0]["warnings"]


def test_the_interval_is_students():
    # t(0.975, 2) is 4.303, by the tables.
    assert spread([0.4, 0.5, 0.6]) == {"mean": 0.5, "sd": 0.1, "interval": [0.2516, 0.7484]}
    assert spread([0.4]) == {"mean": 0.4, "sd": None, "interval": None}


@pytest.mark.parametrize(
    ("differences", "p"),
    [([0.1] * 11, 0.001), ([-0.1, -0.2, -0.3], 0.25), ([0.1, -0.1], 1), ([0, 0], 1), ([1], None)],
)
def test_the_permutation_test_is_exact_and_two_sided(differences, p):
    assert permutation_p(differences) == p


def test_changed_and_unchanged_fields_are_counted_apart_and_quotes_out_of_all():
    ours, control = summary(PLAN, TRIALS)["studies"][0]["arms"]
    assert (control["changed"], control["unchanged"]) == (
        {"right": 0, "of": 2},
        {"right": 2, "of": 2},
    )
    assert ours["quoted"] == {"right": 1, "of": 4}
    assert ours["by_field"] == {"obj.holder": {"right": 2, "of": 4}}
    assert ours["per_run"]["prompt_tokens"] == 30
    assert control["against_canonlog"] == {"canonlog_leads_by": 0, "p": 1}


def test_a_loss_is_shown_as_one():
    assert "| no-story | 50.0% | - | - | -50.0% | - |" in markdown(summary(PLAN, TRIALS[2:]))


def test_a_run_that_one_arm_has_not_finished_counts_for_none():
    report = summary(PLAN, TRIALS[:3])
    assert report["runs"] == {"planned": 2, "finished": 1}
    assert [arm["all"]["of"] for arm in report["studies"][0]["arms"]] == [2, 2]


def test_it_warns_of_zero_variance_and_of_a_field_that_a_control_always_gets():
    assert warnings(TRIALS) == [
        "with fewer than 6 runs, no lead can reach p < 0.05",
        "zero variance: no-story scored the same in every run",
        "the control no-story got these right every time: obj:lamp.holder",
    ]


def test_it_warns_when_our_own_arm_breaks_the_budget_or_loses_replies():
    assert warnings([replace(TRIALS[0], largest_prompt=101, unusable=3), TRIALS[1]])[1:] == [
        "canonlog lost 3 of its replies as unusable",
        "canonlog went over the budget of 100 tokens, with a prompt of 101",
    ]


def test_a_model_that_judges_itself_is_marked_as_circular():
    study, grades = (
        replace(STUDY, task="continue"),
        replace(TRIALS[0].grades, chapters=ChapterCounts(5)),
    )
    trials = [replace(TRIALS[0], study=study, grades=grades, judge_tests=(True, False))]
    plan = RunPlan(("m",), (study,), ("canonlog",))
    assert [each[:9] for each in warnings(trials, plan)[1:]] == ["circular:", "the judge"]
    assert warnings(trials, replace(plan, judge="other"))[1:] == [
        "the judge was right about only 1 of 2 known texts"
    ]


def test_a_models_name_stays_text():
    name = "<b>$x$|*"
    report = summary(PLAN, [replace(each, model=name) for each in TRIALS])
    assert r"\<b\>$x$\|\*" in markdown(report)
    words = set(ElementTree.fromstring(chart(report)).itertext())
    assert {f"Read: story, {name}", "canonlog", "no-story"} <= words
