"""Counts, whose totals a text seldom states. The answers are scripted."""

from decimal import Decimal

import pytest

from canonlog.compiler import Change, StateChange
from canonlog.engine.book.changes import apply_unchecked
from canonlog.engine.llm import Settings, connect
from canonlog.engine.reading import Stage, check_prose
from canonlog.engine.reading.amounts import amounts_in
from canonlog.engine.text import load_domain
from tests.support.reader import CAPABLE, SMALL, answering, asked, questions_in, with_odds

GETS, PAYS = "Does {} get {} coins?".format, "Does {} pay {} coins?".format
CAST = {"char:abe": {"name": "Abe", "coins": 10}, "char:nora": {"name": "Nora", "coins": 10}}


def purses(**more):
    reading = {"rises": GETS("{subject}", "{value}"), "falls": PAYS("{subject}", "{value}"), **more}
    coins = {"type": "int", "reading": reading}
    return {"types": {"char": {"fields": {"coins": coins}}}, "entities": CAST}


def by_odds(odds):
    return lambda request: with_odds(odds.get(questions_in(request)[0], 0.1))


def totals(reading):
    return [(s.move.object, s.move.applied_to(s.old)) for s in reading.changes]


@pytest.mark.parametrize(
    ("sentence", "amounts"),
    [
        ("Three coins, then twenty-one more, and 3 again.", ["3", "21"]),
        ("It cost $1,200.50, or 2 million.", ["1200.50", "2000000"]),
        ("Two thousand three hundred and six, or a hundred.", ["2306", "100"]),
        ("Between one hundred and twelve hundred.", ["100", "1200"]),
        ("Minus four, then three point two five.", ["-4", "3.25"]),
        ("The one-eyed man came twenty-first, and often.", []),
        ("It fell to -4.", ["-4"]),
        ("On 2024-03-05 at 10:30, the 3rd of them bought an A4 pad for 1.200,50.", []),
        ("Er zahlte 1.200 Euro.", []),
        ("Il paya 1 200 euros.", []),
        ("Two dozen.", []),
        ("Half a million.", []),
        ("Two and a half.", []),
        ("3 hundred.", []),
        ("Two \ud800.", []),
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


@pytest.mark.parametrize("text", ["Abe won a dozen.", "Abe won a dozen. At six he went home."])
def test_where_no_stated_number_is_the_change_the_model_is_asked_for_it(read, text):
    script = answering({"Does the coins of Abe change?": "dozen"}, {"how": "rises by", "value": 12})
    assert totals(read(text, script, domain=purses())) == [("char:abe", 22)]


def test_a_payment_is_not_counted_again_for_the_news_that_the_count_changes(read):
    answers = {"Does the coins of Abe change?": "paid", PAYS("Abe", 2): "paid"}
    script = answering(answers, {"how": "falls by", "value": 2})
    assert totals(read("Abe paid two coins.", script, domain=purses())) == [("char:abe", 8)]


def test_there_is_no_limit_to_the_payments_in_a_passage(read):
    reading = read("Abe paid one. " * 7, answering({PAYS("Abe", 1): "one"}), domain=purses())
    assert totals(reading)[-1] == ("char:abe", 3)


def test_a_blank_count_is_filled_and_then_paid_from(read):
    answers = {"Does it come about that the coins of Abe is 9?": "nine", PAYS("Abe", 4): "four"}
    domain = purses() | {"entities": {"char:abe": {"name": "Abe"}}}
    reading = read("Abe had nine coins. He paid four.", answering(answers), domain=domain)
    assert totals(reading) == [("char:abe", 9), ("char:abe", 5)]


@pytest.mark.parametrize(("odds", "left"), [(0.88, 5), (0.75, 8)])
def test_a_second_number_in_a_sentence_counts_only_if_it_is_nearly_as_sure(read, odds, left):
    yeses = {PAYS("Abe", 2): 0.9, PAYS("Abe", 3): odds}
    reading = read("Abe paid two, and three.", by_odds(yeses), domain=purses(), model=SMALL)
    assert (totals(reading)[-1], len(reading.sightings)) == (("char:abe", left), 2)


@pytest.mark.parametrize(("passes", "left"), [(True, 6), (False, 14)])
def test_where_a_count_passes_between_two_they_cannot_both_gain(read, passes, left):
    odds = {GETS("Nora", 4): 0.9, GETS("Abe", 4): 0.8, PAYS("Abe", 4): 0.75}
    reading = read(
        "Abe gave Nora four coins.",
        by_odds(odds),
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
        ("No one spoke. The clock struck 4. Abe was left with six coins.", []),
        ("Abe paid four coins, and was left with six.", []),
        ("Abe paid a single coin, just 1. Then he paid three more.", []),
        ("Abe paid five coins.", ["change-not-shown", "undeclared-change"]),
    ],
)
def test_a_declared_change_is_shown_by_its_size_or_by_its_result(endpoint, text, codes):
    answers = {PAYS("Abe", 4): "four", PAYS("Abe", 5): "five"}
    answers |= {PAYS("Abe", 1): "single", PAYS("Abe", 3): "three"}
    endpoint.script(answering(answers | {"Does it come about that the coins of Abe is 6?": "six"}))
    stage = Stage(load_domain(purses())[0], CAST)
    with connect(Settings(CAPABLE, endpoint.url)) as model:
        check = check_prose(model, text, stage, [Change("char:abe", "coins", 10, 6)])
    assert [found.code for found in check.diagnostics] == codes


def test_a_count_that_was_no_number_is_asked_about_by_its_result(endpoint):
    endpoint.script(answering({"Does it come about that the coins of abe is 5?": "five"}))
    stage = Stage(load_domain({})[0], {"p:abe": {"coins": "many"}})
    with connect(Settings(CAPABLE, endpoint.url)) as model:
        check = check_prose(model, "Abe had five.", stage, [Change("p:abe", "coins", "many", 5)])
    assert check.quotes == ("Abe had five.",)


@pytest.mark.parametrize(("old", "amount", "new"), [("10", "-4.5", "5.5"), (10, 4, 14)])
def test_a_plan_sums_what_was_read(old, amount, new):
    step = StateChange(object="char:abe", field="cash", op="add", to=amount)
    assert apply_unchecked(step, {"cash": old}) == {"cash": new}
