import re
from collections import defaultdict

import pytest

from canonlog.benchmark.accuracy import generator, narration
from canonlog.benchmark.accuracy.cases import changed_answers
from canonlog.benchmark.accuracy.events import CorpusEvent, change
from canonlog.benchmark.accuracy.generator import generate
from canonlog.benchmark.accuracy.narration import script
from canonlog.engine.errors import InputError
from tests.benchmark.accuracy.simulated import Scripted, case_of, probe, sitting, told

both = pytest.mark.parametrize("corpus", ["story", "sales"])


def truth(case):
    return {each.key: each.answer_in(case.final) for each in case.brief.probes}


@pytest.fixture
def events(monkeypatch):
    """Each event as it is told, with its words."""
    seen, tell = [], narration.Narrator.tell

    def noting(narrator, event):
        seen.append((event, tell(narrator, event)))
        return seen[-1][1]

    monkeypatch.setattr(narration.Narrator, "tell", noting)
    return seen


@both
def test_a_seed_decides_the_text(corpus):
    assert generate(corpus, 1, 3000, 4, 16).text == case_of(corpus).text
    assert case_of(corpus, seed=2).text != case_of(corpus).text


@both
def test_only_the_scenery_differs_between_lengths(corpus):
    short, long = (case_of(corpus, 1, length, 6, 60) for length in (20_000, 95_000))
    assert 20_000 <= len(short.text) < 20_300
    assert 95_000 <= len(long.text) < 95_300
    assert truth(short) == truth(long)
    assert [told(short, p) for p in short.evidence] == [told(long, p) for p in long.evidence]


@both
def test_the_truth_is_what_the_told_events_add_up_to(corpus, events):
    case = generate(corpus, 3, 12_000, 6, 60)
    state, position = {i: dict(entity) for i, entity in case.brief.cast.items()}, 0
    for event, words in (pair for pair in events if pair[0].changes):
        position = case.text.index(words, position) + 1
        for each in event.changes:
            old, to = state[each["object"]].get(each["field"]), each["to"]
            if each["op"] != "set":
                to = old + to if each["op"] == "add" else [*(old or []), to]
            state[each["object"]][each["field"]] = to
    assert changed_answers(case.brief.probes, state, case.final) == {}


@both
def test_every_kind_of_event_occurs_and_is_told_in_whole_sentences(corpus, events):
    for seed in range(6):
        generate(corpus, seed, 9000, 6, 40, goals=5)
    assert {event.kind for event, _ in events} == set(script(corpus).phrases)
    assert [w for _, w in events if not re.fullmatch(r'"?[A-Z][^][{}|]*\.', w)] == []


def test_the_knobs_set_the_cast_and_the_number_of_changes(events):
    case = generate("story", 1, 20_000, 30, 25)
    assert len({e["name"] for i, e in case.brief.cast.items() if i.startswith("char:")}) == 30
    opening = ("is_at", "has", "knows")
    assert sum(bool(e.changes) and e.kind not in opening for e, _ in events) == 25


def test_an_event_that_the_compiler_rejects_is_never_told(monkeypatch, events):
    def overspend(draw):
        return CorpusEvent("pay", {}, [change("char:mara-voss", "coins", -99, "add")])

    monkeypatch.setitem(generator.STORY.common, overspend, 1000)
    assert truth(generate("story", 1, 3000, 4, 5))["char:mara-voss.coins"] != "-89"
    assert all(event.roles for event, _ in events)


def test_a_count_is_never_stated():
    case = case_of()
    assert truth(case)["char:mara-voss.coins"] == "18"
    assert not re.search(r"\d|eighteen", case.text)


@both
def test_no_probe_gives_away_its_answer(corpus):
    """All that a model is sent, the text apart, is the same for seeds whose answers differ."""
    answers, sent = defaultdict(set), []
    for seed in range(20):
        case, model = case_of(corpus, seed), Scripted()
        for key, value in truth(case).items():
            answers[key].add(value)
        with sitting("no-story", case, model) as arm:
            arm.read(case.text)
            arm.report()
        sent.append((model.requests, case.brief.domain))
    assert len(sent[0][0]) == len(answers)
    assert all(each == sent[0] for each in sent)
    assert [key for key, seen in answers.items() if len(seen) == 1] == []


@both
def test_goals_change_fields_of_their_own(corpus):
    for seed in range(4):
        case = case_of(corpus, seed, 9000, 6, 40, goals=5)
        moved = [each for goal in case.goals for each in goal.answers]
        assert len(case.goals) == 5
        assert all(goal.answers for goal in case.goals)
        assert len(moved) == len(set(moved))


def test_a_goal_leaves_the_giver_to_be_remembered():
    goal = case_of(goals=1).goals[0]
    assert goal.instruction == "Whoever has the copper flask hands it to Tobias Ashby."
    assert goal.question == "Does the copper flask pass from Mara Voss to Tobias Ashby?"


def test_events_that_do_not_fit_the_length_are_refused():
    with pytest.raises(InputError, match="raise --length"):
        generate("story", 1, 1000, 6, 60)


@pytest.mark.parametrize(
    ("key", "said", "answer"),
    [
        ("obj:brass-key.holder", "mara", "Mara Voss"),
        ("obj:brass-key.holder", "char:mara-voss", "Mara Voss"),
        ("obj:brass-key.holder", None, "nobody"),
        ("obj:brass-key.holder", ["Mara Voss"], "unknown"),
        ("char:mara-voss.location", "Inn.", "the river inn"),
        ("char:mara-voss.location", "the", "unknown"),
        ("char:mara-voss.alive", False, "no"),
        ("char:mara-voss.coins", "1,200.0", "1200"),
        ("char:mara-voss.coins", 0, "0"),
        ("char:mara-voss.coins", "1e999999", "unknown"),
        ("char:mara-voss.coins", True, "unknown"),
    ],
)
def test_an_answer_is_not_marked_down_for_its_form(key, said, answer):
    assert probe(case_of(), key).understood(said) == answer
