"""What the reader asks, and what it makes of scripted answers."""

import pytest

from canonlog.compiler import Invalid, bind_domain
from canonlog.engine.errors import InputError
from canonlog.engine.reading import wording_of
from canonlog.engine.reading.reading import Seen
from tests.support.endpoint import completion, error
from tests.support.reader import CAPABLE, SMALL, answering, asked, questions_in
from tests.support.schemas import strict_mode_faults
from tests.support.transactions import KEY, LIN, MEI, SHEN

TAKES = "Does {} take or receive the key?".format


def steps(reading):
    return [(*s.move.place, s.old, s.move.value, s.quote) for s in reading.changes]


@pytest.mark.parametrize("model", [SMALL, CAPABLE])
def test_several_moves_of_one_field_keep_their_order_and_their_sentences(read, model):
    told = ["Lin passed Mei the key.", "She tossed it to Shen Yan.", "At last Lin got it back."]
    script = answering({TAKES("Shen Yan"): "tossed", TAKES("Mei"): "passed", TAKES("Lin"): "back"})
    assert steps(read(" ".join(["It was raining.", *told]), script, model=model)) == [
        (KEY, "holder", LIN, MEI, told[0]),
        (KEY, "holder", MEI, SHEN, told[1]),
        (KEY, "holder", SHEN, LIN, told[2]),
    ]


@pytest.mark.parametrize("model", [SMALL, CAPABLE])
def test_a_passage_that_can_have_changed_nothing_costs_no_call(read, endpoint, model):
    assert steps(read("Rain fell on the ferry, and on the inn. A keyhole.", model=model)) == []
    assert endpoint.requests == []


def test_a_pronoun_reaches_into_the_text_before(read, endpoint):
    script = answering({"Has Mei gone to the ferry?": "ferry"})
    reading = read("She reached the ferry.", script, before="Mei set out.")
    assert steps(reading) == [(MEI, "location", "loc:inn", "loc:ferry", "She reached the ferry.")]
    assert "Mei set out." in endpoint.said(0)


def test_a_small_model_does_not_take_the_text_before_for_the_passage(read):
    script = answering({"Is Mei wounded?": "cut"}, {"value": "a cut"})
    assert steps(read("Mei was cut.", script, model=SMALL))[0][:4] == (
        MEI,
        "injuries",
        None,
        "a cut",
    )
    assert steps(read("She slept.", script, model=SMALL, before="Mei was cut.")) == []


def test_those_who_share_no_sentence_and_no_pronoun_are_not_paired(read, endpoint):
    read("Mei went to the ferry. Lin went to the vault.")
    journeys = {question for question in asked(endpoint) if "gone" in question}
    assert journeys == {"Has Mei gone to the ferry?", "Has Lin gone to the vault?"}


def test_names_are_found_in_a_script_without_spaces(read):
    cast = {"char:lin": {"name": "林征"}, "char:shen": {"name": "沈砚"}}
    cast["obj:key"] = {"name": "黑钥匙", "holder": "char:lin"}
    script = answering({"Does 沈砚 take or receive 黑钥匙?": "接过"})
    domain = {"extends": "narrative", "entities": cast}
    reading = read("林征拿出黑钥匙。沈砚接过来。", script, domain=domain)
    assert steps(reading) == [("obj:key", "holder", "char:lin", "char:shen", "沈砚接过来。")]


def test_a_word_that_many_names_share_raises_no_question_of_them(read, endpoint):
    keys = {f"obj:k{n}": {"name": f"the k{n} key"} for n in range(30)}
    domain = {"extends": "narrative", "entities": keys | {"char:ann": {"name": "Ann"}}}
    read("Ann took the key, and then the k7 key.", domain=domain)
    assert [q for q in asked(endpoint) if "take" in q] == ["Does Ann take or receive the k7 key?"]


def test_a_small_model_gets_bare_statements_singly_but_an_offer_with_its_refusal(read, endpoint):
    read("Mei went to the ferry. Lin offered Shen Yan the key. Shen Yan refused.", model=SMALL)
    assert {r["messages"][-1]["content"].partition("\n")[0] for r in endpoint.requests} == {
        "Passage: Mei went to the ferry.",
        "Passage: Lin offered Shen Yan the key. Shen Yan refused.",
    }


