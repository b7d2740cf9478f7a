"""How a small model is asked, against scripted odds."""

from pathlib import Path

import pytest

from tests.support.reader import SMALL, answering, reading, with_odds
from tests.support.transactions import KEY, MEI, SHEN


@pytest.fixture
def changes(read, world, endpoint):
    def changes(text, answer):
        endpoint.script(answering(answer) if isinstance(answer, dict) else answer)
        done = read("lint", text, world="tale.db", flags=["--model", SMALL])
        return [(c["object"], c["to"], c["quote"]) for c in done.json["changes"]]

    return changes


def test_each_change_has_its_own_sentence_in_order(changes):
    answers = {
        "Does Mei take or receive the black key?": "Mei took",
        "Does Shen Yan take or receive the black key?": "stole",
    }
    found = changes("It rained. Mei took the key. Shen Yan stole it. She ran.", answers)
    assert found == [(KEY, MEI, "Mei took the key."), (KEY, SHEN, "Shen Yan stole it.")]


def test_a_text_that_names_nobody_costs_no_call(changes, endpoint):
    assert (changes("Rain fell on Lisbon.", {}), endpoint.requests) == ([], [])


@pytest.mark.parametrize(
    ("text", "count"), [("Mei got the key.", 1), ('"Mei got the key," he said.', 0)]
)
def test_what_is_spoken_needs_better_odds(changes, text, count):
    def answer(request):
        return with_odds(0.7 if "Does Mei take" in request["messages"][-1]["content"] else 0.01)

    assert len(changes(text, answer)) == count


def test_a_number_in_words_may_be_a_count_s_fall(changes, world):
    coins = {"type": "int", "default": 30, "reading": {"falls": "Does {subject} pay {value}?"}}
    world.evolve({"extends": "narrative-example", "types": {"char": {"fields": {"coins": coins}}}})
    assert changes("Mei paid twenty-one coins.", {"Does Mei pay 21?": "paid"})[0][:2] == (MEI, -21)


def test_it_is_asked_about_each_name_that_it_offers(read, novel, endpoint):
    names = {"char": ["Old Bao", "sea-songs", "Nobody Here", "he was slow", "Bao", "Young Bao"]}
    yes = [
        "Is Old Bao a person?",
        "Is Bao a person?",
        "Is Young Bao a person?",
        'Is "Bao" another way to say "Old Bao"?',
    ]
    endpoint.script(answering(dict.fromkeys(yes, "Bao"), names))
    done = read(
        "ingest", "Old Bao sang sea-songs. Young Bao thought he was slow.", flags=["--model", SMALL]
    )
    assert done.json["created"] == ["char:old-bao", "char:young-bao"]
    assert (novel().resolve("Bao"), "no details" in done.json["unchecked"]) == (
        "char:old-bao",
        True,
    )


def test_a_capable_model_later_reads_again_what_a_small_one_read(read, endpoint):
    endpoint.script(answering({}, {"char": []}))
    read("ingest", "It rained.", flags=["--model", SMALL])
    endpoint.script(reading({}))
    assert read("ingest", "It rained.").json["sections"] == 1
    assert read("ingest", "It rained.", flags=["--model", SMALL]).json["sections"] == 0


def test_a_mistake_in_a_field_s_reading_is_refused_with_its_line(cli):
    Path("d.yaml").write_text(
        "types:\n  a:\n    fields:\n      b: {type: int, reading: {rizes: x}}\n"
    )
    done = cli("init", "w.db", "--domain", "d.yaml")
    assert (done.status, "d.yaml:4" in done.err, Path("w.db").exists()) == (2, True, False)
