import json

import pytest

from canonlog.benchmark.accuracy.cases import state_json
from canonlog.benchmark.accuracy.grading import grade_reading
from canonlog.benchmark.accuracy.retrieval import MiniLm, SplitText, split_sections
from canonlog.engine.errors import InputError
from canonlog.engine.llm import estimate_tokens, size_of
from tests.benchmark.accuracy.simulated import (
    Scripted,
    asked,
    case_of,
    from_the_prompt,
    keys,
    probe,
    sitting,
    told,
)
from tests.support.schemas import strict_mode_faults

KEY = "obj:brass-key.holder"
PASSED = "Mara passed the key to Ines."


def quoted(arm, case, **options):
    with sitting(arm, case, Scripted(from_the_prompt(case)), **options) as sat:
        return {key for key, mark in grade_reading(sat, case).marks.items() if mark.is_quoted}


@pytest.mark.parametrize("corpus", ["story", "sales"])
@pytest.mark.parametrize("arm", ["prompt-only", "rag", "bare"])
def test_a_rival_fills_its_budget_and_keeps_to_it(arm, corpus):
    case = case_of(corpus, length=12_000, goals=1)
    model = Scripted(lambda request: "It happened." if request.schema is None else {})
    with sitting(arm, case, model) as sat:
        sat.read(case.text)
        sat.take_up(case.text, case.final)
        sat.write(case.goals[0].instruction)
        sat.report()
    assert 1400 < max(size_of(request.messages) for request in model.requests) <= 1500
    schemas = [request.schema for request in model.requests if request.schema]
    assert strict_mode_faults(schemas[0]) == strict_mode_faults(schemas[-1]) == []


def test_a_budget_with_no_room_for_text_is_refused():
    with sitting("bare", case_of(), Scripted(), 200) as arm, pytest.raises(InputError, match="200"):
        arm.report()


def test_bare_has_the_latest_text_and_all_of_one_that_fits():
    case = case_of(length=12_000)
    seen = quoted("bare", case)
    starts = {each.key: span[0] for each, span in case.evidence.items()}
    assert min(starts[key] for key in seen) > max(starts[key] for key in starts.keys() - seen)
    assert quoted("bare", case, budget=8000) == starts.keys()


def test_rag_finds_the_last_word_on_a_thing_however_poor_its_embeddings():
    case = case_of(length=12_000)
    held = {each.key for each in case.evidence if each.field == "holder"}
    assert held <= quoted("rag", case)
    assert not held <= quoted("bare", case)


@pytest.mark.real_model
def test_rag_with_real_embeddings_is_shown_the_words_that_decide_each_field():
    ranker, case = MiniLm(), case_of(length=12_000)
    passages = ["It rained all day.", "She perished in the night.", "Bread is dear."]
    assert ranker.ranked("Who died?", passages)[0] == 1
    assert quoted("rag", case, ranker=ranker) == {each.key for each in case.evidence}


def test_recalled_passages_keep_their_order_and_show_their_gaps():
    sentences = SplitText("One is. Two is. Three is. Four is. " + "Pad. " * 50)
    wanted = [range(3, 4), range(2), range(1, 2), range(4, 54)]
    assert sentences.fitting(wanted, 30) == "One is. Two is. […] Four is."


def test_sections_fit_and_lose_no_word():
    text = case_of().text
    parts = list(split_sections(text, 60))
    assert " ".join(parts).split() == text.split()
    assert max(map(estimate_tokens, parts)) <= 60


def test_prompt_only_carries_its_state_forward_unchecked():
    replies = [
        {
            "changes": [{"quote": PASSED, "field": "the brass key: holder"}],
            "state": {"the brass key": {"holder": "Ines"}, "Mara Voss": {"coins": -5}},
        },
        "not JSON",
        {"state": ["junk"], "changes": [7]},
    ]
    case, model = case_of(), Scripted(lambda request: replies.pop(0))
    with sitting("prompt-only", case, model) as arm:
        for text in (PASSED, "It rained.", "It cleared."):
            arm.read(text)
        report = arm.report()
    assert '"the brass key": {"holder": "Ines Okafor"}' in model.prompts[2]
    assert report[probe(case, KEY)] == ("Ines Okafor", PASSED)
    assert report[probe(case, "char:mara-voss.coins")].value == "-5"


def test_canonlog_answers_from_what_it_ingested():
    case = case_of()
    key, _, field = KEY.partition(".")
    change = {"quote": "passed the key", "object": key, "field": field, "to": "char:ines-okafor"}
    model = Scripted(lambda request: {"changes": [change]})
    with sitting("canonlog", case, model) as arm:
        arm.read(f"It rained. {PASSED}")
        assert arm.report()[probe(case, KEY)] == ("Ines Okafor", PASSED)
    assert len(model.requests) == 1


@pytest.mark.parametrize("corpus", ["story", "sales"])
@pytest.mark.parametrize("arm", ["canonlog", "prompt-only"])
def test_the_arms_that_keep_a_state_take_up_the_same_one(arm, corpus):
    for seed in range(3):
        case = case_of(corpus, seed, 9000, 6, 40, goals=5)
        with sitting(arm, case, Scripted()) as sat:
            sat.take_up(case.text, case.final)
            assert sat.report() == {p: (p.answer_in(case.final), None) for p in case.brief.probes}


@pytest.mark.parametrize("arm", ["prompt-only", "rag", "bare"])
def test_a_rival_writes_with_the_rules_and_the_history(arm):
    case, model = case_of(), Scripted()
    with sitting(arm, case, model, 8000) as sat:
        sat.take_up(case.text, case.final)
        assert sat.write("Mara sighs.") is None
    assert "- The dead stay dead" in model.requests[0].messages[0]["content"]
    assert all(told(case, each) in model.prompts[0] for each in case.evidence)
    state = state_json({p: p.answer_in(case.final) for p in case.brief.probes})
    assert (state in model.prompts[0]) == (arm == "prompt-only")


@pytest.mark.parametrize(("arm", "chapter"), [("canonlog", "Mara paid."), ("no-bounce", None)])
def test_only_canonlog_has_a_second_try(arm, chapter):
    def answer(request):
        change = {"object": "char:mara-voss", "field": "coins", "op": "add", "to": -2}
        if "changes" in keys(request):
            return {"changes": [change | {"quote": "Mara paid"}]}
        change |= {} if "Rejected" in asked(request) else {"to": -99}
        return json.dumps({"state_changes": [change], "text": "Mara paid."})

    with sitting(arm, case_of(), Scripted(answer)) as sat:
        assert sat.write("Mara pays.") == chapter