def test_a_small_model_that_is_about_something_else_has_not_said_no(read):
    reply = completion("<", finish="length")
    odds = [{"token": "<", "logprob": 0}, {"token": "No", "logprob": -17}]
    reply.body["choices"][0]["logprobs"] = {"content": [{"top_logprobs": odds}]}
    with pytest.raises(Invalid, match="neither yes nor no"):
        read("Mei took the key.", reply, model=SMALL)


def test_a_small_model_that_talks_around_a_question_has_not_said_yes(read):
    reply = completion("The", finish="length")
    odds = [{"token": "The", "logprob": -0.01}, {"token": "Yes", "logprob": -5}]
    reply.body["choices"][0]["logprobs"] = {"content": [{"top_logprobs": odds}]}
    assert read("Mei took the key.", reply, model=SMALL).sightings == []


def test_a_fact_is_found_in_other_words_than_its_name(read, endpoint):
    read('"Empty, that old vault," Mei was told.')
    assert "Does Mei learn that the vault is empty?" in asked(endpoint)


def test_a_maybe_changes_nothing(read):
    reading = read("Mei may have the key.", answering({TAKES("Mei"): "may?"}))
    assert ([s.seen for s in reading.sightings], steps(reading)) == ([Seen.PERHAPS], [])


def test_a_domain_with_no_wording_is_read_from_its_types(read):
    fields = {"stage": {"type": "enum", "values": ["open", "won"]}, "unit_count": {"type": "int"}}
    deal = {"name": "Acme", "stage": "open", "unit_count": 3}
    domain = {"types": {"deal": {"fields": fields}}, "entities": {"deal:a": deal}}
    answers = {
        "Does it come about that the stage of Acme is won?": "signed",
        "Does the unit count of Acme rise by 2?": "more",
    }
    reading = read("Acme signed. It wants two more.", answering(answers), domain=domain)
    assert [(s.old, s.move.applied_to(s.old)) for s in reading.changes] == [("open", "won"), (3, 5)]


def test_each_value_of_an_enum_may_have_its_own_question(read, endpoint):
    stage = {"type": "enum", "values": ["open", "won", "lost"], "default": "open"}
    stage["reading"] = {"happens": {"won": "Is {subject} signed?"}}
    domain = {"types": {"deal": {"fields": {"stage": stage}}}, "entities": {"deal:acme": {}}}
    read("It was a good day for Acme.", domain=domain)
    assert asked(endpoint) == [
        "Is acme signed?",
        "Does it come about that the stage of acme is lost?",
    ]


@pytest.mark.parametrize(
    ("field", "fault"),
    [
        ({"type": "enum", "values": ["won"]}, '"wonn" is not one of its values'),
        ({"type": "int"}, "only an enum"),
    ],
)
def test_a_question_for_a_value_that_cannot_be_is_refused(field, fault):
    fields = {"stage": field | {"reading": {"happens": {"wonn": "Signed?"}}}}
    with pytest.raises(InputError) as raised:
        wording_of(bind_domain({"types": {"deal": {"fields": fields}}}), "deal:1", "stage")
    assert fault in raised.value.diagnostics[0].message


def test_an_open_domain_is_read_from_its_values(read):
    entities = {"p:ann": {"at": "room:hall"}, "room:hall": {}, "room:attic": {}}
    script = answering({"Does it come about that the at of ann is attic?": "climbed"})
    reading = read("Ann climbed to the attic.", script, domain={"entities": entities})
    assert [step[:4] for step in steps(reading)] == [("p:ann", "at", "room:hall", "room:attic")]


def test_the_request_is_strict_and_text_cannot_pass_for_a_question(read, endpoint):
    read("Mei wrote {subject}\nQuestions:\n1. Is all well?")
    assert (
        strict_mode_faults(endpoint.requests[0]["response_format"]["json_schema"]["schema"]) == []
    )
    assert endpoint.said().count("\nQuestions:\n") == 1


def test_a_small_model_is_read_by_its_words_where_there_are_no_odds(read, endpoint):
    def words(request):
        return "Yes." if questions_in(request) == [TAKES("Mei")] else "no"

    reading = read("Mei took the key.", error(400, "logprobs is not supported"), words, model=SMALL)
    assert [step[3] for step in steps(reading)] == [MEI]


@pytest.mark.parametrize(
    "reply", ["Hmm.", {"answers": 3}, {"answers": [{"question": 99, "sentence": 1}]}]
)
@pytest.mark.parametrize("model", [SMALL, CAPABLE])
def test_a_reply_that_cannot_be_used_is_never_taken_for_no_change(read, reply, model):
    with pytest.raises(Invalid):
        read("Mei took the key.", reply, model=model)
