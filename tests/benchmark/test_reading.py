"""The grading of the reading benchmarks. The models here are scripted, and give no figure."""

import re
from pathlib import Path

from canonlog.benchmark.reading.baseline import Found
from canonlog.benchmark.reading.labelled import Tally, cases_of
from tests.support.reader import answering, questions_in

STORY = """\
1 Ann got the cup there.
2 Ann went to the hall.
3 Where is the cup? \thall\t1 2
4 Ann dropped the cup.
5 Ann went to the yard.
6 Where is the cup? \thall\t4 2
7 Where is Ann? \tyard\t5
8 What is Ann carrying? \tnothing\t1 4
"""
ANSWERS = {
    "Does Ann take or receive the cup?": "got",
    "Has Ann gone to the hall?": "hall",
    "Has Ann gone to the yard?": "yard",
    "Is the cup left lying somewhere?": "dropped",
}


def test_a_change_is_right_once_and_its_quote_only_if_it_overlaps():
    case, tally = next(case for case in cases_of("tuning") if len(case.labels) == 2), Tally()
    first = case.labels[0]
    tally.add(case, [first._replace(span=None), first, Found("obj:x", "holder", None, None)])
    assert (tally.labelled, tally.found, tally.right, tally.rightly_quoted) == (2, 3, 1, 0)
    tally.add(case, case.labels)
    assert (tally.exactly_right, tally.right, tally.rightly_quoted) == (1, 3, 2)


def test_finding_nothing_has_no_recall_by_either_method(cli, endpoint):
    endpoint.script({"answers": [], "changes": []})
    for method in ("reader", "baseline"):
        flags = ["--half", "tuning", "--method", method, "--passages", 5, "--json", *endpoint.flags]
        result = cli("bench", "reading", *flags).json
        assert (result["recall"], result["precision"], result["exactly_right"]) == (0, None, 2)


def test_babi_is_answered_from_state_and_a_second_run_needs_no_model(cli, endpoint):
    def run(*flags):
        return cli("bench", "babi", "qa.txt", "--json", *endpoint.flags, *flags).json

    Path("qa.txt").write_text(STORY)
    endpoint.script(answering(ANSWERS))
    first = run("--replies", "replies.jsonl")
    assert (first["questions"], first["accuracy"], first["quote_accuracy"]) == (4, 1, 1)
    assert not any(re.match("Where|What", q) for r in endpoint.requests for q in questions_in(r))

    endpoint.script(answering({}))
    assert run("--replies", "replies.jsonl") == first
    assert run()["accuracy"] == 0.25
