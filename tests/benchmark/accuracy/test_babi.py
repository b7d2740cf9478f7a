from pathlib import Path

import pytest

from canonlog.benchmark.accuracy.generator import scatter
from canonlog.engine.errors import InputError
from tests.benchmark.accuracy.simulated import probe, told

STORY = """\
1 John went to the shed.
2 John picked up the rake there.
3 Ann grabbed the hose there.
4 John travelled to the pond.
5 Where is the rake? \tpond\t2 4
6 Ann dropped the hose.
7 What is Ann carrying? \tnothing\t6
"""


def scattered(story=STORY, length=2000, seed=1):
    paragraphs = (f"The tide turned for the {n}th time. John rowed on." for n in range(100))
    others = (f"Gulls followed the boat for {n} miles, and then fell behind." for n in range(100))
    Path("novel.txt").write_text("\n\n".join([*paragraphs, *others]))
    Path("facts.txt").write_text(story)
    return scatter(Path("facts.txt"), Path("novel.txt"), seed, length)


def test_facts_keep_their_order_among_paragraphs_that_name_none_of_the_cast():
    case = scattered()
    assert [p for p in case.text.split("\n\n") if not p.startswith("Gulls")] == [
        line[2:] for line in STORY.splitlines() if "?" not in line
    ]
    assert 2000 <= len(case.text) < 2100
    assert scattered(seed=2).text != case.text


def test_only_what_the_facts_decide_is_graded():
    case = scattered()
    assert {each.key: each.answer_in(case.final) for each in case.brief.probes} == {
        "char:john.location": "the pond",
        "obj:rake.holder": "John",
        "obj:hose.holder": "nobody",
    }
    assert told(case, probe(case, "char:john.location")) == "John travelled to the pond."


@pytest.mark.parametrize(
    ("story", "length", "message"),
    [
        (STORY.replace("\tpond", "\tshed"), 2000, "do not bear out: Where is the rake"),
        (STORY.replace("dropped the hose", "gave the hose to John"), 2000, "not of bAbI set"),
        ("1 Where is Ann? \tshed\t1\n", 2000, "a story with no facts"),
        (STORY, 10**6, "usable characters"),
    ],
)
def test_unfit_files_are_refused(story, length, message):
    with pytest.raises(InputError, match=message):
        scattered(story, length)


@pytest.mark.parametrize("number", [1, 2, 8])
def test_the_public_sets_agree_with_the_state_that_is_made_of_them(public_data, number):
    [file] = public_data.glob(f"babi/qa{number}_*")
    case = scatter(file, public_data / "novels/treasure-island.txt", 1, 20_000)
    assert len(case.text) >= 20_000
    assert all(each.subject.split()[-1] in told(case, each) for each in case.evidence)
