"""Counts, whose totals a text seldom states. The answers are scripted."""

from decimal import Decimal

import pytest

from canonlog.compiler.effect import Change
from canonlog.engine.files.domains import load_domain
from canonlog.engine.model.connect import connect
from canonlog.engine.model.settings import Settings
from canonlog.engine.reading.amounts import amounts_in
from canonlog.engine.reading.prose_check import check_prose
from canonlog.engine.reading.stage import Stage
from tests.support.reader import CAPABLE, SMALL, answering, asked, questions_in, with_odds

GETS, PAYS = "Does {} get {} coins?".format, "Does {} pay {} coins?".format
CAST = {"char:abe": {"name": "Abe", "coins": 10}, "char:nora": {"name": "Nora", "coins": 10}}


def purses(**more):
    reading = {"rises": GETS("{subject}", "{value}"), "falls": PAYS("{subject}", "{value}"), **more}
    coins = {"type": "int", "reading": reading}
    return {"types": {"char": {"fields": {"coins": coins}}}, "entities": CAST}


def totals(reading):
    return [(s.move.object, s.move.applied_to(s.old)) for s in reading.changes]


@pytest.mark.parametrize(
    ("sentence", "amounts"),
    [
        ("Three coins, then twenty-one more, and 3 again.", ["3", "21"]),
        ("It cost $1,200.50, or 2 million.", ["1200.50", "2000000"]),
        ("It fell to -4.", ["-4"]),
        ("On 2024-03-05 at 10:30, the 3rd of them bought an A4 pad for 1.200,50.", []),
        ("Er zahlte 1.200 Euro.", []),
        ("Il paya 1 200 euros.", []),
        ("1, 2, 3, 4, 5", []),
        ("9" * 40, []),
    ],
)
def test_amounts_are_found_in_words_and_figures(sentence, amounts):
    assert amounts_in(sentence) == tuple(map(Decimal, amounts))


@pytest.mark.parametrize("model", [SMALL, CAPABLE])
def test_every_payment_in_a_passage_counts_even_two_alike(read, model):
    text = "Abe paid two coins. Then he paid three coins. Then he paid two coins again."
    script = answering({PAYS("Abe", 2): "two", PAYS("Abe", 3): "three"})
    reading = read(text, script, domain=purses(), model=model)
    assert totals(reading) == [("char:abe", 8), ("char:abe", 5), ("char:abe", 3)]


def test_a_stated_total_is_not_added_to(read):
    answers = {"Does it come about that the coins of Abe is 15?": "15", GETS("Abe", 5): "5"}
    reading = read("Abe had 15 coins, 5 more than before.", answering(answers), domain=purses())
    assert totals(reading) == [("char:abe", 15)]


def test_a_number_that_the_field_cannot_hold_raises_no_question_of_it(read, endpoint):
    read("Abe walked 2.5 miles.", domain=purses())
    assert asked(endpoint) == ["Does the coins of Abe change?"]


def test_with_no_number_in_the_text_the_model_is_asked_for_one(read):
    script = answering({"Does the coins of Abe change?": "dozen"}, {"how": "rises by", "value": 12})
    assert totals(read("Abe won a dozen.", script, domain=purses())) == [("char:abe", 22)]


@pytest.mark.parametrize(("passes", "left"), [(True, 6), (False, 14)])
def test_where_a_count_passes_between_two_they_cannot_both_gain(read, passes, left):
    odds = {GETS("Nora", 4): 0.9, GETS("Abe", 4): 0.8, PAYS("Abe", 4): 0.75}
    reading = read(
        "Abe gave Nora four coins.",
        lambda request: with_odds(odds.get(questions_in(request)[0], 0.1)),
        domain=purses(passes=passes),
        model=SMALL,
    )
    assert dict(totals(reading)) == {"char:abe": left, "char:nora": 14}


def test_a_sum_leaves_out_a_payment_that_was_only_a_memory(read):
    script = answering({PAYS("Abe", 2): "two", PAYS("Abe", 3): "three", PAYS("Abe", 4): "four"})
    reading = read("Abe paid two. Abe paid three. Abe paid four.", script, domain=purses())
    assert totals(reading.without([reading.spans[0]])) == [("char:abe", 7), ("char:abe", 3)]


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Abe paid four coins.", []),
        ("Abe was left with six coins.", []),
        ("Abe paid five coins.", ["change-not-shown", "undeclared-change"]),
    ],
)
def test_a_declared_change_is_shown_by_its_size_or_by_its_result(endpoint, text, codes):
    answers = {PAYS("Abe", 4): "four", PAYS("Abe", 5): "five"}
    endpoint.script(answering(answers | {"Does it come about that the coins of Abe is 6?": "six"}))
    stage = Stage(load_domain(purses())[0], CAST)
    with connect(Settings(CAPABLE, endpoint.url)) as model:
        check = check_prose(model, text, stage, [Change("char:abe", "coins", 10, 6)])
    assert [found.code for found in check.diagnostics] == codes
