"""`bench policy` compares every verdict and outcome, each from the untouched records."""

from copy import deepcopy

import pytest

from tests.support.retail import BEN_CANCELS, retail_cases


def test_it_says_where_a_case_differs(cli):
    wrong = deepcopy(BEN_CANCELS)
    wrong["calls"][2]["ok"] = True
    wrong["after"]["balances"]["gift_card_21"] = "332.50"
    run = cli("bench", "policy", retail_cases(BEN_CANCELS, wrong, BEN_CANCELS), "--json")
    assert (run.status, run.json["cases"], run.json["agree"], run.json["calls"]) == (1, 3, 2, 9)
    [found] = run.json["disagreements"]
    places = [each["at"] for each in found["differences"]]
    assert (found["line"], places) == (2, ["calls[2].ok", "after.balances.gift_card_21"])


def test_a_malformed_case_is_named(cli):
    run = cli("bench", "policy", retail_cases(BEN_CANCELS, {"user": "x"}))
    assert (run.status, "line 2, is no case: calls" in run.err) == (2, True)


@pytest.mark.slow
def test_every_public_case_agrees(cli, public_data):
    result = cli("bench", "policy", public_data / "retail", "--json").json
    assert (result["agree"], result["disagreements"]) == (211, [])
